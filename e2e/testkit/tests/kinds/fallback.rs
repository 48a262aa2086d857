use std::time::Duration;

use crate::objects::*;

const LABEL: &str = "capo-rs.node.cluster.x-k8s.io";

fn fill(kit: &Kit, full: &[&'static str]) {
    kit.world(|world| world.cloud.project("p").full = full.into());
}

fn in_zone(mut objects: Vec<Value>) -> Vec<Value> {
    objects[1]["spec"]["failureDomain"] = "az1".into();
    objects
}

fn choices() -> Value {
    json!({"fallback": {"flavors": [{"filter": {"name": "tiny"}}], "zones": ["az2"]}})
}

fn placement(kit: &Kit, name: &str) -> Value {
    let labels = stored(kit, "Machine", name)["metadata"]["labels"].take();
    ["flavor", "zone", "fallback"].iter().map(|key| labels[format!("{LABEL}/{key}")].clone()).collect()
}

standing_checks!(|| {
    let subnets =
        json!([{"cidr": "10.6.0.0/24", "failureDomain": "az1"}, {"cidr": "10.6.1.0/24", "failureDomain": "az2"}]);
    let volume =
        json!({"rootVolume": {"sizeGiB": 1, "availabilityZone": {"from": "Machine"}}, "fallback": {"zones": ["az2"]}});
    Scenario {
        kinds: CORE,
        given: |kit| {
            namespace(kit);
            fill(kit, &["az1"]);
        },
        objects: [cluster("c", json!({"managedSubnets": subnets})), in_zone(machine("m", volume))].concat(),
        verify: |kit| {
            assert_eq!(placement(kit, "m"), json!(["small", "az2", "true"]));
            assert_eq!(
                [&only(kit, "servers")["availability_zone"], &only(kit, "volumes")["availability_zone"]],
                ["az2"; 2]
            );
            let second = kit.resources("subnets").into_iter().find(|it| it["cidr"] == "10.6.1.0/24").unwrap();
            let ports = kit.resources("ports").into_iter().filter(|it| it["name"] == "m-0");
            assert_eq!(
                Value::from_iter(ports.map(|it| it["fixed_ips"][0]["subnet_id"].clone())),
                json!([second["id"]])
            );
        },
    }
});

#[test]
fn the_next_flavor_is_tried_within_seconds_and_siblings_skip_the_first_for_a_while() {
    let mut kit = running(CORE, &cluster("c", json!({})));
    fill(&kit, &["small"]);
    kit.apply(&in_zone(machine("a", choices())));
    // Each of the two builds takes 8 s.
    assert!(kit.until(|kit| is_ready(kit, "OpenStackMachine", "a")) < Duration::from_secs(30));
    assert_reports(&kit, "Fallback", "no host for flavor small in zone az1, so flavor tiny in zone az1 is tried");
    fill(&kit, &[]);
    for (name, expected) in [("b", json!(["tiny", "az1", "true"])), ("c", json!(["small", "az1", "false"]))] {
        kit.apply(&in_zone(machine(name, choices())));
        kit.run_for(Duration::from_secs(200));
        assert_eq!(placement(&kit, name), expected);
    }
    assert_eq!(count(&kit, "POST", "/servers"), 4);
}

#[test]
fn a_control_plane_machine_keeps_its_zone_and_rebuilds_are_bounded_through_restarts() {
    let mut kit = running(CORE, &cluster("c", json!({})));
    fill(&kit, &["az1"]);
    kit.apply(&in_zone(control_plane_machine("m", choices())));
    let mut builds = 0;
    for _ in 0..29 {
        kit.run_for(Duration::from_secs(120));
        builds += count(&kit, "POST", "/servers");
        assert!(kit.resources("servers").iter().all(|it| it["availability_zone"] == "az1"));
        kit.restart();
    }
    assert_eq!(builds, 8);
    assert_complains(&kit, &["No valid host", "rebuilds in the last hour: 7, which is the limit"]);
    fill(&kit, &[]);
    kit.until(|kit| is_ready(kit, "OpenStackMachine", "m"));
}
