//! A port, for a server or for a load balancer's address.

use capo_cloud::Request;
use capo_cloud::neutron::{PORTS, Port};
use serde::Serialize;
use serde_json::json;

use super::{Owned, Slot, Wanted, described};

#[derive(Debug)]
pub struct WantedPort {
    pub slot: Slot,
    pub network_id: String,
    /// With none, Neutron chooses.
    pub fixed_ips: Vec<WantedAddress>,
    /// With none, Neutron applies the project's default group.
    pub security_group_ids: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct WantedAddress {
    pub subnet_id: Option<String>,
    pub ip_address: Option<String>,
}

impl Owned for Port {
    const KIND: &str = "Port";
    described!();
}

impl Wanted for WantedPort {
    type Seen = Port;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        PORTS.create(json!({
            "name": self.slot.name,
            "network_id": self.network_id,
            "fixed_ips": Some(&self.fixed_ips).filter(|addresses| !addresses.is_empty()),
            "security_groups": Some(&self.security_group_ids).filter(|ids| !ids.is_empty()),
        }))
    }
}
