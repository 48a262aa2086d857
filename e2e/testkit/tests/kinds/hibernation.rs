use std::time::Duration;

use capo_testkit::api_server::Key;

use crate::managed::*;

fn servers(kit: &Kit) -> Vec<String> {
    kit.resources("servers").iter().map(|it| text(&it["status"]).into()).collect()
}

fn hibernate(kit: &Kit, enabled: Value) {
    change_spec(kit, json!({"hibernation": {"enabled": enabled}}));
}

#[test]
fn a_cluster_sleeps_and_wakes_with_its_control_plane_and_its_sizes_whatever_crashes() {
    let scaled = group("scaled", json!({"autoscaling": {"min": 1, "max": 5}}));
    let mut kit = managed(json!({"workers": [group("general", json!({})), scaled]}));
    edit(&kit, "MachineDeployment", "c-scaled", json!({"spec": {"replicas": 2}}));
    kit.settle();
    let control_plane = machines(&kit)[..1].to_vec();
    hibernate(&kit, true.into());
    let falling = kit.settle_in_steps();
    assert_eq!((servers(&kit), reason(&kit)), (vec!["SHELVED_OFFLOADED".into()], json!("Ready")));
    assert!(
        stored(&kit, "Machine", &control_plane[0])["metadata"]["annotations"]["cluster.x-k8s.io/skip-remediation"]
            .is_string()
    );
    assert_eq!(stored(&kit, "OpenStackCluster", "c")["status"]["health"]["state"], "Healthy");

    // An edit waits for the morning.
    change_spec(
        &kit,
        json!({"workers": [group("general", json!({"labels": {"a": "b"}})), scaled], "controlPlane": {"labels": {"a": "b"}}}),
    );
    kit.settle();
    assert_eq!(
        (machines(&kit), &condition(&kit, "UpToDate")["reason"]),
        (control_plane.clone(), &json!("Hibernating"))
    );
    change_spec(&kit, json!({"controlPlane": {"labels": null}}));
    hibernate(&kit, false.into());
    let rising = kit.settle_in_steps();
    let verify = |kit: &Kit, _: &[_]| {
        assert_eq!(
            (deployments(kit), servers(kit)),
            (vec!["c-general 1".into(), "c-scaled 2".into()], vec!["ACTIVE".into(); 4])
        );
        assert_eq!((rolled(kit, &control_plane), &status(kit)["hibernation"]), (vec![], &Value::Null));
        assert!(
            stored(kit, "Machine", &control_plane[0])["metadata"]["annotations"]["cluster.x-k8s.io/skip-remediation"]
                .is_null()
        );
    };
    verify(&kit, &[]);
    crash_at_each_step(&rising, |step| annotation(step, "hibernation"), verify);

    // It can be woken, or deleted, at any step.
    for pair in
        falling.windows(2).filter(|pair| annotation(&pair[0], "hibernation") != annotation(&pair[1], "hibernation"))
    {
        let [mut asleep, mut woken, mut deleted] = [(); 3].map(|()| Kit::resume(KINDS, &pair[1]));
        hibernate(&woken, false.into());
        deleted.delete(&[stored(&deleted, "OpenStackBlueprint", "c")]);
        [&mut asleep, &mut woken, &mut deleted].into_iter().for_each(Kit::settle);
        assert_eq!(status(&asleep)["hibernation"], "Hibernated");
        verify(&woken, &[]);
        assert_is_empty(&deleted);
    }
}

#[test]
fn a_schedule_is_kept_and_a_lost_state_still_wakes_the_cluster() {
    let mut kit = managed(json!({"hibernation": {"schedules": [{"start": "09:00", "end": "10:00"}]}}));
    assert!(kit.until(|kit| status(kit)["hibernation"] == "Hibernated") > Duration::from_secs(3000));
    edit(
        &kit,
        "OpenStackBlueprint",
        "c",
        json!({"metadata": {"annotations": {"capo-rs.cluster.x-k8s.io/hibernation": null}}}),
    );
    assert!(kit.until(|kit| servers(kit) == ["ACTIVE"; 2]) > Duration::from_secs(3000));
}

#[test]
fn a_cluster_that_manages_itself_stays_awake() {
    let mut kit = managed(json!({}));
    let system = object("Namespace", "kube-system", json!({}));
    kit.apply(std::slice::from_ref(&system));
    let same = kit.get(&system);
    kit.world(|world| world.workload.objects.insert(Key::of(&system), same.into()));
    hibernate(&kit, true.into());
    kit.settle();
    assert_complains(&kit, &["spec.hibernation: this cluster manages itself"]);
    assert_eq!(servers(&kit), ["ACTIVE"; 2]);
}
