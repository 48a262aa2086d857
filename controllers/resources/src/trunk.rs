//! A trunk on one of a server's ports.

use capo_cloud::neutron::{TRUNKS, Trunk};
use capo_cloud::{Request, ResourceKind};
use serde_json::json;

use crate::owned::{Owned, Slot, Wanted, described};

pub struct WantedTrunk<'a> {
    pub slot: Slot,
    pub port_id: &'a str,
}

impl Owned for Trunk {
    const KIND: ResourceKind = ResourceKind::Trunk;
    described!();
}

impl Wanted for WantedTrunk<'_> {
    type Seen = Trunk;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        TRUNKS.create(json!({"name": self.slot.name, "port_id": self.port_id}))
    }
}
