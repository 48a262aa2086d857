//! The real cloud controller manager, which the lab takes from a binary that was built by hand.

use super::cluster::*;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn nodes_are_initialised_and_a_service_answers_on_its_floating_ip() {
    let variable = "OPENSTACK_LAB_CLOUD_CONTROLLER_MANAGER";
    if std::env::var(variable).is_err() {
        return eprintln!("SKIPPED: set {variable} to test the real cloud controller manager");
    }
    let demo = Demo::apply("real", &SMALL, |_| ()).await;
    demo.ready(3).await;
    for node in demo.list(&["nodes"]).await {
        let labels = json!({"node.kubernetes.io/instance-type": "small", "topology.kubernetes.io/zone": "az1"});
        assert_has(&node["metadata"]["labels"], labels);
        assert!(address(&node).starts_with("10.6."));
        assert!(!node["spec"]["taints"].to_string().contains("uninitialized"));
    }
    demo.deploy_web().await;
    demo.kubectl(&["patch", "service", "web", "-p", r#"{"spec": {"type": "LoadBalancer"}}"#], "").await;
    let published = ["get", "service", "web", "-o", "jsonpath={.status.loadBalancer.ingress[0].ip}"];
    let floating = until("its address", async || check(demo.kubectl(&published, "").await, |it| !it.is_empty())).await;
    assert!(column(&demo.t.cloud.list("floatingips").await, "floating_ip_address").contains(&floating));
    assert!(until("an answer", async || fetch(&format!("http://{floating}")).await).await.starts_with("web-"));
    demo.finish().await;
}
