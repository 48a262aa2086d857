//! A deletion takes only what it was asked to.

use capo_testkit::api_server::Key;

use crate::objects::*;

const CSI_CLUSTER: &str = "cinder.csi.openstack.org/cluster";

#[test]
fn a_cluster_that_others_run_on_keeps_its_router_until_they_are_gone() {
    let first = cluster("first", public());
    let mut kit = running(CORE, &first);
    let network = json!({"managedSubnets": null, "network": {"id": only(&kit, "networks")["id"]}});
    let second = [cluster("c", network), machine("m", json!({}))].concat();
    for part in [&second[..2], &second[2..]] {
        kit.apply(part);
        kit.settle();
        let before = inventory(&kit);
        kit.delete(&first[1..]);
        kit.settle();
        assert_complains(&kit, &["first", "DeletionBlocked"]);
        assert_holds(&kit, &before);
    }
    kit.delete(&second[1..2]);
    kit.settle();
    assert_is_empty(&kit);
}

/// A cluster whose workload wants one floating IP, one volume and one snapshot kept, and has one more of each.
fn with_workload() -> (Kit, Vec<Value>) {
    let spec = json!({"cloudProvider": {"mode": "ConfigOnly"}, "cleanup": {"volumes": "Delete"}});
    let objects = [cluster("c", with(public(), spec)), control_plane_machine("m", json!({}))].concat();
    let kit = running(CORE, &objects);
    let cluster = text(&kit.get(&objects[0])["status"]["cloudProviderName"]).to_owned();
    for (name, keeps, policy) in [("kept", "true", "Retain"), ("free", "false", "Delete")] {
        let full = format!("kube_service_{cluster}_ns_{name}");
        let origin = format!("Kubernetes external service ns/{name} from cluster {cluster}");
        let fields =
            json!({"name": full, "tags": [full], "description": origin, "vip_subnet_id": only(&kit, "subnets")["id"]});
        let port = make(&kit, "loadbalancers", fields)["vip_port_id"].take();
        make(
            &kit,
            "floatingips",
            json!({"name": name, "port_id": port, "description": format!("Floating IP for {origin}")}),
        );
        let fields = json!({"name": name, "metadata": {CSI_CLUSTER: cluster}});
        let volume = make(&kit, "volumes", fields.clone())["id"].take();
        let source =
            make(&kit, "volumes", with(fields.clone(), json!({"name": format!("{name}-source")})))["id"].take();
        let snapshot = make(&kit, "snapshots", with(fields, json!({"volume_id": source})))["id"].take();

        let annotations = json!({"loadbalancer.openstack.org/keep-floatingip": keeps});
        let claimed =
            |id, policy| json!({"spec": {"csi": {"volumeHandle": id}, "persistentVolumeReclaimPolicy": policy}});
        for (kind, name, fields) in [
            (
                "Service",
                name,
                json!({"metadata": {"namespace": "ns", "annotations": annotations}, "spec": {"type": "LoadBalancer"}}),
            ),
            ("PersistentVolume", name, claimed(&volume, policy)),
            ("PersistentVolume", text(&source), claimed(&source, "Delete")),
            (
                "VolumeSnapshotContent",
                name,
                json!({"spec": {"deletionPolicy": policy}, "status": {"snapshotHandle": snapshot}}),
            ),
        ] {
            let object = object(kind, name, fields);
            kit.world(|world| world.workload.put(&Key::of(&object), object));
        }
    }
    (kit, objects)
}

fn left(kit: &Kit) -> Vec<String> {
    let names = |plural| kit.resources(plural).into_iter().map(move |it| format!("{plural} {}", text(&it["name"])));
    let all: Vec<String> = ["floatingips", "volumes", "snapshots"].into_iter().flat_map(names).collect();
    assert_eq!((all.len(), kit.complaints()), (inventory(kit).len(), Vec::new()), "{:?}", inventory(kit));
    all
}

#[test]
fn what_the_workload_wants_kept_stays_through_a_crash_at_any_write() {
    let (mut kit, objects) = with_workload();
    kit.delete(&objects[1..2]);
    for step in kit.settle_in_steps() {
        let mut kit = Kit::resume(CORE, &step);
        // The workload's API goes with its last control-plane server.
        if kit.resources("servers").iter().all(|it| it["OS-EXT-STS:task_state"] == "deleting") {
            kit.set_rule(|call| call.is("GET", "/services").then_some(Fault::Hang));
        }
        kit.settle();
        assert_eq!(left(&kit), ["floatingips kept", "volumes kept", "volumes kept-source", "snapshots kept"]);
    }
    assert_eq!(kit.events("Kept").len(), 4);
}

#[test]
fn all_that_a_silent_workload_may_want_stays_and_the_deletion_ends() {
    let (mut kit, objects) = with_workload();
    kit.set_rule(|call| call.is("GET", "/services").then_some(Fault::Refuse(503)));
    kit.delete(&objects[1..2]);
    kit.settle();
    assert_eq!((left(&kit).len(), kit.events("Kept").len()), (8, 8));
    assert!(kit.events("Kept").iter().all(|note| note.contains("could not be asked")));
}
