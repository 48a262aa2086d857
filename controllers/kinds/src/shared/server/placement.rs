//! A new port's network and addresses.

use std::net::IpAddr;

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::non_empty;
use capo_api::port::Placed;
use capo_api::syntax::prefix;
use capo_cloud::neutron::{NETWORKS, Network};
use capo_resources::Scope;
use capo_resources::port::WantedAddress;
use capo_runtime::{NotReady, Step};

use super::instance::Instance;
use crate::shared::resolve;

pub struct Placement {
    pub network_id: String,
    /// With none, Neutron chooses.
    pub fixed_ips: Vec<WantedAddress>,
}

/// `pooled` is its address from a pool.
pub async fn placement(
    scope: &Scope<'_>,
    instance: &Instance<'_>,
    placed: &Placed<'_>,
    mut pooled: Option<IpAddr>,
) -> Step<Placement> {
    let Placed { field, options: port, .. } = placed;
    let mut network_id = None;
    if let Some(reference) = &port.network {
        let field = format!("{field}.network");
        network_id = Some(resolve::by_reference::<Network>(scope, &field, NETWORKS, reference).await?.common.id);
    }
    let mut addresses = Vec::new();
    for (index, fixed) in port.fixed_ips.iter().enumerate() {
        let (mut subnet_id, mut ip_address) = (None, non_empty(&fixed.ip_address).map(String::from));
        if let Some(reference) = &fixed.subnet {
            let subnet =
                resolve::subnet(scope, &format!("{field}.fixedIPs[{index}].subnet"), reference, network_id.as_ref())
                    .await?;
            let fits = |address: &mut IpAddr| prefix(&subnet.cidr).is_some_and(|range| range.contains(&*address));
            ip_address = ip_address.or_else(|| Some(pooled.take_if(fits)?.to_string()));
            (network_id, subnet_id) = (Some(subnet.network_id), Some(subnet.common.id));
        }
        addresses.push(WantedAddress { subnet_id, ip_address });
    }
    let network_id = match (network_id, instance.inherited.network) {
        (Some(id), _) => id,
        (None, Some(network)) => {
            if addresses.is_empty() {
                addresses = defaults(scope, instance, &network.named.id, pooled).await?;
            }
            network.named.id.clone()
        }
        (None, None) => {
            let message = Finding::error(
                format!("{field}.network"),
                "is needed, because there is no cluster network to fall back on",
            );
            return Err(NotReady::needs_user(Reason::InvalidSpec, message));
        }
    };
    addresses
        .splice(..0, pooled.map(|address| WantedAddress { subnet_id: None, ip_address: Some(address.to_string()) }));
    Ok(Placement { network_id, fixed_ips: addresses })
}

/// The addresses of a port on the cluster's network. One from a pool takes the place of those of its family.
async fn defaults(
    scope: &Scope<'_>,
    instance: &Instance<'_>,
    network_id: &String,
    pooled: Option<IpAddr>,
) -> Step<Vec<WantedAddress>> {
    let subnets = match instance.inherited.primary_subnet {
        Some(primary) => {
            let subnet = resolve::subnet(scope, "the cluster's spec.primarySubnet", primary, Some(network_id)).await?;
            vec![(subnet.common.id, subnet.cidr)]
        }
        None => {
            let message = || {
                format!(
                    "the cluster's spec.managedSubnets has no subnet for zone {}",
                    instance.zone.unwrap_or_default()
                )
            };
            let subnets = instance.inherited.default_subnets(instance.zone);
            let subnets = subnets.ok_or_else(|| NotReady::needs_user(Reason::InvalidSpec, message()))?;
            subnets.iter().map(|subnet| (subnet.named.id.clone(), subnet.cidr.clone())).collect()
        }
    };
    let subnets =
        subnets.into_iter().filter(|(_, cidr)| pooled.is_none_or(|address| address.is_ipv6() != cidr.contains(':')));
    Ok(subnets.map(|(id, _)| WantedAddress { subnet_id: Some(id), ip_address: None }).collect())
}
