//! A blueprint's control plane and worker groups.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use super::kubelet::Kubelet;
use super::node::Setup;
use crate::machine::MachineSpec;
use crate::schema::{optional, set};
use crate::storage::RootVolume;

/// What the control plane and a worker group have in common.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pool {
    /// How many machines. The default is 1. With `autoscaling` it is only the number to start with.
    #[schemars(range(min = 0, max = 10000))]
    pub replicas: Option<i32>,
    /// An OpenStackMachine's spec. With a `channel`, `image` may be left out.
    #[serde(deserialize_with = "with_optional_image")]
    #[schemars(transform = optional("image"))]
    pub machine: MachineSpec,
    /// Chooses among the channel's images, and is checked against the image. The channel's default is `amd64`.
    pub architecture: Option<Architecture>,
    /// Labels for the Nodes.
    pub labels: Option<BTreeMap<String, String>>,
    /// Taints for the Nodes. On the control plane they replace kubeadm's, so `[]` lets it run anything.
    pub taints: Option<Vec<Taint>>,
    /// The kubelet's settings, over the cluster's.
    pub kubelet: Option<Kubelet>,
    /// A Cinder volume for containerd's images and containers.
    pub containerd_volume: Option<RootVolume>,
    /// How long a machine's drain may take before it is deleted anyway. By default there is no limit.
    #[schemars(range(min = 0))]
    pub drain_timeout_seconds: Option<i32>,
    /// Likewise for the wait until its volumes are detached.
    #[schemars(range(min = 0))]
    pub volume_detach_timeout_seconds: Option<i32>,
    /// Machines that are older than this are replaced, once that time has come. `capo-rs roll` sets it.
    #[schemars(extend("format" = "date-time"))]
    pub rollout_after: Option<String>,
    /// True starts no roll. The pool is still scaled and repaired.
    pub paused: Option<bool>,
    #[serde(flatten)]
    pub setup: Setup,
}

fn with_optional_image<'de, D: Deserializer<'de>>(input: D) -> Result<MachineSpec, D::Error> {
    let mut fields = serde_json::Map::<String, Value>::deserialize(input)?;
    fields.entry("image").or_insert(json!({}));
    MachineSpec::deserialize(Value::Object(fields)).map_err(serde::de::Error::custom)
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    #[default]
    Amd64,
    Arm64,
}

impl Architecture {
    pub fn name(self) -> &'static str {
        if self == Self::Amd64 { "amd64" } else { "arm64" }
    }
}

/// A Node's taint.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Taint {
    /// Its key.
    pub key: String,
    /// Its value.
    pub value: Option<String>,
    /// What it does to Pods that do not tolerate it.
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum Effect {
    #[default]
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

/// A group of workers.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Workers {
    /// Its MachineDeployment is `<blueprint>-<name>`, followed by the zone if it has zones.
    #[schemars(length(min = 1, max = 63))]
    pub name: String,
    #[serde(flatten)]
    pub pool: Pool,
    /// A MachineDeployment for each, with the replicas divided among them. By default there is one, and Nova chooses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub zones: Vec<String>,
    /// Its Kubernetes version. The default is the cluster's.
    pub version: Option<String>,
    /// Leaves the number of machines to the cluster autoscaler.
    pub autoscaling: Option<Autoscaling>,
    /// How its machines are replaced.
    pub rollout: Option<Rollout>,
}

/// Bounds for a whole group. They are divided among its zones.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Autoscaling {
    /// The fewest machines.
    #[schemars(range(min = 0, max = 10000))]
    pub min: i32,
    /// The most.
    #[schemars(range(min = 1, max = 10000))]
    pub max: i32,
}

/// A rollout strategy, for each zone.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rollout {
    /// With `OnDelete`, a machine is replaced only when you delete it. The default is `RollingUpdate`.
    #[serde(rename = "type")]
    pub kind: Option<RolloutKind>,
    /// How many more machines there may be, or a percentage. The default is 1.
    pub max_surge: Option<IntOrString>,
    /// How many may be missing, or a percentage. The default is 0.
    pub max_unavailable: Option<IntOrString>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum RolloutKind {
    RollingUpdate,
    OnDelete,
}

/// One MachineDeployment of a group.
#[derive(Debug, PartialEq)]
pub struct Share<'a> {
    pub name: String,
    pub zone: Option<&'a str>,
    /// `None` leaves it to the autoscaler from the start.
    pub replicas: Option<i32>,
    pub bounds: Option<(i32, i32)>,
}

impl Workers {
    /// The first zones take what is left over.
    pub fn shares(&self, blueprint: &str) -> Vec<Share<'_>> {
        let zones = if self.zones.is_empty() {
            vec![None]
        } else {
            self.zones.iter().map(|zone| Some(zone.as_str())).collect()
        };
        let count = i32::try_from(zones.len()).unwrap_or(i32::MAX);
        let replicas = self.pool.replicas.or(self.autoscaling.is_none().then_some(1));
        let plain = |zone: &str| zone.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        (0..)
            .zip(zones)
            .map(|(index, zone)| {
                let part = |total: i32| total / count + i32::from(index < total % count);
                let suffix = zone.map(|zone| format!("-{}", plain(zone).trim_matches('-'))).unwrap_or_default();
                Share {
                    name: format!("{blueprint}-{}{suffix}", self.name),
                    zone,
                    replicas: replicas.map(part),
                    bounds: self.autoscaling.as_ref().map(|bounds| (part(bounds.min), part(bounds.max))),
                }
            })
            .collect()
    }
}

/// How a label gets onto a Node.
#[derive(Debug, PartialEq)]
pub enum LabelRoute {
    Kubelet,
    /// Cluster API copies it from the Machine.
    Machine,
}

/// `None` for a label that neither may set. A kubelet that is given one does not start.
pub fn label_route(key: &str) -> Option<LabelRoute> {
    let domain = key.split_once('/').map_or("", |(domain, _)| domain);
    let is_in = |parent: &str| domain == parent || domain.ends_with(&format!(".{parent}"));
    if domain == "node-role.kubernetes.io" || is_in("node-restriction.kubernetes.io") || is_in("node.cluster.x-k8s.io")
    {
        return Some(LabelRoute::Machine);
    }
    let is_open = is_in("node.kubernetes.io") || is_in("kubelet.kubernetes.io");
    (is_open || !(is_in("kubernetes.io") || is_in("k8s.io"))).then_some(LabelRoute::Kubelet)
}
