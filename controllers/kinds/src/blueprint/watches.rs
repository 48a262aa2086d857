//! Which changes wake a blueprint. It reports on all parts of its cluster, and has that cluster's name.

use capo_api::blueprint::PROTECTION_LABEL;
use capo_api::capi::{self, Cluster, Machine, MachineDeployment};
use capo_api::kind::Kind;
use capo_api::{
    OpenStackBlueprint, OpenStackCluster, OpenStackMachine, OpenStackMachineTemplate, OpenStackRestore, OpenStackServer,
};
use capo_runtime::{Builder, Change};
use kube::ResourceExt;

use crate::shared::identity::{self, NamespaceMeta};
use crate::shared::related;

type Waker = capo_runtime::Waker<OpenStackBlueprint>;

pub fn add(builder: Builder<'_, OpenStackBlueprint>) -> Builder<'_, OpenStackBlueprint> {
    builder
        .with(identity::watches)
        .watches(on_cluster)
        .watches(on_deployment)
        .watches(on_machine)
        .watches(on_part::<OpenStackCluster>)
        .watches(on_part::<OpenStackMachine>)
        .watches(on_part::<OpenStackMachineTemplate>)
        .watches(on_part::<OpenStackRestore>)
        .watches(on_part::<OpenStackServer>)
        .watches(on_namespace)
}

fn on_cluster(waker: &Waker, change: &Change<'_, Cluster>) {
    waker.wake_named(change.object, change.object.metadata.name.as_deref());
}

fn on_deployment(waker: &Waker, change: &Change<'_, MachineDeployment>) {
    waker.wake_named(change.object, Some(&change.object.spec.cluster_name));
}

fn on_machine(waker: &Waker, change: &Change<'_, Machine>) {
    if related::machine_moved_on(change) || change.differs(|it| (it.lacks_cni(), it.certificates_expiry())) {
        waker.wake_named(change.object, Some(&change.object.spec.cluster_name));
    }
}

fn on_part<K: Kind>(waker: &Waker, change: &Change<'_, K>) {
    waker.wake_named(change.object, change.object.cluster_name());
}

fn on_namespace(waker: &Waker, change: &Change<'_, NamespaceMeta>) {
    if change.after.is_some() && change.differs(|it| capi::label(&it.metadata, PROTECTION_LABEL)) {
        waker.wake_in(&change.object.name_any(), |it| it.spec.is_protected());
    }
}
