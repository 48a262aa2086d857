//! A blueprint's objects. The same blueprint must give the same objects in every release, or clusters roll.

mod api_server;
mod autoscaler;
mod etcd;
mod helm;
mod kubeadm;
mod kubelet;
mod node;
mod patch;
mod pools;

use std::collections::BTreeSet;

use capo_api::blueprint::{BlueprintSpec, CONTROL_PLANE, PROTECTION_LABEL};
use capo_api::capi::CLUSTER_NAME_LABEL;
use capo_api::cluster::{ClusterSpec, DEFAULT_API_PORT};
use capo_api::cluster_status::ClusterStatus;
use capo_api::finding::Findings;
use capo_api::machine::MachineSpec;
use capo_api::{OpenStackCluster, non_empty, subnet, validate};
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::autoscaler::{autoscaler_image, autoscaler_name};
pub use self::etcd::{EtcdMember, EtcdServer};
pub use self::helm::{CHART_KIND, chart_name, cni_release};
pub use self::node::{KUBE_VIP_HOSTS, needs_hosts_file};
use self::patch::Patcher;
pub use self::pools::{AUTOSCALER_MAX, AUTOSCALER_MIN, RENEWAL_DAYS};
use crate::channel::Channel;
use crate::encryption::Keys;
use crate::text::without_empties;

/// The label by which a blueprint's ClusterResourceSet finds its Cluster.
const BLUEPRINT_LABEL: &str = "capo-rs.cluster.x-k8s.io/blueprint";

/// What the objects depend on, and a spec leaves to the cloud or to the running cluster.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub endpoint: Option<String>,
    pub virtual_ip: Option<String>,
    pub subnets: Vec<String>,
    /// Those of a managed etcd.
    pub etcd_addresses: Vec<String>,
    /// The running control plane has no hosts file for kube-vip, and to add one would roll it.
    pub omits_hosts_file: bool,
    /// The running control plane pulls CoreDNS from kubeadm's own path below `imageRepository`, and so it stays.
    pub omits_dns_repository: bool,
    /// The pools whose Nodes may be not Ready only because no CNI plugin has reached them.
    pub without_cni: BTreeSet<String>,
    /// Those of the API servers, where the cluster is not a new one.
    pub keys: Option<Keys>,
    /// The Machines that the autoscaler may choose to remove.
    pub scaled_machines: Vec<String>,
    /// That of the oldest control-plane machine. An add-on must not be newer.
    pub running_version: Option<String>,
}

impl Facts {
    /// What the spec settles, and what `live` has found out.
    pub fn new(spec: &ClusterSpec, live: Option<&OpenStackCluster>) -> Self {
        let status: Option<&ClusterStatus> = live.and_then(|live| live.status.as_ref());
        let address = if spec.wants_floating_ip() { spec.floating_ip() } else { spec.fixed_ip() };
        let endpoint = spec.endpoint_host().or(spec.dns().map(|dns| dns.name.as_str())).or(address);
        let virtual_ip =
            spec.fixed_ip().or(status.and_then(|status| Some(status.virtual_ip.as_ref()?.address.as_str())));
        let found = status.and_then(|status| status.network.as_ref()).into_iter().flat_map(|network| &network.subnets);
        let recorded = |index| found.clone().nth(index).map(|subnet| subnet.cidr.clone());
        let managed =
            subnet::ranges(&spec.managed_subnets, non_empty(&spec.network_cidr), recorded).unwrap_or_default();
        Self {
            endpoint: endpoint.or(live.and_then(|live| live.spec.endpoint_host())).map(String::from),
            virtual_ip: virtual_ip.map(String::from),
            etcd_addresses: status.map(ClusterStatus::etcd_addresses).unwrap_or_default(),
            subnets: match managed.is_empty() {
                true => found.map(|subnet| subnet.cidr.clone()).collect(),
                false => managed.iter().map(ToString::to_string).collect(),
            },
            ..Self::default()
        }
    }

    /// Stand-ins, for checking a blueprint before its cluster exists.
    pub fn assumed() -> Self {
        Self {
            endpoint: Some("192.0.2.1".into()),
            virtual_ip: Some("192.0.2.1".into()),
            subnets: vec!["192.0.2.0/24".into()],
            etcd_addresses: vec!["192.0.2.2".into()],
            ..Self::default()
        }
    }

    /// Why the pools cannot be rendered yet.
    pub fn lack(&self, spec: &BlueprintSpec) -> Option<&'static str> {
        if spec.infrastructure.has_virtual_ip() && self.virtual_ip.is_none() {
            return Some(
                "spec.infrastructure.apiServer.fixedIP: kube-vip needs the virtual IP, which the cloud has yet to choose",
            );
        }
        if spec.etcd.is_some() && self.etcd_addresses.is_empty() {
            return Some("spec.etcd: the control plane needs etcd's addresses, which the cloud has yet to choose");
        }
        (spec.proxy.is_some() && (self.endpoint.is_none() || self.subnets.is_empty())).then_some(
            "spec.proxy: the no-proxy list needs the endpoint and the subnets, which the cloud has yet to give",
        )
    }
}

/// The control plane or a worker group.
#[derive(Debug)]
pub struct Pool {
    pub name: String,
    /// Of its part of the blueprint.
    pub path: String,
    /// The OpenStackMachineTemplate, and for workers the KubeadmConfigTemplate.
    pub templates: Vec<Value>,
    /// The KubeadmControlPlane, or the MachineDeployments.
    pub owners: Vec<Value>,
    pub health_check: Option<Value>,
}

#[derive(Debug)]
pub struct Rendered {
    pub cluster: Value,
    pub infrastructure: Value,
    pub resource_set: Option<Value>,
    pub repair: Option<Value>,
    /// The control plane first.
    pub pools: Vec<Pool>,
    /// The controller makes one OpenStackServer of it for each member.
    pub etcd: Option<Box<EtcdServer>>,
    /// Those of its add-ons' objects that are in the management cluster.
    pub addons: Vec<Value>,
    /// What its patches do that is hardly meant.
    pub mistakes: Findings,
}

impl Pool {
    /// Its machines' spec, as patched.
    pub fn machine(&self) -> Option<MachineSpec> {
        MachineSpec::deserialize(&self.templates.first()?["spec"]["template"]["spec"]).ok()
    }

    pub fn version(&self) -> Option<&str> {
        let spec = &self.owners.first()?["spec"];
        spec["version"].as_str().or(spec["template"]["spec"]["version"].as_str())
    }

    /// Each after those that it refers to.
    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.templates.iter().chain(&self.owners).chain(&self.health_check)
    }
}

impl Rendered {
    pub fn objects_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let pools = self
            .pools
            .iter_mut()
            .flat_map(|it| it.templates.iter_mut().chain(&mut it.owners).chain(&mut it.health_check));
        [&mut self.cluster, &mut self.infrastructure]
            .into_iter()
            .chain(&mut self.resource_set)
            .chain(&mut self.repair)
            .chain(pools)
            .chain(&mut self.addons)
    }

    pub fn deployments(&self) -> impl Iterator<Item = &Value> {
        self.pools.iter().skip(1).flat_map(|pool| &pool.owners)
    }

    pub fn deployments_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.pools.iter_mut().skip(1).flat_map(|pool| &mut pool.owners)
    }

    /// Those that are no pool's, in the order in which they are applied.
    pub fn common(&self) -> impl Iterator<Item = &Value> {
        [&self.infrastructure, &self.cluster].into_iter().chain(&self.resource_set).chain(&self.repair)
    }

    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        let common = [&self.cluster, &self.infrastructure].into_iter().chain(self.common().skip(2));
        common.chain(self.pools.iter().flat_map(Pool::objects)).chain(&self.addons)
    }
}

const REPAIR_TEMPLATE: &str = "OpenStackRemediationTemplate";

/// What all parts of one rendering share.
struct Renderer<'a> {
    name: &'a str,
    spec: &'a BlueprintSpec,
    infrastructure: ClusterSpec,
    facts: &'a Facts,
    channel: Option<&'a Channel>,
    patcher: Patcher<'a>,
}

/// The objects have no namespace: they go beside the blueprint. With no `channel`, a pool that needs one gets no image.
pub fn render(
    name: &str,
    spec: &BlueprintSpec,
    facts: &Facts,
    channel: Option<&Channel>,
) -> Result<Rendered, Findings> {
    validate::blueprint(name, spec)?;
    let mut renderer = Renderer {
        name,
        spec,
        infrastructure: spec.cluster_spec(),
        facts,
        channel,
        patcher: Patcher::new(&spec.patches),
    };
    if let Some((provider, channel)) = renderer.infrastructure.cloud_provider.as_mut().zip(channel) {
        for (minor, tag) in &channel.cloud_provider_tags {
            provider.image_tags.get_or_insert_default().entry(minor.clone()).or_insert(tag.clone());
        }
    }
    let infrastructure = json!(renderer.infrastructure);
    let mut rendered = Rendered {
        cluster: renderer.cluster(),
        infrastructure: renderer.object("OpenStackCluster", name, None, infrastructure),
        resource_set: renderer.resource_set(),
        repair: renderer.repair(),
        pools: vec![renderer.control_plane()],
        etcd: renderer.etcd().map(Box::new),
        addons: [renderer.charts(), renderer.autoscaler()].concat(),
        mistakes: Findings::default(),
    };
    rendered.pools.extend(spec.workers.iter().enumerate().map(|(index, group)| renderer.workers(index, group)));
    let protected = ["Cluster", "OpenStackCluster", "KubeadmControlPlane"];
    for object in
        rendered.objects_mut().filter(|it| spec.is_protected() && protected.iter().any(|kind| it["kind"] == *kind))
    {
        object["metadata"]["labels"][PROTECTION_LABEL] = "true".into();
    }
    renderer.patcher.finish().map(|mistakes| Rendered { mistakes, ..rendered })
}

/// Of a kind that a blueprint generates.
pub fn api_version(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "Cluster" | "MachineDeployment" | "MachineHealthCheck" => "cluster.x-k8s.io/v1beta2",
        "KubeadmControlPlane" => "controlplane.cluster.x-k8s.io/v1beta2",
        "KubeadmConfigTemplate" => "bootstrap.cluster.x-k8s.io/v1beta2",
        "ClusterResourceSet" => "addons.cluster.x-k8s.io/v1beta2",
        "OpenStackCluster" | "OpenStackMachineTemplate" => "infrastructure.cluster.x-k8s.io/v1beta2",
        REPAIR_TEMPLATE => "infrastructure.cluster.x-k8s.io/v1alpha1",
        CHART_KIND => "addons.cluster.x-k8s.io/v1alpha1",
        "Role" => "rbac.authorization.k8s.io/v1",
        "Deployment" | "RoleBinding" | "ServiceAccount" => crate::workload::api_version(kind)?,
        _ => return None,
    })
}

fn reference(kind: &str, name: impl Into<Value>) -> Value {
    json!({"apiGroup": api_version(kind).and_then(|text| text.split('/').next()), "kind": kind, "name": name.into()})
}

impl Renderer<'_> {
    fn bare(&self, kind: &str, name: &str, spec: Value) -> Value {
        json!({"apiVersion": api_version(kind), "kind": kind, "metadata": {"name": name, "labels": {CLUSTER_NAME_LABEL: self.name}}, "spec": spec})
    }

    fn object(&mut self, kind: &str, name: &str, pool: Option<&str>, spec: Value) -> Value {
        let object = self.bare(kind, name, spec);
        self.patcher.apply(object, pool)
    }

    /// `None` for the usual one.
    fn api_port(&self) -> Option<i32> {
        Some(self.infrastructure.api_port()).filter(|port| *port != DEFAULT_API_PORT)
    }

    fn cluster(&mut self) -> Value {
        let (spec, name) = (self.spec, self.name);
        let network = json!({
            "pods": {"cidrBlocks": spec.pods()},
            "services": {"cidrBlocks": spec.services()},
            "serviceDomain": spec.service_domain(),
            "apiServerPort": self.api_port(),
        });
        let fields = json!({
            "clusterNetwork": network,
            "infrastructureRef": reference("OpenStackCluster", name),
            "controlPlaneRef": reference("KubeadmControlPlane", format!("{name}-{CONTROL_PLANE}")),
        });
        let mut cluster = self.bare("Cluster", name, without_empties(fields));
        cluster["metadata"]["labels"][BLUEPRINT_LABEL] = name.into();
        self.patcher.apply(cluster, None)
    }

    fn repair(&self) -> Option<Value> {
        let fields = json!({"template": {"spec": self.spec.repair.as_ref()?}});
        Some(self.bare(REPAIR_TEMPLATE, &format!("{}-repair", self.name), fields))
    }

    fn resource_set(&mut self) -> Option<Value> {
        let selector = json!({"matchLabels": {BLUEPRINT_LABEL: self.name}});
        let fields = json!({"clusterSelector": selector, "strategy": "Reconcile", "resources": self.spec.manifests});
        (!self.spec.manifests.is_empty())
            .then(|| self.object("ClusterResourceSet", &format!("{}-manifests", self.name), None, fields))
    }
}
