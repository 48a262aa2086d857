//! Which changes wake an OpenStackMachine.

use capo_api::annotation::SHELVE;
use capo_api::capi::{self, Cluster, Machine};
use capo_api::cluster_status::ClusterStatus;
use capo_api::kind::{Kind, namespace_of};
use capo_api::{OpenStackCluster, OpenStackMachine, OpenStackMachineTemplate, OpenStackRestore, OpenStackServer};
use capo_runtime::{Builder, Change};
use kube::ResourceExt;

use crate::shared::{early_start, identity, related, server};

type Waker = capo_runtime::Waker<OpenStackMachine>;

pub fn add(builder: Builder<'_, OpenStackMachine>) -> Builder<'_, OpenStackMachine> {
    builder
        .with(identity::watches)
        .with(server::watch_claims)
        .watches(on_cluster)
        .watches(on_machine)
        .watches(on_openstack_cluster)
        .watches(on_template)
        .watches(on_server)
        .reads::<OpenStackRestore>()
        .compresses::<Machine>()
        .compresses::<OpenStackMachine>()
}

fn on_cluster(waker: &Waker, change: &Change<'_, Cluster>) {
    if related::cluster_moved_on(change) {
        waker.wake_cluster(namespace_of(change.object), &change.object.name_any());
    }
}

fn on_machine(waker: &Waker, change: &Change<'_, Machine>) {
    if related::machine_moved_on(change) {
        waker.wake(related::openstack_machine(&waker.stores, change.object));
    }
}

fn on_openstack_cluster(waker: &Waker, change: &Change<'_, OpenStackCluster>) {
    let facts = |status: &ClusterStatus| ClusterStatus { conditions: Vec::new(), health: None, ..status.clone() };
    let is_changed = change.differs(|it| {
        (&it.spec, it.status.as_ref().map(facts), it.is_externally_managed(), capi::annotation(&it.metadata, SHELVE))
    });
    let (namespace, Some(name)) = (namespace_of(change.object), change.object.cluster_name()) else { return };
    let is_early = || waker.stores.get(namespace, name).is_some_and(|cluster| early_start::is_allowed(&cluster));
    if is_changed || (change.differs(early_start::is_served) && is_early()) {
        waker.wake_cluster(namespace, name);
    }
}

fn on_template(waker: &Waker, change: &Change<'_, OpenStackMachineTemplate>) {
    let template = &change.object.metadata;
    if !change.came_or_went() && change.differs(|it| &it.spec) {
        waker.wake_in(namespace_of(change.object), |it| {
            capi::annotation(&it.metadata, capi::CLONED_FROM_ANNOTATION) == template.name.as_deref()
        });
    }
}

fn on_server(waker: &Waker, change: &Change<'_, OpenStackServer>) {
    if server::delegate_arrived(change) {
        waker.wake_named(change.object, change.object.metadata.name.as_deref());
    }
}
