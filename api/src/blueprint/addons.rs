//! What a blueprint installs in its cluster.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Cni;

/// What is installed in the cluster and kept current.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Addons {
    /// The plugin that gives Pods their network. The condition `CNIReady` tells its health.
    pub cni: Option<CniAddon>,
}

/// A CNI plugin that fits Neutron and the blueprint's ranges.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CniAddon {
    /// The plugin. The default is `Flannel`, with VXLAN.
    #[serde(rename = "type")]
    pub kind: Option<BuiltInCni>,
    /// Takes the place of the plugin's own registry and project, such as `ghcr.io/flannel-io`.
    pub image_repository: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum BuiltInCni {
    #[default]
    Flannel,
}

impl CniAddon {
    pub fn plugin(&self) -> Cni {
        match self.kind.unwrap_or_default() {
            BuiltInCni::Flannel => Cni::Flannel,
        }
    }
}
