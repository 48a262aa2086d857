//! The rules that each managed group should have. No I/O.

use capo_api::cluster::{ClusterSpec, DEFAULT_API_PORT};
use capo_api::egress::Destination;
use capo_api::non_empty;
use capo_api::security::ManagedGroup::{self, Bastion, ControlPlane, Worker};
use capo_api::security::{Direction, EtherType, ManagedSecurityGroups, SecurityGroupRule};
use capo_cloud::neutron::Rule;
use capo_resources::rules::WantedRule;

use super::references::References;

const NODE_PORTS: (i32, i32) = (30000, 32767);
/// Where cloud-init gets its user data, without a config drive.
const METADATA: [&str; 2] = ["169.254.169.254", "fe80::a9fe:a9fe"];

pub struct Policy<'a> {
    pub groups: &'a ManagedSecurityGroups,
    pub control_plane_id: &'a str,
    pub worker_id: &'a str,
    pub bastion_id: Option<&'a str>,
    pub etcd_id: Option<&'a str>,
    /// The API's port, then the load balancer's additional ones.
    pub ports: Vec<i32>,
    /// The CIDRs of the cluster's subnets.
    pub subnets: Vec<String>,
    /// The CIDRs from which the API may be reached, beside the cluster itself. With none, it is open.
    pub clients: Vec<String>,
    /// Likewise for the bastion's SSH.
    pub bastion_clients: Vec<String>,
    /// The addresses or ranges of the subnets' DNS servers.
    pub dns_servers: Vec<String>,
    /// What else the nodes have to reach, if their egress is restricted.
    pub destinations: Vec<Destination>,
}

impl<'a> Policy<'a> {
    /// With an API that is open to anyone.
    pub fn new(
        spec: &ClusterSpec,
        groups: &'a ManagedSecurityGroups,
        references: &References,
        (control_plane_id, worker_id, bastion_id): (&'a str, &'a str, Option<&'a str>),
    ) -> Self {
        Self {
            groups,
            control_plane_id,
            worker_id,
            bastion_id,
            etcd_id: None,
            dns_servers: dns_servers(spec, references),
            destinations: Vec::new(),
            ports: spec.balanced_ports(),
            clients: Vec::new(),
            bastion_clients: spec.bastion().map(|(bastion, _)| bastion.allowed_cidrs.clone()).unwrap_or_default(),
            subnets: match &references.network {
                Some(existing) => existing.subnets.iter().map(|subnet| subnet.cidr.clone()).collect(),
                None => references.ranges.iter().map(|range| range.to_string()).collect(),
            },
        }
    }

    pub fn rules(&self, role: ManagedGroup) -> Vec<WantedRule> {
        let groups = self.groups;
        let users: &[&[SecurityGroupRule]] = match role {
            Bastion => &[],
            ControlPlane => {
                &[&groups.cluster_nodes_security_group_rules, &groups.control_plane_nodes_security_group_rules]
            }
            Worker => &[&groups.cluster_nodes_security_group_rules, &groups.worker_nodes_security_group_rules],
        };
        let mut specs = Vec::new();
        for family in [EtherType::IPv4, EtherType::IPv6] {
            let in_family =
                self.subnets.iter().map(String::as_str).filter(|cidr| family_of(cidr) == family).collect::<Vec<_>>();
            let mut built_in = Vec::from_iter(self.open_egress());
            if family == EtherType::IPv4 || !in_family.is_empty() {
                built_in.extend(self.ingress(role, family, &in_family));
                built_in.extend(self.egress_to_groups(role));
            }
            specs.extend(built_in.into_iter().map(|rule| SecurityGroupRule { ether_type: Some(family), ..rule }));
        }
        specs.extend(self.egress_to_services());
        specs.extend(self.destinations.iter().filter(|_| role != Bastion).filter_map(Destination::rule));
        let all = specs.iter().chain(users.iter().copied().flatten());
        all.flat_map(|spec| self.expand(spec)).collect()
    }

    /// Those of etcd's own group, which has the id `own`. Workers cannot reach it.
    pub fn etcd_rules(&self, own: &str) -> Vec<WantedRule> {
        let tcp = |port| Some(("tcp", (port, port)));
        let to_own = |rule| SecurityGroupRule { remote_group_id: Some(own.into()), ..rule };
        let peers = to_own(rule("Etcd peers", tcp(2380), &[]));
        let egress = self.open_egress().unwrap_or(peers.clone().egress());
        let specs = [egress, rule("Etcd clients", tcp(2379), &[ControlPlane]), peers, rule("SSH", tcp(22), &[Bastion])];
        let is_used = |family: &EtherType| self.subnets.iter().any(|cidr| family_of(cidr) == *family);
        let in_family = |family| specs.clone().map(|rule| SecurityGroupRule { ether_type: Some(family), ..rule });
        let built_in = [EtherType::IPv4, EtherType::IPv6].into_iter().filter(is_used).flat_map(in_family);
        // They pull their image as the nodes do.
        let users = self.groups.cluster_nodes_security_group_rules.iter();
        let users = users.filter(|it| self.groups.restricts_egress() && it.direction == Direction::Egress).cloned();
        built_in.chain(self.egress_to_services()).chain(users).flat_map(|it| self.expand(&it)).collect()
    }

    fn open_egress(&self) -> Option<SecurityGroupRule> {
        (!self.groups.restricts_egress()).then(|| rule("Full open", None, &[]).egress())
    }

    /// With restricted egress. The other side's ingress rules say what is let in.
    fn egress_to_groups(&self, role: ManagedGroup) -> Vec<SecurityGroupRule> {
        let port = |number| Some(("tcp", (number, number)));
        let (name, to_nodes, to_etcd) = match role {
            _ if !self.groups.restricts_egress() => return Vec::new(),
            Bastion => ("SSH", port(22), port(22)),
            ControlPlane => ("In-cluster Egress", None, port(2379)),
            Worker => ("In-cluster Egress", None, None),
        };
        let etcd = self.etcd_id.filter(|_| to_etcd.is_some());
        let etcd = etcd.map(|id| SecurityGroupRule { remote_group_id: Some(id.into()), ..rule(name, to_etcd, &[]) });
        etcd.into_iter().chain([rule(name, to_nodes, &[ControlPlane, Worker])]).map(SecurityGroupRule::egress).collect()
    }

    /// With restricted egress, what any server needs in order to boot. Neutron lets DHCP through by itself.
    fn egress_to_services(&self) -> Vec<SecurityGroupRule> {
        let to =
            |name, protocol, port, prefix| rule(name, Some((protocol, (port, port))), &[]).egress().with_prefix(prefix);
        let dns = self.dns_servers.iter().flat_map(|server| ["udp", "tcp"].map(|it| to("DNS", it, 53, server)));
        let is_used = |address: &&str| self.subnets.iter().any(|cidr| family_of(cidr) == family_of(address));
        let metadata = METADATA.into_iter().filter(is_used).map(|address| to("Metadata", "tcp", 80, address));
        dns.chain(metadata).filter(|_| self.groups.restricts_egress()).collect()
    }

    fn ingress(&self, role: ManagedGroup, family: EtherType, subnets: &[&str]) -> Vec<SecurityGroupRule> {
        let (nodes, open) = (&[ControlPlane, Worker], self.groups.allow_all_in_cluster_traffic);
        let tcp = |port| Some(("tcp", (port, port)));
        let mut rules =
            vec![if open { rule("In-cluster Ingress", None, nodes) } else { rule("Kubelet API", tcp(10250), nodes) }];
        rules.push(rule("SSH", tcp(22), &[Bastion]));
        match role {
            Bastion if self.bastion_clients.is_empty() => return vec![rule("SSH", tcp(22), &[])],
            Bastion => {
                let from = |cidr: &String| SecurityGroupRule {
                    remote_ip_prefix: Some(cidr.clone()),
                    ..rule("SSH", tcp(22), &[])
                };
                return self.bastion_clients.iter().filter(|cidr| family_of(cidr) == family).map(from).collect();
            }
            ControlPlane => {
                // An endpoint that the user serves may forward another port to the usual one.
                let ports = [("Kubernetes API", DEFAULT_API_PORT)]
                    .into_iter()
                    .chain(self.ports.iter().map(|port| ("Endpoint", *port)));
                for (name, port) in ports {
                    rules.push(rule(name, tcp(port), if self.clients.is_empty() { &[] } else { nodes }));
                    let from = |cidr: &String| SecurityGroupRule {
                        remote_ip_prefix: Some(cidr.clone()),
                        ..rule(name, tcp(port), &[])
                    };
                    rules.extend(self.clients.iter().filter(|cidr| family_of(cidr) == family).map(from));
                }
                rules.extend((!open).then(|| rule("Etcd", Some(("tcp", (2379, 2380))), &[ControlPlane])));
            }
            Worker => {
                for protocol in ["tcp", "udp"] {
                    let from = |groups| rule("Node Port Services", Some((protocol, NODE_PORTS)), groups);
                    rules.push(from(nodes));
                    rules.extend(
                        subnets
                            .iter()
                            .map(|cidr| SecurityGroupRule { remote_ip_prefix: Some((*cidr).into()), ..from(&[]) }),
                    );
                }
            }
        }
        rules
    }

    /// One Neutron rule for each remote.
    fn expand(&self, spec: &SecurityGroupRule) -> Vec<WantedRule> {
        let prefix = non_empty(&spec.remote_ip_prefix);
        let family = spec.ether_type.or(prefix.map(family_of)).unwrap_or(EtherType::IPv4);
        // CAPO's Go types cannot tell 0 from unset, so its manifests mean "any" by it.
        let port = |port: Option<i32>| port.filter(|port| *port != 0);
        let rule = Rule {
            direction: format!("{:?}", spec.direction).to_lowercase(),
            ethertype: format!("{family:?}"),
            protocol: non_empty(&spec.protocol).map(str::to_lowercase),
            port_range_min: port(spec.port_range_min),
            port_range_max: port(spec.port_range_max),
            remote_ip_prefix: prefix.map(String::from),
            ..Rule::default()
        };
        let id = |group: &ManagedGroup| match group {
            Bastion => self.bastion_id,
            ControlPlane => Some(self.control_plane_id),
            Worker => Some(self.worker_id),
        };
        let remotes = match spec.remote_managed_groups.as_slice() {
            [] => vec![non_empty(&spec.remote_group_id)],
            // With no bastion, a rule from it is no rule, and certainly not one from anywhere.
            groups => groups.iter().filter_map(id).map(Some).collect(),
        };
        let description = non_empty(&spec.description).unwrap_or(&spec.name);
        let with_remote = |remote: Option<&str>| WantedRule {
            rule: Rule { remote_group_id: remote.map(String::from), ..rule.clone() },
            description: description.into(),
        };
        remotes.into_iter().map(with_remote).collect()
    }
}

fn family_of(prefix: &str) -> EtherType {
    if prefix.contains(':') { EtherType::IPv6 } else { EtherType::IPv4 }
}

/// A subnet that names none has Neutron's own, on one of its addresses.
fn dns_servers(spec: &ClusterSpec, references: &References) -> Vec<String> {
    let existing =
        references.network.iter().flat_map(|it| &it.subnets).map(|it| (it.cidr.clone(), &it.dns_nameservers));
    let managed =
        references.ranges.iter().zip(&spec.managed_subnets).map(|(range, it)| (range.to_string(), &it.dns_nameservers));
    existing
        .chain(managed)
        .flat_map(|(range, named)| if named.is_empty() { vec![range] } else { named.clone() })
        .collect()
}

fn rule(name: &str, traffic: Option<(&str, (i32, i32))>, remotes: &[ManagedGroup]) -> SecurityGroupRule {
    SecurityGroupRule::new(name, traffic, remotes)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn lines(role: ManagedGroup, open: bool, subnet: &str) -> BTreeSet<String> {
        let groups = &ManagedSecurityGroups { allow_all_in_cluster_traffic: open, ..Default::default() };
        let policy = Policy {
            groups,
            control_plane_id: "cp",
            worker_id: "w",
            bastion_id: None,
            etcd_id: None,
            dns_servers: Vec::new(),
            destinations: Vec::new(),
            ports: vec![443],
            subnets: vec![subnet.into()],
            clients: Vec::new(),
            bastion_clients: Vec::new(),
        };
        let line = |WantedRule { rule, .. }: WantedRule| {
            let remote = rule.remote_group_id.or(rule.remote_ip_prefix).unwrap_or("any".into());
            let protocol = rule.protocol.unwrap_or("all".into());
            format!("{} {} {protocol} {} {remote}", rule.direction, rule.ethertype, rule.port_range_min.unwrap_or(0))
        };
        policy.rules(role).into_iter().map(line).collect()
    }

    #[test]
    fn the_control_plane_admits_the_api_etcd_and_kubelets() {
        let expected = [
            "egress IPv4 all 0 any",
            "egress IPv6 all 0 any",
            "ingress IPv4 tcp 10250 cp",
            "ingress IPv4 tcp 10250 w",
            "ingress IPv4 tcp 2379 cp",
            "ingress IPv4 tcp 443 any",
            "ingress IPv4 tcp 6443 any",
        ];
        assert_eq!(lines(ControlPlane, false, "10.0.0.0/24"), expected.map(String::from).into());
    }

    #[test]
    fn allowing_all_replaces_the_narrow_rules() {
        let rules = lines(ControlPlane, true, "10.0.0.0/24");
        assert!(
            rules.contains("ingress IPv4 all 0 w")
                && !rules.iter().any(|rule| rule.contains("10250") || rule.contains("2379"))
        );
    }

    #[test]
    fn an_ipv6_subnet_gets_ipv6_rules() {
        let rules = lines(Worker, false, "fd00::/64");
        assert!(rules.contains("ingress IPv6 udp 30000 fd00::/64") && rules.contains("ingress IPv6 tcp 10250 cp"));
    }
}
