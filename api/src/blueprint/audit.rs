//! The API server's audit log.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::schema::{Unknown, any};

/// The audit log, in `/var/log/kubernetes/audit`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    /// What is logged. The default has every change and every read of a Secret, and never a Secret's content.
    pub policy: Option<Policy>,
    /// The size at which the log is rotated. The default is 100.
    #[serde(rename = "maxSizeMiB")]
    #[schemars(range(min = 1))]
    pub max_size_mib: Option<i32>,
    /// How many rotated logs are kept. The default is 10.
    #[schemars(range(min = 1))]
    pub max_backups: Option<i32>,
    /// How long they are kept. The default is 30.
    #[schemars(range(min = 1))]
    pub max_age_days: Option<i32>,
}

/// A Policy of `audit.k8s.io/v1`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = any)]
pub struct Policy {
    /// May be left out.
    pub api_version: Option<String>,
    /// May be left out.
    pub kind: Option<String>,
    /// The first that matches a request counts.
    #[serde(default)]
    pub rules: Vec<Rule>,
    /// The stages that are never logged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omit_stages: Vec<Stage>,
    /// Leaves `managedFields` out of the bodies.
    pub omit_managed_fields: Option<bool>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

/// Some requests, and how much of them is logged. A list that is left out matches all.
#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = any)]
pub struct Rule {
    /// How much.
    pub level: Level,
    /// By these users.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub users: Vec<String>,
    /// By members of these groups.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub user_groups: Vec<String>,
    /// With these verbs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verbs: Vec<String>,
    /// For these resources.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<Resources>,
    /// In these namespaces.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub namespaces: Vec<String>,
    /// For these paths, which are no resources. One may end in `*`.
    #[serde(rename = "nonResourceURLs")]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub non_resource_urls: Vec<String>,
    /// More stages that are not logged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omit_stages: Vec<Stage>,
    /// Takes the place of the policy's.
    pub omit_managed_fields: Option<bool>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

/// Resources of one API group.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = any)]
pub struct Resources {
    /// The default is the core group.
    pub group: Option<String>,
    /// Such as `pods` or `pods/log`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<String>,
    /// Only those with these names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resource_names: Vec<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum Level {
    None,
    Metadata,
    Request,
    RequestResponse,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum Stage {
    RequestReceived,
    ResponseStarted,
    ResponseComplete,
    Panic,
}
