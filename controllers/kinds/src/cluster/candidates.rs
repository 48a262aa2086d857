//! The control-plane machines that could serve the API.

use std::sync::Arc;

use capo_api::capi::Machine;
use capo_api::kind::namespace_of;
use capo_api::{machine, non_empty};
use kube::ResourceExt;

use super::scope::ClusterScope;
use crate::shared::related;

/// A control-plane machine that has a server.
#[derive(Debug, PartialEq)]
pub struct Candidate {
    pub server_id: String,
    pub zone: Option<String>,
    /// Its server runs, and its Machine is not being deleted.
    pub stays: bool,
    pub joined: bool,
}

pub fn candidates(cluster: &ClusterScope<'_>) -> Vec<Candidate> {
    let stores = &cluster.scope.reconcile.context.stores;
    let machines = stores.in_cluster::<Machine>(namespace_of(cluster.owner), &cluster.owner.name_any());
    let candidate = |machine: &Arc<Machine>| {
        let infrastructure = related::openstack_machine(stores, machine).filter(|_| machine.is_control_plane())?;
        let state = infrastructure.status.as_ref().and_then(|status| status.instance_state.as_deref());
        Some(Candidate {
            server_id: machine::server_id(non_empty(&infrastructure.spec.provider_id)?)?.into(),
            zone: non_empty(&machine.spec.failure_domain).map(String::from),
            stays: matches!(state, None | Some("ACTIVE" | "MIGRATING"))
                && machine.metadata.deletion_timestamp.is_none(),
            joined: machine.has_joined(),
        })
    };
    machines.iter().filter_map(candidate).collect()
}
