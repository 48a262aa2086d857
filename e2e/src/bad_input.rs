//! Each mistake names its cause, creates nothing stray, can be deleted while broken, and mends once it is fixed.

use crate::support::cloud::Cloud;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn bad_credentials() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("login").await);
    t.delete(SECRET, "cloud").await;
    t.cluster("c", json!({})).await;
    let unreachable = t.credentials(json!({"auth_url": format!("http://{}/v3", lab::free_address())}));
    let failed = "OpenStackAuthenticationFailed";
    for (secret, reason, words) in [
        (None, failed, &["Secret cloud does not exist"][..]),
        (Some(json!({"stringData": {"clouds.yaml": "clouds: ["}})), failed, &["is not valid YAML at line 1"]),
        (Some(unreachable), "OpenStackUnavailable", &["Keystone login failed: cannot reach", "refused"]),
        (
            Some(t.credentials(json!({"password": "wrong"}))),
            failed,
            &["Keystone login failed", "HTTP 401, request id req-"],
        ),
    ] {
        match secret {
            Some(secret) if t.get(SECRET, "cloud").await.is_null() => _ = t.create(SECRET, "cloud", secret).await,
            Some(secret) => _ = t.patch(SECRET, "cloud", secret).await,
            None => {}
        }
        let broken = t.reason(OSC, "c", reason, words).await;
        assert_eq!(condition(&broken, "OpenStackAuthenticationSucceeded")["status"], "False");
        t.cluster("doomed", json!({})).await;
        t.reason(OSC, "doomed", reason, words).await;
        t.delete(CLUSTER, "doomed").await;
    }
    assert_eq!(t.cloud.listing().await, [""; 0]);

    t.patch(SECRET, "cloud", t.credentials(json!({}))).await;
    t.ready(OSC, "c").await;
    t.cloud.only("networks").await;

    // Credentials for another project must not make the network look deleted.
    let other = json!({"username": "other", "project_name": "other", "password": cloud::PASSWORD});
    t.patch(SECRET, "cloud", t.credentials(other)).await;
    let blind = t.reason(OSC, "c", failed, &["but the resources are in", &t.cloud.project_id]).await;
    assert_eq!(condition(&blind, "Ready")["status"], "Unknown");
    t.patch(SECRET, "cloud", t.credentials(json!({}))).await;
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn an_unknown_or_ambiguous_network() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("badnet").await);
    let name = "net & ?name=x";
    let spec = json!({"managedSubnets": null, "network": {"filter": {"name": name}}, "managedSecurityGroups": {}});
    t.cluster("c", spec.clone()).await;
    t.cluster("doomed", spec).await;
    t.reason(OSC, "c", "ReferenceNotFound", &["spec.network: no network matches", name]).await;

    let twin = t.cloud.make("network", json!({"name": name})).await;
    // For now it is the only match. That must not be remembered, since it led nowhere.
    t.reason(OSC, "c", "ReferenceNotFound", &["no subnet matches", text(&twin["id"])]).await;
    let second = t.cloud.make("network", json!({"name": name})).await;
    for cluster in ["c", "doomed"] {
        t.reason(
            OSC,
            cluster,
            "ReferenceAmbiguous",
            &["spec.network: 2 networks", text(&twin["id"]), text(&second["id"])],
        )
        .await;
    }
    t.delete(CLUSTER, "doomed").await;
    assert_eq!(t.proxy.writes(), [""; 0]);

    t.cloud.make("subnet", json!({"network_id": second["id"], "cidr": "10.7.0.0/24", "ip_version": 4})).await;
    t.cloud
        .put("network", &format!("/v2.0/networks/{}", text(&twin["id"])), json!({"network": {"name": "other"}}))
        .await;
    assert_eq!(t.ready(OSC, "c").await["status"]["network"]["id"], second["id"]);
    let mut theirs = t.cloud.listing().await;
    theirs.retain(|line| !line.starts_with("security_groups"));
    t.finish(&theirs).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn unknown_or_ambiguous_parts_and_oversized_user_data() {
    let (_manager, t, admin) = (lab::share_manager().await, Tenant::new("parts").await, Cloud::admin().await);
    t.cluster("c", json!({})).await;
    t.ready(OSC, "c").await;
    let (image, flavor) = ("in:odd, \"name\"", t.name.as_str());
    let mut random = fastrand::Rng::with_seed(1);
    let noise: String = std::iter::repeat_with(|| random.alphanumeric()).take(90_000).collect();
    t.patch(SECRET, "bootstrap", json!({"stringData": {"value": noise}})).await;
    t.proxy.forget_calls();

    let spec = json!({
        "image": {"filter": {"name": image}},
        "flavor": {"filter": {"name": flavor}},
        "sshKeyName": "key",
        "ports": [{"network": {"filter": {"name": "extra"}}}],
    });
    let all_at_once = [
        "spec.image: no active image matches",
        "spec.flavor: no flavor matches",
        "spec.sshKeyName: no key pair matches",
        "spec.ports[0].network: no network matches",
        "after gzip and base64, and Nova takes at most 65535",
    ];
    for name in ["m", "doomed"] {
        t.machine(name, spec.clone()).await;
        t.reason(OSM, name, "ReferenceNotFound", &all_at_once).await;
    }
    t.delete(MACHINE, "doomed").await;

    let images =
        [t.cloud.upload_image(json!({"name": image})).await, t.cloud.upload_image(json!({"name": image})).await];
    let flavor =
        admin.post("compute", "/flavors", json!({"flavor": {"name": flavor, "vcpus": 1, "ram": 512, "disk": 1}})).await;
    t.cloud.make_key_pair("key").await;
    let (network, _) = t.cloud.make_network("extra", "10.8.0.0/24").await;
    t.machine("doomed", spec).await;
    t.reason(OSM, "doomed", "ReferenceAmbiguous", &["spec.image: 2 active images", &images[0], &images[1]]).await;
    t.delete(MACHINE, "doomed").await;
    t.cloud.delete("image", &format!("/v2/images/{}", images[0])).await;
    t.reason(OSM, "m", "InvalidBootstrapData", &["bootstrap Secret bootstrap: the user data is"]).await;
    assert_eq!(t.proxy.writes(), [""; 0]);

    // Too large as it is, but not once compressed.
    t.patch(SECRET, "bootstrap", json!({"stringData": {"value": "#".repeat(90_000)}})).await;
    t.ready(OSM, "m").await;
    assert_eq!(t.cloud.only("servers").await["image"]["id"], images[1]);

    // Deletion needs none of what creation looked up.
    t.cloud.delete("image", &format!("/v2/images/{}", images[1])).await;
    admin.delete("compute", &format!("/flavors/{}", text(&flavor["flavor"]["id"]))).await;
    t.rebuild_status(OSM, "m").await;
    t.delete(MACHINE, "m").await;
    t.cloud.delete("network", &format!("/v2.0/networks/{}", text(&network["id"]))).await;
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn an_invalid_spec_asks_nothing_of_the_cloud() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("invalid").await);
    t.cluster("c", json!({"managedSubnets": [{"cidr": "10.6.0.0/24", "dnsNameservers": ["dns"]}]})).await;
    t.reason(OSC, "c", "InvalidSpec", &["spec.managedSubnets[0].dnsNameservers[0]: \"dns\" is not an IP address"])
        .await;
    assert_eq!(t.proxy.calls().len(), 0);
    t.patch(
        OSC,
        "c",
        json!({"spec": {"managedSubnets": [{"cidr": "10.6.0.0/24"}], "controlPlaneAvailabilityZones": ["az9"]}}),
    )
    .await;
    t.reason(OSC, "c", "ReferenceNotFound", &["Nova has no zone \"az9\""]).await;
    t.patch(OSC, "c", json!({"spec": {"controlPlaneAvailabilityZones": ["az2"]}})).await;
    let domain = |name, control_plane| json!({"name": name, "controlPlane": control_plane});
    let expected = json!([domain("az1", false), domain("az2", true), domain("az3", false)]);
    assert_eq!(t.ready(OSC, "c").await["status"]["failureDomains"], expected);
    t.patch(
        OSC,
        "c",
        json!({"spec": {"controlPlaneAvailabilityZones": null, "controlPlaneOmitAvailabilityZone": true}}),
    )
    .await;
    assert_eq!(t.ready(OSC, "c").await["status"]["failureDomains"][1], domain("az2", false));
    t.finish(&[]).await;
}
