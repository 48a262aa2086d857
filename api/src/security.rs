//! The security groups that a cluster manages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::schema::{keyed_by, set};

/// A group each for the control plane, the workers and the bastion. Rules that are not built in or listed here are removed.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ManagedSecurityGroups {
    /// Admit all traffic between the cluster's machines.
    #[serde(default)]
    pub allow_all_in_cluster_traffic: bool,
    /// False lets the machines reach only what the cluster needs, and what your own egress rules allow. The default is true.
    pub allow_all_outbound_traffic: Option<bool>,
    /// More rules for the control plane's and the workers' groups.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("name"))]
    pub cluster_nodes_security_group_rules: Vec<SecurityGroupRule>,
    /// More rules for the control plane's group.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("name"))]
    pub control_plane_nodes_security_group_rules: Vec<SecurityGroupRule>,
    /// More rules for the workers' group.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("name"))]
    pub worker_nodes_security_group_rules: Vec<SecurityGroupRule>,
}

impl ManagedSecurityGroups {
    pub fn restricts_egress(&self) -> bool {
        self.allow_all_outbound_traffic == Some(false)
    }
}

/// A rule. It has at most one kind of remote; with none, it covers every address.
#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SecurityGroupRule {
    /// Identifies the rule in this list.
    #[schemars(length(min = 1))]
    pub name: String,
    /// Stored on the rule when it is created.
    pub description: Option<String>,
    /// Whether the rule covers incoming or outgoing traffic.
    pub direction: Direction,
    /// The address family. The default is that of `remoteIPPrefix`, or else IPv4.
    pub ether_type: Option<EtherType>,
    /// An IP protocol's name or number. The default is every protocol.
    pub protocol: Option<String>,
    /// The first port, or the ICMP type.
    pub port_range_min: Option<i32>,
    /// The last port, or the ICMP code.
    pub port_range_max: Option<i32>,
    /// The id of a group whose members are the remote side.
    #[serde(rename = "remoteGroupID")]
    pub remote_group_id: Option<String>,
    /// The remote side as a CIDR or an address.
    #[serde(rename = "remoteIPPrefix")]
    pub remote_ip_prefix: Option<String>,
    /// The cluster's own groups whose members are the remote side.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub remote_managed_groups: Vec<ManagedGroup>,
}

impl SecurityGroupRule {
    /// An ingress rule. `traffic` is a protocol, with its first and last port.
    pub fn new(name: &str, traffic: Option<(&str, (i32, i32))>, remotes: &[ManagedGroup]) -> Self {
        Self {
            name: name.into(),
            description: None,
            direction: Direction::Ingress,
            ether_type: None,
            protocol: traffic.map(|(protocol, _)| protocol.into()),
            port_range_min: traffic.map(|(_, ports)| ports.0),
            port_range_max: traffic.map(|(_, ports)| ports.1),
            remote_group_id: None,
            remote_ip_prefix: None,
            remote_managed_groups: remotes.to_vec(),
        }
    }

    pub fn egress(self) -> Self {
        Self { direction: Direction::Egress, ..self }
    }

    pub fn with_prefix(self, prefix: &str) -> Self {
        Self { remote_ip_prefix: Some(prefix.into()), ..self }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Ingress,
    Egress,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
pub enum EtherType {
    IPv4,
    IPv6,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ManagedGroup {
    Bastion,
    ControlPlane,
    Worker,
}
