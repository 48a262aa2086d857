//! A cluster's load balancer.

use std::net::IpAddr;
use std::sync::Arc;

use capo_api::cluster_status::LoadBalancerStatus;
use capo_api::condition::Reason;
use capo_api::validate::prefix;
use capo_cloud::neutron::{Port, Subnet};
use capo_cloud::octavia::LoadBalancer;

use super::references::Subnetted;
use super::{Build, named};
use crate::reconcile::{Halt, Status, Step};
use crate::resources::load_balancer::{self, WantedBalancer};
use crate::resources::port::{WantedAddress, WantedPort};
use crate::resources::{Slot, listener};

/// Done when the balancer has all its parts.
pub async fn ensure(build: &Build<'_>, network: &Subnetted) -> Step<Arc<LoadBalancer>> {
    let (scope, before) = (build.scope, build.before.api_server_managed_load_balancer.as_ref());
    let slot = build.slot(build.names.load_balancer(), before.map(|balancer| &balancer.named.id));
    let (port_slot, ports) = (build.slot(build.names.vip_port(), None), [build.spec.api_port()]);
    let balancer = match scope.find::<LoadBalancer>(&slot).await? {
        Some(balancer) => scope.find::<Port>(&port_slot).await.map(|_| balancer)?,
        None => create(build, network, slot.clone(), port_slot, &ports).await?,
    };
    scope.watch(&*balancer);
    build.status.lock().api_server_managed_load_balancer = Some(LoadBalancerStatus {
        named: named(&balancer),
        ip: before.and_then(|balancer| balancer.ip.clone()),
        internal_ip: Some(balancer.vip_address.clone()).filter(|address| !address.is_empty()),
    });

    let in_service = build.before.is_provisioned() || build.cluster.infrastructure_provisioned();
    let unpublished = !in_service && build.spec.endpoint_host().is_none();
    if balancer.provisioning_status == "ERROR" && unpublished && scope.pass.may_replace(&balancer.id) {
        scope.delete(&*balancer).await?;
    }
    match balancer.provisioning_status.as_str() {
        // Members come and go all the time, and the endpoint serves meanwhile.
        "PENDING_UPDATE" if in_service => {
            load_balancer::require_active(scope, &balancer)
                .or_else(|halt| if halt.is_waiting() { Ok(()) } else { Err(halt) })?;
        }
        _ => listener::ensure(scope, &slot, &balancer, &ports).await?,
    }
    Ok(balancer)
}

async fn create(
    build: &Build<'_>,
    network: &Subnetted,
    slot: Slot,
    port_slot: Slot,
    ports: &[i32],
) -> Step<Arc<LoadBalancer>> {
    let spec = build.spec;
    let published = spec.endpoint_host().filter(|host| !spec.wants_floating_ip() && host.parse::<IpAddr>().is_ok());
    let fixed = spec.fixed_ip().or(published.filter(|host| subnet_of(network, host).is_some()));
    let subnet = match fixed {
        Some(address) => subnet_of(network, address),
        // A floating IP can only lead to an IPv4 address.
        None => network.subnets.iter().min_by_key(|subnet| spec.wants_floating_ip() && subnet.cidr.contains(':')),
    };
    let outside =
        || Halt::needs_user(Reason::InvalidSpec, "spec.apiServer.fixedIP: is in none of the cluster's subnets");
    let subnet = subnet.ok_or_else(outside)?;
    let address = WantedAddress { subnet_id: Some(subnet.id.clone()), ip_address: fixed.map(String::from) };
    let port = WantedPort {
        slot: port_slot,
        network_id: network.network.id.clone(),
        fixed_ips: vec![address],
        security_group_ids: Vec::new(),
    };
    let port = build.scope.ensure(&port).await?;
    let created =
        WantedBalancer { slot, vip_port_id: &port.id, vip_subnet_id: &subnet.id, ports }.create(build.scope).await;
    // Octavia may have refused because the port is gone.
    created.inspect_err(|_| build.scope.project.table::<Port>().doubt(&port.id))
}

fn subnet_of<'a>(network: &'a Subnetted, address: &str) -> Option<&'a Subnet> {
    let address = prefix(address)?;
    network.subnets.iter().find(|subnet| prefix(&subnet.cidr).is_some_and(|range| range.contains(&address)))
}
