//! OpenStackServer, and the settings that it shares with a machine.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::condition::Condition;
use crate::identity::IdentityRef;
use crate::machine::{Address, MachineSpec};
use crate::port::PortSpec;
use crate::reference::{FlavorReference, ImageReference, LocalReference, NameFilter, NeutronFilter, Reference};
use crate::schema::{keyed_by, rule, set};
use crate::storage::{BlockDevice, RootVolume};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerOptions {
    /// The image that the server boots.
    pub image: ImageReference,
    /// A Nova key pair of the credential's user, to install on the server.
    pub ssh_key_name: Option<String>,
    /// More groups for every port. A filter may match several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub security_groups: Vec<Reference<NeutronFilter>>,
    /// Make every port a trunk's parent, unless the port says otherwise.
    pub trunk: Option<bool>,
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
    /// Boot from a Cinder volume, which is deleted with the server.
    pub root_volume: Option<RootVolume>,
    /// More disks, which are deleted with the server.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("name"))]
    pub additional_block_devices: Vec<BlockDevice>,
    /// An existing Nova server group to join.
    pub server_group: Option<Reference<NameFilter>>,
    /// More hints for Nova's scheduler.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("name"))]
    pub scheduler_hint_additional_properties: Vec<SchedulerHint>,
    /// A pool from which the server gets a floating IP, normally an OpenStackFloatingIPPool.
    #[serde(rename = "floatingIPPoolRef")]
    pub floating_ip_pool_ref: Option<PoolReference>,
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

/// One hint for Nova's scheduler.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SchedulerHint {
    /// The hint's name.
    #[schemars(length(min = 1))]
    pub name: String,
    /// Its value.
    pub value: HintValue,
}

/// A value of one of three types.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(
    "has(self.bool) == (self.type == 'Bool') && has(self.number) == (self.type == 'Number') && \
     has(self.string) == (self.type == 'String')",
    "set the one field that type names",
))]
pub struct HintValue {
    /// Which field is set.
    #[serde(rename = "type")]
    pub kind: HintKind,
    /// For type `Bool`.
    pub bool: Option<bool>,
    /// For type `Number`.
    pub number: Option<i32>,
    /// For type `String`.
    #[schemars(length(min = 1, max = 255))]
    pub string: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum HintKind {
    Bool,
    #[default]
    String,
    Number,
}

/// An address pool in this namespace.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-map-type" = "atomic"))]
pub struct PoolReference {
    /// The pool's API group. The default is that of this object.
    pub api_group: Option<String>,
    /// The pool's kind.
    pub kind: String,
    /// The pool's name.
    pub name: String,
}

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
        let port = |ServerPort { port, disable_port_security }: &ServerPort| PortSpec {
            enable_port_security: port.enable_port_security.or(disable_port_security.map(|off| !off)),
            ..port.clone()
        };
        MachineSpec {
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
