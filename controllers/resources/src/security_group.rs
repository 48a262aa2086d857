//! A security group that a cluster manages. Its rules are in [`crate::rules`].

use capo_cloud::neutron::{SECURITY_GROUPS, SecurityGroup};
use capo_cloud::{Request, ResourceKind};
use serde_json::json;

use crate::owned::{Owned, Slot, Wanted, described};

pub struct WantedGroup {
    pub slot: Slot,
}

impl Owned for SecurityGroup {
    const KIND: ResourceKind = ResourceKind::SecurityGroup;
    described!();
}

impl Wanted for WantedGroup {
    type Seen = SecurityGroup;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        SECURITY_GROUPS.create(json!({"name": self.slot.name}))
    }
}
