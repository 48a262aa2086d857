//! A blueprint's CNI plugin: the one that it installs, and the Nodes that have none.

use std::collections::BTreeSet;

use capo_api::OpenStackBlueprint;
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::condition::{CNI_READY, Reason};
use capo_render::flannel;
use capo_runtime::generated::Key;
use capo_runtime::{NotReady, Step};
use kube::ResourceExt;
use serde_json::Value;

use super::helm;
use super::live::Live;
use super::scope::BlueprintScope;
use crate::shared::workload;

/// Done when the plugin is current and runs on every Node. `chart` is its chart, if it has one.
pub async fn ensure(scope: &BlueprintScope<'_>, chart: Option<&Value>, status: &mut BlueprintStatus) -> Step {
    let BlueprintScope { object, reconcile, live, .. } = scope;
    match (object.spec.cni_addon(), chart) {
        (Some(_), Some(chart)) => {
            let step = async {
                live.cluster.ok_or_else(|| {
                    NotReady::waiting(Reason::WaitingForControlPlane, "waiting for the control plane")
                })?;
                helm::ensure(scope, chart).await?;
                require_on_nodes(live, "see the plugin's Pods")
            };
            reconcile.with_condition(CNI_READY, step).await
        }
        (Some(addon), None) => {
            reconcile.with_condition(CNI_READY, install(scope, &flannel::objects(addon, &object.spec.pods()))).await
        }
        (None, _) => {
            let step = remove(scope).await.and_then(|()| require_on_nodes(live, "set spec.addons.cni, or install one"));
            status.conditions.retain(|condition| condition.kind != CNI_READY || step.is_err());
            reconcile.condition_unless_done(CNI_READY, step)
        }
    }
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

async fn remove(BlueprintScope { reconcile, live, state, .. }: &BlueprintScope<'_>) -> Step {
    if state.cni_objects.is_empty() {
        return Ok(());
    }
    workload::deliver(reconcile, live.cluster, &state.cni_objects, &[]).await.map(drop)
}

async fn install(BlueprintScope { reconcile, live, state, .. }: &BlueprintScope<'_>, objects: &[Value]) -> Step {
    let inside = workload::deliver(reconcile, live.cluster, &state.cni_objects, objects).await?;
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
