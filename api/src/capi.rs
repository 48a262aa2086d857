//! The parts of Cluster API's own objects that an infrastructure provider reads.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::CustomResource;
use serde::{Deserialize, Deserializer, Serialize};

use crate::condition::{self, Truth};

pub const GROUP: &str = "cluster.x-k8s.io";
pub const CLUSTER_NAME_LABEL: &str = "cluster.x-k8s.io/cluster-name";
pub const CONTROL_PLANE_LABEL: &str = "cluster.x-k8s.io/control-plane";
pub const DEPLOYMENT_LABEL: &str = "cluster.x-k8s.io/deployment-name";
pub const SET_LABEL: &str = "cluster.x-k8s.io/set-name";
pub const MOVE_LABEL: &str = "clusterctl.cluster.x-k8s.io/move";
pub const WATCH_FILTER_LABEL: &str = "cluster.x-k8s.io/watch-filter";
pub const PAUSED_ANNOTATION: &str = "cluster.x-k8s.io/paused";
pub const CLONED_FROM_ANNOTATION: &str = "cluster.x-k8s.io/cloned-from-name";
pub const TOPOLOGY_DRY_RUN_ANNOTATION: &str = "topology.cluster.x-k8s.io/dry-run";
pub const SKIP_REMEDIATION_ANNOTATION: &str = "cluster.x-k8s.io/skip-remediation";
pub const MANAGED_BY_ANNOTATION: &str = "cluster.x-k8s.io/managed-by";
pub const DELETE_FOR_MOVE_ANNOTATION: &str = "clusterctl.cluster.x-k8s.io/delete-for-move";

pub const HEALTH_CHECK_SUCCEEDED: &str = "HealthCheckSucceeded";
/// The condition in which a Cluster says whether its API answers at the endpoint.
pub const REMOTE_CONNECTION_PROBE: &str = "RemoteConnectionProbe";
pub const NODE_READY: &str = "NodeReady";
/// A Machine's other conditions are not kept, since a fleet has many.
const HEALTH: [&str; 4] = [HEALTH_CHECK_SUCCEEDED, NODE_READY, "EtcdMemberHealthy", "APIServerPodHealthy"];

#[derive(Clone, CustomResource, Debug, Default, Deserialize, PartialEq, Serialize)]
#[kube(group = "cluster.x-k8s.io", version = "v1beta2", kind = "Cluster", namespaced, schema = "disabled")]
#[kube(status = "ClusterStatus")]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterSpec {
    pub paused: bool,
    pub infrastructure_ref: ObjectReference,
    pub control_plane_ref: ObjectReference,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control_plane_endpoint: Option<crate::endpoint::Endpoint>,
    pub topology: Versioned,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Versioned {
    pub version: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterStatus {
    pub initialization: ClusterInitialization,
    pub control_plane: Replicas,
    pub conditions: Vec<crate::condition::Condition>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Replicas {
    pub desired_replicas: Option<i32>,
    pub replicas: i32,
    pub ready_replicas: i32,
    pub up_to_date_replicas: i32,
    pub observed_generation: Option<i64>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterInitialization {
    pub infrastructure_provisioned: bool,
    pub control_plane_initialized: bool,
}

#[derive(Clone, CustomResource, Debug, Default, Deserialize, PartialEq, Serialize)]
#[kube(group = "cluster.x-k8s.io", version = "v1beta2", kind = "Machine", namespaced, schema = "disabled")]
#[kube(status = "MachineStatus", derive = "PartialEq")]
#[serde(default, rename_all = "camelCase")]
pub struct MachineSpec {
    pub cluster_name: String,
    pub bootstrap: Bootstrap,
    pub infrastructure_ref: ObjectReference,
    pub failure_domain: Option<String>,
    pub version: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Bootstrap {
    pub data_secret_name: Option<String>,
    pub config_ref: Option<ObjectReference>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MachineStatus {
    pub node_ref: Option<ObjectReference>,
    pub certificates_expiry_date: Option<jiff::Timestamp>,
    #[serde(deserialize_with = "about_health")]
    pub conditions: Vec<Verdict>,
}

/// A condition without its words.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Verdict {
    #[serde(rename = "type")]
    pub kind: String,
    pub status: Truth,
    /// Whether the words are a kubelet's for a node with no CNI plugin.
    #[serde(default, rename = "message", deserialize_with = "blames_cni", skip_serializing)]
    pub blames_cni: bool,
}

fn blames_cni<'de, D: Deserializer<'de>>(input: D) -> Result<bool, D::Error> {
    Ok(Option::<String>::deserialize(input)?.is_some_and(|message| message.contains("NetworkPluginNotReady")))
}

fn about_health<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Verdict>, D::Error> {
    let mut all = Vec::<Verdict>::deserialize(input)?;
    all.retain(|verdict| HEALTH.contains(&verdict.kind.as_str()));
    all.shrink_to_fit();
    Ok(all)
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct ObjectReference {
    pub kind: String,
    pub name: String,
}

#[derive(Clone, CustomResource, Debug, Default, Deserialize, PartialEq, Serialize)]
#[kube(group = "cluster.x-k8s.io", version = "v1beta2", kind = "MachineDeployment", namespaced, schema = "disabled")]
#[kube(status = "Replicas")]
#[serde(default, rename_all = "camelCase")]
pub struct DeploymentSpec {
    pub cluster_name: String,
    pub replicas: Option<i32>,
    pub template: MachineTemplate,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct MachineTemplate {
    pub spec: MachineSpec,
}

impl ObjectReference {
    /// The name, if this points at the given kind.
    pub fn to(&self, kind: &str) -> Option<&str> {
        (self.kind == kind).then_some(&self.name)
    }
}

impl Cluster {
    pub fn verdict(&self, kind: &str) -> Option<Truth> {
        Some(condition::get(&self.status.as_ref()?.conditions, kind)?.status)
    }

    pub fn control_plane_initialized(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.initialization.control_plane_initialized)
    }

    pub fn control_plane_size(&self) -> Option<i32> {
        self.status.as_ref()?.control_plane.desired_replicas
    }

    pub fn infrastructure_provisioned(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.initialization.infrastructure_provisioned)
    }
}

impl Machine {
    pub fn is_control_plane(&self) -> bool {
        label(&self.metadata, CONTROL_PLANE_LABEL).is_some()
    }

    /// The machines that share a managed server group with it.
    pub fn pool(&self) -> String {
        let named = |prefix, key| label(&self.metadata, key).map(|name| format!("{prefix}-{name}"));
        let control_plane = self.is_control_plane().then(|| "control-plane".into());
        control_plane.or(named("md", DEPLOYMENT_LABEL)).or(named("ms", SET_LABEL)).unwrap_or("machines".into())
    }

    pub fn verdict(&self, kind: &str) -> Option<Truth> {
        Some(self.status.as_ref()?.conditions.iter().find(|verdict| verdict.kind == kind)?.status)
    }

    /// Whether its Node is ready, and nothing that Cluster API checks on it is in doubt.
    pub fn is_sound(&self) -> bool {
        self.verdict(NODE_READY).is_some()
            && HEALTH.iter().all(|kind| self.verdict(kind).is_none_or(|it| it == Truth::True))
    }

    pub fn lacks_cni(&self) -> bool {
        let mut verdicts = self.status.iter().flat_map(|status| &status.conditions);
        verdicts.any(|it| it.kind == NODE_READY && it.status == Truth::False && it.blames_cni)
    }

    pub fn certificates_expiry(&self) -> Option<jiff::Timestamp> {
        self.status.as_ref()?.certificates_expiry_date
    }

    pub fn has_joined(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.node_ref.is_some())
    }
}

pub fn label<'a>(meta: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    meta.labels.as_ref()?.get(key).map(String::as_str)
}

pub fn annotation<'a>(meta: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    meta.annotations.as_ref()?.get(key).map(String::as_str)
}

/// The name of the Cluster API owner of this kind. It need not be the controller.
pub fn owner<'a>(meta: &'a ObjectMeta, kind: &str) -> Option<&'a str> {
    owner_in(meta, GROUP, kind)
}

pub fn owner_in<'a>(meta: &'a ObjectMeta, group: &str, kind: &str) -> Option<&'a str> {
    let mut owners = meta.owner_references.iter().flatten();
    let owner = owners.find(|owner| owner.kind == kind && owner.api_version.split('/').next() == Some(group))?;
    Some(&owner.name)
}

/// Whether the object's own annotations pause it. `clusterctl move` swaps them all for its own before it deletes.
pub fn is_paused(meta: &ObjectMeta) -> bool {
    [PAUSED_ANNOTATION, DELETE_FOR_MOVE_ANNOTATION].iter().any(|key| annotation(meta, key).is_some())
}
