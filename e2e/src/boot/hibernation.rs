//! A cluster that gives up its servers for a while.

use super::cluster::*;
use crate::support::kubernetes::BLUEPRINT;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn a_hibernated_cluster_wakes_with_its_data() {
    let edit = |spec: &mut Value| {
        (spec["repair"], spec["healthCheck"]) = (json!({}), json!({"unhealthyTimeoutSeconds": 30}));
        spec["workers"][0]["drainTimeoutSeconds"] = 20.into();
    };
    let demo = Demo::apply("asleep", &SMALL, edit).await;
    demo.ready(3).await;
    // Its disruption budget allows no drain of the last worker.
    demo.deploy_web().await;
    demo.kubectl(&["create", "configmap", "kept", "--from-literal=a=b"], "").await;
    let node = demo.control_plane_node().await;
    let expiry = |it: &Value| it["status"]["certificatesExpireAt"].as_str()?.parse::<jiff::Timestamp>().ok();
    let time =
        expiry(&demo.t.wait(BLUEPRINT, "demo", "to know its certificates", |it| expiry(it).is_some()).await).unwrap();
    assert!((364..=365).contains(&(time.duration_since(jiff::Timestamp::now()).as_hours() / 24)));
    let series = format!(
        "capo_certificate_expiry_timestamp_seconds{{cluster=\"demo\",cluster_namespace=\"{}\"}} {}",
        demo.t.name,
        time.as_second()
    );
    until("the metric", async || check(lab::metrics().await, |all| all.contains(&series))).await;

    let hibernate = async |enabled: bool| {
        demo.t.patch(BLUEPRINT, "demo", json!({"spec": {"hibernation": {"enabled": enabled}}})).await
    };
    hibernate(true).await;
    demo.t.wait(BLUEPRINT, "demo", "to hibernate", |it| it["status"]["hibernation"] == "Hibernated").await;
    demo.t.ready(BLUEPRINT, "demo").await;
    let is_offloaded = |all: &Vec<Value>| column(all, "status") == ["SHELVED_OFFLOADED"];
    until("its host to be free", async || check(demo.t.cloud.list("servers").await, is_offloaded)).await;
    assert!(!lab::state(&format!("servers/{}", server_id(&node))).exists());

    lab::crash_manager().await;
    hibernate(false).await;
    demo.ready(3).await;
    assert_eq!(demo.control_plane_node().await["metadata"]["uid"], node["metadata"]["uid"]);
    assert_eq!(demo.kubectl(&["get", "configmap", "kept", "-o", "jsonpath={.data.a}"], "").await, "b");
    demo.kubectl(&["rollout", "status", "deployment/web"], "").await;

    // It can be deleted as it sleeps, and Nova's snapshot goes with it.
    demo.kubectl(&["delete", "deployment/web"], "").await;
    hibernate(true).await;
    demo.t.wait(BLUEPRINT, "demo", "to hibernate", |it| it["status"]["hibernation"] == "Hibernated").await;
    demo.finish().await;
    let own = format!("/v2/images?owner={}", demo.t.cloud.project_id);
    assert_eq!(demo.t.cloud.get("image", &own).await["images"], json!([]));
}
