//! Keeps a finalizer on each credentials Secret for as long as an object needs it.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use capo_api::identity::{IdentityKind, IdentityRef, SecretReference};
use capo_api::{OpenStackMachine, annotation, capi};
use k8s_openapi::api::core::v1::Secret;
use kube::api::ObjectMeta;
use kube::runtime::reflector::ObjectRef;
use kube::{Api, ResourceExt};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::context::Context;
use crate::objects::{has_finalizer, is_name, set_finalizer};
use crate::reconcile::{Halt, Kind, Record, Retry, Step};
use crate::store::{Stores, neighbour};

const FINALIZER: &str = "capo-rs.cluster.x-k8s.io/credentials";
/// Lets a burst of changes share one round.
const PAUSE: Duration = Duration::from_millis(100);
const RETRY: Duration = Duration::from_secs(10);

/// A namespace and a name.
type Key = (String, String);

#[derive(Default)]
pub struct Protection {
    /// Whether it has the finalizer, for each Secret that has it or that we have tried to give it.
    known: Mutex<HashMap<Key, bool>>,
    due: Notify,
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
    pub async fn run(&self, context: &Context, namespace: Option<&str>) {
        loop {
            let (mut failed, began) = (false, Instant::now());
            let changes = self.changes(&context.stores, namespace);
            // It looks at every object, so a large fleet gets fewer rounds.
            let pause = PAUSE.max(began.elapsed() * 50);
            for (key, present) in changes {
                if let Err(halt) = set(context, &key, present).await {
                    if halt.retry != Retry::Outdated {
                        tracing::warn!(namespace = key.0, "{}", halt.message);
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

    fn changes(&self, stores: &Stores, namespace: Option<&str>) -> Vec<(Key, bool)> {
        let mut needed = needed(stores);
        needed.retain(|key| namespace.is_none_or(|only| key.0 == only) && is_name(&key.0) && is_name(&key.1));
        // Their users may be in namespaces that we do not see.
        let shared: HashSet<Key> = stores.identities.state().iter().map(|it| key(&it.spec.secret_ref)).collect();
        let is_unused = |key: &Key| !needed.contains(key) && (namespace.is_none() || !shared.contains(key));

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

async fn set(context: &Context, (namespace, name): &Key, present: bool) -> Step {
    let api = Api::<Secret>::namespaced(context.client.clone(), namespace);
    let secret = api.get_metadata_opt(name).await;
    match secret.map_err(|error| Halt::kubernetes(format_args!("read Secret {name}"), &error))? {
        Some(secret) if !present || secret.metadata.deletion_timestamp.is_none() => {
            set_finalizer(&api, &secret.metadata, FINALIZER, present).await
        }
        _ => Ok(()),
    }
}

fn key(secret: &SecretReference) -> Key {
    (secret.namespace.clone(), secret.name.clone())
}

fn needed(stores: &Stores) -> HashSet<Key> {
    let mut users: Vec<(Option<String>, IdentityRef)> = Vec::new();
    users.extend(stores.openstack_clusters.state().iter().map(|it| (it.namespace(), it.identity())));
    users.extend(stores.servers.state().iter().map(|it| (it.namespace(), it.spec.identity_ref.clone())));
    users.extend(stores.floating_pools.state().iter().map(|it| (it.namespace(), it.spec.identity_ref.clone())));
    users.extend(stores.openstack_machines.state().iter().filter_map(|it| Some((it.namespace(), own(stores, it)?))));
    // Its cluster may not exist yet, and is deleted before it.
    users.extend(
        stores.blueprints.state().iter().map(|it| (it.namespace(), it.spec.infrastructure.identity_ref.clone())),
    );
    let secret = |(namespace, identity): (Option<String>, IdentityRef)| match identity.kind {
        IdentityKind::Secret => Some((namespace?, identity.name)),
        IdentityKind::ClusterIdentity => {
            Some(key(&stores.identities.get(&ObjectRef::new(&identity.name))?.spec.secret_ref))
        }
        IdentityKind::Region => None,
    };
    let regions = stores.regions.state();
    users.into_iter().filter_map(secret).chain(regions.iter().map(|region| key(&region.spec.secret_ref))).collect()
}

/// The credentials that a machine needs and its cluster does not hold on to.
fn own(stores: &Stores, machine: &OpenStackMachine) -> Option<IdentityRef> {
    let cluster = machine.cluster_name().and_then(|name| neighbour(&stores.clusters, machine, name));
    if machine.spec.identity_ref.is_some()
        || cluster.is_some_and(|cluster| stores.openstack_cluster(&cluster).is_some())
    {
        return machine.spec.identity_ref.clone();
    }
    Record::parse(capi::annotation(&machine.metadata, annotation::RECORD)?).ok()?.identity
}
