//! Objects for the tests, in the namespace `n` and the project `p`.

use capo_testkit::cloud::Cloud;
pub use capo_testkit::{Fault, Kit, Scenario, items, standing_checks, text, with};
pub use serde_json::{Value, json};

const OURS: &str = "infrastructure.cluster.x-k8s.io";

pub fn object(kind: &str, name: &str, fields: Value) -> Value {
    let api_version = match kind {
        "Secret" | "Namespace" => "v1".into(),
        "Cluster" | "Machine" => "cluster.x-k8s.io/v1beta2".into(),
        "IPAddressClaim" => "ipam.cluster.x-k8s.io/v1beta2".into(),
        "OpenStackCluster" | "OpenStackMachine" | "OpenStackMachineTemplate" => format!("{OURS}/v1beta2"),
        _ => format!("{OURS}/v1alpha1"),
    };
    let namespace = (!["Namespace", "OpenStackRegion"].contains(&kind)).then_some("n");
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
