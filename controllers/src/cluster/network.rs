//! A cluster's network, subnets and router.

use std::collections::BTreeSet;

use capo_api::cluster_status::{NetworkStatus, RouterStatus, SubnetStatus};
use capo_api::condition::Reason;
use capo_cloud::neutron::Subnet;

use super::references::{References, Subnetted};
use super::{Build, named};
use crate::reconcile::{Halt, Step};
use crate::resources::network::WantedNetwork;
use crate::resources::router::{self, WantedRouter};
use crate::resources::subnet::WantedSubnet;

pub async fn ensure(build: &Build<'_>, references: &References) -> Step<Subnetted> {
    build.status.lock().external_network = references.external_network.as_ref().map(|network| named(network));
    let found = match &references.network {
        Some(existing) => existing.clone(),
        None => ensure_managed(build).await?,
    };
    let subnet = |subnet: &Subnet| SubnetStatus { named: named(subnet), cidr: subnet.cidr.clone() };
    let subnets = found.subnets.iter().map(subnet).collect();
    build.status.lock().network = Some(NetworkStatus { named: named(&found.network), subnets });
    Ok(found)
}

async fn ensure_managed(build: &Build<'_>) -> Step<Subnetted> {
    let (scope, before) = (build.scope, build.before.network.as_ref());
    let slot = build.slot(build.names.network(), before.map(|network| &network.named.id));
    let mtu = build.spec.managed_network.as_ref().and_then(|network| network.mtu);
    let network = scope.ensure(&WantedNetwork { slot, mtu, port_security: build.spec.has_port_security() }).await?;
    let mut subnets = Vec::new();
    for (index, spec) in build.spec.managed_subnets.iter().enumerate() {
        let known = before.and_then(|network| network.subnets.get(index)).map(|subnet| &subnet.named.id);
        let slot = build.slot(build.names.network(), known);
        let subnet = scope.ensure(&WantedSubnet { slot, network_id: &network.id, spec }).await?;
        if subnet.network_id != network.id {
            let message = format!("Subnet {} ({}) is not on Network {}", subnet.name, subnet.id, network.id);
            return Err(Halt::needs_user(Reason::NotOwned, message));
        }
        subnets.push((*subnet).clone());
    }
    Ok(Subnetted { network: (*network).clone(), subnets })
}

/// An existing network's routing is its owner's business.
pub async fn ensure_router(build: &Build<'_>, references: &References, network: &Subnetted) -> Step {
    let managed = references.network.is_none();
    let router = match (&references.router, &references.external_network) {
        (Some(existing), _) => existing.clone(),
        (None, Some(external)) if managed => {
            let slot = build.slot(build.names.network(), build.before.router.as_ref().map(|router| &router.named.id));
            (*build
                .scope
                .ensure(&WantedRouter { slot, external_network_id: &external.id, external_ips: &references.router_ips })
                .await?)
                .clone()
        }
        (None, _) => return Ok(()),
    };
    let addresses = router.external_gateway_info.iter().flat_map(|gateway| &gateway.external_fixed_ips);
    let ips: BTreeSet<String> = addresses.map(|fixed| fixed.ip_address.clone()).collect();
    build.status.lock().router = Some(RouterStatus { named: named(&router), ips: ips.into_iter().collect() });
    for subnet in network.subnets.iter().filter(|_| managed) {
        router::attach(build.scope, &router.id, &subnet.id).await?;
    }
    Ok(())
}
