//! The API outlives a zone, and a load balancer that fails.

use std::cell::Cell;

use super::cluster::*;
use crate::support::kubernetes::BLUEPRINT;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn a_failed_one_is_back_on_its_address() {
    let demo = Demo::apply("mended", &SMALLEST, |_| ()).await;
    demo.ready(2).await;
    let (before, machines) = (demo.t.cloud.only("loadbalancers").await, demo.machines().await);
    lab::fail_load_balancer(&before).await;
    let is_down = async || check(demo.try_kubectl(&["get", "--raw=/readyz"], "").await, Result::is_err);
    until("the API to stop", is_down).await.unwrap_err();
    demo.t.event("FailoverRefused", "403").await;
    demo.kubectl(&["create", "configmap", "after"], "").await;
    let after = until("one", async || check(demo.t.cloud.list("loadbalancers").await, |all| all.len() == 1)).await;
    assert!(after[0]["id"] != before["id"] && after[0]["vip_address"] == before["vip_address"], "{after:?}");
    demo.t.ready(OSC, "demo").await;
    demo.ready(2).await;
    assert_eq!(demo.machines().await, machines);
    demo.finish().await;
}

/// Each request makes a new connection through the name, and none may fail.
async fn answers_during(demo: &Demo, work: impl Future<Output = ()>) {
    let (is_done, mut answers) = (Cell::new(false), 0);
    let ask = async {
        while !is_done.get() || answers < 20 {
            demo.try_kubectl(&["get", "namespace", "default"], "").await.unwrap();
            answers += 1;
        }
    };
    tokio::join!(ask, async { is_done.set((work.await, true).1) });
    eprintln!("the API answered {answers} times in a row");
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn a_running_cluster_gains_zones_and_then_outlives_one() {
    let t = Tenant::new("zones").await;
    let host = format!("api.{}.dns.lab.test", t.name);
    t.cloud.post("dns", "/v2/zones", json!({"name": format!("{}.", &host[4..]), "email": "dns@lab.test"})).await;
    let named = |spec: &mut Value| spec["infrastructure"]["apiServer"]["dns"] = json!({"name": host, "ttl": 5});
    let demo = Demo::apply_as(t, &["--control-plane-count=3", "--worker-count=0"], named).await;
    demo.ready(3).await;
    let (t, machines) = (&demo.t, demo.machines().await);
    let published =
        async || sorted(&t.cloud.get("dns", &format!("/v2/recordsets?name={host}.")).await["recordsets"][0]["records"]);

    let zones = json!({"availabilityZoneSubnets": (["az1", "az2", "az3"].map(|it| json!({"availabilityZone": it})))});
    answers_during(&demo, async {
        t.patch(BLUEPRINT, "demo", json!({"spec": {"infrastructure": {"apiServer": {"managedLoadBalancer": zones}}}}))
            .await;
        until("three addresses", async || check(published().await, |all| all.len() == 3)).await;
        until("the single one to go", async || check(t.cloud.list("floatingips").await.len(), |count| *count == 3))
            .await;
    })
    .await;
    assert_eq!(demo.machines().await, machines);
    let in_zone =
        async |zone: &str| demo.list(&["nodes", "-l", &format!("topology.kubernetes.io/zone={zone}")]).await.remove(0);
    for zone in ["az1", "az2", "az3"] {
        let members = t.cloud.members(&t.cloud.named("pools", &format!("-{zone}-kubeapi-6443")).await).await;
        assert_eq!(column(&members, "address"), [address(&in_zone(zone).await)]);
    }
    t.diagnosed_healthy().await;
    assert!(t.run(&["status", "demo"]).await.contains("-az2-kubeapi"));

    // Paused, so that the load balancer stays gone and the name still has its address.
    t.annotate(OSC, "demo", PAUSED, "true".into()).await;
    t.paused(OSC, "demo").await;
    let (lost, node) = (t.cloud.named("loadbalancers", "-az1-kubeapi").await, in_zone("az1").await);
    t.cloud.delete("load-balancer", &format!("/v2/lbaas/loadbalancers/{}?cascade=true", text(&lost["id"]))).await;
    demo.lose_servers(name(&node)).await;
    until("the zone to go", async || check(t.cloud.list("loadbalancers").await.len(), |count| *count == 2)).await;
    until("its server", async || check(t.cloud.list("servers").await.len(), |count| *count == 2)).await;
    demo.kubectl(&["create", "configmap", "written"], "").await;
    answers_during(&demo, async {}).await;
    assert_eq!(published().await.len(), 3);

    t.annotate(OSC, "demo", PAUSED, Value::Null).await;
    until("the name to leave the zone", async || check(published().await, |all| all.len() == 2)).await;
    demo.finish().await;
}
