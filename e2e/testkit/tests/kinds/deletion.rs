//! A deletion ends, whatever others have left in its way.

use crate::objects::*;

#[test]
fn a_port_that_octavia_left_goes_and_that_of_a_living_load_balancer_stays() {
    let objects = cluster("c", json!({"enableExternalNetwork": true}));
    let mut kit = running(CORE, &objects);
    let network = only(&kit, "networks");
    let living = make(
        &kit,
        "loadbalancers",
        json!({"name": "theirs", "provisioning_status": "ACTIVE", "vip_network_id": network["id"]}),
    );
    let port = |id: &str| {
        make(
            &kit,
            "ports",
            json!({"name": format!("octavia-lb-{id}"), "device_id": format!("lb-{id}"), "network_id": network["id"]}),
        )
    };
    let (left, used) = (port("11111111-1111-4111-8111-111111111111"), port(text(&living["id"])));
    kit.delete(&objects[1..]);
    kit.settle();
    assert_complains(&kit, &["DeletionBlocked", text(&used["id"])]);
    assert!(kit.resources("ports").iter().all(|it| it["id"] != left["id"]));
    kit.world(|world| world.cloud.project("p").model.delete("loadbalancers", text(&living["id"])));
    kit.until(|kit| stored(kit, "Cluster", "c").is_null());
    assert_is_empty(&kit);
}

#[test]
fn a_volume_that_has_a_snapshot_stays_with_its_mark_and_no_server_starts_from_it() {
    let disk = json!({"rootVolume": {"sizeGiB": 1}});
    let objects =
        [cluster("c", json!({"bastion": {"spec": with(hardware(), disk.clone())}})), machine("m", disk)].concat();
    let mut kit = running(CORE, &objects);
    let volumes = kit.resources("volumes");
    volumes.iter().for_each(|it| drop(make(&kit, "snapshots", json!({"volume_id": it["id"]}))));
    // Nova cannot delete them either.
    for server in kit.resources("servers") {
        change(&kit, "servers", &server, json!({"block_device_mapping_v2": null}));
    }
    volumes.iter().for_each(|it| change(&kit, "volumes", it, json!({"status": "available"})));
    edit(&kit, "OpenStackCluster", "c", json!({"spec": {"bastion": {"spec": {"rootVolume": {"sizeGiB": 2}}}}}));
    kit.settle();
    assert_eq!((kit.complaints(), kit.resources("volumes").len()), (vec![], 3));
    kit.delete(&objects[1..2]);
    kit.until(|kit| stored(kit, "Cluster", "c").is_null());
    let marks = |all: &[Value]| Vec::from_iter(all.iter().map(|it| (it["id"].clone(), it["metadata"].clone())));
    assert_eq!((marks(&kit.resources("volumes")), kit.resources("snapshots").len()), (marks(&volumes), 2));
    assert_reports(&kit, "Kept", "Volume m-root");
}

#[test]
fn a_floating_ip_that_may_not_be_deleted_is_detached_and_reported() {
    let pool = object(
        "OpenStackFloatingIPPool",
        "pool",
        json!({"spec": {"identityRef": identity(), "reclaimPolicy": "Delete"}}),
    );
    let pooled = json!({"floatingIPPoolRef": reference("OpenStackFloatingIPPool", "pool")});
    let objects = [
        cluster("c", with(public(), json!({"bastion": {"spec": hardware()}}))),
        machine("m", pooled),
        vec![pool.clone()],
    ]
    .concat();
    const KINDS: Kinds = &[capo_kinds::cluster::setup, capo_kinds::machine::setup, capo_kinds::floating_ip_pool::setup];
    let mut kit = running(KINDS, &objects);
    kit.set_rule(|call| (call.method == "DELETE" && call.path.contains("/floatingips/")).then_some(Fault::Refuse(403)));
    kit.delete(&[objects[1].clone(), pool]);
    kit.settle();
    assert_eq!((kit.complaints(), inventory(&kit).len()), (vec![], 3));
    for floating in kit.resources("floatingips") {
        assert_eq!(floating["port_id"], Value::Null);
        assert_reports(&kit, "Kept", text(&floating["floating_ip_address"]));
    }
}
