//! A fault at every write of a cluster that has everything, and faults that take long to play out.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::support::*;

async fn create_everything(t: &Tenant) {
    let bastion = json!({"spec": {"flavor": {"filter": {"name": "tiny"}}, "image": {"filter": {"name": "tiny"}}}});
    t.cluster("c", with(tenant::full(), json!({"bastion": bastion, "managedSSHKey": {}}))).await;
    let spec = json!({"rootVolume": {"sizeGiB": 1}, "trunk": true, "managedServerGroup": {}, "tags": ["a"]});
    t.machine_with("m", json!({"cluster.x-k8s.io/control-plane": ""}), json!({}), spec).await;
}

async fn assert_nothing_twice(t: &Tenant) {
    t.ready(OSM, "m").await;
    t.ready(OSC, "c").await;
    let listing = t.cloud.listing().await;
    let count = |kind: &str| listing.iter().filter(|line| line.split(' ').next() == Some(kind)).count();
    let kinds = ["networks", "subnets", "routers", "loadbalancers", "listeners", "server_groups", "trunks", "volumes"];
    assert_eq!(kinds.map(count), [1; 8], "{listing:#?}");
    assert_eq!(["floatingips", "servers", "security_groups", "ports"].map(count), [2, 2, 3, 4], "{listing:#?}");
    assert_eq!((t.cloud.key_pairs().await.len(), t.cloud.members(&t.cloud.only("pools").await).await.len()), (1, 1));
}

async fn delete_everything(t: &Tenant) {
    // By itself, so that it has to leave the load balancer.
    t.delete(MACHINE, "m").await;
    t.finish(&[]).await;
    assert_eq!(t.cloud.key_pairs().await.len(), 0);
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn every_write_loses_its_reply() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("lossy").await);
    t.proxy.lose_first_replies();
    create_everything(&t).await;
    assert_nothing_twice(&t).await;
    delete_everything(&t).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn an_address_that_cannot_be_attached_is_allocated_once_and_a_soft_deleted_server_is_purged() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("purge").await);
    t.cluster("c", json!({"enableExternalNetwork": true, "apiServer": {}})).await;
    t.proxy.set_rule(|call| {
        (call.method == "PUT" && call.path.contains("/floatingips/")).then(|| {
            Fault::Refuse(
                404,
                json!({"NeutronError": {"type": "ExternalGatewayForFloatingIPNotFound", "message": "no route"}}),
            )
        })
    });
    t.control_plane_machine("m").await;
    let attempts = || t.proxy.writes().iter().filter(|line| line.starts_with("PUT /v2.0/floatingips/")).count();
    until("three attempts", async || check(attempts(), |count| *count >= 3)).await;
    t.cloud.only("floatingips").await;

    // As with deferred deletion: a delete only changes the state that Nova shows.
    let deleted = Arc::new(AtomicBool::new(false));
    t.proxy.set_rule(move |call| {
        let linger = |body: &mut Value| {
            *body = serde_json::from_str(&body.to_string().replace("\"ACTIVE\"", "\"SOFT_DELETED\"")).unwrap()
        };
        if call.method == "DELETE" && call.path.contains("/servers/") {
            deleted.store(true, Ordering::Relaxed);
            return Some(Fault::Refuse(202, Value::Null));
        }
        (deleted.load(Ordering::Relaxed) && call.path.contains("/servers/")).then_some(Fault::Edit(linger))
    });
    let server = t.ready(OSM, "m").await["status"]["instanceID"].take();
    t.start_deleting(MACHINE, "m").await;
    t.reason(OSM, "m", "Deleting", &[]).await;
    t.cloud
        .post("compute", &format!("/servers/{}/metadata", text(&server)), json!({"metadata": {"a": "change"}}))
        .await;
    t.finish(&[]).await;
    assert!(t.proxy.calls().iter().any(|call| call.body.get("forceDelete").is_some()));
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_revoked_application_credential_loses_nothing_and_a_new_one_resumes() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("revoked").await);
    let path = format!("/users/{}/application_credentials", t.cloud.user_id);
    let issue = async |name: &str| {
        let made = t.cloud.post("identity", &path, json!({"application_credential": {"name": name}})).await;
        let (id, secret) = (&made["application_credential"]["id"], &made["application_credential"]["secret"]);
        let auth = json!({"auth_url": t.proxy.reroute(&cloud::auth_url()), "application_credential_id": id, "application_credential_secret": secret});
        let file = json!({"clouds": {"test": {"auth_type": "v3applicationcredential", "auth": auth}}});
        t.patch(SECRET, "cloud", json!({"stringData": {"clouds.yaml": file.to_string()}})).await;
        id.clone()
    };
    let first = issue("first").await;
    t.cluster("c", json!({})).await;
    t.machine("m", json!({})).await;
    t.ready(OSM, "m").await;
    let before = t.cloud.listing().await;
    t.cloud.delete("identity", &format!("{path}/{}", text(&first))).await;
    // The services would go on taking the token from their caches for a while.
    t.proxy.set_rule(|call| (!call.is("POST", "/auth/tokens")).then_some(Fault::Refuse(401, Value::Null)));
    let blind = t.reason(OSM, "m", "OpenStackAuthenticationFailed", &["HTTP 404"]).await;
    assert_eq!(condition(&blind, "Ready")["status"], "Unknown");
    t.proxy.heal();
    issue("second").await;
    t.ready(OSM, "m").await;
    assert_eq!(t.cloud.listing().await, before);
    t.finish(&[]).await;
}
