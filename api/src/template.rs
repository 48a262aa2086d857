//! The kinds that Cluster API clones machines and clusters from.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::capi;
use crate::cluster::ClusterSpec;
use crate::condition::Condition;
use crate::kind::{Kind, Status, has_conditions};
use crate::machine::MachineSpec;
use crate::schema::{keyed_by, not_empty, rule};

/// What machines are cloned from.
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta2",
    kind = "OpenStackMachineTemplate",
    doc = "The pattern for the OpenStackMachines of a control plane or MachineDeployment.",
    namespaced,
    status = "MachineTemplateStatus",
    shortname = "osmt",
    category = "cluster-api"
)]
#[schemars(transform = rule("!has(self.template.spec.providerID)", "a template cannot set providerID"))]
pub struct MachineTemplateSpec {
    /// The machine to clone.
    pub template: MachineTemplate,
}

/// The contents of each clone.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MachineTemplate {
    /// Each machine's labels and annotations.
    pub metadata: Option<TemplateMetadata>,
    /// Each machine's spec.
    pub spec: MachineSpec,
}

/// What a machine from this template would offer, so that the cluster autoscaler can scale up from zero.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MachineTemplateStatus {
    /// `Ready` says whether the rest is known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("type"))]
    pub conditions: Vec<Condition>,
    /// Processors, memory, disks and GPUs, as Kubernetes quantities.
    pub capacity: Option<BTreeMap<String, IntOrString>>,
    /// What the image says of itself.
    pub node_info: Option<NodeInfo>,
}

/// A node's platform.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = not_empty)]
pub struct NodeInfo {
    /// `amd64`, `arm64`, `s390x` or `ppc64le`.
    pub architecture: Option<String>,
    /// `linux` or `windows`.
    pub operating_system: Option<String>,
}

/// What clusters are cloned from.
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta2",
    kind = "OpenStackClusterTemplate",
    doc = "The pattern for the OpenStackClusters of a ClusterClass.",
    namespaced,
    shortname = "osct",
    category = "cluster-api"
)]
pub struct ClusterTemplateSpec {
    /// The cluster to clone.
    pub template: ClusterTemplate,
}

/// The contents of each clone.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterTemplate {
    /// Each cluster's labels and annotations.
    pub metadata: Option<TemplateMetadata>,
    /// Each cluster's spec.
    pub spec: ClusterSpec,
}

/// Metadata for a clone.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = not_empty)]
pub struct TemplateMetadata {
    /// Its labels.
    pub labels: Option<BTreeMap<String, String>>,
    /// Its annotations.
    pub annotations: Option<BTreeMap<String, String>>,
}

impl Kind for OpenStackMachineTemplate {
    const FINALIZER: Option<&str> = None;
    type Status = MachineTemplateStatus;

    fn current_status(&self) -> Option<&MachineTemplateStatus> {
        self.status.as_ref()
    }

    fn cluster_name(&self) -> Option<&str> {
        capi::owner(&self.metadata, "Cluster")
    }

    /// One that no Cluster uses, as in a ClusterClass, may be incomplete.
    fn is_externally_managed(&self) -> bool {
        self.cluster_name().is_none()
    }
}

impl Status for MachineTemplateStatus {
    has_conditions!();

    fn is_provisioned(&self) -> bool {
        self.capacity.is_some()
    }
}
