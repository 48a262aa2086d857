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
use capo_runtime::{NotReady, Step};

use crate::shared::names::Names;
use crate::shared::server;
use crate::shared::server::Running;

/// Done when the load balancer, if there is one, has the machine as an ACTIVE member.
pub async fn join(
    scope: &Scope<'_>,
    machine: &str,
    infrastructure: &OpenStackCluster,
    running: &Running,
    addresses: &mut Vec<Address>,
) -> Step {
    if infrastructure.spec.load_balancer().is_none() {
        return show_floating_ip(scope, infrastructure, running, addresses).await;
    }
    let Some(load_balancer) = load_balancer(scope, infrastructure).await? else {
        return match load_balancer_id(infrastructure) {
            // Whoever manages the cluster has not told us of a load balancer, so its members are theirs too.
            None if !is_promised(infrastructure) => Ok(()),
            _ => Err(waiting_for_load_balancer()),
        };
    };
    let (port, fixed) = member_address(&load_balancer, infrastructure, running).ok_or_else(|| {
        let message = Finding::error("spec.ports", "a control-plane machine needs an address on the cluster's network");
        NotReady::needs_user(Reason::InvalidSpec, message)
    })?;
    let subnet_id = (port.network_id != load_balancer.vip_network_id || fixed.subnet_id != load_balancer.vip_subnet_id)
        .then_some(fixed.subnet_id.as_str());
    let (spec, name) = (&infrastructure.spec, Names::of(infrastructure).load_balancer());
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

/// Done when the load balancer sends the machine no more traffic.
pub async fn leave(scope: &Scope<'_>, machine: &str, infrastructure: &OpenStackCluster) -> Step {
    let managed = infrastructure.spec.load_balancer().is_some() && is_promised(infrastructure);
    // Its status is being rebuilt, unless it is going itself.
    if managed && load_balancer_id(infrastructure).is_none() && infrastructure.metadata.deletion_timestamp.is_none() {
        return Err(waiting_for_load_balancer());
    }
    let Some(load_balancer) = load_balancer(scope, infrastructure).await? else { return Ok(()) };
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

fn load_balancer_id(infrastructure: &OpenStackCluster) -> Option<&str> {
    let id = &infrastructure.status.as_ref()?.api_server_managed_load_balancer.as_ref()?.named.id;
    (infrastructure.spec.policy(Type::LoadBalancer) != Policy::Ignore).then_some(id)
}

async fn load_balancer(scope: &Scope<'_>, infrastructure: &OpenStackCluster) -> Step<Option<Arc<LoadBalancer>>> {
    let Some(id) = load_balancer_id(infrastructure) else { return Ok(None) };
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
