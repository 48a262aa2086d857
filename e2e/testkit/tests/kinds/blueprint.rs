use std::time::Duration;

use crate::objects::*;

pub const KINDS: Kinds = &[capo_kinds::blueprint::setup, capo_kinds::cluster::setup, capo_kinds::machine::setup];

pub fn blueprint(name: &str) -> Value {
    let infrastructure = json!({
        "identityRef": identity(),
        "enableExternalNetwork": false,
        "apiServer": {"enableFloatingIP": false, "virtualIP": {}},
        "cloudProvider": {"enabled": false},
    });
    let spec = json!({
        "version": "v1.34.3",
        "infrastructure": infrastructure,
        "addons": {"cni": {"type": "Flannel"}},
        "controlPlane": {"replicas": 1, "machine": hardware()},
        "workers": [{"name": "general", "replicas": 1, "machine": hardware()}],
    });
    object("OpenStackBlueprint", name, json!({"spec": spec}))
}

standing_checks!(|| {
    Scenario {
        kinds: KINDS,
        given: namespace,
        objects: vec![blueprint("c")],
        verify: |kit| {
            assert!(is_ready(kit, "OpenStackBlueprint", "c"));
            assert_eq!(stored(kit, "KubeadmControlPlane", "c-control-plane")["spec"]["version"], "v1.34.3");
            assert_eq!(kit.world(|world| world.workload.all("DaemonSet").len()), 1);
        },
    }
});

#[test]
fn an_orphaning_delete_takes_only_the_blueprint() {
    let mut kit = running(KINDS, &[blueprint("c")]);
    let (resources, mut counts) = (inventory(&kit), kit.counts());
    counts.remove("Kubernetes openstackblueprints");
    kit.delete_orphaning(&blueprint("c"));
    kit.settle();
    assert_eq!((inventory(&kit), kit.counts(), kit.complaints()), (resources, counts, Vec::new()));

    kit.delete(&[stored(&kit, "Cluster", "c")]);
    kit.settle();
    assert_is_empty(&kit);
}

/// Each MachineDeployment's name and size.
pub fn deployments(kit: &Kit) -> Vec<String> {
    let all = kit.world(|world| world.management.all("MachineDeployment"));
    all.iter().map(|it| format!("{} {}", text(&it["metadata"]["name"]), it["spec"]["replicas"])).collect()
}

#[test]
fn workers_that_move_to_another_group_or_zone_are_ready_before_the_old_ones_go() {
    let workers = |name: &str, zones: &[&str]| {
        with(
            blueprint("c"),
            json!({"spec": {"workers": [{"name": name, "zones": zones, "replicas": 2, "machine": hardware()}]}}),
        )
    };
    let mut kit = running(KINDS, &[workers("a", &[])]);
    for (name, zones, during, after) in [
        ("b", &[][..], &["c-a 2", "c-b 2"][..], &["c-b 2"][..]),
        ("b", &["az1"], &["c-b 2", "c-b-az1 2"], &["c-b-az1 2"]),
        ("b", &["az1", "az2"], &["c-b-az1 2", "c-b-az2 1"], &["c-b-az1 1", "c-b-az2 1"]),
        ("b", &["az2"], &["c-b-az1 1", "c-b-az2 2"], &["c-b-az2 2"]),
    ] {
        kit.world(|world| world.is_boot_stalled = true);
        kit.apply(&[workers(name, zones)]);
        kit.settle();
        kit.restart();
        kit.settle();
        assert_eq!(deployments(&kit), during, "{:#?}", kit.complaints());
        kit.world(|world| world.is_boot_stalled = false);
        kit.settle();
        assert_eq!(deployments(&kit), after);
    }
}

#[test]
fn the_loss_of_the_only_control_plane_server_is_called_that() {
    let mut machine = control_plane_machine("m", json!({}));
    machine[1] = with(machine[1].take(), json!({"spec": {"version": "v1.34.3"}, "status": {"nodeRef": {"name": "m"}}}));
    let mut kit = running(KINDS, &[vec![blueprint("c")], machine].concat());
    let url = format!("{}/compute/v2.1/servers/{}", Kit::ORIGIN, text(&only(&kit, "servers")["id"])).parse().unwrap();
    kit.world(|world| world.cloud.answer(world.now, "p", "DELETE", &url, Value::Null));
    kit.settle();
    assert_complains(&kit, &["openstackblueprints", "ControlPlaneLost", "Delete no Machine"]);
    assert_complains(&kit, &["openstackmachines", "only if most of the control plane still runs"]);
}

pub fn reason(kit: &Kit) -> Value {
    stored(kit, "OpenStackBlueprint", "c")["status"]["conditions"][0]["reason"].clone()
}

#[test]
fn a_rejected_credential_a_node_that_never_joins_and_a_pause_each_have_their_reason() {
    let mut kit = running(KINDS, &[blueprint("c")]);
    kit.set_rule(|call| call.is_to_cloud().then_some(Fault::Refuse(401)));
    edit(&kit, "OpenStackBlueprint", "c", json!({"spec": {"infrastructure": {"tags": ["new"]}}}));
    kit.until(|kit| reason(kit) == "OpenStackAuthenticationFailed");
    kit.set_rule(|_| None);
    kit.until(|kit| reason(kit) == "Ready");

    kit.world(|world| world.is_boot_stalled = true);
    edit(
        &kit,
        "OpenStackBlueprint",
        "c",
        json!({"spec": {"workers": [{"name": "general", "replicas": 2, "machine": hardware()}]}}),
    );
    kit.apply(&machine("m", json!({})));
    kit.run_for(Duration::from_secs(200));
    assert_eq!(reason(&kit), "RollingOut");
    kit.until(|kit| reason(kit) == "NodeNotJoined");
    edit(&kit, "Cluster", "c", json!({"spec": {"paused": true}}));
    kit.until(|kit| reason(kit) == "Paused");
}

#[test]
fn a_pool_that_fails_its_checks_holds_back_no_other_edit_and_annotations_reach_their_readers() {
    let mut kit = running(KINDS, &[blueprint("c")]);
    let image = make(&kit, "images", json!({"name": "old", "status": "active", "k8s": "1.33.1", "is_preset": true}));
    let file = json!({"path": "/a", "base64FromSecret": {"name": "bootstrap", "key": "none"}});
    let old = with(hardware(), json!({"image": {"filter": null, "id": image["id"]}}));
    let spec = json!({"infrastructure": {"tags": ["new"]}, "workers": [{"name": "general", "replicas": 2, "files": [file], "machine": old}]});
    let annotations =
        json!({"capo-rs.cluster.x-k8s.io/rotate-credentials": "1", "capo-rs.cluster.x-k8s.io/repair": "false"});
    edit(&kit, "OpenStackBlueprint", "c", json!({"metadata": {"annotations": annotations}, "spec": spec}));
    kit.settle();
    let findings = [
        "ChecksFailed",
        "spec.workers[0].machine.image: holds Kubernetes v1.33.1",
        "spec.workers[0].files[0].base64FromSecret",
    ];
    assert_complains(&kit, &findings);
    assert_eq!((deployments(&kit), &only(&kit, "networks")["tags"]), (vec!["c-general 1".into()], &json!(["new"])));
    assert_eq!(
        stored(&kit, "OpenStackCluster", "c")["metadata"]["annotations"]["capo-rs.cluster.x-k8s.io/rotate-credentials"],
        "1"
    );
    assert_eq!(stored(&kit, "Cluster", "c")["metadata"]["annotations"]["capo-rs.cluster.x-k8s.io/repair"], "false");
}

#[test]
fn a_running_control_plane_keeps_its_path_to_coredns() {
    let mut kit = running(KINDS, &[with(blueprint("c"), json!({"spec": {"imageRepository": "mirror.test"}}))]);
    let dns = |kit: &Kit| {
        stored(kit, "KubeadmControlPlane", "c-control-plane")["spec"]["kubeadmConfigSpec"]["clusterConfiguration"]["dns"].clone()
    };
    assert_eq!(dns(&kit), json!({"imageRepository": "mirror.test/coredns"}));
    edit(
        &kit,
        "KubeadmControlPlane",
        "c-control-plane",
        json!({"spec": {"kubeadmConfigSpec": {"clusterConfiguration": {"dns": null}}}}),
    );
    kit.restart();
    kit.settle();
    assert_eq!(dns(&kit), Value::Null);
}
