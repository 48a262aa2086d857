//! Repair with no workload cluster. The tests play the MachineHealthCheck.

use crate::support::kubernetes::REMEDIATION;
use crate::support::*;

pub const SWITCH: &str = "capo-rs.cluster.x-k8s.io/repair";

async fn request(t: &Tenant, name: &str) {
    let uid = t.get(MACHINE, name).await["metadata"]["uid"].take();
    let owner = json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Machine", "name": name, "uid": uid});
    let metadata = json!({"labels": {"cluster.x-k8s.io/cluster-name": "c"}, "ownerReferences": [owner]});
    t.create(REMEDIATION, name, json!({"metadata": metadata, "spec": {"timeoutSeconds": 3600}})).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_stopped_server_is_started_once_nothing_holds_the_repair_back() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("start").await);
    t.cluster("c", json!({})).await;
    for name in ["a", "b"] {
        t.machine(name, json!({})).await;
    }
    let mut ids = Vec::new();
    for name in ["a", "b"] {
        ids.push(t.ready(OSM, name).await["status"]["instanceID"].take());
        t.cloud.server_action(&ids[ids.len() - 1], json!({"os-stop": null})).await;
    }
    let health = async |state: &str, count: i32| {
        let holds = |it: &Value| {
            it["status"]["health"]["state"] == state && it["status"]["health"]["unhealthyMachines"] == count
        };
        t.wait(OSC, "c", state, holds).await["status"]["health"].take()
    };
    assert_eq!(health("Degraded", 2).await["problems"], json!(["a: InstanceNotReady", "b: InstanceNotReady"]));

    t.patch(CLUSTER, "c", json!({"metadata": {"annotations": {SWITCH: "false"}}, "spec": {"paused": true}})).await;
    t.paused(OSC, "c").await;
    request(&t, "a").await;
    t.paused(REMEDIATION, "a").await;
    t.patch(CLUSTER, "c", json!({"spec": {"paused": false}})).await;
    t.reason(REMEDIATION, "a", "RepairHeld", &["repair is false"]).await;
    t.proxy.set_rule(|call| call.path.contains("/servers").then_some(Fault::Refuse(503, Value::Null)));
    t.annotate(CLUSTER, "c", SWITCH, Value::Null).await;
    t.reason(REMEDIATION, "a", "OpenStackUnavailable", &[]).await;
    assert_eq!(t.proxy.count("POST", "/action"), 0);
    t.proxy.lose_first_replies();
    t.reason(REMEDIATION, "a", "Restarted", &["Start at"]).await;
    request(&t, "b").await;
    t.reason(REMEDIATION, "b", "RepairHeld", &["maxConcurrent", "repair of a"]).await;
    t.ready(OSM, "a").await;
    health("Repairing", 2).await;
    assert_eq!(t.proxy.count("POST", "/action"), 1);

    // A refusal is kept, and the next step would be to replace the machine.
    cloud::Cloud::admin().await.server_action(&ids[1], json!({"lock": null})).await;
    t.proxy.heal();
    t.delete(REMEDIATION, "a").await;
    let refused = t.reason(REMEDIATION, "b", "RepairHeld", &["cannot reach the cluster"]).await;
    assert!(text(&refused["status"]["history"][0]["refusal"]).contains("is locked"), "{refused:#}");
    assert_eq!(column(items(&health("Repairing", 1).await["repairs"]), "machine"), ["a", "b"]);
    cloud::Cloud::admin().await.server_action(&ids[1], json!({"unlock": null})).await;
    assert_eq!(t.proxy.count("POST", "/action"), 2);
    t.finish(&[]).await;
}
