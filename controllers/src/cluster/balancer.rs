//! A cluster's load balancer.

use std::collections::BTreeSet;
use std::sync::Arc;

use capo_api::balancer::{LoadBalancerSpec, OVN};
use capo_api::cluster_status::LoadBalancerStatus;
use capo_api::condition::Reason;
use capo_api::given;
use capo_api::validate::prefix;
use capo_cloud::neutron::{NETWORKS, Network, Port, SUBNETS, Subnet};
use capo_cloud::octavia::{LoadBalancer, Timing};

use super::references::Subnetted;
use super::{Build, named, vip};
use crate::reconcile::{Entry, Halt, Step, all, begun};
use crate::resolve;
use crate::resources::Slot;
use crate::resources::listener::Parts;
use crate::resources::load_balancer::{self, WantedBalancer, WantedVip};

const FIELD: &str = "spec.apiServer.managedLoadBalancer";

/// In the record: the balancers that were deleted for having failed to build.
const FAILED: &str = "failed-loadbalancer";
const REPLACEMENTS: usize = 3;

fn slot(build: &Build<'_>) -> Slot {
    let before = build.before.api_server_managed_load_balancer.as_ref();
    build.slot(build.names.load_balancer(), before.map(|balancer| &balancer.named.id))
}

/// Finds or creates the balancer, in whatever state.
pub async fn ensure(build: &Build<'_>, options: &LoadBalancerSpec, network: &Subnetted) -> Step<Arc<LoadBalancer>> {
    let scope = build.scope;
    let balancer = match scope.find::<LoadBalancer>(&slot(build)).await? {
        Some(balancer) => scope.find::<Port>(&vip::slot(build)).await.map(|_| balancer)?,
        None => create(build, options, network).await?,
    };
    scope.watch(&*balancer);
    build.status.lock().api_server_managed_load_balancer = Some(LoadBalancerStatus {
        named: named(&balancer),
        provider: Some(balancer.provider.clone()).filter(|name| !name.is_empty()),
        internal_ip: Some(balancer.vip_address.clone()).filter(|address| !address.is_empty()),
        ..build.before.api_server_managed_load_balancer.clone().unwrap_or_default()
    });
    let unpublished = !build.in_service() && build.spec.endpoint_host().is_none();
    if balancer.provisioning_status == "ERROR" && unpublished {
        replace(build, &balancer).await?;
    }
    Ok(balancer)
}

/// Deletes a balancer that failed to build, so that the next pass makes another.
async fn replace(build: &Build<'_>, balancer: &LoadBalancer) -> Step {
    let pass = build.scope.pass;
    let failed = pass.record.lock().all(FAILED);
    if failed.len() >= REPLACEMENTS && failed.iter().all(|(id, _)| *id != balancer.id) {
        let message = format!(
            "LoadBalancer {} ({}) is in ERROR, as were the {REPLACEMENTS} before it; delete it to try once more",
            balancer.name, balancer.id
        );
        return Err(Halt::needs_user(Reason::LoadBalancerError, message));
    }
    if pass.may_replace(&balancer.id) {
        pass.record.lock().set(FAILED, &balancer.id, Entry::Id(balancer.id.clone()));
        build.scope.delete(balancer).await?;
    }
    Ok(())
}

/// Done when the balancer has its listeners, pools and monitors.
pub async fn ensure_parts(build: &Build<'_>, options: &LoadBalancerSpec, balancer: &LoadBalancer) -> Step {
    // Members come and go all the time, and the endpoint serves meanwhile.
    if balancer.provisioning_status == "PENDING_UPDATE" && build.in_service() {
        return begun(load_balancer::require_active(build.scope, balancer));
    }
    let slot = &slot(build);
    let mut parts = parts(build, options, slot, &balancer.vip_address);
    let mut enforced = parts.allowed_cidrs.clone();
    if balancer.provider == OVN
        && !std::mem::take(&mut parts.allowed_cidrs).is_empty()
        && build.spec.managed_security_groups.is_none()
    {
        let note =
            format!("{FIELD}.allowedCIDRs is not enforced: with the ovn provider that needs managedSecurityGroups");
        build.scope.pass.warn_once("AllowedCIDRsUnsupported", note);
        enforced.clear();
    }
    let ensured = parts.ensure(build.scope, balancer).await;
    if let (Ok(()), Some(status)) = (&ensured, &mut build.status.lock().api_server_managed_load_balancer) {
        status.allowed_cidrs = enforced;
    }
    if build.in_service() { begun(ensured) } else { ensured }
}

/// The allow-list, if the balancer cannot have one. `ovn` keeps a client's address, so security groups can filter by it.
pub fn left_to_groups(build: &Build<'_>, options: &LoadBalancerSpec, balancer: &LoadBalancer) -> Vec<String> {
    let allowed = parts(build, options, &slot(build), &balancer.vip_address).allowed_cidrs;
    if balancer.provider == OVN { allowed } else { Vec::new() }
}

/// `vip` is an address or a range of the balancer's family.
fn parts<'a>(build: &Build<'_>, options: &LoadBalancerSpec, slot: &'a Slot, vip: &str) -> Parts<'a> {
    let status = build.status.lock();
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
    Parts { slot, ports: build.spec.balanced_ports(), allowed_cidrs: allowed.into_iter().collect(), timing }
}

async fn create(build: &Build<'_>, options: &LoadBalancerSpec, network: &Subnetted) -> Step<Arc<LoadBalancer>> {
    let (scope, flavor_field) = (build.scope, format!("{FIELD}.flavor"));
    let ((network_id, subnets), flavor_id) =
        all(subnets(build, options, network), resolve::balancer_flavor(scope, &flavor_field, given(&options.flavor)))
            .await?;
    let vip = match &network_id {
        Some(network_id) if subnets.is_empty() => {
            let published =
                build.spec.endpoint_host().filter(|host| prefix(host).is_some() && !build.spec.wants_floating_ip());
            WantedVip { network_id, subnet: None, address: build.spec.fixed_ip().or(published) }
        }
        _ => vip::choose(build, &subnets)?,
    };
    let (provider, zone) = (given(&options.provider), given(&options.availability_zone));
    let wanted = WantedBalancer { slot: slot(build), vip: &vip, provider, flavor_id, zone };
    if wanted.is_amphora(scope).await?
        && let Some(balancer) = create_on_own_port(build, options, &wanted).await?
    {
        return Ok(balancer);
    }
    // A port from an attempt that failed would hold the address, and serve nothing.
    if let Some(port) = scope.find::<Port>(&vip::slot(build)).await? {
        scope.delete(&*port).await?;
        scope.note::<Port>(&vip::slot(build).name, Entry::Absent);
    }
    wanted.create_bare(scope).await
}

/// The quick way: one call and one wait. `None` where only Octavia may make the port.
async fn create_on_own_port(
    build: &Build<'_>,
    options: &LoadBalancerSpec,
    wanted: &WantedBalancer<'_>,
) -> Step<Option<Arc<LoadBalancer>>> {
    let (scope, Some(subnet)) = (build.scope, wanted.vip.subnet) else { return Ok(None) };
    let port = match scope.ensure(&vip::port(build, wanted.vip)).await {
        Err(halt) if halt.is_forbidden => return Ok(None),
        port => port?,
    };
    let parts = parts(build, options, &wanted.slot, &subnet.cidr);
    // Octavia may have refused because the port is gone.
    wanted
        .create_populated(scope, &port.id, &parts)
        .await
        .inspect_err(|_| scope.project.table::<Port>().doubt(&port.id))
}

/// The network that the spec names, and the subnets that the balancer's address may come from, the preferred one first.
async fn subnets(
    build: &Build<'_>,
    options: &LoadBalancerSpec,
    cluster: &Subnetted,
) -> Step<(Option<String>, Vec<Subnet>)> {
    let (scope, field) = (build.scope, format!("{FIELD}.network"));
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
        None => vip::subnets(build, cluster).await?,
    };
    Ok((network_id, subnets))
}
