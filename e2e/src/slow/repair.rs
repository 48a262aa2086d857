//! Repair under real MachineHealthChecks and a real control plane.

use super::blueprint::{apply, names};
use crate::blueprints::example;
use crate::repair::SWITCH;
use crate::support::kubernetes::{BLUEPRINT, REMEDIATION};
use crate::support::*;

/// Makes a MachineHealthCheck find the machine unhealthy, whatever is done to it.
const CONDEMN: &str = "cluster.x-k8s.io/remediate-machine";

async fn repairs(t: &Tenant, count: usize) -> Vec<String> {
    let all = |it: &Value| items(&it["status"]["health"]["repairs"]).to_vec();
    let cluster = t.wait(OSC, "demo", "to show the repairs", |it| all(it).len() == count).await;
    all(&cluster).iter().map(|it| format!("{} {}", text(&it["action"]), text(&it["machine"]))).collect()
}

async fn recovered(t: &Tenant) {
    until("no request", async || check(t.list(REMEDIATION).await, Vec::is_empty)).await;
    t.wait(OSC, "demo", "to be healthy", |it| it["status"]["health"]["state"] == "Healthy").await;
    let all_run = |all: &Vec<Value>| all.len() == 5 && all.iter().all(|it| condition(it, "Ready")["status"] == "True");
    until("five machines", async || check(t.list(MACHINE).await, all_run)).await;
    t.ready(BLUEPRINT, "demo").await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_blueprint_s_machines_are_restarted_then_replaced_and_the_quorum_is_kept() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("repair").await);
    let mut blueprint = example("blueprint");
    blueprint["spec"]["repair"] = json!({});
    blueprint["spec"]["healthCheck"] = json!({"unhealthyTimeoutSeconds": 20});
    blueprint["spec"]["workers"][0]["rollout"] = json!({"type": "OnDelete"});
    apply(&t, &blueprint).await;
    t.ready(BLUEPRINT, "demo").await;
    let (planes, workers): (Vec<String>, Vec<String>) =
        names(&t, MACHINE).await.into_iter().partition(|name| name.contains("control-plane"));
    let server = async |name: &str| t.cloud.named("servers", name).await["id"].take();

    let (worker, id) = (&workers[0], server(&workers[0]).await);
    t.cloud.server_action(&id, json!({"os-stop": null})).await;
    assert_eq!(repairs(&t, 1).await, [format!("Start {worker}")]);
    recovered(&t).await;
    assert_eq!(server(worker).await, id);
    t.cloud.server_action(&id, json!({"os-stop": null})).await;
    t.wait(MACHINE, worker, "to go", Value::is_null).await;
    t.event("Replacing", "it failed again after Start").await;
    recovered(&t).await;

    let repair = json!({"timeoutSeconds": 15, "maxConcurrent": 3});
    t.patch(BLUEPRINT, "demo", json!({"spec": {"repair": repair}})).await;
    t.ready(BLUEPRINT, "demo").await;
    t.annotate(CLUSTER, "demo", SWITCH, "false".into()).await;
    for name in &planes[..2] {
        t.annotate(MACHINE, name, CONDEMN, "".into()).await;
        t.reason(REMEDIATION, name, "RepairHeld", &["repair is false"]).await;
        // A health check stops at the first machine that has a request, unless that one is paused.
        t.annotate(MACHINE, name, PAUSED, "".into()).await;
    }
    for name in &planes[..2] {
        t.annotate(MACHINE, name, PAUSED, Value::Null).await;
    }
    t.annotate(CLUSTER, "demo", SWITCH, Value::Null).await;
    for name in &planes[..2] {
        t.reason(REMEDIATION, name, "RepairHeld", &["the quorum is 2 of 3, and 1 of the others"]).await;
    }
    let id = server(&planes[0]).await;
    t.annotate(MACHINE, &planes[1], CONDEMN, Value::Null).await;
    t.wait(MACHINE, &planes[0], "to go", Value::is_null).await;
    let done = t.cloud.get("compute", &format!("/servers/{}/os-instance-actions", text(&id))).await;
    assert_eq!(column(items(&done["instanceActions"]), "action"), ["create", "delete", "reboot"]);
    assert_eq!(
        repairs(&t, 4).await[1..],
        [format!("Replace {worker}"), format!("Reboot {}", planes[0]), format!("Replace {}", planes[0])]
    );
    recovered(&t).await;

    // This rollout waits for the user.
    blueprint["spec"]["workers"][0]["machine"]["flavor"]["filter"]["name"] = "small".into();
    t.patch(BLUEPRINT, "demo", json!({"spec": {"workers": blueprint["spec"]["workers"]}})).await;
    t.wait(CLUSTER, "demo", "to roll", |it| condition(it, "RollingOut")["status"] == "True").await;
    t.annotate(MACHINE, &workers[1], CONDEMN, "".into()).await;
    t.reason(REMEDIATION, &workers[1], "RepairHeld", &["rolling out"]).await;
    assert_eq!(t.proxy.count("POST", "/action"), 2);

    lab::run(&["kubectl", "delete", "namespace", &t.name, "--timeout=10m"], "").await;
    assert_eq!(t.cloud.listing().await, [""; 0]);
}
