//! The commands that work on a running cluster.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use super::blueprint::{apply, names};
use crate::blueprints::small;
use crate::support::kubernetes::BLUEPRINT;
use crate::support::*;

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).expect(text)
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_cluster_is_listed_entered_scaled_rolled_upgraded_and_deleted() {
    let (_manager, t, mut blueprint) = (lab::share_manager().await, Tenant::new("day").await, small());
    blueprint["spec"]["version"] = "v1.34.2".into();
    apply(&t, &blueprint).await;
    assert_eq!(t.cli(&["status", "demo", "--check"], "").await.0, 2);
    t.run(&["status", "demo", "--wait"]).await;
    let refusal = async |arguments: &[&str], code: i32, words: &str| {
        let (status, _, complaint) = t.cli(arguments, "").await;
        assert!(
            status == code && complaint.contains(words) && complaint.lines().count() == 1,
            "{arguments:?}: {status} {complaint}"
        );
    };
    refusal(&["diagnose", "dem"], 1, "choose one of demo").await;
    refusal(&["console", "demo-"], 1, "fits several machines; choose one of demo-control-plane-").await;
    refusal(&["scale", "demo", "none", "2"], 1, "choose one of control-plane, general").await;
    refusal(&["ssh", "demo"], 1, "has no bastion; add one").await;
    refusal(&["roll", "demo"], 1, "confirm with --yes").await;
    refusal(&["scale", "demo", "control-plane", "0"], 1, "spec.controlPlane.replicas").await;
    let completed = [
        "env",
        "CAPO_RS_COMPLETE=fish",
        &lab::env("CAPO_RS_BINARY"),
        "--",
        "capo-rs",
        "ssh",
        "-n",
        &t.name,
        "demo",
        "demo-g",
    ];
    assert!(lab::run(&completed, "").await.starts_with("demo-general-"));
    let listed = parsed(&t.run(&["clusters", "-o", "json"]).await);
    assert_has(
        &listed[0],
        json!({"name": "demo", "version": "v1.34.2", "health": "Ready", "machines": 2, "readyMachines": 2}),
    );
    let flavors = t.cloud.list("servers").await.iter().map(|it| it["flavor"]["ram"].as_u64().unwrap()).sum::<u64>();
    assert_eq!(listed[0]["memoryMiB"], flavors);

    // A token joins the user's own file, which keeps its context.
    let own = lab::state(&format!("tmp/{}.own", t.name));
    std::fs::copy(lab::env("KUBECONFIG"), &own).unwrap();
    let (own, context) = (own.to_str().unwrap(), format!("{}-demo", t.name));
    t.run(&["kubeconfig", "demo", "--merge", "--ttl", "20m", "--kubeconfig", own]).await;
    let who = lab::run(&["kubectl", "--kubeconfig", own, "--context", &context, "auth", "whoami"], "").await;
    assert!(who.contains("system:serviceaccount:kube-system:capo-rs-admin"), "{who}");
    lab::run(&["kubectl", "--kubeconfig", own, "get", "osb", "demo", "-n", &t.name], "").await;
    assert!(t.run(&["kubeconfig", "demo", "--credential", "admin"]).await.contains("client-key-data"));

    t.patch(BLUEPRINT, "demo", json!({"metadata": {"labels": {"kustomize.toolkit.fluxcd.io/name": "fleet"}}})).await;
    let (status, printed, _) = t.cli(&["scale", "demo", "general", "2"], "").await;
    assert!(status == 3 && printed.contains("spec.workers[0].replicas: 2"), "{printed}");
    refusal(&["delete", "demo", "--yes"], 3, "Flux manages demo").await;
    let unmanaged = t.patch(BLUEPRINT, "demo", json!({"metadata": {"labels": null}})).await;
    assert_eq!(unmanaged["spec"]["workers"][0]["replicas"], 1);

    // Ctrl-C ends the waiting, and not the work.
    let mut command = tokio::process::Command::new(lab::env("CAPO_RS_BINARY"));
    let mut scaling = command
        .args(["scale", "demo", "general", "2", "-n", &t.name])
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut said, mut text) = (BufReader::new(scaling.stderr.take().unwrap()), String::new());
    while !text.contains("general has") {
        assert!(said.read_line(&mut text).await.unwrap() > 0, "{text}");
    }
    lab::run(&["bash", "-c", &format!("kill -INT {}", scaling.id().unwrap())], "").await;
    said.read_to_string(&mut text).await.unwrap();
    assert!(scaling.wait().await.unwrap().code() == Some(130) && text.contains("--watch` follows it"), "{text}");
    t.run(&["status", "demo", "--wait"]).await;
    assert_eq!(t.cloud.list("servers").await.len(), 3);
    t.run(&["scale", "demo", "general", "1", "--yes"]).await;

    let before = names(&t, MACHINE).await;
    let plan = parsed(&t.run(&["roll", "demo", "general", "--yes", "-o", "json"]).await)["plan"]["pools"].take();
    assert_has(
        &plan[0],
        json!({"changes": ["roll, because of spec.workers[0].rolloutAfter"], "machines": [before.last()]}),
    );
    assert_eq!(Vec::from_iter(names(&t, MACHINE).await.intersection(&before)), [before.first().unwrap()]);
    refusal(&["upgrade", "demo", "--to", "v1.35"], 1, "no image has v1.35").await;
    let image = t.cloud.upload_image(json!({"name": "newer", "k8s": "1.34.9"})).await;
    let shown = t.run(&["upgrade", "demo", "--yes"]).await;
    assert!(
        shown.contains("upgrade from v1.34.2 to v1.34.9")
            && shown.contains("because of spec.controlPlane.machine.image"),
        "{shown}"
    );
    assert_eq!(
        Vec::from_iter(t.cloud.list("servers").await.iter().map(|it| it["image"]["id"].clone())),
        [json!(image), json!(image)]
    );

    let (status, printed, complaint) = t.cli(&["delete", "demo", "--yes"], "").await;
    assert!(
        status == 0 && printed.contains("loadbalancer ") && printed.contains("Stays: its credentials"),
        "{printed}{complaint}"
    );
    assert!(complaint.contains("OpenStack has none of its"), "{complaint}");
    t.finish(&[]).await;
}
