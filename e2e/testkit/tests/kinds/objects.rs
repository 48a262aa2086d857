//! Objects for the tests, in the namespace `n` and the project `p`.

use std::collections::BTreeSet;
use std::time::Duration;

use capo_testkit::api_server::Key;
use capo_testkit::cloud::Cloud;
pub use capo_testkit::{Fault, Kinds, Kit, Scenario, items, standing_checks, text, with};
pub use serde_json::{Value, json};

const OURS: &str = "infrastructure.cluster.x-k8s.io";

pub const ADOPT: &str = "capo-rs.cluster.x-k8s.io/adopt";
pub const RECORD: &str = "capo-rs.cluster.x-k8s.io/record";
/// The controllers of a cluster and its machines.
pub const CORE: Kinds = &[capo_kinds::cluster::setup, capo_kinds::machine::setup];

pub fn object(kind: &str, name: &str, fields: Value) -> Value {
    let api_version = match kind {
        "Secret" | "Namespace" => "v1".into(),
        "Cluster" | "Machine" => "cluster.x-k8s.io/v1beta2".into(),
        "IPAddressClaim" => "ipam.cluster.x-k8s.io/v1beta2".into(),
        "OpenStackCluster" | "OpenStackMachine" | "OpenStackMachineTemplate" => format!("{OURS}/v1beta2"),
        _ => format!("{OURS}/v1alpha1"),
    };
    let namespace = (!["Namespace", "OpenStackRegion", "OpenStackClusterIdentity"].contains(&kind)).then_some("n");
    let base = with(
        json!({"apiVersion": api_version, "kind": kind}),
        json!({"metadata": {"name": name, "namespace": namespace}}),
    );
    with(base, fields)
}

pub fn reference(kind: &str, name: &str) -> Value {
    json!({"apiGroup": OURS, "kind": kind, "name": name})
}

/// The metadata of an object that `owner` owns.
pub fn owned_by(kit: &Kit, owner: &Value) -> Value {
    let uid = &kit.get(owner)["metadata"]["uid"];
    let reference = json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": owner["metadata"]["name"], "uid": uid});
    json!({"metadata": {"ownerReferences": [reference], "labels": {"cluster.x-k8s.io/cluster-name": "c"}}})
}

pub fn secret(name: &str, project: &str) -> Value {
    object("Secret", name, json!({"stringData": {"clouds.yaml": Cloud::clouds_yaml(Kit::ORIGIN, project)}}))
}

pub fn identity() -> Value {
    json!({"name": "cloud", "cloudName": "test"})
}

pub fn namespace(kit: &mut Kit) {
    let bootstrap = object("Secret", "bootstrap", json!({"stringData": {"value": "#!/bin/sh"}}));
    kit.apply(&[object("Namespace", "n", json!({})), secret("cloud", "p"), bootstrap]);
}

/// The OpenStackCluster and its Cluster. By default it has a network, and an endpoint that nobody serves.
pub fn cluster(name: &str, spec: Value) -> Vec<Value> {
    let base = json!({
        "identityRef": identity(),
        "managedSubnets": [{"cidr": "10.6.0.0/24"}],
        "enableExternalNetwork": false,
        "apiServer": {"enableFloatingIP": false, "fixedIP": "127.0.0.9"},
    });
    vec![
        object("OpenStackCluster", name, json!({"spec": with(base, spec)})),
        object("Cluster", name, json!({"spec": {"infrastructureRef": reference("OpenStackCluster", name)}})),
    ]
}

/// The spec of a cluster with a router, a load balancer and security groups.
pub fn public() -> Value {
    let api = json!({"enableFloatingIP": null, "fixedIP": null, "managedLoadBalancer": {}});
    json!({"enableExternalNetwork": true, "apiServer": api, "managedSecurityGroups": {}})
}

pub fn hardware() -> Value {
    json!({"flavor": {"filter": {"name": "small"}}, "image": {"filter": {"name": "tiny"}}})
}

/// The OpenStackMachine and its Machine, a worker of the cluster `c`.
pub fn machine(name: &str, spec: Value) -> Vec<Value> {
    let reference = reference("OpenStackMachine", name);
    let machine =
        json!({"clusterName": "c", "bootstrap": {"dataSecretName": "bootstrap"}, "infrastructureRef": reference});
    vec![
        object("OpenStackMachine", name, json!({"spec": with(hardware(), spec)})),
        object("Machine", name, json!({"spec": machine})),
    ]
}

pub fn control_plane_machine(name: &str, spec: Value) -> Vec<Value> {
    let label = json!({"metadata": {"labels": {"cluster.x-k8s.io/control-plane": ""}}});
    machine(name, spec).into_iter().map(|it| with(it, label.clone())).collect()
}

pub fn stored(kit: &Kit, kind: &str, name: &str) -> Value {
    kit.get(&object(kind, name, json!({})))
}

pub fn is_ready(kit: &Kit, kind: &str, name: &str) -> bool {
    stored(kit, kind, name)["status"]["conditions"][0]["status"] == "True"
}

#[track_caller]
pub fn only(kit: &Kit, plural: &str) -> Value {
    let mut all = kit.resources(plural);
    assert_eq!(all.len(), 1, "{plural}: {all:#?}");
    all.remove(0)
}

pub fn count(kit: &Kit, method: &str, ending: &str) -> usize {
    kit.writes().iter().filter(|call| call.is(method, ending)).count()
}

/// A kit in which `objects` have become ready.
#[track_caller]
pub fn running(kinds: Kinds, objects: &[Value]) -> Kit {
    let mut kit = Kit::new(kinds);
    namespace(&mut kit);
    kit.apply(objects);
    kit.settle();
    assert_eq!(kit.complaints(), [""; 0]);
    kit
}

/// The object's manifest under another name, as from `kubectl get -o yaml`.
pub fn copy_of(stored: &Value, name: &str) -> Value {
    with(stored.clone(), json!({"metadata": {"name": name}, "status": null}))
}

/// Null removes a field.
pub fn edit(kit: &Kit, kind: &str, name: &str, fields: Value) {
    kit.world(|world| world.management.patch(&Key::of(&object(kind, name, json!({}))), fields));
}

/// Edits a resource of the project `p`, behind the controllers' back.
pub fn change(kit: &Kit, plural: &str, resource: &Value, fields: Value) {
    kit.world(|world| world.cloud.project("p").model.edit(plural, text(&resource["id"]), fields));
}

/// Creates a resource in the project `p`, behind the controllers' back.
pub fn make(kit: &Kit, plural: &str, fields: Value) -> Value {
    kit.world(|world| {
        let fields = with(fields, json!({"updated_at": world.now}));
        world.cloud.project("p").model.create(plural, None, fields)
    })
}

/// Each resource in the cloud, as its kind and its id.
pub fn inventory(kit: &Kit) -> BTreeSet<String> {
    kit.world(|world| {
        let models = world.cloud.projects.values().map(|it| &it.model).chain([&world.cloud.keystone.model]);
        let all =
            models.flat_map(|model| model.plurals().flat_map(|plural| model.all(plural).map(move |it| (plural, it))));
        all.filter(|(_, it)| it["is_preset"] != true)
            .map(|(plural, it)| format!("{plural} {}", text(&it["id"])))
            .collect()
    })
}

#[track_caller]
pub fn assert_complains(kit: &Kit, parts: &[&str]) {
    let all = kit.complaints();
    assert!(all.iter().any(|it| parts.iter().all(|part| it.contains(part))), "{parts:?} in {all:#?}");
}

#[track_caller]
pub fn assert_holds(kit: &Kit, resources: &BTreeSet<String>) {
    let now = inventory(kit);
    let (new, gone) = (&now - resources, resources - &now);
    assert!(now == *resources, "new: {new:?}; gone: {gone:?}; {:#?}", kit.complaints());
}

#[track_caller]
pub fn assert_is_empty(kit: &Kit) {
    assert_holds(kit, &BTreeSet::new());
    assert_eq!(kit.complaints(), [""; 0]);
}

#[track_caller]
pub fn assert_reports(kit: &Kit, reason: &str, part: &str) {
    let all = kit.events(reason);
    assert!(all.iter().any(|it| it.contains(part)), "{reason} {part} in {all:#?}");
}

pub fn with_zone(kit: &mut Kit) {
    namespace(kit);
    kit.world(|world| world.cloud.project("p").model.create("zones", None, json!({"name": "lab.test."})));
}

/// Runs `kit` to its end, and then again from each of the writes on the way, as after a crash there.
pub fn assert_survives_any_crash(kinds: Kinds, mut kit: Kit, prepare: fn(&Kit), verify: impl Fn(&Kit)) {
    let steps = kit.settle_in_steps();
    assert!(!steps.is_empty());
    for (index, step) in steps.iter().enumerate() {
        println!("after a crash at write {index}");
        let mut resumed = Kit::resume(kinds, step);
        prepare(&resumed);
        resumed.settle();
        resumed.run_for(Duration::from_secs(120));
        resumed.settle();
        assert_eq!((resumed.complaints(), resumed.counts()), (Vec::new(), kit.counts()));
        verify(&resumed);
    }
    verify(&kit);
}

/// The machines that are a load balancer's members.
pub fn members(kit: &Kit, load_balancer: &Value) -> Vec<String> {
    let pools = kit.resources("pools").into_iter().filter(|it| it["loadbalancer_id"] == load_balancer["id"]);
    let pools = Vec::from_iter(pools.map(|it| text(&it["name"]).to_owned()));
    let all = kit.resources("members");
    let machine =
        |it: &Value| Some(pools.iter().find_map(|pool| text(&it["name"]).strip_prefix(pool))?[1..].to_owned());
    Vec::from_iter(BTreeSet::from_iter(all.iter().filter_map(machine)))
}
