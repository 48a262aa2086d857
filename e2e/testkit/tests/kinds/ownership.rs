//! An object is never taken for another, and never forgets what is its own.

use std::time::Duration;

use capo_testkit::api_server::ApiServer;

use crate::objects::*;

const WITH_POOLS: Kinds = &[capo_kinds::cluster::setup, capo_kinds::machine::setup, capo_kinds::ip_pool::setup];

fn fleet() -> Vec<Value> {
    let spec = with(public(), json!({"managedSSHKey": {}, "cloudProvider": {"mode": "ConfigOnly"}}));
    let ranges = json!([{"start": "10.6.0.11", "end": "10.6.0.19", "subnet": "10.6.0.0/24"}]);
    let ports = json!([{"ipPoolRef": reference("OpenStackIPPool", "pool")}]);
    let pool = vec![object("OpenStackIPPool", "pool", json!({"spec": {"ranges": ranges}}))];
    [cluster("c", spec), control_plane_machine("m", json!({"ports": ports})), pool].concat()
}

/// As the first release wrote it, which did not say whose a record is.
fn with_early_record(mut object: Value) -> Value {
    let text = &mut object["metadata"]["annotations"][RECORD];
    let record = with(serde_json::from_str(text.as_str().unwrap()).unwrap(), json!({"owner": null, "uid": null}));
    *text = record.to_string().into();
    object
}

#[test]
fn a_copy_that_is_deleted_takes_nothing_of_its_original_s() {
    let start = running(WITH_POOLS, &fleet()).snapshot();
    for (kind, name) in [("OpenStackCluster", "c"), ("OpenStackMachine", "m"), ("OpenStackIPPool", "pool")] {
        for is_early in [false, true] {
            println!("{kind}, with an early record: {is_early}");
            let mut kit = Kit::resume(WITH_POOLS, &start);
            if is_early {
                kit.apply(&[with_early_record(stored(&kit, kind, name))]);
            }
            let (before, copy) = ((inventory(&kit), kit.counts()), copy_of(&stored(&kit, kind, name), "copy"));
            kit.apply(std::slice::from_ref(&copy));
            kit.settle();
            assert_eq!(kit.get(&copy)["status"]["cloudProviderName"], Value::Null);
            kit.delete(&[copy]);
            kit.settle();
            assert_eq!(((inventory(&kit), kit.counts()), kit.complaints()), (before, Vec::new()));
            assert!(kit.writes().iter().all(|call| !call.is_to_cloud()), "{:#?}", kit.writes());
        }
    }
}

#[test]
fn a_copy_with_a_cluster_of_its_own_gets_its_own_key_pair_and_name() {
    let objects = cluster("c", json!({"managedSSHKey": {}, "cloudProvider": {"mode": "ConfigOnly"}}));
    let mut kit = running(CORE, &objects);
    let (before, owner) = (inventory(&kit), cluster("copy", json!({})).remove(1));
    kit.apply(&[copy_of(&kit.get(&objects[0]), "copy"), owner.clone()]);
    kit.settle();
    let [first, second] = ["c", "copy"].map(|name| stored(&kit, "OpenStackCluster", name)["status"].clone());
    for field in ["cloudProviderName", "sshKey", "network"] {
        assert!(!second[field].is_null() && first[field] != second[field], "{field}: {second}");
    }
    kit.delete(&[owner]);
    kit.settle();
    assert_holds(&kit, &before);
}

#[test]
fn a_restore_writes_nothing_to_the_cloud_and_can_delete_everything() {
    for is_early in [false, true] {
        let kit = running(WITH_POOLS, &fleet());
        let name = stored(&kit, "OpenStackCluster", "c")["status"]["cloudProviderName"].clone();
        if is_early {
            kit.apply(&[0, 2, 4].map(|index| with_early_record(kit.get(&fleet()[index]))));
        }
        let mut kit = Kit::resume(WITH_POOLS, &kit.snapshot().restored());
        kit.settle();
        assert!(
            kit.complaints().is_empty() && kit.writes().iter().all(|call| !call.is_to_cloud()),
            "{:#?}",
            kit.writes()
        );
        assert_eq!(stored(&kit, "OpenStackCluster", "c")["status"]["cloudProviderName"], name);
        kit.delete(&fleet()[1..2]);
        kit.settle();
        assert_is_empty(&kit);
    }
}

#[test]
fn an_object_that_is_replaced_from_its_manifest_still_deletes_its_resources() {
    let start = running(WITH_POOLS, &fleet()).snapshot();
    // With no time in between, and with the webhook down or not.
    for (index, waits, has_webhook) in
        [(0, false, true), (2, false, true), (2, true, true), (0, true, false), (2, true, false)]
    {
        println!("{index} {waits} {has_webhook}");
        let (mut kit, manifest) = (Kit::resume(WITH_POOLS, &start), fleet().remove(index));
        match has_webhook {
            true => kit.replace(&manifest),
            false => {
                let bare = with(manifest.clone(), json!({"status": kit.get(&manifest)["status"]}));
                kit.world(|world| world.management.put(&capo_testkit::api_server::Key::of(&manifest), bare));
            }
        }
        if waits {
            let before = inventory(&kit);
            kit.settle();
            assert_holds(&kit, &before);
            assert_eq!(kit.complaints(), [""; 0]);
        }
        kit.delete(&fleet()[1..2]);
        kit.settle();
        assert_is_empty(&kit);
    }
}

#[test]
fn a_machine_that_loses_its_record_as_soon_as_it_runs_still_deletes_its_port() {
    let mut kit = running(CORE, &cluster("c", json!({})));
    let (before, objects) = (inventory(&kit), machine("m", json!({})));
    kit.apply(&objects);
    kit.until(|kit| is_ready(kit, "OpenStackMachine", "m"));
    let lost = json!({"capo-rs.cluster.x-k8s.io/owner-id": "lost", RECORD: null});
    edit(&kit, "OpenStackMachine", "m", json!({"metadata": {"annotations": lost}}));
    kit.delete(&objects[1..]);
    kit.settle();
    assert_holds(&kit, &before);
}

/// The cluster's manifest, applied with `adopt` to a management cluster that has lost everything.
fn adopted_after_a_loss(objects: &[Value]) -> (Kit, Value) {
    let kit = running(CORE, objects);
    let (endpoint, mut lost) = (kit.get(&objects[0])["spec"]["controlPlaneEndpoint"].clone(), kit.snapshot());
    lost.management = ApiServer::default();
    let mut kit = Kit::resume(CORE, &lost);
    // The kit's seed would give the same owner id again.
    fastrand::seed(2);
    namespace(&mut kit);
    kit.apply(&objects[..2]);
    kit.settle();
    assert_complains(&kit, &["NotOwned", ADOPT]);
    edit(&kit, "OpenStackCluster", "c", json!({"metadata": {"annotations": {ADOPT: "true"}}}));
    kit.settle();
    (kit, endpoint)
}

#[test]
fn adoption_takes_all_of_a_lost_cluster() {
    let (mut kit, endpoint) = adopted_after_a_loss(&fleet()[..2]);
    assert_eq!(kit.complaints(), [""; 0]);
    assert_eq!(stored(&kit, "OpenStackCluster", "c")["spec"]["controlPlaneEndpoint"], endpoint);
    assert_eq!(only(&kit, "floatingips")["floating_ip_address"], endpoint["host"]);
    kit.delete(&fleet()[1..2]);
    kit.settle();
    assert_is_empty(&kit);
}

#[test]
fn deleting_an_adopted_cluster_takes_nothing_from_the_servers_that_still_run() {
    let objects = [cluster("c", public()), control_plane_machine("m", json!({}))].concat();
    let (mut kit, _) = adopted_after_a_loss(&objects);
    let before = inventory(&kit);
    kit.delete(&objects[1..2]);
    kit.settle();
    assert_complains(&kit, &["DeletionBlocked", text(&only(&kit, "servers")["id"])]);
    assert_holds(&kit, &before);
}

#[test]
fn a_cluster_name_that_another_cluster_of_the_project_uses_is_refused() {
    let named = |name| cluster(name, json!({"cleanup": {"clusterName": "shared"}}));
    let mut kit = running(CORE, &named("first"));
    let before = inventory(&kit);
    kit.apply(&named("second"));
    kit.run_for(Duration::from_secs(120));
    assert_complains(&kit, &["second", "spec.cleanup.clusterName", "n/first"]);
    assert_holds(&kit, &before);
}

#[test]
fn a_namespace_that_an_identity_does_not_admit_cannot_hold_its_secret() {
    let selector = json!({"matchLabels": {"admitted": "yes"}});
    let spec = json!({"secretRef": {"namespace": "n", "name": "cloud"}, "namespaceSelector": selector});
    let mut kit = running(CORE, &[object("OpenStackClusterIdentity", "shared", json!({"spec": spec}))]);
    kit.apply(&cluster("c", json!({"identityRef": {"type": "ClusterIdentity", "name": "shared"}})));
    let holds = |kit: &mut Kit| {
        kit.settle();
        items(&stored(kit, "Secret", "cloud")["metadata"]["finalizers"]).len()
    };
    assert_eq!(holds(&mut kit), 0);
    edit(&kit, "Namespace", "n", json!({"metadata": {"labels": {"admitted": "yes"}}}));
    assert_eq!(holds(&mut kit), 1);
}
