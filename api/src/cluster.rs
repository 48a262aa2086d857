//! OpenStackCluster: the network, security groups and API endpoint of a cluster.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::capi;
use crate::cloud_provider::CloudProvider;
use crate::cluster_status::ClusterStatus;
use crate::endpoint::{ApiServer, Dns, Endpoint, Switch};
use crate::identity::{IdentityKind, IdentityRef};
use crate::kind::Kind;
use crate::lifecycle::{Lifecycle, Policy, Type};
use crate::load_balancer::LoadBalancerSpec;
use crate::machine::MachineSpec;
use crate::reference::{NeutronFilter, Reference, SubnetFilter};
use crate::schema::{rule, set, yes};
use crate::security::ManagedSecurityGroups;
use crate::subnet::ManagedSubnet;

pub const DEFAULT_API_PORT: i32 = 6443;

/// What the cluster needs in OpenStack, apart from its machines.
#[skip_serializing_none]
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta2",
    kind = "OpenStackCluster",
    doc = "The network, security groups and API endpoint of a Cluster API cluster on OpenStack.",
    namespaced,
    status = "ClusterStatus",
    shortname = "osc",
    category = "cluster-api",
    derive = "PartialEq"
)]
#[schemars(transform = rule(
    "!has(self.enableExternalNetwork) || self.enableExternalNetwork || \
     (has(self.apiServer) && has(self.apiServer.enableFloatingIP) && !self.apiServer.enableFloatingIP)",
    "with enableExternalNetwork: false, apiServer.enableFloatingIP must be false too",
))]
#[schemars(transform = rule(
    "!has(self.enableExternalNetwork) || self.enableExternalNetwork || !has(self.bastion) || !has(self.bastion.floatingIP)",
    "with enableExternalNetwork: false, the bastion can have no floatingIP",
))]
pub struct ClusterSpec {
    /// The credentials for the cluster and its machines.
    pub identity_ref: IdentityRef,
    /// Create a network with these subnets, and a router: for each address family one subnet, or one for each zone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 16))]
    pub managed_subnets: Vec<ManagedSubnet>,
    /// The range from which managed subnets that have no `cidr` get theirs.
    #[serde(rename = "networkCIDR")]
    pub network_cidr: Option<String>,
    /// Settings for the network that `managedSubnets` creates.
    pub managed_network: Option<ManagedNetwork>,
    /// Settings for the router that `managedSubnets` creates.
    pub managed_router: Option<ManagedRouter>,
    /// An existing network to use in place of `managedSubnets`.
    pub network: Option<Reference<NeutronFilter>>,
    /// Existing subnets of one network to use. The default is every subnet of `network`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subnets: Vec<Reference<SubnetFilter>>,
    /// The one subnet for new machines' default ports and for a new load balancer's address.
    pub primary_subnet: Option<Reference<SubnetFilter>>,
    /// An existing router. A managed subnet is attached to it, and no router is created.
    pub router: Option<Reference<NeutronFilter>>,
    /// The network for the router's gateway and floating IPs. The default is the only external network.
    pub external_network: Option<Reference<NeutronFilter>>,
    /// False uses no external network, and so creates no router or floating IP. The default is true.
    pub enable_external_network: Option<bool>,
    /// Create security groups for the machines. `{}` is enough.
    pub managed_security_groups: Option<ManagedSecurityGroups>,
    /// How the Kubernetes API is reached.
    pub api_server: Option<ApiServer>,
    /// The Kubernetes API's address. It is filled in when left out, and can be set only once.
    pub control_plane_endpoint: Option<Endpoint>,
    /// The zones in which control-plane machines may run. The default is all of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub control_plane_availability_zones: Vec<String>,
    /// Offer no zone to the control plane, so that Nova chooses.
    pub control_plane_omit_availability_zone: Option<bool>,
    /// Tags for the cluster's resources and its machines' servers and ports.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub tags: Vec<String>,
    /// Generate a key pair for the machines that name none. It is in the Secret `<this object's name>-ssh-key`.
    #[serde(rename = "managedSSHKey")]
    pub managed_ssh_key: Option<Switch>,
    /// Keep addresses and a security group for the servers of an etcd cluster. A blueprint sets this.
    pub etcd: Option<EtcdInfrastructure>,
    /// Write `cloud.conf`, and run the cloud controller manager with it. `{}` is enough.
    pub cloud_provider: Option<CloudProvider>,
    /// For each type of resource, whether to sync it, only check it, or ignore it. The default is to sync all.
    pub lifecycle: Option<Lifecycle>,
    /// What is deleted, with the cluster, of the load balancers and volumes that its workload made.
    pub cleanup: Option<crate::cleanup::Cleanup>,
    /// A server through which to reach the machines by SSH.
    pub bastion: Option<Bastion>,
}

/// The managed network's settings.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule("has(self.mtu) || has(self.enablePortSecurity)", "set mtu or enablePortSecurity"))]
pub struct ManagedNetwork {
    /// The largest packet, in bytes. By default Neutron chooses.
    pub mtu: Option<i32>,
    /// False turns off security groups and anti-spoofing on its ports. The default is true.
    pub enable_port_security: Option<bool>,
}

/// The managed router's settings.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule("has(self.externalIPs)", "set externalIPs"))]
pub struct ManagedRouter {
    /// Its addresses on the external network. Choosing them is normally left to administrators.
    #[serde(rename = "externalIPs")]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(min = 1))]
    pub external_ips: Vec<ExternalIp>,
}

/// One address of a router.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExternalIp {
    /// A subnet of the external network.
    pub subnet: Reference<SubnetFilter>,
    /// The address. By default Neutron chooses.
    #[serde(rename = "fixedIP")]
    pub fixed_ip: Option<String>,
}

/// The bastion. A change to its server's settings replaces the server and keeps the floating IP.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule("!self.enabled || has(self.spec)", "an enabled bastion needs a spec"))]
pub struct Bastion {
    /// False deletes the bastion.
    #[serde(default = "yes")]
    pub enabled: bool,
    /// Its server. It always uses the cluster's credentials.
    pub spec: Option<MachineSpec>,
    /// Who may reach it by SSH, under managed security groups. The default is anyone.
    #[serde(rename = "allowedCIDRs")]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub allowed_cidrs: Vec<String>,
    /// Its zone. By default Nova chooses.
    pub availability_zone: Option<String>,
    /// The floating IP to use. By default one is allocated.
    #[serde(rename = "floatingIP")]
    #[schemars(extend("format" = "ipv4"))]
    pub floating_ip: Option<String>,
}

impl OpenStackCluster {
    /// The credentials that the cluster and its machines use. A region's are in a Secret that we write.
    pub fn identity(&self) -> IdentityRef {
        let given = self.spec.identity_ref.clone();
        if given.kind != IdentityKind::Region {
            return given;
        }
        IdentityRef {
            kind: IdentityKind::Secret,
            name: format!("{}-credentials", self.metadata.name.as_deref().unwrap_or_default()),
            cloud_name: if given.cloud_name.is_empty() { "openstack".into() } else { given.cloud_name },
            region: None,
        }
    }
}

/// What the servers of an etcd cluster need.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EtcdInfrastructure {
    /// A server group for them.
    pub managed_server_group: Option<crate::machine::ManagedServerGroup>,
}

impl ClusterSpec {
    /// The OpenStackRegion that the credentials come from.
    pub fn region(&self) -> Option<&str> {
        (self.identity_ref.kind == IdentityKind::Region).then_some(&self.identity_ref.name)
    }

    pub fn cloud_provider(&self) -> Option<&CloudProvider> {
        self.cloud_provider.as_ref().filter(|provider| provider.enabled)
    }

    pub fn policy(&self, kind: Type) -> Policy {
        self.lifecycle.as_ref().map_or(Policy::Sync, |lifecycle| lifecycle.policy(kind))
    }

    pub fn has_managed_ssh_key(&self) -> bool {
        self.managed_ssh_key.as_ref().is_some_and(|key| key.enabled)
    }

    pub fn has_virtual_ip(&self) -> bool {
        self.api_server.as_ref().and_then(|api| api.virtual_ip.as_ref()).is_some_and(|address| address.enabled)
    }

    /// Whether the endpoint has a port of its own, and not a machine's.
    pub fn has_endpoint_port(&self) -> bool {
        self.load_balancer().is_some() || self.has_virtual_ip()
    }

    pub fn dns(&self) -> Option<&Dns> {
        self.api_server.as_ref()?.dns.as_ref()
    }

    pub fn load_balancer(&self) -> Option<&LoadBalancerSpec> {
        self.api_server.as_ref()?.managed_load_balancer.as_ref().filter(|load_balancer| load_balancer.enabled)
    }

    pub fn restricts_egress(&self) -> bool {
        self.managed_security_groups.as_ref().is_some_and(ManagedSecurityGroups::restricts_egress)
    }

    /// The bastion and its server, if there is to be one.
    pub fn bastion(&self) -> Option<(&Bastion, &MachineSpec)> {
        let bastion = self.bastion.as_ref().filter(|bastion| bastion.enabled)?;
        Some((bastion, bastion.spec.as_ref()?))
    }

    pub fn has_managed_network(&self) -> bool {
        !self.managed_subnets.is_empty()
    }

    /// False only for a managed network that has it turned off.
    pub fn has_port_security(&self) -> bool {
        let chosen = self.managed_network.as_ref().and_then(|network| network.enable_port_security);
        !self.has_managed_network() || chosen.unwrap_or(true)
    }

    /// The API's port, then the additional ones.
    pub fn balanced_ports(&self) -> Vec<i32> {
        let additional = self.load_balancer().into_iter().flat_map(|load_balancer| &load_balancer.additional_ports);
        [self.api_port()].into_iter().chain(additional.copied().filter(|port| *port != self.api_port())).collect()
    }

    pub fn wants_floating_ip(&self) -> bool {
        self.api_server.as_ref().and_then(|api| api.enable_floating_ip).unwrap_or(true)
    }

    pub fn floating_ip(&self) -> Option<&str> {
        crate::non_empty(&self.api_server.as_ref()?.floating_ip)
    }

    pub fn fixed_ip(&self) -> Option<&str> {
        crate::non_empty(&self.api_server.as_ref()?.fixed_ip)
    }

    pub fn endpoint_host(&self) -> Option<&str> {
        crate::non_empty(&self.control_plane_endpoint.as_ref()?.host)
    }

    pub fn api_port(&self) -> i32 {
        let published = self.control_plane_endpoint.as_ref().and_then(|endpoint| endpoint.port);
        let asked = self.api_server.as_ref().and_then(|api| api.port);
        [published, asked].into_iter().flatten().find(|port| *port > 0).unwrap_or(DEFAULT_API_PORT)
    }
}

impl Kind for OpenStackCluster {
    const FINALIZER: Option<&str> = Some("openstackcluster.infrastructure.cluster.x-k8s.io");
    type Status = ClusterStatus;

    fn current_status(&self) -> Option<&ClusterStatus> {
        self.status.as_ref()
    }

    fn cluster_name(&self) -> Option<&str> {
        capi::owner(&self.metadata, "Cluster").or(capi::label(&self.metadata, capi::CLUSTER_NAME_LABEL))
    }

    fn is_externally_managed(&self) -> bool {
        capi::annotation(&self.metadata, capi::MANAGED_BY_ANNOTATION).is_some()
    }
}
