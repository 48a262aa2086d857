//! What an OpenStackCluster reports.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::condition::{Condition, Initialization};
use crate::kind::{Status, has_conditions};
use crate::machine::GroupPolicy;
use crate::schema::{keyed_by, set};

/// The cluster as last seen in the cloud.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterStatus {
    /// The state of each part, and `Ready` for the whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("type"))]
    pub conditions: Vec<Condition>,
    /// Read by Cluster API.
    pub initialization: Option<Initialization>,
    /// How its machines are, and what was done about it.
    pub health: Option<crate::remediation::Health>,
    /// The machines' network.
    pub network: Option<NetworkStatus>,
    /// The network that floating IPs come from.
    pub external_network: Option<Named>,
    /// The router between the two.
    pub router: Option<RouterStatus>,
    /// The control plane's managed group.
    pub control_plane_security_group: Option<GroupStatus>,
    /// The workers' managed group.
    pub worker_security_group: Option<GroupStatus>,
    /// The bastion's managed group.
    pub bastion_security_group: Option<GroupStatus>,
    /// The bastion's server.
    pub bastion: Option<BastionStatus>,
    /// The API's single load balancer.
    pub api_server_managed_load_balancer: Option<LoadBalancerStatus>,
    /// The API's load balancers in `availabilityZoneSubnets`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("availabilityZone"))]
    pub api_server_load_balancers: Vec<ZoneLoadBalancerStatus>,
    /// The API's virtual IP.
    #[serde(rename = "virtualIP")]
    pub virtual_ip: Option<VirtualIpStatus>,
    /// The ports for the servers of an etcd cluster.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub etcd_ports: Vec<EtcdPortStatus>,
    /// The address that the endpoint's DNS record holds. Several have commas between them.
    pub dns_address: Option<String>,
    /// What the OpenStackRegion made for the cluster.
    pub credentials: Option<CredentialsStatus>,
    /// The name by which the cloud controller manager and the CSI driver mark what they create.
    pub cloud_provider_name: Option<String>,
    /// The managed key pair.
    pub ssh_key: Option<SshKeyStatus>,
    /// The managed server groups.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub server_groups: Vec<ServerGroupStatus>,
    /// Nova's available zones, by name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("name"))]
    pub failure_domains: Vec<FailureDomain>,
}

impl ClusterStatus {
    /// Each with its zone. The single one has none.
    pub fn load_balancers(&self) -> impl Iterator<Item = (Option<&str>, &LoadBalancerStatus)> {
        let zoned = self.api_server_load_balancers.iter().map(|it| (Some(&*it.availability_zone), &it.load_balancer));
        self.api_server_managed_load_balancer.iter().map(|it| (None, it)).chain(zoned)
    }

    pub fn load_balancer(&self, zone: Option<&str>) -> Option<&LoadBalancerStatus> {
        Some(self.load_balancers().find(|(other, _)| *other == zone)?.1)
    }

    pub fn set_load_balancer(&mut self, zone: Option<&str>, status: Option<LoadBalancerStatus>) {
        let Some(zone) = zone else { return self.api_server_managed_load_balancer = status };
        let all = &mut self.api_server_load_balancers;
        all.retain(|it| it.availability_zone != zone);
        all.extend(
            status.map(|load_balancer| ZoneLoadBalancerStatus { availability_zone: zone.into(), load_balancer }),
        );
        all.sort_by(|a, b| a.availability_zone.cmp(&b.availability_zone));
    }

    pub fn etcd_addresses(&self) -> Vec<String> {
        self.etcd_ports.iter().map(|port| port.address.clone()).collect()
    }

    /// The id of a pool's managed server group.
    pub fn server_group(&self, pool: &str, policy: GroupPolicy) -> Option<&str> {
        Some(&self.server_groups.iter().find(|group| group.pool == pool && group.policy == policy)?.id)
    }
}

/// A resource in the cloud.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Named {
    /// Its id.
    pub id: String,
    /// Its name.
    #[serde(default)]
    #[schemars(!default)]
    pub name: String,
    /// Its tags.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub tags: Vec<String>,
}

/// A network and the subnets that the cluster uses.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NetworkStatus {
    #[serde(flatten)]
    pub named: Named,
    /// The subnets.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subnets: Vec<SubnetStatus>,
}

/// A subnet.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SubnetStatus {
    #[serde(flatten)]
    pub named: Named,
    /// Its address range.
    pub cidr: String,
    /// The zone that it serves, if it serves only one.
    pub failure_domain: Option<String>,
}

/// A reserved address.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VirtualIpStatus {
    /// The port that holds it.
    #[serde(rename = "portID")]
    pub port_id: String,
    /// The address, on the cluster's network.
    pub address: String,
    /// The floating IP that leads to it.
    #[serde(rename = "floatingIP")]
    pub floating_ip: Option<String>,
}

/// A cluster's own project and credential.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CredentialsStatus {
    /// The project.
    #[serde(rename = "projectID")]
    pub project_id: String,
    /// The user.
    #[serde(rename = "userID")]
    pub user_id: String,
    /// The Secret that holds the `clouds.yaml`.
    pub secret_name: String,
    /// The application credential in it.
    #[serde(rename = "applicationCredentialID")]
    pub application_credential_id: String,
    /// When that was issued.
    pub issued_at: String,
}

/// A generated key pair.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SshKeyStatus {
    /// Its name in Nova.
    pub name: String,
    /// The Secret with `ssh-privatekey` and `ssh-publickey`.
    pub secret_name: String,
}

/// A managed server group.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerGroupStatus {
    /// Its id.
    pub id: String,
    /// Whose it is: `control-plane`, `md-<MachineDeployment>`, `ms-<MachineSet>`, or `machines` for the rest.
    pub pool: String,
    /// Its policy.
    pub policy: GroupPolicy,
}

/// A router.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RouterStatus {
    #[serde(flatten)]
    pub named: Named,
    /// Its addresses on the external network.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub ips: Vec<String>,
}

/// A security group.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GroupStatus {
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
}

/// A load balancer.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LoadBalancerStatus {
    #[serde(flatten)]
    pub named: Named,
    /// Its Octavia provider.
    pub provider: Option<String>,
    /// Its floating IP, if it has one.
    pub ip: Option<String>,
    /// Its address on its own network.
    #[serde(rename = "internalIP")]
    pub internal_ip: Option<String>,
    /// Who may connect, with the cluster's own addresses. Empty means anyone.
    #[serde(rename = "allowedCIDRs")]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub allowed_cidrs: Vec<String>,
}

/// One zone's load balancer.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ZoneLoadBalancerStatus {
    /// The zone.
    pub availability_zone: String,
    #[serde(flatten)]
    pub load_balancer: LoadBalancerStatus,
}

/// A bastion.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BastionStatus {
    /// Its server's id.
    pub id: Option<String>,
    /// Its server's name.
    pub name: Option<String>,
    /// Its server's status in Nova.
    pub state: Option<String>,
    /// Its key pair.
    pub ssh_key_name: Option<String>,
    /// Its fixed address.
    pub ip: Option<String>,
    /// Its floating IP.
    #[serde(rename = "floatingIP")]
    pub floating_ip: Option<String>,
}

/// A zone in which machines can run.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FailureDomain {
    /// The zone's name.
    #[schemars(length(min = 1, max = 256))]
    pub name: String,
    /// Whether control-plane machines may run there.
    pub control_plane: Option<bool>,
    /// Free-form notes, from whoever manages the cluster externally.
    pub attributes: Option<BTreeMap<String, String>>,
}

impl Status for ClusterStatus {
    has_conditions!();

    fn is_provisioned(&self) -> bool {
        self.initialization == Initialization::DONE
    }
}

/// A port that outlasts the servers that have it in turn.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EtcdPortStatus {
    /// Its id.
    pub id: String,
    /// Its address.
    pub address: String,
    /// The zone for its servers.
    pub failure_domain: Option<String>,
}
