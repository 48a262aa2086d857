//! What an OpenStackBlueprint reports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::condition::Condition;
use crate::kind::{Status, has_conditions};
use crate::schema::keyed_by;

/// The generated cluster.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BlueprintStatus {
    /// `Ready` says that the cluster is available and matches the spec.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("type"))]
    pub conditions: Vec<Condition>,
    /// The version of the oldest control-plane machine.
    pub version: Option<String>,
    /// A newer version that the channel recommends.
    pub recommended_version: Option<String>,
    /// The API's address.
    pub endpoint: Option<String>,
    /// The control plane, then the worker groups.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pools: Vec<PoolStatus>,
}

/// The control plane or a worker group.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PoolStatus {
    /// `control-plane`, or the group's name.
    pub name: String,
    /// The version that its new machines get.
    pub version: Option<String>,
    /// How many machines it should have.
    pub desired_replicas: i32,
    /// How many it has.
    pub replicas: i32,
    /// How many of those are ready.
    pub ready_replicas: i32,
    /// How many need no replacing.
    pub up_to_date_replicas: i32,
}

impl PoolStatus {
    pub fn is_settled(&self) -> bool {
        [self.replicas, self.ready_replicas, self.up_to_date_replicas] == [self.desired_replicas; 3]
    }
}

impl BlueprintStatus {
    pub fn pool(&self, name: &str) -> Option<&PoolStatus> {
        self.pools.iter().find(|pool| pool.name == name)
    }
}

impl Status for BlueprintStatus {
    has_conditions!();
}
