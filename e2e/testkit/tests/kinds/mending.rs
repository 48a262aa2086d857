//! A load balancer that fails while its cluster runs.

use std::time::Duration;

use crate::objects::*;

fn as_a_tenant(kit: &Kit) {
    kit.set_rule(|call| call.is("PUT", "/failover").then_some(Fault::Refuse(403)));
}

/// Returns the load balancer as it was.
fn failed(spec: Value, still_answers: bool) -> (Kit, Value) {
    // The simulated cloud takes all addresses from this range.
    let spec = with(spec, json!({"managedSubnets": [{"cidr": "127.79.0.0/16"}]}));
    let kit = running(CORE, &[cluster("c", spec), control_plane_machine("m", json!({}))].concat());
    let probe = json!({"type": "RemoteConnectionProbe", "status": if still_answers { "True" } else { "False" }});
    edit(&kit, "Cluster", "c", json!({"status": {"conditions": [probe]}}));
    let before = only(&kit, "loadbalancers");
    change(&kit, "loadbalancers", &before, json!({"provisioning_status": "ERROR"}));
    (kit, before)
}

fn assert_is_back(kit: &Kit, before: &Value) {
    let now = only(kit, "loadbalancers");
    assert_eq!((&now["provisioning_status"], &now["vip_address"]), (&json!("ACTIVE"), &before["vip_address"]));
    assert_eq!((&only(kit, "floatingips")["port_id"], members(kit, &now)), (&now["vip_port_id"], vec!["m".into()]));
}

#[test]
fn a_failover_mends_it_where_that_is_allowed() {
    let (kit, before) = failed(public(), true);
    assert_survives_any_crash(CORE, kit, |_| (), |kit| assert_is_back(kit, &before));
    let (mut kit, before) = failed(public(), true);
    kit.settle();
    assert_eq!((&only(&kit, "loadbalancers")["id"], count(&kit, "PUT", "/failover")), (&before["id"], 1));
}

#[test]
fn a_tenant_gets_a_new_one_on_the_same_address() {
    // With another provider the port is Octavia's, and goes with the load balancer.
    let other = with(public(), json!({"apiServer": {"managedLoadBalancer": {"provider": "other"}}}));
    for (spec, still_answers) in [(public(), true), (other, false)] {
        let (kit, before) = failed(spec, still_answers);
        as_a_tenant(&kit);
        assert_survives_any_crash(CORE, kit, as_a_tenant, |kit| {
            assert_is_back(kit, &before);
            assert_ne!(only(kit, "loadbalancers")["id"], before["id"]);
        });
    }
}

#[test]
fn attempts_are_bounded_through_restarts_and_go_on_the_next_hour() {
    let (mut kit, before) = failed(public(), false);
    kit.world(|world| world.cloud.project("p").failing.push("loadbalancers"));
    kit.until(|kit| kit.complaints().concat().contains("after 3 rebuilds in an hour; the next is at"));
    assert_eq!((count(&kit, "POST", "/loadbalancers"), kit.events("LoadBalancerRebuilt").len()), (4, 3));
    kit.restart();
    kit.world(|world| world.cloud.project("p").failing.clear());
    kit.run_for(Duration::from_secs(1800));
    assert!(kit.writes().iter().all(|call| !call.is_to_cloud()));
    kit.until(|kit| kit.complaints().is_empty());
    kit.settle();
    assert_is_back(&kit, &before);
}

#[test]
fn one_that_still_serves_stays_while_octavia_can_build_no_other() {
    let (mut kit, before) = failed(public(), true);
    kit.world(|world| world.cloud.project("p").failing.push("loadbalancers"));
    kit.until(|kit| kit.complaints().concat().contains("The API still answers"));
    kit.until(|kit| kit.complaints().concat().contains("rebuilds in an hour"));
    kit.run_for(Duration::from_secs(120));
    assert_eq!(only(&kit, "loadbalancers")["id"], before["id"]);
}

#[test]
fn one_with_a_listener_of_the_user_s_is_not_rebuilt() {
    let (mut kit, before) = failed(public(), false);
    as_a_tenant(&kit);
    make(&kit, "listeners", json!({"name": "theirs", "loadbalancer_id": before["id"], "protocol_port": 22}));
    kit.run_for(Duration::from_secs(7200));
    assert_complains(&kit, &["LoadBalancerError", "would delete the listener theirs"]);
    assert_eq!(only(&kit, "loadbalancers")["id"], before["id"]);
}
