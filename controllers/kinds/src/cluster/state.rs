//! What a cluster keeps in its record, beside its resources.

use capo_runtime::record::{Digest, Entries, Field, Map, Record, Set};
use ipnet::IpNet;

pub struct State {
    /// The ranges that were carved for subnets, by their places in the spec.
    pub carved_ranges: Map<usize, IpNet>,
    /// The ids of those that were deleted for having failed to build.
    pub failed_load_balancers: Set,
    /// The endpoint's name, from before its record is made.
    pub dns_name: Field,
    /// The managed key pair's name, from before it is made.
    pub key_pair_name: Field,
    /// What the running bastion was made from.
    pub bastion_settings: Digest,
    /// The name that the workload's load balancers and volumes carry.
    pub provider_name: Field,
    /// The cloud provider's objects in the management cluster.
    pub provider_objects: Entries,
    /// And those in the workload cluster.
    pub workload_objects: Entries,
    /// The ids of the groups of Services whose load balancers are going.
    pub service_security_groups: Set,
}

impl State {
    pub fn of(record: &Record) -> Self {
        Self {
            carved_ranges: record.map("cidr"),
            failed_load_balancers: record.set("failed-loadbalancer"),
            dns_name: record.field("recordset", "kubeapi"),
            key_pair_name: record.field("keypair", "ssh"),
            bastion_settings: record.digest("bastion-settings"),
            provider_name: record.field("provider-name", "cluster"),
            provider_objects: record.entries("provider"),
            workload_objects: record.entries("workload"),
            service_security_groups: record.set("left-security_group"),
        }
    }
}
