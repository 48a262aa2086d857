//! Volumes.

use serde::Deserialize;

use crate::catalog::Service;
use crate::client::Client;
use crate::error::Result;
use crate::request::{Collection, Query, Request};
use crate::resource::{Metadata, Resource, or_default};

pub const VOLUMES: Collection = Collection::new(Service::BlockStorage, "volumes", "volume", "volumes");

pub const SNAPSHOTS: Collection = Collection::new(Service::BlockStorage, "snapshots", "snapshot", "snapshots");
pub const BACKUPS: Collection = Collection::new(Service::BlockStorage, "backups", "backup", "backups");
pub const ZONES: Collection =
    Collection::new(Service::BlockStorage, "os-availability-zone", "volume_zone", "availabilityZoneInfo");
const ATTACHMENTS: Collection = Collection::new(Service::BlockStorage, "attachments", "attachment", "attachments");
const ATTACHMENTS_MICROVERSION: Option<u16> = Some(27);

/// A server's claim on a volume.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Attachment {
    pub id: String,
    pub instance: Option<String>,
}

pub async fn attachments(client: &Client, volume_id: &str) -> Result<Vec<Attachment>> {
    let list = ATTACHMENTS.list().filter("volume_id", volume_id).request();
    client.send(&Request { microversion: ATTACHMENTS_MICROVERSION, ..list }).await?.field(ATTACHMENTS.plural)
}

impl Attachment {
    pub fn deletion(&self) -> Request {
        Request { microversion: ATTACHMENTS_MICROVERSION, ..ATTACHMENTS.delete(&self.id) }
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Volume {
    pub id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    pub status: String,
    #[serde(default, deserialize_with = "or_default")]
    pub multiattach: bool,
    #[serde(default)]
    pub metadata: Metadata,
}

fn transition(status: &str) -> Option<&'static str> {
    match status {
        "available" => None,
        "creating" | "downloading" => Some("create"),
        "deleting" => Some("delete"),
        other => (!other.starts_with("error")).then_some("change"),
    }
}

impl Resource for Volume {
    const COLLECTION: Collection = VOLUMES;
    const OBSERVED: bool = true;

    fn id(&self) -> &str {
        &self.id
    }

    fn in_project(_: &str) -> Query {
        VOLUMES.list_below(&["detail"])
    }

    /// Volumes are watched only while we wait for one to be free, so `in-use` counts.
    fn transition(&self) -> Option<&'static str> {
        transition(&self.status)
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Snapshot {
    pub id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    pub status: String,
    pub volume_id: String,
    #[serde(default)]
    pub metadata: Metadata,
}

impl Resource for Snapshot {
    const COLLECTION: Collection = SNAPSHOTS;
    const OBSERVED: bool = true;

    fn id(&self) -> &str {
        &self.id
    }

    fn in_project(_: &str) -> Query {
        SNAPSHOTS.list_below(&["detail"])
    }

    fn transition(&self) -> Option<&'static str> {
        transition(&self.status)
    }
}
