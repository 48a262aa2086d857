//! A cluster's network, subnets and router.

use std::collections::BTreeSet;
use std::sync::Arc;

use capo_api::cluster_status::{Named, NetworkStatus, RouterStatus, SubnetStatus};
use capo_api::condition::Reason;
use capo_api::lifecycle::Type;
use capo_api::subnet::Ipv6Mode;
use capo_cloud::neutron::{Common, Network, Router, Subnet};

use super::references::{CARVED, References, Subnetted};
use super::{Build, named};
use crate::reconcile::{Entry, Halt, Step};
use crate::resources::network::WantedNetwork;
use crate::resources::router::{self, WantedRouter};
use crate::resources::subnet::WantedSubnet;

pub async fn ensure(build: &Build<'_>, references: &References) -> Step<Subnetted> {
    build.status.lock().external_network = references.external_network.as_ref().map(|network| named(network));
    let found = match &references.network {
        Some(existing) => existing.clone(),
        None => ensure_managed(build, references).await?,
    };
    let subnet = |(index, subnet): (usize, &Subnet)| SubnetStatus {
        named: named(subnet),
        cidr: subnet.cidr.clone(),
        failure_domain: build.spec.managed_subnets.get(index).and_then(|spec| spec.failure_domain.clone()),
    };
    let subnets = found.subnets.iter().enumerate().map(subnet).collect();
    build.status.lock().network = Some(NetworkStatus { named: named(&found.network), subnets });
    Ok(found)
}

/// For one that the lifecycle leaves alone: it is taken to be as it was last seen.
fn as_reported(noun: &str, before: Option<&Named>) -> Step<Common> {
    let missing =
        || Halt::waiting(Reason::NotManaged, format!("spec.lifecycle: leaves the {noun} out, and the rest needs it"));
    let Named { id, name, tags } = before.cloned().ok_or_else(missing)?;
    Ok(Common { id, name, tags, description: String::new() })
}

async fn ensure_managed(build: &Build<'_>, references: &References) -> Step<Subnetted> {
    let (scope, before) = (build.scope, build.before.network.as_ref());
    let slot = build.slot(build.names.network(), before.map(|network| &network.named.id));
    let mtu = build.spec.managed_network.as_ref().and_then(|network| network.mtu);
    let wanted = WantedNetwork { slot, mtu, port_security: build.spec.has_port_security() };
    let network = match scope.managed(Type::Network, scope.ensure(&wanted)).await? {
        Some(network) => network,
        None => Arc::new(Network { common: as_reported("network", before.map(|network| &network.named))? }),
    };
    let mut subnets = Vec::new();
    for (index, (spec, &range)) in build.spec.managed_subnets.iter().zip(&references.ranges).enumerate() {
        if spec.cidr.is_none() {
            scope.pass.record.lock().set(CARVED, &index.to_string(), Entry::Id(range.to_string()));
        }
        let known = before.and_then(|network| network.subnets.get(index)).map(|subnet| &subnet.named.id);
        let slot = build.slot(build.names.subnet(index), known);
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
        (None, external) if managed && (external.is_some() || network.subnets.len() > 1) => {
            let slot = build.slot(build.names.network(), build.before.router.as_ref().map(|router| &router.named.id));
            let external_network_id = external.as_ref().map(|network| network.id.as_str());
            let wanted = WantedRouter { slot, external_network_id, external_ips: &references.router_ips };
            Router::clone(&*build.scope.ensure(&wanted).await?)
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
