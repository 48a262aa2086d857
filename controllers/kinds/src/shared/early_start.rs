//! A blueprint's first control-plane server builds and boots while its load balancer is still building.

use capo_api::OpenStackCluster;
use capo_api::capi::{self, Cluster};
use capo_api::condition::{self, API_ENDPOINT_READY, Truth};
use capo_api::kind::Kind;

/// In any other cluster the bootstrap data is the user's, and may need the endpoint from its first line.
pub fn is_allowed(cluster: &Cluster) -> bool {
    capi::owner_in(&cluster.metadata, capo_api::GROUP, "OpenStackBlueprint").is_some()
        && !cluster.control_plane_initialized()
}

pub fn is_served(infrastructure: &OpenStackCluster) -> bool {
    condition::get(infrastructure.conditions(), API_ENDPOINT_READY).is_none_or(|it| it.status == Truth::True)
}

/// The host and the port that a new server has to wait for.
pub fn unserved_endpoint<'a>(cluster: &Cluster, infrastructure: &'a OpenStackCluster) -> Option<(&'a str, i32)> {
    let spec = &infrastructure.spec;
    let is_early = is_allowed(cluster) && spec.load_balancer().is_some() && !is_served(infrastructure);
    Some((spec.endpoint_host().filter(|_| is_early)?, spec.api_port()))
}
