//! Servers, their ports, and what becomes of them.

use base64::prelude::*;

use crate::support::cloud::Cloud;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn every_field_reaches_the_server_and_its_ports() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("fields").await);
    t.cluster("c", json!({"tags": ["cluster"], "managedSecurityGroups": {}})).await;
    let (_, subnet) = t.cloud.make_network("extra", "10.8.0.0/24").await;
    let own = t.cloud.make("security_group", json!({"name": "own"})).await;
    let shared = t.cloud.make("security_group", json!({"name": "shared"})).await;
    let mut theirs = t.cloud.listing().await;
    theirs.retain(|line| !line.contains("k8s-"));
    let second = json!({
        "nameSuffix": "data",
        "fixedIPs": [{"subnet": {"filter": {"cidr": "10.8.0.0/24"}}, "ipAddress": "10.8.0.77"}],
        "securityGroups": [{"id": own["id"]}],
        "tags": ["port"],
    });
    let spec = json!({
        "ports": [{}, second],
        "securityGroups": [{"filter": {"name": "shared"}}],
        "tags": ["machine"],
        "serverMetadata": [{"key": "role", "value": "\"quoted\" $(text)"}],
        "configDrive": true,
    });
    t.machine_with("m.1", json!({}), json!({"failureDomain": "az3"}), spec).await;
    let machine = t.ready(OSM, "m.1").await;

    let id = t.cloud.only("servers").await["id"].take();
    let server = Cloud::admin().await.get("compute", &format!("/servers/{}", text(&id))).await["server"].take();
    assert_eq!(machine["spec"]["providerID"], format!("openstack:///{}", text(&id)));
    assert_eq!((&machine["status"]["instanceID"], &machine["status"]["instanceState"]), (&id, &json!("ACTIVE")));
    assert_eq!(server["OS-EXT-AZ:availability_zone"], "az3");
    assert_eq!(server["OS-EXT-SRV-ATTR:user_data"], BASE64_STANDARD.encode(tenant::USER_DATA));
    assert_eq!((&server["tags"], &server["config_drive"]), (&json!(["cluster", "machine"]), &json!("True")));
    assert_eq!(server["metadata"]["role"], "\"quoted\" $(text)");

    let (first, second) = (t.cloud.named("ports", "m.1-0").await, t.cloud.named("ports", "m.1-data").await);
    let worker = t.cloud.named("security_groups", "-worker").await;
    assert_eq!(sorted(&first["security_groups"]), sorted(&json!([worker["id"], shared["id"]])));
    assert_eq!(sorted(&second["security_groups"]), sorted(&json!([own["id"], shared["id"]])));
    assert_eq!(second["fixed_ips"], json!([{"subnet_id": subnet["id"], "ip_address": "10.8.0.77"}]));
    assert_eq!(sorted(&second["tags"]), ["cluster", "machine", "port"]);
    let address = |kind, address: &Value| json!({"type": kind, "address": address});
    let expected = [
        address("InternalIP", &json!("10.8.0.77")),
        address("InternalIP", &first["fixed_ips"][0]["ip_address"]),
        address("InternalDNS", &json!("m.1")),
    ];
    assert_eq!(machine["status"]["addresses"], json!(expected));

    // A change of tags reaches what exists, and leaves other people's tags alone.
    t.cloud.put("compute", &format!("/servers/{}/tags/theirs", text(&id)), Value::Null).await;
    t.cloud.put("network", &format!("/v2.0/ports/{}/tags/theirs", text(&first["id"])), Value::Null).await;
    t.patch(OSC, "c", json!({"spec": {"tags": ["new"]}})).await;
    until("the tags", async || {
        let tags = [
            t.cloud.only("servers").await,
            t.cloud.named("ports", "m.1-0").await,
            t.cloud.named("networks", "-c").await,
        ];
        let tags = tags.map(|resource| sorted(&resource["tags"]).join(","));
        check(tags, |tags| *tags == ["machine,new,theirs", "machine,new,theirs", "new"])
    })
    .await;
    t.finish(&theirs).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_failed_build_shows_its_fault_and_is_tried_again() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("fault").await);
    t.cluster("c", json!({})).await;
    t.machine("m", json!({"serverMetadata": [{"key": "lab-build-fail", "value": "the disk is on fire"}]})).await;
    t.machine("big", json!({"flavor": {"filter": {"name": "unschedulable"}}})).await;
    t.reason(OSM, "big", "InstanceStateError", &["No valid host was found"]).await;
    t.delete(MACHINE, "big").await;
    let failed = t.reason(OSM, "m", "InstanceStateError", &["the disk is on fire"]).await;
    assert_eq!((&failed["spec"]["providerID"], &failed["status"]["initialization"]), (&Value::Null, &Value::Null));

    let first = &failed["status"]["instanceID"];
    let again = t.wait(OSM, "m", "to be built again", |machine| machine["status"]["instanceID"] != *first).await;
    assert_eq!(t.cloud.only("servers").await["id"], again["status"]["instanceID"]);
    t.cloud.only("ports").await;
    let events = t.list(kubernetes::EVENT).await;
    assert!(
        events.iter().any(|event| event["type"] == "Warning" && text(&event["note"]).contains("the disk is on fire"))
    );
    assert!(events.iter().any(|event| event["reason"] == "SuccessfulCreateServer"));
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn one_observer_sees_every_server_change() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("observe").await);
    let began = std::time::Instant::now();
    t.cluster("c", json!({})).await;
    let mut paths = Vec::new();
    for name in ["stopped", "deleted"] {
        t.machine(name, json!({})).await;
    }
    for name in ["stopped", "deleted"] {
        paths.push(format!("/servers/{}", text(&t.ready(OSM, name).await["status"]["instanceID"])));
    }
    t.cloud.post("compute", &format!("{}/action", paths[0]), json!({"os-stop": null})).await;
    t.cloud.delete("compute", &paths[1]).await;
    let stopped = t.reason(OSM, "stopped", "InstanceNotReady", &["is SHUTOFF"]).await;
    assert_eq!(stopped["status"]["initialization"]["provisioned"], true);
    t.reason(OSM, "deleted", "InstanceDeleted", &["was deleted outside Cluster API"]).await;
    t.cloud.post("compute", &format!("{}/action", paths[0]), json!({"os-start": null})).await;
    t.ready(OSM, "stopped").await;

    assert_eq!(t.proxy.count("POST", "/servers"), 2, "a server that ran is never replaced");
    assert_eq!(t.proxy.count("POST", "/auth/tokens"), 1);
    let mut reads = t.proxy.calls();
    reads.retain(|call| call.method == "GET" && call.path.contains("/servers") && !call.path.contains("changes-since"));
    let (whole, single): (Vec<_>, Vec<_>) = reads.iter().partition(|call| call.is("GET", "/servers/detail"));
    assert!(
        whole.len() as u64 <= 1 + began.elapsed().as_secs() / 30,
        "a whole list in each quiet interval: {whole:#?}"
    );
    assert!(
        single.len() <= 1 && single.iter().all(|call| call.is("GET", &paths[1])),
        "only what a list left out: {single:#?}"
    );
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_control_plane_machine_is_ready_only_once_its_member_is_active() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("member").await);
    t.cluster("c", with(tenant::full(), json!({"apiServer": {"managedLoadBalancer": {}, "port": 8443}}))).await;
    t.proxy.set_rule(|call| {
        let stuck = |body: &mut Value| {
            for member in body["members"].as_array_mut().into_iter().flatten() {
                member["provisioning_status"] = "PENDING_CREATE".into();
            }
        };
        call.is("GET", "/members").then_some(Fault::Edit(stuck))
    });
    for name in ["a", "b"] {
        t.control_plane_machine(name).await;
    }
    for name in ["a", "b"] {
        let waiting = t.reason(OSM, name, "WaitingForLoadBalancer", &["Member", "is PENDING_CREATE"]).await;
        assert_eq!(
            (&condition(&waiting, "InstanceReady")["status"], &waiting["status"]["initialization"]),
            (&json!("True"), &Value::Null)
        );
    }
    t.proxy.heal();
    t.ready(OSM, "a").await;
    let address = t.ready(OSM, "b").await["status"]["addresses"][0]["address"].take();

    t.delete(MACHINE, "a").await;
    let members = t.cloud.members(&t.cloud.only("pools").await).await;
    assert_eq!(column(&members, "address"), [text(&address)]);
    assert_eq!(
        (&members[0]["protocol_port"], &t.cloud.only("listeners").await["protocol_port"]),
        (&json!(8443), &json!(8443))
    );
    assert_eq!((t.proxy.count("POST", "/loadbalancers"), t.proxy.count("POST", "/listeners")), (1, 0));
    assert_eq!(t.proxy.count("POST", "/security-group-rules"), 2, "one bulk create for each group");
    t.finish(&[]).await;
}
