use crate::objects::*;

/// The pool, and two claims on it.
fn with_claims(kind: &str, spec: Value) -> Vec<Value> {
    let claim = |name| object("IPAddressClaim", name, json!({"spec": {"poolRef": reference(kind, "pool")}}));
    vec![object(kind, "pool", json!({"spec": spec})), claim("a"), claim("b")]
}

fn assert_each_has_its_own(kit: &Kit) {
    let [a, b] = ["a", "b"].map(|name| {
        assert_eq!(stored(kit, "IPAddressClaim", name)["status"]["addressRef"]["name"], name);
        stored(kit, "IPAddress", name)["spec"]["address"].clone()
    });
    assert!(a.is_string() && b.is_string() && a != b, "{a} and {b}");
}

mod fixed {
    use super::*;

    standing_checks!(|| Scenario {
        kinds: &[capo_kinds::ip_pool::setup],
        given: namespace,
        objects: with_claims(
            "OpenStackIPPool",
            json!({"ranges": [{"start": "10.9.0.2", "end": "10.9.0.9", "subnet": "10.9.0.0/24"}]})
        ),
        verify: assert_each_has_its_own,
    });
}

mod floating {
    use super::*;

    standing_checks!(|| Scenario {
        kinds: &[capo_kinds::floating_ip_pool::setup],
        given: namespace,
        objects: with_claims("OpenStackFloatingIPPool", json!({"identityRef": identity(), "reclaimPolicy": "Delete"})),
        verify: |kit| {
            assert_each_has_its_own(kit);
            assert_eq!(kit.resources("floatingips").len(), 2);
        },
    });
}

#[test]
fn a_claim_waits_while_its_cluster_is_paused_by_the_annotation() {
    let mut kit = Kit::new(&[capo_kinds::ip_pool::setup]);
    namespace(&mut kit);
    let mut objects = with_claims(
        "OpenStackIPPool",
        json!({"ranges": [{"start": "10.9.0.2", "end": "10.9.0.9", "subnet": "10.9.0.0/24"}]}),
    );
    objects[1]["spec"]["clusterName"] = "c".into();
    let paused = |value: Value| json!({"metadata": {"annotations": {"cluster.x-k8s.io/paused": value}}});
    kit.apply(&[with(cluster("c", json!({})).remove(1), paused("".into()))]);
    kit.apply(&objects);
    kit.settle();
    assert_eq!(stored(&kit, "IPAddress", "a"), Value::Null);
    edit(&kit, "Cluster", "c", paused(Value::Null));
    kit.settle();
    assert_each_has_its_own(&kit);
}
