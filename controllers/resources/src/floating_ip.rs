//! A floating IP. It has no name, so an owner has at most one.

use capo_cloud::neutron::{FLOATING_IPS, FloatingIp};
use capo_cloud::{Action, Request, ResourceKind, Verb};
use serde_json::json;

use crate::owned::{Owned, Slot, Wanted, described};

pub struct WantedFloatingIp<'a> {
    pub slot: Slot,
    pub external_network_id: &'a str,
    /// Choosing the address is normally left to administrators.
    pub address: Option<&'a str>,
    /// Where to attach a new one.
    pub port_id: Option<&'a str>,
}

impl Owned for FloatingIp {
    const KIND: ResourceKind = ResourceKind::FloatingIP;
    const HAS_NAME: bool = false;
    described!();
}

impl Wanted for WantedFloatingIp<'_> {
    type Seen = FloatingIp;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        FLOATING_IPS.create(json!({
            "floating_network_id": self.external_network_id,
            "floating_ip_address": self.address,
            "port_id": self.port_id,
        }))
    }
}

/// Neutron moves an attached address without complaint, so the caller must be sure that it is free to move.
pub fn attachment(seen: &FloatingIp, port_id: &str) -> Action {
    let name = format!("{} (attach to port {port_id})", seen.floating_ip_address);
    Action::new(Verb::Update, FloatingIp::KIND, &name, FLOATING_IPS.update(&seen.id, json!({"port_id": port_id})))
}

pub fn detachment(seen: &FloatingIp) -> Action {
    let request =
        Request { body: Some(json!({"floatingip": {"port_id": null}})), ..FLOATING_IPS.update(&seen.id, json!({})) };
    Action::new(Verb::Update, FloatingIp::KIND, &format!("{} (detach)", seen.floating_ip_address), request)
}
