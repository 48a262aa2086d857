//! Pods and Services over IPv6.

use super::cluster::*;
use crate::support::*;

fn ipv6(addresses: impl IntoIterator<Item = Value>) -> String {
    addresses.into_iter().map(|it| text(&it).to_owned()).find(|it| it.contains(':')).expect("an IPv6 address")
}

fn each(list: &Value, key: &str) -> Vec<Value> {
    items(list).iter().map(|it| it[key].clone()).collect()
}

/// Returns how many address families the Nodes, the Pods and the Service have.
async fn pods_reach_each_other_and_a_service(demo: &Demo) -> [usize; 3] {
    demo.ready(3).await;
    let [first, second] = &demo.deploy_web().await[..] else { panic!("there are not two Pods") };
    assert_ne!(first["spec"]["nodeName"], second["spec"]["nodeName"]);
    let of_pod = |pod: &Value| ipv6(each(&pod["status"]["podIPs"], "ip"));
    for (client, server) in [(first, second), (second, first)] {
        let url = format!("http://[{}]:8080", of_pod(server));
        assert_eq!(demo.in_pod(client, &format!("wget -qO- {url}")).await.trim(), name(server));
        assert_eq!(demo.in_pod(client, &format!("wget -qO- {url}/large | wc -c")).await.trim(), "1000000");
        assert!(demo.kubectl(&["logs", name(server)], "").await.contains(&of_pod(client)));
    }
    demo.kubectl(&["patch", "service", "web", "-p", r#"{"spec": {"ipFamilyPolicy": "PreferDualStack"}}"#], "").await;
    let service = demo.list(&["services", "--field-selector=metadata.name=web"]).await.remove(0);
    let fetch = format!("wget -qO- http://[{}]", ipv6(items(&service["spec"]["clusterIPs"]).to_vec()));
    until("the other node", async || check(demo.in_pod(first, &fetch).await, |it| it.trim() == name(second))).await;
    demo.in_pod(first, "wget -qO- http://web.default.svc.cluster.local").await;

    let node = demo.control_plane_node().await;
    let mut own = items(&node["status"]["addresses"]).to_vec();
    own.retain(|it| it["type"] == "InternalIP");
    ipv6(each(&json!(own), "address"));
    [own.len(), items(&first["status"]["podIPs"]).len(), items(&service["spec"]["clusterIPs"]).len()]
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn in_a_dual_stack_cluster() {
    let demo = Demo::apply("dual", &[&SMALL[..], &["--ip-family=dual-stack"]].concat(), |_| ()).await;
    assert_eq!(pods_reach_each_other_and_a_service(&demo).await, [2; 3]);
    demo.finish().await;
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn in_an_ipv6_only_cluster() {
    let range = format!("--ipv6-cidr=2001:db8:{:x}::/64", fastrand::u16(1..));
    // The lab's registry and its OpenStack have only IPv4.
    let through_proxy = |spec: &mut Value| spec["proxy"] = json!({"http": "http://[2001:db8::1]:3128"});
    let demo = Demo::apply("six", &[&SMALL[..], &["--ip-family=ipv6", &range]].concat(), through_proxy).await;
    assert_eq!(pods_reach_each_other_and_a_service(&demo).await, [1; 3]);
    let server = demo.kubectl(&["config", "view", "-o", "jsonpath={.clusters[0].cluster.server}"], "").await;
    assert_eq!(server, format!("https://[{}]:6443", text(&demo.t.cloud.only("loadbalancers").await["vip_address"])));
    assert_eq!(demo.t.cloud.list("floatingips").await, [Value::Null; 0]);
    demo.finish().await;
}
