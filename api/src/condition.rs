//! Conditions, as the Cluster API contract wants them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

pub const READY: &str = "Ready";
pub const PAUSED: &str = "Paused";
pub const AUTHENTICATED: &str = "OpenStackAuthenticationSucceeded";
pub const NETWORK_READY: &str = "NetworkReady";
pub const ROUTER_READY: &str = "RouterReady";
pub const SECURITY_GROUPS_READY: &str = "SecurityGroupsReady";
pub const API_ENDPOINT_READY: &str = "APIEndpointReady";
pub const BASTION_READY: &str = "BastionReady";
pub const CREDENTIALS_READY: &str = "CredentialsReady";
pub const CLOUD_PROVIDER_READY: &str = "CloudProviderReady";
pub const CNI_READY: &str = "CNIReady";
pub const ADDONS_READY: &str = "AddonsReady";
pub const NODE_JOINED: &str = "NodeJoined";
pub const ETCD_READY: &str = "EtcdReady";
pub const BACKUP_READY: &str = "BackupReady";
pub const UP_TO_DATE: &str = "UpToDate";
pub const RECONCILING: &str = "Reconciling";
pub const STALLED: &str = "Stalled";
pub const CHECKS_PASSED: &str = "ChecksPassed";
pub const SSH_KEY_READY: &str = "SSHKeyReady";
pub const SERVER_GROUPS_READY: &str = "ServerGroupsReady";
pub const FLOATING_ADDRESS_READY: &str = "FloatingAddressFromPoolReady";
/// CAPO's name for a pool's `Ready`.
pub const FLOATING_POOL_READY: &str = "OpenstackFloatingIPPoolReadyCondition";
pub const INSTANCE_READY: &str = "InstanceReady";
pub const API_SERVER_INGRESS_READY: &str = "APIServerIngressReady";

/// Every reason that a condition can give. docs/reference/conditions.md explains them.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
pub enum Reason {
    Ready,
    Paused,
    NotPaused,
    WaitingForOwner,
    WaitingForOpenStack,
    WaitingForClusterInfrastructure,
    WaitingForBootstrapData,
    WaitingForEndpoint,
    WaitingForLoadBalancer,
    WaitingForImage,
    WaitingForVolume,
    WaitingForMachines,
    WaitingForServerGroup,
    WaitingForIPAMProvider,
    WaitingForDNS,
    WaitingForControlPlane,
    WaitingForCNI,
    WaitingForAddons,
    WaitingForMaintenanceWindow,
    WaitingForEtcd,
    EtcdUnhealthy,
    WaitingForBackup,
    Restoring,
    BackupFailed,
    RestoreRefused,
    RollingOut,
    PoolPaused,
    UpgradeStalled,
    Hibernating,
    HelmProviderMissing,
    AddonFailed,
    EncryptionKeyLost,
    RepairHeld,
    Restarted,
    Replacing,
    NotManaged,
    LifecycleViolation,
    ChecksFailed,
    ClusterMissing,
    ProviderTooOld,
    InUse,
    WaitingForUnansweredRequest,
    Deleting,
    DeletionBlocked,
    InvalidSpec,
    InvalidBootstrapData,
    ReferenceNotFound,
    ReferenceAmbiguous,
    NotOwned,
    QuotaExceeded,
    PoolExhausted,
    NotEnoughHosts,
    ImageNotSigned,
    OpenStackAuthenticationFailed,
    OpenStackUnavailable,
    OpenStackError,
    KubernetesError,
    LoadBalancerError,
    FloatingIPError,
    VolumeError,
    InstanceNotReady,
    InstanceStateError,
    InstanceDeleted,
    ControlPlaneLost,
    NodeNotJoined,
}

impl Reason {
    /// Whether it passes by itself, or is as the user asked.
    pub fn is_wait(self) -> bool {
        use Reason::*;
        matches!(
            self,
            Paused | PoolPaused | Hibernating | Restoring | RollingOut | NotManaged | Deleting | InstanceNotReady
        ) || self.to_string().starts_with("WaitingFor")
    }

    /// Whether it tells only that an API does not answer as it should.
    pub fn is_outage(self) -> bool {
        matches!(self, Self::OpenStackUnavailable | Self::KubernetesError)
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self:?}")
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
pub enum Truth {
    True,
    False,
    Unknown,
}

/// One aspect of an object's state.
#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// The aspect.
    #[serde(rename = "type")]
    pub kind: String,
    /// Whether it holds.
    pub status: Truth,
    /// The cause, as one word.
    pub reason: Option<String>,
    /// The cause, for people.
    pub message: Option<String>,
    /// When `status` last changed.
    #[schemars(extend("format" = "date-time"))]
    pub last_transition_time: Option<String>,
    /// The generation of the spec that this describes.
    pub observed_generation: Option<i64>,
    /// Kept for clients of v1beta1. capo-rs sets none.
    pub severity: Option<String>,
}

/// Whether the first provisioning has finished.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Initialization {
    /// Once true, it stays true.
    pub provisioned: Option<bool>,
}

impl Initialization {
    pub const DONE: Option<Self> = Some(Self { provisioned: Some(true) });
}

impl Condition {
    /// `None` for one of another program's.
    /// `None` unless it is True.
    pub fn true_for(&self, now: jiff::Timestamp) -> Option<std::time::Duration> {
        let since = self.last_transition_time.as_ref().filter(|_| self.status == Truth::True)?.parse().ok()?;
        Some(now.duration_since(since).try_into().unwrap_or_default())
    }

    pub fn known_reason(&self) -> Option<Reason> {
        serde_json::from_value(self.reason.clone().into()).ok()
    }

    pub fn new(kind: &str, status: Truth, reason: Reason, message: &str) -> Self {
        Self {
            kind: kind.into(),
            status,
            reason: Some(reason.to_string()),
            message: Some(message.into()),
            last_transition_time: None,
            observed_generation: None,
            severity: None,
        }
    }
}

pub fn get<'a>(conditions: &'a [Condition], kind: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| condition.kind == kind)
}

/// Stores `new`, with `Ready` first and the rest by name. The transition time moves only with the status.
pub fn set(conditions: &mut Vec<Condition>, mut new: Condition, generation: Option<i64>, now: Timestamp) {
    let since = get(conditions, &new.kind).filter(|old| old.status == new.status);
    let since = since.and_then(|old| old.last_transition_time.clone());
    new.last_transition_time = since.or_else(|| Some(format!("{now:.0}")));
    new.observed_generation = generation;
    conditions.retain(|old| old.kind != new.kind);
    conditions.push(new);
    conditions.sort_by(|a, b| (a.kind != READY, &a.kind).cmp(&(b.kind != READY, &b.kind)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_transition_time_follows_the_status_alone() {
        let mut conditions = Vec::new();
        let mut set_at = |status, message, second| {
            let condition = Condition::new(READY, status, Reason::Ready, message);
            set(&mut conditions, condition, Some(1), Timestamp::from_second(second).unwrap());
            conditions[0].last_transition_time.clone().unwrap()
        };
        assert_eq!(set_at(Truth::False, "a", 1), "1970-01-01T00:00:01Z");
        assert_eq!(set_at(Truth::False, "b", 2), "1970-01-01T00:00:01Z");
        assert_eq!(set_at(Truth::True, "b", 3), "1970-01-01T00:00:03Z");
    }

    #[test]
    fn ready_comes_first() {
        let mut conditions = Vec::new();
        for kind in [PAUSED, READY, NETWORK_READY] {
            set(&mut conditions, Condition::new(kind, Truth::True, Reason::Ready, ""), None, Timestamp::UNIX_EPOCH);
        }
        assert_eq!(conditions.iter().map(|c| c.kind.as_str()).collect::<Vec<_>>(), [READY, NETWORK_READY, PAUSED]);
    }
}
