//! The managed security groups open what the cluster needs, and no more.

use super::cluster::*;
use crate::support::*;

const TIMED_OUT: &str = "124: ";

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn other_ports_are_closed_and_traffic_stops_without_its_rule() {
    let demo = Demo::apply("groups", &SMALL, |_| ()).await;
    demo.ready(3).await;
    let control_plane = demo.list(&["nodes", "-l", "node-role.kubernetes.io/control-plane"]).await.remove(0);
    let worker = demo.list(&["nodes", "-l", "!node-role.kubernetes.io/control-plane"]).await.remove(0);
    let connect = |port| format!(": </dev/tcp/{}/{port}", address(&control_plane));
    on_server(server_id(&worker), &connect(10250)).await;
    // etcd and kube-proxy listen there, as the node itself shows.
    for port in [2379, 10256] {
        on_server(server_id(&control_plane), &connect(port)).await;
        assert_eq!(try_on_server(server_id(&worker), &connect(port)).await, Err(TIMED_OUT.into()));
    }
    // Port security drops what comes from another address.
    let target = address(&control_plane);
    let from = |source| {
        format!("python3 -c \"import socket; socket.create_connection(('{target}', 6443), None, ('{source}', 0))\"")
    };
    on_server(server_id(&worker), "ip address add 10.6.15.250/32 dev lo").await;
    on_server(server_id(&worker), &from(address(&worker))).await;
    assert_eq!(try_on_server(server_id(&worker), &from("10.6.15.250")).await, Err(TIMED_OUT.into()));

    let pods = demo.deploy_web().await;
    let across = format!("wget -qO- http://{}:8080", text(&pods[1]["status"]["podIP"]));
    demo.in_pod(&pods[0], &across).await;
    // Or the provider would put the rule back at once.
    demo.t.annotate(OSC, "demo", PAUSED, "true".into()).await;
    demo.t.paused(OSC, "demo").await;
    let group = demo.t.cloud.named("security_groups", "-worker").await;
    for rule in items(&group["security_group_rules"]).iter().filter(|rule| rule["port_range_min"] == 8472) {
        demo.t.cloud.delete("network", &format!("/v2.0/security-group-rules/{}", text(&rule["id"]))).await;
    }
    until("the overlay to stop", async || check(demo.try_in_pod(&pods[0], &across).await, Result::is_err))
        .await
        .unwrap_err();
    demo.in_pod(&pods[0], "wget -qO- http://127.0.0.1:8080").await;
    demo.t.annotate(OSC, "demo", PAUSED, Value::Null).await;
    demo.in_pod(&pods[0], &across).await;
    demo.finish().await;
}
