//! OpenStackServer.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::condition::Condition;
use crate::identity::IdentityRef;
use crate::kind::{Kind, Status, has_conditions};
use crate::machine::{Address, MachineSpec};
use crate::port::PortSpec;
use crate::reference::{FlavorReference, LocalReference, NameFilter};
use crate::schema::{keyed_by, rule};
use crate::server_options::ServerOptions;

/// A server that belongs to no machine.
#[skip_serializing_none]
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1alpha1",
    kind = "OpenStackServer",
    doc = "A Nova server with its ports and volumes, apart from any cluster.",
    namespaced,
    status = "ServerStatus",
    shortname = "oss",
    category = "cluster-api"
)]
#[schemars(transform = rule("has(self.flavor) || has(self.flavorID)", "set flavor or flavorID"))]
#[schemars(transform = rule(
    "!has(self.portID) || !(has(self.ports) || has(self.securityGroups) || has(self.trunk) || has(self.floatingIPPoolRef))",
    "portID excludes ports, securityGroups, trunk and floatingIPPoolRef"
))]
pub struct ServerSpec {
    /// The credentials.
    pub identity_ref: IdentityRef,
    /// The flavor's name.
    #[schemars(length(min = 1))]
    pub flavor: Option<String>,
    /// The flavor's id. It wins over `flavor`.
    #[serde(rename = "flavorID")]
    #[schemars(length(min = 1))]
    pub flavor_id: Option<String>,
    /// The server's ports. Each needs a network or a subnet.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ports: Vec<ServerPort>,
    /// A port that exists, in place of `ports`. It is not deleted with the server.
    #[serde(rename = "portID")]
    #[schemars(length(min = 1))]
    pub port_id: Option<String>,
    /// The server's zone. By default Nova chooses.
    pub availability_zone: Option<String>,
    /// A Secret whose key `value` is the user data.
    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub user_data_ref: Option<LocalReference>,
    #[serde(flatten)]
    pub options: ServerOptions,
}

/// A Neutron port to create for the server.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerPort {
    #[serde(flatten)]
    pub port: PortSpec,
    /// The opposite of `enablePortSecurity`, as CAPO 0.14 has it.
    pub disable_port_security: Option<bool>,
}

/// The server as last seen in the cloud.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerStatus {
    /// The state of each part, and `Ready` for the whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("type"))]
    pub conditions: Vec<Condition>,
    /// Whether the server has been ACTIVE. Once true, it stays true.
    #[serde(default)]
    pub ready: bool,
    /// The server's id.
    #[serde(rename = "instanceID")]
    pub instance_id: Option<String>,
    /// The server's status in Nova.
    pub instance_state: Option<String>,
    /// The server's addresses and name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<Address>,
    /// What was created for the server.
    pub resources: Option<ServerResources>,
}

/// What was created for a server.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerResources {
    /// Its ports, in the order of the spec.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ports: Vec<PortStatus>,
}

/// A port.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PortStatus {
    /// Its id.
    pub id: String,
}

impl ServerSpec {
    /// The same server, in the form that the server code takes.
    pub fn as_machine(&self) -> MachineSpec {
        let filter = self.flavor_id.is_none().then(|| NameFilter { name: self.flavor.clone() });
        let port = |ServerPort { port, disable_port_security }: &ServerPort| {
            let mut port = port.clone();
            port.options.enable_port_security =
                port.options.enable_port_security.or(disable_port_security.map(|off| !off));
            port
        };
        MachineSpec {
            fallback: None,
            provider_id: None,
            flavor: FlavorReference { id: self.flavor_id.clone(), filter },
            ports: self.ports.iter().map(port).collect(),
            identity_ref: Some(self.identity_ref.clone()),
            managed_server_group: None,
            options: self.options.clone(),
        }
    }
}

impl OpenStackServer {
    /// Whether CAPO made it for a machine or a bastion, whose own controller takes its place.
    pub fn is_delegate(&self) -> bool {
        ["OpenStackMachine", "OpenStackCluster"]
            .iter()
            .any(|kind| crate::capi::owner_in(&self.metadata, crate::GROUP, kind).is_some())
    }
}

impl Kind for OpenStackServer {
    const FINALIZER: Option<&str> = Some("openstackserver.infrastructure.cluster.x-k8s.io");
    type Status = ServerStatus;

    fn current_status(&self) -> Option<&ServerStatus> {
        self.status.as_ref()
    }

    fn is_externally_managed(&self) -> bool {
        self.is_delegate()
    }
}

impl Status for ServerStatus {
    has_conditions!();

    fn is_provisioned(&self) -> bool {
        self.ready
    }
}
