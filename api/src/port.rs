//! A server's network ports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::reference::{NeutronFilter, PoolReference, Reference, SubnetFilter};
use crate::schema::{keyed_by, set};

/// A Neutron port to create for the server.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PortSpec {
    /// The port is named `<server>-<nameSuffix>`. The default is its place in the list, from 0.
    pub name_suffix: Option<String>,
    /// The port's network. The default is that of the subnets in `fixedIPs`, or else the cluster's.
    pub network: Option<Reference<NeutronFilter>>,
    /// The port's addresses. By default Neutron chooses.
    #[serde(rename = "fixedIPs")]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixed_ips: Vec<FixedIp>,
    /// A pool of any Cluster API IPAM provider, from which the port takes an address on its network.
    pub ip_pool_ref: Option<PoolReference>,
    /// Groups that take the place of the cluster's managed group on this port.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub security_groups: Vec<Reference<NeutronFilter>>,
    /// Tags for this port, beside the server's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub tags: Vec<String>,
    /// Text for the port's description. The owner mark follows it.
    pub description: Option<String>,
    /// Make the port a trunk's parent. The default is the server's `trunk`.
    pub trunk: Option<bool>,
    /// False creates the port switched off.
    pub admin_state_up: Option<bool>,
    /// The port's MAC address. By default Neutron chooses.
    pub mac_address: Option<String>,
    /// More addresses that the port may send from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allowed_address_pairs: Vec<AddressPair>,
    /// The host to bind the port to. Normally for administrators only.
    #[serde(rename = "hostID")]
    pub host_id: Option<String>,
    /// The kind of interface, such as `direct` for SR-IOV. The default is `normal`.
    pub vnic_type: Option<String>,
    /// Binding options. Normally for administrators only.
    pub profile: Option<BindingProfile>,
    /// False turns off security groups, address pairs and anti-spoofing. The default is the network's.
    pub enable_port_security: Option<bool>,
    /// Let a virtual function's link state follow that of its physical function.
    pub propagate_uplink_status: Option<bool>,
    /// More fields for Neutron's create request.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("name"))]
    pub value_specs: Vec<ValueSpec>,
}

/// An address that a port may use beside its own.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AddressPair {
    /// An address or a CIDR.
    #[schemars(length(min = 1))]
    pub ip_address: String,
    /// The default is the port's MAC address.
    pub mac_address: Option<String>,
}

/// Options for binding a port.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BindingProfile {
    /// Ask for Open vSwitch hardware offload.
    #[serde(rename = "ovsHWOffload")]
    pub ovs_hw_offload: Option<bool>,
    /// Make the virtual function a trusted one.
    #[serde(rename = "trustedVF")]
    pub trusted_vf: Option<bool>,
}

/// One more field for a request.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ValueSpec {
    /// Identifies the entry in this list.
    #[schemars(length(min = 1))]
    pub name: String,
    /// The field.
    #[schemars(length(min = 1))]
    pub key: String,
    /// Its value.
    #[schemars(length(min = 1))]
    pub value: String,
}

/// One address of a port.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FixedIp {
    /// The subnet to take the address from.
    pub subnet: Option<Reference<SubnetFilter>>,
    /// The address. By default Neutron chooses.
    pub ip_address: Option<String>,
}

impl PortSpec {
    pub fn name(&self, server: &str, index: usize) -> String {
        let suffix = crate::non_empty(&self.name_suffix).map_or(index.to_string(), String::from);
        crate::digest::fitted(format!("{server}-{suffix}"), crate::NAME_LIMIT)
    }
}
