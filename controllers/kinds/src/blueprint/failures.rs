//! What keeps a blueprint from being ready, and will not pass by waiting.

use std::time::Duration;

use capo_api::OpenStackBlueprint;
use capo_api::condition::{self, CLOUD_PROVIDER_READY, Condition, INSTANCE_READY, NODE_JOINED, READY, Reason};
use capo_api::kind::Kind;
use capo_runtime::{NotReady, Reconcile, Step};
use kube::ResourceExt;

use super::live::{Live, complaint};

pub fn failure(subject: &str, conditions: &[Condition], kind: &str) -> Step {
    let reason = condition::get(conditions, kind).and_then(Condition::known_reason).filter(|reason| !reason.is_wait());
    let found = reason.zip(complaint(conditions, kind));
    found.map_or(Ok(()), |(reason, text)| Err(NotReady::needs_user(reason, format!("{subject}: {text}"))))
}

/// A part's failure has the part's own reason.
pub fn require_none(object: &OpenStackBlueprint, reconcile: &Reconcile, live: &Live<'_>) -> Step {
    let of_cluster =
        |kind| live.infrastructure.iter().try_for_each(|it| failure("the OpenStackCluster", it.conditions(), kind));
    of_cluster(READY)?;
    live.servers.iter().try_for_each(|it| failure(&it.name_any(), it.conditions(), READY))?;
    of_cluster(CLOUD_PROVIDER_READY)?;
    require_nodes(object, reconcile, live)
}

/// It fails before a health check would replace the machine, and goes on failing while the successors do no better.
fn require_nodes(object: &OpenStackBlueprint, reconcile: &Reconcile, live: &Live<'_>) -> Step {
    let timeout = object.spec.health_check.as_ref().and_then(|it| it.node_startup_timeout_seconds).filter(|it| *it > 0);
    let patience = Duration::from_secs(timeout.unwrap_or(600).unsigned_abs().into()) / 2;
    let has_failed =
        condition::get(object.conditions(), READY).and_then(Condition::known_reason) == Some(Reason::NodeNotJoined);
    let running_for =
        |machine| condition::get(live.server_of(machine)?.conditions(), INSTANCE_READY)?.true_for(reconcile.now());
    let console = |machine| complaint(live.server_of(machine)?.conditions(), NODE_JOINED);
    let waiting = live.machines.iter().filter(|it| !it.has_joined());
    match waiting.map(|machine| (running_for(machine), console(machine), machine.name_any())).max() {
        Some((time, said, name)) if has_failed || time >= Some(patience) => {
            let message = format!(
                "Machine {name} has no Node; {}",
                said.unwrap_or("the console log of its server says how far it got".into())
            );
            return Err(NotReady::needs_user(Reason::NodeNotJoined, message));
        }
        Some((Some(time), ..)) => reconcile.requeue_after(patience - time),
        _ => {}
    }
    Ok(())
}
