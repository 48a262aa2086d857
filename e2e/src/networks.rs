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
async fn an_existing_network_with_a_private_load_balancer_is_left_as_it_was() {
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
