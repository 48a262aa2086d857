//! What a server takes from its cluster.

use capo_api::cluster::ClusterSpec;
use capo_api::cluster_status::{ClusterStatus, GroupStatus, NetworkStatus, SubnetStatus};
use capo_api::reference::{Reference, SubnetFilter};

#[derive(Clone, Default)]
pub struct Inherited<'a> {
    pub tags: &'a [String],
    pub network: Option<&'a NetworkStatus>,
    /// Whether ports must keep to the subnets listed in `network`.
    pub subnets_are_chosen: bool,
    /// Whether `network` has several subnets of ours, of which a port gets one in each address family.
    pub subnets_are_zoned: bool,
    pub primary_subnet: Option<&'a Reference<SubnetFilter>>,
    /// Whether `network` has port security, if we created it.
    pub has_port_security: Option<bool>,
    pub security_group_id: Option<&'a str>,
    pub server_group_id: Option<&'a str>,
    /// An address that its ports on `network` may take on.
    pub virtual_ip: Option<&'a str>,
    /// A port that it is lent, in place of its own.
    pub port_id: Option<&'a str>,
    pub ssh_key_name: Option<&'a str>,
    /// The OpenStackRegion that has a say in its image.
    pub region: Option<&'a str>,
}

impl<'a> Inherited<'a> {
    pub fn from_cluster(
        spec: &'a ClusterSpec,
        status: Option<&'a ClusterStatus>,
        group: Option<&'a GroupStatus>,
    ) -> Self {
        let ssh_key = status.and_then(|status| status.ssh_key.as_ref()).filter(|_| spec.has_managed_ssh_key());
        Self {
            tags: &spec.tags,
            network: status.and_then(|status| status.network.as_ref()),
            subnets_are_chosen: !spec.subnets.is_empty() && !spec.has_managed_network(),
            subnets_are_zoned: spec.managed_subnets.len() > 1
                || spec.managed_subnets.iter().any(|it| it.failure_domain.is_some()),
            primary_subnet: spec.primary_subnet.as_ref(),
            has_port_security: spec.has_managed_network().then(|| spec.has_port_security()),
            security_group_id: group.map(|group| group.id.as_str()),
            ssh_key_name: ssh_key.map(|key| key.name.as_str()),
            region: spec.region(),
            server_group_id: None,
            virtual_ip: None,
            port_id: None,
        }
    }

    /// The subnets of a default port in `zone`. With none, Neutron chooses. `None` if no subnet serves the zone.
    pub fn default_subnets(&self, zone: Option<&str>) -> Option<Vec<&'a SubnetStatus>> {
        let all = self.network.iter().flat_map(|network| &network.subnets);
        if !self.subnets_are_zoned {
            return Some(all.filter(|_| self.subnets_are_chosen).collect());
        }
        // The zone's own comes first, then one for all zones. A server with no zone takes any.
        let serves =
            |subnet: &&SubnetStatus| zone.is_none() || [zone, None].contains(&subnet.failure_domain.as_deref());
        let best = |ipv6: bool| {
            let in_family = all.clone().filter(serves).filter(|subnet| subnet.cidr.contains(':') == ipv6);
            in_family.min_by_key(|subnet| subnet.failure_domain.as_deref() != zone)
        };
        Some([false, true].into_iter().filter_map(best).collect::<Vec<_>>()).filter(|subnets| !subnets.is_empty())
    }
}
