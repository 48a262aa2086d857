//! A control-plane machine's part in the API endpoint.

use std::sync::Arc;

use capo_api::OpenStackCluster;
use capo_api::condition::Reason;
use capo_api::lifecycle::{Policy, Type};
use capo_api::machine::Address;
use capo_cloud::neutron::{FixedIp, FloatingIp, Port};
use capo_cloud::octavia::LoadBalancer;

use crate::cluster::Names;
use crate::reconcile::{Halt, Kind, Step};
use crate::resources::Scope;
use crate::resources::member::{self, WantedMember};
use crate::server::{self, Running};

/// Done when the balancer, if there is one, has the machine as an ACTIVE member.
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
    let Some(balancer) = balancer(scope, infrastructure).await? else {
        return match balancer_id(infrastructure) {
            // Whoever manages the cluster has not told us of a balancer, so its members are theirs too.
            None if !is_promised(infrastructure) => Ok(()),
            _ => Err(waiting_for_balancer()),
        };
    };
    let (port, fixed) = member_address(&balancer, infrastructure, running).ok_or_else(|| {
        let message = "spec.ports: a control-plane machine needs an address on the cluster's network";
        Halt::needs_user(Reason::InvalidSpec, message)
    })?;
    let subnet_id = (port.network_id != balancer.vip_network_id || fixed.subnet_id != balancer.vip_subnet_id)
        .then_some(fixed.subnet_id.as_str());
    let (spec, name) = (&infrastructure.spec, Names::of(infrastructure).load_balancer());
    for port in spec.balanced_ports() {
        WantedMember { machine, address: &fixed.ip_address, subnet_id, port, tags: &spec.tags }
            .ensure(scope, &balancer, &name)
            .await?;
    }
    Ok(())
}

/// An address of the balancer's family, on its own network or else on the cluster's.
fn member_address<'a>(
    balancer: &LoadBalancer,
    infrastructure: &OpenStackCluster,
    running: &'a Running,
) -> Option<(&'a Port, &'a FixedIp)> {
    let network = infrastructure.status.as_ref().and_then(|status| status.network.as_ref());
    let networks = [Some(&balancer.vip_network_id), network.map(|network| &network.named.id)];
    let ports =
        networks.into_iter().flatten().flat_map(|id| running.ports.iter().filter(move |port| port.network_id == *id));
    let mut addresses = ports.flat_map(|port| port.fixed_ips.iter().map(move |fixed| (&**port, fixed)));
    addresses.find(|(_, fixed)| fixed.ip_address.contains(':') == balancer.vip_address.contains(':'))
}

/// Done when the balancer sends the machine no more traffic.
pub async fn leave(scope: &Scope<'_>, machine: &str, infrastructure: &OpenStackCluster) -> Step {
    let managed = infrastructure.spec.load_balancer().is_some() && is_promised(infrastructure);
    // Its status is being rebuilt, unless it is going itself.
    if managed && balancer_id(infrastructure).is_none() && infrastructure.metadata.deletion_timestamp.is_none() {
        return Err(waiting_for_balancer());
    }
    match balancer(scope, infrastructure).await? {
        None => Ok(()),
        Some(balancer) if balancer.provisioning_status == "ERROR" => {
            let note = format!("LoadBalancer {} is in ERROR and takes no changes, so the member stays", balancer.id);
            scope.pass.warn_once("LoadBalancerError", note);
            Ok(())
        }
        Some(balancer) => member::remove(scope, &balancer, machine).await,
    }
}

fn waiting_for_balancer() -> Halt {
    Halt::waiting(Reason::WaitingForLoadBalancer, "waiting for the cluster's load balancer")
}

/// Whether the cluster is sure to report its balancer.
fn is_promised(infrastructure: &OpenStackCluster) -> bool {
    !infrastructure.is_externally_managed() && infrastructure.spec.policy(Type::LoadBalancer).guarantees()
}

fn balancer_id(infrastructure: &OpenStackCluster) -> Option<&str> {
    let id = &infrastructure.status.as_ref()?.api_server_managed_load_balancer.as_ref()?.named.id;
    (infrastructure.spec.policy(Type::LoadBalancer) != Policy::Ignore).then_some(id)
}

async fn balancer(scope: &Scope<'_>, infrastructure: &OpenStackCluster) -> Step<Option<Arc<LoadBalancer>>> {
    let Some(id) = balancer_id(infrastructure) else { return Ok(None) };
    Ok(scope.get::<LoadBalancer>(id).await?.inspect(|balancer| scope.watch(&**balancer)))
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
