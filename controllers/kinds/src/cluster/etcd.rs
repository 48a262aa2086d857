//! The ports of a managed etcd. They outlast its servers, so that the control plane never needs new endpoints.

use capo_api::blueprint::etcd::ADDRESSES;
use capo_api::cluster_status::{ClusterStatus, EtcdPortStatus};
use capo_api::condition::Reason;
use capo_api::kind::Kind;
use capo_api::{OpenStackCluster, OpenStackServer};
use capo_cloud::neutron::Port;
use capo_resources::Scope;
use capo_resources::port::{WantedAddress, WantedPort};
use capo_runtime::{NotReady, Reconcile, Step, each, objects};

use super::scope::ClusterScope;
use super::security::Groups;
use crate::shared::names::Names;
use crate::shared::references::ClusterNetwork;
use crate::shared::server::Inherited;
use crate::shared::{related, resolve};

pub async fn ensure(
    cluster: &ClusterScope<'_>,
    network: &ClusterNetwork,
    groups: impl Future<Output = Step<Option<Groups>>>,
) -> Step {
    if cluster.spec.etcd.is_none() {
        return Ok(());
    }
    let is_filtered = network.network.port_security_enabled != Some(false);
    let group = groups.await?.and_then(|groups| groups.etcd).filter(|_| is_filtered);
    let known = ClusterStatus::clone(&cluster.status.lock());
    let zones =
        Vec::from_iter(known.failure_domains.iter().filter(|it| it.control_plane == Some(true)).map(|it| &it.name));
    let one = async |index: usize| {
        let zone = index.checked_rem(zones.len()).map(|place| zones[place].clone());
        let evidence = cluster.before.etcd_ports.get(index).map(|port| &port.id);
        let slot = cluster.slot(format!("{}{index}", cluster.names.etcd_port_prefix()), evidence);
        let port = match cluster.scope.find::<Port>(&slot).await? {
            Some(port) => port,
            None => {
                // One that was deleted by hand comes back at its address.
                let ip_address = cluster.before.etcd_ports.get(index).map(|port| port.address.clone());
                let subnet_id =
                    if ip_address.is_none() { subnet(cluster, &known, network, zone.as_deref()).await? } else { None };
                let wanted = WantedPort {
                    slot,
                    network_id: network.network.id.clone(),
                    fixed_ips: vec![WantedAddress { subnet_id, ip_address }],
                    security_group_ids: group.iter().map(|it| it.id.clone()).collect(),
                    qos_policy_id: None,
                    options: Default::default(),
                    has_trusted_field: false,
                };
                cluster.scope.ensure(&wanted).await?
            }
        };
        let address = port.fixed_ips.iter().map(|it| &it.ip_address).min_by_key(|it| it.contains(':'));
        let address = address
            .ok_or_else(|| NotReady::needs_user(Reason::OpenStackError, format!("Port {} has no address", port.id)))?;
        Ok(EtcdPortStatus { id: port.id.clone(), address: address.clone(), failure_domain: zone })
    };
    let ports = each((0..ADDRESSES).map(one)).await?;
    cluster.status.lock().etcd_ports = ports;
    Ok(())
}

/// The one that a machine in `zone` would get.
async fn subnet(
    cluster: &ClusterScope<'_>,
    known: &ClusterStatus,
    network: &ClusterNetwork,
    zone: Option<&str>,
) -> Step<Option<String>> {
    if let Some(primary) = &cluster.spec.primary_subnet {
        return Ok(Some(
            resolve::subnet(cluster.scope, "spec.primarySubnet", primary, Some(&network.network.id)).await?.common.id,
        ));
    }
    let own = Inherited::from_cluster(cluster.spec, Some(known), None).default_subnets(zone).unwrap_or_default();
    let serves =
        network.subnets.iter().filter(|subnet| own.is_empty() || own.iter().any(|it| it.named.id == subnet.id));
    Ok(serves.min_by_key(|subnet| subnet.cidr.contains(':')).map(|subnet| subnet.id.clone()))
}

/// Call once no machine needs them.
pub async fn delete_servers(object: &OpenStackCluster, reconcile: &Reconcile) -> Step {
    let servers = related::etcd_servers(
        &reconcile.context.stores,
        &reconcile.namespace,
        object.cluster_name().unwrap_or_default(),
    );
    for server in &servers {
        objects::delete(&reconcile.api::<OpenStackServer>(), &server.metadata).await?;
    }
    match servers.len() {
        0 => Ok(()),
        left => {
            Err(NotReady::waiting(Reason::WaitingForMachines, format!("waiting for etcd's servers to go; {left} left")))
        }
    }
}

pub async fn delete_ports(scope: &Scope<'_>, object: &OpenStackCluster) -> Step {
    if object.spec.etcd.is_none() {
        return Ok(());
    }
    let (prefix, owned) = (Names::of(object).etcd_port_prefix(), scope.owned::<Port>(None).await?);
    each(owned.iter().filter(|port| port.name.starts_with(&prefix)).map(|port| scope.delete(&**port))).await.map(drop)
}
