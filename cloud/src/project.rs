//! Shares logins by credentials, and everything else by project.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use prometheus::Registry;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use crate::allow_list::Allowed;
use crate::budget::Budget;
use crate::catalog::Service;
use crate::client::Client;
use crate::credentials::{Credentials, Trust};
use crate::dry_run::DryRun;
use crate::error::Result;
use crate::login::{Login, Rights};
use crate::lookup::Lookups;
use crate::metrics::Metrics;
use crate::request::{Collection, Query};
use crate::resource::Resource;
use crate::table::Table;
use crate::transitions::Durations;
use crate::transport::{self, Http, Network};
use crate::{neutron, nova};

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

/// One project in one region, reached with one set of credentials.
#[derive(Clone)]
pub struct Project {
    pub client: Client,
    user_id: String,
    shared: Arc<Shared>,
}

struct Shared {
    budget: Arc<Budget>,
    lookups: Lookups,
    tables: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    durations: Arc<Durations>,
    max_age: Duration,
    microversion: OnceCell<u16>,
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
            Ok(Shared {
                budget: Arc::new(Budget::new(requests_per_second)),
                lookups: Lookups::new(max_age),
                tables: Mutex::default(),
                durations: self.durations.get(region, || Ok(Durations::default()))?,
                max_age,
                microversion: OnceCell::new(),
            })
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

impl Project {
    pub fn id(&self) -> &str {
        &self.client.project_id
    }

    pub fn user_id(&self) -> &str {
        &self.user_id
    }

    pub fn credentials(&self) -> &Credentials {
        &self.client.login.credentials
    }

    pub async fn rights(&self) -> Result<Rights> {
        Ok(self.client.login.token().await?.rights.clone())
    }

    /// Whether the catalog has Cinder under that older name.
    pub async fn has_volumev3(&self) -> Result<bool> {
        Ok(self.client.login.token().await?.has_volumev3)
    }

    /// Where the services are for a workload cluster.
    pub async fn public_roots(&self) -> Result<Vec<reqwest::Url>> {
        Ok(self.client.login.token().await?.public_roots.clone())
    }

    /// Whether the catalog has the service. We may still be unable to call it.
    pub async fn has(&self, service: Service) -> Result<bool> {
        Ok(self.client.login.token().await?.services.contains(&service))
    }

    pub fn region(&self) -> Option<&str> {
        self.client.login.credentials.region.as_deref()
    }

    pub fn table<T: Resource>(&self) -> Arc<Table<T>> {
        let mut tables = self.shared.tables.lock();
        let stored = tables.get(&TypeId::of::<T>()).and_then(|table| table.clone().downcast().ok());
        stored.unwrap_or_else(|| {
            let table = Arc::new(Table::new(self.shared.max_age, self.shared.durations.clone()));
            tables.insert(TypeId::of::<T>(), table.clone());
            table
        })
    }

    /// The answer to `query`. A cached one is used if it is from `since` or later and is `enough`.
    pub async fn lookup<T: DeserializeOwned>(
        &self,
        query: &Query,
        since: Instant,
        enough: impl Fn(&[T]) -> bool,
    ) -> Result<Vec<T>> {
        self.shared.lookups.get(&self.client, (query, self.viewer(query)), since, enough).await
    }

    /// Key pairs are a user's, not the project's.
    fn viewer(&self, query: &Query) -> &str {
        if query.collection == nova::KEY_PAIRS { &self.user_id } else { "" }
    }

    /// False only if the catalog has no such service, or Neutron no such extension.
    pub async fn offers(&self, collection: Collection) -> Result<bool> {
        if collection == neutron::TRUNKS {
            let since = Instant::now().checked_sub(self.shared.max_age).unwrap_or_else(Instant::now);
            return self.has_extension("trunk", since).await;
        }
        Ok(collection.service == Service::Identity || self.has(collection.service).await?)
    }

    pub async fn has_extension(&self, alias: &str, since: Instant) -> Result<bool> {
        let all: Vec<neutron::Extension> = self.lookup(&neutron::EXTENSIONS.list(), since, |_| true).await?;
        Ok(all.iter().any(|extension| extension.alias == alias))
    }

    /// Empty only if the cloud has no such collection. A refusal says nothing of what is in it, and is an error.
    pub async fn list_if_offered(&self, query: &Query) -> Result<Vec<Value>> {
        if self.offers(query.collection).await? { self.client.list(query).await } else { Ok(Vec::new()) }
    }

    /// Lists all of `T` anew, and fails if some may be missing. Nova leaves out a cell that is down without saying so, and
    /// a later list of changes does not make up for that.
    pub async fn relist<T: Resource>(&self) -> Result<()> {
        let has_cells =
            T::COLLECTION == nova::SERVERS && self.compute_microversion().await? >= nova::DOWN_CELL_MICROVERSION;
        if has_cells {
            nova::require_all_cells(&self.client).await?;
        }
        self.table::<T>().relist(&self.client).await
    }

    /// Drops a cached answer that a write has outdated.
    pub fn invalidate(&self, query: &Query) {
        self.shared.lookups.invalidate(query, self.viewer(query));
    }

    /// Nova's newest microversion, as the number after `2.`.
    pub async fn compute_microversion(&self) -> Result<u16> {
        self.shared.microversion.get_or_try_init(|| nova::newest_microversion(&self.client)).await.copied()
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
