//! Managed subnets, and how their ranges are carved from `networkCIDR`.

use ipnet::IpNet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::finding::Findings;
use crate::non_empty;

/// A subnet to create.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ManagedSubnet {
    /// The address range. The default is the next free eighth of `networkCIDR`, or the next /64 if that is IPv6.
    #[schemars(length(min = 1))]
    pub cidr: Option<String>,
    /// The zone whose machines use this subnet. One with no zone serves all the others.
    #[schemars(length(min = 1))]
    pub failure_domain: Option<String>,
    /// How IPv6 machines get their addresses. The default is `dhcpv6-stateful` beside other subnets, and else none.
    pub ipv6_mode: Option<Ipv6Mode>,
    /// The DNS servers that machines are told to use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dns_nameservers: Vec<String>,
    /// The parts of the range from which addresses are handed out. The default is all of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allocation_pools: Vec<AllocationPool>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Ipv6Mode {
    #[serde(rename = "dhcpv6-stateful")]
    Stateful,
    #[serde(rename = "dhcpv6-stateless")]
    Stateless,
    #[serde(rename = "slaac")]
    Slaac,
}

/// A run of addresses.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AllocationPool {
    /// The first address.
    #[schemars(length(min = 1))]
    pub start: String,
    /// The last address.
    #[schemars(length(min = 1))]
    pub end: String,
}

/// Each subnet's range. `recorded` gives what was carved earlier for a place in the list; that never changes.
pub fn ranges(
    subnets: &[ManagedSubnet],
    network_cidr: Option<&str>,
    recorded: impl Fn(usize) -> Option<String>,
) -> Result<Vec<IpNet>, Findings> {
    let mut found = Findings::default();
    let mut parse = |field: &str, text: &str| {
        let range = text.parse::<IpNet>().ok();
        found.require(range.is_some(), field, format_args!("{text:?} is not a CIDR"));
        range.map(|range| range.trunc())
    };
    let whole = network_cidr.and_then(|text| parse("spec.networkCIDR", text));
    let mut ranges = Vec::new();
    for (index, subnet) in subnets.iter().enumerate() {
        let text = non_empty(&subnet.cidr).map(String::from).or_else(|| recorded(index));
        ranges.push(text.and_then(|text| parse(&format!("{}.cidr", path(index)), &text)));
    }
    found.into_result()?;

    for index in 0..ranges.len() {
        if ranges[index].is_none() {
            let taken: Vec<IpNet> = ranges.iter().flatten().copied().collect();
            let range = carve(whole, &taken)
                .map_err(|cause| crate::finding::Finding::error(format_args!("{}.cidr", path(index)), cause))?;
            ranges[index] = Some(range);
        }
    }
    Ok(ranges.into_iter().flatten().collect())
}

fn carve(whole: Option<IpNet>, taken: &[IpNet]) -> Result<IpNet, String> {
    let whole = whole.ok_or("set it, or set spec.networkCIDR")?;
    let length = if whole.addr().is_ipv4() { (whole.prefix_len() + 3).min(29) } else { 64 };
    // A large range that is taken can hide very many /64s, so the search is bounded.
    let mut blocks = whole.subnets(length).into_iter().flatten().take(1 << 16);
    let free = blocks.find(|block| !taken.iter().any(|other| overlap(block, other)));
    free.ok_or_else(|| format!("spec.networkCIDR ({whole}) has no free /{length} left"))
}

pub fn overlap(a: &IpNet, b: &IpNet) -> bool {
    a.contains(b) || b.contains(a)
}

fn path(index: usize) -> String {
    format!("spec.managedSubnets[{index}]")
}

/// What carving decides is left to [`check_ranges`].
pub(crate) fn check(found: &mut Findings, subnets: &[ManagedSubnet], network_cidr: Option<&str>) {
    for (index, subnet) in subnets.iter().enumerate() {
        let path = path(index);
        for (index, server) in subnet.dns_nameservers.iter().enumerate() {
            found.address(&format!("{path}.dnsNameservers[{index}]"), server);
        }
        let range = non_empty(&subnet.cidr).and_then(|text| text.parse::<IpNet>().ok());
        let placed = subnet.cidr.is_some() || subnet.allocation_pools.is_empty();
        found.require(placed, &format!("{path}.allocationPools"), "needs a cidr");
        for (index, pool) in subnet.allocation_pools.iter().enumerate() {
            let path = format!("{path}.allocationPools[{index}]");
            let start = found.address(&format!("{path}.start"), &pool.start);
            let end = found.address(&format!("{path}.end"), &pool.end);
            if let (Some(range), Some(start), Some(end)) = (range, start, end) {
                found.require(
                    range.contains(&start) && range.contains(&end),
                    &path,
                    format_args!("is outside {range}"),
                );
                found.require(start <= end, &path, "ends before it starts");
            }
        }
    }
    let checked = ranges(subnets, network_cidr, |_| None).and_then(|ranges| check_ranges(subnets, &ranges));
    found.0.extend(checked.err().unwrap_or_default().0);
}

pub fn check_ranges(subnets: &[ManagedSubnet], ranges: &[IpNet]) -> Result<(), Findings> {
    let mut found = Findings::default();
    for (index, (subnet, range)) in subnets.iter().zip(ranges).enumerate() {
        let (field, is_ipv4) = (|name| format!("{}.{name}", path(index)), range.addr().is_ipv4());
        for (earlier, (other, theirs)) in subnets.iter().zip(ranges).take(index).enumerate() {
            found.require(!overlap(range, theirs), &field("cidr"), format_args!("overlaps {theirs}"));
            let doubles = other.failure_domain == subnet.failure_domain && theirs.addr().is_ipv4() == is_ipv4;
            let cause = format_args!("managedSubnets[{earlier}] already serves it in this address family");
            found.require(!doubles, &field("failureDomain"), cause);
        }
        found.require(subnet.ipv6_mode.is_none() || !is_ipv4, &field("ipv6Mode"), "needs an IPv6 subnet");
        if matches!(subnet.ipv6_mode, Some(Ipv6Mode::Stateless | Ipv6Mode::Slaac)) && !is_ipv4 {
            found.require(range.prefix_len() == 64, &field("ipv6Mode"), "needs a /64");
            let cause = "Neutron puts every port on such a subnet; use dhcpv6-stateful";
            found.require(subnet.failure_domain.is_none(), &field("ipv6Mode"), cause);
        }
    }
    found.into_result()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn carved(cidrs: &[Option<&str>], whole: &str, recorded: &[&str]) -> String {
        let subnet = |cidr: &Option<&str>| ManagedSubnet { cidr: cidr.map(String::from), ..Default::default() };
        let subnets: Vec<_> = cidrs.iter().map(subnet).collect();
        match ranges(&subnets, Some(whole), |index| recorded.get(index).map(|text| text.to_string())) {
            Ok(ranges) => format!("{ranges:?}"),
            Err(findings) => findings.to_string(),
        }
    }

    #[test]
    fn ranges_are_carved_around_what_is_given_or_recorded() {
        assert_eq!(carved(&[None, None], "10.0.0.0/16", &[]), "[10.0.0.0/19, 10.0.32.0/19]");
        assert_eq!(carved(&[None, Some("10.0.1.0/24")], "10.0.0.0/16", &[]), "[10.0.32.0/19, 10.0.1.0/24]");
        assert_eq!(carved(&[None, None], "10.0.0.0/16", &["10.0.64.0/19"]), "[10.0.64.0/19, 10.0.0.0/19]");
        assert_eq!(carved(&[None, None], "fd00::/48", &[]), "[fd00::/64, fd00:0:0:1::/64]");
    }

    #[test]
    fn running_out_names_the_subnet() {
        let message = "spec.managedSubnets[8].cidr: spec.networkCIDR (10.0.0.0/16) has no free /19 left";
        assert_eq!(carved(&[None; 9], "10.0.0.0/16", &[]), message);
        assert!(carved(&[None], "10.0.0.0/31", &[]).contains("no free /29"));
    }
}
