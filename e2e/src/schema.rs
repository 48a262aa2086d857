//! What the API server refuses on our behalf.

use crate::support::kubernetes::{Namespace, OSMT, v1beta1};
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn edits_that_could_not_take_effect_are_refused_by_field() {
    let (_manager, namespace) = (lab::share_manager().await, Namespace::new("schema").await);
    let cluster = json!({
        "identityRef": {"name": "s", "cloudName": "c"},
        "managedSubnets": [{"cidr": "10.6.0.0/24"}],
        "managedSecurityGroups": {},
        "controlPlaneEndpoint": {"host": "127.0.0.9"},
    });
    let machine = json!({"flavor": {"id": "1"}, "image": {"filter": {"name": "i"}}, "providerID": "openstack:///1"});
    let created = namespace.create(OSC, "x", json!({"spec": cluster})).await;
    assert_eq!(created["spec"]["identityRef"]["type"], "Secret");
    namespace.create(OSM, "x", json!({"spec": machine})).await;

    for (kind, spec, refusal) in [
        (OSC, json!({"identityRef": {"region": "R"}}), "region cannot be changed"),
        (OSC, json!({"managedSubnets": [{"cidr": "10.7.0.0/24"}]}), "spec.managedSubnets"),
        (OSC, json!({"managedSecurityGroups": null}), "spec.managedSecurityGroups"),
        (OSC, json!({"controlPlaneEndpoint": {"host": "127.0.0.8"}}), "spec.controlPlaneEndpoint"),
        (OSC, json!({"enableExternalNetwork": false}), "apiServer.enableFloatingIP must be false"),
        (OSC, json!({"router": {}}), "spec.router"),
        (OSM, json!({"flavor": {"id": "2"}}), "spec.flavor"),
        (OSM, json!({"configDrive": true}), "spec.configDrive: cannot be changed"),
    ] {
        let error = namespace.try_patch(kind, "x", json!({"spec": spec})).await.unwrap_err();
        assert!(error.contains(refusal), "{spec}: {error}");
    }
    let allowed = json!({"identityRef": {"name": "t"}, "controlPlaneEndpoint": {"port": 443}, "tags": ["t"]});
    namespace.patch(OSC, "x", json!({"spec": allowed})).await;
    let template = namespace.try_create(OSMT, "x", json!({"spec": {"template": {"spec": machine}}})).await;
    assert!(template.unwrap_err().contains("providerID"));

    let metadata = json!({"labels": {"a": "b"}, "annotations": {"c": "d"}});
    let template = json!({"metadata": metadata, "spec": with(machine, json!({"providerID": null}))});
    let stored = namespace.create(OSMT, "x", json!({"spec": {"template": template}})).await;
    assert_eq!(stored["spec"]["template"]["metadata"], metadata);

    let table = lab::run(&["kubectl", "get", "osc,osm,osmt", "-n", &namespace.name], "").await;
    assert!(["READY", "REASON", "ENDPOINT", "127.0.0.9", "STATE"].iter().all(|word| table.contains(word)), "{table}");
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn v1beta1_is_served_validated_and_stored_without_loss() {
    let (_manager, namespace) = (lab::share_manager().await, Namespace::new("v1beta1").await);
    let spec = json!({"flavor": "name", "flavorID": "id", "image": {"filter": {"name": "i"}}, "ports": [{"disablePortSecurity": true}]});
    namespace.create(v1beta1(OSM), "x", json!({"spec": spec})).await;
    let new = namespace.patch(OSM, "x", json!({"metadata": {"labels": {"seen": "yes"}}})).await;
    assert_has(&new["spec"], json!({"flavor": {"id": "id"}, "ports": [{"enablePortSecurity": false}]}));
    let old = namespace.get(v1beta1(OSM), "x").await;
    assert_eq!(old["spec"], spec);
    // The webhook's answer leaves them out.
    assert!(
        items(&old["metadata"]["managedFields"]).iter().any(|it| it["fieldsV1"]["f:spec"]["f:flavorID"].is_object())
    );
    let refusal = namespace.try_patch(v1beta1(OSM), "x", json!({"spec": {"flavorID": "other"}})).await.unwrap_err();
    assert!(refusal.contains("spec.flavor.id: cannot be changed"), "{refusal}");
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn every_template_of_capo_s_applies() {
    let Some(fixtures) = lab::capo_fixtures() else { return };
    let (_manager, t) = (lab::share_manager().await, Tenant::new("fixtures").await);
    t.orc_image("installs-the-crd").await;
    let public = format!("OPENSTACK_EXTERNAL_NETWORK_ID={}", text(&t.cloud.public_network().await));
    let mut applied = 0;
    for folder in ["templates", "templates-v0.14"] {
        let class =
            t.template(&[&public], &["--from", &format!("{fixtures}/{folder}/clusterclass-dev-test.yaml")]).await;
        lab::run(&["kubectl", "apply", "-f", "-"], &class).await;
        for file in std::fs::read_dir(format!("{fixtures}/{folder}")).unwrap() {
            let path = file.unwrap().path();
            let manifests =
                t.template(&[&public, "FLATCAR_IMAGE_NAME=tiny"], &["--from", path.to_str().unwrap()]).await;
            lab::run(&["kubectl", "apply", "--dry-run=server", "--validate=strict", "-f", "-"], &manifests).await;
            applied += 1;
        }
        lab::run(&["kubectl", "delete", "--ignore-not-found", "-f", "-"], &class).await;
    }
    assert!(applied >= 18, "only {applied} templates");
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn the_examples_are_accepted_without_a_warning() {
    let (_manager, namespace) = (lab::share_manager().await, kubernetes::Namespace::new("examples").await);
    let apply =
        ["kubectl", "apply", "--dry-run=server", "--warnings-as-errors", "-n", &namespace.name, "-f", "examples"];
    assert!(lab::run(&apply, "").await.lines().count() >= 8);
}
