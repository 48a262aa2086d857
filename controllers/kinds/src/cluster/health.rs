//! The summary of a cluster's machines. It counts only the unhealthy ones, so that scaling writes nothing.

use capo_api::capi::{self, Cluster, Machine};
use capo_api::condition::{self, READY, Reason, Truth};
use capo_api::kind::{Status, namespace_of};
use capo_api::remediation::{self, Health};
use capo_api::{OpenStackMachine, OpenStackRemediation};
use capo_runtime::Stores;
use kube::ResourceExt;

use crate::shared::related;

const SHOWN: usize = 10;

/// Why a machine that has run is not ready.
pub fn trouble(object: &OpenStackMachine) -> Option<&str> {
    let status =
        object.status.as_ref().filter(|it| it.is_provisioned() && object.metadata.deletion_timestamp.is_none())?;
    let ready = condition::get(&status.conditions, READY).filter(|ready| ready.status == Truth::False)?;
    ready.reason.as_deref().filter(|_| ready.known_reason() != Some(Reason::Hibernating))
}

pub fn of(stores: &Stores, cluster: &Cluster) -> Health {
    let has_request =
        |machine: &Machine| stores.get::<OpenStackRemediation>(namespace_of(machine), &machine.name_any()).is_some();
    let problem = |machine: &Machine| {
        let cause = related::openstack_machine(stores, machine).and_then(|it| trouble(&it).map(String::from));
        let has_failed = has_request(machine) || machine.verdict(capi::HEALTH_CHECK_SUCCEEDED) == Some(Truth::False);
        Some(format!("{}: {}", machine.name_any(), cause.or(has_failed.then(|| "HealthCheckFailed".into()))?))
    };
    let machines = stores.in_cluster::<Machine>(namespace_of(cluster), &cluster.name_any());
    let problems: Vec<String> = machines.iter().filter_map(|machine| problem(machine)).collect();
    let state = match problems.len() {
        0 => "Healthy",
        _ if machines.iter().any(|machine| has_request(machine)) => "Repairing",
        _ => "Degraded",
    };
    let mut repairs = remediation::history(cluster).unwrap_or_default();
    Health {
        state: state.into(),
        unhealthy_machines: problems.len().try_into().unwrap_or(i32::MAX),
        problems: problems.into_iter().take(SHOWN).collect(),
        repairs: repairs.split_off(repairs.len().saturating_sub(SHOWN)),
    }
}
