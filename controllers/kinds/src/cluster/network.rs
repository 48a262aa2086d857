//! A cluster's network, subnets and router.

use std::collections::BTreeSet;
use std::sync::Arc;

use capo_api::cluster::ClusterSpec;
use capo_api::cluster_status::{Named, NetworkStatus, RouterStatus, SubnetStatus};
use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::lifecycle::Type;
use capo_api::subnet::Ipv6Mode;
use capo_cloud::neutron::{Common, Network, PORTS, Port, ROUTERS, Router, Subnet};
use capo_resources::network::WantedNetwork;
use capo_resources::router;
use capo_resources::router::WantedRouter;
use capo_resources::subnet::WantedSubnet;
use capo_runtime::{NotReady, Step};

use super::scope::{ClusterScope, named};
use crate::shared::references::{ClusterNetwork, References};

pub async fn ensure(cluster: &ClusterScope<'_>, references: &References) -> Step<ClusterNetwork> {
    cluster.status.lock().external_network = references.external_network.as_ref().map(|network| named(network));
    let found = match &references.network {
        Some(existing) => existing.clone(),
        None => ensure_managed(cluster, references).await?,
    };
    let subnet = |(index, subnet): (usize, &Subnet)| SubnetStatus {
        named: named(subnet),
        cidr: subnet.cidr.clone(),
        failure_domain: cluster.spec.managed_subnets.get(index).and_then(|spec| spec.failure_domain.clone()),
    };
    let subnets = found.subnets.iter().enumerate().map(subnet).collect();
    cluster.status.lock().network = Some(NetworkStatus { named: named(&found.network), subnets });
    Ok(found)
}

/// For one that the lifecycle leaves alone: it is taken to be as it was last seen.
fn as_reported(noun: &str, before: Option<&Named>) -> Step<Common> {
    let missing = || {
        NotReady::waiting(
            Reason::NotManaged,
            Finding::error("spec.lifecycle", format!("leaves the {noun} out, and the rest needs it")),
        )
    };
    let Named { id, name, tags } = before.cloned().ok_or_else(missing)?;
    Ok(Common { id, name, tags, description: String::new() })
}

async fn ensure_managed(cluster: &ClusterScope<'_>, references: &References) -> Step<ClusterNetwork> {
    let (scope, before) = (cluster.scope, cluster.before.network.as_ref());
    let slot = cluster.slot(cluster.names.network(), before.map(|network| &network.named.id));
    let mtu = cluster.spec.managed_network.as_ref().and_then(|network| network.mtu);
    let wanted = WantedNetwork { slot, mtu, port_security: cluster.spec.has_port_security() };
    let network = match scope.managed(Type::Network, scope.ensure(&wanted)).await? {
        Some(network) => network,
        None => Arc::new(Network {
            common: as_reported("network", before.map(|network| &network.named))?,
            ..Network::default()
        }),
    };
    let mut subnets = Vec::new();
    for (index, (spec, &range)) in cluster.spec.managed_subnets.iter().zip(&references.ranges).enumerate() {
        if spec.cidr.is_none() {
            cluster.state.carved_ranges.insert(&index, &range);
        }
        let known = before.and_then(|network| network.subnets.get(index)).map(|subnet| &subnet.named.id);
        let slot = cluster.slot(cluster.names.subnet(index), known);
        // A lone subnet has no mode, as with CAPO.
        let ipv6_mode =
            spec.ipv6_mode.or((range.addr().is_ipv6() && references.ranges.len() > 1).then_some(Ipv6Mode::Stateful));
        let wanted = WantedSubnet { slot, network_id: &network.id, spec, range, ipv6_mode };
        let Some(subnet) = scope.managed(Type::Subnet, scope.ensure(&wanted)).await? else {
            let common = as_reported(
                "subnet",
                before.and_then(|network| network.subnets.get(index)).map(|subnet| &subnet.named),
            )?;
            subnets.push(Subnet {
                common,
                network_id: network.id.clone(),
                cidr: range.to_string(),
                dns_nameservers: Vec::new(),
            });
            continue;
        };
        if subnet.network_id != network.id {
            let message = format!("Subnet {} ({}) is not on Network {}", subnet.name, subnet.id, network.id);
            return Err(NotReady::needs_user(Reason::NotOwned, message));
        }
        subnets.push((*subnet).clone());
    }
    Ok(ClusterNetwork { network: (*network).clone(), subnets })
}

/// An existing network's routing is its owner's business.
pub async fn ensure_router(cluster: &ClusterScope<'_>, references: &References, network: &ClusterNetwork) -> Step {
    let managed = references.network.is_none();
    let router = match (&references.router, &references.external_network) {
        (Some(existing), _) => existing.clone(),
        (None, external) if managed && (external.is_some() || network.subnets.len() > 1) => {
            let slot =
                cluster.slot(cluster.names.network(), cluster.before.router.as_ref().map(|router| &router.named.id));
            let external_network_id = external.as_ref().map(|network| network.id.as_str());
            let wanted = WantedRouter { slot, external_network_id, external_ips: &references.router_ips };
            Router::clone(&*cluster.scope.ensure(&wanted).await?)
        }
        (None, _) if !managed && needs_router_addresses(cluster.spec) => return find_routers(cluster, network).await,
        (None, _) => return Ok(()),
    };
    report_routers(cluster, std::slice::from_ref(&router));
    for subnet in network.subnets.iter().filter(|_| managed) {
        router::attach(cluster.scope, &router.id, &subnet.id).await?;
    }
    Ok(())
}

/// The first, with the external addresses of all.
fn report_routers(cluster: &ClusterScope<'_>, routers: &[Router]) {
    let addresses =
        routers.iter().flat_map(|it| &it.external_gateway_info).flat_map(|gateway| &gateway.external_fixed_ips);
    let ips: BTreeSet<String> = addresses.map(|fixed| fixed.ip_address.clone()).collect();
    cluster.status.lock().router =
        routers.first().map(|router| RouterStatus { named: named(router), ips: ips.into_iter().collect() });
}

/// Machines reach a floating endpoint from their router's address, so an allow-list has to have that.
fn needs_router_addresses(spec: &ClusterSpec) -> bool {
    spec.wants_floating_ip() && spec.load_balancer().is_some_and(|it| !it.allowed_cidrs.is_empty())
}

async fn find_routers(cluster: &ClusterScope<'_>, network: &ClusterNetwork) -> Step {
    let is_interface = |port: &Port| port.is_router_interface() && network.subnets.iter().any(|it| port.is_on(&it.id));
    let query = PORTS.list().filter("network_id", &network.network.id);
    let ports: Vec<Port> = cluster.scope.lookup(&query, |ports| ports.iter().any(is_interface)).await?;
    let mut routers: Vec<Router> = Vec::new();
    for id in ports.iter().filter(|port| is_interface(port)).map(|port| &port.device_id).collect::<BTreeSet<_>>() {
        routers.extend(cluster.scope.lookup(&ROUTERS.list().filter("id", id), |_| true).await?);
    }
    if routers.is_empty() {
        let note = "the project cannot see the network's router; put the address from which the machines reach \
the floating IP into spec.apiServer.managedLoadBalancer.allowedCIDRs";
        cluster.scope.reconcile.warn_once("RouterUnknown", note);
    }
    report_routers(cluster, &routers);
    Ok(())
}
