use std::net::Ipv4Addr;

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

fn claim(name: &str) -> Value {
    object("IPAddressClaim", name, json!({"spec": {"poolRef": reference("OpenStackIPPool", "pool")}}))
}

fn large_pool() -> Value {
    let range = json!({"start": "10.9.0.1", "end": "10.9.255.254", "subnet": "10.9.0.0/16"});
    object("OpenStackIPPool", "pool", json!({"spec": {"ranges": [range]}}))
}

fn address(kit: &Kit, claim: &str) -> String {
    text(&stored(kit, "IPAddress", claim)["spec"]["address"]).into()
}

/// As 256cdd5 stored it, after a move that has brought neither its claims nor their IPAddresses yet.
fn released_pool(claims: usize) -> Value {
    let lease = |index: usize| {
        (format!("lease/{}", Ipv4Addr::from_bits(0x0a09_0001 + index as u32)), json!(format!("old-{index}")))
    };
    let record = json!({"format": 1, "resources": serde_json::Map::from_iter((0..claims).map(lease))});
    with(large_pool(), json!({"metadata": {"annotations": {RECORD: record.to_string()}}}))
}

#[test]
fn a_released_pool_is_migrated_and_moved_with_no_address_given_twice() {
    const KINDS: Kinds = &[capo_kinds::ip_pool::setup];
    let mut kit = Kit::new(KINDS);
    namespace(&mut kit);
    kit.apply(&[released_pool(3), claim("new"), claim("old-1")]);
    assert_survives_any_crash(
        KINDS,
        kit,
        |_| (),
        |kit| {
            assert_eq!(["new", "old-1"].map(|name| address(kit, name)), ["10.9.0.4", "10.9.0.2"]);
            let pool = stored(kit, "OpenStackIPPool", "pool");
            assert!(!text(&pool["metadata"]["annotations"][RECORD]).contains("lease/"));

            let mut moved = Kit::new(KINDS);
            namespace(&mut moved);
            moved.apply(&[copy_of(&pool, "pool"), claim("newer")]);
            moved.settle();
            moved.apply(&[claim("old-2"), claim("new")]);
            moved.settle();
            assert_eq!(
                ["newer", "old-2", "new"].map(|name| address(&moved, name)),
                ["10.9.0.5", "10.9.0.3", "10.9.0.4"]
            );
        },
    );
}

#[test]
fn a_pool_holds_20000_claims_in_its_annotation_and_refuses_the_next() {
    let mut kit = Kit::new(&[capo_kinds::ip_pool::setup]);
    namespace(&mut kit);
    kit.apply(&[released_pool(19_998), claim("a"), claim("b"), claim("c")]);
    kit.until(|kit| kit.complaints().concat().contains("pool: PoolExhausted: a pool holds at most 20000"));
    assert_eq!(["a", "b", "c"].map(|name| address(&kit, name)), ["10.9.78.31", "10.9.78.32", ""]);
    assert!(stored(&kit, "OpenStackIPPool", "pool")["metadata"]["annotations"].to_string().len() < 180 * 1024);
}
