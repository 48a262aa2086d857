//! Only what is ours is touched.

use crate::support::*;

const ADOPT: &str = "capo-rs.cluster.x-k8s.io/adopt";

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_same_named_network_is_reported_and_adopted_only_on_request() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("adopt").await);
    let (network, _) = t.cloud.make_network(&format!("k8s-clusterapi-cluster-{}-c", t.name), "10.6.0.0/24").await;
    let theirs = t.cloud.listing().await;
    t.cluster("c", json!({})).await;
    t.reason(OSC, "c", "NotOwned", &[text(&network["id"]), ADOPT]).await;
    t.finish(&theirs).await;

    t.cluster("c", json!({})).await;
    t.reason(OSC, "c", "NotOwned", &[]).await;
    t.annotate(OSC, "c", ADOPT, "true".into()).await;
    assert_eq!(t.ready(OSC, "c").await["status"]["network"]["id"], network["id"]);
    assert!(text(&t.cloud.only("subnets").await["description"]).starts_with("capo-rs:"));
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn machines_of_one_name_in_two_namespaces_keep_apart() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("apart").await);
    t.cluster("c", json!({})).await;
    t.machine("m", json!({})).await;
    let provider_id = t.ready(OSM, "m").await["spec"]["providerID"].take();
    let first = t.cloud.listing().await;

    let other = t.in_same_project("apart").await;
    other.cluster("c", json!({})).await;
    other.machine("m", json!({})).await;
    // As if the first machine's manifest had been copied.
    other.machine("copy", json!({"providerID": provider_id})).await;
    assert_ne!(other.ready(OSM, "m").await["spec"]["providerID"], provider_id);
    other.reason(OSM, "copy", "NotOwned", &["is another object's"]).await;
    other.finish(&first).await;
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_stranger_s_port_blocks_deletion_by_name_and_is_never_deleted() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("blocked").await);
    t.cluster("c", json!({})).await;
    let network = t.ready(OSC, "c").await["status"]["network"]["id"].take();
    let port = t.cloud.make("port", json!({"name": "c-stranger", "network_id": network})).await;
    t.start_deleting(CLUSTER, "c").await;
    t.reason(OSC, "c", "DeletionBlocked", &[text(&port["id"]), "c-stranger"]).await;
    t.cloud.delete("network", &format!("/v2.0/ports/{}", text(&port["id"]))).await;
    t.wait(CLUSTER, "c", "to go", Value::is_null).await;
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn lost_annotations_are_made_good_from_status_and_the_provider_id() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("lost").await);
    t.cluster("c", json!({})).await;
    t.machine("m", json!({})).await;
    t.ready(OSM, "m").await;
    let before = t.cloud.listing().await;
    for (kind, name) in [(OSC, "c"), (OSM, "m")] {
        // The webhook would put back an owner id that is only dropped.
        let lost = json!({"capo-rs.cluster.x-k8s.io/owner-id": "lost", "capo-rs.cluster.x-k8s.io/record": null});
        t.patch(kind, name, json!({"metadata": {"annotations": lost}})).await;
    }
    until("the new marks", async || {
        let mut marked = Vec::new();
        for (kind, name, resource, field) in [
            (OSC, "c", "subnets", "/description"),
            (OSM, "m", "servers", "/metadata/capo-rs-owner"),
            (OSM, "m", "ports", "/description"),
        ] {
            let id = t.get(kind, name).await["metadata"]["annotations"]["capo-rs.cluster.x-k8s.io/owner-id"].take();
            let mark = t.cloud.only(resource).await.pointer(field).cloned().unwrap();
            marked.push(id.as_str().is_some_and(|id| text(&mark).contains(id)));
        }
        check(marked, |marked| *marked == [true; 3])
    })
    .await;
    assert_eq!(t.cloud.listing().await, before);
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_copy_takes_nothing_and_a_replace_forgets_nothing() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("replace").await);
    t.cluster("c", json!({"managedSSHKey": {}})).await;
    t.machine("m", json!({})).await;
    let (cluster, machine) = (t.ready(OSC, "c").await, t.ready(OSM, "m").await);
    let kubectl =
        async |verb, object: Value| lab::run(&["kubectl", verb, "-n", &t.name, "-f", "-"], &object.to_string()).await;

    t.proxy.forget_calls();
    let mut copy = t.get(OSC, "c").await;
    (copy["metadata"]["name"], copy["metadata"]["resourceVersion"]) = ("copy".into(), Value::Null);
    kubectl("create", copy).await;
    t.reason(OSC, "copy", "WaitingForOwner", &[]).await;
    t.delete(OSC, "copy").await;
    assert_eq!(t.proxy.writes(), [""; 0]);

    for (kind, mut manifest) in [(OSC, cluster), (OSM, machine)] {
        let name = manifest["metadata"]["name"].take();
        let before = t.get(kind, text(&name)).await;
        manifest["spec"].as_object_mut().unwrap().retain(|key, _| key != "providerID" && key != "controlPlaneEndpoint");
        kubectl("replace", with(manifest, json!({"metadata": {"name": name}}))).await;
        let after = t.get(kind, text(&name)).await;
        for path in ["/spec", "/metadata/annotations", "/metadata/finalizers", "/metadata/ownerReferences"] {
            assert_eq!(after.pointer(path), before.pointer(path));
        }
    }
    t.finish(&[]).await;
}
