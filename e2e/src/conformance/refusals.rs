//! Refusals, and the resources of Cinder and Designate.

use capo_cloud::cinder::{SNAPSHOTS, VOLUMES, Volume};
use capo_cloud::designate::{ALL_RECORD_SETS, RECORD_SETS, RecordSet, ZONES};
use capo_cloud::glance::IMAGES;
use capo_cloud::neutron::{NETWORKS, PORTS, ROUTERS, RULES, SECURITY_GROUPS, SUBNETS, TRUNKS};
use capo_cloud::nova::{KEY_PAIRS, KeyPair, SERVER_GROUPS, SERVERS};
use capo_cloud::octavia::LOAD_BALANCERS;
use capo_cloud::{Cause, Clouds, Collection, Credentials, Method, Request, Settings};

use crate::support::*;

const PUBLIC_KEY: &str = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f";

/// `name` is used by no other project.
pub async fn refuses_as_openstack(clouds_yaml: &str, name: &str) {
    let credentials = Credentials::parse(clouds_yaml.as_bytes(), "test", None, &[]).unwrap();
    let clouds = Clouds::new(Settings::default(), &prometheus::Registry::new()).unwrap();
    let client = &clouds.connect(&credentials).await.unwrap().client;
    let send = async |request: Request| client.send(&request).await.unwrap().body;
    let make = async |kind: Collection, fields| text(&send(kind.create(fields)).await[kind.singular]["id"]).to_owned();
    let refusal = async |request| client.send(&request).await.err().unwrap().cause;

    let (network, group) = (make(NETWORKS, json!({})).await, make(SECURITY_GROUPS, json!({"name": "b"})).await);
    let subnet = make(SUBNETS, json!({"network_id": network, "cidr": "10.7.0.0/24", "ip_version": 4})).await;
    let (port, router) =
        (make(PORTS, json!({"network_id": network, "security_groups": [group]})).await, make(ROUTERS, json!({})).await);
    let interface =
        |call| ROUTERS.call(Method::PUT, &[&router, call], "update").with_body(json!({"subnet_id": subnet}));
    send(interface("add_router_interface")).await;
    make(TRUNKS, json!({"port_id": port})).await;
    for request in [
        SUBNETS.delete(&subnet),
        ROUTERS.delete(&router),
        SECURITY_GROUPS.delete(&group),
        PORTS.delete(&port),
        TRUNKS.create(json!({"port_id": port})),
        RULES.create(json!({"security_group_id": group, "direction": "egress", "ethertype": "IPv4"})),
    ] {
        assert_eq!(refusal(request.clone()).await, Cause::Conflict, "{request:?}");
    }
    assert_eq!(refusal(interface("add_router_interface")).await, Cause::Refused);
    send(interface("remove_router_interface")).await;
    assert_eq!(refusal(interface("remove_router_interface")).await, Cause::NotFound);
    assert_eq!(refusal(PORTS.create(json!({"network_id": router}))).await, Cause::NotFound);

    // Each service has its own way to say that a resource is gone.
    for kind in [NETWORKS, SERVERS, SERVER_GROUPS, KEY_PAIRS, VOLUMES, SNAPSHOTS, LOAD_BALANCERS, IMAGES, ZONES] {
        assert_eq!(refusal(kind.get(&router)).await, Cause::NotFound, "{}", kind.plural);
    }

    let key = KEY_PAIRS.create(json!({"name": "a", "public_key": PUBLIC_KEY}));
    send(key.clone()).await;
    assert_eq!(refusal(key).await, Cause::Conflict);
    assert_eq!(
        client.list::<KeyPair>(&KEY_PAIRS.list()).await.unwrap(),
        [KeyPair { name: "a".into(), public_key: PUBLIC_KEY.into() }]
    );

    let made = send(VOLUMES.create(json!({"size": 1, "metadata": {"a": "b"}}))).await["volume"].take();
    let volume = async || client.get::<Volume>(VOLUMES, text(&made["id"])).await.unwrap();
    assert_eq!(made["status"], "creating");
    let available = until("the volume", async || check(volume().await.unwrap(), |it| it.status == "available")).await;
    assert_eq!(available.metadata.get("a").unwrap(), "b");
    send(VOLUMES.delete(&available.id)).await;
    until("the volume to go", async || check(volume().await, Option::is_none)).await;

    let zone = json!({"name": format!("{name}.test."), "email": format!("a@{name}.test")});
    let zone = send(ZONES.call(Method::POST, &[], "create").with_body(zone)).await;
    let (zone, host) = (text(&zone["id"]), format!("api.{name}.test."));
    let create = RECORD_SETS.call(Method::POST, &[zone, RECORD_SETS.plural], "create");
    let create = create.with_body(json!({"name": host, "type": "A", "records": ["127.0.0.1"], "description": "mark"}));
    let made = send(create.clone()).await;
    assert_has(&made, json!({"status": "PENDING", "zone_id": zone}));
    assert_eq!(refusal(create).await, Cause::Conflict);
    let sets = async || client.list::<RecordSet>(&ALL_RECORD_SETS.list().filter("name", &host)).await.unwrap();
    assert_eq!(until("the record", async || check(sets().await, |all| all[0].status == "ACTIVE")).await[0].name, host);
    send(RECORD_SETS.call(Method::DELETE, &[zone, RECORD_SETS.plural, text(&made["id"])], "delete")).await;
    until("the record to go", async || check(sets().await, Vec::is_empty)).await;
}
