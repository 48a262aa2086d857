//! The flags that shape a new cluster, and what they come to in this cloud.

use std::net::IpAddr;

use anyhow::{Context as _, Result, anyhow, bail};
use capo_api::region::{Catalogue, Flavor, Image};
use capo_api::syntax::prefix;
use capo_api::version;
use capo_cloud::Project;
use capo_cloud::neutron::{NETWORKS, Network, SUBNETS, Subnet};
use ipnet::{IpNet, Ipv6Net};
use serde_json::{Value, json};

use crate::dns_servers;
use crate::ip_family::{IpFamily, SUBNET};

/// Room for the system's own Pods.
const MEMORY_MIB: i64 = 4096;
/// The size of image-builder's images.
const DISK_GIB: i64 = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub(super) enum Topology {
    /// The API has a floating IP
    #[default]
    Public,
    /// The API has only an address on the cluster's network
    Private,
}

#[derive(Debug, clap::Args)]
pub struct Choices {
    /// The cluster's name
    pub name: String,
    /// An OpenStackRegion that gives the cluster its project, in place of your own credentials
    #[arg(long, value_name = "NAME", conflicts_with_all = ["network", "ssh_key"])]
    pub region: Option<String>,
    /// By default the newest that an image has in its property `k8s`
    #[arg(long, value_name = "VERSION")]
    pub(super) kubernetes_version: Option<String>,
    /// An image's name or id; by default the newest for the version
    #[arg(long)]
    pub(super) image: Option<String>,
    #[arg(long, default_value_t = 3, value_name = "N")]
    pub(super) control_plane_count: u16,
    /// By default one for each zone, and at least 2
    #[arg(long, value_name = "N")]
    pub(super) worker_count: Option<u16>,
    /// By default the smallest with 2 vCPUs, 4 GiB and a 20 GiB disk
    #[arg(long, value_name = "NAME")]
    pub(super) control_plane_flavor: Option<String>,
    /// Likewise
    #[arg(long, value_name = "NAME")]
    pub(super) worker_flavor: Option<String>,
    /// By default all of them
    #[arg(long, value_delimiter = ',', value_name = "ZONE,...")]
    pub(super) zones: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    pub(super) topology: Topology,
    /// The address families of the machines, the Pods and the Services
    #[arg(long, value_enum, default_value_t)]
    pub(super) ip_family: IpFamily,
    /// The IPv6 range of the network that is created; by default a unique local one, which leads nowhere outside
    #[arg(long, value_name = "CIDR", conflicts_with = "network")]
    pub(super) ipv6_cidr: Option<Ipv6Net>,
    /// Add a server through which to reach the machines
    #[arg(long)]
    pub(super) bastion: bool,
    /// Who may reach the API; by default anyone
    #[arg(long, value_delimiter = ',', value_name = "CIDR,...")]
    pub(super) api_access: Vec<String>,
    /// Who may reach the bastion, or with none the machines, by SSH
    #[arg(long, value_delimiter = ',', value_name = "CIDR,...")]
    pub(super) ssh_access: Vec<String>,
    /// A key pair in Nova; by default one is generated
    #[arg(long, value_name = "NAME")]
    pub(super) ssh_key: Option<String>,
    /// An existing network's name or id; by default one is created
    #[arg(long)]
    pub(super) network: Option<String>,
    /// A name or id; by default the only one
    #[arg(long, value_name = "NETWORK")]
    pub(super) external_network: Option<String>,
    /// For the network that is created; by default those of the subnets that you can see
    #[arg(long, value_delimiter = ',', value_name = "ADDRESS,...", conflicts_with = "network")]
    pub(super) dns_servers: Vec<IpAddr>,
    /// Where the machines pull all images from first
    #[arg(long, value_name = "URL", env = "CAPO_RS_REGISTRY_MIRROR")]
    pub(super) registry_mirror: Option<String>,
    /// Turn on the audit log, encryption of Secrets, repair, deletion protection, and backups if the cloud has Swift
    #[arg(long)]
    pub(super) production: bool,
}

/// The one candidate that `chosen` names, or the only one. `describe` gives a name and an id.
pub fn pick<'a, T>(flag: &str, chosen: Option<&str>, all: &'a [T], describe: fn(&T) -> (&str, &str)) -> Result<&'a T> {
    let found: Vec<&T> =
        all.iter().filter(|it| chosen.is_none_or(|text| [describe(it).0, describe(it).1].contains(&text))).collect();
    let listed = |items: Vec<&T>| {
        items.iter().take(30).map(|it| format!("\n  {} ({})", describe(it).0, describe(it).1)).collect::<String>()
    };
    match found[..] {
        [only] => Ok(only),
        [] if all.is_empty() => bail!("{flag}: the cloud offers none"),
        [] => {
            bail!("{flag}: there is no {:?}; choose one of{}", chosen.unwrap_or_default(), listed(all.iter().collect()))
        }
        _ => bail!("{flag}: choose one of{}", listed(found)),
    }
}

fn image_names(image: &Image) -> (&str, &str) {
    (&image.name, &image.id)
}

impl Choices {
    pub(super) fn image<'a>(&self, images: &'a [Image]) -> Result<(&'a Image, String)> {
        let asked = self.kubernetes_version.as_ref().map(|text| format!("v{}", text.trim_start_matches('v')));
        let image = match &self.image {
            Some(chosen) => pick("--image", Some(chosen), images, image_names)?,
            None => {
                // `v1.34` stands for any of its patch releases.
                let fits = |text: &&String| {
                    asked.as_ref().is_none_or(|asked| *text == asked || text.starts_with(&format!("{asked}.")))
                };
                let version_of = |image: &Image| version::parse(image.kubernetes_version.as_ref().filter(fits)?);
                let usable = images.iter().filter(|image| {
                    image.architecture.as_deref().is_none_or(|it| it == "amd64") && version_of(image).is_some()
                });
                // The catalogue has the newest first.
                let newest = usable.rev().max_by_key(|image| version_of(image));
                let listed = || {
                    images
                        .iter()
                        .take(30)
                        .map(|it| {
                            format!("\n  {} ({})", it.name, it.kubernetes_version.as_deref().unwrap_or("no version"))
                        })
                        .collect::<String>()
                };
                newest.ok_or_else(|| anyhow!("no amd64 image has {} in its property `k8s`; give --kubernetes-version, and --image with one of{}", asked.as_deref().unwrap_or("a version"), listed()))?
            }
        };
        let versions = image.kubernetes_version.as_deref().zip(asked.as_deref());
        if let Some(problem) = versions.and_then(|(held, wanted)| version::bad_image(held, wanted)) {
            bail!("--image: {} {problem}", image.name);
        }
        let version = asked.filter(|text| version::parse(text).is_some()).or(image.kubernetes_version.clone());
        Ok((
            image,
            version.with_context(|| {
                format!("image {} does not say its version; give --kubernetes-version, such as v1.34.3", image.name)
            })?,
        ))
    }

    pub(super) fn zones(&self, catalogue: &Catalogue) -> Result<Vec<String>> {
        if let Some(unknown) = self.zones.iter().find(|zone| !catalogue.compute_zones.contains(zone)) {
            bail!("--zones: there is no {unknown:?}; choose among {}", catalogue.compute_zones.join(", "));
        }
        let mut zones = if self.zones.is_empty() { catalogue.compute_zones.clone() } else { self.zones.clone() };
        zones.sort();
        zones.dedup();
        Ok(zones)
    }

    /// The OpenStackCluster's fields for its network and its endpoint, the existing subnets, and the DNS servers.
    pub(super) async fn network(
        &self,
        project: Option<&Project>,
        catalogue: &Catalogue,
    ) -> Result<(Value, Vec<IpNet>, Vec<String>)> {
        let (is_public, has_octavia) = (self.topology == Topology::Public, catalogue.lacks_load_balancers.is_none());
        if !has_octavia && !self.api_access.is_empty() {
            bail!("--api-access needs a load balancer, and the cloud has no Octavia");
        }
        let has_floating_ip = is_public && self.ip_family != IpFamily::Ipv6;
        let mut fields = json!({"apiServer": {"enableFloatingIP": (!has_floating_ip).then_some(false)}});
        if has_octavia {
            // By default a member gets traffic after 50 s, and kubeadm waits 60 s for the first one.
            let monitor = json!({"delay": 5, "timeout": 4, "maxRetries": 2});
            fields["apiServer"]["managedLoadBalancer"] =
                json!({"enabled": true, "allowedCIDRs": self.api_access, "monitor": monitor});
        } else {
            fields["apiServer"]["virtualIP"] = json!({"enabled": true});
        }
        if is_public || self.bastion || !catalogue.external_networks.is_empty() {
            let external =
                pick("--external-network", self.external_network.as_deref(), &catalogue.external_networks, |it| {
                    (&it.name, &it.id)
                })?;
            fields["externalNetwork"] = json!({"id": external.id});
        }
        let Some((chosen, project)) = self.network.as_ref().zip(project) else {
            let servers = match (&self.dns_servers[..], project) {
                ([], Some(project)) => dns_servers::of_cloud(
                    &project.client.list(&SUBNETS.list()).await?,
                    catalogue,
                    SUBNET,
                    self.ip_family == IpFamily::Ipv6,
                ),
                (given, _) => given.iter().map(IpAddr::to_string).collect(),
            };
            fields["managedSubnets"] = self.ip_family.subnets(&self.name, self.ipv6_cidr, &servers)?;
            return Ok((fields, Vec::new(), servers));
        };
        let networks: Vec<Network> = project.client.list(&NETWORKS.list()).await?;
        let network = pick("--network", Some(chosen), &networks, |it| (&it.name, &it.id))?;
        fields["network"] = json!({"id": network.id});
        let subnets: Vec<Subnet> = project.client.list(&SUBNETS.list().filter("network_id", &network.id)).await?;
        let ranges = subnets.iter().filter_map(|subnet| prefix(&subnet.cidr)).collect();
        Ok((fields, ranges, subnets.into_iter().flat_map(|subnet| subnet.dns_nameservers).collect()))
    }

    pub(super) fn machine(
        &self,
        flag: &str,
        chosen: Option<&str>,
        catalogue: &Catalogue,
        image: &Image,
    ) -> Result<Value> {
        let is_enough = |it: &&Flavor| it.memory_mib >= MEMORY_MIB && it.gpus == 0;
        // The catalogue has the smallest first.
        let (flavors, with_disk) = (catalogue.flavors.iter().filter(is_enough), |it: &&Flavor| it.disk_gib >= DISK_GIB);
        let smallest = flavors.clone().find(with_disk).or(flavors.clone().min_by_key(|it| it.disk_gib != 0));
        let flavor =
            pick(flag, chosen.or(smallest.map(|it| it.id.as_str())), &catalogue.flavors, |it| (&it.name, &it.id))?;
        let is_unique =
            catalogue.images.iter().filter(|other| other.name == image.name).count() == 1 && !image.name.is_empty();
        Ok(json!({
            "flavor": {"filter": {"name": flavor.name}},
            "image": if is_unique { json!({"filter": {"name": image.name}}) } else { json!({"id": image.id}) },
            "rootVolume": (flavor.disk_gib == 0 || (flavor.disk_gib < DISK_GIB && chosen.is_none())).then(|| json!({"sizeGiB": 40})),
            "sshKeyName": self.ssh_key,
        }))
    }
}
