use std::time::Duration;

use crate::objects::*;

fn domain_manager(kit: &mut Kit) {
    namespace(kit);
    let file = json!({"clouds": {"a": {"auth": {"domain_id": "d", "user_id": "u", "password": "simulated"}, "verify": false}}});
    kit.apply(&[object("Secret", "manager", json!({"stringData": {"clouds.yaml": file.to_string()}}))]);
}

fn region(spec: Value) -> Value {
    let base = json!({"endpoint": format!("{}/identity/v3", Kit::ORIGIN), "secretRef": {"namespace": "n", "name": "manager"}, "namespaceSelector": {}});
    object("OpenStackRegion", "r", json!({"spec": with(base, spec)}))
}

fn credentials(kit: &Kit) -> Vec<Value> {
    kit.world(|world| world.cloud.keystone.model.all("application_credentials").map(|it| it["id"].clone()).collect())
}

fn current(kit: &Kit) -> Value {
    stored(kit, "OpenStackCluster", "c")["status"]["credentials"]["applicationCredentialID"].clone()
}

standing_checks!(|| Scenario {
    kinds: &[capo_kinds::region::setup],
    given: domain_manager,
    objects: vec![region(json!({}))],
    verify: |kit| assert_eq!(stored(kit, "OpenStackRegion", "r")["status"]["flavors"][0]["name"], "small"),
});

fn cluster_in_region() -> Scenario {
    Scenario {
        kinds: &[capo_kinds::cluster::setup],
        given: |kit| {
            domain_manager(kit);
            kit.apply(&[region(json!({}))]);
        },
        objects: cluster("c", json!({"identityRef": {"type": "Region", "name": "r", "cloudName": null}})),
        verify: |kit| assert_eq!(credentials(kit), [current(kit)]),
    }
}

mod cluster {
    use super::*;

    standing_checks!(cluster_in_region);
}

#[test]
fn a_rotation_keeps_its_deadlines_through_a_crash_at_any_write() {
    let (scenario, hour) = (cluster_in_region(), Duration::from_secs(3600));
    let mut kit = scenario.built();
    let first = current(&kit);
    kit.apply(&[region(json!({"rotation": {"period": "24h", "overlap": "1h"}}))]);
    kit.apply(&[object(
        "OpenStackCluster",
        "c",
        json!({"metadata": {"annotations": {"capo-rs.cluster.x-k8s.io/rotate-credentials": "1"}}}),
    )]);
    for step in kit.settle_in_steps() {
        let mut kit = Kit::resume(scenario.kinds, &step);
        kit.run_for(hour / 2);
        let second = current(&kit);
        assert_eq!(credentials(&kit), [first.clone(), second.clone()]);
        kit.restart();
        kit.run_for(hour);
        assert_eq!(credentials(&kit), std::slice::from_ref(&second));
        kit.run_for(hour * 23);
        assert!(current(&kit) != second && kit.complaints().is_empty());
    }
}

fn projects(kit: &Kit) -> Vec<Value> {
    kit.world(|world| world.cloud.keystone.model.all("projects").cloned().collect())
}

#[test]
fn a_project_goes_only_once_it_is_known_to_be_empty() {
    let scenario = cluster_in_region();
    let start = scenario.built().snapshot();
    for (plural, fault) in [
        ("volumes", Some(Fault::Refuse(403))),
        ("zones", Some(Fault::Refuse(404))),
        ("images", Some(Fault::Gateway(404))),
        ("backups", None),
        ("servers", None),
    ] {
        println!("{plural}");
        let mut kit = Kit::resume(scenario.kinds, &start);
        let id = text(&projects(&kit)[0]["id"]).to_owned();
        let left = kit.world(|world| {
            let (fields, project) =
                (json!({"name": "left", "owner": id, "updated_at": world.now}), world.cloud.project(&id));
            project.is_cell_down = plural == "servers";
            project.model.create(plural, None, fields)
        });
        kit.set_rule(move |call| fault.filter(|_| call.is("GET", plural)));
        kit.delete(&scenario.objects[1..]);
        kit.run_for(Duration::from_secs(600));
        assert_eq!((projects(&kit).len(), kit.complaints().is_empty()), (1, false));

        kit.set_rule(|_| None);
        kit.world(|world| {
            world.cloud.project(&id).is_cell_down = false;
            world.cloud.project(&id).model.delete(plural, text(&left["id"]));
        });
        kit.settle();
        assert_is_empty(&kit);
    }
}

#[test]
fn a_recorded_id_does_not_give_a_namesake_another_s_project() {
    let scenario = cluster_in_region();
    let mut kit = scenario.built();
    let before = projects(&kit);
    let owner = json!({"capo-rs.cluster.x-k8s.io/owner-id": "0123456789abcdef"});
    edit(&kit, "OpenStackCluster", "c", json!({"metadata": {"annotations": owner}}));
    kit.restart();
    kit.run_for(Duration::from_secs(300));
    assert_complains(&kit, &["NotOwned", "another owner id"]);
    assert_eq!(projects(&kit), before);
}
