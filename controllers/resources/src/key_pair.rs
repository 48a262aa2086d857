//! A Nova key pair. It has no field for a mark, and its name is its id, so its owner's id goes into the name.

use capo_cloud::nova::{KEY_PAIRS, KeyPair};
use capo_cloud::{Project, Query, Request, ResourceKind};
use capo_runtime::Mark;
use serde_json::{Value, json};

use crate::owned::{Owned, Slot, Wanted};

pub struct WantedKeyPair<'a> {
    pub slot: Slot,
    pub public_key: &'a str,
}

impl Owned for KeyPair {
    const KIND: ResourceKind = ResourceKind::KeyPair;

    fn name(&self) -> &str {
        &self.name
    }

    fn mark_field(&self) -> &str {
        ""
    }

    fn tags(&self) -> &[String] {
        &[]
    }

    fn lookup(_: &Project, _: &str) -> Option<Query> {
        Some(KEY_PAIRS.list())
    }

    fn mark_new(_: &mut Value, _: &Mark) {}

    fn is_editable(&self) -> bool {
        false
    }
}

impl Wanted for WantedKeyPair<'_> {
    type Seen = KeyPair;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        KEY_PAIRS.create(json!({"name": self.slot.name, "public_key": self.public_key}))
    }
}
