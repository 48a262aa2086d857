//! OpenStackMachine and its template: one Nova server with its ports.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::condition::{Condition, Initialization};
use crate::port::PortSpec;
use crate::reference::{FlavorReference, ImageReference, NeutronFilter, Reference};
use crate::schema::{keyed_by, rule, set};

/// The server that a machine runs on.
#[skip_serializing_none]
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta2",
    kind = "OpenStackMachine",
    doc = "The Nova server and Neutron ports of one Cluster API machine.",
    namespaced,
    status = "MachineStatus",
    shortname = "osm",
    category = "cluster-api",
    derive = "PartialEq"
)]
pub struct MachineSpec {
    /// `openstack:///<server id>`, filled in once the server runs.
    #[serde(rename = "providerID")]
    pub provider_id: Option<String>,
    /// The server's size.
    pub flavor: FlavorReference,
    /// The image that the server boots.
    pub image: ImageReference,
    /// A Nova key pair of the credential's user, to install on the server.
    pub ssh_key_name: Option<String>,
    /// The server's ports. The default is one, on the cluster's network.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ports: Vec<PortSpec>,
    /// More groups for every port. A filter may match several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub security_groups: Vec<Reference<NeutronFilter>>,
    /// Tags for the server and its ports, beside the cluster's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub tags: Vec<String>,
    /// Nova metadata for the server.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("key"))]
    pub server_metadata: Vec<ServerMetadata>,
    /// Also offer the metadata and user data on a drive.
    pub config_drive: Option<bool>,
}

/// One entry of a server's metadata.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerMetadata {
    /// The entry's key.
    #[schemars(length(min = 1, max = 255))]
    pub key: String,
    /// The entry's value.
    #[schemars(length(min = 1, max = 255))]
    pub value: String,
}

/// The server as last seen in the cloud.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MachineStatus {
    /// The state of each part, and `Ready` for the whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("type"))]
    pub conditions: Vec<Condition>,
    /// Read by Cluster API.
    pub initialization: Option<Initialization>,
    /// The server's id.
    #[serde(rename = "instanceID")]
    pub instance_id: Option<String>,
    /// The server's status in Nova.
    pub instance_state: Option<String>,
    /// The server's addresses and name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<Address>,
}

/// A way to reach a machine.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Address {
    /// `InternalIP`, `ExternalIP` or `InternalDNS`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The address or name.
    pub address: String,
}

/// What machines are cloned from.
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta2",
    kind = "OpenStackMachineTemplate",
    doc = "The pattern for the OpenStackMachines of a control plane or MachineDeployment.",
    namespaced,
    shortname = "osmt",
    category = "cluster-api",
    derive = "PartialEq"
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
    /// Each machine's spec.
    pub spec: MachineSpec,
}

pub fn provider_id(server_id: &str) -> String {
    format!("openstack:///{server_id}")
}

/// The server id in `openstack://<region, or nothing>/<server id>`.
pub fn server_id(provider_id: &str) -> Option<&str> {
    let (_region, id) = provider_id.strip_prefix("openstack://")?.split_once('/')?;
    (!id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')).then_some(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn provider_ids_give_their_server() {
        assert_eq!(server_id(&provider_id("a-1")), Some("a-1"));
        assert_eq!(server_id("openstack://RegionOne/a-1"), Some("a-1"));
        for bad in ["", "a-1", "aws:///a-1", "openstack:///", "openstack://a-1", "openstack:///../a"] {
            assert_eq!(server_id(bad), None, "{bad}");
        }
    }
}
