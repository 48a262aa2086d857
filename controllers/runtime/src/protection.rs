//! Keeps a finalizer on each credentials Secret for as long as an object needs it.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use k8s_openapi::api::core::v1::Secret;
use kube::api::ObjectMeta;
use kube::{Api, Client};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::not_ready::{NotReady, Step};
use crate::objects::{has_finalizer, is_name, set_finalizer};

const FINALIZER: &str = "capo-rs.cluster.x-k8s.io/credentials";
/// Lets a burst of changes share one round.
const PAUSE: Duration = Duration::from_millis(100);
const RETRY: Duration = Duration::from_secs(10);

/// A namespace and a name.
pub type SecretName = (String, String);

/// The Secrets that the objects of one kind name.
type Names = Box<dyn Fn() -> Vec<SecretName> + Send>;

#[derive(Default)]
pub struct Protection {
    /// Whether it has the finalizer, for each Secret that has it or that we have tried to give it.
    known: Mutex<HashMap<SecretName, bool>>,
    due: Notify,
    /// By the objects that use them.
    pub used: Mutex<Vec<Names>>,
    /// By the objects that lend them to any namespace.
    pub shared: Mutex<Vec<Names>>,
}

impl Protection {
    /// For when an object has come, gone or changed its credentials.
    pub fn review(&self) {
        self.due.notify_one();
    }

    pub fn secret_changed(&self, meta: &ObjectMeta, exists: bool) {
        let key = (meta.namespace.clone().unwrap_or_default(), meta.name.clone().unwrap_or_default());
        let (mut known, protected) = (self.known.lock(), exists && has_finalizer(meta, FINALIZER));
        let before = if protected { known.insert(key, true) } else { known.remove(&key) };
        if before != protected.then_some(true) {
            self.review();
        }
    }

    /// For when the watch lists the Secrets anew.
    pub fn reset(&self) {
        self.known.lock().clear();
    }

    /// Call once the watches are in sync. `namespace` is the only one that they cover, if any.
    pub async fn run(&self, client: &Client, namespace: Option<&str>) {
        loop {
            let (mut failed, began) = (false, Instant::now());
            let changes = self.changes(namespace);
            // It looks at every object, so a large fleet gets fewer rounds.
            let pause = PAUSE.max(began.elapsed() * 50);
            for (key, present) in changes {
                if let Err(why) = set(client, &key, present).await {
                    if !why.is_outdated() {
                        tracing::warn!(namespace = key.0, "{why}");
                    }
                    self.known.lock().retain(|other, protected| *protected || *other != key);
                    failed = true;
                }
            }
            if failed {
                _ = tokio::time::timeout(RETRY, self.due.notified()).await;
            } else {
                self.due.notified().await;
            }
            tokio::time::sleep(pause).await;
        }
    }

    fn changes(&self, namespace: Option<&str>) -> Vec<(SecretName, bool)> {
        let all = |kinds: &Mutex<Vec<Names>>| kinds.lock().iter().flat_map(|names| names()).collect::<HashSet<_>>();
        let mut needed = all(&self.used);
        needed.retain(|key| namespace.is_none_or(|only| key.0 == only) && is_name(&key.0) && is_name(&key.1));
        // Their users may be in namespaces that we do not see.
        let shared = all(&self.shared);
        let is_unused = |key: &SecretName| !needed.contains(key) && (namespace.is_none() || !shared.contains(key));

        let mut known = self.known.lock();
        known.retain(|key, protected| *protected || needed.contains(key));
        let mut changes: Vec<_> = known.keys().filter(|key| is_unused(key)).map(|key| (key.clone(), false)).collect();
        for key in &needed {
            if !known.contains_key(key) {
                known.insert(key.clone(), false);
                changes.push((key.clone(), true));
            }
        }
        changes
    }
}

async fn set(client: &Client, (namespace, name): &SecretName, present: bool) -> Step {
    let api = Api::<Secret>::namespaced(client.clone(), namespace);
    let secret = api.get_metadata_opt(name).await;
    match secret.map_err(|error| NotReady::kubernetes(format_args!("read Secret {name}"), &error))? {
        Some(secret) if !present || secret.metadata.deletion_timestamp.is_none() => {
            set_finalizer(&api, &secret.metadata, FINALIZER, present).await
        }
        _ => Ok(()),
    }
}
