//! Edits, copies, replaces, restores, orphaning deletes, restarts and outages in a seeded order. None destroys anything.

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;

use crate::blueprint::{KINDS, blueprint};
use crate::cloud_provider::has_password;
use crate::objects::*;

const STEPS: usize = 30;
const SERVICES: [&str; 6] = ["/network", "/compute", "/load-balancer", "/block-storage", "/identity", "/image"];

/// Two clusters, one from manifests and one from a blueprint.
fn manifests() -> Vec<Value> {
    let more = json!({"tags": ["a"], "managedSSHKey": {}, "cloudProvider": {"kubernetesVersion": "v1.34.3"}});
    let worker = machine("worker", json!({"rootVolume": {"sizeGiB": 1}, "managedServerGroup": {}}));
    // One API server stands for all workload clusters, so only one cluster may write to it.
    let blueprint = with(
        blueprint("b"),
        json!({"spec": {"addons": null, "infrastructure": {"cloudProvider": {"enabled": true, "mode": "ConfigOnly"}}}}),
    );
    [cluster("c", with(public(), more)), control_plane_machine("m", json!({})), worker, vec![blueprint]].concat()
}

/// Does one thing, and says what.
fn act(kit: &mut Kit, dice: &mut Rng, step: usize) -> String {
    let ours =
        manifests().into_iter().filter(|it| text(&it["kind"]).starts_with("OpenStack") && !kit.get(it).is_null());
    let manifest = dice.choice(ours.collect::<Vec<_>>()).unwrap();
    let (name, service) = (text(&manifest["metadata"]["name"]), dice.choice(SERVICES).unwrap());
    match dice.u8(..10) {
        0 => {
            edit(kit, "OpenStackCluster", "c", json!({"spec": {"tags": [format!("tag-{step}")]}}));
            "edit the tags".into()
        }
        // A blueprint's copy is a new cluster.
        1 if name != "b" => {
            kit.apply(&[copy_of(&kit.get(&manifest), &format!("copy-{step}"))]);
            format!("copy {name}")
        }
        1 | 2 => {
            kit.delete(&copies(kit));
            "delete the copies".into()
        }
        3 => {
            kit.replace(&manifest);
            format!("replace {name}")
        }
        4 => {
            // A backup has no object that is being deleted.
            let mut world = kit.snapshot();
            world.management.objects.retain(|_, it| it["metadata"]["deletionTimestamp"].is_null());
            *kit = Kit::resume(KINDS, &world.restored());
            "restore".into()
        }
        5 => {
            kit.delete_orphaning(&blueprint("b"));
            "delete the blueprint, orphaning".into()
        }
        6 => {
            kit.restart();
            "restart".into()
        }
        7 => {
            let is_list = |path: &str| path.ends_with('s') || path.ends_with("/detail");
            kit.set_rule(move |call| {
                (call.method == "GET" && call.path.starts_with(service) && is_list(&call.path))
                    .then_some(Fault::Refuse(403))
            });
            format!("forbid the lists of {service}")
        }
        8 => {
            let fault = Fault::Gateway(dice.choice([200, 403, 404, 502]).unwrap());
            kit.set_rule(move |call| call.path.starts_with(service).then_some(fault));
            format!("{fault:?} in front of {service}")
        }
        _ => {
            kit.set_rule(|_| None);
            "end the outage".into()
        }
    }
}

fn copies(kit: &Kit) -> Vec<Value> {
    let is_copy = |it: &&std::sync::Arc<Value>| text(&it["metadata"]["name"]).starts_with("copy-");
    kit.world(|world| world.management.objects.values().filter(is_copy).map(|it| Value::clone(it)).collect())
}

fn assert_invariants(kit: &Kit, resources: &BTreeSet<String>) {
    assert_holds(kit, resources);
    assert!(!has_password(kit));
    for name in ["m", "worker"] {
        let machine = stored(kit, "OpenStackMachine", name);
        let ready = &machine["status"]["conditions"][0];
        let was_seen_running = machine["status"]["initialization"]["provisioned"] == true;
        assert!(ready["status"] != "False" || !was_seen_running, "{name}: {ready}");
    }
}

fn run(seeds: std::ops::Range<u64>) {
    let start = running(KINDS, &manifests()).snapshot();
    for seed in seeds {
        let (mut kit, mut dice) = (Kit::resume(KINDS, &start), Rng::with_seed(seed));
        let resources = inventory(&kit);
        for step in 0..STEPS {
            let (action, time) = (act(&mut kit, &mut dice, step), dice.choice([0, 20, 300, 5000, 70_000]).unwrap());
            println!("seed {seed}: {action}, then {time} ms");
            kit.run_for(Duration::from_millis(time));
            assert_invariants(&kit, &resources);
        }
        kit.set_rule(|_| None);
        kit.delete(&copies(&kit));
        kit.settle();
        assert_invariants(&kit, &resources);
        assert_eq!(kit.complaints(), [""; 0]);

        kit.delete(&[blueprint("b"), stored(&kit, "Cluster", "b"), stored(&kit, "Cluster", "c")]);
        kit.settle();
        assert_is_empty(&kit);
    }
}

#[test]
fn nothing_is_lost_doubled_or_leaked() {
    run(0..std::env::var("CAPO_SEEDS").map_or(6, |count| count.parse().unwrap()));
}
