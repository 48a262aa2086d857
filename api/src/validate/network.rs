//! The checks of a blueprint's ranges, its address families, and what its machines can reach.

use std::collections::BTreeSet;

use ipnet::IpNet;

use crate::blueprint::BlueprintSpec;
use crate::cluster::ClusterSpec;
use crate::egress::Destination;
use crate::finding::Findings;
use crate::load_balancer::LoadBalancerSpec;
use crate::syntax::{is_object_name, prefix};
use crate::{non_empty, subnet};

fn ranges(found: &mut Findings, field: &str, texts: &[String]) -> Vec<IpNet> {
    let mut ranges = Vec::new();
    for text in texts {
        let range = text.parse::<IpNet>().ok().filter(|range| *range == range.trunc());
        found.require(range.is_some(), field, format_args!("{text:?} is not a CIDR"));
        ranges.extend(range);
    }
    let families: BTreeSet<bool> = ranges.iter().map(|range| range.addr().is_ipv4()).collect();
    found.require(families.len() == ranges.len(), field, "takes one CIDR for each address family");
    ranges
}

pub fn check(found: &mut Findings, spec: &BlueprintSpec, cluster: &ClusterSpec) {
    let (pods, services) =
        (ranges(found, "spec.network.pods", &spec.pods()), ranges(found, "spec.network.services", &spec.services()));
    let node_mask = spec.network.as_ref().and_then(|network| network.node_mask_size);
    for range in &pods {
        let mask = if range.addr().is_ipv4() { node_mask.unwrap_or(24) } else { 64 };
        let cause = format_args!("a node's /{mask} must be longer than {range}, by at most 16 bits");
        found.require((1..=16).contains(&(mask - i32::from(range.prefix_len()))), "spec.network.pods", cause);
    }
    found.require(
        node_mask.is_none() || pods.iter().any(|range| range.addr().is_ipv4()),
        "spec.network.nodeMaskSize",
        "needs an IPv4 pod range",
    );
    for range in &services {
        let cause = format_args!("{range} has more than 20 host bits, which kubeadm refuses");
        found.require(range.max_prefix_len() - range.prefix_len() <= 20, "spec.network.services", cause);
        let clash = pods.iter().find(|other| subnet::overlap(range, other));
        found.refuse("spec.network.services", clash.map(|other| format!("{range} overlaps the pod range {other}")));
    }
    let endpoints = [cluster.fixed_ip(), cluster.floating_ip(), cluster.endpoint_host()];
    found.0.extend(
        overlaps(spec, managed(cluster).into_iter().chain(endpoints.into_iter().flatten().filter_map(prefix))).0,
    );
    found.require(is_object_name(spec.service_domain()), "spec.network.serviceDomain", "is not a domain in lower case");
}

/// Where the pod and service ranges meet the machines' subnets or the endpoint.
pub fn overlaps(spec: &BlueprintSpec, outside: impl Iterator<Item = IpNet>) -> Findings {
    let mut found = Findings::default();
    for other in outside {
        for (field, texts) in [("spec.network.pods", spec.pods()), ("spec.network.services", spec.services())] {
            let clash = texts.iter().filter_map(|text| prefix(text)).find(|range| subnet::overlap(range, &other));
            found.refuse(
                field,
                clash.map(|range| format!("{range} overlaps {other}, which the machines or the endpoint use")),
            );
        }
    }
    found
}

fn managed(cluster: &ClusterSpec) -> Vec<IpNet> {
    subnet::ranges(&cluster.managed_subnets, non_empty(&cluster.network_cidr), |_| None).unwrap_or_default()
}

/// Whether a new cluster's network can carry its pod and service ranges. `existing` are the subnets that it is given.
pub fn families(spec: &BlueprintSpec, existing: &[IpNet]) -> Findings {
    let (mut found, cluster) = (Findings::default(), spec.cluster_spec());
    let name = |range: &String| if range.contains(':') { "IPv6" } else { "IPv4" };
    let [pods, services] = [spec.pods(), spec.services()].map(|ranges| Vec::from_iter(ranges.iter().map(name)));
    let problem =
        format_args!("is {}, and must begin as pods does, which is {}", services.join(" and "), pods.join(" and "));
    found.require(pods.starts_with(&services), "spec.network.services", problem);

    let subnets = [managed(&cluster), existing.to_vec()].concat();
    let carried = BTreeSet::from_iter(subnets.iter().map(|range| name(&range.to_string())));
    for family in pods.iter().filter(|family| !carried.is_empty() && !carried.contains(*family)) {
        found.add("spec.network.pods", format_args!("has an {family} range, and the machines have no {family} subnet"));
    }
    // kubeadm advertises a machine's IPv4 address, and the API server wants one of the first service range's family.
    let is_first = pods.first() == Some(&"IPv4") || !carried.contains("IPv4");
    found.require(is_first, "spec.network.pods", "must begin with an IPv4 range, since the machines have IPv4");
    if cluster.wants_floating_ip() && !cluster.load_balancer().is_some_and(LoadBalancerSpec::names_its_subnet) {
        let field = "spec.infrastructure.apiServer.enableFloatingIP";
        found.require(carried.is_empty() || carried.contains("IPv4"), field, FLOATING_NEEDS_IPV4);
    }
    found
}

pub const FLOATING_NEEDS_IPV4: &str = "must be false, since a floating IP needs an IPv4 subnet";

/// Whether the user has written any.
pub fn has_egress_rules(cluster: &ClusterSpec) -> bool {
    super::rules(cluster).any(|(_, rule)| Destination::is_users(rule))
}

/// Warnings of what restricted egress cuts off. A user who has written egress rules has seen to that.
pub fn unreachable(spec: &BlueprintSpec) -> Findings {
    let (mut found, cluster) = (Findings::default(), &spec.infrastructure);
    if !cluster.restricts_egress() || has_egress_rules(cluster) {
        return found;
    }
    for destination in spec.destinations().iter().filter(|it| it.rule().is_none()) {
        found.warn(&destination.source, destination.advice());
    }
    if spec.registry_mirrors.is_empty() && spec.proxy.is_none() && spec.image_repository.is_none() {
        let problem = "is false, and no mirror, proxy or egress rule lets the machines pull images";
        found.warn("spec.infrastructure.managedSecurityGroups.allowAllOutboundTraffic", problem);
    }
    found
}
