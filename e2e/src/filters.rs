//! A manager with `--namespace`, `--watch-filter` and a short `--sync-period`, in place of the lab's.

use crate::support::manager::Manager;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn filters_hold_drift_is_mended_and_idle_passes_write_nothing() {
    let (_manager, t) = (lab::own_manager().await, Tenant::new("filter").await);
    let webhooks = lab::webhook_arguments();
    let _restart = Restart;
    lab::run(&["hack/lab", "stop", "capo"], "").await;
    let (elsewhere, labels) = (t.neighbour("elsewhere").await, json!({"cluster.x-k8s.io/watch-filter": "mine"}));
    let mut args = vec!["--namespace", &t.name, "--watch-filter=mine", "--sync-period=5s", "--v=9"];
    args.extend(webhooks.iter().map(String::as_str));
    let manager = Manager::start(&args).await;
    t.cluster("unlabelled", json!({})).await;
    elsewhere.cluster_with("c", json!({"labels": labels}), json!({})).await;
    t.cluster_with("c", json!({"labels": labels}), tenant::full()).await;
    t.machine_with("m", with(labels, json!({"cluster.x-k8s.io/control-plane": ""})), json!({}), json!({})).await;
    t.ready(OSM, "m").await;

    let group = t.cloud.named("security_groups", "-worker").await;
    t.cloud
        .delete("network", &format!("/v2.0/security-group-rules/{}", text(&group["security_group_rules"][0]["id"])))
        .await;
    t.cloud
        .delete(
            "load-balancer",
            &format!("/v2/lbaas/healthmonitors/{}", text(&t.cloud.only("healthmonitors").await["id"])),
        )
        .await;
    until("the rule and the monitor", async || {
        let rules = items(&t.cloud.named("security_groups", "-worker").await["security_group_rules"]).len();
        let state = (
            rules,
            t.proxy.count("POST", "/healthmonitors"),
            t.cloud.only("loadbalancers").await["provisioning_status"].take(),
        );
        check(state, |state| *state == (items(&group["security_group_rules"]).len(), 1, json!("ACTIVE")))
    })
    .await;

    let more_passes = async || {
        for kind in ["openstackcluster", "openstackmachine"] {
            let name = format!("controller_runtime_reconcile_total{{controller=\"{kind}\",result=\"success\"}}");
            let before = manager.metric(&name).await;
            until("two more passes", async || check(manager.metric(&name).await, |now| *now >= before + 2.0)).await;
        }
    };
    more_passes().await;
    let writes = (t.proxy.writes(), lab::audit(&t.name).len());
    more_passes().await;
    assert_eq!((t.proxy.writes(), lab::audit(&t.name).len()), writes);
    assert_eq!(
        (t.get(OSC, "unlabelled").await.get("status"), elsewhere.get(OSC, "c").await.get("status")),
        (None, None)
    );
    assert_eq!(manager.metric("capo_openstack_api_requests_total{request=\"server_create\"}").await, 1.0);
    assert_eq!(
        manager.metric("capo_openstack_api_request_duration_seconds_count{request=\"server_create\"}").await,
        1.0
    );
    assert_eq!(manager.metric("capo_openstack_api_request_errors_total{request=\"server_create\"}").await, 0.0);
    assert!(manager.metric("controller_runtime_reconcile_time_seconds_count").await > 0.0);

    t.delete(CLUSTER, "unlabelled").await;
    elsewhere.delete(CLUSTER, "c").await;
    t.finish(&[]).await;
    let (code, log) = manager.terminate().await;
    let log = json!(log).to_string();
    assert!(code == Some(0) && log.contains("OpenStack request"));
    assert!([tenant::PASSWORD, "gAAAAA", "IyEvYmluL3No"].iter().all(|secret| !log.contains(secret)));
}

/// Starts the lab's manager again, however the test ends.
struct Restart;

impl Drop for Restart {
    fn drop(&mut self) {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../hack/lab");
        assert!(std::process::Command::new(script).args(["start", "capo"]).status().unwrap().success());
    }
}
