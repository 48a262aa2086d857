//! What a cluster's status says that it owns, which is all that CAPO leaves behind.

use capo_api::cluster_status::ClusterStatus;
use capo_api::{OpenStackCluster, non_empty};

/// The ids in status that name resources the spec has us manage. The others were only looked up.
#[derive(Default, PartialEq)]
pub struct Evidence<'a> {
    pub network: Option<&'a str>,
    pub subnets: Vec<&'a str>,
    pub router: Option<&'a str>,
    pub groups: Vec<&'a str>,
    /// Whether status names a bastion, a key pair or a project, whose own code reads it.
    has_others: bool,
    pub server_groups: Vec<&'a str>,
    pub virtual_ip: Option<&'a str>,
    pub load_balancers: Vec<&'a str>,
    /// An address, not an id.
    pub floating_ip: Option<&'a str>,
}

impl<'a> Evidence<'a> {
    pub fn of(object: &'a OpenStackCluster) -> Option<Self> {
        let (spec, status) = (&object.spec, object.status.as_ref()?);
        let network = status.network.as_ref().filter(|_| spec.has_managed_network());
        let groups = [&status.control_plane_security_group, &status.worker_security_group];
        let load_balancer = status.api_server_managed_load_balancer.as_ref().filter(|_| spec.load_balancer().is_some());
        let allocated = spec.wants_floating_ip() && spec.floating_ip().is_none() && status.network.is_some();
        let evidence = Self {
            network: network.map(|network| &*network.named.id),
            subnets: network.iter().flat_map(|network| &network.subnets).map(|subnet| &*subnet.named.id).collect(),
            router: router_id(status).filter(|_| network.is_some() && spec.router.is_none()),
            groups: groups
                .into_iter()
                .flatten()
                .filter(|_| spec.managed_security_groups.is_some())
                .map(|group| &*group.id)
                .collect(),
            has_others: status.bastion.is_some() || status.ssh_key.is_some() || status.credentials.is_some(),
            server_groups: status.server_groups.iter().map(|group| &*group.id).collect(),
            virtual_ip: status.virtual_ip.as_ref().map(|address| &*address.port_id),
            load_balancers: status
                .load_balancers()
                .filter(|_| spec.load_balancer().is_some())
                .map(|(_, it)| &*it.named.id)
                .collect(),
            floating_ip: load_balancer
                .and_then(|load_balancer| non_empty(&load_balancer.ip))
                .or(spec.endpoint_host())
                .filter(|_| allocated),
        };
        (evidence != Self::default()).then_some(evidence)
    }
}

pub fn router_id(status: &ClusterStatus) -> Option<&str> {
    status.router.as_ref().map(|router| &*router.named.id)
}
