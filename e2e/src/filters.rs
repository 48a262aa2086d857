//! A manager with `--namespace`, `--watch-filter` and a short `--sync-period`, in place of the lab's.

use crate::support::manager::Manager;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn filters_hold_drift_is_mended_and_idle_passes_write_nothing() {
    let (_manager, t) = (lab::own_manager().await, Tenant::new("filter").await);
    let webhooks = lab::webhook_arguments();
    let tiny = json!({"filter": {"name": "tiny"}});
    t.create(OSM, "idle", json!({"spec": {"flavor": tiny, "image": tiny}})).await;
    let _stopped = lab::stop_manager().await;
    // With no manager, only the spec is closed to edits.
    t.annotate(OSM, "idle", "note", "fine".into()).await;
    let refusal = t.try_patch(OSM, "idle", json!({"spec": {"sshKeyName": "other"}})).await.unwrap_err();
    assert!(refusal.contains("failed calling webhook"), "{refusal}");
    t.delete(OSM, "idle").await;

    let (elsewhere, labels) = (t.in_same_project("elsewhere").await, json!({"cluster.x-k8s.io/watch-filter": "mine"}));
    let mut args = vec!["--namespace", &t.name, "--watch-filter=mine", "--sync-period=5s", "--v=9"];
    args.extend(webhooks.iter().map(String::as_str));
    let manager = Manager::start(&args).await;
    t.cluster("unlabelled", json!({})).await;
    elsewhere.cluster_with("c", json!({"labels": labels}), json!({})).await;
    t.cluster_with("c", json!({"labels": labels}), tenant::full()).await;
    t.machine_with("m", with(labels, json!({"cluster.x-k8s.io/control-plane": ""})), json!({}), json!({})).await;
    t.ready(OSM, "m").await;

    let (group, router) = (t.cloud.named("security_groups", "-worker").await, t.cloud.only("routers").await);
    t.cloud
        .delete("network", &format!("/v2.0/security-group-rules/{}", text(&group["security_group_rules"][0]["id"])))
        .await;
    // Neutron keeps an interface for as long as a floating IP needs it.
    let floating = t.cloud.only("floatingips").await;
    t.annotate(OSC, "c", PAUSED, "".into()).await;
    t.paused(OSC, "c").await;
    t.cloud
        .put(
            "network",
            &format!("/v2.0/floatingips/{}", text(&floating["id"])),
            json!({"floatingip": {"port_id": null}}),
        )
        .await;
    let subnet = json!({"subnet_id": t.cloud.only("subnets").await["id"]});
    t.cloud.put("network", &format!("/v2.0/routers/{}/remove_router_interface", text(&router["id"])), subnet).await;
    t.annotate(OSC, "c", PAUSED, Value::Null).await;
    until("the rule, the interface and the address", async || {
        let rules = items(&t.cloud.named("security_groups", "-worker").await["security_group_rules"]).len();
        let state = (rules, t.cloud.only("floatingips").await["port_id"].take());
        check(state, |state| *state == (items(&group["security_group_rules"]).len(), floating["port_id"].clone()))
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
