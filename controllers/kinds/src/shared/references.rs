//! The existing resources that a cluster's spec points at.

use capo_api::cluster::ClusterSpec;
use capo_api::cluster_status::ClusterStatus;
use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::reference::{NeutronFilter, Reference};
use capo_api::{non_empty, subnet};
use capo_cloud::neutron::{NETWORKS, Network, ROUTERS, Router, SUBNETS, Subnet};
use capo_cloud::{Collection, Query};
use capo_resources::Scope;
use capo_resources::port::WantedAddress;
use capo_runtime::{NotReady, Step, all};
use ipnet::IpNet;

use crate::shared::resolve;

/// What it takes to look at a cluster's references, before or after it exists.
pub struct Resolver<'a> {
    pub scope: &'a Scope<'a>,
    pub spec: &'a ClusterSpec,
    pub before: &'a ClusterStatus,
    /// The ranges that were carved for subnets, by their places in the spec.
    pub carved: Vec<(usize, IpNet)>,
}

pub struct References {
    pub external_network: Option<Network>,
    /// Set unless the network is managed.
    pub network: Option<ClusterNetwork>,
    /// Of the managed subnets.
    pub ranges: Vec<IpNet>,
    pub router: Option<Router>,
    /// For the router that we create.
    pub router_ips: Vec<WantedAddress>,
}

/// A network, and the subnets of it that the cluster uses. There is at least one.
#[derive(Clone)]
pub struct ClusterNetwork {
    pub network: Network,
    pub subnets: Vec<Subnet>,
}

impl References {
    pub async fn resolve(resolver: &Resolver<'_>) -> Step<Self> {
        let (external_network, network, router) =
            all!(external_network(resolver), network(resolver), router(resolver))?;
        let spec = resolver.spec;
        let must_allocate = spec.floating_ip().is_none()
            && (spec.has_endpoint_port() || spec.dns().is_some() || spec.endpoint_host().is_none());
        if external_network.is_none() && spec.wants_floating_ip() && must_allocate {
            let message =
                Finding::error("spec.externalNetwork", "the cloud has none; set apiServer.enableFloatingIP to false");
            return Err(NotReady::needs_user(Reason::ReferenceNotFound, message));
        }
        let mut router_ips = Vec::new();
        for (index, wanted) in spec.managed_router.iter().flat_map(|router| &router.external_ips).enumerate() {
            let (field, on) =
                (format!("spec.managedRouter.externalIPs[{index}].subnet"), external_network.as_ref().map(|it| &it.id));
            let subnet = resolve::subnet(resolver.scope, &field, &wanted.subnet, on).await?;
            router_ips.push(WantedAddress {
                subnet_id: Some(subnet.common.id),
                ip_address: non_empty(&wanted.fixed_ip).map(String::from),
            });
        }
        let recorded = |index: usize| resolver.carved.iter().find(|it| it.0 == index).map(|it| it.1.to_string());
        let ranges = subnet::ranges(&spec.managed_subnets, non_empty(&spec.network_cidr), recorded)?;
        subnet::check_ranges(&spec.managed_subnets, &ranges)?;
        Ok(Self { external_network, network, ranges, router, router_ips })
    }
}

/// Once a filter has matched, its result stays: a second match that appears later breaks nothing.
fn pinned(
    collection: Collection,
    field: &str,
    reference: &Reference<NeutronFilter>,
    id: Option<&String>,
) -> Step<Query> {
    id.map_or_else(|| resolve::query(collection, field, reference), |id| Ok(collection.list().filter("id", id)))
}

async fn external_network(resolver: &Resolver<'_>) -> Step<Option<Network>> {
    let (field, known) = ("spec.externalNetwork", resolver.before.external_network.as_ref().map(|network| &network.id));
    if resolver.spec.enable_external_network == Some(false) {
        return Ok(None);
    }
    let external = |query: Query| query.filter("router:external", true);
    match &resolver.spec.external_network {
        Some(reference) => {
            resolve::one(resolver.scope, field, &external(pinned(NETWORKS, field, reference, known)?)).await.map(Some)
        }
        None => resolve::at_most_one(resolver.scope, field, &external(NETWORKS.list().filter_if("id", known))).await,
    }
}

async fn router(resolver: &Resolver<'_>) -> Step<Option<Router>> {
    let Some(reference) = &resolver.spec.router else { return Ok(None) };
    let known = resolver.before.router.as_ref().map(|router| &router.named.id);
    resolve::one(resolver.scope, "spec.router", &pinned(ROUTERS, "spec.router", reference, known)?).await.map(Some)
}

async fn network(resolver: &Resolver<'_>) -> Step<Option<ClusterNetwork>> {
    let (scope, spec, before) = (resolver.scope, resolver.spec, resolver.before.network.as_ref());
    if spec.has_managed_network() {
        return Ok(None);
    }
    let mut network: Option<Network> = None;
    if let Some(reference) = &spec.network {
        let query = pinned(NETWORKS, "spec.network", reference, before.map(|network| &network.named.id))?;
        network = Some(resolve::one(scope, "spec.network", &query).await?);
    }
    let mut subnets: Vec<Subnet> = Vec::new();
    for (index, reference) in spec.subnets.iter().enumerate() {
        let field = format!("spec.subnets[{index}]");
        let query = match before.and_then(|network| network.subnets.get(index)).filter(|_| reference.id.is_none()) {
            Some(known) => SUBNETS.list().filter("id", &known.named.id),
            None => resolve::query(SUBNETS, &field, reference)?,
        };
        let network_id =
            network.as_ref().map(|network| &network.id).or(subnets.first().map(|subnet| &subnet.network_id));
        subnets.push(resolve::one(scope, &field, &query.filter_if("network_id", network_id)).await?);
    }
    let network = match (network, subnets.first()) {
        (None, None) => return Ok(None),
        (Some(network), _) => network,
        (None, Some(subnet)) => {
            resolve::one(scope, "spec.subnets[0]", &NETWORKS.list().filter("id", &subnet.network_id)).await?
        }
    };
    if subnets.is_empty() {
        subnets = resolve::some(scope, "spec.network", &SUBNETS.list().filter("network_id", &network.id)).await?;
        subnets.sort_by_key(|subnet| (subnet.cidr.contains(':'), subnet.id.clone()));
    }
    Ok(Some(ClusterNetwork { network, subnets }))
}
