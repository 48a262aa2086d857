//! A server's network ports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::reference::{NeutronFilter, Reference, SubnetFilter};
use crate::schema::set;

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
    /// Groups that take the place of the cluster's managed group on this port.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub security_groups: Vec<Reference<NeutronFilter>>,
    /// Tags for this port, beside the server's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub tags: Vec<String>,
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
        match crate::given(&self.name_suffix) {
            Some(suffix) => format!("{server}-{suffix}"),
            None => format!("{server}-{index}"),
        }
    }
}
