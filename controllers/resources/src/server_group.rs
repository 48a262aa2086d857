//! A Nova server group. It has no field but its name for the mark, and cannot be renamed.

use capo_api::machine::GroupPolicy;
use capo_cloud::nova::{SERVER_GROUPS, ServerGroup};
use capo_cloud::{Request, ResourceKind};
use capo_runtime::Mark;
use serde_json::{Value, json};

use crate::owned::{Owned, Slot, Wanted};

pub struct WantedServerGroup {
    pub slot: Slot,
    pub policy: GroupPolicy,
}

impl Owned for ServerGroup {
    const KIND: ResourceKind = ResourceKind::ServerGroup;
    const ADOPTABLE: bool = false;

    fn name(&self) -> &str {
        Mark::text_of(&self.name)
    }

    fn mark_field(&self) -> &str {
        &self.name
    }

    fn tags(&self) -> &[String] {
        &[]
    }

    fn mark_new(fields: &mut Value, mark: &Mark) {
        fields["name"] = mark.added_to(fields["name"].as_str().unwrap_or_default()).into();
    }

    fn is_editable(&self) -> bool {
        false
    }
}

impl Wanted for WantedServerGroup {
    type Seen = ServerGroup;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        SERVER_GROUPS.create(json!({"name": self.slot.name, "policies": [self.policy]}))
    }
}
