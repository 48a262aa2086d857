//! The DNS servers of a managed subnet.

use std::cmp::Reverse;

use capo_api::cluster::ClusterSpec;
use capo_api::region::Catalogue;
use capo_api::subnet::ManagedSubnet;
use capo_api::syntax::prefix;
use capo_cloud::neutron::Subnet;

/// Those that a new subnet with `range` could reach: an external network's, or else the most used.
pub fn of_cloud(subnets: &[Subnet], catalogue: &Catalogue, range: &str, is_ipv6: bool) -> Vec<String> {
    let is_external = |subnet: &Subnet| catalogue.external_networks.iter().any(|it| it.id == subnet.network_id);
    // A server on a project's own subnet is behind another router.
    let private = subnets.iter().filter(|subnet| !is_external(subnet)).map(|subnet| subnet.cidr.as_str());
    let private: Vec<_> = private.chain([range]).filter_map(prefix).collect();
    let is_reachable = |server: &&String| {
        prefix(server)
            .is_some_and(|it| it.addr().is_ipv6() == is_ipv6 && !private.iter().any(|range| range.contains(&it)))
    };
    let offer =
        |subnet: &Subnet| (is_external(subnet), subnet.dns_nameservers.iter().filter(is_reachable).cloned().collect());
    let mut offers: Vec<(bool, Vec<String>)> = subnets.iter().map(offer).collect();
    offers.retain(|(_, servers)| !servers.is_empty());
    let uses = |servers: &Vec<String>| offers.iter().filter(|(_, other)| other == servers).count();
    let best = offers.iter().max_by_key(|(is_external, servers)| (is_external, uses(servers), Reverse(servers)));
    best.map(|(_, servers)| servers.clone()).unwrap_or_default()
}

/// The index of each managed subnet that names none. An IPv6 subnet can do with those of an IPv4 one.
pub fn missing(spec: &ClusterSpec) -> impl Iterator<Item = usize> {
    let has_some = spec.managed_subnets.iter().any(|it| !it.dns_nameservers.is_empty());
    let is_served = move |it: &ManagedSubnet| {
        !it.dns_nameservers.is_empty() || (has_some && it.cidr.as_ref().is_some_and(|it| it.contains(':')))
    };
    spec.managed_subnets.iter().enumerate().filter(move |(_, it)| !is_served(it)).map(|(index, _)| index)
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    fn chosen(subnets: &[(&str, &str, &[&str])]) -> Vec<String> {
        let subnet = |(network, cidr, servers): &(&str, &str, &[&str])| {
            Subnet::deserialize(json!({"id": "s", "network_id": network, "cidr": cidr, "dns_nameservers": servers}))
                .unwrap()
        };
        let mut catalogue = Catalogue::default();
        catalogue.external_networks.push(Deserialize::deserialize(json!({"id": "public", "name": "public"})).unwrap());
        of_cloud(&subnets.iter().map(subnet).collect::<Vec<_>>(), &catalogue, "10.6.0.0/20", false)
    }

    #[test]
    fn an_external_network_s_servers_come_first_and_then_the_most_used() {
        let (rare, common) =
            (("a", "10.1.0.0/24", &["192.0.2.1"][..]), ("b", "10.2.0.0/24", &["192.0.2.3", "192.0.2.2"][..]));
        assert_eq!(chosen(&[rare, common, common]), ["192.0.2.3", "192.0.2.2"]);
        assert_eq!(chosen(&[common, common, ("public", "198.51.100.0/24", &["198.51.100.2"])]), ["198.51.100.2"]);
    }

    #[test]
    fn servers_that_a_new_network_cannot_reach_are_left_out() {
        assert_eq!(chosen(&[("a", "10.1.0.0/24", &["10.1.0.2", "10.6.0.2", "2001:db8::53", "odd"])]), [""; 0]);
    }
}
