//! A control-plane machine's part in the API endpoint.

use std::sync::Arc;

use capo_api::OpenStackCluster;
use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::kind::Kind;
use capo_api::lifecycle::{Policy, Type};
use capo_api::machine::Address;
use capo_cloud::neutron::{FixedIp, FloatingIp, Port};
use capo_cloud::octavia::LoadBalancer;
use capo_resources::member::WantedMember;
use capo_resources::{Scope, member};
use capo_runtime::{NotReady, Step, both, each};
use futures::future::join_all;

use crate::shared::names::Names;
use crate::shared::server;
use crate::shared::server::Running;

/// Done when a load balancer, if there is one, has the machine as an ACTIVE member.
pub async fn join(
    scope: &Scope<'_>,
    (machine, machine_zone): (&str, Option<&str>),
    infrastructure: &OpenStackCluster,
    running: &Running,
    addresses: &mut Vec<Address>,
) -> Step {
    let Some(options) = infrastructure.spec.load_balancer() else {
        return show_floating_ip(scope, infrastructure, running, addresses).await;
    };
    let all = reported(infrastructure);
    // Whoever manages the cluster has not told us of a load balancer, so its members are theirs too.
    if all.is_empty() && !is_promised(infrastructure) {
        return Ok(());
    }
    let (own, others): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|(zone, _)| options.has_member(*zone, machine_zone));
    let steps = join_all(own.iter().map(|it| join_one(scope, machine, infrastructure, running, *it))).await;
    // One zone's trouble must not hold up a machine that another zone reaches.
    let is_reached = steps.iter().any(Result::is_ok);
    let counted = steps.into_iter().map(|step| match step {
        Err(why) if is_reached && why.reason == Reason::LoadBalancerError => Ok(()),
        step if is_reached => scope.reconcile.ignore_waiting(step),
        step => step,
    });
    counted.reduce(|a, b| both(a, b).map(drop)).unwrap_or_else(|| Err(waiting_for_load_balancer()))?;
    scope.reconcile.ignore_waiting(each(others.iter().map(|(_, id)| leave_one(scope, machine, id))).await.map(drop))
}

async fn join_one(
    scope: &Scope<'_>,
    machine: &str,
    infrastructure: &OpenStackCluster,
    running: &Running,
    (zone, id): (Option<&str>, &str),
) -> Step {
    let load_balancer = load_balancer(scope, id).await?.ok_or_else(waiting_for_load_balancer)?;
    let (port, fixed) = member_address(&load_balancer, infrastructure, running).ok_or_else(|| {
        let message = Finding::error("spec.ports", "a control-plane machine needs an address on the cluster's network");
        NotReady::needs_user(Reason::InvalidSpec, message)
    })?;
    let subnet_id = (port.network_id != load_balancer.vip_network_id || fixed.subnet_id != load_balancer.vip_subnet_id)
        .then_some(fixed.subnet_id.as_str());
    let (spec, name) = (&infrastructure.spec, Names::of(infrastructure).load_balancer(zone));
    for port in spec.balanced_ports() {
        WantedMember { machine, address: &fixed.ip_address, subnet_id, port, tags: &spec.tags }
            .ensure(scope, &load_balancer, &name)
            .await?;
    }
    Ok(())
}

/// An address of the load balancer's family, on its own network or else on the cluster's.
fn member_address<'a>(
    load_balancer: &LoadBalancer,
    infrastructure: &OpenStackCluster,
    running: &'a Running,
) -> Option<(&'a Port, &'a FixedIp)> {
    let network = infrastructure.status.as_ref().and_then(|status| status.network.as_ref());
    let networks = [Some(&load_balancer.vip_network_id), network.map(|network| &network.named.id)];
    let ports =
        networks.into_iter().flatten().flat_map(|id| running.ports.iter().filter(move |port| port.network_id == *id));
    let mut addresses = ports.flat_map(|port| port.fixed_ips.iter().map(move |fixed| (&**port, fixed)));
    addresses.find(|(_, fixed)| fixed.ip_address.contains(':') == load_balancer.vip_address.contains(':'))
}

/// Done when no load balancer sends the machine any more traffic.
pub async fn leave(scope: &Scope<'_>, machine: &str, infrastructure: &OpenStackCluster) -> Step {
    let managed = infrastructure.spec.load_balancer().is_some() && is_promised(infrastructure);
    // Its status is being rebuilt, unless it is going itself.
    if managed && reported(infrastructure).is_empty() && infrastructure.metadata.deletion_timestamp.is_none() {
        return Err(waiting_for_load_balancer());
    }
    each(reported(infrastructure).iter().map(|(_, id)| leave_one(scope, machine, id))).await.map(drop)
}

async fn leave_one(scope: &Scope<'_>, machine: &str, id: &str) -> Step {
    let Some(load_balancer) = load_balancer(scope, id).await? else { return Ok(()) };
    let problem = match load_balancer.provisioning_status.as_str() {
        "ERROR" => format!("LoadBalancer {} is in ERROR and takes no changes", load_balancer.id),
        status => match member::remove(scope, &load_balancer, machine).await {
            Err(why) if status == "ACTIVE" && why.reason == Reason::LoadBalancerError => why.to_string(),
            step => return step,
        },
    };
    scope.reconcile.warn_once("LoadBalancerError", format!("{problem}, so the member stays"));
    Ok(())
}

fn waiting_for_load_balancer() -> NotReady {
    NotReady::waiting(Reason::WaitingForLoadBalancer, "waiting for the cluster's load balancer")
}

/// Whether the cluster is sure to report its load balancer.
fn is_promised(infrastructure: &OpenStackCluster) -> bool {
    !infrastructure.is_externally_managed() && infrastructure.spec.policy(Type::LoadBalancer).guarantees()
}

/// The zone and the id of each of the cluster's load balancers.
fn reported(infrastructure: &OpenStackCluster) -> Vec<(Option<&str>, &str)> {
    let status =
        infrastructure.status.iter().filter(|_| infrastructure.spec.policy(Type::LoadBalancer) != Policy::Ignore);
    status.flat_map(|it| it.load_balancers()).map(|(zone, it)| (zone, &*it.named.id)).collect()
}

async fn load_balancer(scope: &Scope<'_>, id: &str) -> Step<Option<Arc<LoadBalancer>>> {
    Ok(scope.get::<LoadBalancer>(id).await?.inspect(|load_balancer| scope.watch(&**load_balancer)))
}

/// The cluster moves its floating IP between machines. Nova hears of that late, so Neutron's word counts.
async fn show_floating_ip(
    scope: &Scope<'_>,
    infrastructure: &OpenStackCluster,
    running: &Running,
    addresses: &mut Vec<Address>,
) -> Step {
    let Some(host) = infrastructure.spec.endpoint_host().filter(|_| infrastructure.spec.wants_floating_ip()) else {
        return Ok(());
    };
    for floating in scope.select(|floating: &FloatingIp| floating.floating_ip_address == host).await? {
        scope.watch(&*floating);
        addresses.retain(|address| address.address != host);
        let is_here = running.ports.iter().any(|port| floating.port_id.as_ref() == Some(&port.id));
        server::show_floating_ip(addresses, is_here.then(|| host.into()));
    }
    Ok(())
}
