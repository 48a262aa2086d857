//! What is done ahead of the load balancer and of the bootstrap data.

use capo_testkit::MAKES_MACHINES;

use crate::blueprint::{KINDS, blueprint};
use crate::objects::*;

const CLOUD_INIT: &str = "#cloud-config\nruncmd:\n  - 'kubeadm init --config /run/kubeadm/kubeadm.yaml'\n";

fn given(kit: &mut Kit, data: &str) {
    namespace(kit);
    kit.world(|world| world.is_boot_stalled = true);
    edit(kit, "Namespace", "n", json!({"metadata": {"labels": {MAKES_MACHINES: ""}}}));
    kit.apply(&[object("Secret", "bootstrap", json!({"stringData": {"value": data}}))]);
    let api = json!({"enableFloatingIP": null, "virtualIP": null, "managedLoadBalancer": {}});
    let spec = json!({"infrastructure": {"enableExternalNetwork": true, "apiServer": api, "managedSubnets": [{"cidr": "127.79.0.0/16"}]}, "workers": null});
    kit.apply(&[with(blueprint("c"), json!({"spec": spec}))]);
}

/// The load balancer's status at the moment when the first server is asked for.
fn started(data: &str) -> (Kit, Value) {
    let mut kit = Kit::new(KINDS);
    given(&mut kit, data);
    kit.until(|kit| !kit.resources("servers").is_empty());
    let status = only(&kit, "loadbalancers")["provisioning_status"].take();
    (kit, status)
}

fn assert_serves(kit: &Kit) {
    let (load_balancer, server) = (only(kit, "loadbalancers"), only(kit, "servers"));
    assert_eq!(members(kit, &load_balancer), [text(&server["name"])]);
    let floating = only(kit, "floatingips");
    assert_eq!(floating["port_id"], load_balancer["vip_port_id"]);
    assert_eq!(
        stored(kit, "OpenStackCluster", "c")["spec"]["controlPlaneEndpoint"]["host"],
        floating["floating_ip_address"]
    );
    assert!(is_ready(kit, "OpenStackCluster", "c"));
}

#[test]
fn a_blueprint_s_first_server_builds_beside_the_load_balancer_whatever_crashes() {
    let (mut kit, status) = started(CLOUD_INIT);
    assert_eq!(status, "PENDING_CREATE");
    assert_complains(&kit, &["openstackclusters", "WaitingForLoadBalancer"]);
    kit.settle();
    assert_serves(&kit);

    let mut kit = Kit::new(KINDS);
    given(&mut kit, CLOUD_INIT);
    for step in kit.settle_in_steps() {
        let mut resumed = Kit::resume(KINDS, &step);
        resumed.settle();
        assert_serves(&resumed);
    }
}

#[test]
fn a_server_that_cannot_be_made_to_wait_comes_after_the_load_balancer() {
    let (mut kit, status) = started(r#"{"ignition": {}}"#);
    assert_eq!(status, "ACTIVE");
    kit.settle();
    assert_serves(&kit);
}

#[test]
fn a_load_balancer_that_fails_to_build_comes_again_on_the_published_address() {
    let mut kit = Kit::new(KINDS);
    given(&mut kit, CLOUD_INIT);
    kit.world(|world| world.cloud.project("p").failing.push("loadbalancers"));
    kit.until(|kit| !kit.resources("servers").is_empty());
    let (first, server) = (only(&kit, "loadbalancers"), only(&kit, "servers"));
    kit.world(|world| world.cloud.project("p").failing.clear());
    kit.set_rule(|call| call.is("PUT", "/failover").then_some(Fault::Refuse(403)));
    kit.until(|kit| kit.resources("loadbalancers").iter().any(|it| it["id"] != first["id"]));
    kit.settle();
    assert_serves(&kit);
    assert_eq!(only(&kit, "servers")["id"], server["id"]);
}

#[test]
fn a_plain_cluster_is_provisioned_only_with_its_load_balancer() {
    let mut kit = Kit::new(CORE);
    namespace(&mut kit);
    kit.apply(&cluster("c", public()));
    kit.until(|kit| stored(kit, "OpenStackCluster", "c")["status"]["initialization"]["provisioned"] == true);
    assert_eq!(only(&kit, "loadbalancers")["provisioning_status"], "ACTIVE");
}

#[test]
fn ports_and_volumes_are_made_before_the_bootstrap_data_and_go_without_it() {
    let mut kit = running(CORE, &cluster("c", json!({})));
    let before = inventory(&kit);
    for name in ["a", "b"] {
        let mut objects = machine(name, json!({"rootVolume": {"sizeGiB": 5}}));
        objects[1]["spec"]["bootstrap"] = json!({});
        kit.apply(&objects);
    }
    kit.settle();
    assert_complains(&kit, &["WaitingForBootstrapData"]);
    assert_eq!(["ports", "volumes", "servers"].map(|plural| kit.resources(plural).len()), [2, 2, 0]);

    edit(&kit, "Machine", "a", json!({"spec": {"bootstrap": {"dataSecretName": "bootstrap"}}}));
    kit.settle();
    assert_eq!(["/ports", "/volumes", "/servers"].map(|ending| count(&kit, "POST", ending)), [2, 2, 1]);
    kit.delete(&["a", "b"].map(|name| stored(&kit, "Machine", name)));
    kit.settle();
    assert_holds(&kit, &before);
}
