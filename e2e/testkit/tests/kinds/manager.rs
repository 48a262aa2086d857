//! Trouble with the management cluster is never silent.

use std::time::Duration;

use crate::objects::*;

#[test]
#[should_panic(expected = "cannot watch openstackmachines")]
fn a_manager_whose_watch_never_syncs_ends() {
    let mut kit = Kit::new(CORE);
    kit.set_rule(|call| call.is("GET", "/openstackmachines").then_some(Fault::Refuse(403)));
    kit.run_for(Duration::from_secs(200));
}

#[test]
fn an_object_that_can_no_longer_be_read_says_so_and_nothing_is_done_on_its_old_spec() {
    let mut kit = running(CORE, &cluster("c", json!({})));
    edit(&kit, "OpenStackCluster", "c", json!({"spec": {"tags": 7}}));
    kit.settle();
    assert_complains(&kit, &["InvalidSpec", "cannot read the OpenStackCluster n/c"]);
    edit(&kit, "OpenStackCluster", "c", json!({"spec": {"tags": ["a"]}}));
    kit.settle();
    assert_eq!((kit.complaints(), &only(&kit, "networks")["tags"]), (vec![], &json!(["a"])));
}

#[test]
fn a_record_that_cannot_be_stored_gives_a_condition() {
    let mut kit = running(CORE, &cluster("c", json!({})));
    kit.set_rule(|call| call.is("PATCH", "/openstackclusters/c").then_some(Fault::Refuse(422)));
    edit(&kit, "OpenStackCluster", "c", json!({"spec": {"managedSSHKey": {}}}));
    kit.run_for(Duration::from_secs(5));
    assert_complains(&kit, &["KubernetesError", "refused by the test"]);
}

#[test]
fn an_object_that_is_always_out_of_date_is_tried_less_and_less_often() {
    let mut kit = running(CORE, &cluster("c", json!({})));
    kit.set_rule(|call| call.is("PATCH", "/openstackclusters/c").then_some(Fault::Refuse(409)));
    edit(&kit, "OpenStackCluster", "c", json!({"spec": {"managedSSHKey": {}}}));
    let before = kit.reconciles();
    kit.run_for(Duration::from_secs(60));
    assert!((2..30).contains(&(kit.reconciles() - before)), "{}", kit.reconciles() - before);
}

#[test]
fn an_owned_object_no_longer_says_that_it_waits_for_its_owner() {
    let (mut kit, objects) = (Kit::new(CORE), cluster("c", json!({})));
    namespace(&mut kit);
    kit.apply(&objects[..1]);
    kit.settle();
    assert_complains(&kit, &["WaitingForOwner"]);
    kit.set_rule(|call| call.is("POST", "/subnets").then_some(Fault::Hang));
    kit.apply(&objects[1..]);
    kit.until(|kit| !kit.resources("networks").is_empty());
    assert_complains(&kit, &["WaitingForOpenStack"]);
}
