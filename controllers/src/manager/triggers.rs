//! Which change wakes whom. Our own status and record wake nobody, or a failing pass would never rest.

use std::sync::Arc;

use capo_api::annotation::{OWNER_ID, RECORD};
use capo_api::capi::{Cluster, Machine};
use capo_api::cluster_status::ClusterStatus;
use capo_api::{OpenStackCluster, OpenStackMachine};
use kube::runtime::reflector::store::Writer;
use kube::{Resource, ResourceExt};

use super::queue::{Queue, Waker};
use super::watch::Source;
use crate::context::{Context, Stores, members, neighbour};
use crate::reconcile::{Kind, Status};
use crate::secrets::Secrets;

#[derive(Default)]
pub struct Triggers {
    clusters: Writer<Cluster>,
    machines: Writer<Machine>,
    openstack_clusters: Writer<OpenStackCluster>,
    openstack_machines: Writer<OpenStackMachine>,
}

#[derive(Clone)]
struct Wakers {
    context: Arc<Context>,
    clusters: Waker<OpenStackCluster>,
    machines: Waker<OpenStackMachine>,
}

impl Triggers {
    pub fn new() -> (Self, Stores) {
        let writers = Self::default();
        let stores = Stores {
            clusters: writers.clusters.as_reader(),
            machines: writers.machines.as_reader(),
            openstack_clusters: writers.openstack_clusters.as_reader(),
            openstack_machines: writers.openstack_machines.as_reader(),
        };
        (writers, stores)
    }

    /// Starts the watches. Once all are in sync, returns the queues with every object in them.
    pub async fn start(
        self,
        context: &Arc<Context>,
        namespace: Option<&str>,
    ) -> (Queue<OpenStackCluster>, Queue<OpenStackMachine>) {
        let (clusters, machines) = (Queue::new(), Queue::new());
        let wakers =
            Wakers { context: context.clone(), clusters: clusters.waker.clone(), machines: machines.waker.clone() };
        let source = Source { client: &context.client, namespace };
        futures::future::join_all([
            source.follow(self.clusters, wakers.on(Wakers::cluster)),
            source.follow(self.machines, wakers.on(Wakers::machine)),
            source.follow(self.openstack_clusters, wakers.on(Wakers::openstack_cluster)),
            source.follow(self.openstack_machines, wakers.on(Wakers::openstack_machine)),
            source.follow_secrets(wakers.clone()),
        ])
        .await;
        context.stores.openstack_clusters.state().iter().for_each(|object| wakers.clusters.wake(object));
        context.stores.openstack_machines.state().iter().for_each(|object| wakers.machines.wake(object));
        (clusters, machines)
    }
}

impl AsRef<Secrets> for Wakers {
    fn as_ref(&self) -> &Secrets {
        &self.context.secrets
    }
}

/// Whether the object came, went, or changed in what `view` shows.
fn differs<'a, K, V: PartialEq>(before: Option<&'a K>, after: Option<&'a K>, view: impl Fn(&'a K) -> V) -> bool {
    before.map(&view) != after.map(&view)
}

impl Wakers {
    fn on<K>(&self, handle: fn(&Self, Option<&K>, Option<&K>)) -> impl Fn(Option<&K>, Option<&K>) + use<K> {
        let wakers = self.clone();
        move |before, after| handle(&wakers, before, after)
    }

    fn cluster(&self, before: Option<&Cluster>, after: Option<&Cluster>) {
        let changed = differs(before, after, |it| (&it.spec, &it.status, it.metadata.deletion_timestamp.is_some()));
        if let Some(cluster) = after.or(before).filter(|_| changed) {
            self.context.stores.openstack_cluster(cluster).inspect(|object| self.clusters.wake(object));
            self.wake_machines(cluster, &cluster.name_any());
        }
    }

    fn machine(&self, before: Option<&Machine>, after: Option<&Machine>) {
        let changed = differs(before, after, |it| {
            (&it.spec, &it.status, it.is_control_plane(), it.metadata.deletion_timestamp.is_some())
        });
        if let Some(machine) = after.or(before).filter(|_| changed) {
            self.context.stores.openstack_machine(machine).inspect(|object| self.machines.wake(object));
            // The cluster keeps its floating IP on a control-plane machine, and outlives all machines.
            self.wake_cluster(machine, &machine.spec.cluster_name, machine.is_control_plane());
        }
    }

    fn openstack_cluster(&self, before: Option<&OpenStackCluster>, after: Option<&OpenStackCluster>) {
        self.own(&self.clusters, before, after);
        let facts = |status: &ClusterStatus| ClusterStatus { conditions: Vec::new(), ..status.clone() };
        let changed =
            differs(before, after, |it| (&it.spec, it.status.as_ref().map(facts), it.is_externally_managed()));
        if let Some((object, cluster)) =
            after.or(before).filter(|_| changed).and_then(|it| Some((it, it.cluster_name()?)))
        {
            self.wake_machines(object, cluster);
        }
    }

    fn openstack_machine(&self, before: Option<&OpenStackMachine>, after: Option<&OpenStackMachine>) {
        self.own(&self.machines, before, after);
        let changed = differs(before, after, |it| {
            (&it.spec.provider_id, it.status.as_ref().map(|status| &status.instance_state))
        });
        if let Some((object, cluster)) =
            after.or(before).filter(|_| changed).and_then(|it| Some((it, it.cluster_name()?)))
        {
            let control_plane =
                self.context.stores.owner_machine(object).is_some_and(|machine| machine.is_control_plane());
            self.wake_cluster(object, cluster, control_plane);
        }
    }

    fn own<K: Kind>(&self, waker: &Waker<K>, before: Option<&K>, after: Option<&K>) {
        if let Some(uid) = before.and_then(K::uid).filter(|uid| after.and_then(K::uid).as_ref() != Some(uid)) {
            self.context.memories.forget(&uid);
        }
        let changed = differs(before, after, |it| {
            let annotations: Vec<_> =
                it.annotations().iter().filter(|(key, _)| ![OWNER_ID, RECORD].contains(&key.as_str())).collect();
            let meta = it.meta();
            (&meta.uid, meta.generation, &meta.labels, &meta.owner_references, &meta.finalizers, annotations)
        });
        let has_status =
            |object: &K| object.current_status().cloned().is_some_and(|mut status| !status.conditions().is_empty());
        if let Some(object) = after.filter(|after| changed || (before.is_some_and(has_status) && !has_status(after))) {
            waker.wake(object);
        }
    }

    fn wake_machines(&self, beside: &impl Resource, cluster: &str) {
        members(&self.context.stores.openstack_machines, beside, cluster)
            .iter()
            .for_each(|object| self.machines.wake(object));
    }

    /// Wakes the cluster if `always`, or if it is being deleted.
    fn wake_cluster(&self, beside: &impl Resource, cluster: &str, always: bool) {
        let stores = &self.context.stores;
        let object =
            neighbour(&stores.clusters, beside, cluster).and_then(|cluster| stores.openstack_cluster(&cluster));
        let object = object.or_else(|| neighbour(&stores.openstack_clusters, beside, cluster));
        object
            .filter(|object| always || object.metadata.deletion_timestamp.is_some())
            .inspect(|object| self.clusters.wake(object));
    }
}
