//! Endpoints without a load balancer, and names for them.

use crate::support::*;

async fn records(t: &Tenant, name: &str) -> Vec<Value> {
    items(&t.cloud.get("dns", &format!("/v2/recordsets?name={name}.")).await["recordsets"]).to_vec()
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_virtual_ip_is_reserved_and_only_the_control_plane_may_take_it() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("vip").await);
    t.proxy.lose_first_replies();
    t.cluster("c", json!({"enableExternalNetwork": true, "apiServer": {"virtualIP": {}}})).await;
    t.control_plane_machine("first").await;
    t.machine("worker", json!({})).await;
    for name in ["first", "worker"] {
        t.ready(OSM, name).await;
    }
    t.proxy.heal();
    let (port, floating, cluster) =
        (t.cloud.named("ports", "-kubeapi-vip").await, t.cloud.only("floatingips").await, t.ready(OSC, "c").await);
    let (address, outside) = (&port["fixed_ips"][0]["ip_address"], &floating["floating_ip_address"]);
    assert_eq!((&floating["port_id"], &cluster["spec"]["controlPlaneEndpoint"]["host"]), (&port["id"], outside));
    assert_eq!(
        cluster["status"]["virtualIP"],
        json!({"portID": port["id"], "address": address, "floatingIP": outside})
    );
    assert_eq!(
        column(items(&t.cloud.named("ports", "first-0").await["allowed_address_pairs"]), "ip_address"),
        [text(address)]
    );
    assert_eq!(t.cloud.named("ports", "worker-0").await["allowed_address_pairs"], json!([]));
    assert_eq!(t.get(kubernetes::v1beta1(OSC), "c").await["spec"]["apiServerVirtualIP"], json!({"enabled": true}));

    t.proxy.forget_calls();
    t.rebuild_status(OSC, "c").await;
    t.rebuild_status(OSM, "first").await;
    assert_eq!(t.proxy.writes(), [""; 0]);
    t.finish(&[]).await;
}

/// The cluster has no control plane, so Cluster API never dials the name.
#[tokio::test]
#[ignore = "needs the lab"]
async fn a_name_holds_a_placeholder_and_then_the_address() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("dns").await);
    let (outer, inner) = (format!("{}.localhost", t.name), format!("k8s.{}.localhost", t.name));
    let name = format!("api.{inner}");
    let dns = json!({"name": name, "placeholder": "127.0.0.99"});
    t.cluster("c", json!({"enableExternalNetwork": true, "apiServer": {"virtualIP": {}, "dns": dns}})).await;
    t.reason(OSC, "c", "ReferenceNotFound", &["spec.apiServer.dns: the project has no zone"]).await;
    assert_eq!(t.cloud.listing().await.len(), 0);

    t.annotate(OSC, "c", PAUSED, "".into()).await;
    t.paused(OSC, "c").await;
    let mut zones = Vec::new();
    for zone in [outer, inner] {
        zones
            .push(t.cloud.post("dns", "/v2/zones", json!({"name": format!("{zone}."), "email": "dns@lab.test"})).await);
    }
    let sets = format!("/v2/zones/{}/recordsets", text(&zones[1]["id"]));
    let stranger =
        t.cloud.post("dns", &sets, json!({"name": format!("{name}."), "type": "A", "records": ["127.0.0.5"]})).await;
    t.annotate(OSC, "c", PAUSED, Value::Null).await;
    t.reason(OSC, "c", "NotOwned", &[text(&stranger["id"])]).await;

    let quota = json!({"NeutronError": {"message": "Quota exceeded"}});
    t.proxy.set_rule(move |call| match call {
        _ if call.is("POST", "/floatingips") => Some(Fault::Refuse(409, quota.clone())),
        _ => call.is("POST", "/recordsets").then_some(Fault::LoseReply),
    });
    t.cloud.delete("dns", &format!("{sets}/{}", text(&stranger["id"]))).await;
    t.reason(OSC, "c", "QuotaExceeded", &[]).await;
    assert_has(&records(&t, &name).await[0], json!({"records": ["127.0.0.99"], "ttl": 10, "zone_id": zones[1]["id"]}));

    t.proxy.heal();
    assert_eq!(t.ready(OSC, "c").await["spec"]["controlPlaneEndpoint"], json!({"host": name, "port": 6443}));
    let (found, floating) = (records(&t, &name).await, t.cloud.only("floatingips").await);
    assert_eq!(found.len(), 1);
    assert_has(&found[0], json!({"records": [floating["floating_ip_address"]], "ttl": 60, "status": "ACTIVE"}));
    t.finish(&[]).await;
    assert_eq!(records(&t, &name).await.len(), 0);
}
