//! What a blueprint means where it is silent. A change here rolls or alters running clusters.

use super::addons::{Autoscaler, Chart, CniAddon, MetricsServer};
use super::etcd::{ENDPOINTS, ETCD_POOL, client_url};
use super::kubelet::Kubelet;
use super::pool::{Pool, Workers};
use super::{BlueprintSpec, CONTROL_PLANE, Cni};
use crate::cloud_provider::CloudProvider;
use crate::cluster::{ClusterSpec, EtcdInfrastructure};
use crate::egress::Destination;
use crate::load_balancer::LoadBalancerSpec;
use crate::machine::{MachineSpec, ManagedServerGroup};
use crate::non_empty;
use crate::security::{EtherType, ManagedGroup, SecurityGroupRule};
use crate::storage::{BlockDevice, Storage, StorageKind};
use crate::subnet::ManagedSubnet;

/// The tags of the disks that are mounted at `/var/lib/<tag>`.
const ETCD_DISK: &str = "etcd";
pub const CONTAINERD_DISK: &str = "containerd";

/// Each plugin's traffic between nodes: a name, a protocol, and a port if it has ports.
fn traffic(cni: Cni) -> &'static [(&'static str, &'static str, Option<i32>)] {
    match cni {
        Cni::Calico => &[
            ("bgp", "tcp", Some(179)),
            ("ip-in-ip", "4", None),
            ("vxlan", "udp", Some(4789)),
            ("typha", "tcp", Some(5473)),
        ],
        Cni::Cilium => &[
            ("vxlan", "udp", Some(8472)),
            ("health", "tcp", Some(4240)),
            ("hubble", "tcp", Some(4244)),
            ("wireguard", "udp", Some(51871)),
            ("ping", "icmp", None),
        ],
        Cni::Flannel => &[("vxlan", "udp", Some(8472))],
        Cni::None => &[],
    }
}

impl BlueprintSpec {
    pub fn pods(&self) -> Vec<String> {
        let given = self.network.as_ref().map(|network| network.pods.clone());
        given.filter(|ranges| !ranges.is_empty()).unwrap_or_else(|| vec!["192.168.0.0/16".into()])
    }

    pub fn services(&self) -> Vec<String> {
        let given = self.network.as_ref().map(|network| network.services.clone());
        given.filter(|ranges| !ranges.is_empty()).unwrap_or_else(|| vec!["10.96.0.0/12".into()])
    }

    pub fn service_domain(&self) -> &str {
        self.network.as_ref().and_then(|network| non_empty(&network.service_domain)).unwrap_or("cluster.local")
    }

    pub fn cni_addon(&self) -> Option<&CniAddon> {
        self.addons.as_ref()?.cni.as_ref()
    }

    pub fn metrics_server(&self) -> Option<&MetricsServer> {
        self.addons.as_ref()?.metrics_server.as_ref()
    }

    pub fn autoscaler(&self) -> Option<&Autoscaler> {
        self.addons.as_ref()?.autoscaler.as_ref()
    }

    pub fn charts(&self) -> &[Chart] {
        self.addons.as_ref().map_or(&[], |addons| &addons.charts)
    }

    pub fn updates_itself(&self) -> bool {
        self.maintenance.as_ref().is_some_and(|it| it.auto_update == Some(true))
    }

    /// Whether etcd runs on the control plane's machines.
    pub fn has_stacked_etcd(&self) -> bool {
        self.etcd.is_none() && self.external_etcd.is_none()
    }

    /// `None` for a stacked etcd. `addresses` are those of a managed one.
    pub fn etcd_endpoints(&self, addresses: &[String]) -> Option<Vec<String>> {
        let managed = self.etcd.as_ref().map(|_| addresses.iter().take(ENDPOINTS).map(|it| client_url(it)).collect());
        managed.or(self.external_etcd.as_ref().map(|etcd| etcd.endpoints.clone()))
    }

    pub fn is_protected(&self) -> bool {
        self.deletion_protection == Some(true)
    }

    pub fn kubelet_of(&self, pool: &Pool) -> Kubelet {
        Kubelet::merged(self.kubelet.as_ref(), pool.kubelet.as_ref())
    }

    /// The volumes that a pool's machines mount.
    pub fn disks(&self, name: &str, pool: &Pool) -> Vec<BlockDevice> {
        let etcd = self.control_plane.etcd_volume.as_ref().filter(|_| name == CONTROL_PLANE);
        let all = [(ETCD_DISK, etcd), (CONTAINERD_DISK, pool.containerd_volume.as_ref())];
        let disks = all.into_iter().filter_map(|(tag, given)| {
            let storage = Storage { kind: StorageKind::Volume, volume: Some(given?.volume.clone()) };
            Some(BlockDevice { name: tag.into(), size_gib: given?.size_gib, storage })
        });
        disks.collect()
    }

    /// What `network.cni` says, which installs nothing.
    pub fn named_cni(&self) -> Option<Cni> {
        self.network.as_ref()?.cni
    }

    pub fn control_plane_replicas(&self) -> i32 {
        self.control_plane.pool.replicas.unwrap_or(1)
    }

    pub fn version_of<'a>(&'a self, group: &'a Workers) -> &'a str {
        non_empty(&group.version).unwrap_or(&self.version)
    }

    /// Each pool with its name, its path and its version.
    pub fn pools(&self) -> impl Iterator<Item = (&str, String, &Pool, &str)> {
        let workers = self.workers.iter().enumerate();
        let workers = workers
            .map(|(index, it)| (it.name.as_str(), format!("spec.workers[{index}]"), &it.pool, self.version_of(it)));
        [(CONTROL_PLANE, "spec.controlPlane".into(), &self.control_plane.pool, self.version.as_str())]
            .into_iter()
            .chain(workers)
    }

    /// The OpenStackCluster's spec.
    pub fn cluster_spec(&self) -> ClusterSpec {
        let mut spec = self.infrastructure.clone();
        if !spec.has_managed_network() && spec.network.is_none() && spec.subnets.is_empty() {
            let cidr = non_empty(&spec.network_cidr).is_none().then(|| "10.6.0.0/20".into());
            spec.managed_subnets.push(ManagedSubnet { cidr, ..ManagedSubnet::default() });
        }
        if !spec.has_virtual_ip() {
            let load_balancer = LoadBalancerSpec { enabled: true, ..LoadBalancerSpec::default() };
            spec.api_server.get_or_insert_default().managed_load_balancer.get_or_insert(load_balancer);
        }
        if let Some(etcd) = &self.etcd {
            let machine = self.machine_spec(ETCD_POOL, &Pool { machine: etcd.machine.clone(), ..Pool::default() });
            spec.etcd = Some(EtcdInfrastructure { managed_server_group: machine.managed_server_group });
        }
        let provider = spec.cloud_provider.get_or_insert_with(CloudProvider::default);
        provider.image_repository = provider.image_repository.take().or(self.image_repository.clone());
        provider.proxy = provider.proxy.take().or(self.proxy.clone());
        if spec.has_port_security() {
            let has_ipv6 = self.pods().iter().any(|range| range.contains(':'));
            let egress = if spec.restricts_egress() { self.destinations() } else { Vec::new() };
            let rules = &mut spec.managed_security_groups.get_or_insert_default().cluster_nodes_security_group_rules;
            // One of the user's with the same name wins.
            let ours = self.cni_rules(has_ipv6).chain(egress.iter().filter_map(Destination::rule));
            let ours: Vec<_> = ours.filter(|rule| rules.iter().all(|it| it.name != rule.name)).collect();
            rules.extend(ours);
        }
        spec
    }

    /// What the spec tells the machines to reach outside the cluster.
    pub fn destinations(&self) -> Vec<Destination> {
        let mut urls: Vec<(String, &String)> = Vec::new();
        let mirrors = self.registry_mirrors.iter().enumerate();
        urls.extend(mirrors.map(|(index, it)| (format!("spec.registryMirrors[{index}].endpoint"), &it.endpoint)));
        let etcd = self.external_etcd.iter().flat_map(|it| &it.endpoints).enumerate();
        urls.extend(etcd.map(|(index, url)| (format!("spec.externalEtcd.endpoints[{index}]"), url)));
        let issuers = self.control_plane.oidc.iter().flat_map(|it| &it.issuers).enumerate();
        urls.extend(issuers.map(|(index, it)| (format!("spec.controlPlane.oidc.issuers[{index}].url"), &it.url)));
        urls.extend(
            self.backup.iter().flat_map(|it| &it.s3).map(|it| ("spec.backup.s3.endpoint".into(), &it.endpoint)),
        );
        let mut all = Vec::from_iter(urls.into_iter().filter_map(|(field, url)| Destination::of_url(field, url)));
        let registry = non_empty(&self.image_repository).map(|it| format!("https://{it}"));
        all.extend(registry.and_then(|url| Destination::of_url("spec.imageRepository", &url)));
        all.extend(self.proxy.iter().flat_map(|proxy| Destination::of_proxy("spec.proxy", proxy)));
        let servers = self.ntp_servers.iter().enumerate();
        all.extend(
            servers.map(|(index, host)| Destination::new(format!("spec.ntpServers[{index}]"), host, "udp", 123)),
        );
        all
    }

    fn cni_rules(&self, has_ipv6: bool) -> impl Iterator<Item = SecurityGroupRule> {
        let cni = self.named_cni().or(self.cni_addon().map(CniAddon::plugin)).unwrap_or_default();
        let nodes = [ManagedGroup::ControlPlane, ManagedGroup::Worker];
        let families = [Some((EtherType::IPv4, "")), has_ipv6.then_some((EtherType::IPv6, "-ipv6"))];
        families.into_iter().flatten().flat_map(move |(family, suffix)| {
            traffic(cni).iter().map(move |(name, protocol, port)| SecurityGroupRule {
                ether_type: Some(family),
                protocol: Some((*protocol).into()),
                port_range_min: *port,
                port_range_max: *port,
                ..SecurityGroupRule::new(&format!("{cni:?}-{name}{suffix}").to_lowercase(), None, &nodes)
            })
        })
    }

    /// A pool's machine, but for an image from the channel.
    pub fn machine_spec(&self, name: &str, pool: &Pool) -> MachineSpec {
        let mut spec = pool.machine.clone();
        spec.options.additional_block_devices.extend(self.disks(name, pool));
        let hinted = spec.scheduler_hint_additional_properties.iter().any(|hint| hint.name == "group");
        // A machine with credentials of its own may be in another project than the cluster's groups.
        if self.server_groups != Some(false) && spec.server_group.is_none() && !hinted && spec.identity_ref.is_none() {
            spec.managed_server_group.get_or_insert_with(ManagedServerGroup::default);
        }
        spec
    }
}
