//! The blueprint `c`, in a namespace in which its pools make Machines.

use capo_testkit::{MAKES_MACHINES, Snapshot};

pub use crate::blueprint::{deployments, reason};
pub use crate::objects::*;

pub const KINDS: Kinds = &[
    capo_kinds::blueprint::setup,
    capo_kinds::cluster::setup,
    capo_kinds::machine::setup,
    capo_kinds::machine_template::setup,
    capo_kinds::openstack_server::setup,
];

/// `prepare` runs before it is applied.
pub fn start(spec: Value, prepare: impl FnOnce(&Kit)) -> Kit {
    let mut kit = Kit::new(KINDS);
    namespace(&mut kit);
    edit(&kit, "Namespace", "n", json!({"metadata": {"labels": {MAKES_MACHINES: "true"}}}));
    prepare(&kit);
    kit.apply(&[with(crate::blueprint::blueprint("c"), json!({"spec": spec}))]);
    kit.settle();
    kit
}

pub fn managed(spec: Value) -> Kit {
    let kit = start(spec, |_| ());
    assert_eq!(kit.complaints(), [""; 0]);
    kit
}

pub fn change_spec(kit: &Kit, spec: Value) {
    edit(kit, "OpenStackBlueprint", "c", json!({"spec": spec}));
}

pub fn request(kit: &Kit, what: &str, value: &str) {
    edit(
        kit,
        "OpenStackBlueprint",
        "c",
        json!({"metadata": {"annotations": {format!("capo-rs.cluster.x-k8s.io/{what}"): value}}}),
    );
}

pub fn status(kit: &Kit) -> Value {
    stored(kit, "OpenStackBlueprint", "c")["status"].take()
}

pub fn condition(kit: &Kit, kind: &str) -> Value {
    items(&status(kit)["conditions"]).iter().find(|it| it["type"] == kind).cloned().unwrap_or_default()
}

pub fn group(name: &str, fields: Value) -> Value {
    with(json!({"name": name, "replicas": 1, "machine": hardware()}), fields)
}

pub fn machines(kit: &Kit) -> Vec<String> {
    kit.world(|world| world.management.all("Machine").iter().map(|it| text(&it["metadata"]["name"]).into()).collect())
}

/// The pools that have none of the Machines `before` any more.
pub fn rolled(kit: &Kit, before: &[String]) -> Vec<String> {
    let now = machines(kit);
    let mut pools: Vec<String> =
        before.iter().filter(|it| !now.contains(it)).map(|it| it.rsplit_once('-').unwrap().0.into()).collect();
    pools.dedup();
    pools
}

/// The Machines in the order in which they came, each as it first was.
pub fn arrivals(steps: &[Snapshot], known: &[String]) -> Vec<Value> {
    let mut all: Vec<Value> = Vec::new();
    for machine in steps.iter().flat_map(|step| step.management.all("Machine")) {
        let name = &machine["metadata"]["name"];
        if !known.iter().any(|it| name == it) && all.iter().all(|it| it["metadata"]["name"] != *name) {
            all.push(Value::clone(&machine));
        }
    }
    all
}

/// A new manager takes over wherever the stored state of some work has just changed.
pub fn crash_at_each_step(steps: &[Snapshot], state: impl Fn(&Snapshot) -> Value, verify: impl Fn(&Kit, &[Snapshot])) {
    let changes: Vec<_> = steps.windows(2).filter(|pair| state(&pair[0]) != state(&pair[1])).collect();
    assert!(changes.len() >= 2);
    for step in changes.into_iter().flatten() {
        println!("after a crash at {}", state(step));
        let mut kit = Kit::resume(KINDS, step);
        let later = kit.settle_in_steps();
        assert_eq!(kit.complaints(), [""; 0]);
        verify(&kit, &later);
    }
}

pub fn annotation(step: &Snapshot, name: &str) -> Value {
    step.management.all("OpenStackBlueprint")[0]["metadata"]["annotations"][format!("capo-rs.cluster.x-k8s.io/{name}")]
        .clone()
}

pub fn channel(kit: &Kit, document: Value) {
    let map = json!({"apiVersion": "v1", "data": {"channel.yaml": document.to_string()}});
    kit.apply(&[object("ConfigMap", "channel", map)]);
}

/// Makes an image that holds `version`, and gives the way to name it.
pub fn image(kit: &Kit, version: &str, fields: Value) -> Value {
    let made = make(
        kit,
        "images",
        with(json!({"name": version, "status": "active", "k8s": version, "is_preset": true}), fields),
    );
    json!({"filter": null, "id": made["id"]})
}
