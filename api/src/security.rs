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
