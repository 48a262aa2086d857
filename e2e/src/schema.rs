//! What the API server refuses on our behalf.

use crate::support::kubernetes::{Namespace, OSMT};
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
        (OSM, json!({"providerID": "openstack:///2"}), "spec.providerID"),
    ] {
        let error = namespace.try_patch(kind, "x", json!({"spec": spec})).await.unwrap_err();
        assert!(error.contains(refusal), "{spec}: {error}");
    }
    let allowed = json!({"identityRef": {"name": "t"}, "controlPlaneEndpoint": {"port": 443}, "tags": ["t"]});
    namespace.patch(OSC, "x", json!({"spec": allowed})).await;
    let template = namespace.try_create(OSMT, "x", json!({"spec": {"template": {"spec": machine}}})).await;
    assert!(template.unwrap_err().contains("providerID"));

    let table = lab::run(&["kubectl", "get", "osc,osm,osmt", "-n", &namespace.name], "").await;
    assert!(["READY", "REASON", "ENDPOINT", "127.0.0.9", "STATE"].iter().all(|word| table.contains(word)), "{table}");
}
