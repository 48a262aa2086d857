//! The network that a cluster manages.

use capo_cloud::Request;
use capo_cloud::neutron::{NETWORKS, Network};
use serde_json::json;

use super::{Owned, Slot, Wanted, described};

pub struct WantedNetwork {
    pub slot: Slot,
}

impl Owned for Network {
    const KIND: &str = "Network";
    described!();
}

impl Wanted for WantedNetwork {
    type Seen = Network;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        NETWORKS.create(json!({"name": self.slot.name}))
    }
}
