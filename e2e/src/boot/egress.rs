//! A cluster whose egress is restricted works, and reaches nothing else.

use super::cluster::*;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn it_becomes_ready_and_reaches_only_what_it_needs() {
    let demo = Demo::apply("egress", &SMALLEST, |spec| {
        spec["infrastructure"]["managedSecurityGroups"] = json!({"allowAllOutboundTraffic": false});
        spec["registryMirrors"][0]["endpoint"] = "http://192.0.2.1".into();
    })
    .await;
    demo.ready(2).await;
    demo.t.diagnosed_healthy().await;
    // The lab's proxy, and another of its hosts, which refuses a connection that gets through.
    let (proxy, other) = (": </dev/tcp/192.0.2.1/3128", "curl -s --max-time 20 http://198.51.100.1; test $? = 7");
    let nodes = demo.list(&["nodes"]).await;
    for node in &nodes {
        on_server(server_id(node), &format!("getent hosts {REGISTRY} && curl -s http://192.0.2.1")).await;
        for script in [proxy, other] {
            assert_eq!(try_on_server(server_id(node), script).await, Err("124: ".into()), "{script}");
        }
    }
    let open = json!({"managedSecurityGroups": {"allowAllOutboundTraffic": true}});
    demo.t.patch(kubernetes::BLUEPRINT, "demo", json!({"spec": {"infrastructure": open}})).await;
    for script in [proxy, other] {
        on_server(server_id(&nodes[0]), script).await;
    }
    demo.finish().await;
}
