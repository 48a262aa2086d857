//! A control plane of three outlives one of its machines.

use super::cluster::*;
use crate::support::*;

const THREE: [&str; 3] = ["--control-plane-count=3", "--worker-count=1", "--zones=az1"];

fn with_repair(spec: &mut Value) {
    spec["repair"] = json!({});
    spec["healthCheck"] = json!({"unhealthyTimeoutSeconds": 30});
}

fn with_virtual_ip(spec: &mut Value) {
    spec["infrastructure"]["apiServer"] = json!({"virtualIP": {"enabled": true}});
}

/// The cluster takes a write, which needs etcd's quorum, while the machine is still lost.
async fn outlives_the_loss(demo: &Demo, id: &str, lose: impl Future<Output = ()>) {
    let hold = "capo-rs.cluster.x-k8s.io/repair";
    demo.t.annotate(CLUSTER, "demo", hold, "false".into()).await;
    lose.await;
    until("the server to stop", async || check(try_on_server(id, "true").await, Result::is_err)).await.unwrap_err();
    let written = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "written"}});
    demo.kubectl(&["apply", "-f", "-"], &written.to_string()).await;
    let is_noticed = |machine: &Value| condition(machine, "HealthCheckSucceeded")["status"] == "False";
    until("the health check", async || check(demo.t.list(MACHINE).await, |all| all.iter().any(is_noticed))).await;
    assert!(try_on_server(id, "true").await.is_err());
    demo.t.annotate(CLUSTER, "demo", hold, Value::Null).await;
}

async fn is_whole_again(demo: &Demo) {
    let is_member = |machine: &&Value| condition(machine, "EtcdMemberHealthy")["status"] == "True";
    until("etcd", async || check(demo.t.list(MACHINE).await, |all| all.iter().filter(is_member).count() == 3)).await;
    demo.ready(4).await;
    demo.kubectl(&["get", "configmap", "written"], "").await;
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn behind_a_load_balancer_a_deleted_server_is_replaced() {
    let demo = Demo::apply("balanced", &THREE, with_repair).await;
    demo.ready(4).await;
    let lost = demo.list(&["nodes", "-l", "node-role.kubernetes.io/control-plane"]).await.remove(0);
    let path = format!("/servers/{}", server_id(&lost));
    outlives_the_loss(&demo, server_id(&lost), demo.t.cloud.delete("compute", &path)).await;
    until("its Machine to go", async || check(demo.machines().await, |all| all.iter().all(|it| it != name(&lost))))
        .await;
    is_whole_again(&demo).await;
    let nodes = demo.list(&["nodes", "-l", "node-role.kubernetes.io/control-plane"]).await;
    let mut addresses: Vec<&str> = nodes.iter().map(address).collect();
    addresses.sort();
    assert_eq!(column(&demo.t.cloud.members(&demo.t.cloud.only("pools").await).await, "address"), addresses);
    demo.finish().await;
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn behind_a_virtual_ip_the_address_moves_and_a_stopped_server_is_started() {
    let demo = Demo::apply("virtual", &THREE, |spec| {
        with_repair(spec);
        with_virtual_ip(spec);
    })
    .await;
    demo.ready(4).await;
    let (machines, status) = (demo.machines().await, demo.t.get(OSC, "demo").await["status"].take());
    let holds = format!("ip address | grep -F ' {}/32 '", text(&status["virtualIP"]["address"]));
    let holder = until("the address", async || {
        for server in demo.t.cloud.list("servers").await {
            if try_on_server(text(&server["id"]), &holds).await.is_ok() {
                return Ok(text(&server["id"]).to_owned());
            }
        }
        Err(())
    })
    .await;
    // As when its power fails: it gives nothing up first.
    let cut = async { _ = try_on_server(&holder, "systemctl poweroff --force --force").await };
    outlives_the_loss(&demo, &holder, cut).await;
    on_server(&holder, "true").await;
    is_whole_again(&demo).await;
    assert_eq!(demo.machines().await, machines);
    demo.finish().await;
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn kube_vip_reaches_the_api_where_the_kubelet_skips_host_aliases() {
    let images = cloud::Cloud::admin().await.get("image", "/v2/images").await;
    if !items(&images["images"]).iter().any(|image| text(&image["name"]).starts_with("node-v1.31.")) {
        return eprintln!("SKIPPED: add 1.31.4 to OPENSTACK_LAB_KUBERNETES to test kube-vip's hosts file");
    }
    let flags = ["--kubernetes-version=1.31", "--control-plane-count=1", "--worker-count=1", "--zones=az1"];
    let demo = Demo::apply("aliases", &flags, with_virtual_ip).await;
    demo.ready(2).await;
    demo.finish().await;
}
