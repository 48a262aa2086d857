//! A server's ports: what they should be, and which they are.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use capo_api::condition::Reason;
use capo_api::given;
use capo_api::machine::MachineSpec;
use capo_api::port::PortSpec;
use capo_cloud::neutron::{NETWORKS, Network, Port, SUBNETS, Subnet};
use capo_cloud::nova::Server;

use super::Instance;
use crate::reconcile::{Entry, Halt, Step, all, each};
use crate::resolve;
use crate::resources::port::{WantedAddress, WantedPort};
use crate::resources::{Scope, Slot};

fn specs(spec: &MachineSpec) -> Cow<'_, [PortSpec]> {
    if spec.ports.is_empty() { vec![PortSpec::default()].into() } else { spec.ports.as_slice().into() }
}

fn slot(instance: &Instance<'_>, port: &PortSpec, index: usize) -> Slot {
    Slot::new(port.name(instance.name, index), &[instance.tags(), port.tags.clone()].concat(), None)
}

pub async fn resolve(scope: &Scope<'_>, instance: &Instance<'_>) -> Step<Vec<WantedPort>> {
    let shared = resolve::security_groups(scope, "spec.securityGroups", &instance.spec.security_groups).await?;
    let specs = specs(instance.spec);
    each(specs.iter().enumerate().map(|(index, port)| resolve_one(scope, instance, port, index, &shared))).await
}

async fn resolve_one(
    scope: &Scope<'_>,
    instance: &Instance<'_>,
    port: &PortSpec,
    index: usize,
    shared: &[String],
) -> Step<WantedPort> {
    let field = format!("spec.ports[{index}]");
    let ((network_id, fixed_ips), mut groups) = all(
        placement(scope, instance, port, &field),
        resolve::security_groups(scope, &format!("{field}.securityGroups"), &port.security_groups),
    )
    .await?;
    if groups.is_empty() {
        groups.extend(instance.inherited.security_group_id.map(String::from));
    }
    let security_group_ids = groups.iter().chain(shared).cloned().collect::<BTreeSet<_>>().into_iter().collect();
    Ok(WantedPort { slot: slot(instance, port, index), network_id, fixed_ips, security_group_ids })
}

/// The port's network and addresses.
async fn placement(
    scope: &Scope<'_>,
    instance: &Instance<'_>,
    port: &PortSpec,
    field: &str,
) -> Step<(String, Vec<WantedAddress>)> {
    let mut network_id = None;
    if let Some(reference) = &port.network {
        let field = format!("{field}.network");
        network_id = Some(
            resolve::one::<Network>(scope, &field, &resolve::query(NETWORKS, &field, reference)?).await?.common.id,
        );
    }
    let mut addresses = Vec::new();
    for (index, fixed) in port.fixed_ips.iter().enumerate() {
        let mut subnet_id = None;
        if let Some(reference) = &fixed.subnet {
            let field = format!("{field}.fixedIPs[{index}].subnet");
            let query = resolve::query(SUBNETS, &field, reference)?.filter_if("network_id", network_id.as_ref());
            let subnet: Subnet = resolve::one(scope, &field, &query).await?;
            (network_id, subnet_id) = (Some(subnet.network_id), Some(subnet.common.id));
        }
        addresses.push(WantedAddress { subnet_id, ip_address: given(&fixed.ip_address).map(String::from) });
    }
    if let Some(network_id) = network_id {
        return Ok((network_id, addresses));
    }
    let Some(network) = instance.inherited.network else {
        let message = format!("{field}.network: is needed, because the OpenStackCluster's status has no network");
        return Err(Halt::needs_user(Reason::InvalidSpec, message));
    };
    if addresses.is_empty() && instance.inherited.subnets_are_chosen {
        let on = |subnet_id: &String| WantedAddress { subnet_id: Some(subnet_id.clone()), ip_address: None };
        addresses = network.subnets.iter().map(|subnet| on(&subnet.named.id)).collect();
    }
    Ok((network.named.id.clone(), addresses))
}

/// The ports of a server that exists. No filter is resolved, since what it matched may be gone.
pub async fn find(scope: &Scope<'_>, instance: &Instance<'_>, server: &Server) -> Step<Vec<Arc<Port>>> {
    note_attached(scope, instance.name, instance.spec, server).await?;
    let slots: Vec<Slot> =
        specs(instance.spec).iter().enumerate().map(|(index, port)| slot(instance, port, index)).collect();
    Ok(each(slots.iter().map(|slot| scope.find::<Port>(slot))).await?.into_iter().flatten().collect())
}

/// A port that has our name and sits on our server is ours, mark or no mark.
pub async fn note_attached(scope: &Scope<'_>, server_name: &str, spec: &MachineSpec, server: &Server) -> Step {
    for (index, port) in specs(spec).iter().enumerate() {
        let name = port.name(server_name, index);
        if scope.entry::<Port>(&name) == Entry::Absent
            && let Some(port) =
                scope.select(|port: &Port| port.device_id == server.id && port.name == name).await?.first()
        {
            scope.note::<Port>(&name, Entry::Id(port.id.clone()));
        }
    }
    Ok(())
}
