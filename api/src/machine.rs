//! OpenStackMachine: one Nova server with its ports and volumes.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::condition::{Condition, Initialization};
use crate::identity::IdentityRef;
use crate::kind::{Kind, Status, has_conditions};
use crate::port::PortSpec;
use crate::reference::FlavorReference;
use crate::schema::keyed_by;
use crate::server_options::ServerOptions;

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
    /// `openstack:///<server id>`, filled in once the server runs. It holds the region if `identityRef` does.
    #[serde(rename = "providerID")]
    pub provider_id: Option<String>,
    /// The server's size.
    pub flavor: FlavorReference,
    /// The server's ports. The default is one, on the cluster's network.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ports: Vec<PortSpec>,
    /// The machine's own credentials. The default is the cluster's.
    pub identity_ref: Option<IdentityRef>,
    /// Join a Nova server group that is made for this machine's control plane or MachineDeployment.
    pub managed_server_group: Option<ManagedServerGroup>,
    /// What to try when Nova has no host for the server.
    pub fallback: Option<Fallback>,
    #[serde(flatten)]
    pub options: ServerOptions,
}

/// Other choices. All flavors are tried in the Machine's own zone, and then in each of the others.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fallback {
    /// In order of preference.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 8))]
    pub flavors: Vec<FlavorReference>,
    /// Likewise. A control-plane machine never leaves its zone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 8))]
    pub zones: Vec<String>,
}

/// A server group to create.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ManagedServerGroup {
    /// How its servers are placed. With a soft policy Nova does what it can; with a hard one it may find no host.
    #[serde(default)]
    pub policy: GroupPolicy,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GroupPolicy {
    #[default]
    SoftAntiAffinity,
    AntiAffinity,
    SoftAffinity,
    Affinity,
}

impl GroupPolicy {
    pub const ALL: [Self; 4] = [Self::SoftAntiAffinity, Self::AntiAffinity, Self::SoftAffinity, Self::Affinity];

    /// As Nova spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::SoftAntiAffinity => "soft-anti-affinity",
            Self::AntiAffinity => "anti-affinity",
            Self::SoftAffinity => "soft-affinity",
            Self::Affinity => "affinity",
        }
    }
}

impl std::ops::Deref for MachineSpec {
    type Target = ServerOptions;

    fn deref(&self) -> &ServerOptions {
        &self.options
    }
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

pub fn provider_id(region: Option<&str>, server_id: &str) -> String {
    format!("openstack://{}/{server_id}", region.unwrap_or_default())
}

/// The server id in `openstack://<region, or nothing>/<server id>`.
pub fn server_id(provider_id: &str) -> Option<&str> {
    let (_region, id) = provider_id.strip_prefix("openstack://")?.split_once('/')?;
    (!id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')).then_some(id)
}

impl Kind for OpenStackMachine {
    const FINALIZER: Option<&str> = Some("openstackmachine.infrastructure.cluster.x-k8s.io");
    type Status = MachineStatus;

    fn current_status(&self) -> Option<&MachineStatus> {
        self.status.as_ref()
    }
}

impl Status for MachineStatus {
    has_conditions!();

    fn is_provisioned(&self) -> bool {
        self.initialization == Initialization::DONE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn provider_ids_give_their_server() {
        assert_eq!(server_id(&provider_id(None, "a-1")), Some("a-1"));
        assert_eq!(server_id("openstack://RegionOne/a-1"), Some("a-1"));
        for bad in ["", "a-1", "aws:///a-1", "openstack:///", "openstack://a-1", "openstack:///../a"] {
            assert_eq!(server_id(bad), None, "{bad}");
        }
    }
}
