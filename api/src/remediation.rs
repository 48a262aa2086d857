//! Repair of unhealthy machines, under the external remediation contract of MachineHealthCheck.

use jiff::{SignedDuration, Timestamp};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::annotation::REPAIRS;
use crate::capi::{self, Cluster};
use crate::condition::Condition;
use crate::kind::{Kind, Status, has_conditions};
use crate::schema::keyed_by;

/// How to repair: the server is started or rebooted, and the Machine is replaced if that does not last.
#[skip_serializing_none]
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1alpha1",
    kind = "OpenStackRemediation",
    doc = "A MachineHealthCheck's request to repair the Machine of the same name.",
    namespaced,
    status = "RemediationStatus",
    shortname = "osrem",
    category = "cluster-api"
)]
pub struct RemediationSpec {
    /// How long a restarted machine has to become healthy. The default is 300.
    #[schemars(range(min = 1))]
    pub timeout_seconds: Option<i32>,
    /// A machine that fails again this soon after a restart is replaced at once. The default is 3600.
    #[schemars(range(min = 0))]
    pub recurrence_seconds: Option<i32>,
    /// How many machines of the cluster may be under repair at a time. The default is 1.
    #[schemars(range(min = 1, max = 20))]
    pub max_concurrent: Option<i32>,
    /// True cuts the power, and does not wait for the guest to shut down.
    pub hard_reboot: Option<bool>,
}

impl RemediationSpec {
    pub fn timeout(&self) -> SignedDuration {
        SignedDuration::from_secs(self.timeout_seconds.unwrap_or(300).into())
    }

    pub fn recurrence(&self) -> SignedDuration {
        SignedDuration::from_secs(self.recurrence_seconds.unwrap_or(3600).into())
    }
}

/// How the repair stands.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RemediationStatus {
    /// `Ready` says what it waits for. A MachineHealthCheck deletes the object once the machine is healthy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("type"))]
    pub conditions: Vec<Condition>,
    /// What has been done to this machine, the oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Repair>,
}

/// What requests are cloned from.
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1alpha1",
    kind = "OpenStackRemediationTemplate",
    doc = "The pattern for a MachineHealthCheck's OpenStackRemediations.",
    namespaced,
    shortname = "osremt",
    category = "cluster-api"
)]
pub struct RemediationTemplateSpec {
    /// The request to clone.
    pub template: RemediationTemplate,
}

/// The contents of each clone.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RemediationTemplate {
    /// Each request's spec. `{}` is enough.
    pub spec: RemediationSpec,
}

/// One thing that was done to a machine.
#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Repair {
    /// The Machine's name.
    pub machine: String,
    /// What was done.
    pub action: Remedy,
    /// When.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub time: Timestamp,
    /// Why.
    pub cause: String,
    /// The cloud's words, if it refused.
    pub refusal: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Remedy {
    Start,
    Reboot,
    Replace,
}

/// The state of a cluster's machines.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    /// `Healthy`, `Degraded` or `Repairing`.
    pub state: String,
    /// How many machines have failed a health check, or ran and are not ready.
    pub unhealthy_machines: i32,
    /// The first ten of them, each with the cause.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<String>,
    /// The last ten repairs, the oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<Repair>,
}

/// A cluster's repairs, the oldest first. They are kept on the Cluster, which outlives requests and machines.
pub fn history(cluster: &Cluster) -> serde_json::Result<Vec<Repair>> {
    capi::annotation(&cluster.metadata, REPAIRS).map_or(Ok(Vec::new()), serde_json::from_str)
}

impl Kind for OpenStackRemediation {
    const FINALIZER: Option<&str> = None;
    type Status = RemediationStatus;

    fn current_status(&self) -> Option<&RemediationStatus> {
        self.status.as_ref()
    }
}

impl Status for RemediationStatus {
    has_conditions!();
}
