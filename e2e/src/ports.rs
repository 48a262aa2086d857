//! Subports and QoS policies, in Neutron.

use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn subports_and_policies_are_made_and_only_our_subports_are_deleted() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("subports").await);
    let (admin, policy) = (cloud::Cloud::admin().await, json!({"name": t.name, "project_id": t.cloud.project_id}));
    let policy = admin.post("network", "/v2.0/qos/policies", json!({"policy": policy})).await["policy"]["id"].take();
    let (network, _) = t.cloud.make_network("storage", "10.7.0.0/24").await;
    let theirs = t.cloud.make("port", json!({"name": "theirs", "network_id": network["id"]})).await;
    let left = t.cloud.listing().await;
    t.cluster("c", json!({"managedSecurityGroups": {}})).await;

    let by_name = json!({"filter": {"name": t.name, "shared": false, "isDefault": false}});
    let subport = json!({"segmentationID": 100, "network": {"filter": {"name": "storage"}}, "qosPolicy": {"id": policy}, "enablePortSecurity": false});
    let ports = |subports| json!({"ports": [{"trunk": true, "qosPolicy": by_name, "subports": subports}]});
    let hardware = json!({"flavor": {"id": "1"}, "image": {"filter": {"name": "tiny"}}});
    for (subports, words) in [
        (json!([subport, subport]), "spec.ports[0].subports[1].segmentationID: an earlier subport has 100"),
        (json!([{"segmentationID": 4095}]), "spec.ports[0].subports[0].segmentationID"),
    ] {
        let refusal =
            t.try_create(OSM, "bad", json!({"spec": with(hardware.clone(), ports(subports))})).await.unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
    t.machine("m", ports(json!([subport, {"segmentationID": 200, "segmentationType": "vlan"}]))).await;
    t.ready(OSM, "m").await;
    let (trunk, first) = (t.cloud.only("trunks").await, t.cloud.named("ports", "m-0-100").await);
    let second = t.cloud.named("ports", "m-0-200").await;
    for (port, id) in [(&first, 100), (&second, 200)] {
        let tagged = json!({"port_id": port["id"], "segmentation_type": "vlan", "segmentation_id": id});
        assert!(items(&trunk["sub_ports"]).contains(&tagged), "{trunk}");
    }
    assert_has(&first, json!({"network_id": network["id"], "qos_policy_id": policy, "port_security_enabled": false}));
    assert_has(&t.cloud.named("ports", "m-0").await, json!({"id": trunk["port_id"], "qos_policy_id": policy}));
    assert_eq!(second["security_groups"], json!([t.cloud.named("security_groups", "-worker").await["id"]]));
    let old = t.get(kubernetes::v1beta1(OSM), "m").await;
    assert_has(&old["spec"]["ports"][0]["subports"][0], json!({"segmentationID": 100, "disablePortSecurity": true}));
    assert!(t.run(&["status", "c"]).await.contains("m-0-100"));

    let added = json!({"sub_ports": [{"port_id": theirs["id"], "segmentation_type": "vlan", "segmentation_id": 300}]});
    t.cloud.put("network", &format!("/v2.0/trunks/{}/add_subports", text(&trunk["id"])), added).await;
    t.finish(&left).await;
}
