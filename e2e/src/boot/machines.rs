//! What is on a machine: a blueprint's options, and the lab's own hypervisor.

use base64::prelude::*;

use super::cluster::*;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn the_proxy_files_commands_labels_and_taints_reach_the_nodes() {
    let (awkward, pulls) = ("it's {{ text }} $HOME \"here\"\n", lab::log("proxy").matches("/blobs/").count());
    let demo = Demo::apply("options", &SMALLEST, |spec| {
        spec["proxy"] = json!({"http": "http://192.0.2.1:3128", "https": "http://192.0.2.1:3128"});
        spec["network"] = json!({"pods": ["100.96.0.0/16"], "services": ["100.64.0.0/16"], "nodeMaskSize": 25});
        spec["files"] = json!([{"path": "/etc/awkward", "content": awkward}]);
        spec["preKubeadmCommands"] = json!(["test -f /etc/kubernetes/kubelet.conf || echo before >>/order"]);
        spec["postKubeadmCommands"] = json!(["test ! -f /etc/kubernetes/kubelet.conf || echo after >>/order"]);
        spec["controlPlane"]["taints"] = json!([{"key": "kept", "value": "apart", "effect": "NoExecute"}]);
        spec["workers"][0]["labels"] = json!({"tier": "back", "node-role.kubernetes.io/worker": ""});
        spec["workers"][0]["taints"] = json!([{"key": "spare", "effect": "PreferNoSchedule"}]);
    })
    .await;
    demo.ready(2).await;
    assert!(lab::log("proxy").matches("/blobs/").count() > pulls);
    let control_plane = demo.control_plane_node().await;
    let worker = demo.list(&["nodes", "-l", "tier=back,node-role.kubernetes.io/worker"]).await.remove(0);
    assert_eq!(control_plane["spec"]["podCIDR"], "100.96.0.0/25");
    // The cloud controller manager runs in spite of the first, and has taken its own taint away.
    for (node, key) in [(&control_plane, "kept"), (&worker, "spare")] {
        let taints = ["get", "node", name(node), "-o", "jsonpath={.spec.taints[*].key}"];
        until("the taints", async || check(demo.kubectl(&taints, "").await, |keys| keys == key)).await;
    }
    for node in [&control_plane, &worker] {
        on_server(server_id(node), "grep -q after /order").await;
        assert_eq!(on_server(server_id(node), "cat /etc/awkward /order").await, format!("{awkward}before\nafter\n"));
    }
    demo.kubectl(&["rollout", "status", "-n", "kube-system", "deployment/coredns"], "").await;
    demo.finish().await;
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn a_server_stops_starts_reboots_and_is_rebuilt() {
    let t = Tenant::new("power").await;
    let (network, _) = t.cloud.make_network("own", "10.9.0.0/24").await;
    let image = t.cloud.get("image", "/v2/images?name=node-v1.34.3").await["images"][0]["id"].take();
    let flavors = t.cloud.get("compute", "/flavors").await;
    let flavor = &items(&flavors["flavors"]).iter().find(|flavor| flavor["name"] == "small").unwrap()["id"];
    let user_data = BASE64_STANDARD.encode("#!/bin/sh\necho hello-console\necho first >>/made\n");
    let fields = json!({"name": "s", "imageRef": image, "flavorRef": flavor, "networks": [{"uuid": network["id"]}], "user_data": user_data});
    let id = t.cloud.post("compute", "/servers", json!({"server": fields})).await["server"]["id"].take();
    let (id, path) = (text(&id), format!("/servers/{}", text(&id)));
    let act = async |action: Value| t.cloud.post("compute", &format!("{path}/action"), action).await;
    let settle = async |status: &str| {
        let is_it = |it: &Value| it["server"]["status"] == status && it["server"]["OS-EXT-STS:task_state"].is_null();
        until(status, async || check(t.cloud.get("compute", &path).await, is_it)).await
    };
    let booted = "test -f /run/cloud-init/result.json && test ! -f /run/seen && touch /run/seen && cat /made";

    settle("ACTIVE").await;
    assert_eq!(on_server(id, booted).await, "first\n");
    assert!(text(&act(json!({"os-getConsoleOutput": {}})).await["output"]).contains("hello-console"));
    on_server(id, "echo kept >>/made").await;
    act(json!({"os-stop": null})).await;
    settle("SHUTOFF").await;
    assert!(try_on_server(id, "true").await.unwrap_err().contains("is not running"));
    for action in [json!({"os-start": null}), json!({"reboot": {"type": "SOFT"}}), json!({"reboot": {"type": "HARD"}})]
    {
        act(action).await;
        settle("ACTIVE").await;
        assert_eq!(on_server(id, booted).await, "first\nkept\n");
    }
    _ = try_on_server(id, "systemctl reboot").await;
    assert_eq!(on_server(id, booted).await, "first\nkept\n");
    act(json!({"rebuild": {"imageRef": image}})).await;
    settle("ACTIVE").await;
    assert_eq!(on_server(id, booted).await, "first\n");
    t.cloud.delete("compute", &path).await;
    until("it to go", async || check(t.cloud.list("servers").await, Vec::is_empty)).await;
    assert!(!lab::state(&format!("servers/{id}")).exists());
}
