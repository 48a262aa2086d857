//! Shows what the console says of a server that runs and does not become a Node.

use std::time::Duration;

use capo_api::OpenStackMachine;
use capo_api::capi::Machine;
use capo_api::condition::{self, Condition, INSTANCE_READY, NODE_JOINED, Reason, Truth};
use capo_api::machine::MachineStatus;
use capo_cloud::nova::console_log;
use capo_resources::Scope;
use capo_runtime::Timer;

use crate::shared::console::{LINES, telling_lines};

/// Most machines have joined by then, and cost no request.
const LOOK: Timer = Timer::new("console", Duration::from_secs(180));
const LAST_LOOK: Duration = Duration::from_secs(1800);

/// It has no bearing on `Ready`, which Cluster API waits for before it looks for the Node.
pub async fn report(
    scope: &Scope<'_>,
    object: &OpenStackMachine,
    machine: &Machine,
    server_id: &str,
    status: &mut MachineStatus,
) {
    let reconcile = scope.reconcile;
    if machine.has_joined() || machine.spec.bootstrap.config_ref.is_none() {
        return status.conditions.retain(|it| it.kind != NODE_JOINED);
    }
    let running = condition::get(&status.conditions, INSTANCE_READY)
        .and_then(|it| it.true_for(reconcile.now()))
        .unwrap_or_default();
    let is_shown = condition::get(&status.conditions, NODE_JOINED).is_some();
    if running > LAST_LOOK && is_shown {
        return;
    }
    reconcile.requeue_after(LOOK.duration.checked_sub(running).unwrap_or(LOOK.duration));
    if running < LOOK.duration || !LOOK.is_due(reconcile, "") {
        return;
    }
    let message = match console_log(&scope.project.client, server_id, Some(LINES)).await.map(|log| telling_lines(&log))
    {
        Ok(lines) if lines.is_empty() => "its console log shows no known failure".into(),
        Ok(lines) => {
            format!("its console log says: {}", Vec::from_iter(lines.into_iter().map(|(_, line)| line)).join(" | "))
        }
        Err(error) => format!("its console log cannot be read: {error}"),
    };
    let shown = Condition::new(NODE_JOINED, Truth::False, Reason::NodeNotJoined, &message);
    condition::set(&mut status.conditions, shown, object.metadata.generation, reconcile.now());
}
