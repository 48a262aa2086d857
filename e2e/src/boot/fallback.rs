//! A group whose first flavor finds no host.

use super::cluster::*;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn a_pool_becomes_ready_on_its_second_flavor_and_its_nodes_have_metrics() {
    let demo = Demo::apply("fallback", &SMALLEST, |spec| {
        let machine = &mut spec["workers"][0]["machine"];
        machine["fallback"] = json!({"flavors": [machine["flavor"]]});
        machine["flavor"] = json!({"filter": {"name": "unschedulable"}});
        spec["addons"]["metricsServer"] = json!({});
        spec["kubelet"] = json!({"maxPods": 50, "autoReserve": true});
        spec["workers"][0]["kubelet"] = json!({"maxPods": 77, "systemReserved": {"pid": 100}});
    })
    .await;
    demo.ready(2).await;
    demo.t.event("Fallback", "no host for flavor unschedulable in zone az1").await;
    let labels = "capo-rs.node.cluster.x-k8s.io/flavor=small,capo-rs.node.cluster.x-k8s.io/fallback=true";
    let worker = until("the labels", async || demo.list(&["nodes", "-l", labels]).await.pop().ok_or(())).await;
    assert!(demo.t.cloud.list("servers").await.iter().all(|server| server["flavor"]["original_name"] == "small"));

    for (node, pods) in [(&demo.control_plane_node().await, "50"), (&worker, "77")] {
        let (whole, left) = (&node["status"]["capacity"], &node["status"]["allocatable"]);
        assert!(
            whole["pods"] == pods && text(&left["cpu"]).ends_with('m') && left["memory"] != whole["memory"],
            "{node}"
        );
    }
    let has_both = |table: &String| table.lines().count() == 2 && !table.contains("unknown");
    let table =
        until("the metrics", async || check(demo.kubectl(&["top", "nodes", "--no-headers"], "").await, has_both)).await;
    eprintln!("{table}");
    assert_eq!(condition(&demo.t.get(kubernetes::BLUEPRINT, "demo").await, "AddonsReady")["status"], "True");
    demo.finish().await;
}
