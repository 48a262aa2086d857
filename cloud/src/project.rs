//! One project: its tables, its lookups and what its cloud offers.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use crate::budget::Budget;
use crate::catalog::Service;
use crate::client::Client;
use crate::credentials::Credentials;
use crate::error::Result;
use crate::login::Rights;
use crate::lookup::Lookups;
use crate::request::{Collection, Query};
use crate::resource::Resource;
use crate::table::Table;
use crate::transitions::Durations;
use crate::{neutron, nova};

/// One project in one region, reached with one set of credentials.
#[derive(Clone)]
pub struct Project {
    pub client: Client,
    pub(crate) user_id: String,
    pub(crate) shared: Arc<Shared>,
}

/// By all credentials for the project.
pub(crate) struct Shared {
    pub budget: Arc<Budget>,
    lookups: Lookups,
    tables: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    durations: Arc<Durations>,
    max_age: Duration,
    microversion: OnceCell<u16>,
}

impl Shared {
    pub fn new(requests_per_second: u32, max_age: Duration, durations: Arc<Durations>) -> Self {
        let (budget, lookups) = (Arc::new(Budget::new(requests_per_second)), Lookups::new(max_age));
        Self { budget, lookups, tables: Mutex::default(), durations, max_age, microversion: OnceCell::new() }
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
