//! What Cluster API expects of a provider.

use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn paused_objects_make_no_cloud_call_even_to_delete() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("pause").await);
    t.cluster_with("c", json!({"annotations": {PAUSED: ""}}), json!({})).await;
    t.paused(OSC, "c").await;
    assert_eq!(t.proxy.calls().len(), 0);
    t.annotate(OSC, "c", PAUSED, Value::Null).await;
    for name in ["m", "moved"] {
        t.machine(name, json!({})).await;
    }
    assert_eq!(condition(&t.ready(OSM, "m").await, "Paused")["reason"], "NotPaused");
    let moved = t.ready(OSM, "moved").await;

    // What `clusterctl move` does to an object that it has copied.
    t.patch(OSM, "moved", json!({"metadata": {"annotations": null, "labels": {"x": "y"}}})).await;
    t.annotate(OSM, "moved", "clusterctl.cluster.x-k8s.io/delete-for-move", "".into()).await;
    t.paused(OSM, "moved").await;
    t.patch(CLUSTER, "c", json!({"spec": {"paused": true}})).await;
    t.paused(OSC, "c").await;
    t.paused(OSM, "m").await;
    t.proxy.forget_calls();
    for name in ["m", "moved"] {
        t.start_deleting(OSM, name).await;
        let seen =
            |machine: &Value| condition(machine, "Paused")["observedGeneration"] == machine["metadata"]["generation"];
        t.wait(OSM, name, "to notice its deletion", seen).await;
    }
    assert_eq!(t.proxy.calls().len(), 0);

    t.patch(CLUSTER, "c", json!({"spec": {"paused": false}})).await;
    t.wait(OSM, "m", "to go", Value::is_null).await;
    assert_eq!(t.cloud.only("servers").await["id"], moved["status"]["instanceID"]);
    t.annotate(OSM, "moved", "clusterctl.cluster.x-k8s.io/delete-for-move", Value::Null).await;
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn an_externally_managed_cluster_is_untouched_and_its_machines_are_ours() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("external").await);
    let (network, _) = t.cloud.make_network("theirs", "10.9.0.0/24").await;
    let theirs = t.cloud.listing().await;
    let endpoint = json!({"controlPlaneEndpoint": {"host": "127.0.0.9", "port": 6443}});
    t.cluster_with("c", json!({"annotations": {"cluster.x-k8s.io/managed-by": "terraform"}}), endpoint).await;
    t.machine("m", json!({"ports": [{"network": {"id": network["id"]}}]})).await;
    t.machine("portless", json!({})).await;
    t.reason(OSM, "m", "WaitingForClusterInfrastructure", &[]).await;

    let status = json!({"initialization": {"provisioned": true}});
    t.patch_status(OSC, "c", status.clone()).await;
    t.ready(OSM, "m").await;
    t.reason(OSM, "portless", "InvalidSpec", &["spec.ports[0].network: is needed"]).await;
    let cluster = t.get(OSC, "c").await;
    assert_eq!((&cluster["status"], &cluster["metadata"]["finalizers"]), (&status, &Value::Null));

    // It has no finalizer, so it can go first. The machine still knows its credentials.
    t.delete(OSC, "c").await;
    t.finish(&theirs).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn nothing_is_made_before_the_owner_exists_and_no_server_before_the_bootstrap_data() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("owner").await);
    let spec =
        json!({"identityRef": {"name": "cloud", "cloudName": "test"}, "managedSubnets": [{"cidr": "10.6.0.0/24"}]});
    t.create(OSC, "orphan", json!({"spec": spec})).await;
    assert_eq!(t.reason(OSC, "orphan", "WaitingForOwner", &[]).await["metadata"]["finalizers"], Value::Null);
    assert_eq!(t.proxy.calls().len(), 0);

    t.cluster("c", json!({})).await;
    let config =
        json!({"configRef": {"apiGroup": "bootstrap.cluster.x-k8s.io", "kind": "KubeadmConfig", "name": "none"}});
    t.machine_with("m", json!({}), json!({"bootstrap": config}), json!({})).await;
    t.reason(OSM, "m", "WaitingForBootstrapData", &[]).await;
    assert_eq!((t.cloud.list("ports").await.len(), t.cloud.list("servers").await.len()), (1, 0));

    t.start_deleting(OSC, "c").await;
    t.reason(OSC, "c", "WaitingForMachines", &["1 left"]).await;
    t.finish(&[]).await;
}
