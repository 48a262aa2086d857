//! A request is never Ready, and a fault may rightly change what is done, so these checks are its own.

use std::time::Duration;

use capo_testkit::Snapshot;

use crate::objects::*;

const KINDS: Kinds = &[capo_kinds::cluster::setup, capo_kinds::machine::setup, capo_kinds::remediation::setup];

/// A worker that has a controller, with a request to repair it.
fn unhealthy() -> Snapshot {
    let (mut kit, cluster, machine) = (Kit::new(KINDS), cluster("c", json!({})), machine("m", json!({})));
    namespace(&mut kit);
    kit.apply(&[cluster.clone(), machine.clone()].concat());
    let mut owner = owned_by(&kit, &cluster[1]);
    owner["metadata"]["ownerReferences"][0]["controller"] = true.into();
    kit.apply(&[with(machine[1].clone(), owner)]);
    kit.settle();
    kit.apply(&[with(object("OpenStackRemediation", "m", json!({"spec": {}})), owned_by(&kit, &machine[1]))]);
    kit.snapshot()
}

/// Nothing deletes the request, so the machine counts as unhealthy to the end.
fn assert_is_replaced_with_no_second_restart(mut kit: Kit, earlier_restarts: usize) {
    kit.until(|kit| stored(kit, "Machine", "m").is_null());
    kit.settle();
    assert!(earlier_restarts + count(&kit, "POST", "/action") <= 1, "{:#?}", kit.writes());
    assert_eq!((kit.resources("servers").len(), kit.resources("ports").len(), kit.complaints().len()), (0, 0, 0));
    let repairs = &stored(&kit, "OpenStackCluster", "c")["status"]["health"]["repairs"];
    assert_eq!(items(repairs).iter().map(|it| text(&it["action"])).collect::<Vec<_>>(), ["Reboot", "Replace"]);
}

#[test]
fn a_second_reconcile_writes_nothing_and_the_deadline_outlasts_the_process() {
    let mut kit = Kit::resume(KINDS, &unhealthy());
    kit.settle();
    assert_eq!(count(&kit, "POST", "/action"), 1);
    kit.restart();
    kit.run_for(Duration::from_secs(200));
    assert!(kit.reconciles() > 0 && kit.writes().is_empty(), "{:#?}", kit.writes());
    assert!(kit.until(|kit| count(kit, "DELETE", "/machines/m") == 1) < Duration::from_secs(20));
}

#[test]
fn a_crash_at_any_write_converges_and_deletion_from_there_ends() {
    let mut kit = Kit::resume(KINDS, &unhealthy());
    let mut steps = kit.settle_in_steps();
    kit.run_for(Duration::from_secs(200));
    steps.extend(kit.settle_in_steps());
    assert!(stored(&kit, "Machine", "m").is_null());
    for (index, step) in steps.iter().enumerate() {
        let restarts = kit.writes()[..=index].iter().filter(|call| call.is("POST", "/action")).count();
        assert_is_replaced_with_no_second_restart(Kit::resume(KINDS, step), restarts);

        let mut deleted = Kit::resume(KINDS, step);
        deleted.delete(&cluster("c", json!({}))[1..]);
        deleted.settle();
        assert!(deleted.counts().keys().eq(["Kubernetes namespaces", "Kubernetes secrets"]), "{:?}", deleted.counts());
    }
}

#[test]
fn a_lost_reply_or_a_refusal_at_any_write_converges() {
    let start = unhealthy();
    let mut whole = Kit::resume(KINDS, &start);
    whole.until(|kit| stored(kit, "Machine", "m").is_null());
    for fault in [Fault::LoseReply, Fault::Refuse(400)] {
        for (index, call) in whole.writes().iter().enumerate() {
            println!("{fault:?} at {call:?}");
            let (kit, mut writes) = (Kit::resume(KINDS, &start), 0..);
            kit.set_rule(move |call| (call.is_write() && writes.next() == Some(index)).then_some(fault));
            assert_is_replaced_with_no_second_restart(kit, 0);
        }
    }
}

#[test]
fn credentials_that_lead_to_another_project_repair_nothing() {
    let mut kit = Kit::resume(KINDS, &unhealthy());
    kit.apply(&[secret("cloud", "another")]);
    kit.run_for(Duration::from_secs(900));
    assert!(!stored(&kit, "Machine", "m").is_null() && count(&kit, "POST", "/action") == 0);
    assert_complains(&kit, &["openstackremediations", "the resources are in p"]);
}

#[test]
fn a_control_plane_machine_that_never_joined_is_replaced_unless_the_others_lack_a_quorum() {
    let verdicts = |kind: &str, status: &str| json!([{"type": kind, "status": status}]);
    for (first, is_replaced) in [(None, true), (Some("True"), true), (Some("False"), false)] {
        let mut kit = Kit::resume(KINDS, &unhealthy());
        let label = json!({"labels": {"cluster.x-k8s.io/control-plane": ""}});
        edit(
            &kit,
            "Machine",
            "m",
            json!({"metadata": label, "status": {"conditions": verdicts("HealthCheckSucceeded", "False")}}),
        );
        edit(&kit, "Cluster", "c", json!({"status": {"controlPlane": {"desiredReplicas": 3}}}));
        match first {
            Some(ready) => {
                kit.apply(&control_plane_machine("first", json!({})));
                edit(
                    &kit,
                    "Machine",
                    "first",
                    json!({"status": {"nodeRef": {"name": "first"}, "conditions": verdicts("NodeReady", ready)}}),
                );
            }
            None => kit.world(|world| world.is_boot_stalled = true),
        }
        kit.run_for(Duration::from_secs(900));
        assert_eq!(stored(&kit, "Machine", "m").is_null(), is_replaced, "{first:?}: {:#?}", kit.complaints());
    }
}
