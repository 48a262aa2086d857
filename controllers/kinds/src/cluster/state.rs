//! What a cluster keeps in its record, beside its resources.

use capo_runtime::record::{Digest, Entries, Field, Map, Record, Set};
use ipnet::IpNet;
use jiff::Timestamp;

pub struct State {
    /// The ranges that were carved for subnets, by their places in the spec.
    pub carved_ranges: Map<usize, IpNet>,
    /// The ids of those that were deleted for having failed to build.
    pub failed_load_balancers: Set,
    /// The zones that have or have had a load balancer. The single one, once there are zones, is the empty name.
    pub load_balancer_zones: Set,
    /// The address of each failed load balancer that is being mended, by its name.
    pub mending: Map<String, String>,
    /// When the attempts of the last hour were made, by `<name>/<what>/<id>`.
    pub mends: Map<String, Timestamp>,
    /// The endpoint's name, from before its record is made.
    pub dns_name: Field,
    /// The least TTL that Designate takes, if it has refused one of ours.
    pub least_ttl: Field,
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
    /// The ids of the workload's floating IPs, volumes and snapshots that the clean-up has left.
    pub kept: Set,
    /// The owner ids of the objects of this name whose resources it has adopted.
    pub earlier_owners: Set,
    /// The user that the cloud provider's application credential belongs to, from before it is made.
    pub credential_user: Field,
}

impl State {
    pub fn of(record: &Record) -> Self {
        Self {
            carved_ranges: record.map("cidr"),
            failed_load_balancers: record.set("failed-loadbalancer"),
            load_balancer_zones: record.set("loadbalancer-zone"),
            mending: record.map("mending-loadbalancer"),
            mends: record.map("mend"),
            dns_name: record.field("recordset", "kubeapi"),
            least_ttl: record.field("least-ttl", "kubeapi"),
            key_pair_name: record.field("keypair", "ssh"),
            bastion_settings: record.digest("bastion-settings"),
            provider_name: record.field("provider-name", "cluster"),
            provider_objects: record.entries("provider"),
            workload_objects: record.entries("workload"),
            service_security_groups: record.set("left-security_group"),
            kept: record.set("kept"),
            earlier_owners: record.set("earlier-owner"),
            credential_user: record.field("provider-credential", "user"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    /// As the release 256cdd5 stored them in the lab, by object.
    fn samples() -> serde_json::Map<String, Value> {
        serde_json::from_str(include_str!("released-records.json")).unwrap()
    }

    #[test]
    fn the_records_of_the_latest_release_are_read_and_written_back_whole() {
        for (name, sample) in samples() {
            let written = Record::parse(&sample.to_string()).unwrap().to_text();
            assert_eq!(serde_json::from_str::<Value>(&written).unwrap(), sample, "{name}");
        }
        let [by_hand, of_blueprint] = ["OpenStackCluster/c", "OpenStackCluster/demo"]
            .map(|name| State::of(&Record::parse(&samples()[name].to_string()).unwrap()));
        assert_eq!(by_hand.carved_ranges.get(&1), "10.6.0.64/26".parse().ok());
        assert_eq!(by_hand.dns_name.get().unwrap(), "api.upgrade-bcd5.test");
        assert_eq!(by_hand.key_pair_name.get().unwrap(), "upgrade-bcd5-c-eed9514b01f2e24e");
        assert!(by_hand.bastion_settings.differs_from(&Value::Null));
        assert_eq!(of_blueprint.provider_name.get().unwrap(), "upgrade-bcd5-demo-1992c633");
        assert!(of_blueprint.provider_objects.all().len() == 2 && !of_blueprint.workload_objects.is_empty());
    }
}
