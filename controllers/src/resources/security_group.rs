//! A security group that a cluster manages. Its rules are in [`super::rules`].

use capo_cloud::Request;
use capo_cloud::neutron::{SECURITY_GROUPS, SecurityGroup};
use serde_json::json;

use super::{Owned, Slot, Wanted, described};

pub struct WantedGroup {
    pub slot: Slot,
}

impl Owned for SecurityGroup {
    const KIND: &str = "SecurityGroup";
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
