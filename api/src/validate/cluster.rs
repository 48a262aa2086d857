//! The checks of a cluster's spec.

use std::net::IpAddr;

use super::{machine, tags};
use crate::cleanup::Cleanup;
use crate::cluster::ClusterSpec;
use crate::finding::Findings;
use crate::load_balancer::{LoadBalancerSpec, OVN};
use crate::security::{EtherType, SecurityGroupRule};
use crate::syntax::{is_object_name, prefix};
use crate::{non_empty, subnet};

/// The name in the stock manifests, which tells no cluster from another.
const STOCK_NAME: &str = "kubernetes";

pub fn cluster(spec: &ClusterSpec) -> Result<(), Findings> {
    let mut found = Findings::default();
    let existing = spec.network.is_some() || !spec.subnets.is_empty();
    found.require(
        spec.has_managed_network() || existing,
        "spec.managedSubnets",
        "set it, or name an existing network or subnets",
    );
    subnet::check(&mut found, &spec.managed_subnets, non_empty(&spec.network_cidr));
    for (index, external) in spec.managed_router.iter().flat_map(|router| &router.external_ips).enumerate() {
        if let Some(address) = non_empty(&external.fixed_ip) {
            found.address(&format!("spec.managedRouter.externalIPs[{index}].fixedIP"), address);
        }
    }
    endpoint(&mut found, spec);
    networking(&mut found, spec);
    rules(spec).for_each(|(path, entry)| rule(&mut found, &path, entry));
    tags(&mut found, "spec.tags", &spec.tags);
    spec.cloud_provider().inspect(|provider| provider.check(&mut found));
    spec.cleanup.as_ref().inspect(|it| cleanup(&mut found, it, spec));
    if let Some((options, bastion)) = spec.bastion() {
        for (index, text) in options.allowed_cidrs.iter().enumerate() {
            let field = format!("spec.bastion.allowedCIDRs[{index}]");
            found.require(prefix(text).is_some(), &field, format_args!("{text:?} is not a CIDR or an address"));
            found.require(spec.managed_security_groups.is_some(), &field, "needs managedSecurityGroups");
        }
        let twice = non_empty(&options.floating_ip).is_some() && bastion.floating_ip_pool_ref.is_some();
        found.require(!twice, "spec.bastion.floatingIP", "cannot go with spec.floatingIPPoolRef");
        found.require(
            bastion.managed_server_group.is_none(),
            "spec.bastion.spec.managedServerGroup",
            "is for machines only",
        );
        found.add_under("spec.bastion.spec", machine(bastion, &spec.tags));
    }
    found.into_result()
}

/// Each user rule with its path.
pub(crate) fn rules(spec: &ClusterSpec) -> impl Iterator<Item = (String, &SecurityGroupRule)> {
    let lists = spec.managed_security_groups.iter().flat_map(|groups| {
        [
            ("clusterNodes", &groups.cluster_nodes_security_group_rules),
            ("controlPlaneNodes", &groups.control_plane_nodes_security_group_rules),
            ("workerNodes", &groups.worker_nodes_security_group_rules),
        ]
    });
    lists.flat_map(|(list, rules)| {
        let path = move |index| format!("spec.managedSecurityGroups.{list}SecurityGroupRules[{index}]");
        rules.iter().enumerate().map(move |(index, rule)| (path(index), rule))
    })
}

/// Fields that another field overrides. CAPO accepts these in silence, so they are warnings.
pub fn unused(spec: &ClusterSpec) -> Findings {
    let (mut found, managed) = (Findings::default(), spec.has_managed_network());
    let bastion = spec.bastion().map(|(_, server)| server);
    let own_router = managed && spec.router.is_none() && spec.enable_external_network != Some(false);
    let carves = spec.managed_subnets.iter().any(|subnet| subnet.cidr.is_none());
    let serves_fixed = spec.has_endpoint_port() || !spec.wants_floating_ip();
    for (unused, field, cause) in [
        (managed && spec.network.is_some(), "network", "with managedSubnets"),
        (managed && !spec.subnets.is_empty(), "subnets", "with managedSubnets"),
        (!managed && spec.managed_network.is_some(), "managedNetwork", "without managedSubnets"),
        (!carves && non_empty(&spec.network_cidr).is_some(), "networkCIDR", "unless a managed subnet has no cidr"),
        (!own_router && spec.managed_router.is_some(), "managedRouter", "when no router is created"),
        (
            spec.enable_external_network == Some(false) && spec.external_network.is_some(),
            "externalNetwork",
            "with enableExternalNetwork: false",
        ),
        (
            !spec.wants_floating_ip() && spec.floating_ip().is_some(),
            "apiServer.floatingIP",
            "with enableFloatingIP: false",
        ),
        (
            spec.load_balancer().is_some_and(|it| it.allow_cross_az_members == Some(true) && it.zones().is_empty()),
            "apiServer.managedLoadBalancer.allowCrossAZLoadBalancerMembers",
            "without availabilityZoneSubnets",
        ),
        (!serves_fixed && spec.fixed_ip().is_some(), "apiServer.fixedIP", "with a floating IP and no load balancer"),
        (bastion.is_some_and(|server| server.identity_ref.is_some()), "bastion.spec.identityRef", "on a bastion"),
        (bastion.is_some_and(|server| server.provider_id.is_some()), "bastion.spec.providerID", "on a bastion"),
    ] {
        if unused {
            found.warn(format_args!("spec.{field}"), format_args!("has no effect {cause}"));
        }
    }
    spec.cloud_provider().inspect(|provider| super::cloud_conf::unknown_keys(&mut found, provider));
    found
}

fn load_balancer_spec(found: &mut Findings, load_balancer: &LoadBalancerSpec) {
    let path = crate::load_balancer::FIELD;
    let placed =
        non_empty(&load_balancer.provider) == Some(OVN) && non_empty(&load_balancer.availability_zone).is_some();
    found.require(!placed, &format!("{path}.availabilityZone"), "the ovn provider has no zones");
    for (index, port) in load_balancer.additional_ports.iter().enumerate() {
        let field = format!("{path}.additionalPorts[{index}]");
        found.require((1..=65535).contains(port), &field, format_args!("{port} is not between 1 and 65535"));
    }
    for (index, text) in load_balancer.allowed_cidrs.iter().enumerate() {
        let field = format!("{path}.allowedCIDRs[{index}]");
        found.require(prefix(text).is_some(), &field, format_args!("{text:?} is not a CIDR or an address"));
    }
}

/// The checks of the fields that CAPO lacks. A cluster that fails them is not stored.
pub(crate) fn networking(found: &mut Findings, spec: &ClusterSpec) {
    let field = "spec.managedSecurityGroups.allowAllOutboundTraffic";
    found.require(!spec.restricts_egress() || spec.has_port_security(), field, "false needs port security");
    let Some(load_balancer) = spec.load_balancer().filter(|it| !it.zones().is_empty()) else { return };
    let field = "spec.apiServer.managedLoadBalancer.availabilityZoneSubnets";
    let has_name = spec.dns().is_some() || spec.endpoint_host().is_some_and(|host| host.parse::<IpAddr>().is_err());
    found.require(has_name, field, "needs a name for the endpoint, in apiServer.dns or controlPlaneEndpoint.host");
    found.require(non_empty(&load_balancer.provider) != Some(OVN), field, "the ovn provider has no zones");
    for (other, is_set) in [
        ("floatingIP", spec.floating_ip().is_some()),
        ("fixedIP", spec.fixed_ip().is_some()),
        ("managedLoadBalancer.availabilityZone", non_empty(&load_balancer.availability_zone).is_some()),
    ] {
        let problem = "is for a single load balancer, and cannot go with availabilityZoneSubnets";
        found.require(!is_set, &format!("spec.apiServer.{other}"), problem);
    }
    let zones = load_balancer.zones();
    for (index, zone) in zones.iter().enumerate() {
        found.require(!zones[..index].contains(zone), &format!("{field}[{index}].availabilityZone"), "is listed twice");
    }
}

fn dns(found: &mut Findings, spec: &ClusterSpec) {
    let Some(dns) = spec.dns() else { return };
    let is_name = is_object_name(&dns.name) && dns.name.contains('.') && dns.name.parse::<IpAddr>().is_err();
    let cause = format_args!("{:?} is not a host name in lower case, such as api.example.com", dns.name);
    found.require(is_name, "spec.apiServer.dns.name", cause);
    let agrees = spec.endpoint_host().is_none_or(|host| host == dns.name);
    found.require(agrees, "spec.controlPlaneEndpoint.host", "differs from apiServer.dns.name");
    let has_address = spec.has_endpoint_port() || spec.wants_floating_ip() || spec.fixed_ip().is_some();
    found.require(has_address, "spec.apiServer.dns", "has no address to point at; set fixedIP");
    if let Some(address) = non_empty(&dns.placeholder) {
        found.address("spec.apiServer.dns.placeholder", address);
    }
}

fn endpoint(found: &mut Findings, spec: &ClusterSpec) {
    let both = spec.has_virtual_ip() && spec.load_balancer().is_some();
    found.require(!both, "spec.apiServer.virtualIP", "cannot go with managedLoadBalancer");
    dns(found, spec);
    if let Some(address) = spec.floating_ip() {
        found.address("spec.apiServer.floatingIP", address);
    }
    if let Some(address) = spec.fixed_ip() {
        found.address("spec.apiServer.fixedIP", address);
    }
    if let Some(load_balancer) = spec.load_balancer() {
        load_balancer_spec(found, load_balancer);
    }
}

pub(crate) fn single_remote(found: &mut Findings, path: &str, rule: &SecurityGroupRule) {
    let remotes = [
        non_empty(&rule.remote_group_id).is_some(),
        non_empty(&rule.remote_ip_prefix).is_some(),
        !rule.remote_managed_groups.is_empty(),
    ];
    let single = remotes.iter().filter(|set| **set).count() <= 1;
    found.require(single, path, "set only one of remoteGroupID, remoteIPPrefix and remoteManagedGroups");
}

fn rule(found: &mut Findings, path: &str, rule: &SecurityGroupRule) {
    single_remote(found, path, rule);
    if let Some(text) = non_empty(&rule.remote_ip_prefix) {
        let field = format!("{path}.remoteIPPrefix");
        found.require(prefix(text).is_some(), &field, format_args!("{text:?} is not a CIDR or an address"));
        if let (Some(range), Some(family)) = (prefix(text), rule.ether_type) {
            let same = range.addr().is_ipv4() == (family == EtherType::IPv4);
            found.require(same, &field, format_args!("{text} is not {family:?}"));
        }
    }
    for (name, port) in [("portRangeMin", rule.port_range_min), ("portRangeMax", rule.port_range_max)] {
        let (field, port) = (format!("{path}.{name}"), port.unwrap_or(0));
        found.require((0..=65535).contains(&port), &field, format_args!("{port} is not between 0 and 65535"));
        found.require(port == 0 || non_empty(&rule.protocol).is_some(), &field, "needs a protocol");
    }
}

pub(crate) fn cleanup(found: &mut Findings, cleanup: &Cleanup, spec: &ClusterSpec) {
    let name = non_empty(&cleanup.cluster_name);
    found.require(name != Some(STOCK_NAME), "spec.cleanup.clusterName", "is the default of every cluster");
    let is_generated = spec.cloud_provider().is_some_and(|provider| provider.cluster_name.is_none());
    found.require(
        !cleanup.deletes_volumes() || name.is_some() || is_generated || spec.region().is_some(),
        "spec.cleanup.volumes",
        "needs cleanup.clusterName, a name that cloudProvider generates, or a region, to tell this cluster's volumes",
    );
}
