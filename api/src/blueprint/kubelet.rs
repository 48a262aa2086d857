//! The kubelet's settings, under the names that a KubeletConfiguration gives them.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::schema::{Unknown, any};

/// Fields of a KubeletConfiguration. A pool's field takes the place of the cluster's.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = any)]
pub struct Kubelet {
    /// Computes `kubeReserved` from the flavor's CPUs and memory.
    pub auto_reserve: Option<bool>,
    /// Amounts of `cpu`, `memory`, `ephemeral-storage` and `pid` to keep for Kubernetes' own daemons.
    pub kube_reserved: Option<BTreeMap<String, IntOrString>>,
    /// Likewise for the rest of the system.
    pub system_reserved: Option<BTreeMap<String, IntOrString>>,
    /// The CPUs that no Pod gets, such as `0-1`.
    #[serde(rename = "reservedSystemCPUs")]
    pub reserved_system_cpus: Option<String>,
    /// The most Pods on a Node. The default is 110.
    #[schemars(range(min = 1))]
    pub max_pods: Option<i32>,
    /// The most processes in a Pod.
    #[schemars(range(min = -1))]
    pub pod_pids_limit: Option<i64>,
    /// When Pods are evicted at once, such as `memory.available: 500Mi`. The other signals keep their defaults.
    pub eviction_hard: Option<BTreeMap<String, String>>,
    /// When Pods are evicted after a grace period.
    pub eviction_soft: Option<BTreeMap<String, String>>,
    /// That period for each signal, such as `1m30s`.
    pub eviction_soft_grace_period: Option<BTreeMap<String, String>>,
    /// The most seconds that a Pod gets to end in a soft eviction.
    pub eviction_max_pod_grace_period: Option<i32>,
    /// How full the disk is when images are removed. The default is 85.
    #[serde(rename = "imageGCHighThresholdPercent")]
    #[schemars(range(min = 1, max = 100))]
    pub image_gc_high_threshold_percent: Option<i32>,
    /// How full it is when that stops. The default is 80.
    #[serde(rename = "imageGCLowThresholdPercent")]
    #[schemars(range(min = 0, max = 99))]
    pub image_gc_low_threshold_percent: Option<i32>,
    /// False pulls several images at once.
    pub serialize_image_pulls: Option<bool>,
    /// How many.
    #[schemars(range(min = 1))]
    pub max_parallel_image_pulls: Option<i32>,
    /// The size at which a container's log is rotated, such as `50Mi`.
    pub container_log_max_size: Option<String>,
    /// How many of a container's logs are kept.
    #[schemars(range(min = 2))]
    pub container_log_max_files: Option<i32>,
    /// `static` gives Guaranteed Pods CPUs of their own. It needs CPU to be reserved.
    pub cpu_manager_policy: Option<CpuManagerPolicy>,
    /// How a Pod's CPUs, memory and devices are kept on one NUMA node.
    pub topology_manager_policy: Option<TopologyManagerPolicy>,
    /// False does not enforce CPU limits.
    #[serde(rename = "cpuCFSQuota")]
    pub cpu_cfs_quota: Option<bool>,
    /// How long Pods get to end when the machine shuts down, such as `30s`.
    pub shutdown_grace_period: Option<String>,
    /// True gives every Pod the runtime's seccomp profile.
    pub seccomp_default: Option<bool>,
    /// Further sysctls that Pods may set, such as `net.core.somaxconn`.
    pub allowed_unsafe_sysctls: Option<Vec<String>>,
    /// The kubelet's feature gates.
    pub feature_gates: Option<BTreeMap<String, bool>>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CpuManagerPolicy {
    None,
    Static,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TopologyManagerPolicy {
    None,
    BestEffort,
    Restricted,
    SingleNumaNode,
}

impl Kubelet {
    /// The cluster's settings, under a pool's.
    pub fn merged(cluster: Option<&Self>, pool: Option<&Self>) -> Self {
        let fields = |it: &Self| serde_json::json!(it).as_object().cloned().unwrap_or_default();
        let all = cluster.into_iter().chain(pool).flat_map(fields).collect();
        serde_json::from_value(serde_json::Value::Object(all)).unwrap_or_default()
    }
}
