use std::time::Duration;

use crate::managed::*;

fn go_to(kit: &Kit, version: &str) {
    let control_plane = json!({"machine": {"image": image(kit, version, json!({"os_distro": "ubuntu"}))}});
    let workers = [
        group("general", json!({"machine": {"image": control_plane["machine"]["image"]}})),
        group("old", json!({"version": "v1.34.3"})),
    ];
    change_spec(kit, json!({"version": version, "controlPlane": control_plane, "workers": workers}));
}

fn cluster() -> Kit {
    managed(json!({"workers": [group("general", json!({})), group("old", json!({"version": "v1.34.3"}))]}))
}

#[test]
fn three_minors_are_taken_in_turn_with_images_from_glance_and_the_channel_whatever_crashes() {
    let mut kit = cluster();
    for (version, fields) in [
        ("v1.35.1", json!({})),
        ("v1.35.4", json!({})),
        ("v1.35.5", json!({"os_distro": "flatcar"})),
        ("v1.35.6", json!({"architecture": "aarch64"})),
        ("v1.36.9", json!({})),
    ] {
        image(&kit, version, fields);
    }
    channel(&kit, json!({"images": [{"kubernetesVersion": "v1.36.2", "image": image(&kit, "v1.36.2", json!({}))}]}));
    change_spec(&kit, json!({"channel": {"configMap": "channel"}}));
    let before = machines(&kit);
    go_to(&kit, "v1.37.0");
    let steps = kit.settle_in_steps();
    let describe = |it: &Value| format!("{} {}", text(&it["metadata"]["labels"]["pool"]), text(&it["spec"]["version"]));
    let expected = ["v1.35.4", "v1.36.2", "v1.37.0"]
        .map(|it| [format!("c-control-plane {it}"), format!("c-general {it}")])
        .concat();
    assert_eq!(arrivals(&steps, &before).iter().map(describe).collect::<Vec<_>>(), expected);
    let shown = json!([{"version": "v1.35.4", "state": "Done"}, {"version": "v1.36.2", "state": "InProgress"}, {"version": "v1.37.0", "state": "Pending"}]);
    let statuses = || steps.iter().map(|it| it.management.all("OpenStackBlueprint")[0]["status"].clone());
    assert!(statuses().any(|it| it["upgrade"] == shown));
    assert!(statuses().all(|it| it["upgrade"].is_null() || it["conditions"][0]["status"] == "False"));

    let done =
        |step: &_| serde_json::from_str::<Value>(text(&annotation(step, "upgrade"))).unwrap_or_default()["done"].take();
    crash_at_each_step(&steps, done, |kit, later| {
        assert_eq!((&status(kit)["version"], &status(kit)["upgrade"]), (&json!("v1.37.0"), &Value::Null));
        let order: Vec<String> = arrivals(later, &before).iter().map(describe).collect();
        assert!(order.len() < 3 || expected.ends_with(&order[2..]), "{order:?}");
    });
}

#[test]
fn a_missing_image_in_the_middle_is_named_before_any_machine_is_touched() {
    let mut kit = cluster();
    let before = machines(&kit);
    image(&kit, "v1.35.1", json!({}));
    go_to(&kit, "v1.37.0");
    kit.settle();
    assert_complains(&kit, &["ChecksFailed", "spec.version: the way to v1.37.0 leads through v1.36"]);
    assert_eq!((machines(&kit), &condition(&kit, "Stalled")["status"]), (before, &json!("True")));
    image(&kit, "v1.36.0", json!({}));
    kit.until(|kit| status(kit)["version"] == "v1.37.0");
}

#[test]
fn a_step_that_does_not_become_healthy_stops_the_walk_and_says_why() {
    let mut kit = cluster();
    image(&kit, "v1.35.1", json!({}));
    kit.world(|world| world.is_boot_stalled = true);
    go_to(&kit, "v1.36.0");
    kit.until(|kit| condition(kit, "Reconciling")["reason"] == "RollingOut");
    assert_eq!(status(&kit)["observedGeneration"], stored(&kit, "OpenStackBlueprint", "c")["metadata"]["generation"]);
    kit.run_for(Duration::from_secs(3600));
    assert_complains(&kit, &["NodeNotJoined", "the upgrade stops at v1.35.1", "has no Node"]);
    assert_eq!(
        (condition(&kit, "Reconciling"), &condition(&kit, "Stalled")["reason"]),
        (Value::Null, &json!("NodeNotJoined"))
    );
    assert_eq!(stored(&kit, "KubeadmControlPlane", "c-control-plane")["spec"]["version"], "v1.35.1");
    kit.world(|world| world.is_boot_stalled = false);
    kit.until(|kit| reason(kit) == "Ready");
    assert_eq!((&status(&kit)["version"], condition(&kit, "Stalled")), (&json!("v1.36.0"), Value::Null));
}

#[test]
fn a_step_that_stands_still_is_called_stalled() {
    let mut kit = cluster();
    image(&kit, "v1.35.1", json!({}));
    let mut stuck = kit.world(|world| world.management.all("Machine")[0].as_ref().clone());
    stuck = with(
        stuck,
        json!({"metadata": {"name": "stuck", "labels": {"pool": "none"}}, "spec": {"infrastructureRef": {"name": "none"}}}),
    );
    kit.apply(&[stuck]);
    go_to(&kit, "v1.36.0");
    assert!(kit.until(|kit| reason(kit) == "UpgradeStalled") >= Duration::from_secs(1800));
    assert_complains(&kit, &["the upgrade stops at v1.35.1", "the control plane is still at v1.34.3"]);
}
