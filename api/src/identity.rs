//! Where an object's OpenStack credentials come from.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::schema::rule;

/// Names the credentials for a cloud.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(
    "has(self.region) ? has(oldSelf.region) && self.region == oldSelf.region : !has(oldSelf.region)",
    "region cannot be changed",
))]
pub struct IdentityRef {
    /// What `name` refers to.
    #[serde(default, rename = "type")]
    pub kind: IdentityKind,
    /// A Secret in this namespace, with the key `clouds.yaml` and optionally `cacert`.
    #[schemars(length(min = 1))]
    pub name: String,
    /// The entry of `clouds.yaml` to use.
    #[schemars(length(min = 1))]
    pub cloud_name: String,
    /// Takes the place of the entry's `region_name`.
    pub region: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum IdentityKind {
    #[default]
    Secret,
}
