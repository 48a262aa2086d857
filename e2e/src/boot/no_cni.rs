//! A cluster with no CNI plugin says so and keeps its machines, and the add-on mends it.

use jiff::{SignedDuration, Timestamp};

use super::cluster::*;
use crate::support::kubernetes::{BLUEPRINT, HEALTH_CHECK};
use crate::support::*;

const TIMEOUT_SECONDS: i64 = 20;

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn a_control_plane_of_three_and_a_group_of_one_lose_no_machine() {
    let demo = Demo::apply("no-cni", &["--control-plane-count=3", "--worker-count=1", "--zones=az1"], |spec| {
        spec.as_object_mut().unwrap().remove("addons");
        spec["healthCheck"] = json!({"unhealthyTimeoutSeconds": TIMEOUT_SECONDS});
    })
    .await;
    let t = &demo.t;
    let blueprint = t.reason(BLUEPRINT, "demo", "WaitingForCNI", &["and 3 more", "set spec.addons.cni"]).await;
    assert_eq!(condition(&blueprint, "CNIReady")["status"], "False");
    let is_overdue = |node: &Value| {
        let since: Timestamp = text(&condition(node, "Ready")["lastTransitionTime"]).parse().unwrap();
        Timestamp::now().duration_since(since) > SignedDuration::from_secs(2 * TIMEOUT_SECONDS)
    };
    until("the checks' time to run out", async || check(demo.list(&["nodes"]).await, |all| all.iter().all(is_overdue)))
        .await;
    let machines = t.list(MACHINE).await;
    assert!(machines.iter().all(|machine| condition(machine, "HealthCheckSucceeded")["status"] == "True"));

    t.patch(BLUEPRINT, "demo", json!({"spec": {"addons": {"cni": {}}}})).await;
    demo.ready(4).await;
    let servers = t.cloud.get("compute", "/servers?changes-since=2000-01-01").await;
    assert_eq!(column(items(&servers["servers"]), "name"), demo.machines().await, "deleted ones are listed too");
    for check in t.list(HEALTH_CHECK).await {
        assert_eq!(column(items(&check["spec"]["checks"]["unhealthyNodeConditions"]), "status"), ["False", "Unknown"]);
    }

    // An edit reaches the cluster, and so does its trouble the condition.
    let repository = |to: Value| json!({"spec": {"addons": {"cni": {"imageRepository": to}}}});
    t.patch(BLUEPRINT, "demo", repository(format!("{REGISTRY}/nowhere").into())).await;
    t.reason(BLUEPRINT, "demo", "WaitingForCNI", &["Flannel is ready and current on 1 of 4 Nodes"]).await;
    t.patch(BLUEPRINT, "demo", repository(Value::Null)).await;
    demo.ready(4).await;

    let daemons = ["daemonsets", "-n", "kube-system", "--field-selector=metadata.name=capo-rs-flannel"];
    let refusal = t.try_patch(BLUEPRINT, "demo", json!({"spec": {"addons": null}})).await.unwrap_err();
    assert!(refusal.contains("spec.addons.cni: "), "{refusal}");
    assert_eq!(demo.list(&daemons).await.len(), 1);
    t.patch(BLUEPRINT, "demo", json!({"spec": {"addons": null, "network": {"cni": "Cilium"}}})).await;
    until("Flannel to go", async || check(demo.list(&daemons).await, Vec::is_empty)).await;
    t.wait(BLUEPRINT, "demo", "to drop the condition", |it| condition(it, "CNIReady").is_null()).await;
    demo.finish().await;
}
