//! The README's commands end in a cluster that works.

use super::cluster::*;
use crate::support::kubernetes::BLUEPRINT;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn pods_services_and_names_work_and_deletion_leaves_nothing() {
    let demo = Demo::apply("quick", &SMALL, |_| ()).await;
    demo.ready(3).await;
    assert_eq!(condition(&demo.t.get(BLUEPRINT, "demo").await, "CNIReady")["status"], "True");
    let (floating, balancer) = (demo.t.cloud.only("floatingips").await, demo.t.cloud.only("loadbalancers").await);
    assert_eq!(floating["port_id"], balancer["vip_port_id"]);
    let server = demo.kubectl(&["config", "view", "-o", "jsonpath={.clusters[0].cluster.server}"], "").await;
    assert_eq!(server, format!("https://{}:6443", text(&floating["floating_ip_address"])));
    assert_eq!(demo.list(&["pods", "-n", "kube-system", "-l", "component=etcd"]).await.len(), 1);
    let mut ids: Vec<String> = demo.list(&["nodes"]).await.iter().map(|node| server_id(node).into()).collect();
    ids.sort();
    assert_eq!(ids, column(&demo.t.cloud.list("servers").await, "id"));

    let [first, second] = &demo.deploy_web().await[..] else { panic!("there are not two Pods") };
    assert_ne!(first["spec"]["nodeName"], second["spec"]["nodeName"]);
    for (client, server) in [(first, second), (second, first)] {
        let url = format!("http://{}:8080", text(&server["status"]["podIP"]));
        assert_eq!(demo.in_pod(client, &format!("wget -qO- {url}")).await.trim(), name(server));
        assert_eq!(demo.in_pod(client, &format!("wget -qO- {url}/large | wc -c")).await.trim(), "1000000");
        // It came from the Pod's own address.
        assert!(demo.kubectl(&["logs", name(server)], "").await.contains(text(&client["status"]["podIP"])));
    }
    let mtu = demo.t.cloud.named("networks", "-demo").await["mtu"].as_u64().unwrap() - 50;
    assert_eq!(demo.in_pod(first, "cat /sys/class/net/eth0/mtu").await.trim(), mtu.to_string());
    assert!(demo.in_pod(first, "wget -qO- http://web.default.svc.cluster.local").await.starts_with("web-"));
    // A name from outside the cluster, and a way out.
    demo.in_pod(first, &format!("wget -qO- http://{REGISTRY}/v2/busybox/manifests/1")).await;
    demo.finish().await;
}
