//! Restricted egress.

use std::collections::BTreeSet;

use crate::objects::*;

fn restricted() -> Value {
    let own = json!({"name": "own", "direction": "egress", "protocol": "tcp", "portRangeMin": 443, "portRangeMax": 443, "remoteIPPrefix": "192.0.2.0/24"});
    let groups = json!({"allowAllOutboundTraffic": false, "workerNodesSecurityGroupRules": [own]});
    let subnets = json!([{"cidr": "10.6.0.0/24", "dnsNameservers": ["192.0.2.53"]}]);
    with(public(), json!({"managedSecurityGroups": groups, "managedSubnets": subnets}))
}

fn assert_is_restricted(kit: &Kit) {
    let groups = kit.resources("security_groups");
    let role =
        |id: &Value| text(&groups.iter().find(|it| it["id"] == *id).unwrap()["name"]).rsplit('-').next().unwrap();
    let line = |rule: &Value| {
        let remote = rule["remote_ip_prefix"]
            .as_str()
            .or(rule["remote_group_id"].as_str().map(|_| role(&rule["remote_group_id"])));
        format!("{} {} {}", remote.unwrap_or("anywhere"), text(&rule["protocol"]), rule["port_range_min"])
    };
    let rules = kit.resources("security_group_rules");
    let of_workers =
        rules.iter().filter(|it| it["direction"] == "egress" && role(&it["security_group_id"]) == "worker");
    let expected = [
        "controlplane  null".into(),
        "worker  null".into(),
        "192.0.2.53 udp 53".into(),
        "192.0.2.53 tcp 53".into(),
        "169.254.169.254 tcp 80".into(),
        "192.0.2.0/24 tcp 443".into(),
        format!("{} tcp 6443", text(&only(kit, "floatingips")["floating_ip_address"])),
        format!("{} tcp 6443", text(&only(kit, "loadbalancers")["vip_address"])),
    ];
    assert_eq!(BTreeSet::from_iter(of_workers.map(line)), expected.into());
    assert!(rules.iter().all(|it| it["direction"] != "egress" || !line(it).starts_with("anywhere")));
}

standing_checks!(|| Scenario {
    kinds: &[capo_kinds::cluster::setup],
    given: namespace,
    objects: cluster("c", restricted()),
    verify: assert_is_restricted,
});

#[test]
fn a_running_cluster_is_restricted_and_a_lost_status_takes_no_rule_away() {
    let mut kit = running(CORE, &cluster("c", public()));
    edit(&kit, "OpenStackCluster", "c", json!({"spec": restricted()}));
    kit.settle();
    assert_is_restricted(&kit);
    let mut restored = Kit::resume(CORE, &kit.snapshot().restored());
    restored.settle();
    assert!(restored.complaints().is_empty() && restored.writes().iter().all(|call| !call.is_to_cloud()));
}
