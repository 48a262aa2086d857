//! Networks and what is attached to them.

use serde::{Deserialize, Serialize};

use crate::catalog::Service;
use crate::request::Collection;
use crate::resource::{or_default, resource};

const fn collection(path: &'static str, singular: &'static str, plural: &'static str) -> Collection {
    Collection::new(Service::Network, path, singular, plural)
}

pub const NETWORKS: Collection = collection("networks", "network", "networks");
pub const SUBNETS: Collection = collection("subnets", "subnet", "subnets");
pub const ROUTERS: Collection = collection("routers", "router", "routers");
pub const PORTS: Collection = collection("ports", "port", "ports");
pub const TRUNKS: Collection = collection("trunks", "trunk", "trunks");
pub const FLOATING_IPS: Collection = collection("floatingips", "floatingip", "floatingips");
pub const SECURITY_GROUPS: Collection = collection("security-groups", "security_group", "security_groups");
pub const RULES: Collection = collection("security-group-rules", "security_group_rule", "security_group_rules");
pub const QOS_POLICIES: Collection = collection("qos/policies", "QoS policy", "policies");
pub const EXTENSIONS: Collection = collection("extensions", "extension", "extensions");

/// How the names of the ports that Octavia makes begin.
const LOAD_BALANCER_PORTS: [&str; 2] = ["octavia-lb-", "ovn-lb-vip-"];

/// What Neutron's and Octavia's resources have in common.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
pub struct Common {
    pub id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    #[serde(default, deserialize_with = "or_default")]
    pub description: String,
    #[serde(default, deserialize_with = "or_default")]
    pub tags: Vec<String>,
}

/// Lets `network.id` stand for `network.common.id`.
macro_rules! has_common {
    ($($name:ty),*) => {$(
        impl std::ops::Deref for $name {
            type Target = $crate::neutron::Common;

            fn deref(&self) -> &Self::Target {
                &self.common
            }
        }
    )*};
}
pub(crate) use has_common;

has_common!(Network, Subnet, Router, Port, Trunk, FloatingIp, SecurityGroup);
resource!(Trunk, TRUNKS);
resource!(Network, NETWORKS);
resource!(Subnet, SUBNETS);
resource!(Router, ROUTERS);
resource!(Port, PORTS);
resource!(FloatingIp, FLOATING_IPS);
resource!(SecurityGroup, SECURITY_GROUPS);

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
pub struct Network {
    #[serde(flatten)]
    pub common: Common,
    pub project_id: Option<String>,
    pub port_security_enabled: Option<bool>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Subnet {
    #[serde(flatten)]
    pub common: Common,
    pub network_id: String,
    pub cidr: String,
    #[serde(default, deserialize_with = "or_default")]
    pub dns_nameservers: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Router {
    #[serde(flatten)]
    pub common: Common,
    pub external_gateway_info: Option<Gateway>,
    #[serde(default, deserialize_with = "or_default")]
    pub routes: Vec<Route>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Route {
    pub destination: String,
    pub nexthop: String,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Gateway {
    pub network_id: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub external_fixed_ips: Vec<FixedIp>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct FixedIp {
    pub subnet_id: String,
    pub ip_address: String,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Port {
    #[serde(flatten)]
    pub common: Common,
    pub network_id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub device_id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub device_owner: String,
    #[serde(default, deserialize_with = "or_default")]
    pub fixed_ips: Vec<FixedIp>,
    #[serde(default, deserialize_with = "or_default")]
    pub allowed_address_pairs: Vec<AddressPair>,
    #[serde(default, deserialize_with = "or_default")]
    pub security_groups: Vec<String>,
    pub port_security_enabled: Option<bool>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct AddressPair {
    pub ip_address: String,
    pub mac_address: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Trunk {
    #[serde(flatten)]
    pub common: Common,
    pub port_id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub sub_ports: Vec<Subport>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Subport {
    pub port_id: String,
    pub segmentation_type: String,
    pub segmentation_id: i32,
}

impl Port {
    /// Plain, distributed and highly available routers each have their own word for it.
    pub fn is_router_interface(&self) -> bool {
        let owners = ["router_interface", "router_interface_distributed", "ha_router_replicated_interface"];
        self.device_owner.strip_prefix("network:").is_some_and(|owner| owners.contains(&owner))
    }

    /// Whether Neutron made it for a network's or a router's own use.
    pub fn is_neutron_s(&self) -> bool {
        let owners = ["dhcp", "distributed", "router_gateway", "router_centralized_snat", "routed"];
        self.device_owner.strip_prefix("network:").is_some_and(|owner| owners.contains(&owner))
    }

    pub fn is_server_s(&self) -> bool {
        self.device_owner.starts_with("compute:")
    }

    /// Whether it holds a load balancer's address.
    pub fn is_load_balancer_s(&self) -> bool {
        self.device_id.starts_with("lb-") || LOAD_BALANCER_PORTS.iter().any(|it| self.name.starts_with(it))
    }

    /// The load balancer whose address Octavia made it for.
    pub fn made_for_load_balancer(&self) -> Option<&str> {
        let is_id = |text: &&str| text.len() == 36 && text.chars().all(|it| it.is_ascii_hexdigit() || it == '-');
        LOAD_BALANCER_PORTS.iter().find_map(|it| self.name.strip_prefix(it)).filter(is_id)
    }

    pub fn is_on(&self, subnet_id: &str) -> bool {
        self.fixed_ips.iter().any(|fixed| fixed.subnet_id == subnet_id)
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct FloatingIp {
    #[serde(flatten)]
    pub common: Common,
    pub floating_ip_address: String,
    pub port_id: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct SecurityGroup {
    #[serde(flatten)]
    pub common: Common,
    #[serde(default, deserialize_with = "or_default")]
    pub security_group_rules: Vec<Rule>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
pub struct Rule {
    #[serde(default)]
    pub id: String,
    pub direction: String,
    pub ethertype: String,
    pub protocol: Option<String>,
    pub port_range_min: Option<i32>,
    pub port_range_max: Option<i32>,
    pub remote_group_id: Option<String>,
    pub remote_address_group_id: Option<String>,
    pub remote_ip_prefix: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Extension {
    pub alias: String,
}

/// As in `ingress tcp 22 from 192.0.2.0/24`.
impl std::fmt::Display for Rule {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let ports = match (self.port_range_min, self.port_range_max) {
            (Some(least), Some(most)) if least != most => format!(" {least}-{most}"),
            (least, _) => least.map(|port| format!(" {port}")).unwrap_or_default(),
        };
        let group =
            self.remote_group_id.as_ref().or(self.remote_address_group_id.as_ref()).map(|id| format!("group {id}"));
        let remote = group.or(self.remote_ip_prefix.clone()).unwrap_or(format!("any {} address", self.ethertype));
        let (protocol, way) =
            (self.protocol.as_deref().unwrap_or("all"), if self.direction == "egress" { "to" } else { "from" });
        write!(output, "{} {protocol}{ports} {way} {remote}", self.direction)
    }
}
