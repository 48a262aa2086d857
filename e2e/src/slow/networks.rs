//! Clusters with a subnet for each zone.

use crate::support::*;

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
