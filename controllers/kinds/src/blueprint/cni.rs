//! A blueprint's CNI plugin: the one that it installs, and the Nodes that have none.

use std::collections::BTreeSet;
use std::time::Duration;

use capo_api::OpenStackBlueprint;
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::condition::{CNI_READY, Reason};
use capo_render::flannel;
use capo_runtime::generated::Key;
use capo_runtime::{NotReady, Reconcile, Step};
use kube::ResourceExt;
use serde_json::Value;

use super::live::Live;
use super::state::State;
use crate::shared::workload;

/// Nothing watches the workload cluster.
const LOOK_AGAIN: Duration = Duration::from_secs(120);
const TRY_AGAIN: Duration = Duration::from_secs(10);

/// Done when the plugin is current and runs on every Node.
pub async fn ensure(
    object: &OpenStackBlueprint,
    reconcile: &Reconcile,
    live: &Live<'_>,
    status: &mut BlueprintStatus,
) -> Step {
    let step = match object.spec.cni_addon() {
        Some(addon) => {
            reconcile.requeue_after(LOOK_AGAIN);
            let objects = flannel::objects(addon, &object.spec.pods());
            reconcile.with_condition(CNI_READY, install(reconcile, live, &objects)).await
        }
        None => {
            let step = remove(reconcile, live)
                .await
                .and_then(|()| require_on_nodes(live, "set spec.addons.cni, or install one"));
            status.conditions.retain(|condition| condition.kind != CNI_READY || step.is_err());
            reconcile.condition_unless_done(CNI_READY, step)
        }
    };
    step.inspect_err(|_| reconcile.requeue_after(TRY_AGAIN))
}

/// Before the first Node has joined, that is all of them: its clock must not run while we are away.
pub fn pools_without(object: &OpenStackBlueprint, live: &Live<'_>) -> BTreeSet<String> {
    let is_new = !live.machines.iter().any(|machine| machine.has_joined());
    let lacks = |pool: &&str| is_new || live.machines_of(pool).any(|machine| machine.lacks_cni());
    object.spec.pools().map(|(name, ..)| name).filter(lacks).map(String::from).collect()
}

fn require_on_nodes(live: &Live<'_>, advice: &str) -> Step {
    let lacking: BTreeSet<String> = live.machines.iter().filter(|it| it.lacks_cni()).map(|it| it.name_any()).collect();
    let Some(first) = lacking.first() else { return Ok(()) };
    let others = if lacking.len() > 1 { format!(" and {} more", lacking.len() - 1) } else { String::new() };
    let message = format!("no CNI plugin runs on {first}{others}, and no machine is replaced for that; {advice}");
    Err(NotReady::waiting(Reason::WaitingForCNI, message))
}

async fn remove(reconcile: &Reconcile, live: &Live<'_>) -> Step {
    let applied = State::of(&reconcile.record).cni_objects;
    if applied.is_empty() {
        return Ok(());
    }
    workload::deliver(reconcile, live.cluster, &applied, &[]).await.map(drop)
}

async fn install(reconcile: &Reconcile, live: &Live<'_>, objects: &[Value]) -> Step {
    let inside = workload::deliver(reconcile, live.cluster, &State::of(&reconcile.record).cni_objects, objects).await?;
    let see = format!("see the Pods of DaemonSet {} in kube-system", flannel::NAME);
    for key in objects.iter().map(Key::of).filter(|key| key.kind == "DaemonSet") {
        let Some(daemons) = inside.get(&key).await.map_err(workload::locate)? else {
            objects.iter().for_each(|object| inside.invalidate(&Key::of(object)));
            return Err(NotReady::waiting(
                Reason::WaitingForCNI,
                format!("DaemonSet {} is gone, and is put back", key.name),
            ));
        };
        require_on_nodes(live, &see)?;
        let count = |field: &str| daemons.data["status"][field].as_u64().unwrap_or(0);
        let (nodes, ready) =
            (count("desiredNumberScheduled"), count("numberReady").min(count("updatedNumberScheduled")));
        if ready < nodes {
            let message = format!("Flannel is ready and current on {ready} of {nodes} Nodes; {see}");
            return Err(NotReady::waiting(Reason::WaitingForCNI, message));
        }
    }
    Ok(())
}
