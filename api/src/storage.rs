//! A server's disks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::schema::rule;

/// A Cinder volume to boot from.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RootVolume {
    /// Its size.
    #[serde(rename = "sizeGiB")]
    #[schemars(range(min = 1))]
    pub size_gib: i32,
    #[serde(flatten)]
    pub volume: VolumeOptions,
}

/// Where Cinder puts a volume.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VolumeOptions {
    /// A volume type. The default is the project's.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// Its zone. By default Cinder chooses.
    pub availability_zone: Option<VolumeZone>,
}

/// A volume's zone.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(
    "has(self.name) == (!has(self.from) || self.from == 'Name')",
    "name is needed with from: Name, and only then",
))]
pub struct VolumeZone {
    /// `Machine` takes the server's zone, which must exist in Cinder too.
    #[serde(default)]
    pub from: ZoneSource,
    /// The zone's name.
    #[schemars(length(min = 1), pattern("^[^ ]+$"))]
    pub name: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum ZoneSource {
    #[default]
    Name,
    Machine,
}

/// One more disk.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BlockDevice {
    /// The device's tag in the server's metadata. A volume is named `<server>-<name>`.
    #[schemars(length(min = 1))]
    pub name: String,
    /// Its size.
    #[serde(rename = "sizeGiB")]
    #[schemars(range(min = 1))]
    pub size_gib: i32,
    /// What is behind it.
    pub storage: Storage,
}

/// What is behind a disk.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Storage {
    /// `Local` takes from the flavor's ephemeral disk; `Volume` is from Cinder.
    #[serde(rename = "type")]
    pub kind: StorageKind,
    /// Settings for a volume.
    pub volume: Option<VolumeOptions>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum StorageKind {
    Local,
    #[default]
    Volume,
}
