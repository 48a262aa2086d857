//! Shared identities, a machine's own credentials, and images by reference.

use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_cluster_identity_serves_only_the_namespaces_that_it_selects() {
    let (_manager, owner) = (lab::share_manager().await, Tenant::new("identity").await);
    let t = owner.neighbour("borrower").await;
    t.delete(SECRET, "cloud").await;
    t.cluster("c", json!({"identityRef": {"type": "ClusterIdentity", "name": owner.name, "cloudName": "test"}})).await;
    t.reason(OSC, "c", "OpenStackAuthenticationFailed", &["OpenStackClusterIdentity", "does not exist"]).await;

    let spec = json!({"secretRef": {"namespace": owner.name, "name": "cloud"}, "namespaceSelector": {"matchLabels": {"team": owner.name}}});
    let identity = json!({"apiVersion": format!("{}/v1alpha1", OSC.0), "kind": "OpenStackClusterIdentity", "metadata": {"name": owner.name}, "spec": spec});
    lab::run(&["kubectl", "create", "-f", "-"], &identity.to_string()).await;
    t.reason(OSC, "c", "OpenStackAuthenticationFailed", &["does not admit", &t.name]).await;
    assert_eq!(owner.proxy.calls().len(), 0);

    lab::run(&["kubectl", "label", "namespace", &t.name, &format!("team={}", owner.name)], "").await;
    t.ready(OSC, "c").await;
    t.cloud.only("networks").await;
    t.finish(&[]).await;
    lab::run(&["kubectl", "delete", "osci", &owner.name], "").await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_machine_has_its_own_credentials_and_an_image_by_reference() {
    let (_manager, t, other) = (lab::share_manager().await, Tenant::new("own").await, Tenant::new("project").await);
    let (network, _) = other.cloud.make_network("net", "10.8.0.0/24").await;
    let theirs = other.cloud.listing().await;
    t.create(SECRET, "other", other.credentials(json!({}))).await;
    t.cluster("c", json!({})).await;
    let spec = json!({
        "identityRef": {"name": "other", "cloudName": "test", "region": "RegionOne"},
        "image": {"imageRef": {"name": "node"}},
        "ports": [{"network": {"id": network["id"]}}],
    });
    t.machine("m", spec).await;
    t.reason(OSM, "m", "ReferenceNotFound", &["spec.image.imageRef: there is no Image \"node\""]).await;
    t.orc_image("node").await;
    t.reason(OSM, "m", "WaitingForImage", &["is not Available"]).await;
    t.make_orc_image_available("node", &t.cloud.tiny_image().await).await;

    let machine = t.ready(OSM, "m").await;
    assert_eq!(
        machine["spec"]["providerID"],
        format!("openstack://RegionOne/{}", text(&other.cloud.only("servers").await["id"]))
    );
    t.finish(&[]).await;
    other.finish(&theirs).await;
}
