//! The network that a cluster manages.

use capo_cloud::neutron::{NETWORKS, Network};
use capo_cloud::{Request, ResourceKind};
use serde_json::json;

use crate::owned::{Owned, Slot, Wanted, described};

pub struct WantedNetwork {
    pub slot: Slot,
    pub mtu: Option<i32>,
    pub port_security: bool,
}

impl Owned for Network {
    const KIND: ResourceKind = ResourceKind::Network;
    described!();
}

impl Wanted for WantedNetwork {
    type Seen = Network;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        // Each is sent only if needed, because Neutron refuses the fields of an extension that it lacks.
        let port_security = (!self.port_security).then_some(false);
        NETWORKS.create(json!({"name": self.slot.name, "mtu": self.mtu.filter(|mtu| *mtu > 0), "port_security_enabled": port_security}))
    }
}
