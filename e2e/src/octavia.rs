//! Clouds in which Octavia has to make the load balancer's port: the `ovn` provider, and settings that rule ours out.

use std::process::Stdio;

use tokio::process::{Child, Command};

use crate::support::kubernetes::v1beta1;
use crate::support::*;

/// The real Octavia API with other settings, on the lab's database.
struct Octavia {
    port: u16,
    _process: Child,
}

impl Octavia {
    async fn start(settings: &str) -> Self {
        let address = lab::free_address();
        let port = address.rsplit(':').next().unwrap();
        let file = lab::state(&format!("tmp/octavia-{port}.conf"));
        std::fs::write(&file, settings).unwrap();
        let log = std::fs::File::create(lab::state(&format!("log/octavia-{port}.log"))).unwrap();
        let mut command = Command::new(lab::root().join("hack/lab"));
        command.args(["octavia", port]).arg(file).stdout(Stdio::null()).stderr(log).kill_on_drop(true);
        let mut process = command.spawn().unwrap();
        until("another Octavia", async || {
            assert_eq!(process.try_wait().unwrap(), None, "see log/octavia-{port}.log");
            lab::fetch(&address, "/").await.ok_or(())
        })
        .await;
        Self { port: port.parse().unwrap(), _process: process }
    }

    fn serve(&self, t: &Tenant) {
        let port = self.port;
        t.proxy.set_rule(move |call| call.path.contains("/lbaas/").then_some(Fault::Divert(port)));
    }
}

/// The load balancer's port. It must be the only one for the address.
async fn vip_port(t: &Tenant) -> (Value, Value) {
    let (balancer, mut ports) = (t.cloud.only("loadbalancers").await, t.cloud.list("ports").await);
    ports.retain(|port| ["-vip", "octavia-lb-"].iter().any(|part| text(&port["name"]).contains(part)));
    assert_eq!(column(&ports, "id"), [text(&balancer["vip_port_id"])]);
    (balancer, ports.remove(0))
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn where_ovn_is_the_default_it_makes_the_port_and_the_group_does_the_allow_list_s_work() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("ovn").await);
    let settings = "[api_settings]\nenabled_provider_drivers = amphora:a,ovn:o\ndefault_provider_driver = ovn\n";
    let octavia = Octavia::start(settings).await;
    octavia.serve(&t);
    let api = json!({"fixedIP": "10.6.0.10", "managedLoadBalancer": {"allowedCIDRs": ["127.5.0.0/16"]}});
    t.cluster("c", with(tenant::full(), json!({"apiServer": api}))).await;
    let status = t.ready(OSC, "c").await["status"].take();
    let (balancer, port) = vip_port(&t).await;
    assert_has(&balancer, json!({"provider": "ovn", "vip_address": "10.6.0.10"}));
    // The provider follows the floating IPs of ports with such a name only.
    assert_eq!(text(&port["name"]), format!("ovn-lb-vip-{}", text(&balancer["id"])));
    assert_eq!(t.cloud.only("floatingips").await["port_id"], port["id"]);
    assert_eq!(t.proxy.count("POST", "/loadbalancers"), 1);

    let (listener, pool) = (t.cloud.only("listeners").await, t.cloud.only("pools").await);
    assert_has(&listener, json!({"default_pool_id": pool["id"], "allowed_cidrs": null}));
    let monitor = t.cloud.only("healthmonitors").await;
    assert_has(&pool, json!({"lb_algorithm": "SOURCE_IP_PORT", "healthmonitor_id": monitor["id"]}));
    let mut rules = items(&t.cloud.named("security_groups", "-controlplane").await["security_group_rules"]).to_vec();
    rules.retain(|rule| rule["port_range_min"] == 6443 && rule["remote_group_id"].is_null());
    let router = format!("{}/32", text(&status["router"]["ips"][0]));
    assert_eq!(column(&rules, "remote_ip_prefix"), ["10.6.0.0/24", "127.5.0.0/16", &router]);

    t.control_plane_machine("m").await;
    t.ready(OSM, "m").await;
    assert_eq!(t.cloud.members(&pool).await.len(), 1);
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn where_our_port_is_ruled_out_it_gives_up_its_address_to_octavia_s() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("no-port").await);
    let octavia = Octavia::start("[networking]\nallow_vip_port_id = False\nallow_vip_subnet_id = False\n").await;
    octavia.serve(&t);
    let api = json!({"fixedIP": "10.6.0.10", "managedLoadBalancer": {}});
    t.cluster("c", with(tenant::full(), json!({"apiServer": api}))).await;
    t.ready(OSC, "c").await;
    let (balancer, port) = vip_port(&t).await;
    assert_eq!((text(&balancer["vip_address"]), &text(&port["name"])[..11]), ("10.6.0.10", "octavia-lb-"));
    assert_eq!(t.cloud.only("floatingips").await["port_id"], port["id"]);
    assert_eq!(t.cloud.only("pools").await["healthmonitor_id"], t.cloud.only("healthmonitors").await["id"]);
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_load_balancer_comes_up_on_an_external_network_whether_or_not_its_subnets_show() {
    let _manager = lab::share_manager().await;
    let case = async |hides_subnets: bool| {
        let t = Tenant::new("outside").await;
        let public = t.cloud.public_network().await;
        let listing = format!("subnets?network_id={}", text(&public));
        t.proxy.set_rule(move |call| {
            (hides_subnets && call.path.contains(&listing)).then(|| Fault::Refuse(200, json!({"subnets": []})))
        });
        let spec = json!({
            "identityRef": {"name": "cloud", "cloudName": "test"},
            "managedSubnets": [{"cidr": "10.6.0.0/24"}],
            "disableAPIServerFloatingIP": true,
            "apiServerLoadBalancer": {"enabled": true, "network": {"filter": {"name": "public"}}},
        });
        t.create(v1beta1(OSC), "c", json!({"spec": spec})).await;
        let reference = json!({"apiGroup": OSC.0, "kind": OSC.2, "name": "c"});
        t.create(CLUSTER, "c", json!({"spec": {"infrastructureRef": reference}})).await;
        let endpoint = t.ready(OSC, "c").await["spec"]["controlPlaneEndpoint"]["host"].take();
        assert_has(&vip_port(&t).await.0, json!({"vip_network_id": public, "vip_address": endpoint}));
        t.finish(&[]).await;
    };
    futures::join!(case(false), case(true));
}
