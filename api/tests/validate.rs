use capo_api::validate;
use serde_json::{Value, json};

fn with(mut base: Value, fields: Value) -> Value {
    base.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    base
}

fn cluster(fields: Value) -> Vec<String> {
    let base = json!({"identityRef": {"name": "s", "cloudName": "c"}, "managedSubnets": [{"cidr": "10.6.0.0/24"}]});
    validate::cluster(&serde_json::from_value(with(base, fields)).unwrap()).err().unwrap_or_default().lines()
}

fn rule(fields: Value) -> Vec<String> {
    let rule = with(json!({"name": "r", "direction": "ingress"}), fields);
    cluster(json!({"managedSecurityGroups": {"workerNodesSecurityGroupRules": [rule]}}))
}

fn machine(fields: Value, cluster_tags: &[String]) -> Vec<String> {
    let base = json!({"flavor": {"id": "1"}, "image": {"filter": {"name": "i"}}});
    validate::machine(&serde_json::from_value(with(base, fields)).unwrap(), cluster_tags)
        .err()
        .unwrap_or_default()
        .lines()
}

#[test]
fn good_specs_pass() {
    assert_eq!(cluster(json!({})), [""; 0]);
    assert_eq!(rule(json!({"protocol": "tcp", "portRangeMin": 22, "remoteIPPrefix": "10.0.0.1"})), [""; 0]);
    assert_eq!(machine(json!({"tags": ["a=b"], "ports": [{}, {"nameSuffix": "x"}]}), &[]), [""; 0]);
}

#[test]
fn each_finding_names_its_field_and_cause() {
    let pool = |start, end| json!({"managedSubnets": [{"cidr": "10.0.0.0/24", "allocationPools": [{"start": start, "end": end}]}]});
    for (findings, expected) in [
        (cluster(json!({"managedSubnets": []})), "spec.managedSubnets: set it"),
        (
            cluster(json!({"apiServer": {"managedLoadBalancer": {"allowedCIDRs": ["all"]}}})),
            "allowedCIDRs[0]: \"all\" is not",
        ),
        (
            cluster(json!({"bastion": {"spec": {"flavor": {}, "image": {}, "tags": ["a/b"]}}})),
            "spec.bastion.spec.tags[0]",
        ),
        (cluster(json!({"managedSubnets": [{"cidr": "10.0.0"}]})), r#"[0].cidr: "10.0.0" is not a CIDR"#),
        (cluster(pool("10.0.0.9", "10.0.0.2")), "allocationPools[0]: ends before it starts"),
        (cluster(pool("10.0.0.9", "10.0.1.2")), "allocationPools[0]: is outside 10.0.0.0/24"),
        (cluster(json!({"apiServer": {"floatingIP": "host"}})), r#"floatingIP: "host" is not an IP address"#),
        (cluster(json!({"tags": ["a,b"]})), "spec.tags[0]: a tag has"),
        (rule(json!({"remoteGroupID": "g", "remoteIPPrefix": "::/0"})), "Rules[0]: set only one"),
        (rule(json!({"etherType": "IPv4", "remoteIPPrefix": "::/0"})), "remoteIPPrefix: ::/0 is not IPv4"),
        (rule(json!({"portRangeMin": 22})), "portRangeMin: needs a protocol"),
        (rule(json!({"protocol": "tcp", "portRangeMax": 70000})), "portRangeMax: 70000 is not between"),
        (machine(json!({"providerID": "aws:///i"}), &[]), "spec.providerID: is not"),
        (machine(json!({}), &["a/b".into()]), "the OpenStackCluster's spec.tags[0]: a server's tag"),
        (machine(json!({"serverMetadata": [{"key": "a/b", "value": "v"}]}), &[]), "[0].key: Nova allows"),
        (machine(json!({"serverMetadata": [{"key": "capo-rs-owner", "value": "v"}]}), &[]), "[0].key: is reserved"),
        (machine(json!({"ports": [{}, {"nameSuffix": "0"}]}), &[]), "spec.ports[1]: has the same name"),
        (machine(json!({"ports": [{"fixedIPs": [{}]}]}), &[]), "fixedIPs[0]: needs a subnet"),
    ] {
        assert!(matches!(&findings[..], [only] if only.contains(expected)), "{findings:?} should be {expected:?}");
    }
}

#[test]
fn all_findings_come_at_once() {
    assert_eq!(cluster(json!({"managedSubnets": [{"cidr": "x", "dnsNameservers": ["y"]}], "tags": [""]})).len(), 3);
}
