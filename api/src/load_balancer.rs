//! The API's load balancer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::reference::{NeutronFilter, Reference, SubnetFilter};
use crate::schema::{keyed_by, set, yes};

pub const FIELD: &str = "spec.apiServer.managedLoadBalancer";
/// The provider that has one algorithm and no allow-lists, and that keeps a client's address.
pub const OVN: &str = "ovn";

/// An Octavia load balancer.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LoadBalancerSpec {
    /// False is the same as leaving the load balancer out.
    #[serde(default = "yes")]
    pub enabled: bool,
    /// More TCP ports to forward to the control plane.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub additional_ports: Vec<i32>,
    /// Who may connect. The cluster's subnets, router and bastion are added. The default is anyone.
    #[serde(rename = "allowedCIDRs")]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub allowed_cidrs: Vec<String>,
    /// The health check's timing.
    pub monitor: Option<MonitorSpec>,
    /// An Octavia provider, such as `amphora` or `ovn`. The default is the cloud's.
    pub provider: Option<String>,
    /// The name of an Octavia flavor.
    pub flavor: Option<String>,
    /// The name of an Octavia availability zone.
    pub availability_zone: Option<String>,
    /// The network for the load balancer's address. The default is the cluster's.
    pub network: Option<Reference<NeutronFilter>>,
    /// The first of these is the subnet for the load balancer's address.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subnets: Vec<Reference<SubnetFilter>>,
    /// A load balancer in each of these zones, in place of a single one. The endpoint must be a DNS name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("availabilityZone"), length(max = 8))]
    pub availability_zone_subnets: Vec<ZoneSubnet>,
    /// Let each zone's load balancer send traffic to the machines of the other zones too. The default is false.
    #[serde(rename = "allowCrossAZLoadBalancerMembers")]
    pub allow_cross_az_members: Option<bool>,
}

/// The place of one zone's load balancer.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ZoneSubnet {
    /// The name of an Octavia availability zone. Its members are the machines in Nova's zone of that name.
    #[schemars(length(min = 1, max = 255))]
    pub availability_zone: String,
    /// The subnet for its address. The default is the zone's managed subnet, or else that of a single load balancer.
    pub subnet: Option<Reference<SubnetFilter>>,
}

impl LoadBalancerSpec {
    pub fn zones(&self) -> Vec<&str> {
        self.availability_zone_subnets.iter().map(|it| it.availability_zone.as_str()).collect()
    }

    /// Whether its address may be elsewhere than on the cluster's subnets.
    pub fn names_its_subnet(&self) -> bool {
        self.network.is_some()
            || !self.subnets.is_empty()
            || self.availability_zone_subnets.iter().any(|it| it.subnet.is_some())
    }

    /// Whether the load balancer of `zone` is to have a machine in `machine_zone`. One whose zone has none is in them all.
    pub fn has_member(&self, zone: Option<&str>, machine_zone: Option<&str>) -> bool {
        self.allow_cross_az_members == Some(true)
            || zone.is_none()
            || zone == machine_zone
            || machine_zone.is_none_or(|it| !self.zones().contains(&it))
    }
}

/// The timing of a TCP health check. Zero stands for the default.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MonitorSpec {
    /// Seconds between checks. The default is 10.
    #[schemars(range(min = 0))]
    pub delay: Option<i32>,
    /// Seconds to wait for an answer. The default is 5.
    #[schemars(range(min = 0))]
    pub timeout: Option<i32>,
    /// Good checks before a member gets traffic. The default is 5.
    #[schemars(range(min = 0, max = 10))]
    pub max_retries: Option<i32>,
    /// Failed checks before it gets none. The default is 3.
    #[schemars(range(min = 1, max = 10))]
    pub max_retries_down: Option<i32>,
}
