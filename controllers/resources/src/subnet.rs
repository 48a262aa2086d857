//! The subnet that a cluster manages.

use std::net::IpAddr;

use capo_api::subnet::{Ipv6Mode, ManagedSubnet};
use capo_cloud::neutron::{SUBNETS, Subnet};
use capo_cloud::{Action, Request, ResourceKind, Verb};
use ipnet::IpNet;
use serde_json::json;

use crate::owned::{Owned, Slot, Wanted, described};

pub struct WantedSubnet<'a> {
    pub slot: Slot,
    pub network_id: &'a str,
    pub spec: &'a ManagedSubnet,
    pub range: IpNet,
    pub ipv6_mode: Option<Ipv6Mode>,
}

impl Owned for Subnet {
    const KIND: ResourceKind = ResourceKind::Subnet;
    described!();
}

impl Wanted for WantedSubnet<'_> {
    type Seen = Subnet;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        SUBNETS.create(json!({
            "name": self.slot.name,
            "network_id": self.network_id,
            "cidr": self.range.to_string(),
            "ip_version": if self.range.addr().is_ipv6() { 6 } else { 4 },
            "ipv6_address_mode": self.ipv6_mode,
            "ipv6_ra_mode": self.ipv6_mode,
            "dns_nameservers": self.spec.dns_nameservers,
            "allocation_pools": Some(&self.spec.allocation_pools).filter(|pools| !pools.is_empty()),
        }))
    }

    fn changes(&self, seen: &Subnet) -> Vec<Action> {
        let addresses =
            |servers: &[String]| servers.iter().map(|text| text.parse().ok()).collect::<Vec<Option<IpAddr>>>();
        if addresses(&seen.dns_nameservers) == addresses(&self.spec.dns_nameservers) {
            return Vec::new();
        }
        let request = SUBNETS.update(&seen.id, json!({"dns_nameservers": self.spec.dns_nameservers}));
        vec![seen.action(Verb::Update, request)]
    }
}
