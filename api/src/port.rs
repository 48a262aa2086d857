//! A server's network ports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::reference::{NeutronFilter, PoolReference, QosPolicyFilter, Reference, SubnetFilter};
use crate::schema::{keyed_by, set};

/// A Neutron port to create for the server.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PortSpec {
    #[serde(flatten)]
    pub options: PortOptions,
    /// A pool of any Cluster API IPAM provider, from which the port takes an address on its network.
    pub ip_pool_ref: Option<PoolReference>,
    /// Make the port a trunk's parent. The default is the server's `trunk`.
    pub trunk: Option<bool>,
    /// Ports whose traffic goes through this one with a VLAN tag. They need `trunk`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64))]
    pub subports: Vec<Subport>,
}

/// A port on a trunk.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Subport {
    /// The VLAN id that the server sees.
    #[serde(rename = "segmentationID")]
    #[schemars(range(min = 1, max = 4094))]
    pub segmentation_id: i32,
    /// The kind of tag. Neutron has only `vlan`, which is the default.
    pub segmentation_type: Option<SegmentationType>,
    #[serde(flatten)]
    pub options: PortOptions,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SegmentationType {
    #[default]
    Vlan,
}

// What a port and a subport have in common.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PortOptions {
    /// The end of its name. The default is a port's place in the list, from 0, and a subport's VLAN id.
    pub name_suffix: Option<String>,
    /// The port's network. The default is that of the subnets in `fixedIPs`, or else the cluster's.
    pub network: Option<Reference<NeutronFilter>>,
    /// The port's addresses. By default Neutron chooses.
    #[serde(rename = "fixedIPs")]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixed_ips: Vec<FixedIp>,
    /// The QoS policy for its traffic. The default is the network's.
    pub qos_policy: Option<Reference<QosPolicyFilter>>,
    /// Groups that take the place of the cluster's managed group on this port.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub security_groups: Vec<Reference<NeutronFilter>>,
    /// Tags for this port, beside the server's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub tags: Vec<String>,
    /// Text for the port's description. The owner mark follows it.
    pub description: Option<String>,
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

impl PortOptions {
    fn name(&self, parent: &str, default: impl ToString) -> String {
        let suffix = crate::non_empty(&self.name_suffix).map_or(default.to_string(), String::from);
        crate::digest::fitted(format!("{parent}-{suffix}"), crate::NAME_LIMIT)
    }
}

/// A port or a subport, in its place in a server's spec.
pub struct Placed<'a> {
    pub field: String,
    pub name: String,
    pub options: &'a PortOptions,
}

impl PortSpec {
    /// The port itself, as the one at `index`.
    pub fn placed(&self, server: &str, index: usize) -> Placed<'_> {
        Placed { field: format!("spec.ports[{index}]"), name: self.options.name(server, index), options: &self.options }
    }

    pub fn placed_subports(
        &self,
        server: &str,
        index: usize,
    ) -> impl Iterator<Item = (Placed<'_>, &Subport)> + use<'_> {
        let parent = self.placed(server, index);
        self.subports.iter().enumerate().map(move |(index, it)| {
            let name = it.options.name(&parent.name, it.segmentation_id);
            (Placed { field: format!("{}.subports[{index}]", parent.field), name, options: &it.options }, it)
        })
    }
}

/// Each port, followed by its subports.
pub fn all<'a>(ports: &'a [PortSpec], server: &str) -> Vec<Placed<'a>> {
    let with_subports = |(index, port): (usize, &'a PortSpec)| {
        [port.placed(server, index)].into_iter().chain(port.placed_subports(server, index).map(|(placed, _)| placed))
    };
    ports.iter().enumerate().flat_map(with_subports).collect()
}
