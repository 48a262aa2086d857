//! With no load balancer, which control-plane machine holds the API's floating IP.

use std::sync::Arc;

use capo_cloud::neutron::{FloatingIp, PORTS, Port};
use capo_resources::floating_ip::{self, Target};
use capo_runtime::Step;

use super::candidates::{Candidate, candidates};
use super::scope::ClusterScope;
use crate::shared::references::ClusterNetwork;

/// The server that should get the address, if it should move. `holder` has it now.
fn next_holder<'a>(candidates: &'a [Candidate], holder: Option<&str>) -> Option<&'a Candidate> {
    let best = candidates.iter().filter(|candidate| candidate.stays).min_by_key(|candidate| !candidate.joined)?;
    match holder {
        None => Some(best),
        // It leaves only a machine of ours that is going, and only for one that serves.
        Some(holder) => candidates.iter().any(|it| it.server_id == holder && !it.stays && best.joined).then_some(best),
    }
}

pub async fn place(cluster: &ClusterScope<'_>, network: &ClusterNetwork, floating: &Arc<FloatingIp>) -> Step {
    let (scope, candidates) = (cluster.scope, candidates(cluster));
    let mut holder = None;
    if let Some(port_id) = &floating.port_id {
        if candidates.iter().any(|candidate| !candidate.stays) {
            // The cached port may date from before its server.
            scope.project.table::<Port>().invalidate(port_id);
        }
        holder = scope.get::<Port>(port_id).await?;
    }
    let Some(next) = next_holder(&candidates, holder.as_ref().map(|port| port.device_id.as_str())) else {
        return Ok(());
    };

    let current = scope.reread(&**floating).await?;
    if current.port_id.is_some() && current.port_id != floating.port_id {
        return Ok(());
    }
    let mut ports: Vec<Port> =
        scope.lookup(&PORTS.list().filter("device_id", &next.server_id), |ports| !ports.is_empty()).await?;
    ports.sort_by_key(|port| (port.network_id != network.network.id, port.name.clone()));
    floating_ip::attach(scope, &current, &Vec::from_iter(ports.iter().map(Target::of))).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_moves_only_from_a_leaving_machine_to_a_joined_one() {
        let machine = |id: &str, stays, joined| Candidate { server_id: id.into(), zone: None, stays, joined };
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
