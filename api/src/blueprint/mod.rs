//! OpenStackBlueprint: one object from which a whole cluster is generated.

pub mod addons;
pub mod audit;
pub mod backup;
pub mod control_plane;
mod defaults;
pub mod etcd;
pub mod kubelet;
pub mod node;
pub mod pool;
pub mod schedule;
pub mod status;

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use self::addons::Addons;
use self::control_plane::ControlPlane;
pub use self::defaults::CONTAINERD_DISK;
use self::kubelet::Kubelet;
use self::node::{Mirror, Setup};
use self::pool::Workers;
use self::schedule::{Hibernation, Maintenance};
use self::status::BlueprintStatus;
use crate::cluster::ClusterSpec;
use crate::kind::Kind;
use crate::proxy::Proxy;
use crate::reference::LocalReference;
use crate::schema::Free;
use crate::schema::{keyed_by, yes};

/// The label that names a Machine's worker group.
pub const GROUP_LABEL: &str = "capo-rs.cluster.x-k8s.io/worker-group";
/// On the objects and the namespace of a blueprint with `deletionProtection`. It sends their deletions to the webhook.
pub const PROTECTION_LABEL: &str = "capo-rs.cluster.x-k8s.io/deletion-protection";
/// What the control plane is called among the pools.
pub const CONTROL_PLANE: &str = "control-plane";

/// The cluster. Its Cluster and the other generated objects take their names from this one.
#[skip_serializing_none]
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1alpha1",
    kind = "OpenStackBlueprint",
    doc = "A whole Cluster API cluster on OpenStack, from one short spec.",
    namespaced,
    status = "BlueprintStatus",
    shortname = "osb",
    category = "cluster-api"
)]
pub struct BlueprintSpec {
    /// The Kubernetes version, such as `v1.34.3`. An upgrade goes through each minor version on the way.
    pub version: String,
    /// The OpenStackCluster's spec. By default it has a network, security groups, a load balancer and the cloud provider.
    pub infrastructure: ClusterSpec,
    /// The control plane's machines.
    pub control_plane: ControlPlane,
    /// The groups of workers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("name"))]
    #[schemars(length(max = 32))]
    pub workers: Vec<Workers>,
    /// The network inside the cluster. Only `cni` can change.
    pub network: Option<Network>,
    /// What is installed in the cluster and kept current.
    pub addons: Option<Addons>,
    /// Machines for etcd alone, in place of an etcd on the control plane.
    pub etcd: Option<etcd::Etcd>,
    /// An etcd of your own, in place of one on the control plane.
    pub external_etcd: Option<ExternalEtcd>,
    /// Takes the place of the Kubernetes project's registry, for kubeadm and the cloud provider.
    pub image_repository: Option<String>,
    /// The image of kube-vip, which runs when `infrastructure.apiServer.virtualIP` is set.
    #[serde(rename = "kubeVIPImage")]
    pub kube_vip_image: Option<String>,
    /// The image of capo-rs that runs in the cluster, for `backup` and `etcd`. The default is the manager's own.
    pub agent_image: Option<String>,
    /// Where containerd pulls from first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("registry"))]
    pub registry_mirrors: Vec<Mirror>,
    /// A Secret of type `kubernetes.io/dockerconfigjson`, with which containerd logs in to registries and mirrors.
    pub registry_credentials: Option<LocalReference>,
    /// More CAs for every machine to trust, in PEM.
    #[serde(rename = "trustedCAs")]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trusted_cas: Vec<String>,
    /// The kubelet's settings on every machine.
    pub kubelet: Option<Kubelet>,
    /// An HTTP proxy for containerd.
    pub proxy: Option<Proxy>,
    /// Time servers for every machine.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ntp_servers: Vec<String>,
    #[serde(flatten)]
    pub setup: Setup,
    /// Manifests to apply to the cluster, such as a CNI plugin that `addons` does not offer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub manifests: Vec<Manifest>,
    /// False gives no server group to a pool whose machine asks for none. The default is soft anti-affinity for each.
    pub server_groups: Option<bool>,
    /// When machines are replaced for being unhealthy.
    pub health_check: Option<HealthCheck>,
    /// Start or reboot an unhealthy machine before replacing it. `{}` is enough.
    pub repair: Option<crate::remediation::RemediationSpec>,
    /// A document that gives recommended and required versions, and an image for each version.
    pub channel: Option<ChannelReference>,
    /// Backups of the cluster. `{}` is enough.
    pub backup: Option<backup::Backup>,
    /// When and in which order pools roll.
    pub maintenance: Option<Maintenance>,
    /// Gives up the cluster's servers for a while, and keeps its data.
    pub hibernation: Option<Hibernation>,
    /// True refuses the deletion of this object, its Cluster, OpenStackCluster and control plane, and the namespace.
    pub deletion_protection: Option<bool>,
    /// Changes to the generated objects, applied in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub patches: Vec<Patch>,
}

/// The network inside a cluster.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Network {
    /// One CIDR, or one of each address family. The default is 192.168.0.0/16.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pods: Vec<String>,
    /// Likewise. The default is 10.96.0.0/12.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub services: Vec<String>,
    /// The prefix length of each node's part of the IPv4 pod range. The default is 24.
    #[schemars(range(min = 8, max = 30))]
    pub node_mask_size: Option<i32>,
    /// The default is `cluster.local`.
    pub service_domain: Option<String>,
    /// The plugin whose traffic the managed security groups admit. This does not install it. The default is
    /// that of `addons.cni`, and else `Calico`.
    pub cni: Option<Cni>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum Cni {
    #[default]
    Calico,
    Cilium,
    Flannel,
    None,
}

/// An etcd cluster. Its certificates are in the Secrets `<name>-etcd` and `<name>-apiserver-etcd-client`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExternalEtcd {
    /// Its members' HTTPS URLs.
    #[schemars(length(min = 1, max = 50))]
    pub endpoints: Vec<String>,
}

/// An object in this namespace, each of whose values holds manifests.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    /// A Secret must have the type `addons.cluster.x-k8s.io/resource-set`.
    pub kind: ManifestKind,
    /// Its name.
    pub name: String,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum ManifestKind {
    #[default]
    ConfigMap,
    Secret,
}

/// The MachineHealthChecks.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HealthCheck {
    /// False generates none.
    #[serde(default = "yes")]
    pub enabled: bool,
    /// How long a machine may take to become a Node. The default is 600, and 0 is for ever.
    #[schemars(range(min = 0))]
    pub node_startup_timeout_seconds: Option<i32>,
    /// How long a Node may be not Ready. The default is 300.
    #[schemars(range(min = 0))]
    pub unhealthy_timeout_seconds: Option<i32>,
}

/// A channel document in a ConfigMap of this namespace.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ChannelReference {
    /// The ConfigMap's name.
    pub config_map: String,
    /// The default is `channel.yaml`.
    pub key: Option<String>,
}

impl ChannelReference {
    pub fn key(&self) -> &str {
        crate::non_empty(&self.key).unwrap_or("channel.yaml")
    }
}

/// A change to generated objects. It has `merge`, `json`, or both.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Patch {
    /// The kind of the objects.
    pub kind: PatchKind,
    /// Only those of this worker group, or of `control-plane`. The default is all of the kind.
    pub pool: Option<String>,
    /// A JSON merge patch. It replaces a list whole.
    pub merge: Option<Free>,
    /// JSON Patch operations, which can add to a list.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub json: Vec<Free>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum PatchKind {
    #[default]
    Cluster,
    OpenStackCluster,
    KubeadmControlPlane,
    MachineDeployment,
    KubeadmConfigTemplate,
    OpenStackMachineTemplate,
    MachineHealthCheck,
    ClusterResourceSet,
}

impl Kind for OpenStackBlueprint {
    const FINALIZER: Option<&str> = Some("openstackblueprint.infrastructure.cluster.x-k8s.io");
    type Status = BlueprintStatus;

    fn current_status(&self) -> Option<&BlueprintStatus> {
        self.status.as_ref()
    }

    fn cluster_name(&self) -> Option<&str> {
        self.metadata.name.as_deref()
    }
}
