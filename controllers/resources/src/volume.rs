//! A Cinder volume for a server.

use capo_api::validate::OWNER_METADATA_KEY;
use capo_cloud::cinder::{Snapshot, VOLUMES, Volume};
use capo_cloud::{Request, Resource, ResourceKind, Verb};
use serde_json::json;

use crate::owned::{Owned, Slot, Wanted, with_metadata};

pub struct WantedVolume<'a> {
    /// With no tags: Cinder has none.
    pub slot: Slot,
    pub description: String,
    pub size_gib: i32,
    pub kind: Option<&'a str>,
    pub zone: Option<&'a str>,
    pub image_id: Option<String>,
}

impl Owned for Volume {
    const KIND: ResourceKind = ResourceKind::Volume;
    with_metadata!();

    fn tags(&self) -> &[String] {
        &[]
    }

    /// Nova may still be detaching or deleting it.
    fn resists_deletion(&self) -> bool {
        self.is_busy()
    }

    fn during(&self, verb: Verb) -> Option<Self> {
        (verb == Verb::Delete).then(|| Self { status: "deleting".into(), ..self.clone() })
    }
}

impl Wanted for WantedVolume<'_> {
    type Seen = Volume;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        VOLUMES.create(json!({
            "name": self.slot.name,
            "description": self.description.chars().take(255).collect::<String>(),
            "size": self.size_gib,
            "volume_type": self.kind,
            "availability_zone": self.zone,
            "imageRef": self.image_id,
        }))
    }
}

/// We make none, but may clear away a workload's.
impl Owned for Snapshot {
    const KIND: ResourceKind = ResourceKind::Snapshot;
    with_metadata!();

    fn tags(&self) -> &[String] {
        &[]
    }

    fn resists_deletion(&self) -> bool {
        self.is_busy()
    }

    fn during(&self, verb: Verb) -> Option<Self> {
        (verb == Verb::Delete).then(|| Self { status: "deleting".into(), ..self.clone() })
    }
}
