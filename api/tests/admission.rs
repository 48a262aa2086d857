use capo_api::admission::Review;
use serde_json::{Value, json};

fn merged(mut base: Value, patch: &Value) -> Value {
    let (Some(fields), Some(changes)) = (base.as_object_mut(), patch.as_object()) else { return patch.clone() };
    for (key, change) in changes {
        let old = fields.remove(key).unwrap_or(json!({}));
        if !change.is_null() {
            fields.insert(key.clone(), merged(old, change));
        }
    }
    base
}

/// What is refused when `patch` is merged into `before`.
fn edit(kind: &str, before: &Value, patch: Value, dry_run: bool) -> String {
    let object = &merged(before.clone(), &patch);
    Review { kind, object, before: Some(before), dry_run }.decide().err().unwrap_or_default().to_string()
}

fn cluster() -> Value {
    let spec = json!({
        "identityRef": {"name": "s", "cloudName": "c"},
        "network": {"filter": {"name": "n"}},
        "subnets": [{"filter": {"name": "s", "tags": ["a", "b"]}}],
        "managedSecurityGroups": {},
        "apiServer": {"managedLoadBalancer": {"enabled": true}},
        "controlPlaneEndpoint": {"host": "127.77.0.1", "port": 6443},
    });
    let network = json!({"id": "n1", "subnets": [{"id": "s1", "cidr": "10.0.0.0/24"}]});
    json!({"spec": spec, "status": {"network": network, "apiServerManagedLoadBalancer": {"id": "l", "ip": "127.77.0.1"}}})
}

fn machine() -> Value {
    json!({"flavor": {"filter": {"name": "f"}}, "image": {"filter": {"name": "i"}}, "ports": [{"nameSuffix": "a"}]})
}

#[test]
fn a_cluster_takes_capo_s_edits_and_changes_of_spelling() {
    let load_balancer = json!({"additionalPorts": [22], "allowedCIDRs": ["10.0.0.0/8"], "monitor": {"delay": 3}});
    let bastion = json!({"spec": machine()});
    for patch in [
        json!({"identityRef": {"name": "t"}, "tags": ["t"], "bastion": bastion, "primarySubnet": {"id": "s1"}}),
        json!({"apiServer": {"managedLoadBalancer": load_balancer, "floatingIP": "127.77.0.1"}}),
        json!({"managedSecurityGroups": {"allowAllInClusterTraffic": true}, "controlPlaneAvailabilityZones": ["a"]}),
        json!({"network": {"filter": null, "id": "n1"}, "subnets": [{"id": "s1"}]}),
        json!({"enableExternalNetwork": true, "apiServer": {"port": 6443, "enableFloatingIP": true, "fixedIP": ""}}),
        json!({"subnets": [{"filter": {"name": "s", "tags": ["b", "a"], "tagsAny": []}}], "managedSubnets": []}),
    ] {
        assert_eq!(edit("OpenStackCluster", &cluster(), json!({"spec": patch}), false), "");
    }
}

#[test]
fn other_edits_to_a_cluster_are_refused_by_field() {
    for (patch, field) in [
        (
            json!({"network": {"filter": null, "id": "n2"}}),
            "spec.network.filter.name: cannot be changed; spec.network.id",
        ),
        (json!({"subnets": [{"filter": {"name": "t", "tags": ["a", "b"]}}]}), "spec.subnets[0].filter.name"),
        (
            json!({"apiServer": {"managedLoadBalancer": {"provider": "ovn"}}}),
            "spec.apiServer.managedLoadBalancer.provider",
        ),
        (
            json!({"apiServer": {"managedLoadBalancer": {"enabled": false}}}),
            "spec.apiServer.managedLoadBalancer.enabled",
        ),
        (json!({"apiServer": {"floatingIP": "127.77.0.2"}}), "spec.apiServer.floatingIP"),
        (json!({"controlPlaneEndpoint": {"host": "127.77.0.2"}}), "spec.controlPlaneEndpoint.host"),
        (json!({"managedNetwork": {"mtu": 1400}}), "spec.managedNetwork.mtu"),
    ] {
        assert_eq!(
            edit("OpenStackCluster", &cluster(), json!({"spec": patch}), false),
            format!("{field}: cannot be changed")
        );
    }
    assert!(
        edit("OpenStackCluster", &cluster(), json!({"spec": {"tags": ["a/b"]}}), false).starts_with("spec.tags[0]")
    );
    let removal = json!({"spec": {"managedSecurityGroups": null}});
    assert_eq!(edit("OpenStackCluster", &cluster(), removal, false), "spec.managedSecurityGroups: cannot be removed");
}

#[test]
fn an_endpoint_that_the_user_serves_can_be_set_late_once() {
    let before =
        merged(cluster(), &json!({"spec": {"controlPlaneEndpoint": null, "apiServer": {"enableFloatingIP": false}}}));
    let late = |address| json!({"spec": {"controlPlaneEndpoint": {"host": address}, "apiServer": {"fixedIP": address, "port": 443}}});
    assert_eq!(edit("OpenStackCluster", &before, late("127.0.0.8"), false), "");
    assert!(
        edit("OpenStackCluster", &merged(before, &late("127.0.0.8")), late("127.0.0.9"), false).contains("fixedIP")
    );
}

#[test]
fn machines_change_only_in_what_can_be_applied_to_a_running_server() {
    let before = json!({"spec": machine()});
    let pairs = json!([{"nameSuffix": "a", "allowedAddressPairs": [{"ipAddress": "10.0.0.1"}]}]);
    let allowed =
        json!({"providerID": "openstack:///1", "ports": pairs, "tags": ["t"], "trunk": false, "sshKeyName": ""});
    assert_eq!(edit("OpenStackMachine", &before, json!({"spec": allowed}), false), "");
    let refused = edit("OpenStackMachine", &before, json!({"spec": {"ports": [{"nameSuffix": "b"}]}}), false);
    assert_eq!(refused, "spec.ports[0].nameSuffix: cannot be changed");

    let spec = json!({"identityRef": {"name": "s", "cloudName": "c"}, "flavor": "f", "image": {"id": "i"}, "ports": [{"disablePortSecurity": true}]});
    let respelled = json!({"spec": {"ports": [{"enablePortSecurity": false}], "availabilityZone": "z"}});
    assert_eq!(
        edit("OpenStackServer", &json!({"spec": spec}), respelled, false),
        "spec.availabilityZone: cannot be changed"
    );
}

#[test]
fn templates_yield_only_to_a_topology_dry_run() {
    for (kind, spec, change) in [
        ("OpenStackMachineTemplate", machine(), json!({"configDrive": true})),
        ("OpenStackClusterTemplate", cluster()["spec"].take(), json!({"controlPlaneOmitAvailabilityZone": true})),
    ] {
        let before = json!({"spec": {"template": {"spec": spec}}});
        let patch = json!({"spec": {"template": {"spec": change}}});
        let marked =
            merged(patch.clone(), &json!({"metadata": {"annotations": {"topology.cluster.x-k8s.io/dry-run": ""}}}));
        assert!(edit(kind, &before, patch, true).starts_with("spec.template.spec."));
        assert!(edit(kind, &before, marked.clone(), false).ends_with("cannot be changed"));
        assert_eq!(edit(kind, &before, marked, true), "");
    }
}

#[test]
fn creation_refuses_contradictions_and_warns_of_the_rest() {
    let create = |kind, spec| {
        Review { kind, object: &json!({"spec": spec}), before: None, dry_run: false }
            .decide()
            .map(|warnings| warnings.lines())
    };
    let root = json!({"rootVolume": {"sizeGiB": 1}, "additionalBlockDevices": [{"name": "root", "sizeGiB": 1, "storage": {"type": "Local"}}]});
    assert!(
        create("OpenStackMachine", merged(machine(), &root)).unwrap_err().to_string().contains("taken by rootVolume")
    );
    let open = json!({"ports": [{"enablePortSecurity": false, "securityGroups": [{"id": "g"}]}]});
    assert!(
        create("OpenStackMachine", merged(machine(), &open)).unwrap_err().to_string().contains("needs port security")
    );
    let unused = merged(cluster()["spec"].take(), &json!({"managedNetwork": {"mtu": 1400}}));
    assert_eq!(
        create("OpenStackCluster", unused).unwrap(),
        ["spec.managedNetwork: has no effect without managedSubnets"]
    );
}

#[test]
fn a_cluster_with_a_name_gains_and_loses_zones() {
    let zones = |subnet: Value| json!([{"availabilityZone": "a", "subnet": subnet}, {"availabilityZone": "b"}]);
    let patch = |all| json!({"spec": {"apiServer": {"floatingIP": null, "managedLoadBalancer": {"availabilityZoneSubnets": all}}}});
    let refusal = |before: &Value, all| edit("OpenStackCluster", before, patch(all), false);
    assert!(refusal(&cluster(), zones(Value::Null)).contains("availabilityZoneSubnets: needs a name for the endpoint"));
    let own = json!({"controlPlaneEndpoint": {"host": "api.example.com"}, "apiServer": {"floatingIP": "127.77.0.1"}});
    let named = merged(cluster(), &json!({"spec": own}));
    assert_eq!(refusal(&named, zones(Value::Null)), "");
    let zoned = merged(named, &patch(zones(Value::Null)));
    assert_eq!(refusal(&zoned, json!([{"availabilityZone": "b"}])), "");
    assert!(
        refusal(&zoned, zones(json!({"id": "s"}))).ends_with("availabilityZoneSubnets[0].subnet: cannot be changed")
    );
}

/// The refusals or the warnings of a new blueprint that is the example with `spec` merged in.
fn created(example: &str, spec: Value) -> Result<String, String> {
    let object = &merged(serde_saphyr::from_str(example).unwrap(), &json!({"spec": spec}));
    let decided = Review { kind: "OpenStackBlueprint", object, before: None, dry_run: false }.decide();
    decided.map(|found| found.to_string()).map_err(|found| found.to_string())
}

#[test]
fn a_new_blueprint_s_network_must_carry_its_families() {
    let example = include_str!("../../examples/dual-stack.yaml");
    assert_eq!(created(example, json!({"network": {"services": null}})), Ok(String::new()));
    let only = |cidr| json!({"managedSubnets": [{"cidr": cidr}]});
    let ipv6 = json!({"pods": ["fd00:1::/48"], "services": ["fd00:2::/108"]});
    for (spec, words) in [
        (
            json!({"infrastructure": only("10.6.0.0/20")}),
            "spec.network.pods: has an IPv6 range, and the machines have no",
        ),
        (json!({"network": {"pods": null}}), "spec.network.services: is IPv4 and IPv6"),
        (json!({"network": ipv6}), "spec.network.pods: must begin with an IPv4 range"),
        (
            json!({"network": ipv6, "infrastructure": only("fd00::/64")}),
            "spec.infrastructure.apiServer.enableFloatingIP",
        ),
    ] {
        assert!(created(example, spec).unwrap_err().starts_with(words), "{words}");
    }
}

#[test]
fn restricted_egress_warns_of_names_until_the_user_has_written_a_rule() {
    let example = include_str!("../../examples/restricted-egress.yaml");
    let named = json!({"ntpServers": ["192.0.2.123", "time.example.com"]});
    assert_eq!(created(example, named.clone()), Ok(String::new()));
    let no_rule = json!({"infrastructure": {"managedSecurityGroups": {"clusterNodesSecurityGroupRules": []}}});
    let warning = created(example, merged(named, &no_rule)).unwrap();
    assert!(
        warning.starts_with("spec.ntpServers[1]: time.example.com is a name") && warning.ends_with("udp 123"),
        "{warning}"
    );
}
