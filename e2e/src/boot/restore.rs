//! Clusters that come back from their backups.

use std::time::Instant;

use base64::prelude::*;
use reqwest::Method;

use super::cluster::*;
use crate::support::kubernetes::{BLUEPRINT, RESTORE};
use crate::support::*;

async fn backed_up(prefix: &str, flags: &[&str], nodes: usize) -> Demo {
    let edit = |spec: &mut Value| {
        (spec["backup"], spec["controlPlane"]["encryption"]) = (json!({"deleteWithCluster": true}), json!({}))
    };
    let demo = Demo::with_agent(Tenant::new(prefix).await, flags, edit).await;
    demo.ready(nodes).await;
    demo.kubectl(&["create", "configmap", "kept"], "").await;
    demo.kubectl(&["create", "secret", "generic", "kept", "--from-literal=a=b"], "").await;
    demo
}

async fn assert_kept(demo: &Demo) {
    assert_eq!(demo.config_maps().await, ["kept"]);
    assert_eq!(
        demo.kubectl(&["get", "secret", "kept", "-o", "jsonpath={.data.a}"], "").await,
        BASE64_STANDARD.encode("b")
    );
}

async fn finish(demo: &Demo) {
    demo.finish().await;
    assert_eq!(demo.t.cloud.stored("").await, [""; 0]);
}

async fn location(demo: &Demo) -> String {
    text(&demo.t.get(BLUEPRINT, "demo").await["status"]["backup"]["location"]).into()
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn every_control_plane_server_is_deleted_and_no_pod_on_a_worker_notices() {
    let demo = backed_up("lost", &["--control-plane-count=3", "--worker-count=1", "--zones=az1"], 4).await;
    let run = async |pod: &str| {
        demo.kubectl(&["run", pod, &format!("--image={REGISTRY}/busybox:1"), "--", "sleep", "3600"], "").await;
        demo.kubectl(&["wait", "--for=condition=Ready", &format!("pod/{pod}")], "").await;
    };
    let container =
        async || demo.list(&["pods", "-l", "run=before"]).await[0]["status"]["containerStatuses"][0].clone();
    run("before").await;
    let (before, worker) = (container().await, demo.machines().await.remove(3));
    demo.t.run(&["backup", "create", "demo"]).await;
    demo.kubectl(&["create", "configmap", "later"], "").await;

    demo.lose_servers("control-plane").await;
    demo.t.reason(BLUEPRINT, "demo", "ControlPlaneLost", &["capo-rs restore"]).await;
    assert!(demo.t.cli(&["restore", "demo"], "").await.2.contains("nothing was restored; confirm with --yes"));
    let began = Instant::now();
    demo.t.run(&["restore", "demo", "--yes"]).await;
    let answered = began.elapsed();
    assert_kept(&demo).await;
    demo.ready(4).await;
    println!("the API answered after {answered:.0?}, and the cluster was whole after {:.0?}", began.elapsed());

    run("after").await;
    assert_has(
        &container().await,
        json!({"containerID": before["containerID"], "restartCount": 0, "state": before["state"]}),
    );
    demo.kubectl(&["exec", "before", "--", "nslookup", "kubernetes.default.svc.cluster.local"], "").await;
    assert_eq!((demo.machines().await.remove(3), demo.t.cloud.list("servers").await.len()), (worker, 4));
    demo.t.run(&["backup", "create", "demo"]).await;
    finish(&demo).await;
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn a_healthy_cluster_refuses_bad_backups_and_goes_back_to_a_good_one_through_crashes() {
    let demo = backed_up("back", &SMALLEST, 2).await;
    let (t, good, container) = (&demo.t, demo.t.run(&["backup", "create", "demo"]).await, location(&demo).await);
    demo.kubectl(&["create", "configmap", "later"], "").await;

    let (objects, before) = (t.cloud.stored(&container).await, t.cloud.listing().await);
    let path = |ending| {
        format!("{container}/{}", objects.iter().find(|it| it.contains(&good) && it.ends_with(ending)).unwrap())
    };
    let refuses = async |words: &str| {
        let complaint = t.cli(&["restore", "demo", "--yes"], "").await.2;
        assert!(complaint.contains(words) && complaint.contains("the cluster was not touched"), "{complaint}");
    };
    let whole = t.cloud.alter(&path(".age"), |bytes| bytes[9000] ^= 1).await;
    refuses("truncated or has been altered").await;
    t.cloud.alter(&path(".age"), |bytes| *bytes = whole).await;
    for (change, words) in
        [(json!({"cluster": "0"}), "is another cluster's"), (json!({"kubernetesVersion": "v1.35.0"}), "is of v1.35")]
    {
        let edit =
            |bytes: &mut Vec<u8>| *bytes = with(serde_json::from_slice(bytes).unwrap(), change).to_string().into();
        let whole = t.cloud.alter(&path(".json"), edit).await;
        refuses(words).await;
        t.cloud.alter(&path(".json"), |bytes| *bytes = whole).await;
    }
    let set_key = async |key: &str| t.patch(SECRET, "demo-backup-key", json!({"stringData": {"key": key}})).await;
    let key = t.secret("demo-backup-key", "key").await;
    set_key(&capo_backup::key::Key::generate().to_text()).await;
    refuses("encrypted for another key").await;
    set_key(&key).await;
    let quota = async |header| t.cloud.swift(Method::POST, &container, &[(header, "1")], Vec::new()).await;
    quota("x-container-meta-quota-bytes").await;
    assert!(t.cli(&["backup", "create", "demo"], "").await.2.contains("the store is full"));
    quota("x-remove-container-meta-quota-bytes").await;
    assert_eq!((t.cloud.listing().await, demo.config_maps().await.len()), (before, 2));

    // The backup knows nothing of this worker.
    let mut workers = t.get(BLUEPRINT, "demo").await["spec"]["workers"].take();
    workers[0]["replicas"] = 2.into();
    t.patch(BLUEPRINT, "demo", json!({"spec": {"workers": workers}})).await;
    demo.t.run(&["backup", "create", "demo"]).await;
    demo.ready(3).await;
    let crashes = async {
        for phase in ["Saving", "Stopping", "Starting"] {
            let is_there = |all: &Vec<Value>| all.iter().any(|it| it["status"]["phase"] == phase);
            until(phase, async || check(t.list(RESTORE).await, is_there)).await;
            lab::crash_manager().await;
        }
    };
    futures::future::join(demo.t.run(&["restore", "demo", "--backup", &good, "--yes"]), crashes).await;
    assert_kept(&demo).await;
    assert!(t.list(SECRET).await.iter().all(|it| !name(it).ends_with("-script")));
    t.event("Replacing", "is newer than the backup").await;
    demo.ready(3).await;
    assert!(demo.t.run(&["backup", "list", "demo"]).await.contains("-before-restore"));
    finish(&demo).await;
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn backups_go_on_without_the_management_cluster_and_a_new_one_takes_the_cluster_back() {
    let demo = backed_up("anew", &SMALLEST, 2).await;
    let (t, container, key) = (&demo.t, location(&demo).await, lab::state(&format!("tmp/{}.key", demo.t.name)));
    std::fs::write(&key, t.secret("demo-backup-key", "key").await).unwrap();
    let (before, machines, second) = (t.cloud.listing().await, demo.machines().await, lab::second_cluster().await);
    let moved = t.move_to_second().await;
    moved.patch(BLUEPRINT, "demo", json!({"spec": {"backup": {"schedule": "* * * * *"}}})).await;
    moved.ready(BLUEPRINT, "demo").await;
    drop(second);

    let scheduled =
        async || t.cloud.stored(&container).await.iter().filter(|it| it.ends_with("-scheduled.json")).count();
    let count = scheduled().await;
    until("the next backup", async || check(scheduled().await, |now| *now > count)).await;
    demo.t.run(&["restore", "demo", "--from", &container, "--key-file", key.to_str().unwrap(), "--yes"]).await;
    demo.ready(2).await;
    assert_eq!((t.cloud.listing().await, demo.machines().await), (before, machines));

    let mut workers = t.get(BLUEPRINT, "demo").await["spec"]["workers"].take();
    workers[0]["replicas"] = 2.into();
    t.patch(BLUEPRINT, "demo", json!({"spec": {"workers": workers}})).await;
    demo.ready(3).await;
    assert_kept(&demo).await;
    finish(&demo).await;
}
