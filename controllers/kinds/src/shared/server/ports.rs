//! A server's ports and trunks: what they should be, and which they are.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::sync::Arc;

use capo_api::machine::MachineSpec;
use capo_api::port::{AddressPair, Placed, PortOptions, PortSpec};
use capo_api::syntax::prefix;
use capo_cloud::neutron::{NETWORKS, Network, Port, Subport, Trunk};
use capo_cloud::nova::Server;
use capo_resources::port::WantedPort;
use capo_resources::trunk::WantedTrunk;
use capo_resources::{Scope, Slot, port};
use capo_runtime::{Entry, Step, all, each};

use super::instance::Instance;
use super::placement::{Placement, placement};
use super::{Inherited, claims};
use crate::shared::resolve;

/// Each port's spec, with `trunk` filled in.
fn specs(spec: &MachineSpec) -> Vec<PortSpec> {
    let given = if spec.ports.is_empty() { vec![PortSpec::default()] } else { spec.ports.clone() };
    given.into_iter().map(|port| PortSpec { trunk: port.trunk.or(spec.trunk), ..port }).collect()
}

fn slot(instance: &Instance<'_>, port: &Placed<'_>) -> Slot {
    Slot::new(&port.name, &[instance.tags(), port.options.tags.clone()].concat(), None)
}

/// A port that the server is plugged into.
pub struct Interface {
    port: WantedPort,
    /// With a trunk, its subports and their VLAN ids.
    subports: Option<Vec<(WantedPort, i32)>>,
}

pub async fn resolve(scope: &Scope<'_>, instance: &Instance<'_>) -> Step<Vec<Interface>> {
    let shared = resolve::security_groups(scope, "spec.securityGroups", &instance.spec.security_groups).await?;
    let specs = specs(instance.spec);
    let own = specs.iter().enumerate().filter(|_| instance.inherited.port_id.is_none());
    each(own.map(|(index, port)| resolve_interface(scope, instance, port, index, &shared))).await
}

async fn resolve_interface(
    scope: &Scope<'_>,
    instance: &Instance<'_>,
    spec: &PortSpec,
    index: usize,
    shared: &[String],
) -> Step<Interface> {
    let (placed, mut pooled, has_trunk) = (spec.placed(instance.name, index), None, spec.trunk == Some(true));
    if has_trunk {
        resolve::extension(scope, &format!("{}.trunk", placed.field), "trunk", "trunks").await?;
    }
    if let Some(pool) = &spec.ip_pool_ref {
        let (field, name) = (format!("{}.ipPoolRef", placed.field), claims::fixed_name(instance.name, index));
        pooled = Some(claims::address(scope, &field, &name, pool, claims::Read::Live).await?);
    }
    let subports = Vec::from_iter(spec.placed_subports(instance.name, index).map(|(placed, _)| placed));
    let subports = each(subports.iter().map(|it| resolve_port(scope, instance, it, None, shared)));
    let (port, subports) = all!(resolve_port(scope, instance, &placed, pooled, shared), subports)?;
    let ids = spec.subports.iter().map(|it| it.segmentation_id);
    Ok(Interface { port, subports: has_trunk.then(|| subports.into_iter().zip(ids).collect()) })
}

async fn resolve_port(
    scope: &Scope<'_>,
    instance: &Instance<'_>,
    placed: &Placed<'_>,
    pooled: Option<IpAddr>,
    shared: &[String],
) -> Step<WantedPort> {
    let (port, inherited, groups_field) =
        (placed.options, &instance.inherited, format!("{}.securityGroups", placed.field));
    let (Placement { network_id, fixed_ips }, mut groups, qos_policy_id) = all!(
        placement(scope, instance, placed, pooled),
        resolve::security_groups(scope, &groups_field, &port.security_groups),
        resolve::qos_policy(scope, &placed.field, port.qos_policy.as_ref()),
    )?;
    let is_filtered = is_filtered(scope, inherited, port, &network_id).await?;
    if groups.is_empty() && is_filtered {
        groups.extend(inherited.security_group_id.map(String::from));
    }
    let trusted = port.profile.as_ref().is_some_and(|profile| profile.trusted_vf == Some(true));
    Ok(WantedPort {
        slot: slot(instance, placed),
        options: with_virtual_ip(instance, port, &network_id, is_filtered),
        network_id,
        fixed_ips,
        qos_policy_id,
        security_group_ids: groups.iter().chain(shared).cloned().collect::<BTreeSet<_>>().into_iter().collect(),
        has_trusted_field: trusted && scope.has_extension("port-trusted-vif").await?,
    })
}

/// Whether a new port will have port security. Without it, Neutron refuses groups and address pairs.
async fn is_filtered(scope: &Scope<'_>, inherited: &Inherited<'_>, port: &PortOptions, network_id: &str) -> Step<bool> {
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
fn with_virtual_ip(instance: &Instance<'_>, port: &PortOptions, network_id: &str, is_filtered: bool) -> PortOptions {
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

pub async fn ensure(scope: &Scope<'_>, wanted: &[Interface]) -> Step<Vec<Arc<Port>>> {
    each(wanted.iter().map(|wanted| ensure_interface(scope, wanted))).await
}

async fn ensure_port(scope: &Scope<'_>, wanted: &WantedPort) -> Step<Arc<Port>> {
    keep_pairs(scope, scope.ensure(wanted).await?, &wanted.slot, &wanted.options).await
}

async fn ensure_interface(scope: &Scope<'_>, wanted: &Interface) -> Step<Arc<Port>> {
    let Some(subports) = &wanted.subports else { return ensure_port(scope, &wanted.port).await };
    let made = each(subports.iter().map(|(it, _)| ensure_port(scope, it)));
    let (port, made) = all!(ensure_port(scope, &wanted.port), made)?;
    let tagged = |(port, (_, id)): (&Arc<Port>, &(WantedPort, i32))| Subport {
        port_id: port.id.clone(),
        segmentation_type: "vlan".into(),
        segmentation_id: *id,
    };
    let (slot, subports) = (wanted.port.slot.clone(), made.iter().zip(subports).map(tagged).collect());
    note_trunk(scope, &slot.name, &port.id).await?;
    scope.ensure(&WantedTrunk { slot, port_id: &port.id, subports }).await?;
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
        let placed = spec.placed(instance.name, index);
        ports.extend(find_port(scope, instance, &placed).await?);
        for (subport, _) in Vec::from_iter(spec.placed_subports(instance.name, index)) {
            find_port(scope, instance, &subport).await?;
        }
        if spec.trunk == Some(true) {
            scope.find::<Trunk>(&slot(instance, &placed)).await?;
        }
    }
    Ok(ports)
}

async fn find_port(scope: &Scope<'_>, instance: &Instance<'_>, placed: &Placed<'_>) -> Step<Option<Arc<Port>>> {
    let slot = slot(instance, placed);
    let Some(port) = scope.find::<Port>(&slot).await? else { return Ok(None) };
    let options =
        with_virtual_ip(instance, placed.options, &port.network_id, port.port_security_enabled != Some(false));
    keep_pairs(scope, port, &slot, &options).await.map(Some)
}

async fn keep_pairs(scope: &Scope<'_>, mut seen: Arc<Port>, slot: &Slot, spec: &PortOptions) -> Step<Arc<Port>> {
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
        let name = port.placed(server_name, index).name;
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
