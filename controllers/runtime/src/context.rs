//! What every reconcile shares.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use capo_cloud::{Clouds, Credentials, Instant};
use jiff::Timestamp;
use kube::Client;
use kube::runtime::events::Reporter;

use crate::concurrency::ConcurrencyLimiter;
use crate::secrets::Secrets;
use crate::store::Stores;
use crate::weak_map::WeakMap;

/// The time of day. Durations are measured on tokio's clock, which a test can pause.
pub type Clock = Arc<dyn Fn() -> Timestamp + Send + Sync>;

pub struct Context {
    pub client: Client,
    pub limiter: ConcurrencyLimiter,
    pub clouds: Clouds,
    pub stores: Stores,
    pub secrets: Secrets,
    /// A lock for each thing that the reconciles of several objects must not work on at once.
    pub locks: WeakMap<tokio::sync::Mutex<()>>,
    /// When the cloud last had no room for each sort of thing.
    pub exhausted: parking_lot::Mutex<HashMap<String, Instant>>,
    pub clock: Clock,
    pub reporter: Reporter,
    pub sync_period: Duration,
    /// The CAs for a Secret that has no `cacert` key. Empty means the system's.
    pub ca_certs: Vec<u8>,
    /// A command's user's own credentials, for an object whose Secret is not at hand.
    pub default_credentials: Option<Result<Credentials, String>>,
    /// The images, beside the default ones, that may run in the management cluster. A final `*` stands for any ending.
    pub allowed_images: Vec<String>,
    /// The manager's own image, which also runs in workload clusters.
    pub agent_image: Option<String>,
    /// Takes the place of every workload cluster.
    pub workload_client: Option<Client>,
}

impl Context {
    /// `namespace` is the only one in which Secrets are watched, if any.
    pub fn new(client: Client, clouds: Clouds, stores: Stores, namespace: Option<&str>) -> Self {
        let limiter = ConcurrencyLimiter::default();
        let client = limiter.limit(client);
        Self {
            secrets: Secrets::new(client.clone(), namespace),
            sync_period: clouds.max_age(),
            client,
            limiter,
            clouds,
            stores,
            locks: WeakMap::default(),
            exhausted: Default::default(),
            clock: Arc::new(Timestamp::now),
            reporter: "capo-rs".into(),
            ca_certs: Vec::new(),
            default_credentials: None,
            allowed_images: Vec::new(),
            agent_image: None,
            workload_client: None,
        }
    }
}
