//! The load balancer's options, the bastion, and the settings of the managed network and router.

use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn the_load_balancer_and_the_bastion_follow_the_spec() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("options").await);
    let balancer = json!({
        "additionalPorts": [22623],
        "allowedCIDRs": ["192.0.2.7"],
        "monitor": {"delay": 7},
        "provider": "amphora",
        "flavor": "small",
        "availabilityZone": "az1",
    });
    let server = |flavor| json!({"flavor": {"filter": {"name": flavor}}, "image": {"filter": {"name": "tiny"}}});
    let bastion = json!({"availabilityZone": "az2", "spec": server("tiny")});
    t.cluster("c", with(tenant::full(), json!({"apiServer": {"managedLoadBalancer": balancer}, "bastion": bastion})))
        .await;
    let allowed = async || {
        column(
            &t.cloud
                .list("listeners")
                .await
                .iter()
                .map(|it| json!({"it": sorted(&it["allowed_cidrs"]).join(" ")}))
                .collect::<Vec<_>>(),
            "it",
        )
    };
    let status = t.ready(OSC, "c").await["status"].take();
    let own = [&status["bastion"]["ip"], &status["bastion"]["floatingIP"], &status["router"]["ips"][0]]
        .map(|ip| format!("{}/32", text(ip)));
    let expected = sorted(&json!([own[0], own[1], own[2], "10.6.0.0/24", "192.0.2.7/32"])).join(" ");
    assert_eq!(allowed().await, [expected.clone(), expected]);
    let made = t.cloud.only("loadbalancers").await;
    assert!(made["flavor_id"].is_string() && made["availability_zone"] == "az1", "{made}");
    assert_has(&t.cloud.named("healthmonitors", "-22623").await, json!({"delay": 7, "timeout": 5}));
    let (group, port) =
        (t.cloud.named("security_groups", "-bastion").await, t.cloud.named("ports", "c-bastion-0").await);
    assert_eq!(
        (&port["security_groups"], &t.cloud.only("servers").await["OS-EXT-AZ:availability_zone"]),
        (&json!([group["id"]]), &json!("az2"))
    );
    let rules = t.cloud.named("security_groups", "-controlplane").await["security_group_rules"].take();
    assert!(items(&rules).iter().any(|rule| rule["port_range_min"] == 22 && rule["remote_group_id"] == group["id"]));
    assert!(items(&rules).iter().any(|rule| rule["port_range_min"] == 22623));

    // A new flavor replaces the bastion, which keeps its address.
    let edited = json!({"additionalPorts": [8132], "allowedCIDRs": null, "monitor": {"delay": 9}});
    t.patch(
        OSC,
        "c",
        json!({"spec": {"apiServer": {"managedLoadBalancer": edited}, "bastion": {"spec": server("small")}}}),
    )
    .await;
    t.control_plane_machine("m").await;
    let replaced = t.ready(OSC, "c").await["status"]["bastion"].take();
    assert!(
        replaced["id"] != status["bastion"]["id"] && replaced["floatingIP"] == status["bastion"]["floatingIP"],
        "{replaced}"
    );
    let addresses = t.cloud.list("floatingips").await;
    assert!(
        addresses
            .iter()
            .any(|it| it["floating_ip_address"] == replaced["floatingIP"] && it["fixed_ip_address"] == replaced["ip"])
    );
    t.ready(OSM, "m").await;
    until("the balancer's parts", async || {
        let ports = |names: Vec<String>| {
            names.iter().map(|name| name.rsplit('-').next().unwrap().to_owned()).collect::<Vec<_>>()
        };
        let delays: Vec<Value> =
            t.cloud.list("healthmonitors").await.iter().map(|monitor| monitor["delay"].clone()).collect();
        let state = json!([ports(column(&t.cloud.list("pools").await, "name")), allowed().await, delays]);
        check(state, |state| *state == json!([["6443", "8132"], ["", ""], [9, 9]]))
    })
    .await;
    assert_eq!(t.cloud.members(&t.cloud.named("pools", "-8132").await).await[0]["protocol_port"], 8132);

    t.patch(OSC, "c", json!({"spec": {"bastion": {"enabled": false}}})).await;
    assert_eq!(t.ready(OSC, "c").await["status"].get("bastion"), None);
    assert!(!t.cloud.listing().await.iter().any(|line| line.contains("bastion")));
    t.cloud.only("floatingips").await;
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn the_network_s_settings_and_a_load_balancer_on_its_own_network() {
    // A router's external addresses are for administrators.
    let (_manager, t) = (lab::share_manager().await, Tenant::with_roles("settings", &["admin"]).await);
    let (_, subnet) = t.cloud.make_network(&t.name, "127.80.3.0/24").await;
    let theirs = t.cloud.listing().await;
    let address = format!("127.78.3.{}", fastrand::u8(10..250));
    let balancer = json!({"network": {"filter": {"name": t.name}}, "subnets": [{"id": subnet["id"]}]});
    let spec = json!({
        "apiServer": {"managedLoadBalancer": balancer, "enableFloatingIP": false},
        "managedNetwork": {"mtu": 1300, "enablePortSecurity": false},
        "managedRouter": {"externalIPs": [{"subnet": {"filter": {"name": "public-b"}}, "fixedIP": address}]},
        "primarySubnet": {"filter": {"cidr": "10.6.0.0/24"}},
    });
    t.cluster("c", with(tenant::full(), spec)).await;
    // An administrator sees other tests' images of the same name.
    let image = json!({"image": {"id": t.cloud.tiny_image().await}});
    t.machine_with("m", json!({"cluster.x-k8s.io/control-plane": ""}), json!({}), image).await;
    t.ready(OSM, "m").await;
    assert_has(&t.cloud.named("networks", "-c").await, json!({"mtu": 1300, "port_security_enabled": false}));
    assert_eq!(
        column(items(&t.cloud.only("routers").await["external_gateway_info"]["external_fixed_ips"]), "ip_address"),
        [address]
    );
    assert_eq!(t.cloud.only("loadbalancers").await["vip_subnet_id"], subnet["id"]);
    let member = t.cloud.members(&t.cloud.only("pools").await).await.remove(0);
    assert_eq!(member["subnet_id"], t.cloud.named("subnets", "-c").await["id"]);
    t.finish(&theirs).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_failed_load_balancer_is_failed_over_by_whoever_may_ask_for_that() {
    let (_manager, t) = (lab::share_manager().await, Tenant::with_roles("failover", &["admin"]).await);
    t.cluster("c", tenant::full()).await;
    t.ready(OSC, "c").await;
    let before = t.cloud.only("loadbalancers").await;
    lab::fail_load_balancer(&before).await;
    t.reason(OSC, "c", "LoadBalancerError", &["is in ERROR"]).await;
    t.event("SuccessfulFailoverLoadBalancer", "failover LoadBalancer").await;
    t.ready(OSC, "c").await;
    let same = json!({"id": before["id"], "vip_address": before["vip_address"], "provisioning_status": "ACTIVE"});
    assert_has(&t.cloud.only("loadbalancers").await, same);
    t.finish(&[]).await;
}
