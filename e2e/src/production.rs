//! The production example, against the real API server and Cluster API's webhooks.

use crate::blueprints::{add_example_entry, example};
use crate::support::kubernetes::{BLUEPRINT, CONFIG_MAP, CONTROL_PLANE, DEPLOYMENT};
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn the_example_is_applied_a_mistake_is_refused_and_so_is_a_deletion() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("production").await);
    let mut spec = example("blueprint-production")["spec"].take();
    let misspelt = with(spec.clone(), json!({"kubelet": {"maxPod": 9}}));
    let refusal = t.try_create(BLUEPRINT, "demo", json!({"spec": misspelt})).await.unwrap_err();
    assert!(refusal.contains("spec.kubelet.maxPod: is not a known field"), "{refusal}");

    add_example_entry(&t).await;
    t.cloud.upload_image(json!({"name": "ubuntu-k8s"})).await;
    t.create(CONFIG_MAP, "channel", example("channel")).await;
    t.create(
        SECRET,
        "registry",
        json!({"stringData": {".dockerconfigjson": r#"{"auths": {"r.test": {"auth": "YTpi"}}}"#}}),
    )
    .await;
    spec["workers"][0]["autoscaling"]["min"] = 0.into();
    t.create(BLUEPRINT, "demo", json!({"spec": spec})).await;
    let has_volume = |all: &Vec<Value>| column(all, "name").iter().any(|name| name.ends_with("-etcd"));
    until("etcd's volume", async || check(t.cloud.list("volumes").await, has_volume)).await;
    t.reason(BLUEPRINT, "demo", "HelmProviderMissing", &["spec.addons"]).await;

    // Its autoscaler may change its own groups, and nothing else.
    t.wait(kubernetes::APPS_DEPLOYMENT, "demo-autoscaler", "to exist", Value::is_object).await;
    let account = format!("--as=system:serviceaccount:{}:demo-autoscaler", t.name);
    for (question, answer) in [
        (&["update", "machinedeployments/demo-general-az1", "--subresource=scale"][..], "yes"),
        (&["update", "machinedeployments/other-general", "--subresource=scale"], "no"),
        (&["update", "machines/other"], "no"),
        (&["get", "secrets"], "no"),
        (&["list", "machines", "--all-namespaces"], "no"),
    ] {
        let (_, printed, _) =
            lab::try_run(&[&["kubectl", "auth", "can-i", &account, "-n", &t.name], question].concat(), "").await;
        assert_eq!(printed.trim(), answer, "{question:?}");
    }

    // Outside the window a pool is applied as it runs, which is no change for Cluster API.
    let owners = async || {
        [t.get(CONTROL_PLANE, "demo-control-plane").await, t.get(DEPLOYMENT, "demo-general-az1").await]
            .map(|it| it["spec"].clone())
    };
    let (before, later) = (owners().await, jiff::Timestamp::now() + jiff::SignedDuration::from_hours(12));
    let window = json!({"days": null, "timeZone": null, "start": later.strftime("%H:00").to_string(), "end": later.strftime("%H:01").to_string()});
    t.patch(BLUEPRINT, "demo", json!({"spec": {"maintenance": {"window": window}, "ntpServers": ["time.test"]}})).await;
    t.wait(BLUEPRINT, "demo", "to wait", |it| condition(it, "UpToDate")["reason"] == "WaitingForMaintenanceWindow")
        .await;
    assert_eq!(owners().await, before);

    for what in ["osb/demo", "cluster/demo", &format!("namespace/{}", t.name)] {
        let (_, _, complaint) = lab::try_run(&["kubectl", "delete", "--wait=false", "-n", &t.name, what], "").await;
        assert!(complaint.contains("spec.deletionProtection"), "{what}: {complaint}");
    }
    t.patch(BLUEPRINT, "demo", json!({"spec": {"deletionProtection": false}})).await;
    t.delete(BLUEPRINT, "demo").await;
    t.finish(&[]).await;
}

/// Has the API server run three at a time of the ServiceAccounts' requests with these verbs in `namespace`.
async fn three_seats(namespace: &str, verbs: &[&str]) -> String {
    let common = json!({"apiVersion": "flowcontrol.apiserver.k8s.io/v1", "metadata": {"name": namespace}});
    let object = |kind, spec| with(common.clone(), json!({"kind": kind, "spec": spec}));
    let queue = json!({"type": "Queue", "queuing": {}});
    let limited = json!({"nominalConcurrencyShares": 1, "borrowingLimitPercent": 0, "limitResponse": queue});
    let rule = json!({
        "subjects": [{"kind": "Group", "group": {"name": "system:serviceaccounts"}}],
        "resourceRules": [{"verbs": verbs, "apiGroups": ["*"], "resources": ["*"], "namespaces": [namespace]}],
    });
    let level = object("PriorityLevelConfiguration", json!({"type": "Limited", "limited": limited}));
    let schema = object("FlowSchema", json!({"priorityLevelConfiguration": {"name": namespace}, "rules": [rule]}));
    let both = format!("{level}{schema}");
    lab::run(&["kubectl", "apply", "-f", "-"], &both).await;
    both
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn protection_of_a_cluster_needs_no_list_and_gives_up_on_a_read_that_is_queued_behind_the_deletion() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("seats").await);
    let spec = with(example("blueprint")["spec"].take(), json!({"deletionProtection": true}));
    let paused = json!({"annotations": {PAUSED: ""}});
    t.create(BLUEPRINT, "demo", json!({"metadata": paused, "spec": spec})).await;
    let metadata = json!({
        "labels": {"capo-rs.cluster.x-k8s.io/deletion-protection": "true"},
        "annotations": {"capo-rs.cluster.x-k8s.io/generated-by": "OpenStackBlueprint/demo"},
    });
    let reference = json!({"apiGroup": OSC.0, "kind": OSC.2, "name": "demo"});
    t.create(CLUSTER, "demo", json!({"metadata": metadata, "spec": {"infrastructureRef": reference}})).await;

    let manager = kubernetes::Namespace::through("management/capo.kubeconfig", &t.name).await;
    let refusal = async |_| manager.try_delete(CLUSTER, "demo").await.unwrap_err();
    let refusals = async || futures::future::join_all((0..6).map(refusal)).await;
    let is_busy = |all: &Vec<String>| all.iter().any(|it| it.contains("the API server is busy"));
    let is_told = |all: &Vec<String>| all.iter().all(|it| it.contains("spec.deletionProtection"));
    three_seats(&t.name, &["*"]).await;
    until("deletions to take every seat", async || check(refusals().await, is_busy)).await;
    let objects = three_seats(&t.name, &["delete", "list"]).await;
    until("a seat for reads", async || check(refusals().await, is_told)).await;
    check(refusals().await, is_told).unwrap();
    lab::run(&["kubectl", "delete", "-f", "-"], &objects).await;

    t.patch(BLUEPRINT, "demo", json!({"spec": {"deletionProtection": false}})).await;
    t.delete(CLUSTER, "demo").await;
    t.delete(BLUEPRINT, "demo").await;
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn new_writes_a_production_blueprint_in_sixty_lines() {
    let t = Tenant::new("sixty").await;
    let (status, printed, complaint) = t.cli(&["new", "demo", "--production", "--dns-servers=127.0.0.53"], "").await;
    assert_eq!(status, 0, "{complaint}");
    let text = printed.rsplit("---\n").next().unwrap();
    let spec = serde_saphyr::from_str::<Value>(text).unwrap()["spec"].take();
    assert_has(&spec, json!({"repair": {}, "deletionProtection": true}));
    assert_has(&spec["controlPlane"], json!({"audit": {}, "encryption": {}}));
    assert!(text.lines().count() <= 60, "{text}");
    t.finish(&[]).await;
}
