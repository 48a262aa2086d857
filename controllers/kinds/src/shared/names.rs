//! The names of a cluster's resources. They are CAPO's, so that either provider finds what the other made.

use capo_api::OpenStackCluster;
use capo_api::digest;
use capo_api::kind::Kind;
use capo_api::security::ManagedGroup;
use kube::ResourceExt;

/// Leaves room for the rest of a load balancer's name, and for those of its parts.
const ZONED_LIMIT: usize = 200;

/// Holds `<namespace>-<cluster>`.
pub struct Names(String);

impl Names {
    pub fn of(object: &OpenStackCluster) -> Self {
        Self(format!("{}-{}", object.namespace().unwrap_or_default(), object.cluster_name().unwrap_or_default()))
    }

    pub fn subnet(&self, index: usize) -> String {
        if index == 0 { self.network() } else { format!("{}-{index}", self.network()) }
    }

    /// Of the network, its first subnet and the router alike.
    pub fn network(&self) -> String {
        format!("k8s-clusterapi-cluster-{}", self.0)
    }

    fn in_zone(&self, zone: Option<&str>) -> String {
        zone.map_or(self.0.clone(), |zone| digest::fitted(format!("{}-{zone}", self.0), ZONED_LIMIT))
    }

    /// A single load balancer has no zone.
    pub fn load_balancer(&self, zone: Option<&str>) -> String {
        format!("k8s-clusterapi-cluster-{}-kubeapi", self.in_zone(zone))
    }

    /// CAPO has no such port, but clears away ports with this prefix when it deletes a cluster.
    pub fn vip_port(&self, zone: Option<&str>) -> String {
        format!("{}-kubeapi-vip", self.in_zone(zone))
    }

    /// Its index comes after this.
    pub fn etcd_port_prefix(&self) -> String {
        format!("{}-etcd-", self.0)
    }

    pub fn etcd_security_group(&self) -> String {
        format!("k8s-cluster-{}-secgroup-etcd", self.0)
    }

    pub fn security_group(&self, group: ManagedGroup) -> String {
        let role = match group {
            ManagedGroup::Bastion => "bastion",
            ManagedGroup::ControlPlane => "controlplane",
            ManagedGroup::Worker => "worker",
        };
        format!("k8s-cluster-{}-secgroup-{role}", self.0)
    }

    /// What CAPO writes on a floating IP that it allocated for this cluster.
    pub fn capo_description(&self) -> String {
        format!("Created by cluster-api-provider-openstack cluster {}", self.0)
    }
}
