//! OpenStackIPPool: fixed addresses for IPAddressClaims.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::condition::Condition;
use crate::finding::Findings;
use crate::kind::{Kind, Status, has_conditions};
use crate::non_empty;
use crate::schema::keyed_by;
use crate::syntax::prefix;

/// The addresses to hand out. An edit never takes an address away from its claim.
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1alpha1",
    kind = "OpenStackIPPool",
    doc = "Hands out fixed addresses from a set of ranges to IPAddressClaims.",
    namespaced,
    status = "IpPoolStatus",
    shortname = "osipp",
    category = "cluster-api"
)]
pub struct IpPoolSpec {
    /// Ranges of one address family that do not overlap. The lowest free address goes first.
    #[schemars(length(min = 1, max = 64))]
    pub ranges: Vec<Range>,
    /// Never handed out: each an address, a CIDR or `FIRST-LAST`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 256))]
    pub exclusions: Vec<String>,
}

/// A run of addresses in one subnet.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Range {
    /// The first address.
    pub start: String,
    /// The last address.
    pub end: String,
    /// The CIDR of their subnet. Its network and broadcast addresses are never handed out.
    pub subnet: String,
    /// The subnet's gateway. It is never handed out.
    pub gateway: Option<String>,
}

/// How full the pool is.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IpPoolStatus {
    /// `Ready` says whether every claim can be served.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("type"))]
    pub conditions: Vec<Condition>,
    /// The addresses that claims hold.
    pub used: Option<i64>,
    /// The addresses that are left, up to 2^53 - 1.
    pub free: Option<i64>,
}

/// The first and the last address, as numbers.
type Span = (u128, u128);

/// A pool's addresses, checked.
#[derive(Debug)]
pub struct Addresses {
    ranges: Vec<(Span, IpNet, Option<IpAddr>)>,
    /// In order, and apart.
    usable: Vec<Span>,
    is_ipv4: bool,
}

fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

fn exclusion(text: &str) -> Option<(IpAddr, IpAddr)> {
    match text.split_once('-') {
        Some((first, last)) => Some((first.trim().parse().ok()?, last.trim().parse().ok()?)),
        None => prefix(text).map(|range| (range.network(), range.broadcast())),
    }
}

fn without(spans: Vec<Span>, (from, to): Span) -> Vec<Span> {
    let parts = |(first, last): Span| {
        let below = from.checked_sub(1).map(|end| (first, last.min(end)));
        let above = to.checked_add(1).map(|start| (first.max(start), last));
        [below, above].into_iter().flatten().filter(|(first, last)| first <= last)
    };
    spans.into_iter().flat_map(parts).collect()
}

impl Range {
    fn checked(&self, found: &mut Findings, path: &str) -> Option<(Span, IpNet, Option<IpAddr>)> {
        let subnet = self.subnet.parse::<IpNet>().ok();
        found.require(subnet.is_some(), &format!("{path}.subnet"), format_args!("{:?} is not a CIDR", self.subnet));
        let mut inside = |name: &str, text: &str| {
            let field = format!("{path}.{name}");
            let (address, subnet) = found.address(&field, text).zip(subnet)?;
            found.require(subnet.contains(&address), &field, format_args!("{address} is outside {subnet}"));
            Some(address)
        };
        let (start, end) = (inside("start", &self.start), inside("end", &self.end));
        let gateway = non_empty(&self.gateway).and_then(|text| inside("gateway", text));
        found.require(start? <= end?, path, "ends before it starts");
        Some(((number(start?), number(end?)), subnet?, gateway))
    }
}

impl IpPoolSpec {
    pub fn addresses(&self) -> Result<Addresses, Findings> {
        let (mut found, mut excluded) = (Findings::default(), Vec::new());
        let mut ranges: Vec<(Span, IpNet, Option<IpAddr>)> = Vec::new();
        let is_ipv4 = self.ranges.first().is_none_or(|range| !range.subnet.contains(':'));
        for (index, range) in self.ranges.iter().enumerate() {
            let path = format!("spec.ranges[{index}]");
            let Some(((first, last), subnet, gateway)) = range.checked(&mut found, &path) else { continue };
            let same_family = subnet.addr().is_ipv4() == is_ipv4;
            found.require(same_family, &path, "is of another address family than the first range; use a second pool");
            let apart = ranges.iter().all(|((start, end), ..)| last < *start || *end < first);
            found.require(apart || !same_family, &path, "overlaps an earlier range");
            // A /31 or /127 has no addresses to spare for these.
            let ends = [Some(subnet.network()), is_ipv4.then(|| subnet.broadcast())];
            let reserved = ends.into_iter().flatten().filter(|_| subnet.max_prefix_len() - subnet.prefix_len() > 1);
            excluded.extend(reserved.chain(gateway).map(|address| (number(address), number(address))));
            ranges.push(((first, last), subnet, gateway));
        }
        for (index, text) in self.exclusions.iter().enumerate() {
            let usable =
                |(first, last): &(IpAddr, IpAddr)| first <= last && [first, last].map(IpAddr::is_ipv4) == [is_ipv4; 2];
            let span = exclusion(text).filter(usable);
            let cause = format_args!("{text:?} is not an address, a CIDR or FIRST-LAST in the pool's address family");
            found.require(span.is_some(), &format!("spec.exclusions[{index}]"), cause);
            excluded.extend(span.map(|(first, last)| (number(first), number(last))));
        }
        found.into_result()?;
        let mut spans: Vec<Span> = ranges.iter().map(|(span, ..)| *span).collect();
        spans.sort_unstable();
        Ok(Addresses { ranges, usable: excluded.into_iter().fold(spans, without), is_ipv4 })
    }
}

impl Addresses {
    fn address(&self, number: u128) -> IpAddr {
        match u32::try_from(number) {
            Ok(bits) if self.is_ipv4 => Ipv4Addr::from_bits(bits).into(),
            _ => Ipv6Addr::from_bits(number).into(),
        }
    }

    fn holds(&self, (first, last): Span, address: IpAddr) -> bool {
        address.is_ipv4() == self.is_ipv4 && (first..=last).contains(&number(address))
    }

    /// None below `from` is looked at.
    pub fn first_free(&self, taken: &BTreeSet<IpAddr>, from: Option<IpAddr>) -> Option<IpAddr> {
        let all = self.usable.iter().flat_map(|(first, last)| from.map_or(0, number).max(*first)..=*last);
        all.map(|number| self.address(number)).find(|address| !taken.contains(address))
    }

    /// Capped at what a JSON number holds exactly.
    pub fn free(&self, taken: &BTreeSet<IpAddr>) -> i64 {
        const LARGEST: i64 = (1 << 53) - 1;
        let total =
            self.usable.iter().fold(0u128, |sum, (first, last)| sum.saturating_add(last - first).saturating_add(1));
        let used = taken.iter().filter(|address| self.usable.iter().any(|span| self.holds(*span, **address))).count();
        i64::try_from(total - used as u128).map_or(LARGEST, |free| free.min(LARGEST))
    }

    /// The address's subnet and gateway, unless its range has been removed.
    pub fn subnet_of(&self, address: IpAddr) -> Option<(IpNet, Option<IpAddr>)> {
        self.ranges.iter().find(|(span, ..)| self.holds(*span, address)).map(|(_, subnet, gateway)| (*subnet, *gateway))
    }
}

impl Kind for OpenStackIPPool {
    const FINALIZER: Option<&str> = Some("openstackippool.infrastructure.cluster.x-k8s.io");
    type Status = IpPoolStatus;

    fn current_status(&self) -> Option<&IpPoolStatus> {
        self.status.as_ref()
    }
}

impl Status for IpPoolStatus {
    has_conditions!();
}
