//! What the cloud does not say is unknown, and never gone.

use std::time::Duration;

use crate::objects::*;

const POLL: Duration = Duration::from_secs(31);
const SERVICES: [&str; 5] = ["/network", "/compute", "/load-balancer", "/block-storage", "/identity"];

fn fleet() -> Vec<Value> {
    let spec = with(public(), json!({"tags": ["a"], "managedSSHKey": {}, "cloudProvider": {"mode": "ConfigOnly"}}));
    [cluster("c", spec), control_plane_machine("m", json!({"rootVolume": {"sizeGiB": 1}}))].concat()
}

/// Each way in which one service can say nothing of its resources.
fn for_each_outage(check: impl Fn(Kit)) {
    let start = running(CORE, &fleet()).snapshot();
    for service in SERVICES {
        for fault in
            [Fault::Gateway(404), Fault::Gateway(403), Fault::Gateway(200), Fault::Refuse(403), Fault::Refuse(404)]
        {
            println!("{fault:?} from {service}");
            let mut kit = Kit::resume(CORE, &start);
            kit.settle();
            // The service's own word on one resource is believed, so that is for lists only.
            let is_list = |path: &str| path.ends_with('s') || path.ends_with("/detail");
            kit.set_rule(move |call| {
                let is_hit = matches!(fault, Fault::Gateway(_)) || (call.method == "GET" && is_list(&call.path));
                (call.path.starts_with(service) && is_hit).then_some(fault)
            });
            check(kit);
        }
    }
}

#[test]
fn a_deletion_during_an_outage_leaks_nothing() {
    for_each_outage(|mut kit| {
        kit.delete(&fleet()[1..2]);
        kit.run_for(POLL * 5);
        kit.set_rule(|_| None);
        kit.settle();
        assert_is_empty(&kit);
    });
}

#[test]
fn an_edit_during_an_outage_doubles_nothing_and_no_machine_looks_broken() {
    for_each_outage(|mut kit| {
        let before = inventory(&kit);
        edit(&kit, "OpenStackCluster", "c", json!({"spec": {"tags": ["b"]}}));
        edit(&kit, "OpenStackMachine", "m", json!({"metadata": {"annotations": {"wake": "up"}}}));
        for _ in 0..5 {
            kit.run_for(POLL);
            let ready = &stored(&kit, "OpenStackMachine", "m")["status"]["conditions"][0];
            assert_ne!(ready["status"], "False", "{ready}");
        }
        kit.set_rule(|_| None);
        kit.settle();
        assert_holds(&kit, &before);
        assert_eq!(kit.complaints(), [""; 0]);
        assert!(items(&only(&kit, "networks")["tags"]).contains(&"b".into()));
    });
}

#[test]
fn all_goes_on_within_one_poll_of_a_gateway_s_return() {
    let mut kit = running(CORE, &fleet());
    kit.set_rule(|call| call.path.starts_with("/network").then_some(Fault::Gateway(404)));
    edit(&kit, "OpenStackCluster", "c", json!({"spec": {"tags": ["b"]}}));
    kit.run_for(POLL * 10);
    assert_complains(&kit, &["something in front of the network service"]);
    assert!(!kit.complaints().concat().contains("a private page"));
    kit.set_rule(|_| None);
    let time = kit.until(|kit| kit.complaints().is_empty());
    assert!(time < POLL + Duration::from_secs(10), "{time:?}");
}

#[test]
fn a_machine_that_starts_under_a_forbidden_list_is_not_called_broken() {
    let mut kit = running(CORE, &fleet());
    kit.restart();
    kit.set_rule(|call| call.is("GET", "/servers/detail").then_some(Fault::Refuse(403)));
    kit.run_for(POLL);
    assert_eq!(stored(&kit, "OpenStackMachine", "m")["status"]["conditions"][0]["status"], "Unknown");
}

#[test]
fn an_unanswered_create_is_not_sent_again_while_a_cell_is_down() {
    let mut kit = running(CORE, &cluster("c", json!({})));
    kit.set_rule(|call| call.is("POST", "/servers").then_some(Fault::LoseReply));
    kit.apply(&machine("m", json!({})));
    kit.world(|world| world.cloud.project("p").is_cell_down = true);
    kit.run_for(Duration::from_secs(900));
    assert_eq!(count(&kit, "POST", "/servers"), 1);
    assert_complains(&kit, &["cannot reach the cell"]);
    kit.world(|world| world.cloud.project("p").is_cell_down = false);
    kit.until(|kit| is_ready(kit, "OpenStackMachine", "m"));
    assert_eq!(count(&kit, "POST", "/servers"), 1);
}
