//! What a blueprint installs in its cluster.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Cni;
use super::node::SecretKey;
use crate::schema::{Free, keyed_by};

/// What is installed in the cluster and kept current. The condition `AddonsReady` tells the health of it all.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Addons {
    /// The plugin that gives Pods their network. The condition `CNIReady` tells its health.
    pub cni: Option<CniAddon>,
    /// metrics-server, and kubelet certificates that the cluster's CA signs. `{}` is enough.
    pub metrics_server: Option<MetricsServer>,
    /// The cluster autoscaler, for the groups that have `autoscaling`. `{}` is enough.
    pub autoscaler: Option<Autoscaler>,
    /// Helm charts. They need Cluster API's Helm add-on provider.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("name"), length(max = 64))]
    pub charts: Vec<Chart>,
}

/// A CNI plugin that fits Neutron and the blueprint's ranges.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CniAddon {
    /// The default is `Flannel`. `Cilium` and `Calico` need Cluster API's Helm add-on provider.
    #[serde(rename = "type")]
    pub kind: Option<BuiltInCni>,
    /// Takes the place of the plugin's own registry and project, such as `ghcr.io/flannel-io`.
    pub image_repository: Option<String>,
    /// Takes the place of the Helm repository of Cilium or Calico.
    pub repository: Option<String>,
    /// The version of that chart.
    pub version: Option<String>,
    /// Helm values, merged over the generated ones.
    pub values: Option<Free>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum BuiltInCni {
    #[default]
    Flannel,
    Cilium,
    Calico,
}

impl CniAddon {
    pub fn plugin(&self) -> Cni {
        match self.kind.unwrap_or_default() {
            BuiltInCni::Flannel => Cni::Flannel,
            BuiltInCni::Cilium => Cni::Cilium,
            BuiltInCni::Calico => Cni::Calico,
        }
    }
}

/// metrics-server, which `kubectl top` and the HorizontalPodAutoscaler ask.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MetricsServer {
    /// By default one that fits the Kubernetes version, from `imageRepository`.
    pub image: Option<String>,
}

/// The cluster autoscaler. It runs beside the blueprint, in the management cluster.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Autoscaler {
    /// By default that of the control plane's minor version. Another must be among `--allowed-hosted-images`.
    pub image: Option<String>,
    /// How it chooses among the groups that could grow. The default is `least-waste`.
    pub expander: Option<Expander>,
    /// How long a Node is not needed before it goes. The default is 600.
    #[schemars(range(min = 0))]
    pub scale_down_unneeded_seconds: Option<i32>,
    /// A Node whose Pods request less of it than this may go. The default is 50.
    #[schemars(range(min = 0, max = 100))]
    pub scale_down_utilization_percent: Option<i32>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Expander {
    LeastWaste,
    LeastNodes,
    MostPods,
    Priority,
    Random,
}

/// A Helm release in the cluster. Removing it here uninstalls it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Chart {
    /// The release's name.
    #[schemars(length(min = 1, max = 53))]
    pub name: String,
    /// An `https://`, `http://` or `oci://` URL.
    pub repository: String,
    /// The chart's name. The default is the release's.
    pub chart: Option<String>,
    /// The chart's version.
    pub version: String,
    /// It is created if need be. The default is the release's name.
    pub namespace: Option<String>,
    /// Helm values. They are not a template.
    pub values: Option<Free>,
    /// A Docker configuration with the login to an OCI repository.
    pub credentials: Option<SecretKey>,
}
