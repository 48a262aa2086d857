//! More templates, with real control planes, and `clusterctl move`.

use base64::prelude::*;

use crate::lifecycle::{assert_servers_match_machines, settle};
use crate::support::kubernetes::{CONTROL_PLANE, DEPLOYMENT, Namespace, OSMT};
use crate::support::*;

const SMALL: [&str; 4] = ["--control-plane-machine-count", "1", "--worker-machine-count", "1"];

#[tokio::test]
#[ignore = "needs the lab"]
async fn without_a_load_balancer_the_floating_ip_follows_a_roll() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("nolb").await);
    t.apply_template(&[], &["--flavor", "without-lb", "--worker-machine-count", "0"]).await;
    for version in ["v1.34.2", "v1.34.3"] {
        t.patch(CONTROL_PLANE, "demo-control-plane", json!({"spec": {"version": version}})).await;
        settle(&t, 1, 0, version).await;
        let (fixed, floating) = (assert_servers_match_machines(&t, &t.cloud).await, t.cloud.only("floatingips").await);
        let host = t.get(CLUSTER, "demo").await["spec"]["controlPlaneEndpoint"]["host"].take();
        assert_has(&floating, json!({"floating_ip_address": host, "fixed_ip_address": fixed[0]}));
        assert!(
            items(&t.list(OSM).await[0]["status"]["addresses"])
                .contains(&json!({"type": "ExternalIP", "address": host}))
        );
    }
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_cluster_class_is_created_upgraded_and_changed() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("class").await);
    t.apply_template(&[], &[&["--flavor", "topology"], &SMALL[..]].concat()).await;
    settle(&t, 1, 1, "v1.34.2").await;
    assert_eq!(t.list(OSMT).await.iter().filter(|template| template["status"]["capacity"]["cpu"] == "2").count(), 2);

    let mut variables = items(&t.get(CLUSTER, "demo").await["spec"]["topology"]["variables"]).to_vec();
    variables.retain(|variable| variable["name"] != "workerFlavor");
    variables
        .extend([json!({"name": "workerFlavor", "value": "large"}), json!({"name": "tags", "value": ["changed"]})]);
    t.patch(CLUSTER, "demo", json!({"spec": {"topology": {"version": "v1.34.3", "variables": variables}}})).await;
    settle(&t, 1, 1, "v1.34.3").await;
    until("the new worker", async || {
        let flavors: Vec<Value> = t.cloud.list("servers").await.iter().map(|server| server["flavor"].clone()).collect();
        let machines: Vec<Value> = t.list(MACHINE).await.iter().map(|machine| machine["spec"].clone()).collect();
        let state = [column(&flavors, "original_name"), column(&machines, "version")];
        check(state, |state| *state == [["large", "small"], ["v1.34.3", "v1.34.3"]])
    })
    .await;
    settle(&t, 1, 1, "v1.34.3").await;
    assert_eq!(t.cloud.only("networks").await["tags"], json!(["changed"]));
    t.finish(&[]).await;
}

/// The lab's guests cannot read Ignition, so this ends at the first server.
#[tokio::test]
#[ignore = "needs the lab"]
async fn flatcar_gets_ignition_data() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("flatcar").await);
    t.apply_template(&[], &[&["--flavor", "flatcar"], &SMALL[..]].concat()).await;
    wait_until_provisioned(&t, 1).await;
    let create = t.proxy.calls().into_iter().find(|call| call.is("POST", "/servers")).unwrap().body;
    let data: Value =
        serde_json::from_slice(&BASE64_STANDARD.decode(text(&create["server"]["user_data"])).unwrap()).unwrap();
    assert!(data["ignition"]["version"].is_string() && data["systemd"].to_string().contains("coreos-metadata"));
    t.finish(&[]).await;
}

async fn wait_until_provisioned(namespace: &Namespace, count: usize) {
    let provisioned = |machine: &&Value| machine["status"]["initialization"]["provisioned"] == true;
    until("the machines", async || {
        check(namespace.list(OSM).await, |all| all.iter().filter(provisioned).count() == count)
    })
    .await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn capo_s_cloud_config_templates_reach_provisioned_machines() {
    let Some(fixtures) = lab::capo_fixtures() else { return };
    let _manager = lab::share_manager().await;
    let run = async |folder: &str, flavor: &str| {
        let t = Tenant::new("capo").await;
        let file = |name: &str| format!("{fixtures}/{folder}/{name}.yaml");
        let variables = ["INJECT_IGNITION_SYSEXT=false", "CLOUD_CONFIG_SECRET=cloud"];
        if flavor == "-topology" {
            t.orc_image("node-image").await;
            t.make_orc_image_available("node-image", &t.cloud.tiny_image().await).await;
            lab::run(
                &["kubectl", "apply", "-f", "-"],
                &t.template(&[], &["--from", &file("clusterclass-dev-test")]).await,
            )
            .await;
        }
        t.apply_template(&variables, &[&["--from", &file(&format!("cluster-template{flavor}"))], &SMALL[..]].concat())
            .await;
        wait_until_provisioned(&t, 2).await;
        assert_eq!(column(&t.cloud.list("servers").await, "status"), ["ACTIVE"; 2], "{folder} {flavor}");
        t.finish(&[]).await;
    };
    for flavor in ["", "-without-lb", "-capi-v1beta1", "-topology"] {
        tokio::join!(run("templates", flavor), run("templates-v0.14", flavor));
    }
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_moved_cluster_is_rebuilt_with_no_write_then_scales_and_deletes() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("move").await);
    t.apply_template(&[], &SMALL).await;
    let _second = lab::second_cluster().await;
    settle(&t, 1, 1, "v1.34.2").await;
    let facts = async |namespace: &Namespace| {
        let objects = [namespace.list(OSC).await, namespace.list(OSM).await].concat();
        objects
            .iter()
            .map(|object| with(json!({}), object["status"].clone()))
            .map(|status| with(status, json!({"conditions": null})))
            .collect::<Vec<_>>()
    };
    let (status, resources) = (facts(&t).await, t.cloud.listing().await);

    t.proxy.forget_calls();
    let target = t.move_to_second().await;
    settle(&target, 1, 1, "v1.34.2").await;
    assert_eq!(facts(&target).await, status);
    assert_eq!((t.proxy.writes(), t.cloud.listing().await, t.list(OSM).await), (Vec::new(), resources, Vec::new()));

    target.patch(DEPLOYMENT, "demo-md-0", json!({"spec": {"replicas": 2}})).await;
    settle(&target, 1, 2, "v1.34.2").await;
    assert_servers_match_machines(&target, &t.cloud).await;
    target.delete(CLUSTER, "demo").await;
    t.finish(&[]).await;
}
