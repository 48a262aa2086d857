//! Networks, routers, security groups and the kinds of endpoint.

use crate::support::*;

fn rule_lines(group: &Value) -> Vec<String> {
    let line = |rule: &Value| {
        let field = |key: &str| rule[key].to_string().replace('"', "");
        let remote = if rule["remote_group_id"].is_null() { field("remote_ip_prefix") } else { "group".into() };
        format!("{} {} {} {remote}", field("direction"), field("protocol"), field("port_range_min"))
    };
    let mut lines: Vec<String> = items(&group["security_group_rules"]).iter().map(line).collect();
    lines.sort();
    lines
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_managed_subnet_and_rules_follow_the_spec() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("rules").await);
    let pools = json!([{"start": "10.6.0.50", "end": "10.6.0.60"}]);
    let subnet = |dns: &str| json!([{"cidr": "10.6.0.0/24", "dnsNameservers": [dns], "allocationPools": pools}]);
    let rule = |name: &str, fields| with(json!({"name": name, "direction": "ingress"}), fields);
    // To Neutron, the first two are one rule, and the third is a built-in one.
    let groups = json!({
        "clusterNodesSecurityGroupRules": [
            rule("a", json!({"protocol": "UDP", "portRangeMin": 1, "portRangeMax": 65535, "remoteIPPrefix": "0.0.0.0/0"})),
            rule("b", json!({"protocol": "17"})),
        ],
        "controlPlaneNodesSecurityGroupRules": [
            rule("c", json!({"protocol": "6", "portRangeMin": 6443, "portRangeMax": 6443})),
            rule("d", json!({"protocol": "icmp", "etherType": "IPv6", "remoteIPPrefix": "fd00::1"})),
        ],
        "workerNodesSecurityGroupRules": [rule("e", json!({"protocol": "4", "remoteManagedGroups": ["controlplane"]}))],
    });
    t.cluster("c", json!({"managedSubnets": subnet("127.0.0.53"), "managedSecurityGroups": groups})).await;
    let cluster = t.ready(OSC, "c").await;
    assert_eq!(cluster["spec"]["controlPlaneEndpoint"], json!({"host": "127.0.0.9", "port": 6443}));
    assert_eq!(t.cloud.only("subnets").await["allocation_pools"], pools);
    assert_eq!(t.cloud.list("routers").await.len(), 0);
    let expected = [
        "egress null null null",
        "egress null null null",
        "ingress ipv6-icmp null fd00::1/128",
        "ingress tcp 10250 group",
        "ingress tcp 10250 group",
        "ingress tcp 2379 group",
        "ingress tcp 6443 null",
        "ingress udp null 0.0.0.0/0",
    ];
    assert_eq!(rule_lines(&t.cloud.named("security_groups", "-controlplane").await), expected);
    assert!(rule_lines(&t.cloud.named("security_groups", "-worker").await).contains(&"ingress 4 null group".into()));
    t.proxy.forget_calls();
    t.rebuild_status(OSC, "c").await;
    assert_eq!(t.proxy.writes(), [""; 0]);

    let groups = json!({"allowAllInClusterTraffic": true, "clusterNodesSecurityGroupRules": null, "controlPlaneNodesSecurityGroupRules": null});
    t.patch(OSC, "c", json!({"spec": {"managedSubnets": subnet("127.0.0.54"), "managedSecurityGroups": groups}})).await;
    t.ready(OSC, "c").await;
    assert_eq!(t.cloud.only("subnets").await["dns_nameservers"], json!(["127.0.0.54"]));
    let expected =
        [&expected[..2], &["ingress null null group", "ingress null null group", "ingress tcp 6443 null"]].concat();
    assert_eq!(rule_lines(&t.cloud.named("security_groups", "-controlplane").await), expected);
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn an_existing_network_with_a_private_balancer_is_left_as_it_was() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("existing").await);
    let (network, _) = t.cloud.make_network("theirs", "127.80.1.0/24").await;
    let fields = json!({"name": "chosen", "network_id": network["id"], "cidr": "127.80.2.0/24", "ip_version": 4, "enable_dhcp": false});
    let chosen = t.cloud.make("subnet", fields).await;
    let theirs = t.cloud.listing().await;

    let api = json!({"managedLoadBalancer": {}, "enableFloatingIP": false, "fixedIP": "127.80.2.40"});
    t.cluster(
        "c",
        json!({"managedSubnets": null, "subnets": [{"filter": {"name": "chosen"}}], "apiServer": api, "tags": ["t"]}),
    )
    .await;
    t.machine("m", json!({})).await;
    let cluster = t.ready(OSC, "c").await;
    assert_eq!(
        (&cluster["spec"]["controlPlaneEndpoint"]["host"], &cluster["status"]["network"]["id"]),
        (&api["fixedIP"], &network["id"])
    );
    let balancer = t.cloud.only("loadbalancers").await;
    assert_eq!((&balancer["vip_address"], &balancer["tags"]), (&api["fixedIP"], &json!(["t"])));
    t.ready(OSM, "m").await;
    assert_eq!(column(items(&t.cloud.named("ports", "m-0").await["fixed_ips"]), "subnet_id"), [text(&chosen["id"])]);
    assert_eq!(t.cloud.only("networks").await["tags"], json!([]));
    t.finish(&theirs).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn the_user_s_router_and_floating_ip_are_used_and_kept() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("given").await);
    let public = t.cloud.public_network().await;
    let router =
        t.cloud.make("router", json!({"name": "theirs", "external_gateway_info": {"network_id": public}})).await;
    let address =
        t.cloud.make("floatingip", json!({"floating_network_id": public})).await["floating_ip_address"].take();
    let theirs = t.cloud.listing().await;

    let spec = json!({
        "enableExternalNetwork": true,
        "externalNetwork": {"filter": {"name": "public"}},
        "router": {"filter": {"name": "theirs"}},
        "apiServer": {"floatingIP": address},
    });
    t.cluster("c", spec).await;
    t.control_plane_machine("m").await;
    let cluster = t.ready(OSC, "c").await;
    assert_eq!(
        (&cluster["spec"]["controlPlaneEndpoint"]["host"], &cluster["status"]["router"]["id"]),
        (&address, &router["id"])
    );
    let external = json!({"type": "ExternalIP", "address": address});
    t.wait(OSM, "m", "to get the address", |machine| items(&machine["status"]["addresses"]).contains(&external)).await;
    let floating = t.cloud.only("floatingips").await;
    assert_eq!(
        (&floating["port_id"], &floating["description"]),
        (&t.cloud.named("ports", "m-0").await["id"], &json!(""))
    );
    t.finish(&theirs).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn subnets_are_carved_by_zone_beside_an_ipv6_one() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("zoned").await);
    let mut subnets =
        vec![json!({"failureDomain": "az1"}), json!({"failureDomain": "az2"}), json!({"cidr": "fd00:6::/64"})];
    t.cluster("c", json!({"networkCIDR": "10.8.0.0/16", "managedSubnets": subnets, "managedSecurityGroups": {}})).await;
    let domains = t.ready(OSC, "c").await["status"]["failureDomains"].take();
    assert_eq!(
        items(&domains).iter().filter(|zone| zone["controlPlane"] == true).count(),
        3,
        "the IPv6 subnet serves az3"
    );
    assert_eq!(column(&t.cloud.list("subnets").await, "cidr"), ["10.8.0.0/19", "10.8.32.0/19", "fd00:6::/64"]);
    assert_eq!(
        t.cloud.list("ports").await.iter().filter(|port| port["device_owner"] == "network:router_interface").count(),
        3
    );
    let rules = t.cloud.named("security_groups", "-worker").await["security_group_rules"].take();
    for (family, range) in [("IPv4", "10.8.32.0/19"), ("IPv6", "fd00:6::/64")] {
        assert!(items(&rules).iter().any(|rule| rule["ethertype"] == family && rule["remote_ip_prefix"] == range));
    }

    // A new subnet is carved around the earlier ones, and none of those can change.
    subnets.push(json!({"failureDomain": "az3"}));
    t.patch(OSC, "c", json!({"spec": {"managedSubnets": subnets}})).await;
    t.ready(OSC, "c").await;
    for (edit, message) in
        [(&subnets[1..], "cannot be changed"), (&[&subnets[..], &subnets[..1]].concat(), "already serves it")]
    {
        let refusal = t.try_patch(OSC, "c", json!({"spec": {"managedSubnets": edit}})).await.unwrap_err();
        assert!(refusal.contains(message), "{refusal}");
    }
    for (zone, range) in [("az2", "10.8.32.0/19"), ("az3", "10.8.64.0/19")] {
        t.machine_with(zone, json!({}), json!({"failureDomain": zone}), json!({})).await;
        t.ready(OSM, zone).await;
        let (all, port) = (t.cloud.list("subnets").await, t.cloud.named("ports", &format!("{zone}-0")).await);
        let of = |fixed: &Value| all.iter().find(|subnet| subnet["id"] == fixed["subnet_id"]).unwrap().clone();
        assert_eq!(
            column(&items(&port["fixed_ips"]).iter().map(of).collect::<Vec<_>>(), "cidr"),
            [range, "fd00:6::/64"]
        );
    }
    t.finish(&[]).await;
}
