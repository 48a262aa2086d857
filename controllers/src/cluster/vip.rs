//! The port that holds the endpoint's own address, for a balancer or as a virtual IP.

use capo_api::cluster_status::VirtualIpStatus;
use capo_api::condition::Reason;
use capo_api::validate::prefix;
use capo_cloud::neutron::{Port, Subnet};

use super::references::{References, Subnetted};
use super::{Build, floating};
use crate::reconcile::{Halt, Step, all};
use crate::resolve;
use crate::resources::Slot;
use crate::resources::load_balancer::WantedVip;
use crate::resources::port::{WantedAddress, WantedPort};

pub fn slot(build: &Build<'_>) -> Slot {
    build.slot(build.names.vip_port(), build.before.virtual_ip.as_ref().map(|address| &address.port_id))
}

/// The cluster's subnets that the address may come from.
pub async fn subnets(build: &Build<'_>, cluster: &Subnetted) -> Step<Vec<Subnet>> {
    let Some(primary) = &build.spec.primary_subnet else { return Ok(cluster.subnets.clone()) };
    Ok(vec![resolve::subnet(build.scope, "spec.primarySubnet", primary, Some(&cluster.network.id)).await?])
}

/// The address is on the first of `subnets` that suits.
pub fn choose<'a>(build: &'a Build<'_>, subnets: &'a [Subnet]) -> Step<WantedVip<'a>> {
    let spec = build.spec;
    let holds = |subnet: &Subnet, address| {
        prefix(&subnet.cidr).zip(prefix(address)).is_some_and(|(range, it)| range.contains(&it))
    };
    let published = spec
        .endpoint_host()
        .filter(|host| !spec.wants_floating_ip() && subnets.iter().any(|subnet| holds(subnet, host)));
    let fixed = spec.fixed_ip().or(published);
    let subnet = match fixed {
        Some(address) => subnets.iter().find(|subnet| holds(subnet, address)),
        // A floating IP can only lead to an IPv4 address.
        None => subnets.iter().min_by_key(|subnet| spec.wants_floating_ip() && subnet.cidr.contains(':')),
    };
    let outside =
        || Halt::needs_user(Reason::InvalidSpec, "spec.apiServer.fixedIP: is in none of the endpoint's subnets");
    let subnet = subnet.ok_or_else(outside)?;
    Ok(WantedVip { network_id: &subnet.network_id, subnet: Some(subnet), address: fixed })
}

pub fn port(build: &Build<'_>, vip: &WantedVip<'_>) -> WantedPort {
    let (subnet_id, ip_address) = (vip.subnet.map(|subnet| subnet.id.clone()), vip.address.map(String::from));
    WantedPort {
        slot: slot(build),
        network_id: vip.network_id.into(),
        fixed_ips: vec![WantedAddress { subnet_id, ip_address }],
        security_group_ids: Vec::new(),
        options: Default::default(),
        has_trusted_field: false,
    }
}

/// Reserves the virtual IP, and returns the address at which it is reached.
pub async fn ensure(
    build: &Build<'_>,
    references: &References,
    network: &Subnetted,
    router: impl Future<Output = Step>,
) -> Step<String> {
    let reserved = async {
        match build.scope.find::<Port>(&slot(build)).await? {
            Some(port) => Ok(port),
            None => build.scope.ensure(&port(build, &choose(build, &subnets(build, network).await?)?)).await,
        }
    };
    let (port, ()) = all(reserved, router).await?;
    // Neutron adds an address of its own accord on a SLAAC subnet.
    let fixed = port.fixed_ips.iter().min_by_key(|fixed| {
        (build.spec.fixed_ip().and_then(prefix) != prefix(&fixed.ip_address), fixed.ip_address.contains(':'))
    });
    let no_address = || Halt::needs_user(Reason::OpenStackError, format!("Port {} has no address", port.id));
    let address = fixed.ok_or_else(no_address)?.ip_address.clone();
    let floating_ip = floating::on_port(build, references, &port.id).await?;
    build.status.lock().virtual_ip =
        Some(VirtualIpStatus { port_id: port.id.clone(), address: address.clone(), floating_ip: floating_ip.clone() });
    Ok(floating_ip.unwrap_or(address))
}
