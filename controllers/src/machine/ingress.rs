//! A control-plane machine's part in the API endpoint.

use std::sync::Arc;

use capo_api::OpenStackCluster;
use capo_api::capi::Cluster;
use capo_api::condition::Reason;
use capo_api::machine::Address;
use capo_cloud::neutron::FloatingIp;
use capo_cloud::octavia::LoadBalancer;
use kube::runtime::events::EventType;

use crate::cluster::Names;
use crate::reconcile::{Halt, Kind, Step};
use crate::resources::Scope;
use crate::resources::member::{self, WantedMember};
use crate::server::Running;

/// Done when the balancer, if there is one, has the machine as an ACTIVE member.
pub async fn join(
    scope: &Scope<'_>,
    machine: &str,
    infrastructure: &OpenStackCluster,
    cluster: &Cluster,
    running: &Running,
    addresses: &mut Vec<Address>,
) -> Step {
    if infrastructure.spec.load_balancer().is_none() {
        return show_floating_ip(scope, infrastructure, running, addresses).await;
    }
    let Some(balancer) = balancer(scope, infrastructure).await? else {
        return match balancer_id(infrastructure) {
            // Whoever manages the cluster has not told us of a balancer, so its members are theirs too.
            None if infrastructure.is_externally_managed() => Ok(()),
            _ => Err(waiting_for_balancer()),
        };
    };
    let on_its_network = running.ports.iter().filter(|port| port.network_id == balancer.vip_network_id);
    let mut candidates = on_its_network.flat_map(|port| &port.fixed_ips).map(|fixed| fixed.ip_address.as_str());
    let address =
        candidates.find(|address| address.contains(':') == balancer.vip_address.contains(':')).ok_or_else(|| {
            Halt::needs_user(
                Reason::InvalidSpec,
                "spec.ports: a control-plane machine needs an address on the cluster's network",
            )
        })?;
    let spec = &infrastructure.spec;
    let member = WantedMember { machine, address, port: spec.api_port(), tags: &spec.tags };
    member.ensure(scope, &balancer, &Names::of(cluster).load_balancer()).await
}

/// Done when the balancer sends the machine no more traffic.
pub async fn leave(scope: &Scope<'_>, machine: &str, infrastructure: &OpenStackCluster) -> Step {
    let managed = infrastructure.spec.load_balancer().is_some() && !infrastructure.is_externally_managed();
    if managed && infrastructure.status.is_none() {
        return Err(waiting_for_balancer());
    }
    match balancer(scope, infrastructure).await? {
        None => Ok(()),
        Some(balancer) if balancer.provisioning_status == "ERROR" => {
            let note = format!("LoadBalancer {} is in ERROR and takes no changes, so the member stays", balancer.id);
            scope.pass.event(EventType::Warning, Reason::LoadBalancerError.to_string(), note);
            Ok(())
        }
        Some(balancer) => member::remove(scope, &balancer, machine).await,
    }
}

fn waiting_for_balancer() -> Halt {
    Halt::waiting(Reason::WaitingForLoadBalancer, "waiting for the cluster's load balancer")
}

fn balancer_id(infrastructure: &OpenStackCluster) -> Option<&str> {
    Some(&infrastructure.status.as_ref()?.api_server_managed_load_balancer.as_ref()?.named.id)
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
        if running.ports.iter().any(|port| floating.port_id.as_ref() == Some(&port.id)) {
            addresses
                .insert(addresses.len().saturating_sub(1), Address { kind: "ExternalIP".into(), address: host.into() });
        }
    }
    Ok(())
}
