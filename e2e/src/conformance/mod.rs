//! Holds the testkit's cloud and API server to the lab: the provider's clients must see the same in both.

mod domain;
mod kubernetes;
mod refusals;

use std::time::Duration;

use capo_cloud::neutron::{NETWORKS, Network, PORTS, Port, ROUTERS, RULES, SECURITY_GROUPS, SUBNETS, SecurityGroup};
use capo_cloud::nova::{FLAVORS, Flavor, SERVERS, Server};
use capo_cloud::octavia::{LISTENERS, LOAD_BALANCERS, Listener, LoadBalancer, POOLS, Pool};
use capo_cloud::{Cause, Clouds, Collection, Credentials, Instant, Method, Settings, glance};

use self::domain::manages_a_domain;
use self::kubernetes::behaves_as_kubernetes;
use self::refusals::refuses_as_openstack;
use crate::support::simulator::{Pace, Simulator};
use crate::support::*;

async fn behaves_as_openstack(clouds_yaml: &str) {
    let credentials = Credentials::parse(clouds_yaml.as_bytes(), "test", None, &[]).unwrap();
    let project =
        Clouds::new(Settings::default(), &prometheus::Registry::new()).unwrap().connect(&credentials).await.unwrap();
    let client = &project.client;
    let make = async |kind: Collection, fields| {
        text(&client.send(&kind.create(fields)).await.unwrap().body[kind.singular]["id"]).to_owned()
    };
    let refusal = async |request| client.send(&request).await.err().unwrap().cause;

    let network = make(NETWORKS, json!({"name": "a", "description": "mark"})).await;
    assert_eq!(client.get::<Network>(NETWORKS, &network).await.unwrap().unwrap().description, "mark");
    let external: Vec<Network> = client.list(&NETWORKS.list().filter("router:external", true)).await.unwrap();
    assert!(external.iter().any(|it| it.name == "public") && external.iter().all(|it| it.id != network));
    let subnet = make(SUBNETS, json!({"network_id": network, "cidr": "10.6.0.0/16", "ip_version": 4})).await;
    let on_subnet = json!({"name": "a", "network_id": network, "fixed_ips": [{"subnet_id": subnet}]});
    let (port, vip, router) =
        (make(PORTS, on_subnet.clone()).await, make(PORTS, on_subnet).await, make(ROUTERS, json!({})).await);
    assert_eq!(refusal(NETWORKS.delete(&network)).await, Cause::Conflict);
    let attach =
        ROUTERS.call(Method::PUT, &[&router, "add_router_interface"], "create").with_body(json!({"subnet_id": subnet}));
    client.send(&attach).await.unwrap();
    let paged: Vec<Port> = client.list(&PORTS.list().filter("network_id", &network).filter("limit", 1)).await.unwrap();
    assert_eq!((paged.len(), paged.iter().filter(|it| it.is_router_interface() && it.is_on(&subnet)).count()), (3, 1));

    let group = make(SECURITY_GROUPS, json!({"name": "a"})).await;
    let rule = json!({"security_group_id": group, "direction": "ingress", "ethertype": "IPv4", "protocol": "tcp"});
    client.send(&RULES.call(Method::POST, &[], "create").with_body(json!({RULES.plural: [rule]}))).await.unwrap();
    assert_eq!(
        client.get::<SecurityGroup>(SECURITY_GROUPS, &group).await.unwrap().unwrap().security_group_rules.len(),
        3
    );

    let monitor =
        json!({"name": "a", "type": "TCP", "delay": 9, "timeout": 5, "max_retries": 3, "max_retries_down": 3});
    let pool = json!({"name": "a", "protocol": "TCP", "lb_algorithm": "ROUND_ROBIN", "healthmonitor": monitor});
    let listeners = json!([{"name": "a", "protocol": "TCP", "protocol_port": 1, "default_pool": pool}]);
    let made = client
        .send(&LOAD_BALANCERS.create(json!({"vip_port_id": vip, "vip_subnet_id": subnet, "listeners": listeners})))
        .await;
    let made = made.unwrap().body["loadbalancer"].take();
    assert_eq!(made["provisioning_status"], "PENDING_CREATE");
    let flavor =
        client.list::<Flavor>(&FLAVORS.list()).await.unwrap().into_iter().find(|it| it.name == "tiny").unwrap();
    let images: Vec<glance::Image> =
        client.list(&glance::IMAGES.list().filter("name", glance::literal("tiny"))).await.unwrap();
    let server = make(
        SERVERS,
        json!({"name": "a", "flavorRef": flavor.id, "imageRef": images[0].id, "networks": [{"port": port}]}),
    )
    .await;

    // Through the tables, as the controllers look.
    let (servers, balancers, balancer) =
        (project.table::<Server>(), project.table::<LoadBalancer>(), text(&made["id"]));
    let seen = async || {
        let now = Instant::now();
        (servers.get(client, now, &server).await.unwrap(), balancers.get(client, now, balancer).await.unwrap())
    };
    let are_active = |(server, balancer): &(Option<std::sync::Arc<Server>>, Option<std::sync::Arc<LoadBalancer>>)| {
        server.as_ref().unwrap().status == "ACTIVE" && balancer.as_ref().unwrap().provisioning_status == "ACTIVE"
    };
    let running = until("both to build", async || check(seen().await, are_active)).await.0.unwrap();
    let bound = client.get::<Port>(PORTS, &port).await.unwrap().unwrap();
    assert_eq!((&bound.device_id, &bound.fixed_ips[0].ip_address), (&server, &running.addresses[0][0].addr));
    let listeners: Vec<Listener> = client.list(&LISTENERS.list().filter("load_balancer_id", balancer)).await.unwrap();
    let pools: Vec<Pool> = client.list(&POOLS.list().filter("loadbalancer_id", balancer)).await.unwrap();
    assert!(listeners[0].default_pool_id.as_ref() == Some(&pools[0].id) && pools[0].healthmonitor_id.is_some());

    client.send(&SERVERS.delete(&server)).await.unwrap();
    client.send(&LOAD_BALANCERS.delete(balancer).with_query("cascade", "true")).await.unwrap();
    until("both to go", async || check(seen().await, |both| *both == (None, None))).await;
    assert_eq!(refusal(SERVERS.get(&server)).await, Cause::NotFound);
    assert!(client.get::<Port>(PORTS, &port).await.unwrap().is_some());
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn the_lab_behaves_so() {
    let t = Tenant::new("client").await;
    let file = t.credentials(json!({}))["stringData"]["clouds.yaml"].take();
    behaves_as_openstack(text(&file)).await;
    refuses_as_openstack(text(&file), &t.name).await;
    let manager = cloud::Cloud::manager().await;
    manages_a_domain(&cloud::auth_url(), &manager.project_id, &manager.user_id, &t.name).await;
    behaves_as_kubernetes(t.client(), &t.name).await;
}

#[tokio::test]
async fn the_simulator_does_too_even_when_it_throttles() {
    let pace = Pace { latency: Duration::ZERO, build_time: Duration::from_millis(300), requests_per_second: 10 };
    let cloud = Simulator::start(pace).await;
    behaves_as_openstack(&cloud.clouds_yaml("p")).await;
    assert_eq!((cloud.counts().writes, cloud.count("ports"), cloud.is_settled()), (13, 3, true));
    assert!(cloud.port_created("p", "a").is_some());
}

#[tokio::test]
async fn the_simulator_refuses_the_same() {
    let cloud = Simulator::start(Pace {
        latency: Duration::ZERO,
        build_time: Duration::from_millis(300),
        requests_per_second: 100,
    })
    .await;
    refuses_as_openstack(&cloud.clouds_yaml("p"), "p").await;
    manages_a_domain(&format!("{}/identity/v3", cloud.origin), "d", "u", "p").await;
}

#[tokio::test]
async fn the_stand_in_for_the_api_server_does_too() {
    behaves_as_kubernetes(capo_testkit::api_server_client(), "n").await;
}
