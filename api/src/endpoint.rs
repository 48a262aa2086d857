//! How the Kubernetes API is reached.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::load_balancer::LoadBalancerSpec;
use crate::schema::{not_empty, yes};

/// A DNS record in Designate.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dns {
    /// The endpoint's host name, in lower case.
    #[schemars(length(min = 1, max = 253))]
    pub name: String,
    /// The zone's name or id. The default is the project's longest zone that the name is in.
    #[schemars(length(min = 1))]
    pub zone: Option<String>,
    /// Seconds for which resolvers may keep the address. The default is 60.
    #[schemars(range(min = 1))]
    pub ttl: Option<i32>,
    /// Stands in until the address is known, so that no resolver remembers the name as missing. The default is 203.0.113.123.
    pub placeholder: Option<String>,
}

/// The way to the Kubernetes API.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ApiServer {
    /// Put an Octavia load balancer in front of the control plane.
    pub managed_load_balancer: Option<LoadBalancerSpec>,
    /// Reserve an address that the control-plane machines may pass between them, as kube-vip does. It needs no Octavia.
    #[serde(rename = "virtualIP")]
    pub virtual_ip: Option<Switch>,
    /// Publish a name for the endpoint, and keep its record in Designate.
    pub dns: Option<Dns>,
    /// Give the endpoint a floating IP. The default is true.
    #[serde(rename = "enableFloatingIP")]
    pub enable_floating_ip: Option<bool>,
    /// The floating IP to use. One that exists already is kept when the cluster is deleted.
    #[serde(rename = "floatingIP")]
    pub floating_ip: Option<String>,
    /// The load balancer's own address, or the virtual IP. With neither and no floating IP it is the endpoint, which you serve.
    #[serde(rename = "fixedIP")]
    pub fixed_ip: Option<String>,
    /// The API's port, on the load balancer and on the machines. The default is 6443.
    #[schemars(range(min = 0, max = 65535))]
    pub port: Option<i32>,
}

/// A host and a port.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = not_empty)]
pub struct Endpoint {
    /// An address or a DNS name.
    #[schemars(length(min = 1, max = 512))]
    pub host: Option<String>,
    /// A TCP port.
    #[schemars(range(min = 1, max = 65535))]
    pub port: Option<i32>,
}

/// Something that is on once it is there: `{}` is enough.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Switch {
    /// False is the same as leaving it out.
    #[serde(default = "yes")]
    pub enabled: bool,
}
