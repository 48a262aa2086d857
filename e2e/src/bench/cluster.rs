//! One cluster from apply to Ready and to its end, in a lab with a real cloud's delays.

use std::time::Instant;

use crate::critical_path::{Actor, Path};
use crate::figures::{Figures, runs};
use crate::provider::Provider;
use crate::support::kubernetes::{BLUEPRINT, Kind};
use crate::support::*;

const CONTROL_PLANE: usize = 3;
const WORKERS: usize = 10;
const LOAD_BALANCER: usize = 90;
const CHANGE: usize = 5;
const VOLUME: usize = 15;
const SERVER: usize = 30;
const BOOT: usize = 45;

/// Cluster API makes one control-plane machine after another, and the workers beside the later ones.
fn floor(kind: Kind) -> usize {
    let machine = VOLUME + SERVER + BOOT;
    let first = if kind == BLUEPRINT { machine.max(LOAD_BALANCER + CHANGE) } else { LOAD_BALANCER + machine };
    first + (CONTROL_PLANE - 1) * machine
}

/// CAPO's default template, or ours where that is not at hand.
async fn template(t: &Tenant) -> Vec<Value> {
    let (file, workers) =
        (lab::capo_fixtures().map(|it| format!("{it}/templates-v0.14/cluster-template.yaml")), WORKERS.to_string());
    let mut arguments = vec!["--worker-machine-count", &workers];
    arguments.extend(file.iter().flat_map(|file| ["--from", file]));
    let mut objects: Vec<Value> = serde_saphyr::from_multiple(&t.template(&[], &arguments).await).unwrap();
    for object in objects.iter_mut().filter(|it| it["kind"] == "OpenStackMachineTemplate") {
        object["spec"]["template"]["spec"]["rootVolume"] = json!({"sizeGiB": 1});
    }
    objects
}

async fn blueprint() -> Vec<Value> {
    let named = |name| json!({"filter": {"name": name}});
    let machine = json!({"flavor": named("small"), "image": named("tiny"), "rootVolume": {"sizeGiB": 1}});
    let spec = json!({
        "version": "v1.34.3",
        "infrastructure": {"identityRef": {"name": "cloud", "cloudName": "test"}},
        "controlPlane": {"replicas": CONTROL_PLANE, "machine": machine},
        "workers": [{"name": "general", "replicas": WORKERS, "machine": machine}],
    });
    let version = format!("{}/{}", BLUEPRINT.0, BLUEPRINT.1);
    let object = json!({"apiVersion": version, "kind": BLUEPRINT.2, "metadata": {"name": "demo"}, "spec": spec});
    serde_saphyr::from_multiple(&lab::run(&["hack/lab", "external-etcd"], &object.to_string()).await).unwrap()
}

async fn once(t: &Tenant, kind: Kind, objects: &[Value], figures: &Figures) {
    let (list, path) = (json!({"apiVersion": "v1", "kind": "List", "items": objects}), Path::begin(t));
    // kubectl would check a List itself, and take no field for one that has a default.
    lab::second_kubectl(&format!("apply --validate=false -n {} -f -", t.name), &list.to_string()).await;
    path.follow(t, CONTROL_PLANE + WORKERS).await;
    assert_eq!(column(&t.cloud.list("servers").await, "status"), ["ACTIVE"; CONTROL_PLANE + WORKERS]);
    path.print();
    figures.add("Ready", [(path.seconds(), "s"), (t.proxy.calls().len() as f64, "requests")]);
    for actor in [Actor::Provider, Actor::ClusterApi, Actor::Cloud] {
        figures.add(&format!("  {actor:?}"), [(path.share(t, actor), "s")]);
    }
    let began = Instant::now();
    t.delete(kind, "demo").await;
    figures.add("Deletion", [(began.elapsed().as_secs_f64(), "s")]);
    until("an empty project", async || check(t.cloud.listing().await, Vec::is_empty)).await;
    t.proxy.forget_calls();
}

struct Delays;

impl Drop for Delays {
    fn drop(&mut self) {
        _ = std::process::Command::new(lab::root().join("hack/lab")).arg("delays").output();
    }
}

/// `forms` are `template` and `blueprint`.
pub async fn run(configuration: &str, binary: &str, forms: &[&str]) {
    let (_provider, _delays) = (Provider::deploy_any(configuration, binary).await, Delays);
    let line = format!(
        "hack/lab delays load-balancer={LOAD_BALANCER} change={CHANGE} volume={VOLUME} server={SERVER} boot={BOOT}"
    );
    lab::run(&Vec::from_iter(line.split(' ')), "").await;
    for form in forms {
        let t = &Tenant::new("bench").await.namesake().await;
        t.cloud.make_key_pair("lab").await;
        let (kind, objects) =
            if *form == "blueprint" { (BLUEPRINT, blueprint().await) } else { (CLUSTER, template(t).await) };
        let figures = Figures::default();
        for _ in runs() {
            once(t, kind, &objects, &figures).await;
        }
        figures.print(&format!("{binary}, from a {form}, whose floor is {} s", floor(kind)));
    }
}
