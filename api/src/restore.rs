//! OpenStackRestore: a request to take a cluster back to one of its backups.

use jiff::Timestamp;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::annotation::RESTORE;
use crate::capi;
use crate::condition::Condition;
use crate::kind::{Kind, Status, has_conditions};
use crate::schema::{keyed_by, rule};

/// Which cluster goes back to which backup. Its control-plane machines are replaced.
#[skip_serializing_none]
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1alpha1",
    kind = "OpenStackRestore",
    doc = "A request to take a blueprint's cluster back to a backup.",
    namespaced,
    status = "RestoreStatus",
    shortname = "osrst",
    category = "cluster-api"
)]
pub struct RestoreSpec {
    /// The name of the blueprint.
    #[schemars(transform = rule("self == oldSelf", "cannot be changed"), length(min = 1, max = 63))]
    pub cluster_name: String,
    /// The default is the newest. While a restore is under way, another one starts it again.
    pub backup: Option<String>,
    /// True takes no backup, and starts a new control plane on the cluster's `etcd` or `externalEtcd` as it is.
    #[schemars(transform = rule("self == oldSelf", "cannot be changed"))]
    pub keep_etcd: Option<bool>,
    /// It does not start later than this, so that a manifest that is applied again destroys nothing.
    #[schemars(extend("format" = "date-time"))]
    pub start_by: String,
}

/// How far it has come.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RestoreStatus {
    /// `Ready` says that it is done, or why not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("type"))]
    pub conditions: Vec<Condition>,
    /// The step.
    pub phase: Option<Phase>,
    /// The backup that was chosen.
    pub backup: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum Phase {
    #[default]
    Checking,
    Saving,
    Stopping,
    Starting,
    Cleaning,
    Done,
    Refused,
}

/// A restore's stored state.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Progress {
    pub phase: Phase,
    pub since: Timestamp,
    pub backup: String,
    /// Whether a machine may have been touched. From then on there is no way but forward.
    pub has_begun: bool,
    pub refusal: String,
}

impl OpenStackRestore {
    pub fn progress(&self) -> Progress {
        capi::annotation(&self.metadata, RESTORE).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    pub fn is_active(&self) -> bool {
        !matches!(self.progress().phase, Phase::Done | Phase::Refused)
    }

    pub fn keeps_etcd(&self) -> bool {
        self.spec.keep_etcd == Some(true)
    }

    /// That of the managed etcd which it wants started from the backup now. Each attempt has its own.
    pub fn etcd_token(&self) -> Option<String> {
        let Progress { phase, since, .. } = self.progress();
        (phase == Phase::Starting && !self.keeps_etcd()).then(|| crate::digest::of_text(&since.to_string())[..8].into())
    }

    /// That of the Secret with `script` for the first new machine, and `member` for those of a managed etcd.
    pub fn script_secret(&self) -> String {
        crate::digest::fitted(format!("{}-script", self.metadata.name.as_deref().unwrap_or_default()), 253)
    }
}

impl Kind for OpenStackRestore {
    const FINALIZER: Option<&str> = Some("openstackrestore.infrastructure.cluster.x-k8s.io");
    type Status = RestoreStatus;

    fn current_status(&self) -> Option<&RestoreStatus> {
        self.status.as_ref()
    }

    fn cluster_name(&self) -> Option<&str> {
        Some(self.spec.cluster_name.as_str()).filter(|name| crate::syntax::is_label(name))
    }
}

impl Status for RestoreStatus {
    has_conditions!();
}
