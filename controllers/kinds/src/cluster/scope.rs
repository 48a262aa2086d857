//! What the parts of a cluster's reconcile share.

use capo_api::OpenStackCluster;
use capo_api::capi::Cluster;
use capo_api::cluster::ClusterSpec;
use capo_api::cluster_status::{ClusterStatus, Named};
use capo_api::kind::Status;
use capo_cloud::neutron::Common;
use capo_resources::{Scope, Slot};
use parking_lot::Mutex;

use super::state::State;
use crate::shared::names::Names;

/// Each part fills in its own fields of `status` as it learns them.
pub struct ClusterScope<'a> {
    pub scope: &'a Scope<'a>,
    pub object: &'a OpenStackCluster,
    pub state: State,
    pub owner: &'a Cluster,
    pub spec: &'a ClusterSpec,
    pub names: Names,
    /// The status that the reconcile began with. Its ids are evidence of ownership.
    pub before: &'a ClusterStatus,
    pub status: Mutex<&'a mut ClusterStatus>,
}

impl ClusterScope<'_> {
    pub fn in_service(&self) -> bool {
        self.before.is_provisioned() || self.owner.infrastructure_provisioned()
    }

    pub fn slot(&self, name: String, evidence: Option<&String>) -> Slot {
        Slot::new(name, &self.spec.tags, evidence.map(String::as_str))
    }
}

pub fn named(resource: &Common) -> Named {
    let mut tags = resource.tags.clone();
    tags.sort();
    tags.dedup();
    Named { id: resource.id.clone(), name: resource.name.clone(), tags }
}
