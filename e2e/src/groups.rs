//! Managed server groups and the managed SSH key.

use crate::support::*;

async fn member(t: &Tenant, name: &str, deployment: &str, policy: &str) {
    let labels = json!({"cluster.x-k8s.io/deployment-name": deployment});
    t.machine_with(name, labels, json!({}), json!({"managedServerGroup": {"policy": policy}})).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn hard_anti_affinity_fills_every_host_and_says_when_there_are_too_few() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("hosts").await);
    t.cluster("c", json!({})).await;
    t.ready(OSC, "c").await;
    t.proxy.lose_first_replies();
    futures::future::join_all(["a", "b", "c"].map(|name| member(&t, name, "md", "anti-affinity"))).await;
    for name in ["a", "b", "c"] {
        t.ready(OSM, name).await;
    }
    t.proxy.heal();
    let (group, servers) = (t.cloud.only("server_groups").await, t.cloud.list("servers").await);
    assert_eq!((sorted(&group["members"]), &group["policies"]), (column(&servers, "id"), &json!(["anti-affinity"])));
    assert_eq!(column(&servers, "OS-EXT-AZ:availability_zone"), ["az1", "az2", "az3"]);
    assert_eq!(t.proxy.count("POST", "/servers"), 3, "none may have failed first");

    member(&t, "d", "md", "anti-affinity").await;
    t.reason(OSM, "d", "NotEnoughHosts", &["too few hosts for the 4 servers", text(&group["id"])]).await;
    t.delete(MACHINE, "d").await;

    // Another pool has its own group, which goes with its last machine since no MachineDeployment is left.
    member(&t, "other", "gone", "soft-affinity").await;
    t.ready(OSM, "other").await;
    assert_eq!(t.cloud.list("server_groups").await.len(), 2);
    t.delete(MACHINE, "other").await;
    until("its group to go", async || check(t.cloud.list("server_groups").await, |all| all.len() == 1)).await;
    assert_eq!(
        t.rebuild_status(OSC, "c").await["status"]["serverGroups"],
        json!([{"id": group["id"], "pool": "md-md", "policy": "anti-affinity"}])
    );
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_managed_key_reaches_machines_that_name_none() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("key").await);
    t.proxy.lose_first_replies();
    t.cluster("c", json!({"managedSSHKey": {}})).await;
    t.machine("m", json!({})).await;
    t.ready(OSM, "m").await;
    t.proxy.heal();
    let (pairs, public) = (t.cloud.key_pairs().await, t.secret("c-ssh-key", "ssh-publickey").await);
    assert_eq!(column(&pairs, "public_key"), [&*public]);
    assert_eq!(t.cloud.only("servers").await["key_name"], pairs[0]["name"]);

    // Another implementation reads the private half, and finds the same public one.
    let script = "import sys; from cryptography.hazmat.primitives.serialization import *; \
                  key = load_ssh_private_key(sys.stdin.buffer.read(), None).public_key(); \
                  print(key.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode(), end=' ')";
    let derived =
        lab::run(&[&lab::env("OPENSTACK_LAB_PYTHON"), "-c", script], &t.secret("c-ssh-key", "ssh-privatekey").await)
            .await;
    assert!(public.starts_with(&derived), "{public} is not {derived}");

    t.delete(SECRET, "c-ssh-key").await;
    until("a new pair", async || {
        check(column(&t.cloud.key_pairs().await, "public_key"), |keys| keys.len() == 1 && keys[0] != public)
    })
    .await;
    t.finish(&[]).await;
    assert_eq!(t.cloud.key_pairs().await.len(), 0);
    t.wait(SECRET, "c-ssh-key", "to go", Value::is_null).await;
}
