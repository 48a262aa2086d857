//! The port that holds the endpoint's own address, for a load balancer or as a virtual IP.

use capo_api::cluster_status::VirtualIpStatus;
use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::syntax::prefix;
use capo_cloud::neutron::{Port, Subnet};
use capo_resources::Slot;
use capo_resources::load_balancer::WantedVip;
use capo_resources::port::{WantedAddress, WantedPort};
use capo_runtime::{NotReady, Step, all};

use super::floating;
use super::scope::ClusterScope;
use crate::shared::references::{ClusterNetwork, References};
use crate::shared::resolve;

pub fn slot(cluster: &ClusterScope<'_>, zone: Option<&str>) -> Slot {
    cluster.slot(cluster.names.vip_port(zone), cluster.before.virtual_ip.as_ref().map(|address| &address.port_id))
}

/// The cluster's subnets that the address may come from.
pub async fn subnets(cluster: &ClusterScope<'_>, network: &ClusterNetwork) -> Step<Vec<Subnet>> {
    let Some(primary) = &cluster.spec.primary_subnet else { return Ok(network.subnets.clone()) };
    Ok(vec![resolve::subnet(cluster.scope, "spec.primarySubnet", primary, Some(&network.network.id)).await?])
}

/// The address is on the first of `subnets` that suits. `earlier` is one to have again.
pub fn choose<'a>(
    cluster: &'a ClusterScope<'_>,
    subnets: &'a [Subnet],
    earlier: Option<&'a str>,
) -> Step<WantedVip<'a>> {
    let spec = cluster.spec;
    let holds = |subnet: &Subnet, address| {
        prefix(&subnet.cidr).zip(prefix(address)).is_some_and(|(range, it)| range.contains(&it))
    };
    let published = spec.endpoint_host().filter(|_| !spec.wants_floating_ip());
    let mut known = published.into_iter().chain(earlier);
    let fixed = spec.fixed_ip().or(known.find(|address| subnets.iter().any(|subnet| holds(subnet, address))));
    let subnet = match fixed {
        Some(address) => subnets.iter().find(|subnet| holds(subnet, address)),
        // A floating IP can only lead to an IPv4 address.
        None => subnets.iter().min_by_key(|subnet| spec.wants_floating_ip() && subnet.cidr.contains(':')),
    };
    let outside = || {
        NotReady::needs_user(
            Reason::InvalidSpec,
            Finding::error("spec.apiServer.fixedIP", "is in none of the endpoint's subnets"),
        )
    };
    let subnet = subnet.ok_or_else(outside)?;
    Ok(WantedVip { network_id: &subnet.network_id, subnet: Some(subnet), address: fixed })
}

pub fn port(slot: Slot, vip: &WantedVip<'_>) -> WantedPort {
    let (subnet_id, ip_address) = (vip.subnet.map(|subnet| subnet.id.clone()), vip.address.map(String::from));
    WantedPort {
        slot,
        network_id: vip.network_id.into(),
        fixed_ips: vec![WantedAddress { subnet_id, ip_address }],
        security_group_ids: Vec::new(),
        qos_policy_id: None,
        options: Default::default(),
        has_trusted_field: false,
    }
}

/// Reserves the virtual IP, and returns the address at which it is reached.
pub async fn ensure(
    cluster: &ClusterScope<'_>,
    references: &References,
    network: &ClusterNetwork,
    router: impl Future<Output = Step>,
) -> Step<String> {
    let reserved = async {
        if let Some(port) = cluster.scope.find::<Port>(&slot(cluster, None)).await? {
            return Ok(port);
        }
        let subnets = subnets(cluster, network).await?;
        cluster.scope.ensure(&port(slot(cluster, None), &choose(cluster, &subnets, None)?)).await
    };
    let (port, ()) = all!(reserved, router)?;
    // Neutron adds an address of its own accord on a SLAAC subnet.
    let fixed = port.fixed_ips.iter().min_by_key(|fixed| {
        (cluster.spec.fixed_ip().and_then(prefix) != prefix(&fixed.ip_address), fixed.ip_address.contains(':'))
    });
    let no_address = || NotReady::needs_user(Reason::OpenStackError, format!("Port {} has no address", port.id));
    let address = fixed.ok_or_else(no_address)?.ip_address.clone();
    let floating_ip = floating::on_port(cluster, references, None, &port.id).await?;
    cluster.status.lock().virtual_ip =
        Some(VirtualIpStatus { port_id: port.id.clone(), address: address.clone(), floating_ip: floating_ip.clone() });
    Ok(floating_ip.unwrap_or(address))
}
