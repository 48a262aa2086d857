use crate::objects::*;

fn assert_is_published(kit: &Kit) {
    let (machine, server) = (stored(kit, "OpenStackMachine", "m"), only(kit, "servers"));
    assert_eq!(machine["spec"]["providerID"], format!("openstack:///{}", text(&server["id"])));
    assert_eq!(machine["status"]["initialization"]["provisioned"], true);
}

mod worker {
    use super::*;

    standing_checks!(|| Scenario {
        kinds: CORE,
        given: |kit| {
            namespace(kit);
            kit.apply(&cluster("c", json!({})));
        },
        objects: machine(
            "m",
            json!({"rootVolume": {"sizeGiB": 1}, "trunk": true, "managedServerGroup": {}, "tags": ["a"]})
        ),
        verify: |kit| {
            assert_is_published(kit);
            assert_eq!(only(kit, "volumes")["status"], "in-use");
            assert_eq!(only(kit, "servers")["server_group"], only(kit, "server_groups")["id"]);
            assert_eq!([only(kit, "trunks"), only(kit, "ports")].map(|it| it["tags"][0].clone()), ["a", "a"]);
        },
    });
}

fn control_plane() -> Scenario {
    Scenario {
        kinds: CORE,
        given: |kit| {
            namespace(kit);
            kit.apply(&cluster("c", json!({"apiServer": {"fixedIP": null, "managedLoadBalancer": {}}})));
        },
        objects: control_plane_machine("m", json!({})),
        verify: |kit| {
            assert_is_published(kit);
            assert_eq!(only(kit, "members")["address"], only(kit, "servers")["addresses"]["network"][0]["addr"]);
        },
    }
}

mod control_plane {
    use super::*;

    standing_checks!(control_plane);
}

#[test]
fn edited_and_deleted_parts_of_the_load_balancer_are_put_back() {
    let mut kit = control_plane().built();
    let keys = ["name", "lb_algorithm", "delay", "address"];
    let state = |kit: &Kit| {
        let parts =
            ["loadbalancers", "listeners", "pools", "healthmonitors", "members"].map(|plural| only(kit, plural));
        let is_on =
            |it: &Value| it["admin_state_up"] != false && it["weight"] != 0 && items(&it["allowed_cidrs"]).is_empty();
        parts.map(|it| json!([keys.map(|key| &it[key]), is_on(&it), it["default_pool_id"].is_string()]))
    };
    let (wanted, off) = (state(&kit), |more| with(json!({"admin_state_up": false}), more));
    let edits = vec![
        ("members", off(json!({"weight": 0}))),
        ("healthmonitors", off(json!({"delay": 99}))),
        ("pools", off(json!({"lb_algorithm": "SOURCE_IP"}))),
        ("listeners", off(json!({"allowed_cidrs": ["127.9.0.0/16"]}))),
        ("loadbalancers", off(json!({}))),
    ];
    let gone = |kinds: &[&'static str]| kinds.iter().map(|kind| (*kind, Value::Null)).collect::<Vec<_>>();
    for changes in [edits, gone(&["members", "healthmonitors", "listeners"]), gone(&["pools"])] {
        for (plural, fields) in changes {
            let (part, load_balancer) = (only(&kit, plural), only(&kit, "loadbalancers"));
            kit.world(|world| {
                let (now, model) = (world.now, &mut world.cloud.project("p").model);
                match fields {
                    Value::Null => model.delete(plural, text(&part["id"])),
                    fields => model.edit(plural, text(&part["id"]), fields),
                }
                model.edit("loadbalancers", text(&load_balancer["id"]), json!({"updated_at": now}));
            });
        }
        kit.settle();
        assert_eq!(state(&kit), wanted);
    }
}

#[test]
fn the_user_s_router_and_floating_ip_are_used_and_kept() {
    let mut kit = Kit::new(CORE);
    namespace(&mut kit);
    let [router, floating] = kit.world(|world| {
        [("routers", json!({"name": "theirs"})), ("floatingips", json!({}))]
            .map(|(plural, it)| world.cloud.project("p").model.create(plural, None, it))
    });
    let (theirs, address) = (kit.counts(), &floating["floating_ip_address"]);
    let api = json!({"enableFloatingIP": null, "fixedIP": null, "floatingIP": address});
    let objects = cluster(
        "c",
        json!({"enableExternalNetwork": true, "router": {"filter": {"name": "theirs"}}, "apiServer": api}),
    );
    kit.apply(&[objects.clone(), control_plane_machine("m", json!({}))].concat());
    kit.settle();
    let cluster = kit.get(&objects[0]);
    assert_eq!(
        (&cluster["spec"]["controlPlaneEndpoint"]["host"], &cluster["status"]["router"]["id"]),
        (address, &router["id"])
    );
    let addresses = &stored(&kit, "OpenStackMachine", "m")["status"]["addresses"];
    assert!(items(addresses).contains(&json!({"type": "ExternalIP", "address": address})), "{addresses}");
    assert_eq!(only(&kit, "floatingips")["description"], Value::Null);
    kit.delete(&objects[1..]);
    kit.settle();
    assert_eq!(kit.counts(), theirs);
}

#[test]
fn passing_refusals_cost_only_time() {
    let mut kit = Kit::new(CORE);
    namespace(&mut kit);
    let (empty, mut dice) = (kit.counts(), fastrand::Rng::with_seed(8));
    kit.set_rule(move |call| {
        let status = [401, 429, if call.is_write() { 409 } else { 503 }][dice.usize(..3)];
        (call.is_to_cloud() && !call.is("POST", "/auth/tokens") && dice.u8(..8) == 0).then_some(Fault::Refuse(status))
    });
    let objects = cluster("c", public());
    kit.apply(&[objects.clone(), control_plane_machine("m", json!({}))].concat());
    kit.until(|kit| is_ready(kit, "OpenStackMachine", "m"));
    for plural in ["networks", "subnets", "routers", "loadbalancers", "floatingips", "servers", "members"] {
        only(&kit, plural);
    }
    kit.delete(&objects[1..]);
    kit.until(|kit| kit.counts() == empty);
}
