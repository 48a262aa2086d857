//! Regions: a project and a credential for each cluster, and the catalogue. The provider acts as the domain manager.

use base64::prelude::*;
use rcgen::{KeyPair, SigningKey};

use crate::support::cloud::Cloud;
use crate::support::kubernetes::REGION;
use crate::support::region::in_domain;
use crate::support::*;

pub const ROTATE: &str = "capo-rs.cluster.x-k8s.io/rotate-credentials";

async fn credentials(project: &Cloud) -> Vec<String> {
    let all = project.get("identity", &format!("/users/{}/application_credentials", project.user_id)).await;
    column(items(&all["application_credentials"]), "id")
}

async fn next_credential(t: &Tenant, before: &Value) -> Value {
    let id = |cluster: &Value| cluster["status"]["credentials"]["applicationCredentialID"].clone();
    t.wait(OSC, "c", "to get a new credential", |cluster| id(cluster) != id(before)).await
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_cluster_gets_its_own_project_rotates_and_leaves_nothing() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("region").await);
    t.region(json!({"namespaceSelector": null, "rotation": {"overlap": "1h"}})).await;
    t.cluster("c", t.region_identity()).await;
    t.reason(OSC, "c", "OpenStackAuthenticationFailed", &["does not admit", &t.name]).await;
    let ours = format!("{}-c-", t.name);
    assert_eq!(in_domain(&ours).await.len(), 0);

    t.ready(REGION, &t.name).await;
    t.proxy.lose_first_replies_to("/v3/");
    t.patch(
        REGION,
        &t.name,
        json!({"spec": {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": t.name}}}}),
    )
    .await;
    let first = t.ready(OSC, "c").await;
    t.proxy.heal();
    let (made, project, old_file) =
        (in_domain(&ours).await, t.project_of("c").await, t.secret("c-credentials", "clouds.yaml").await);
    assert_eq!(made.len(), 2);
    assert_eq!((text(&made[0]["id"]), text(&made[1]["id"])), (&*project.project_id, &*project.user_id));
    assert_eq!(sorted(&made[0]["tags"]), ["capo-rs", "cluster=c", &format!("namespace={}", t.name)]);
    assert_eq!(credentials(&project).await, [text(&first["status"]["credentials"]["applicationCredentialID"])]);
    project.only("networks").await;
    let refusal = t.try_patch(OSC, "c", json!({"spec": {"identityRef": {"name": "other"}}})).await.unwrap_err();
    assert!(refusal.contains("spec.identityRef.name: cannot be changed"), "{refusal}");

    // On request. The old credential works through the overlap.
    t.annotate(OSC, "c", ROTATE, "1".into()).await;
    let second = next_credential(&t, &first).await;
    assert!(Cloud::with_file(&old_file).await.is_some());
    assert_eq!(credentials(&t.project_of("c").await).await.len(), 2);

    // On a period, after the user's password was changed behind our back.
    let user = format!("/users/{}", project.user_id);
    Cloud::manager()
        .await
        .call(reqwest::Method::PATCH, "identity", &user, json!({"user": {"password": "other"}}))
        .await;
    let second_file = t.secret("c-credentials", "clouds.yaml").await;
    t.patch(REGION, &t.name, json!({"spec": {"rotation": {"period": "20s", "overlap": "2s"}}})).await;
    next_credential(&t, &second).await;
    t.patch(REGION, &t.name, json!({"spec": {"rotation": {"period": null}}})).await;
    until("the revocation", async || check(Cloud::with_file(&second_file).await.is_some(), |works| !works)).await;
    t.machine("m", json!({})).await;
    t.ready(OSM, "m").await;

    // The region outlasts its clusters, and the project whatever is in it.
    let project = t.project_of("c").await;
    let (network, _) = project.make_network("theirs", "10.9.0.0/24").await;
    t.start_deleting(REGION, &t.name).await;
    t.reason(REGION, &t.name, "InUse", &[&format!("{}/c", t.name)]).await;
    t.start_deleting(CLUSTER, "c").await;
    t.reason(OSC, "c", "DeletionBlocked", &["once it is empty", text(&network["id"])]).await;
    assert_eq!(in_domain(&ours).await.len(), 2);
    t.proxy.lose_first_replies_to("/v3/");
    project.delete("network", &format!("/v2.0/networks/{}", text(&network["id"]))).await;
    t.finish(&[]).await;
    t.wait(REGION, &t.name, "to go", Value::is_null).await;
    assert_eq!(in_domain(&t.name).await.len(), 0);
    t.wait(SECRET, "c-credentials", "to go", Value::is_null).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_tenant_cannot_talk_a_region_into_another_project() {
    let (_manager, t, manager) = (lab::share_manager().await, Tenant::new("forge").await, Cloud::manager().await);
    let fields = json!({"name": format!("{}-c-{}", t.name, "a".repeat(16)), "domain_id": manager.project_id});
    let victim = manager.post("identity", "/projects", json!({"project": fields})).await["project"].take();
    t.region(json!({})).await;
    let record = json!({"format": 1, "resources": {format!("project/{}", text(&victim["name"])): victim["id"]}});
    let annotations = json!({
        "capo-rs.cluster.x-k8s.io/owner-id": "a".repeat(16),
        "capo-rs.cluster.x-k8s.io/record": record.to_string(),
        "capo-rs.cluster.x-k8s.io/adopt": "true",
    });
    t.cluster_with("c", json!({"annotations": annotations}), t.region_identity()).await;
    t.reason(OSC, "c", "OpenStackError", &["cannot create Project", "HTTP 409"]).await;
    t.finish(&[]).await;
    assert_eq!(in_domain(text(&victim["name"])).await, std::slice::from_ref(&victim));
    manager.delete("identity", &format!("/projects/{}", text(&victim["id"]))).await;
    t.finish_region().await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn the_catalogue_is_filtered_and_only_signed_images_boot() {
    let (_manager, t, admin) = (lab::share_manager().await, Tenant::new("catalogue").await, Cloud::admin().await);
    let (key, signed) = (
        KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap(),
        format!("00000000-0000-4000-8000-{:012x}", fastrand::u32(..)),
    );
    let digest = BASE64_STANDARD.encode(key.sign(signed.as_bytes()).unwrap());
    let image =
        json!({"name": t.name, "visibility": "public", "k8s": "1.34.3", "architecture": "x86_64", "digest": digest});
    admin.upload_image(with(image.clone(), json!({"id": signed}))).await;
    let copied = admin.upload_image(image).await;

    let flavors = json!({"excludeExtraSpecs": ["pci_passthrough:alias"], "gpuDescriptors": [{"property": "resources:VGPU", "expression": r"^(\d+)$"}]});
    t.region(
        json!({"flavors": flavors, "images": {"requiredProperties": ["k8s"], "signingKey": key.public_key_pem()}}),
    )
    .await;
    let status = t.ready(REGION, &t.name).await["status"].take();
    assert_eq!(column(items(&status["flavors"]), "name"), ["diskless", "gpu-vgpu", "large", "small"]);
    assert_has(
        &status["flavors"][3],
        json!({"name": "gpu-vgpu", "cpus": 4, "memoryMiB": 8192, "diskGiB": 40, "gpus": 1}),
    );
    assert_eq!(items(&status["images"]).len(), 1);
    assert_has(&status["images"][0], json!({"id": signed, "kubernetesVersion": "v1.34.3", "architecture": "amd64"}));
    assert_has(&status, json!({"computeZones": ["az1", "az2", "az3"], "volumeZones": ["az1", "az2", "az3"]}));
    assert!(column(items(&status["externalNetworks"]), "name").contains(&"public".into()));

    for (spec, message) in [
        (json!({"images": {"signingKey": "key"}}), "spec.images.signingKey: is not a PEM block"),
        (
            json!({"flavors": {"gpuDescriptors": [{"property": "a", "expression": "b"}]}}),
            "expression: needs exactly one group",
        ),
        (json!({"rotation": {"period": "soon"}}), "spec.rotation.period: \\\"soon\\\" is not a duration"),
    ] {
        let refusal = t.try_patch(REGION, &t.name, json!({"spec": spec})).await.unwrap_err();
        assert!(refusal.contains(message), "{refusal}");
    }

    // The manager's Secret may be a clouds.yaml too.
    let auth = json!({"username": "manager", "password": cloud::PASSWORD, "domain_name": "tenants"});
    let file = json!({"clouds": {"lab-manager": {"auth": auth}, "other": {}}}).to_string();
    t.patch(SECRET, "manager", json!({"data": {"password": null}, "stringData": {"clouds.yaml": file}})).await;
    t.reason(REGION, &t.name, "OpenStackAuthenticationFailed", &["choose one of", "cloudName"]).await;
    t.patch(REGION, &t.name, json!({"spec": {"cloudName": "lab-manager"}})).await;
    t.cluster("c", t.region_identity()).await;
    t.machine("unsigned", json!({})).await;
    t.machine("copied", json!({"image": {"id": copied}})).await;
    t.machine("signed", json!({"image": {"id": signed}})).await;
    t.reason(OSM, "unsigned", "ImageNotSigned", &["is not signed by"]).await;
    t.reason(OSM, "copied", "ImageNotSigned", &["has a signature that is not by"]).await;
    t.ready(OSM, "signed").await;
    assert_eq!(t.project_of("c").await.only("servers").await["name"], "signed");
    t.finish(&[]).await;
    t.finish_region().await;
    for id in [signed, copied] {
        admin.delete("image", &format!("/v2/images/{id}")).await;
    }
}
