//! What a workload leaves behind on a network that others use too.

use crate::cleanup::{serve_workload, service, volume};
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn on_a_shared_network_only_what_has_the_cluster_s_own_name_goes() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("shared").await);
    let (network, subnet) = t.cloud.make_network("shared", "10.9.0.0/24").await;
    service(&t, "kubernetes", "web", &subnet["id"]).await;
    volume(&t, "kubernetes").await;
    let theirs = t.cloud.listing().await;
    t.cluster("c", json!({"managedSubnets": null, "network": {"id": network["id"]}})).await;
    t.ready(OSC, "c").await;
    for (cleanup, message) in [
        (json!({"volumes": "Delete"}), "spec.cleanup.volumes: needs"),
        (json!({"clusterName": "kubernetes"}), "every cluster"),
    ] {
        let refusal = t.try_patch(OSC, "c", json!({"spec": {"cleanup": cleanup}})).await.unwrap_err();
        assert!(refusal.contains(message), "{refusal}");
    }
    t.patch(OSC, "c", json!({"spec": {"cleanup": {"volumes": "Delete"}, "cloudProvider": {"mode": "ConfigOnly"}}}))
        .await;
    let name = t.ready(OSC, "c").await["status"]["cloudProviderName"].take();
    service(&t, text(&name), "web", &subnet["id"]).await;
    volume(&t, text(&name)).await;
    serve_workload(&t).await;
    t.proxy.lose_first_replies();
    t.finish(&theirs).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_network_that_another_cluster_runs_on_keeps_its_load_balancers() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("lodger").await);
    t.cluster("c", json!({"managedSecurityGroups": {}})).await;
    let status = t.ready(OSC, "c").await["status"].take();
    let balancer = service(&t, "kubernetes", "web", &status["network"]["subnets"][0]["id"]).await;
    let groups = [&status["workerSecurityGroup"]["id"]];
    let fields =
        json!({"network_id": status["network"]["id"], "device_owner": "compute:az1", "security_groups": groups});
    let port = t.cloud.make("port", fields).await;
    t.start_deleting(CLUSTER, "c").await;
    let held = format!("secgroup-worker is held by port {}", text(&port["id"]));
    t.reason(OSC, "c", "DeletionBlocked", &[&held]).await;
    let stuck = r#"capo_objects_not_ready{deleting="true",kind="OpenStackCluster",reason="DeletionBlocked"}"#;
    until("the metric", async || check(lab::metrics().await, |it| it.contains(stuck))).await;
    assert_eq!(t.proxy.count("DELETE", text(&balancer["id"])), 0);

    cloud::Cloud::admin().await.delete("network", &format!("/v2.0/ports/{}", text(&port["id"]))).await;
    t.wait(CLUSTER, "c", "to go", Value::is_null).await;
    t.finish(&[]).await;
}
