//! Load balancers and their parts.

use serde::{Deserialize, Serialize};

use crate::catalog::Service;
use crate::neutron::{Common, has_common};
use crate::request::Collection;
use crate::resource::{Resource, or_default};

const fn collection(path: &'static str, singular: &'static str, plural: &'static str) -> Collection {
    Collection::new(Service::LoadBalancer, path, singular, plural)
}

pub const LOAD_BALANCERS: Collection = collection("lbaas/loadbalancers", "loadbalancer", "loadbalancers");
pub const LISTENERS: Collection = collection("lbaas/listeners", "listener", "listeners");
pub const POOLS: Collection = collection("lbaas/pools", "pool", "pools");
pub const MONITORS: Collection = collection("lbaas/healthmonitors", "healthmonitor", "healthmonitors");
pub const FLAVORS: Collection = collection("lbaas/flavors", "loadbalancer_flavor", "flavors");
pub const ZONES: Collection = collection("lbaas/availabilityzones", "availability_zone", "availability_zones");
pub const PROVIDERS: Collection = collection("lbaas/providers", "provider", "providers");
/// Members live below a pool: add its id and `members` to the path.
pub const MEMBERS: Collection = collection("lbaas/pools", "member", "members");

has_common!(LoadBalancer, Listener, Pool, Member, Monitor);

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
pub struct LoadBalancer {
    #[serde(flatten)]
    pub common: Common,
    pub provisioning_status: String,
    #[serde(default, deserialize_with = "or_default")]
    pub provider: String,
    #[serde(default, deserialize_with = "or_default")]
    pub vip_address: String,
    #[serde(default, deserialize_with = "or_default")]
    pub vip_port_id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub vip_network_id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub vip_subnet_id: String,
    pub admin_state_up: Option<bool>,
    /// It moves with each change to a part too.
    pub updated_at: Option<String>,
}

impl Resource for LoadBalancer {
    const COLLECTION: Collection = LOAD_BALANCERS;
    const OBSERVED: bool = true;

    fn id(&self) -> &str {
        &self.id
    }

    fn transition(&self) -> Option<&'static str> {
        match self.provisioning_status.as_str() {
            "PENDING_CREATE" => Some("create"),
            "PENDING_DELETE" => Some("delete"),
            other => other.starts_with("PENDING").then_some("change"),
        }
    }

    fn is_gone(&self) -> bool {
        self.provisioning_status == "DELETED"
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Provider {
    pub name: String,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Zone {
    pub name: String,
    pub enabled: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
pub struct Listener {
    #[serde(flatten)]
    pub common: Common,
    pub protocol_port: i32,
    pub admin_state_up: Option<bool>,
    pub default_pool_id: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub allowed_cidrs: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
pub struct Pool {
    #[serde(flatten)]
    pub common: Common,
    pub admin_state_up: Option<bool>,
    pub provisioning_status: Option<String>,
    pub lb_algorithm: Option<String>,
    pub healthmonitor_id: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
pub struct Monitor {
    #[serde(flatten)]
    pub common: Common,
    #[serde(flatten)]
    pub timing: Timing,
    pub admin_state_up: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Timing {
    pub delay: i32,
    pub timeout: i32,
    pub max_retries: i32,
    pub max_retries_down: i32,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
pub struct Member {
    #[serde(flatten)]
    pub common: Common,
    pub address: String,
    pub admin_state_up: Option<bool>,
    pub weight: Option<i32>,
    pub backup: Option<bool>,
    pub protocol_port: i32,
    pub provisioning_status: String,
}
