//! Shared identities, a machine's own credentials, and images by reference.

use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn clouds_yaml_as_people_have_it_logs_in() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("forms").await);
    let users = cloud::Cloud::admin().await.get("identity", &format!("/users?name={}", t.user)).await;
    let path = format!("/users/{}/application_credentials", text(&users["users"][0]["id"]));
    let made = t.cloud.post("identity", &path, json!({"application_credential": {"name": "app"}})).await;
    let [id, secret] = ["id", "secret"].map(|key| made["application_credential"][key].to_string());
    let (url, project, name) = (cloud::auth_url(), &t.cloud.project_id, &t.user);
    let user = format!("username: {name}, password: {}", tenant::PASSWORD);
    let forms = [
        format!(
            "auth: {{auth_url: '{url}', {user}, project_id: {project}, project_name: {name}, user_domain_name: Default}}, interface: public"
        ),
        format!(
            "auth: {{auth_url: '{url}', application_credential_id: {id}, application_credential_secret: {secret}, project_id: {project}}}, auth_type: v3applicationcredential, identity_api_version: 3"
        ),
        format!(
            "auth: {{auth_url: '{url}/', application_credential_name: app, application_credential_secret: {secret}, username: {name}, user_domain_id: default}}, endpoint_type: internal, verify: false"
        ),
        format!(
            "auth: {{auth_url: '{}', {user}, tenant_name: {name}, domain_name: Default, domain_id: default}}, cacert: /etc/ca.pem, regions: [{{name: RegionOne}}]",
            url.trim_end_matches("v3")
        ),
    ];
    for (index, form) in forms.iter().enumerate() {
        let (name, file) = (format!("form{index}"), format!("\u{feff}clouds:\r\n  c: {{{form}}}\r\n"));
        t.create(SECRET, &name, json!({"stringData": {"clouds.yaml": file, "cacert": ""}})).await;
        let spec = json!({"identityRef": {"name": name, "cloudName": "c"}, "managedSubnets": null, "network": {"filter": {"name": "none"}}});
        t.cluster(&name, spec).await;
    }
    for index in 0..forms.len() {
        // Only Neutron's answer leads to this.
        t.reason(OSC, &format!("form{index}"), "ReferenceNotFound", &["no network matches"]).await;
    }
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_cluster_identity_serves_only_the_namespaces_that_it_selects() {
    let (_manager, owner) = (lab::share_manager().await, Tenant::new("identity").await);
    let t = owner.in_same_project("borrower").await;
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

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_secret_stays_until_its_last_user_is_gone_even_when_the_namespace_goes() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("held").await);
    let is_held = |secret: &Value| secret["metadata"]["finalizers"] == json!(["capo-rs.cluster.x-k8s.io/credentials"]);
    t.cluster("c", json!({})).await;
    t.machine("m", json!({})).await;
    let server = t.ready(OSM, "m").await["status"]["instanceID"].take();
    t.wait(SECRET, "cloud", "to be held", is_held).await;

    t.create(SECRET, "next", t.credentials(json!({}))).await;
    t.patch(OSC, "c", json!({"spec": {"identityRef": {"name": "next"}}})).await;
    t.delete(SECRET, "cloud").await;
    t.wait(SECRET, "next", "to be held", is_held).await;
    assert_eq!(t.rebuild_status(OSM, "m").await["status"]["instanceID"], server);

    lab::run(&["kubectl", "delete", "namespace", &t.name, "--timeout=10m"], "").await;
    assert_eq!(t.cloud.listing().await, [""; 0]);
}
