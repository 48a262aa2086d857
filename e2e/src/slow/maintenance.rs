//! Upgrades, the window and deletion protection, with Cluster API's own controllers.

use super::blueprint::{apply, names};
use crate::blueprints::small;
use crate::support::kubernetes::{BLUEPRINT, CONTROL_PLANE};
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn an_upgrade_over_three_minors_waits_for_its_window_and_takes_each_in_turn() {
    let (_manager, t, mut blueprint) = (lab::share_manager().await, Tenant::new("walk").await, small());
    let hour = |later| (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(later)).strftime("%H:%M").to_string();
    blueprint["spec"]["version"] = "v1.30.9".into();
    blueprint["spec"]["maintenance"] = json!({"window": {"start": hour(6), "end": hour(7)}});
    apply(&t, &blueprint).await;
    t.ready(BLUEPRINT, "demo").await;
    let (before, upload) = (names(&t, MACHINE).await, async |version| {
        t.cloud.upload_image(json!({"name": version, "k8s": version})).await
    });

    let (first, last) = (upload("1.31.2").await, upload("1.33.1").await);
    let mut spec = t.get(BLUEPRINT, "demo").await["spec"].take();
    spec["version"] = "v1.33.1".into();
    spec["controlPlane"]["machine"]["image"]["filter"]["name"] = "1.33.1".into();
    spec["workers"][0]["machine"]["image"]["filter"]["name"] = "1.33.1".into();
    t.proxy.forget_calls();
    t.patch(BLUEPRINT, "demo", json!({"spec": spec})).await;
    t.reason(BLUEPRINT, "demo", "ChecksFailed", &["spec.version: ", "through v1.32"]).await;
    let second = upload("1.32.5").await;
    let is_held = |it: &Value| {
        condition(it, "UpToDate")["reason"] == "WaitingForMaintenanceWindow" && it["status"]["upgrade"].is_array()
    };
    t.wait(BLUEPRINT, "demo", "to wait for its window", is_held).await;
    t.ready(BLUEPRINT, "demo").await;
    assert_eq!(
        (names(&t, MACHINE).await, &t.get(CONTROL_PLANE, "demo-control-plane").await["spec"]["version"]),
        (before, &json!("v1.30.9"))
    );
    blueprint["spec"] = spec;
    let (_, printed, complaint) = t.cli(&["plan", "-f", "-"], &blueprint.to_string()).await;
    let said = printed + &complaint;
    assert!(said.contains("each of v1.31.2, v1.32.5, v1.33.1") && said.contains("waits for the window at"), "{said}");

    t.patch(BLUEPRINT, "demo", json!({"spec": {"maintenance": {"window": {"start": hour(-1), "end": hour(2)}}}})).await;
    for version in ["v1.31.2", "v1.32.5", "v1.33.1"] {
        t.event("Upgraded", version).await;
    }
    let status = t.ready(BLUEPRINT, "demo").await["status"].take();
    assert_eq!((&status["version"], &status["upgrade"]), (&json!("v1.33.1"), &Value::Null));
    let calls = t.proxy.calls();
    let created = calls.iter().filter(|call| call.is("POST", "/servers")).map(|call| &call.body["server"]);
    let created: Vec<_> =
        created.map(|it| (text(&it["name"]).contains("control-plane"), text(&it["imageRef"]))).collect();
    assert_eq!(created, [&first, &second, &last].map(|image| [(true, image.as_str()), (false, image)]).concat());
    t.delete(BLUEPRINT, "demo").await;
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_protected_cluster_cannot_be_deleted_in_any_way_but_moves_with_its_keys() {
    let (_manager, t, mut blueprint) = (lab::share_manager().await, Tenant::new("kept").await, small());
    (blueprint["spec"]["deletionProtection"], blueprint["spec"]["controlPlane"]["encryption"]) =
        (true.into(), json!({}));
    apply(&t, &blueprint).await;
    t.ready(BLUEPRINT, "demo").await;
    let (before, key) = (names(&t, MACHINE).await, t.secret("demo-encryption", "key-1").await);
    t.proxy.forget_calls();
    let namespace = format!("namespace/{}", t.name);
    for what in [
        &["osb/demo"][..],
        &["osb", "--all"],
        &["cluster/demo"],
        &["osc/demo"],
        &["kcp/demo-control-plane"],
        &[&namespace],
    ] {
        let (status, _, complaint) =
            lab::try_run(&[&["kubectl", "delete", "--wait=false", "-n", &t.name], what].concat(), "").await;
        assert!(status != 0 && complaint.contains("demo has spec.deletionProtection"), "{what:?}: {complaint}");
    }

    t.patch(SECRET, "cloud", json!({"metadata": {"labels": {"clusterctl.cluster.x-k8s.io/move": ""}}})).await;
    let _second = lab::second_cluster().await;
    let target = t.move_to_second().await;
    target.ready(BLUEPRINT, "demo").await;
    assert_eq!((names(&target, MACHINE).await, target.secret("demo-encryption", "key-1").await), (before, key));
    assert_eq!((t.proxy.writes(), t.list(BLUEPRINT).await), (Vec::new(), Vec::new()));
    lab::run(&["kubectl", "delete", "--dry-run=server", &namespace], "").await;

    target.patch(BLUEPRINT, "demo", json!({"spec": {"deletionProtection": false}})).await;
    target.delete(BLUEPRINT, "demo").await;
    until("the keys to go", async || check(target.get(SECRET, "demo-encryption").await, Value::is_null)).await;
    t.finish(&[]).await;
}
