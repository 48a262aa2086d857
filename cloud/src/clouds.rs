//! Shares logins by credentials, and everything else by project.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use prometheus::Registry;
use tokio::time::Instant;

use crate::allow_list::Allowed;
use crate::client::Client;
use crate::credentials::{Credentials, Trust};
use crate::dry_run::DryRun;
use crate::error::Result;
use crate::login::Login;
use crate::metrics::Metrics;
use crate::project::{Project, Shared};
use crate::transitions::Durations;
use crate::transport::{self, Http, Network};

#[derive(Clone, Debug)]
pub struct Settings {
    /// For each project.
    pub requests_per_second: u32,
    pub request_timeout: Duration,
    /// How long a full list or a lookup is used.
    pub max_age: Duration,
    /// Where credentials and catalogs may lead. Empty is anywhere.
    pub allowed: Arc<[Allowed]>,
    /// With one, no write reaches a cloud.
    pub dry_run: Option<Arc<DryRun>>,
    /// With one, no socket is opened.
    pub network: Option<Arc<dyn Network>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            requests_per_second: 20,
            request_timeout: Duration::from_secs(60),
            max_age: Duration::from_secs(600),
            allowed: Arc::default(),
            dry_run: None,
            network: None,
        }
    }
}

/// Every cloud that this process talks to.
pub struct Clouds {
    settings: Settings,
    metrics: Metrics,
    http: Pool<Trust, reqwest::Client>,
    logins: Pool<Vec<u8>, Login>,
    projects: Pool<(String, String, Option<String>), Shared>,
    durations: Pool<(String, Option<String>), Durations>,
}

impl Clouds {
    pub fn new(settings: Settings, registry: &Registry) -> prometheus::Result<Self> {
        let metrics = Metrics::register(registry)?;
        Ok(Self {
            settings,
            metrics,
            http: Pool::new(),
            logins: Pool::new(),
            projects: Pool::new(),
            durations: Pool::new(),
        })
    }

    pub fn max_age(&self) -> Duration {
        self.settings.max_age
    }

    pub fn allowed(&self) -> &[Allowed] {
        &self.settings.allowed
    }

    /// Logs in unless a token is at hand. Only a working login leads to a project's caches.
    pub async fn connect(&self, credentials: &Credentials) -> Result<Project> {
        let Settings { requests_per_second, request_timeout, max_age, .. } = self.settings;
        let login = self.logins.get(credentials.fingerprint(), || {
            let trust = &credentials.trust;
            let http = self
                .http
                .get(trust.clone(), || transport::http_client(trust, request_timeout, self.settings.allowed.clone()))?;
            Ok(Login::new(
                credentials.clone(),
                Http { client: (*http).clone(), network: self.settings.network.clone() },
                self.metrics.clone(),
                self.settings.allowed.clone(),
            ))
        })?;
        let token = login.token().await?;
        let region = (credentials.auth_url.to_string(), credentials.region.clone());
        let key = (credentials.auth_url.to_string(), token.project_id.clone(), credentials.region.clone());
        let shared = self.projects.get(key, || {
            Ok(Shared::new(requests_per_second, max_age, self.durations.get(region, || Ok(Durations::default()))?))
        })?;
        let project_id = token.project_id.as_str().into();
        let client = Client {
            login,
            budget: shared.budget.clone(),
            metrics: self.metrics.clone(),
            project_id,
            dry_run: self.settings.dry_run.clone(),
        };
        Ok(Project { client, user_id: token.user_id.clone(), shared })
    }
}

/// Values made on demand, and dropped once they have gone unused for a while.
struct Pool<K, V>(Mutex<HashMap<K, (Arc<V>, Instant)>>);

impl<K: Eq + Hash, V> Pool<K, V> {
    const IDLE: Duration = Duration::from_secs(3600);

    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        let mut values = self.0.lock();
        let value = match values.get(&key) {
            Some((value, _)) => value.clone(),
            None => {
                values.retain(|_, (value, used)| used.elapsed() < Self::IDLE || Arc::strong_count(value) > 1);
                Arc::new(make()?)
            }
        };
        values.insert(key, (value.clone(), Instant::now()));
        Ok(value)
    }
}
