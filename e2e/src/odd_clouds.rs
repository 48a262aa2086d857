//! Clouds that are built differently, or talk nonsense.

use crate::support::*;

fn reshape_catalog(body: &mut Value) {
    let catalog = body["token"]["catalog"].as_array_mut().unwrap();
    catalog.retain(|service| service["type"] != "load-balancer" && service["type"] != "volumev3");
    for service in catalog.iter_mut() {
        let (kind, endpoints) = (text(&service["type"]).to_owned(), service["endpoints"].as_array_mut().unwrap());
        for endpoint in endpoints {
            let url = text(&endpoint["url"]);
            endpoint["url"] = match kind.as_str() {
                "network" => format!("{url}/v2.0/"),
                "compute" => url.replace("/v2.1", "/"),
                _ => format!("{url}/"),
            }
            .into();
        }
        if kind == "block-storage" {
            service["type"] = "volumev3".into();
        }
    }
    catalog.insert(0, json!({"type": "compute", "endpoints": []}));
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_private_ca_other_urls_short_pages_and_missing_parts_change_nothing() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("odd").await);
    let authority = t.proxy.use_tls().await;
    t.patch(SECRET, "cloud", t.credentials(json!({}))).await;
    t.proxy.set_rule(|call| {
        let hide_tags = |body: &mut Value| {
            body["extensions"].as_array_mut().unwrap().retain(|it| it["alias"] != "standard-attr-tag")
        };
        let distribute = |body: &mut Value| {
            *body = serde_json::from_str(&body.to_string().replace("router_interface", "router_interface_distributed"))
                .unwrap()
        };
        let lists = ["/flavors/detail", "/servers/detail", "/volumes/detail", "/images", "/ports", "/security-groups"];
        match () {
            () if call.is("POST", "/auth/tokens") => Some(Fault::Edit(reshape_catalog)),
            () if call.is("GET", "/extensions") => Some(Fault::Edit(hide_tags)),
            () if call.path.contains("device_id=") => Some(Fault::Edit(distribute)),
            () => lists.iter().any(|list| call.is("GET", list)).then_some(Fault::Page),
        }
    });
    t.cluster("c", json!({"enableExternalNetwork": true, "managedSecurityGroups": {}, "tags": ["a"]})).await;
    t.reason(OSC, "c", "OpenStackUnavailable", &["UnknownIssuer"]).await;
    t.patch(SECRET, "cloud", json!({"stringData": {"cacert": authority}})).await;
    t.machine("m", json!({"rootVolume": {"sizeGiB": 1}})).await;
    t.ready(OSM, "m").await;
    t.event("TagsUnsupported", "").await;
    t.rebuild_status(OSC, "c").await;

    // The cluster's own object goes first, and has to wait for the machine.
    t.start_deleting(OSC, "c").await;
    t.reason(OSC, "c", "WaitingForMachines", &[]).await;
    t.finish(&[]).await;
    assert_eq!([t.proxy.count("PUT", "/add_router_interface"), t.proxy.count("PUT", "/tags")], [1, 0]);
    assert!(t.proxy.calls().iter().any(|call| call.path.contains("marker=")));
    assert!(t.proxy.calls().iter().all(|call| !call.path.contains("lbaas") && !call.is("GET", "/auth/tokens")));
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn nonsense_from_a_cloud_or_in_an_object_stops_only_its_own_cluster() {
    let (_manager, t, other) = (lab::share_manager().await, Tenant::new("endless").await, Tenant::new("beside").await);
    t.proxy.set_rule(|call| call.is("GET", "/networks").then_some(Fault::Endless));
    t.cluster("c", json!({})).await;
    t.reason(OSC, "c", "OpenStackUnavailable", &["it is over 32 MiB"]).await;
    let malformed = |body: &mut Value| body["networks"] = json!([{"id": 7}]);
    t.proxy.set_rule(move |call| call.is("GET", "/networks").then_some(Fault::Edit(malformed)));
    t.reason(OSC, "c", "OpenStackUnavailable", &["`networks` that cannot be read"]).await;

    // The schema takes this time, and our types do not.
    let repair = json!({"machine": "m", "action": "Start", "cause": "", "time": "9999-12-31T23:59:59Z"});
    let metadata = json!({"annotations": {"cluster.x-k8s.io/managed-by": "test"}});
    t.cluster_with("unreadable", metadata, json!({})).await;
    let health = json!({"health": {"state": "", "unhealthyMachines": 0, "repairs": [repair]}});
    t.patch_status(OSC, "unreadable", health).await;
    let is_logged =
        |log: &String| log.lines().any(|line| line.contains("cannot read the OpenStack") && line.contains(&t.name));
    until("the complaint", async || check(is_logged(&lab::log("capo")), |logged| *logged)).await;

    other.cluster("c", json!({})).await;
    other.ready(OSC, "c").await;
    other.finish(&[]).await;
    t.proxy.heal();
    t.finish(&[]).await;
}
