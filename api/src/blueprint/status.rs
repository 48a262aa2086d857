//! What an OpenStackBlueprint reports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::condition::{self, Condition, READY, RECONCILING, STALLED, Truth};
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
    /// The generation of the spec that this describes.
    pub observed_generation: Option<i64>,
    /// The version of the oldest control-plane machine.
    pub version: Option<String>,
    /// A newer version that the channel recommends.
    pub recommended_version: Option<String>,
    /// The API's address.
    pub endpoint: Option<String>,
    /// The control plane, then the worker groups.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pools: Vec<PoolStatus>,
    /// The steps of an upgrade over several minor versions, while it lasts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub upgrade: Vec<UpgradeStep>,
    /// When the first of the control plane's certificates expires.
    #[schemars(extend("format" = "date-time"))]
    pub certificates_expire_at: Option<String>,
    /// The key that encrypts Secrets.
    pub encryption: Option<EncryptionStatus>,
    /// The members of a managed etcd.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub etcd: Vec<super::etcd::MemberStatus>,
    /// Where the backups are, and the newest.
    pub backup: Option<super::backup::BackupStatus>,
    /// Absent while the cluster is awake.
    pub hibernation: Option<HibernationPhase>,
}

/// One version of an upgrade.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct UpgradeStep {
    /// The version.
    pub version: String,
    /// How far the cluster has come with it.
    pub state: StepState,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum StepState {
    Done,
    InProgress,
    Pending,
}

/// The state of encryption at rest.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EncryptionStatus {
    /// The name of the newest key, in the Secret `<name>-encryption`. Absent while Secrets are being decrypted.
    pub key: Option<String>,
    /// When it was made.
    #[schemars(extend("format" = "date-time"))]
    pub created_at: Option<String>,
    /// The step that a rotation is at.
    pub rotation: Option<RotationPhase>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum RotationPhase {
    Add,
    Promote,
    Rewrite,
    Retire,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum HibernationPhase {
    RemovingWorkers,
    Shelving,
    Hibernated,
    Unshelving,
    RestoringWorkers,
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

    /// The kstatus convention: `Reconciling` and `Stalled` are there only while they are True.
    fn summarize(&mut self) {
        let Some(ready) = condition::get(&self.conditions, READY).cloned() else { return };
        self.observed_generation = ready.observed_generation;
        let has_failed = ready.known_reason().is_some_and(|reason| !reason.is_wait() && !reason.is_outage());
        let kind = (ready.status != Truth::True).then_some(if has_failed { STALLED } else { RECONCILING });
        let since = kind.and_then(|kind| condition::get(&self.conditions, kind)?.last_transition_time.clone());
        self.conditions.retain(|it| ![STALLED, RECONCILING].contains(&it.kind.as_str()));
        self.conditions.extend(kind.map(|kind| Condition {
            kind: kind.into(),
            status: Truth::True,
            last_transition_time: since.or(ready.last_transition_time.clone()),
            ..ready
        }));
    }
}
