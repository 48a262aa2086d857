//! Someone else edits or deletes the parts of the API's balancer.

use crate::support::*;

/// The fields that matter of the balancer's one listener, pool, monitor and member.
async fn state(t: &Tenant) -> Value {
    let mut parts = Vec::new();
    for kind in ["loadbalancers", "listeners", "pools", "healthmonitors"] {
        parts.extend(t.cloud.list(kind).await);
    }
    for pool in t.cloud.list("pools").await {
        let members = t.cloud.request(
            reqwest::Method::GET,
            "load-balancer",
            &format!("/v2/lbaas/pools/{}/members", text(&pool["id"])),
        );
        parts.extend(items(&members.send().await.unwrap().json::<Value>().await.unwrap()["members"]).to_vec());
    }
    let keys = [
        "name",
        "provisioning_status",
        "admin_state_up",
        "lb_algorithm",
        "delay",
        "weight",
        "address",
        "allowed_cidrs",
    ];
    parts.iter().map(|part| json!([keys.map(|key| &part[key]), part["default_pool_id"].is_string()])).collect()
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn edited_and_deleted_parts_of_the_balancer_are_put_back_with_no_resync() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("drift").await);
    t.cluster("c", tenant::full()).await;
    t.control_plane_machine("m").await;
    t.ready(OSM, "m").await;
    let balancer = t.cloud.only("loadbalancers").await["id"].take();
    t.cloud.active_balancer(&balancer).await;
    let wanted = state(&t).await;
    let path = async |kind: &str| match kind {
        "member" => {
            let pool = t.cloud.only("pools").await;
            format!("/v2/lbaas/pools/{}/members/{}", text(&pool["id"]), text(&pool["members"][0]["id"]))
        }
        _ => format!("/v2/lbaas/{kind}s/{}", text(&t.cloud.only(&format!("{kind}s")).await["id"])),
    };
    let off = json!({"admin_state_up": false});
    let edits = vec![
        ("member", with(off.clone(), json!({"weight": 0}))),
        ("healthmonitor", with(off.clone(), json!({"delay": 99}))),
        ("pool", with(off.clone(), json!({"lb_algorithm": "SOURCE_IP"}))),
        ("listener", with(off.clone(), json!({"allowed_cidrs": ["127.9.0.0/16"]}))),
        ("loadbalancer", off),
    ];
    let gone = |kinds: &[&'static str]| kinds.iter().map(|kind| (*kind, Value::Null)).collect::<Vec<_>>();
    for changes in [edits, gone(&["member", "healthmonitor", "listener"]), gone(&["pool"])] {
        for (kind, fields) in changes {
            let path = path(kind).await;
            // The provider may be putting back the last one.
            until("Octavia to take it", async || {
                let request = match fields.is_null() {
                    true => t.cloud.request(reqwest::Method::DELETE, "load-balancer", &path),
                    false => t.cloud.request(reqwest::Method::PUT, "load-balancer", &path).json(&json!({kind: fields})),
                };
                request.send().await.unwrap().error_for_status()
            })
            .await;
        }
        until("the parts", async || check(state(&t).await, |now| *now == wanted)).await;
    }
    t.finish(&[]).await;
}
