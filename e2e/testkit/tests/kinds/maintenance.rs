//! The kit's clock starts on a Friday, at 08:00 in UTC.

use std::time::Duration;

use crate::managed::*;

const HOUR: Duration = Duration::from_secs(3600);
const ALL: [&str; 2] = ["c-control-plane", "c-general"];

/// It opens four hours after the start.
fn window() -> Value {
    json!({"days": ["Friday"], "start": "13:00", "end": "14:00", "timeZone": "Europe/Berlin"})
}

fn motd(text: &str) -> Value {
    json!({"files": [{"path": "/etc/motd", "content": text}]})
}

#[test]
fn a_roll_waits_for_the_window_or_for_the_annotation_and_scaling_does_not() {
    let mut kit = managed(json!({"maintenance": {"window": window()}}));
    let before = machines(&kit);
    change_spec(
        &kit,
        with(motd("a"), json!({"version": "v1.34.4", "workers": [group("general", json!({"replicas": 2}))]})),
    );
    kit.settle();
    kit.restart();
    kit.run_for(HOUR * 3);
    assert_eq!(
        (rolled(&kit, &before), machines(&kit).len(), reason(&kit), kit.writes().len()),
        (vec![], 3, json!("Ready"), 0)
    );
    let waiting = condition(&kit, "UpToDate");
    assert!(
        waiting["reason"] == "WaitingForMaintenanceWindow"
            && text(&waiting["message"]).contains("2027-01-15T12:00:00Z"),
        "{waiting}"
    );
    kit.run_for(HOUR * 2);
    assert_eq!(
        (rolled(&kit, &before), &condition(&kit, "UpToDate")["status"]),
        (ALL.map(String::from).into(), &json!("True"))
    );

    for (text, asked, pools) in [("b", "1", &ALL[..]), ("c", "1", &[]), ("c", "2", &ALL)] {
        let before = machines(&kit);
        change_spec(&kit, motd(text));
        request(&kit, "roll-now", asked);
        kit.settle();
        assert_eq!(rolled(&kit, &before), pools);
    }
}

#[test]
fn a_paused_pool_keeps_its_machines_and_sequential_pools_take_turns() {
    let groups = |is_paused| {
        json!([group("a", json!({"replicas": 2})), group("b", json!({"paused": is_paused})), group("z", json!({}))])
    };
    let mut kit = managed(json!({"maintenance": {"sequential": true}, "workers": groups(true)}));
    let before = machines(&kit);
    change_spec(&kit, motd("a"));
    let steps = kit.settle_in_steps();
    let order: Vec<Value> =
        arrivals(&steps, &before).iter().map(|it| it["metadata"]["labels"]["pool"].clone()).collect();
    assert_eq!(order, ["c-control-plane", "c-a", "c-a", "c-z"]);
    assert!(steps.iter().all(|step| step.management.all("Machine").len() <= before.len() + 1));
    assert_eq!((reason(&kit), &condition(&kit, "UpToDate")["reason"]), (json!("Ready"), &json!("PoolPaused")));

    // It can still be repaired, from its old templates.
    let held = before.iter().find(|it| it.starts_with("c-b")).unwrap();
    kit.delete(&[stored(&kit, "Machine", held)]);
    kit.settle();
    let before = machines(&kit);
    assert_eq!((before.len(), kit.complaints()), (5, vec![]));
    change_spec(&kit, json!({"workers": groups(false)}));
    kit.settle();
    assert_eq!(rolled(&kit, &before), ["c-b"]);
}

#[test]
fn the_channel_s_patch_version_is_taken_in_the_window_and_never_given_back() {
    let advise = |kit: &Kit, version: &str| {
        let images = json!([{"kubernetesVersion": ">=1.34", "image": hardware()["image"]}]);
        channel(
            kit,
            json!({"kubernetesVersions": [{"range": "1.34", "recommendedVersion": version}], "images": images}),
        );
    };
    let machine = json!({"machine": {"image": null}});
    let spec = json!({
        "channel": {"configMap": "channel"},
        "maintenance": {"window": window(), "autoUpdate": true},
        "controlPlane": machine,
        "workers": [group("general", machine.clone())],
    });
    let mut kit = start(spec, |kit| advise(kit, "v1.34.3"));
    advise(&kit, "v1.34.7");
    kit.run_for(HOUR * 3);
    assert_eq!(status(&kit)["version"], "v1.34.3");
    kit.run_for(HOUR + HOUR / 4);
    let before = machines(&kit);
    for version in ["v1.34.5", "v1.35.0"] {
        advise(&kit, version);
        kit.restart();
        kit.settle();
        assert_eq!(
            (&status(&kit)["pools"][1]["version"], machines(&kit), kit.complaints()),
            (&json!("v1.34.7"), before.clone(), vec![])
        );
    }
    assert_eq!(stored(&kit, "OpenStackBlueprint", "c")["spec"]["version"], "v1.34.3");
}

#[test]
fn certificates_are_reported_and_are_renewed_in_the_window() {
    let days = |kit: &Kit| {
        stored(kit, "KubeadmControlPlane", "c-control-plane")["spec"]["rollout"]["before"]["certificatesExpiryDays"]
            .take()
    };
    let mut kit = managed(json!({}));
    assert_eq!(days(&kit), 30);
    change_spec(&kit, json!({"maintenance": {"window": window()}}));
    kit.settle();
    edit(&kit, "Machine", &machines(&kit)[0], json!({"status": {"certificatesExpiryDate": "2027-02-01T00:00:00Z"}}));
    kit.settle();
    assert_eq!((days(&kit), &condition(&kit, "UpToDate")["reason"]), (json!(7), &json!("WaitingForMaintenanceWindow")));
    assert_eq!(status(&kit)["certificatesExpireAt"], "2027-02-01T00:00:00Z");
    assert_eq!(kit.gauge("capo_certificate_expiry_timestamp_seconds"), Some(1_801_440_000.0));
    // A renewal that has begun outlasts the window.
    kit.run_for(HOUR * 6);
    assert_eq!(days(&kit), 30);
    kit.delete(&[stored(&kit, "OpenStackBlueprint", "c")]);
    kit.settle();
    assert_eq!(kit.gauge("capo_certificate_expiry_timestamp_seconds"), None);
}

#[test]
fn a_protected_blueprint_labels_its_namespace_and_destroys_nothing_even_if_its_deletion_gets_through() {
    let mut kit = managed(json!({"deletionProtection": true}));
    let label = |kit: &Kit, kind, name| {
        stored(kit, kind, name)["metadata"]["labels"]["capo-rs.cluster.x-k8s.io/deletion-protection"].take()
    };
    assert_eq!(
        [label(&kit, "Namespace", "n"), label(&kit, "Cluster", "c"), label(&kit, "OpenStackCluster", "c")],
        ["true"; 3]
    );
    let resources = inventory(&kit);
    kit.delete(&[stored(&kit, "OpenStackBlueprint", "c")]);
    kit.settle();
    assert_holds(&kit, &resources);
    assert_complains(&kit, &["DeletionBlocked", "spec.deletionProtection"]);
    change_spec(&kit, json!({"deletionProtection": false}));
    kit.settle();
    assert_is_empty(&kit);
}
