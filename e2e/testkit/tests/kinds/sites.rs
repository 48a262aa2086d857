//! Ordinary manifests, on clouds that are not the simplest.

use std::time::Duration;

use crate::objects::*;

fn started(objects: &[Value]) -> Kit {
    let mut kit = Kit::new(CORE);
    namespace(&mut kit);
    kit.apply(objects);
    kit
}

fn is_provisioned(kit: &Kit) -> bool {
    stored(kit, "OpenStackCluster", "c")["status"]["initialization"]["provisioned"] == true
}

/// The spec of a cluster on a network of the user's that has these subnets.
fn on_own_network(kit: &Kit, fields: Value, cidrs: &[&str]) -> Value {
    let network = make(kit, "networks", with(json!({"name": "own"}), fields));
    let subnet = |cidr| json!({"id": make(kit, "subnets", json!({"network_id": network["id"], "cidr": cidr}))["id"]});
    json!({"managedSubnets": [], "subnets": Value::from_iter(cidrs.iter().map(subnet))})
}

#[test]
fn the_network_is_built_while_a_hosted_control_plane_has_yet_to_name_the_endpoint() {
    for told in ["OpenStackCluster", "Cluster"] {
        let mut kit = started(&cluster("c", json!({"apiServer": {"fixedIP": null}})));
        kit.settle();
        only(&kit, "subnets");
        assert_complains(&kit, &["WaitingForEndpoint", "spec.controlPlaneEndpoint"]);
        let endpoint = json!({"host": "127.0.0.7", "port": 443});
        edit(&kit, told, "c", json!({"spec": {"controlPlaneEndpoint": endpoint}}));
        assert!(kit.until(is_provisioned) < Duration::from_secs(5));
        assert_eq!(stored(&kit, "OpenStackCluster", "c")["spec"]["controlPlaneEndpoint"], endpoint);
    }
}

#[test]
fn a_refused_bastion_holds_up_no_machine() {
    for code in [400, 403] {
        let mut kit = started(&cluster("c", with(public(), json!({"bastion": {"spec": hardware()}}))));
        kit.set_rule(move |call| call.is("POST", "/servers").then_some(Fault::Refuse(code)));
        kit.until(|kit| is_provisioned(kit) && kit.complaints().concat().contains("cannot create Server c-bastion"));
        let cluster = stored(&kit, "OpenStackCluster", "c");
        let bastion = items(&cluster["status"]["conditions"]).iter().find(|it| it["type"] == "BastionReady").unwrap();
        assert_eq!(bastion["status"], "False");
    }
}

#[test]
fn ports_on_a_network_without_port_security_get_no_group_and_no_pair() {
    let mut kit = started(&[]);
    let spec = on_own_network(&kit, json!({"port_security_enabled": false}), &["127.0.0.0/8"]);
    let more = json!({"managedSecurityGroups": {}, "apiServer": {"fixedIP": null, "virtualIP": {}}});
    kit.apply(&[cluster("c", with(more, spec)), control_plane_machine("m", json!({}))].concat());
    kit.settle();
    kit.restart();
    kit.settle();
    assert_eq!((kit.complaints(), kit.resources("servers").len()), (vec![], 1));
}

#[test]
fn a_floating_ip_reaches_a_port_that_has_two_ipv4_addresses() {
    let mut kit = started(&[]);
    let spec = on_own_network(&kit, json!({}), &["10.1.0.0/24", "10.2.0.0/24"]);
    let more = json!({"enableExternalNetwork": true, "apiServer": null, "bastion": {"spec": hardware()}});
    kit.apply(&[cluster("c", with(more, spec)), control_plane_machine("m", json!({}))].concat());
    kit.settle();
    assert_eq!(kit.complaints(), [""; 0]);
    assert_eq!(kit.resources("floatingips").iter().filter(|it| it["port_id"].is_string()).count(), 2);
}

#[test]
fn tags_that_differ_in_case_are_one_and_long_names_are_fitted() {
    let name = "m".repeat(253);
    let spec = json!({"tags": ["prod"], "rootVolume": {"sizeGiB": 1}, "ports": [{"nameSuffix": "storage"}]});
    let objects =
        [cluster("c", with(public(), json!({"tags": ["Prod", "PROD"]}))), control_plane_machine(&name, spec)].concat();
    let mut kit = running(CORE, &objects);
    assert_eq!(items(&only(&kit, "servers")["tags"]).len(), 1);
    only(&kit, "members");
    kit.restart();
    kit.settle();
    assert!(kit.writes().is_empty(), "{:#?}", kit.writes());
    kit.delete(&objects[1..2]);
    kit.settle();
    assert_is_empty(&kit);
}

#[test]
fn a_pool_in_error_is_updated_and_keeps_no_machine_if_that_does_not_help() {
    let mut kit = running(CORE, &cluster("c", public()));
    let break_pool = |kit: &Kit| {
        change(kit, "pools", &only(kit, "pools"), json!({"provisioning_status": "ERROR"}));
    };
    break_pool(&kit);
    let machine = control_plane_machine("m", json!({}));
    kit.apply(&machine);
    kit.until(|kit| is_ready(kit, "OpenStackMachine", "m"));
    only(&kit, "members");

    break_pool(&kit);
    kit.world(|world| world.cloud.project("p").failing.push("pools"));
    kit.delete(&machine[1..]);
    kit.until(|kit| stored(kit, "Machine", "m").is_null());
    assert_reports(&kit, "LoadBalancerError", "so the member stays");
}

#[test]
fn addresses_that_nova_does_not_count_as_a_change_reach_the_status() {
    let mut kit = running(CORE, &[cluster("c", json!({})), machine("m", json!({}))].concat());
    kit.run_for(Duration::from_secs(90));
    let added = json!({"other": [{"addr": "10.9.9.9", "version": 4, "OS-EXT-IPS:type": "fixed"}]});
    change(&kit, "servers", &only(&kit, "servers"), json!({"addresses": added}));
    let time =
        kit.until(|kit| stored(kit, "OpenStackMachine", "m")["status"]["addresses"].to_string().contains("10.9.9.9"));
    assert!(time < Duration::from_secs(40), "{time:?}");
}

#[test]
fn a_record_gets_the_least_ttl_that_designate_takes() {
    let mut kit = started(&[]);
    kit.world(|world| {
        world.cloud.project("p").least_ttl = 300;
        world.cloud.project("p").model.create("zones", None, json!({"name": "lab.test."}));
    });
    kit.apply(&cluster("c", json!({"apiServer": {"dns": {"name": "api.lab.test"}}})));
    kit.settle();
    assert_eq!((kit.complaints(), &only(&kit, "recordsets")["ttl"]), (vec![], &json!(300)));
}

#[test]
fn the_allow_list_has_the_address_of_a_router_that_the_spec_does_not_name() {
    let mut kit = started(&[]);
    let spec = on_own_network(&kit, json!({}), &["10.1.0.0/24"]);
    let gateway = json!({"external_fixed_ips": [{"ip_address": "127.8.8.8"}]});
    let (router, subnet) = (make(&kit, "routers", json!({"external_gateway_info": gateway})), only(&kit, "subnets"));
    make(
        &kit,
        "ports",
        json!({"network_id": subnet["network_id"], "device_id": router["id"], "device_owner": "network:router_interface"}),
    );
    let (theirs, allowed) =
        (inventory(&kit), json!({"apiServer": {"managedLoadBalancer": {"allowedCIDRs": ["127.5.0.0/16"]}}}));
    let mut objects = cluster("c", with(public(), allowed));
    objects[0] = with(objects[0].take(), json!({"spec": spec}));
    kit.apply(&objects);
    kit.settle();
    assert_eq!(only(&kit, "listeners")["allowed_cidrs"], json!(["10.1.0.0/24", "127.5.0.0/16", "127.8.8.8/32"]));
    kit.delete(&objects[1..]);
    kit.settle();
    assert_holds(&kit, &theirs);
}

#[test]
fn a_machine_in_another_project_gets_no_key_that_it_lacks_and_no_server_that_the_cloud_provider_would_miss() {
    let ports = json!([{"network": {"filter": {"name": "public"}}, "enablePortSecurity": false}]);
    let elsewhere = machine("m", json!({"identityRef": with(identity(), json!({"name": "other"})), "ports": ports}));
    let mut kit = started(
        &[vec![secret("other", "q")], cluster("c", json!({"managedSSHKey": {}, "cloudProvider": {}})), elsewhere]
            .concat(),
    );
    kit.settle();
    assert_complains(&kit, &["openstackmachines", "spec.identityRef", "would delete the Node"]);
    edit(&kit, "OpenStackCluster", "c", json!({"spec": {"cloudProvider": null}}));
    kit.until(|kit| is_ready(kit, "OpenStackMachine", "m"));
    assert_reports(&kit, "NoKeyPair", "spec.sshKeyName");
}
