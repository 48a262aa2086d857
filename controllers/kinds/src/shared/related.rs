//! How Cluster API's objects and ours point at each other.

use std::sync::Arc;

use capo_api::blueprint::etcd::ETCD_LABEL;
use capo_api::capi::{self, Cluster, Machine};
use capo_api::kind::{Kind, namespace_of};
use capo_api::{OpenStackCluster, OpenStackMachine, OpenStackServer};
use capo_runtime::{Change, Stores, Waker};
use kube::Resource;

pub fn openstack_cluster(stores: &Stores, cluster: &Cluster) -> Option<Arc<OpenStackCluster>> {
    stores.get(namespace_of(cluster), cluster.spec.infrastructure_ref.to("OpenStackCluster")?)
}

pub fn openstack_machine(stores: &Stores, machine: &Machine) -> Option<Arc<OpenStackMachine>> {
    stores.get(namespace_of(machine), machine.spec.infrastructure_ref.to("OpenStackMachine")?)
}

pub fn etcd_servers(stores: &Stores, namespace: &str, cluster: &str) -> Vec<Arc<OpenStackServer>> {
    let mut all = stores.in_cluster::<OpenStackServer>(namespace, cluster);
    all.retain(|it| capi::label(&it.metadata, ETCD_LABEL).is_some());
    all
}

/// A copy has its original's owners, and they do not point back at it.
pub fn is_infrastructure<K: Kind>(object: &K, reference: &capi::ObjectReference) -> bool {
    reference.to(&K::kind(&())) == object.meta().name.as_deref()
}

pub fn owner_machine(stores: &Stores, object: &impl Resource) -> Option<Arc<Machine>> {
    stores.get(namespace_of(object), capi::owner(object.meta(), "Machine")?)
}

/// Whether a Cluster's change bears on its parts: it is paused or resumed, is provisioned, or is going.
pub fn cluster_moved_on(change: &Change<'_, Cluster>) -> bool {
    change.differs(|it| {
        let initialization = it.status.as_ref().map(|status| &status.initialization);
        (&it.spec, initialization, capi::is_paused(&it.metadata), it.metadata.deletion_timestamp.is_some())
    })
}

/// Likewise for a Machine.
pub fn machine_moved_on(change: &Change<'_, Machine>) -> bool {
    change.differs(|it| (&it.spec, it.has_joined(), it.is_control_plane(), it.metadata.deletion_timestamp.is_some()))
}

/// Wakes a Cluster's objects of a kind that has few.
pub fn wake_parts<K: Kind>(waker: &Waker<K>, change: &Change<'_, Cluster>) {
    if cluster_moved_on(change) {
        waker.wake_in(namespace_of(change.object), |it| it.cluster_name() == change.object.metadata.name.as_deref());
    }
}
