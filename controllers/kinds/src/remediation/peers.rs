//! How the rest of a machine's cluster stands.

use capo_api::capi::{Cluster, Machine};
use capo_api::condition::{self, READY, Truth};
use capo_api::kind::namespace_of;
use capo_api::remediation::{RemediationSpec, Remedy, Repair};
use capo_api::{OpenStackRemediation, capi};
use capo_runtime::Stores;
use jiff::Timestamp;
use kube::ResourceExt;

use super::decide::{ControlPlane, Peers};
use crate::shared::related;

pub fn of(
    stores: &Stores,
    machine: &Machine,
    cluster: &Cluster,
    history: &[Repair],
    spec: &RemediationSpec,
    now: Timestamp,
) -> Peers {
    let mut others = stores.in_cluster::<Machine>(namespace_of(machine), &machine.spec.cluster_name);
    others.retain(|other| other.metadata.name != machine.metadata.name);
    let request = |name: &str| stores.get::<OpenStackRemediation>(namespace_of(machine), name);
    let is_running = |repair: &&Repair| {
        let is_recent = now.duration_since(repair.time) < spec.timeout();
        let is_there = others.iter().any(|other| other.name_any() == repair.machine);
        match repair.action {
            // Until its successor has joined.
            Remedy::Replace => is_there || (is_recent && others.iter().any(|other| !other.has_joined())),
            // One that is overdue waits for a turn like any other, or two of them would wait for each other.
            _ => is_there && is_recent && repair.refusal.is_none() && request(&repair.machine).is_some(),
        }
    };
    let of_others = history.iter().filter(|repair| repair.machine != machine.name_any());
    let under_repair = of_others.filter(is_running).map(|repair| repair.machine.clone()).collect();

    let is_sound = |other: &Machine| {
        let status = related::openstack_machine(stores, other).and_then(|it| it.status.clone()).unwrap_or_default();
        other.metadata.deletion_timestamp.is_none()
            && request(&other.name_any()).is_none()
            && other.is_sound()
            && condition::get(&status.conditions, READY).is_some_and(|ready| ready.status == Truth::True)
    };
    // No other machine gets its user data before the first has started the cluster.
    let is_first = machine.is_control_plane()
        && !machine.has_joined()
        && !cluster.control_plane_initialized()
        && machine.verdict(capi::HEALTH_CHECK_SUCCEEDED) == Some(Truth::False)
        && others.iter().all(|other| other.spec.bootstrap.data_secret_name.is_none());
    others.retain(|other| other.is_control_plane());
    // One that never joined has no vote. Any other that has its user data may have one.
    let voters = others.iter().filter(|other| other.has_joined() || other.spec.bootstrap.data_secret_name.is_some());
    let control_plane = (machine.is_control_plane() && !is_first).then(|| ControlPlane {
        size: voters.count() + usize::from(machine.has_joined()),
        sound: others.iter().filter(|other| is_sound(other)).count(),
    });
    Peers { under_repair, control_plane, is_first }
}
