//! The subnet that a cluster manages.

use std::net::IpAddr;

use capo_api::cluster::ManagedSubnet;
use capo_cloud::Request;
use capo_cloud::neutron::{SUBNETS, Subnet};
use serde_json::json;

use super::{Action, Owned, Slot, Verb, Wanted, described};

pub struct WantedSubnet<'a> {
    pub slot: Slot,
    pub network_id: &'a str,
    pub spec: &'a ManagedSubnet,
}

impl Owned for Subnet {
    const KIND: &str = "Subnet";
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
            "cidr": self.spec.cidr,
            "ip_version": if self.spec.cidr.contains(':') { 6 } else { 4 },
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
        vec![Action::on(Verb::Update, seen, request)]
    }
}
