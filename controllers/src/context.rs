//! What every pass shares.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use capo_cloud::{Clouds, Credentials};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::Client;
use kube::runtime::events::Reporter;
use parking_lot::Mutex;

use crate::manager::{Gate, Metrics};
use crate::protection::Protection;
use crate::reconcile::{Memories, Planned};
use crate::secrets::Secrets;
use crate::store::Stores;

/// Queues one object for another pass.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Context {
    pub client: Client,
    pub clouds: Clouds,
    pub secrets: Secrets,
    pub protection: Protection,
    /// A lock for each thing that the passes of several objects must not work on at once.
    pub turns: Shared<tokio::sync::Mutex<()>>,
    pub gate: Gate,
    pub stores: Stores,
    pub memories: Memories,
    pub reporter: Reporter,
    pub metrics: Metrics,
    /// Set when a command runs the controllers' code. Nothing is then written to Kubernetes.
    pub detached: Option<Detached>,
    pub sync_period: Duration,
    pub watch_filter: Option<String>,
    /// The CAs for a Secret that has no `cacert` key. Empty means the system's.
    pub ca_certs: Vec<u8>,
}

/// What a command gives the passes, and collects from them.
pub struct Detached {
    /// Those among its manifests.
    pub config_maps: Vec<ConfigMap>,
    /// The user's own, for an object whose Secret is not at hand.
    pub credentials: Result<Credentials, String>,
    pub actions: Mutex<Vec<Planned>>,
    pub warnings: Mutex<Vec<String>>,
}

/// Values by key, each for as long as someone holds it.
pub struct Shared<T>(Mutex<HashMap<String, Weak<T>>>);

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Shared<T> {
    pub fn get(&self, key: &str, make: impl FnOnce() -> T) -> Arc<T> {
        let mut all = self.0.lock();
        // Only before the map would grow, so that the cost is spread.
        if all.len() == all.capacity() {
            all.retain(|_, value| value.strong_count() > 0);
        }
        let value = all.get(key).and_then(Weak::upgrade).unwrap_or_else(|| Arc::new(make()));
        all.insert(key.into(), Arc::downgrade(&value));
        value
    }
}
