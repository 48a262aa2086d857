//! Which changes wake an OpenStackCluster.

use std::sync::Arc;

use capo_api::annotation::REPAIRS;
use capo_api::blueprint::etcd::ETCD_LABEL;
use capo_api::capi::{self, Cluster, Machine, MachineDeployment};
use capo_api::condition::Truth;
use capo_api::kind::{Kind, namespace_of};
use capo_api::{OpenStackCluster, OpenStackMachine, OpenStackRemediation, OpenStackServer};
use capo_runtime::{Builder, Change, Stores};
use kube::{Resource, ResourceExt};

use super::health;
use crate::shared::{identity, related, server};

type Waker = capo_runtime::Waker<OpenStackCluster>;

pub fn add(builder: Builder<'_, OpenStackCluster>) -> Builder<'_, OpenStackCluster> {
    builder
        .with(identity::watches)
        .with(server::watch_claims)
        .watches(on_cluster)
        .watches(on_machine)
        .watches(on_openstack_machine)
        .watches(on_deployment)
        .watches(on_remediation)
        .watches(on_server)
}

/// The OpenStackCluster of the cluster called `name` in the namespace of `part`. Its Cluster may be gone.
fn find(stores: &Stores, part: &impl Resource, name: Option<&str>) -> Option<Arc<OpenStackCluster>> {
    let cluster = stores.get::<Cluster>(namespace_of(part), name?);
    cluster
        .and_then(|cluster| related::openstack_cluster(stores, &cluster))
        .or_else(|| stores.get(namespace_of(part), name?))
}

fn on_cluster(waker: &Waker, change: &Change<'_, Cluster>) {
    let is_changed = change.differs(|it| (it.control_plane_size(), capi::annotation(&it.metadata, REPAIRS)));
    if is_changed && change.after.is_some() {
        waker.wake(find(&waker.stores, change.object, Some(&change.object.name_any())));
    }
    if related::cluster_moved_on(change) {
        waker.wake(related::openstack_cluster(&waker.stores, change.object));
    }
}

/// The cluster keeps its floating IP on a control-plane machine, makes server groups, and outlives all machines.
fn depends_on(stores: &Stores, cluster: &OpenStackCluster, machine: Option<&Machine>) -> bool {
    let lacks_server_group = |machine: &Machine| {
        let wanted = related::openstack_machine(stores, machine).and_then(|it| it.spec.managed_server_group.clone());
        wanted.is_some_and(|wanted| {
            cluster.status.as_ref().and_then(|it| it.server_group(&machine.pool(), wanted.policy)).is_none()
        })
    };
    cluster.metadata.deletion_timestamp.is_some()
        || machine.is_some_and(|it| it.is_control_plane() || lacks_server_group(it))
}

fn on_machine(waker: &Waker, change: &Change<'_, Machine>) {
    let (stores, machine) = (&waker.stores, change.object);
    let has_failed = |it: &Machine| it.verdict(capi::HEALTH_CHECK_SUCCEEDED) == Some(Truth::False);
    let health_changed = change.before.is_some_and(has_failed) != change.after.is_some_and(has_failed);
    let is_affected = |it: &Arc<OpenStackCluster>| {
        health_changed || (related::machine_moved_on(change) && depends_on(stores, it, Some(machine)))
    };
    waker.wake(find(stores, machine, Some(&machine.spec.cluster_name)).filter(is_affected));
}

fn on_openstack_machine(waker: &Waker, change: &Change<'_, OpenStackMachine>) {
    let (stores, object) = (&waker.stores, change.object);
    let health_changed = change.before.and_then(health::trouble) != change.after.and_then(health::trouble);
    let left_group = change.after.is_none() && object.spec.managed_server_group.is_some();
    let server_changed = change.differs(|it| {
        let state = it.status.as_ref().map(|status| &status.instance_state);
        (&it.spec.provider_id, state, &it.metadata.owner_references, it.cluster_name())
    });
    let is_affected = |it: &Arc<OpenStackCluster>| {
        health_changed
            || left_group
            || (server_changed && depends_on(stores, it, related::owner_machine(stores, object).as_deref()))
    };
    waker.wake(find(stores, object, object.cluster_name()).filter(is_affected));
}

/// Its server group goes with it.
fn on_deployment(waker: &Waker, change: &Change<'_, MachineDeployment>) {
    if change.after.is_none() {
        waker.wake(find(&waker.stores, change.object, Some(&change.object.spec.cluster_name)));
    }
}

/// For the summary of the machines' health.
fn on_remediation(waker: &Waker, change: &Change<'_, OpenStackRemediation>) {
    if change.came_or_went() {
        waker.wake(find(&waker.stores, change.object, change.object.cluster_name()));
    }
}

fn on_server(waker: &Waker, change: &Change<'_, OpenStackServer>) {
    if server::delegate_arrived(change) || (change.after.is_none() && change.object.labels().contains_key(ETCD_LABEL)) {
        waker.wake(find(&waker.stores, change.object, change.object.cluster_name()));
    }
}
