//! A cluster's load balancer.

use std::collections::BTreeSet;
use std::sync::Arc;

use capo_api::cluster_status::LoadBalancerStatus;
use capo_api::condition::Reason;
use capo_api::load_balancer::{LoadBalancerSpec, OVN};
use capo_api::non_empty;
use capo_api::syntax::prefix;
use capo_cloud::neutron::{NETWORKS, Network, Port, SUBNETS, Subnet};
use capo_cloud::octavia::{LoadBalancer, Timing};
use capo_resources::Slot;
use capo_resources::listener::Parts;
use capo_resources::load_balancer::{self, WantedLoadBalancer, WantedVip};
use capo_runtime::{Entry, NotReady, Step, all, ignore_waiting, may_replace};

use super::scope::{ClusterScope, named};
use super::vip;
use crate::shared::references::ClusterNetwork;
use crate::shared::resolve;

const FIELD: &str = "spec.apiServer.managedLoadBalancer";

const REPLACEMENTS: usize = 3;

fn slot(cluster: &ClusterScope<'_>) -> Slot {
    let before = cluster.before.api_server_managed_load_balancer.as_ref();
    cluster.slot(cluster.names.load_balancer(), before.map(|load_balancer| &load_balancer.named.id))
}

/// Finds or creates the load balancer, in whatever state.
pub async fn ensure(
    cluster: &ClusterScope<'_>,
    options: &LoadBalancerSpec,
    network: &ClusterNetwork,
) -> Step<Arc<LoadBalancer>> {
    let scope = cluster.scope;
    let load_balancer = match scope.find::<LoadBalancer>(&slot(cluster)).await? {
        Some(load_balancer) => {
            // Status does not name the port. One of our name is ours because the load balancer is on it.
            let name = cluster.names.vip_port();
            let own = scope.select(|port: &Port| port.id == load_balancer.vip_port_id && port.name == name).await?;
            scope.find::<Port>(&cluster.slot(name, own.first().map(|port| &port.id))).await?;
            load_balancer
        }
        None => Box::pin(create(cluster, options, network)).await?,
    };
    scope.watch(&*load_balancer);
    cluster.status.lock().api_server_managed_load_balancer = Some(LoadBalancerStatus {
        named: named(&load_balancer),
        provider: Some(load_balancer.provider.clone()).filter(|name| !name.is_empty()),
        internal_ip: Some(load_balancer.vip_address.clone()).filter(|address| !address.is_empty()),
        ..cluster.before.api_server_managed_load_balancer.clone().unwrap_or_default()
    });
    let unpublished = !cluster.in_service() && cluster.spec.endpoint_host().is_none();
    if load_balancer.provisioning_status == "ERROR" && unpublished {
        replace(cluster, &load_balancer).await?;
    }
    Ok(load_balancer)
}

/// Deletes a load balancer that failed to build, so that the next reconcile makes another.
async fn replace(cluster: &ClusterScope<'_>, load_balancer: &LoadBalancer) -> Step {
    let reconcile = cluster.scope.reconcile;
    let failed = cluster.state.failed_load_balancers.all();
    if failed.len() >= REPLACEMENTS && !failed.contains(&load_balancer.id) {
        let message = format!(
            "LoadBalancer {} ({}) is in ERROR, as were the {REPLACEMENTS} before it; delete it to try once more",
            load_balancer.name, load_balancer.id
        );
        return Err(NotReady::needs_user(Reason::LoadBalancerError, message));
    }
    if may_replace(reconcile, &load_balancer.id) {
        cluster.state.failed_load_balancers.insert(&load_balancer.id);
        cluster.scope.delete(load_balancer).await?;
    }
    Ok(())
}

/// Done when the load balancer has its listeners, pools and monitors.
pub async fn ensure_parts(
    cluster: &ClusterScope<'_>,
    options: &LoadBalancerSpec,
    load_balancer: &LoadBalancer,
) -> Step {
    // Members come and go all the time, and the endpoint serves meanwhile.
    if load_balancer.provisioning_status == "PENDING_UPDATE" && cluster.in_service() {
        return ignore_waiting(load_balancer::require_active(cluster.scope, load_balancer));
    }
    let slot = &slot(cluster);
    let mut parts = parts(cluster, options, slot, &load_balancer.vip_address);
    let mut enforced = parts.allowed_cidrs.clone();
    if load_balancer.provider == OVN
        && !std::mem::take(&mut parts.allowed_cidrs).is_empty()
        && cluster.spec.managed_security_groups.is_none()
    {
        let note =
            format!("{FIELD}.allowedCIDRs is not enforced: with the ovn provider that needs managedSecurityGroups");
        cluster.scope.reconcile.warn_once("AllowedCIDRsUnsupported", note);
        enforced.clear();
    }
    let ensured = parts.ensure(cluster.scope, load_balancer).await;
    if let (Ok(()), Some(status)) = (&ensured, &mut cluster.status.lock().api_server_managed_load_balancer) {
        status.allowed_cidrs = enforced;
    }
    if cluster.in_service() { ignore_waiting(ensured) } else { ensured }
}

/// The allow-list, if the load balancer cannot have one. `ovn` keeps a client's address, so security groups can filter by it.
pub fn left_to_groups(
    cluster: &ClusterScope<'_>,
    options: &LoadBalancerSpec,
    load_balancer: &LoadBalancer,
) -> Vec<String> {
    let allowed = parts(cluster, options, &slot(cluster), &load_balancer.vip_address).allowed_cidrs;
    if load_balancer.provider == OVN { allowed } else { Vec::new() }
}

/// `vip` is an address or a range of the load balancer's family.
fn parts<'a>(cluster: &ClusterScope<'_>, options: &LoadBalancerSpec, slot: &'a Slot, vip: &str) -> Parts<'a> {
    let status = cluster.status.lock();
    let subnets = status.network.iter().flat_map(|network| &network.subnets).map(|subnet| &subnet.cidr);
    let bastion = status.bastion.iter().flat_map(|bastion| [&bastion.ip, &bastion.floating_ip]).flatten();
    // Machines reach a floating endpoint from the router's address.
    let own = subnets.chain(bastion).chain(status.router.iter().flat_map(|router| &router.ips));
    let all = options.allowed_cidrs.iter().chain(own.filter(|_| !options.allowed_cidrs.is_empty()));
    let in_family = all.filter(|text| text.contains(':') == vip.contains(':'));
    let allowed: BTreeSet<String> = in_family.filter_map(|text| Some(prefix(text)?.trunc().to_string())).collect();

    let monitor = options.monitor.clone().unwrap_or_default();
    let or = |given: Option<i32>, default| given.filter(|value| *value > 0).unwrap_or(default);
    let timing = Timing {
        delay: or(monitor.delay, 10),
        timeout: or(monitor.timeout, 5),
        max_retries: or(monitor.max_retries, 5),
        max_retries_down: or(monitor.max_retries_down, 3),
    };
    Parts { slot, ports: cluster.spec.balanced_ports(), allowed_cidrs: allowed.into_iter().collect(), timing }
}

async fn create(
    cluster: &ClusterScope<'_>,
    options: &LoadBalancerSpec,
    network: &ClusterNetwork,
) -> Step<Arc<LoadBalancer>> {
    let (scope, flavor_field) = (cluster.scope, format!("{FIELD}.flavor"));
    let (Candidates { network_id, subnets }, flavor_id) = all!(
        subnets(cluster, options, network),
        resolve::load_balancer_flavor(scope, &flavor_field, non_empty(&options.flavor))
    )?;
    let vip = match &network_id {
        Some(network_id) if subnets.is_empty() => {
            let published =
                cluster.spec.endpoint_host().filter(|host| prefix(host).is_some() && !cluster.spec.wants_floating_ip());
            WantedVip { network_id, subnet: None, address: cluster.spec.fixed_ip().or(published) }
        }
        _ => vip::choose(cluster, &subnets)?,
    };
    let (provider, zone) = (non_empty(&options.provider), non_empty(&options.availability_zone));
    let wanted = WantedLoadBalancer { slot: slot(cluster), vip: &vip, provider, flavor_id, zone };
    if wanted.is_amphora(scope).await?
        && let Some(load_balancer) = create_on_own_port(cluster, options, &wanted).await?
    {
        return Ok(load_balancer);
    }
    // A port from an attempt that failed would hold the address, and serve nothing.
    if let Some(port) = scope.find::<Port>(&vip::slot(cluster)).await? {
        scope.delete(&*port).await?;
        scope.note::<Port>(&vip::slot(cluster).name, Entry::Absent);
    }
    wanted.create_bare(scope).await
}

/// The quick way: one call and one wait. `None` where only Octavia may make the port.
async fn create_on_own_port(
    cluster: &ClusterScope<'_>,
    options: &LoadBalancerSpec,
    wanted: &WantedLoadBalancer<'_>,
) -> Step<Option<Arc<LoadBalancer>>> {
    let (scope, Some(subnet)) = (cluster.scope, wanted.vip.subnet) else { return Ok(None) };
    let port = match scope.ensure(&vip::port(cluster, wanted.vip)).await {
        Err(why) if why.is_forbidden => return Ok(None),
        port => port?,
    };
    let parts = parts(cluster, options, &wanted.slot, &subnet.cidr);
    // Octavia may have refused because the port is gone.
    wanted
        .create_populated(scope, &port.id, parts.populated())
        .await
        .inspect_err(|_| scope.project.table::<Port>().invalidate(&port.id))
}

/// Where the load balancer's address may come from.
struct Candidates {
    /// The network that the spec names.
    network_id: Option<String>,
    /// The preferred one first.
    subnets: Vec<Subnet>,
}

async fn subnets(cluster: &ClusterScope<'_>, options: &LoadBalancerSpec, network: &ClusterNetwork) -> Step<Candidates> {
    let (scope, field) = (cluster.scope, format!("{FIELD}.network"));
    let mut network_id = None;
    if let Some(reference) = &options.network {
        network_id = Some(resolve::by_reference::<Network>(scope, &field, NETWORKS, reference).await?.common.id);
    }
    let mut subnets = Vec::new();
    for (index, reference) in options.subnets.iter().enumerate() {
        subnets
            .push(resolve::subnet(scope, &format!("{FIELD}.subnets[{index}]"), reference, network_id.as_ref()).await?);
    }
    let subnets = match &network_id {
        _ if !subnets.is_empty() => subnets,
        // Many clouds hide an external network's subnets from their tenants.
        Some(id) => scope.lookup(&SUBNETS.list().filter("network_id", id), |found| !found.is_empty()).await?,
        None => vip::subnets(cluster, network).await?,
    };
    Ok(Candidates { network_id, subnets })
}
