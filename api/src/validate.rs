//! Checks that need no cloud. They run before anything is created, and report every finding at once.

use std::collections::BTreeSet;
use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;

use crate::balancer::LoadBalancerSpec;
use crate::cluster::{ClusterSpec, ManagedSubnet};
use crate::given;
use crate::machine::{MachineSpec, server_id};
use crate::port::AddressPair;
use crate::security::{EtherType, SecurityGroupRule};
use crate::storage::StorageKind;

/// The server metadata key that holds the owner mark.
pub const OWNER_METADATA_KEY: &str = "capo-rs-owner";

/// Each finding starts with its field's path.
#[derive(Debug, Default, PartialEq)]
pub struct Findings(pub Vec<String>);

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("; "))
    }
}

impl Findings {
    pub(crate) fn require(&mut self, holds: bool, field: &str, cause: impl fmt::Display) {
        if !holds {
            self.0.push(format!("{field}: {cause}"));
        }
    }

    fn address(&mut self, field: &str, text: &str) -> Option<IpAddr> {
        let address = text.parse().ok();
        self.require(address.is_some(), field, format_args!("{text:?} is not an IP address"));
        address
    }

    pub(crate) fn into_result(self) -> Result<(), Self> {
        if self.0.is_empty() { Ok(()) } else { Err(self) }
    }
}

/// A CIDR, or one address as the range that holds only it.
pub fn prefix(text: &str) -> Option<IpNet> {
    text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)).ok()
}

pub fn cluster(spec: &ClusterSpec) -> Result<(), Findings> {
    let mut found = Findings::default();
    let existing = spec.network.is_some() || !spec.subnets.is_empty();
    found.require(
        spec.has_managed_network() || existing,
        "spec.managedSubnets",
        "set it, or name an existing network or subnets",
    );
    for (index, subnet) in spec.managed_subnets.iter().enumerate() {
        managed_subnet(&mut found, &format!("spec.managedSubnets[{index}]"), subnet);
    }
    for (index, external) in spec.managed_router.iter().flat_map(|router| &router.external_ips).enumerate() {
        if let Some(address) = given(&external.fixed_ip) {
            found.address(&format!("spec.managedRouter.externalIPs[{index}].fixedIP"), address);
        }
    }
    endpoint(&mut found, spec);
    rules(spec).for_each(|(path, entry)| rule(&mut found, &path, entry));
    tags(&mut found, "spec.tags", &spec.tags);
    if let Some((_, bastion)) = spec.bastion() {
        let findings = machine(bastion, &spec.tags).err().unwrap_or_default().0;
        found.0.extend(findings.iter().map(|finding| in_bastion(finding)));
    }
    found.into_result()
}

/// A message about a machine's spec, with its paths moved to the bastion's.
pub fn in_bastion(message: &str) -> String {
    let moved = |part: &str| part.strip_prefix("spec.").map_or(part.into(), |rest| format!("spec.bastion.spec.{rest}"));
    message.split("; ").map(moved).collect::<Vec<String>>().join("; ")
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
    let serves_fixed = spec.load_balancer().is_some() || !spec.wants_floating_ip();
    for (unused, field, cause) in [
        (managed && spec.network.is_some(), "network", "with managedSubnets"),
        (managed && !spec.subnets.is_empty(), "subnets", "with managedSubnets"),
        (!managed && spec.managed_network.is_some(), "managedNetwork", "without managedSubnets"),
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
        (!serves_fixed && spec.fixed_ip().is_some(), "apiServer.fixedIP", "with a floating IP and no load balancer"),
        (bastion.is_some_and(|server| server.identity_ref.is_some()), "bastion.spec.identityRef", "on a bastion"),
        (bastion.is_some_and(|server| server.provider_id.is_some()), "bastion.spec.providerID", "on a bastion"),
    ] {
        found.require(!unused, &format!("spec.{field}"), format_args!("has no effect {cause}"));
    }
    found
}

fn load_balancer(found: &mut Findings, balancer: &LoadBalancerSpec) {
    let path = "spec.apiServer.managedLoadBalancer";
    for (index, port) in balancer.additional_ports.iter().enumerate() {
        let field = format!("{path}.additionalPorts[{index}]");
        found.require((1..=65535).contains(port), &field, format_args!("{port} is not between 1 and 65535"));
    }
    for (index, text) in balancer.allowed_cidrs.iter().enumerate() {
        let field = format!("{path}.allowedCIDRs[{index}]");
        found.require(prefix(text).is_some(), &field, format_args!("{text:?} is not a CIDR or an address"));
    }
}

fn managed_subnet(found: &mut Findings, path: &str, subnet: &ManagedSubnet) {
    let range = subnet.cidr.parse::<IpNet>().ok();
    found.require(range.is_some(), &format!("{path}.cidr"), format_args!("{:?} is not a CIDR", subnet.cidr));
    for (index, server) in subnet.dns_nameservers.iter().enumerate() {
        found.address(&format!("{path}.dnsNameservers[{index}]"), server);
    }
    for (index, pool) in subnet.allocation_pools.iter().enumerate() {
        let path = format!("{path}.allocationPools[{index}]");
        let start = found.address(&format!("{path}.start"), &pool.start);
        let end = found.address(&format!("{path}.end"), &pool.end);
        if let (Some(range), Some(start), Some(end)) = (range, start, end) {
            found.require(range.contains(&start) && range.contains(&end), &path, format_args!("is outside {range}"));
            found.require(start <= end, &path, "ends before it starts");
        }
    }
}

fn endpoint(found: &mut Findings, spec: &ClusterSpec) {
    let balanced = spec.load_balancer().is_some();
    if let Some(address) = spec.floating_ip() {
        found.address("spec.apiServer.floatingIP", address);
    }
    if let Some(address) = spec.fixed_ip() {
        found.address("spec.apiServer.fixedIP", address);
    }
    if let Some(balancer) = spec.load_balancer() {
        load_balancer(found, balancer);
    }
    found.require(
        balanced || spec.wants_floating_ip() || spec.fixed_ip().or(spec.endpoint_host()).is_some(),
        "spec.apiServer",
        "with no load balancer and no floating IP, set fixedIP or controlPlaneEndpoint",
    );
}

pub(crate) fn single_remote(found: &mut Findings, path: &str, rule: &SecurityGroupRule) {
    let remotes = [
        given(&rule.remote_group_id).is_some(),
        given(&rule.remote_ip_prefix).is_some(),
        !rule.remote_managed_groups.is_empty(),
    ];
    let single = remotes.iter().filter(|set| **set).count() <= 1;
    found.require(single, path, "set only one of remoteGroupID, remoteIPPrefix and remoteManagedGroups");
}

fn rule(found: &mut Findings, path: &str, rule: &SecurityGroupRule) {
    single_remote(found, path, rule);
    if let Some(text) = given(&rule.remote_ip_prefix) {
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
        found.require(port == 0 || given(&rule.protocol).is_some(), &field, "needs a protocol");
    }
}

fn tags(found: &mut Findings, path: &str, tags: &[String]) {
    for (index, tag) in tags.iter().enumerate() {
        let usable = (1..=255).contains(&tag.chars().count()) && !tag.contains(',');
        found.require(usable, &format!("{path}[{index}]"), "a tag has 1 to 255 characters and no comma");
    }
}

pub(crate) fn server_tags(found: &mut Findings, path: &str, tags: &[String]) {
    for (index, tag) in tags.iter().enumerate() {
        let usable = (1..=60).contains(&tag.chars().count()) && !tag.contains([',', '/']);
        found.require(
            usable,
            &format!("{path}[{index}]"),
            "a server's tag has 1 to 60 characters and no comma or slash",
        );
    }
}

/// Settings of a server that cannot go together.
pub(crate) fn contradictions(found: &mut Findings, spec: &MachineSpec) {
    for (index, device) in spec.additional_block_devices.iter().enumerate() {
        let clashes = device.name == "root" && spec.root_volume.is_some();
        found.require(!clashes, &format!("spec.additionalBlockDevices[{index}].name"), "`root` is taken by rootVolume");
    }
    for (index, port) in spec.ports.iter().enumerate() {
        let clashes = port.enable_port_security == Some(false) && !port.security_groups.is_empty();
        found.require(!clashes, &format!("spec.ports[{index}].securityGroups"), "needs port security");
    }
}

/// What no server can be created with. One that CAPO created with it goes on running.
pub fn creatable(spec: &MachineSpec) -> Result<(), Findings> {
    let mut found = Findings::default();
    found.require(spec.floating_ip_pool_ref.is_none(), "spec.floatingIPPoolRef", "floating IP pools are not supported");
    for (index, device) in spec.additional_block_devices.iter().enumerate() {
        let unused = device.storage.kind == StorageKind::Local && device.storage.volume.is_some();
        found.require(!unused, &format!("spec.additionalBlockDevices[{index}].storage.volume"), "needs type Volume");
    }
    for (index, port) in spec.ports.iter().enumerate() {
        let reserved = port.value_specs.iter().any(|entry| entry.key == "name");
        found.require(!reserved, &format!("spec.ports[{index}].valueSpecs"), "cannot set the name; use nameSuffix");
    }
    found.into_result()
}

/// `cluster_tags` go on the server too, where Nova's narrower rules hold.
pub fn machine(spec: &MachineSpec, cluster_tags: &[String]) -> Result<(), Findings> {
    let mut found = Findings::default();
    if let Some(text) = given(&spec.provider_id) {
        found.require(server_id(text).is_some(), "spec.providerID", "is not openstack:///<server id>");
    }
    server_tags(&mut found, "spec.tags", &spec.tags);
    server_tags(&mut found, "the OpenStackCluster's spec.tags", cluster_tags);
    let count = spec.tags.iter().chain(cluster_tags).collect::<BTreeSet<_>>().len();
    found.require(
        count <= 50,
        "spec.tags",
        format_args!("a server takes 50 tags; with the cluster's there are {count}"),
    );
    for (index, entry) in spec.server_metadata.iter().enumerate() {
        let field = format!("spec.serverMetadata[{index}].key");
        let usable = entry.key.chars().all(|c| c.is_ascii_alphanumeric() || "-_:. ".contains(c));
        found.require(usable, &field, "Nova allows letters, digits, spaces and - _ : . only");
        found.require(entry.key != OWNER_METADATA_KEY, &field, "is reserved for the owner mark");
    }
    contradictions(&mut found, spec);
    let mut names = BTreeSet::new();
    for (index, port) in spec.ports.iter().enumerate() {
        let path = format!("spec.ports[{index}]");
        found.require(names.insert(port.name("", index)), &path, "has the same name as an earlier port");
        tags(&mut found, &format!("{path}.tags"), &port.tags);
        for (index, AddressPair { ip_address, .. }) in port.allowed_address_pairs.iter().enumerate() {
            let field = format!("{path}.allowedAddressPairs[{index}].ipAddress");
            found.require(
                prefix(ip_address).is_some(),
                &field,
                format_args!("{ip_address:?} is not a CIDR or an address"),
            );
        }
        for (index, fixed) in port.fixed_ips.iter().enumerate() {
            let path = format!("{path}.fixedIPs[{index}]");
            match given(&fixed.ip_address) {
                Some(address) => _ = found.address(&format!("{path}.ipAddress"), address),
                None => found.require(fixed.subnet.is_some(), &path, "needs a subnet or an ipAddress"),
            }
        }
    }
    found.into_result()
}
