//! The API's floating IP, and what it is attached to.

use std::net::IpAddr;
use std::sync::Arc;

use capo_api::condition::Reason;
use capo_api::{given, machine};
use capo_cloud::Instant;
use capo_cloud::neutron::{FloatingIp, PORTS, Port};
use capo_cloud::octavia::LoadBalancer;
use kube::ResourceExt;

use super::references::{References, Subnetted};
use super::{Build, Names};
use crate::context::members;
use crate::reconcile::{Halt, Step};
use crate::resources::floating_ip::{WantedFloatingIp, attachment};
use crate::resources::{Scope, Wanted};

/// Attaches the address to the balancer, and returns it.
pub async fn on_balancer(build: &Build<'_>, references: &References, balancer: &LoadBalancer) -> Step<Option<String>> {
    if !build.spec.wants_floating_ip() {
        return Ok(None);
    }
    let (scope, port_id) = (build.scope, balancer.vip_port_id.as_str());
    let reported = build.before.api_server_managed_load_balancer.as_ref().and_then(|balancer| given(&balancer.ip));
    let address = build.spec.floating_ip().or(published_address(build)).or(reported);
    let floating = match find(build, address).await? {
        Some(floating) => floating,
        None => allocate(build, references, address, Some(port_id)).await?,
    };
    if floating.port_id.as_deref() != Some(port_id) {
        let floating = reread(scope, &floating).await?;
        match floating.port_id.as_deref() {
            None => _ = scope.update(floating.clone(), vec![attachment(&floating, port_id)]).await?,
            Some(holder) if holder == port_id => {}
            Some(holder) => {
                let message = format!("floating IP {} is in use by port {holder}", floating.floating_ip_address);
                return Err(Halt::needs_user(Reason::FloatingIPError, message));
            }
        }
    }
    Ok(Some(floating.floating_ip_address.clone()))
}

/// With no balancer, keeps the address on one control-plane machine, and returns it.
pub async fn on_control_plane(build: &Build<'_>, references: &References, network: &Subnetted) -> Step<Option<String>> {
    let spec = build.spec;
    if !spec.wants_floating_ip() {
        return Ok(None);
    }
    let address = spec.floating_ip().or(published_address(build));
    let floating = match find(build, address).await? {
        Some(floating) => floating,
        // The endpoint is not a floating IP of this project, and never was: the user serves it.
        None if spec.floating_ip().is_none() && spec.endpoint_host().is_some() && !was_ours(build.scope) => {
            return Ok(None);
        }
        None => allocate(build, references, address, None).await?,
    };
    place(build, network, &floating).await?;
    Ok(Some(floating.floating_ip_address.clone()))
}

const SLOT: &str = "kubeapi";

fn was_ours(scope: &Scope<'_>) -> bool {
    scope.entry::<FloatingIp>(SLOT).id().is_some()
}

fn published_address<'a>(build: &Build<'a>) -> Option<&'a str> {
    build.spec.endpoint_host().filter(|host| host.parse::<IpAddr>().is_ok())
}

/// The id of the floating IP at `address`, if CAPO allocated it for this cluster. One that the user chose is theirs.
pub async fn allocated_by_capo(scope: &Scope<'_>, names: &Names, address: &str) -> Step<Option<String>> {
    let description = names.capo_description();
    let made = |floating: &FloatingIp| {
        floating.floating_ip_address == address && floating.description.starts_with(&description)
    };
    let exactly = |floating: &&Arc<FloatingIp>| {
        matches!(floating.description[description.len()..].chars().next(), None | Some(' '))
    };
    Ok(scope.select(made).await?.iter().find(exactly).map(|floating| floating.id.clone()))
}

/// Ours if we have one, or else the user's at `address`, which gets no mark and is never released.
async fn find(build: &Build<'_>, address: Option<&str>) -> Step<Option<Arc<FloatingIp>>> {
    let scope = build.scope;
    let evidence = match address.filter(|_| build.spec.floating_ip().is_none()) {
        Some(address) => allocated_by_capo(scope, &build.names, address).await?,
        None => None,
    };
    let ours = scope.find::<FloatingIp>(&build.slot(SLOT.into(), evidence.as_ref())).await?;
    let (None, Some(address)) = (&ours, address) else { return Ok(ours) };
    let at_address = |floating: &FloatingIp| floating.floating_ip_address == address;
    let mut found = scope.select(at_address).await?;
    if found.is_empty() && build.spec.floating_ip().is_some() {
        found = scope.select_since(Instant::now(), at_address).await?;
    }
    Ok(found.pop())
}

async fn allocate(
    build: &Build<'_>,
    references: &References,
    address: Option<&str>,
    port_id: Option<&str>,
) -> Step<Arc<FloatingIp>> {
    let explain = |halt: Halt| match address {
        Some(address) if halt.reason == Reason::OpenStackError => {
            let message =
                format!("floating IP {address} is not in the project, and asking for it failed: {}", halt.message);
            Halt::needs_user(Reason::FloatingIPError, message)
        }
        _ => halt,
    };
    let no_network = || explain(Halt::needs_user(Reason::OpenStackError, "there is no external network"));
    let external = references.external_network.as_ref().ok_or_else(no_network)?;
    let wanted =
        WantedFloatingIp { slot: build.slot(SLOT.into(), None), external_network_id: &external.id, address, port_id };
    build.scope.create(wanted.slot(), wanted.creation()).await.map_err(explain)
}

async fn reread(scope: &Scope<'_>, floating: &FloatingIp) -> Step<Arc<FloatingIp>> {
    scope.project.table::<FloatingIp>().doubt(&floating.id);
    let gone = || {
        Halt::needs_user(Reason::FloatingIPError, format!("floating IP {} was released", floating.floating_ip_address))
    };
    scope.get(&floating.id).await?.ok_or_else(gone)
}

/// A control-plane machine that has a server.
#[derive(Debug, PartialEq)]
struct Candidate {
    server_id: String,
    /// Its server runs, and its Machine is not being deleted.
    stays: bool,
    joined: bool,
}

/// The server that should get the address, if it should move. `holder` has it now.
fn next_holder<'a>(candidates: &'a [Candidate], holder: Option<&str>) -> Option<&'a Candidate> {
    let best = candidates.iter().filter(|candidate| candidate.stays).min_by_key(|candidate| !candidate.joined)?;
    match holder {
        None => Some(best),
        // It leaves only a machine of ours that is going, and only for one that serves.
        Some(holder) => candidates.iter().any(|it| it.server_id == holder && !it.stays && best.joined).then_some(best),
    }
}

async fn place(build: &Build<'_>, network: &Subnetted, floating: &Arc<FloatingIp>) -> Step {
    let (scope, candidates) = (build.scope, candidates(build));
    let mut holder = None;
    if let Some(port_id) = &floating.port_id {
        if candidates.iter().any(|candidate| !candidate.stays) {
            // The cached port may date from before its server.
            scope.project.table::<Port>().doubt(port_id);
        }
        holder = scope.get::<Port>(port_id).await?;
    }
    let Some(next) = next_holder(&candidates, holder.as_ref().map(|port| port.device_id.as_str())) else {
        return Ok(());
    };

    let current = reread(scope, floating).await?;
    if current.port_id.is_some() && current.port_id != floating.port_id {
        return Ok(());
    }
    let mut ports: Vec<Port> =
        scope.lookup(&PORTS.list().filter("device_id", &next.server_id), |ports| !ports.is_empty()).await?;
    ports.sort_by_key(|port| (port.network_id != network.network.id, port.name.clone()));
    let no_port = || Halt::needs_user(Reason::FloatingIPError, format!("server {} has no port", next.server_id));
    scope.update(current, vec![attachment(floating, &ports.first().ok_or_else(no_port)?.id)]).await.map(drop)
}

fn candidates(build: &Build<'_>) -> Vec<Candidate> {
    let stores = &build.scope.pass.context.stores;
    let machines = members(&stores.machines, build.cluster, &build.cluster.name_any());
    let candidate = |machine: &Arc<capo_api::capi::Machine>| {
        let infrastructure = stores.openstack_machine(machine).filter(|_| machine.is_control_plane())?;
        let state = infrastructure.status.as_ref().and_then(|status| status.instance_state.as_deref());
        Some(Candidate {
            server_id: machine::server_id(given(&infrastructure.spec.provider_id)?)?.into(),
            stays: matches!(state, None | Some("ACTIVE" | "MIGRATING"))
                && machine.metadata.deletion_timestamp.is_none(),
            joined: machine.has_joined(),
        })
    };
    machines.iter().filter_map(candidate).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_moves_only_from_a_leaving_machine_to_a_joined_one() {
        let machine = |id: &str, stays, joined| Candidate { server_id: id.into(), stays, joined };
        let next =
            |candidates: &[Candidate], holder| next_holder(candidates, holder).map(|next| next.server_id.clone());
        assert_eq!(next(&[machine("first", true, false)], None).unwrap(), "first");
        assert_eq!(next(&[machine("new", true, false), machine("old", true, true)], None).unwrap(), "old");
        assert_eq!(next(&[machine("a", true, false), machine("b", true, true)], Some("a")), None);
        assert_eq!(next(&[machine("old", false, true), machine("new", true, false)], Some("old")), None);
        assert_eq!(next(&[machine("old", false, true), machine("new", true, true)], Some("old")).unwrap(), "new");
        assert_eq!(next(&[machine("old", false, true), machine("new", true, true)], Some("a stranger")), None);
    }
}
