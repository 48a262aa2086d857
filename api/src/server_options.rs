//! The settings that a machine, a bastion and an OpenStackServer share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::reference::{ImageReference, NameFilter, NeutronFilter, PoolReference, Reference};
use crate::schema::{keyed_by, rule, set};
use crate::storage::{BlockDevice, RootVolume};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerOptions {
    /// The image that the server boots.
    pub image: ImageReference,
    /// A Nova key pair of the credential's user, to install on the server.
    pub ssh_key_name: Option<String>,
    /// More groups for every port. A filter may match several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub security_groups: Vec<Reference<NeutronFilter>>,
    /// Make every port a trunk's parent, unless the port says otherwise.
    pub trunk: Option<bool>,
    /// Tags for the server and its ports, beside the cluster's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub tags: Vec<String>,
    /// Nova metadata for the server.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("key"))]
    pub server_metadata: Vec<ServerMetadata>,
    /// Also offer the metadata and user data on a drive.
    pub config_drive: Option<bool>,
    /// Boot from a Cinder volume, which is deleted with the server.
    pub root_volume: Option<RootVolume>,
    /// More disks, which are deleted with the server.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("name"))]
    pub additional_block_devices: Vec<BlockDevice>,
    /// An existing Nova server group to join.
    pub server_group: Option<Reference<NameFilter>>,
    /// More hints for Nova's scheduler.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("name"))]
    pub scheduler_hint_additional_properties: Vec<SchedulerHint>,
    /// A pool from which the server gets a floating IP, normally an OpenStackFloatingIPPool.
    #[serde(rename = "floatingIPPoolRef")]
    pub floating_ip_pool_ref: Option<PoolReference>,
}

/// One entry of a server's metadata.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerMetadata {
    /// The entry's key.
    #[schemars(length(min = 1, max = 255))]
    pub key: String,
    /// The entry's value.
    #[schemars(length(min = 1, max = 255))]
    pub value: String,
}

/// One hint for Nova's scheduler.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SchedulerHint {
    /// The hint's name.
    #[schemars(length(min = 1))]
    pub name: String,
    /// Its value.
    pub value: HintValue,
}

/// A value of one of three types.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(
    "has(self.bool) == (self.type == 'Bool') && has(self.number) == (self.type == 'Number') && \
     has(self.string) == (self.type == 'String')",
    "set the one field that type names",
))]
pub struct HintValue {
    /// Which field is set.
    #[serde(rename = "type")]
    pub kind: HintKind,
    /// For type `Bool`.
    pub bool: Option<bool>,
    /// For type `Number`.
    pub number: Option<i32>,
    /// For type `String`.
    #[schemars(length(min = 1, max = 255))]
    pub string: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum HintKind {
    Bool,
    #[default]
    String,
    Number,
}
