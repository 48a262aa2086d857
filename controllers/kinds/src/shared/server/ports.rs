//! A server's ports and trunks: what they should be, and which they are.

use std::collections::BTreeSet;
use std::sync::Arc;

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::machine::MachineSpec;
use capo_api::port::{AddressPair, PortSpec};
use capo_api::syntax::prefix;
use capo_cloud::neutron::{NETWORKS, Network, Port, Trunk};
use capo_cloud::nova::Server;
use capo_resources::port::WantedPort;
use capo_resources::trunk::WantedTrunk;
use capo_resources::{Scope, Slot, port};
use capo_runtime::{Entry, NotReady, Step, all, each};

use super::Inherited;
use super::instance::Instance;
use super::placement::{Placement, placement};
use crate::shared::resolve;

/// Each port's spec, with `trunk` filled in.
fn specs(spec: &MachineSpec) -> Vec<PortSpec> {
    let given = if spec.ports.is_empty() { vec![PortSpec::default()] } else { spec.ports.clone() };
    given.into_iter().map(|port| PortSpec { trunk: port.trunk.or(spec.trunk), ..port }).collect()
}

fn slot(instance: &Instance<'_>, port: &PortSpec, index: usize) -> Slot {
    Slot::new(port.name(instance.name, index), &[instance.tags(), port.tags.clone()].concat(), None)
}

pub async fn resolve(scope: &Scope<'_>, instance: &Instance<'_>) -> Step<Vec<WantedPort>> {
    let shared = resolve::security_groups(scope, "spec.securityGroups", &instance.spec.security_groups).await?;
    let specs = specs(instance.spec).into_iter().enumerate().filter(|_| instance.inherited.port_id.is_none());
    each(specs.map(|(index, port)| resolve_one(scope, instance, port, index, &shared))).await
}

async fn resolve_one(
    scope: &Scope<'_>,
    instance: &Instance<'_>,
    port: PortSpec,
    index: usize,
    shared: &[String],
) -> Step<WantedPort> {
    let (field, inherited) = (format!("spec.ports[{index}]"), &instance.inherited);
    let groups_field = format!("{field}.securityGroups");
    let (Placement { network_id, fixed_ips }, mut groups) = all!(
        placement(scope, instance, &port, index),
        resolve::security_groups(scope, &groups_field, &port.security_groups),
    )?;
    let is_filtered = is_filtered(scope, inherited, &port, &network_id).await?;
    if groups.is_empty() && is_filtered {
        groups.extend(inherited.security_group_id.map(String::from));
    }
    if port.trunk == Some(true) && !scope.has_extension("trunk").await? {
        return Err(NotReady::needs_user(
            Reason::InvalidSpec,
            Finding::error(format!("{field}.trunk"), "this cloud's Neutron has no trunks"),
        ));
    }
    let trusted = port.profile.as_ref().is_some_and(|profile| profile.trusted_vf == Some(true));
    Ok(WantedPort {
        slot: slot(instance, &port, index),
        options: with_virtual_ip(instance, &port, &network_id, is_filtered),
        network_id,
        fixed_ips,
        security_group_ids: groups.iter().chain(shared).cloned().collect::<BTreeSet<_>>().into_iter().collect(),
        has_trusted_field: trusted && scope.has_extension("port-trusted-vif").await?,
    })
}

/// Whether a new port will have port security. Without it, Neutron refuses groups and address pairs.
async fn is_filtered(scope: &Scope<'_>, inherited: &Inherited<'_>, port: &PortSpec, network_id: &str) -> Step<bool> {
    let on_cluster_network = inherited.network.is_some_and(|network| network.named.id == network_id);
    let matters = inherited.security_group_id.or(inherited.virtual_ip).is_some();
    match port.enable_port_security.or(inherited.has_port_security.filter(|_| on_cluster_network)) {
        None if matters => {
            let found: Vec<Network> = scope.lookup(&NETWORKS.list().filter("id", network_id), |_| true).await?;
            Ok(found.iter().all(|network| network.port_security_enabled != Some(false)))
        }
        known => Ok(known != Some(false)),
    }
}

/// The port's spec, with the pair that lets it take on the cluster's virtual IP.
fn with_virtual_ip(instance: &Instance<'_>, port: &PortSpec, network_id: &str, is_filtered: bool) -> PortSpec {
    let (inherited, mut port) = (&instance.inherited, port.clone());
    if let Some(address) = inherited.virtual_ip
        && is_filtered
        && inherited.network.is_some_and(|network| network.named.id == network_id)
        && port.allowed_address_pairs.iter().all(|pair| prefix(&pair.ip_address) != prefix(address))
    {
        port.allowed_address_pairs.push(AddressPair { ip_address: address.into(), mac_address: None });
    }
    port
}

pub async fn ensure(scope: &Scope<'_>, wanted: &[WantedPort]) -> Step<Vec<Arc<Port>>> {
    each(wanted.iter().map(|wanted| ensure_one(scope, wanted))).await
}

async fn ensure_one(scope: &Scope<'_>, wanted: &WantedPort) -> Step<Arc<Port>> {
    let port = keep_pairs(scope, scope.ensure(wanted).await?, &wanted.slot, &wanted.options).await?;
    if wanted.options.trunk == Some(true) {
        note_trunk(scope, &wanted.slot.name, &port.id).await?;
        scope.ensure(&WantedTrunk { slot: wanted.slot.clone(), port_id: &port.id }).await?;
    }
    Ok(port)
}

/// The ports of a server that exists. No filter is resolved, since what it matched may be gone.
pub async fn find(scope: &Scope<'_>, instance: &Instance<'_>, server: &Server) -> Step<Vec<Arc<Port>>> {
    if instance.inherited.port_id.is_some() {
        return Ok(Vec::new());
    }
    note_attached(scope, instance.name, instance.spec, server).await?;
    let mut ports = Vec::new();
    for (index, spec) in specs(instance.spec).iter().enumerate() {
        let slot = slot(instance, spec, index);
        if let Some(port) = scope.find::<Port>(&slot).await? {
            let spec = with_virtual_ip(instance, spec, &port.network_id, port.port_security_enabled != Some(false));
            ports.push(keep_pairs(scope, port, &slot, &spec).await?);
        }
        if spec.trunk == Some(true) {
            scope.find::<Trunk>(&slot).await?;
        }
    }
    Ok(ports)
}

async fn keep_pairs(scope: &Scope<'_>, mut seen: Arc<Port>, slot: &Slot, spec: &PortSpec) -> Step<Arc<Port>> {
    let wanted = port::pairs(spec);
    let once_ours = scope.reconcile.record.address_pairs(&slot.name);
    if port::pairing(&seen, &wanted, &once_ours).is_some() {
        // The update replaces the whole list, so it must start from the latest one.
        seen = scope.reread(&*seen).await?;
        seen = scope.update(seen.clone(), port::pairing(&seen, &wanted, &once_ours).into_iter().collect()).await?;
    }
    scope.reconcile.record.set_address_pairs(&slot.name, wanted.into_iter().map(|pair| pair.ip_address).collect());
    Ok(seen)
}

/// A port that has our name and sits on our server is ours, mark or no mark. So is its trunk.
pub async fn note_attached(scope: &Scope<'_>, server_name: &str, spec: &MachineSpec, server: &Server) -> Step {
    for (index, port) in specs(spec).iter().enumerate() {
        let name = port.name(server_name, index);
        if scope.entry::<Port>(&name) == Entry::Absent
            && let Some(port) =
                scope.select(|port: &Port| port.device_id == server.id && port.name == name).await?.first()
        {
            scope.note_evidence::<Port>(&name, &port.id);
        }
        if let (Some(true), Entry::Id(port_id)) = (port.trunk, scope.entry::<Port>(&name)) {
            note_trunk(scope, &name, &port_id).await?;
        }
    }
    Ok(())
}

async fn note_trunk(scope: &Scope<'_>, name: &str, port_id: &str) -> Step {
    if scope.entry::<Trunk>(name) == Entry::Absent {
        let found = scope.select(|trunk: &Trunk| trunk.port_id == port_id && trunk.name == name).await?;
        found.iter().for_each(|trunk| scope.note_evidence::<Trunk>(name, &trunk.id));
    }
    Ok(())
}
