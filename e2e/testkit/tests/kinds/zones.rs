//! A load balancer in each zone.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::objects::*;

fn named(balancer: Value) -> Value {
    with(public(), json!({"apiServer": {"dns": {"name": "api.lab.test", "ttl": 5}, "managedLoadBalancer": balancer}}))
}

fn zones(all: &[&str]) -> Value {
    json!({"availabilityZoneSubnets": Value::from_iter(all.iter().map(|zone| json!({"availabilityZone": zone})))})
}

fn set(kit: &Kit, balancer: Value) {
    edit(kit, "OpenStackCluster", "c", json!({"spec": {"apiServer": {"managedLoadBalancer": balancer}}}));
}

fn joined(name: &str, zone: &str) -> Vec<Value> {
    let mut objects = control_plane_machine(name, json!({}));
    objects[1] =
        with(objects[1].take(), json!({"spec": {"failureDomain": zone}, "status": {"nodeRef": {"name": name}}}));
    objects
}

fn running_with(spec: Value) -> Kit {
    let mut kit = Kit::new(CORE);
    with_zone(&mut kit);
    kit.apply(&[cluster("c", spec), joined("one", "az1"), joined("two", "az2")].concat());
    kit.settle();
    assert_eq!(kit.complaints(), [""; 0]);
    kit
}

fn in_zone(kit: &Kit, zone: &str) -> Value {
    kit.resources("loadbalancers").into_iter().find(|it| it["availability_zone"] == zone).unwrap_or_default()
}

/// The load balancers that the name leads to.
fn published(kit: &Kit) -> Vec<Value> {
    let (floating, all) = (kit.resources("floatingips"), kit.resources("loadbalancers"));
    let behind = |address: &Value| {
        let port = &floating.iter().find(|it| it["floating_ip_address"] == *address).unwrap()["port_id"];
        all.iter().find(|it| it["vip_port_id"] == *port).cloned().unwrap_or_default()
    };
    items(&only(kit, "recordsets")["records"]).iter().map(behind).collect()
}

fn published_zones(kit: &Kit) -> Vec<String> {
    Vec::from_iter(BTreeSet::from_iter(published(kit).iter().map(|it| text(&it["availability_zone"]).to_owned())))
}

fn assert_each_serves_its_own(kit: &Kit) {
    assert_eq!(["az1", "az2"].map(|zone| members(kit, &in_zone(kit, zone))), [["one"], ["two"]]);
    assert_eq!(published_zones(kit), ["az1", "az2"]);
    assert_eq!(["loadbalancers", "floatingips"].map(|plural| kit.resources(plural).len()), [2, 2]);
}

mod from_the_start {
    use super::*;

    standing_checks!(|| Scenario {
        kinds: &[capo_kinds::cluster::setup],
        given: with_zone,
        objects: cluster(
            "c",
            with(
                named(zones(&["az1", "az2"])),
                json!({"managedSecurityGroups": null, "managedSubnets": [{"cidr": "10.6.0.0/24"}, {"cidr": "10.6.1.0/24", "failureDomain": "az2"}]})
            )
        ),
        verify: |kit| {
            assert_eq!(published_zones(kit), ["az1", "az2"]);
            assert_eq!(in_zone(kit, "az2")["name"], "k8s-clusterapi-cluster-n-c-az2-kubeapi");
            let subnet = kit.resources("subnets").into_iter().find(|it| it["cidr"] == "10.6.1.0/24").unwrap();
            assert_eq!(in_zone(kit, "az2")["vip_subnet_id"], subnet["id"]);
        },
    });
}

#[test]
fn members_stay_in_their_zone_unless_asked_otherwise_or_it_has_no_load_balancer() {
    let mut kit = running_with(named(zones(&["az1", "az2"])));
    assert_each_serves_its_own(&kit);
    set(&kit, json!({"allowCrossAZLoadBalancerMembers": true}));
    kit.settle();
    assert_eq!(members(&kit, &in_zone(&kit, "az1")), ["one", "two"]);
    set(&kit, json!({"allowCrossAZLoadBalancerMembers": null}));
    kit.settle();
    assert_each_serves_its_own(&kit);
    set(&kit, zones(&["az1"]));
    kit.settle();
    assert_eq!(members(&kit, &only(&kit, "loadbalancers")), ["one", "two"]);
    assert_eq!((published_zones(&kit), kit.resources("floatingips").len()), (vec!["az1".into()], 1));
}

#[test]
fn a_running_cluster_gains_zones_and_its_name_always_leads_to_a_member() {
    let mut kit = running_with(named(json!({})));
    let (servers, start) = (kit.resources("servers"), kit.snapshot());
    set(&kit, zones(&["az1", "az2"]));
    for step in kit.settle_in_steps() {
        let then = Kit::resume(CORE, &step);
        assert!(published(&then).iter().all(|it| !members(&then, it).is_empty()), "{:#?}", published(&then));
    }
    let kit = Kit::resume(CORE, &start);
    set(&kit, zones(&["az1", "az2"]));
    assert_survives_any_crash(
        CORE,
        kit,
        |_| (),
        |kit| {
            assert_each_serves_its_own(kit);
            assert_eq!(kit.resources("servers"), servers);
        },
    );
}

#[test]
fn the_name_leaves_a_zone_that_is_lost_and_a_new_machine_does_not_wait_for_it() {
    let mut kit = running_with(named(with(zones(&["az1", "az2"]), json!({"allowCrossAZLoadBalancerMembers": true}))));
    kit.world(|world| world.cloud.project("p").failing.push("loadbalancers"));
    change(&kit, "loadbalancers", &in_zone(&kit, "az1"), json!({"provisioning_status": "ERROR"}));
    kit.until(|kit| kit.complaints().concat().contains("rebuilds in an hour"));
    assert_eq!(published_zones(&kit), ["az2"]);
    kit.apply(&joined("three", "az2"));
    assert!(kit.until(|kit| is_ready(kit, "OpenStackMachine", "three")) < Duration::from_secs(60));
    kit.world(|world| world.cloud.project("p").failing.clear());
    kit.until(|kit| kit.complaints().is_empty() && published_zones(kit) == ["az1", "az2"]);
}

#[test]
fn the_name_leaves_a_zone_whose_machine_has_stopped() {
    let mut kit = running_with(named(zones(&["az1", "az2"])));
    let server = kit.resources("servers").into_iter().find(|it| it["name"] == "one").unwrap();
    change(&kit, "servers", &server, json!({"status": "SHUTOFF"}));
    kit.until(|kit| published_zones(kit) == ["az2"]);
}

#[test]
fn behind_a_name_of_the_user_s_the_single_one_serves_until_the_user_deletes_it() {
    let mut kit =
        running_with(with(public(), json!({"controlPlaneEndpoint": {"host": "api.example.com", "port": 6443}})));
    let single = only(&kit, "loadbalancers");
    set(&kit, zones(&["az1", "az2"]));
    kit.run_for(Duration::from_secs(3600));
    assert_eq!((kit.resources("loadbalancers").len(), members(&kit, &single).len()), (3, 2));
    assert_reports(&kit, "Kept", "take its address out of the endpoint's name");
    kit.world(|world| world.cloud.project("p").model.delete("loadbalancers", text(&single["id"])));
    kit.until(|kit| kit.resources("floatingips").len() == 2);
    kit.settle();
    assert_eq!((kit.resources("loadbalancers").len(), kit.resources("ports").len()), (2, 5));
}

#[test]
fn what_cannot_work_is_refused_before_anything_is_made() {
    let ipv6 = with(public(), json!({"managedSubnets": [{"cidr": "fd00::/64"}]}));
    for (spec, words) in [
        (named(zones(&["az1", "az9"])), "availabilityZoneSubnets[1].availabilityZone: Octavia has no zone \"az9\""),
        (
            with(named(zones(&["az1", "az2"])), json!({"apiServer": {"dns": null}})),
            "availabilityZoneSubnets: needs a name",
        ),
        (ipv6, "spec.apiServer.enableFloatingIP: must be false"),
    ] {
        let mut kit = Kit::new(CORE);
        with_zone(&mut kit);
        let before = inventory(&kit);
        kit.apply(&cluster("c", spec));
        kit.settle();
        assert_complains(&kit, &[words]);
        assert_holds(&kit, &before);
    }
}
