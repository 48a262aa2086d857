//! A blueprint's etcd, on machines of its own.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::machine::MachineSpec;

/// On the OpenStackServers of a managed etcd. Its value is their [`Members::token`].
pub const ETCD_LABEL: &str = "capo-rs.cluster.x-k8s.io/etcd";
/// What its server group is called among the pools.
pub const ETCD_POOL: &str = "etcd";
/// For five members, and one more while they are replaced.
pub const ADDRESSES: usize = 6;
/// The API servers know only the first ones, so that scaling does not roll them. Every quorum has one of these.
pub const ENDPOINTS: usize = 3;

/// Machines for etcd alone, which the provider makes and keeps.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Etcd {
    /// 3, the default, or 5.
    pub replicas: Option<i32>,
    /// An OpenStackMachine's spec. Its image needs cloud-init, containerd and kubeadm, as a node's has.
    pub machine: MachineSpec,
    /// etcd's container image. The default is the one that the machine's kubeadm would take.
    pub image: Option<String>,
}

impl Etcd {
    pub fn size(&self) -> usize {
        if self.replicas == Some(5) { 5 } else { 3 }
    }
}

/// One member of a managed etcd.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MemberStatus {
    /// That of its OpenStackServer too.
    pub name: String,
    /// Its successor has the same.
    pub address: String,
    /// Whether it votes, and can read from a quorum.
    pub healthy: bool,
}

/// The stored state of a managed etcd.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Members {
    /// Tells this etcd cluster from the one before a restore.
    pub token: String,
    /// Whether it may hold data. From then on only a restore starts it anew.
    pub is_in_use: bool,
    /// In the order of the addresses.
    pub current: Vec<Member>,
    /// The names of those that may still have to leave.
    pub retired: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    /// A digest of what its server is made from.
    pub settings: String,
    /// Whether it starts the etcd cluster, and does not join it.
    pub is_initial: bool,
    pub stage: Stage,
    pub unhealthy_since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, PartialOrd, Serialize)]
pub enum Stage {
    #[default]
    Planned,
    /// Its server is never made a second time, since that would have its name and none of its data.
    Created,
    Joined,
}

pub fn client_url(address: &str) -> String {
    format!("https://{}:2379", host(address))
}

pub fn peer_url(address: &str) -> String {
    format!("https://{}:2380", host(address))
}

fn host(address: &str) -> String {
    if address.contains(':') { format!("[{address}]") } else { address.into() }
}
