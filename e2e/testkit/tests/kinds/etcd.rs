use capo_testkit::Snapshot;
use capo_testkit::api_server::Key;

use crate::managed::*;

fn spec() -> Value {
    json!({"etcd": {"machine": hardware()}, "agentImage": "agent"})
}

fn add_agent(kit: &Kit) {
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "kube-system", "name": "agent"}});
    kit.world(|world| world.workload.put(&Key::of(&pod), pod.clone()));
}

fn servers(world: &Snapshot) -> Vec<Value> {
    let all = world.cloud.projects.values().flat_map(|it| it.model.all("servers"));
    all.filter(|it| text(&it["name"]).contains("-etcd-") && it["status"] == "ACTIVE").cloned().collect()
}

fn members(kit: &Kit) -> Vec<Value> {
    assert_eq!(kit.complaints(), [""; 0]);
    let all = items(&status(kit)["etcd"]).to_vec();
    assert!(
        all.iter().all(|it| it["healthy"] == true) && kit.world(|world| servers(world).len()) == all.len(),
        "{all:?}"
    );
    all
}

mod standing {
    use super::*;

    standing_checks!(|| Scenario {
        kinds: KINDS,
        given: |kit| {
            namespace(kit);
            add_agent(kit);
        },
        objects: vec![with(crate::blueprint::blueprint("c"), json!({"spec": spec()}))],
        verify: |kit| {
            let control_plane = stored(kit, "KubeadmControlPlane", "c-control-plane");
            let endpoints =
                Value::from_iter(members(kit).iter().map(|it| format!("https://{}:2379", text(&it["address"]))));
            assert_eq!(
                control_plane["spec"]["kubeadmConfigSpec"]["clusterConfiguration"]["etcd"]["external"]["endpoints"],
                endpoints
            );
            assert!(stored(kit, "Secret", "c-etcd")["data"]["tls.key"].is_null());
        },
    });
}

#[test]
fn a_roll_keeps_three_members_and_their_addresses_and_the_control_plane_whatever_crashes() {
    let mut kit = start(spec(), add_agent);
    let (before, machines_before) = (members(&kit), machines(&kit));
    change_spec(&kit, json!({"etcd": {"image": "etcd:4"}}));
    let steps = kit.settle_in_steps();
    let verify = |kit: &Kit, steps: &[Snapshot]| {
        assert!(steps.iter().all(|step| (3..=4).contains(&servers(step).len())));
        let now = members(kit);
        assert!(
            now.len() == 3
                && now.iter().zip(&before).all(|(a, b)| a["address"] == b["address"] && a["name"] != b["name"])
        );
        assert_eq!(machines(kit), machines_before);
        assert!(kit.world(|world| {
            world
                .management
                .all("Secret")
                .iter()
                .all(|it| it["data"]["value"].is_null() || !text(&it["metadata"]["name"]).contains("-etcd-"))
        }));
    };
    verify(&kit, &steps);
    crash_at_each_step(&steps, |step| annotation(step, "etcd-members"), verify);
}

#[test]
fn neither_a_lost_annotation_nor_a_lost_quorum_starts_an_empty_one() {
    let mut kit = start(spec(), add_agent);
    let before = members(&kit);
    edit(
        &kit,
        "OpenStackBlueprint",
        "c",
        json!({"metadata": {"annotations": {"capo-rs.cluster.x-k8s.io/etcd-members": null}}}),
    );
    kit.settle();
    assert_eq!(members(&kit), before);
    let mut kit = Kit::resume(KINDS, &kit.snapshot().restored());
    kit.settle();
    assert_eq!(members(&kit), before);

    kit.delete(&[0, 1].map(|index| stored(&kit, "OpenStackServer", text(&before[index]["name"]))));
    kit.settle();
    assert_reports(&kit, "ControlPlaneLost", "1 of etcd's 3 servers");
    assert_eq!((count(&kit, "POST", "/servers"), kit.world(|world| servers(world).len())), (0, 1));
}
