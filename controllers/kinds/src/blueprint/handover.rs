//! When workers move to another group or zone, the new ones are ready before the old ones go.

use std::collections::BTreeSet;

use capo_api::capi::MachineDeployment;
use capo_api::condition::Reason;
use capo_render::blueprint::Rendered;
use capo_runtime::generated::{Generated, Key};
use capo_runtime::record::Set;
use capo_runtime::{NotReady, Step};
use serde_json::Value;

use super::live::Live;

fn ready(deployment: &MachineDeployment) -> i64 {
    deployment.status.as_ref().map_or(0, |status| status.ready_replicas.into())
}

/// Brings `growing` up to date, and keeps a group's other MachineDeployments at their sizes while one of them grows.
pub fn hold_sizes(rendered: &mut Rendered, live: &Live<'_>, growing: &Set) {
    let mut still = BTreeSet::new();
    for pool in rendered.pools.iter_mut().skip(1) {
        let grows = |object: &&Value| {
            let (name, wanted) = (Key::of(object).name, object["spec"]["replicas"].as_i64());
            let Some(running) = live.deployment(&name) else { return wanted != Some(0) };
            let size = running.spec.replicas.map_or(0, i64::from);
            wanted > Some(size) || (growing.contains(&name) && ready(running) < wanted.unwrap_or(size))
        };
        let names: Vec<String> = pool.owners.iter().filter(grows).map(|object| Key::of(object).name).collect();
        for object in pool.owners.iter_mut().filter(|_| !names.is_empty()) {
            let running = live.deployment(&Key::of(object).name);
            let size = running.map(|it| ready(it).min(it.spec.replicas.map_or(0, i64::from)));
            if object["spec"]["replicas"].as_i64().is_some_and(|wanted| Some(wanted) < size) {
                object["spec"]["replicas"] = size.into();
            }
        }
        still.extend(names);
    }
    growing.all().difference(&still).for_each(|name| growing.remove(name));
    still.iter().for_each(|name| growing.insert(name));
}

/// Done when the MachineDeployments that are no longer wanted may go.
pub fn require_successors(rendered: &Rendered, live: &Live<'_>, generated: &Generated<'_>, growing: &Set) -> Step {
    let serves =
        |key: &Key| key.kind == "MachineDeployment" && live.deployment(&key.name).is_some_and(|it| ready(it) > 0);
    match generated.surplus(rendered.objects()).into_iter().find(serves).zip(growing.all().pop_first()) {
        Some((old, new)) => Err(NotReady::waiting(
            Reason::RollingOut,
            format!("{} stays until the machines of {new} are ready", old.name),
        )),
        None => Ok(()),
    }
}
