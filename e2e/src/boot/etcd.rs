//! A managed etcd.

use std::cell::RefCell;

use futures::future::select;

use super::cluster::*;
use crate::support::kubernetes::{BLUEPRINT, OSS};
use crate::support::*;

async fn with_etcd(prefix: &str) -> Demo {
    let edit = |spec: &mut Value| {
        spec["etcd"] = json!({"machine": spec["controlPlane"]["machine"]});
        spec["backup"] = json!({"deleteWithCluster": true});
    };
    let demo = Demo::with_agent(Tenant::new(prefix).await, &SMALLEST, edit).await;
    demo.ready(2).await;
    demo
}

/// Waits until it has `count` healthy members, and none of `gone`.
async fn members(demo: &Demo, count: usize, gone: &[Value]) -> Vec<Value> {
    let holds = |it: &Value| {
        let all = it["status"]["etcd"].as_array().cloned().unwrap_or_default();
        all.len() == count && all.iter().all(|it| !gone.contains(it)) && condition(it, "Ready")["status"] == "True"
    };
    let all = items(&demo.t.wait(BLUEPRINT, "demo", "to have its members", holds).await["status"]["etcd"]).to_vec();
    let servers = column(&demo.t.cloud.list("servers").await, "name");
    assert_eq!(Vec::from_iter(servers.into_iter().filter(|it| it.contains("-etcd-"))), column(&all, "name"));
    all
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn members_are_repaired_rolled_and_scaled_under_a_writer_that_loses_nothing() {
    let demo = with_etcd("members").await;
    let (t, first, machines) = (&demo.t, members(&demo, 3, &[]).await, demo.machines().await);
    let groups = t.cloud.get("compute", "/os-server-groups").await;
    assert!(
        items(&groups["server_groups"])
            .iter()
            .any(|it| text(&it["name"]).contains("/etcd/") && items(&it["members"]).len() == 3)
    );
    let probe = format!("echo >/dev/tcp/{}/2379", text(&first[0]["address"]));
    on_server(server_id(&demo.control_plane_node().await), &probe).await;
    let worker = demo.list(&["nodes", "-l", "!node-role.kubernetes.io/control-plane"]).await.remove(0);
    assert!(try_on_server(server_id(&worker), &probe).await.is_err());
    assert_eq!(demo.t.run(&["status", "demo"]).await.matches("OpenStackServer").count(), 3);

    let (written, failures) = (RefCell::new(Vec::new()), RefCell::new(0));
    let writer = async {
        for name in (0..).map(|index| format!("w{index}")) {
            match demo.try_kubectl(&["create", "configmap", &name], "").await {
                Ok(_) => written.borrow_mut().push(name),
                Err(_) => *failures.borrow_mut() += 1,
            }
            tokio::time::sleep(std::time::Duration::from_millis(300)).await;
        }
    };
    let changes = async {
        demo.lose_servers(text(&first[0]["name"])).await;
        let repaired = members(&demo, 3, &first[..1]).await;
        let mut blueprint = t.get(BLUEPRINT, "demo").await;
        blueprint["spec"]["etcd"]["machine"]["serverMetadata"] = json!([{"key": "a", "value": "b"}]);
        let (_, printed, complaint) = t.cli(&["plan", "-f", "-"], &blueprint.to_string()).await;
        assert!(
            format!("{printed}{complaint}").contains(&column(&repaired, "name").join(", ")),
            "{printed}{complaint}"
        );
        t.patch(BLUEPRINT, "demo", json!({"spec": {"etcd": blueprint["spec"]["etcd"]}})).await;
        t.event("Retiring", text(&repaired[1]["name"])).await;
        lab::crash_manager().await;
        assert_eq!(column(&members(&demo, 3, &repaired).await, "address"), column(&first, "address"));
        for count in [5, 3] {
            t.patch(BLUEPRINT, "demo", json!({"spec": {"etcd": {"replicas": count}}})).await;
            members(&demo, count, &[]).await;
        }
    };
    select(Box::pin(writer), Box::pin(changes)).await;

    let (found, written) = (demo.config_maps().await, written.take());
    println!("{} writes were acknowledged, and {} failed", written.len(), failures.borrow());
    assert!(written.len() > 50 && written.iter().all(|name| found.contains(name)));
    assert_eq!(demo.machines().await, machines);
    demo.finish().await;
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn it_moves_outlives_its_control_plane_and_comes_back_from_a_lost_quorum() {
    let demo = with_etcd("quorum").await;
    let (t, first, before) = (&demo.t, members(&demo, 3, &[]).await, demo.t.cloud.listing().await);
    let second = lab::second_cluster().await;
    t.move_to_second().await.ready(BLUEPRINT, "demo").await;
    assert_eq!(t.list(OSS).await.len(), 0);
    let (from, to) = (lab::state("second-kubeconfig"), lab::env("KUBECONFIG"));
    lab::run(
        &["clusterctl", "move", "-n", &t.name, "--kubeconfig", from.to_str().unwrap(), "--to-kubeconfig", &to],
        "",
    )
    .await;
    drop(second);
    assert_eq!((members(&demo, 3, &[]).await, t.cloud.listing().await), (first.clone(), before));

    demo.kubectl(&["create", "configmap", "kept"], "").await;
    let backup = demo.t.run(&["backup", "create", "demo"]).await;
    demo.kubectl(&["create", "configmap", "later"], "").await;
    demo.lose_servers("control-plane").await;
    demo.t.run(&["restore", "demo", "--keep-etcd", "--yes"]).await;
    demo.ready(2).await;
    assert_eq!(
        (demo.config_maps().await, members(&demo, 3, &[]).await),
        (vec!["kept".into(), "later".into()], first.clone())
    );

    demo.lose_servers("etcd-0").await;
    demo.lose_servers("etcd-2").await;
    t.reason(BLUEPRINT, "demo", "ControlPlaneLost", &["1 of etcd's 3 servers"]).await;
    demo.t.run(&["restore", "demo", "--backup", &backup, "--yes"]).await;
    demo.ready(2).await;
    members(&demo, 3, &first).await;
    assert_eq!(demo.config_maps().await, ["kept"]);
    demo.finish().await;
}
