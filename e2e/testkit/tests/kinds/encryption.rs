use std::time::Duration;

use base64::prelude::*;
use capo_testkit::Snapshot;
use capo_testkit::api_server::Key;

use crate::managed::*;

fn encrypted() -> Value {
    json!({"controlPlane": {"replicas": 3, "encryption": {}}})
}

fn decoded(value: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(text(value)).unwrap()
}

/// The keys of each control-plane machine, the one that it writes with first.
fn keys(step: &Snapshot) -> Vec<Vec<String>> {
    let secret = &step.management.objects[&Key::new("Secret", "n", "c-encryption")];
    let of = |config: &Value| {
        let file = items(&config["spec"]["files"]).iter().find(|it| text(&it["path"]).ends_with("encryption.json"));
        let Some(file) = file else { return vec!["plain".into()] };
        let sent = decoded(&secret["data"][text(&file["contentFrom"]["secret"]["key"])]);
        let file: Value = serde_json::from_slice(&BASE64_STANDARD.decode(sent).unwrap()).unwrap();
        let name = |it: &Value| it["secretbox"]["keys"][0]["name"].as_str().unwrap_or("plain").to_owned();
        items(&file["resources"][0]["providers"]).iter().map(name).collect()
    };
    step.management.all("KubeadmConfig").iter().filter(|it| it["spec"].is_object()).map(|it| of(it)).collect()
}

fn state(step: &Snapshot) -> Value {
    let secret = step.management.objects.get(&Key::new("Secret", "n", "c-encryption"));
    secret.map_or(Value::Null, |it| serde_json::from_slice(&decoded(&it["data"]["rotation"])).unwrap())
}

#[track_caller]
fn assert_each_can_read_what_any_writes(steps: &[Snapshot]) {
    for all in steps.iter().filter(|step| !state(step).is_null()).map(keys) {
        assert!(all.iter().all(|writer| all.iter().all(|reader| reader.contains(&writer[0]))), "{all:?}");
    }
}

fn add_secret(kit: &Kit) {
    let secret = object("Secret", "kept", json!({}));
    kit.world(|world| world.workload.put(&Key::of(&secret), secret));
}

#[test]
fn a_rotation_adds_promotes_rewrites_and_retires_whatever_crashes() {
    let mut kit = managed(encrypted());
    assert_eq!((machines(&kit).len(), &keys(&kit.snapshot())[0]), (4, &vec!["key-1".into(), "plain".into()]));
    add_secret(&kit);
    request(&kit, "rotate-encryption-key", "1");
    let steps = kit.settle_in_steps();
    assert_each_can_read_what_any_writes(&steps);
    let mut phases: Vec<Value> = steps.iter().map(|step| state(step)["phase"].take()).collect();
    phases.dedup();
    assert_eq!(json!(phases), json!(["Add", "Promote", "Rewrite", "Retire", null]));
    let rewrite = kit.writes().iter().rev().position(|call| call.is("PATCH", "/secrets/kept")).unwrap();
    assert_eq!(keys(&steps[steps.len() - 1 - rewrite]), [["key-2", "key-1", "plain"]; 3]);

    let key = stored(&kit, "Secret", "c-encryption")["data"]["key-2"].take();
    crash_at_each_step(&steps, state, |kit, later| {
        assert_each_can_read_what_any_writes(later);
        assert_eq!(keys(&kit.snapshot()), [["key-2", "plain"]; 3]);
        assert_eq!(
            (&stored(kit, "Secret", "c-encryption")["data"]["key-2"], &status(kit)["encryption"]["key"]),
            (&key, &json!("key-2"))
        );
    });
}

#[test]
fn it_is_turned_on_ages_and_is_turned_off_on_a_running_cluster() {
    let mut kit = managed(json!({"controlPlane": {"replicas": 3}}));
    add_secret(&kit);
    change_spec(&kit, json!({"controlPlane": {"encryption": {"rotateAfterDays": 1}}}));
    assert_each_can_read_what_any_writes(&kit.settle_in_steps());
    assert_eq!(keys(&kit.snapshot()), [["key-1", "plain"]; 3]);
    kit.run_for(Duration::from_secs(25 * 3600));
    assert_eq!(keys(&kit.snapshot()), [["key-2", "plain"]; 3]);
    change_spec(&kit, json!({"controlPlane": {"encryption": null}}));
    assert_each_can_read_what_any_writes(&kit.settle_in_steps());
    assert_eq!(keys(&kit.snapshot()), [["plain"]; 3]);
    assert_eq!(
        (count(&kit, "PATCH", "/secrets/kept"), &status(&kit)["encryption"], kit.complaints()),
        (3, &Value::Null, vec![])
    );
}

#[test]
fn a_secret_that_cannot_be_rewritten_keeps_the_old_key_in_use() {
    let mut kit = managed(encrypted());
    add_secret(&kit);
    kit.set_rule(|call| call.is("PATCH", "/secrets/kept").then_some(Fault::Refuse(403)));
    request(&kit, "rotate-encryption-key", "1");
    kit.run_for(Duration::from_secs(3600));
    assert_complains(&kit, &["cannot rewrite Secret n/kept"]);
    assert_eq!(keys(&kit.snapshot()), [["key-2", "key-1", "plain"]; 3]);
}

#[test]
fn lost_keys_are_never_made_anew_nor_taken_from_the_machines() {
    let mut kit = managed(encrypted());
    let (before, secret) = (machines(&kit), stored(&kit, "Secret", "c-encryption"));
    assert_eq!(secret["metadata"]["finalizers"], json!(["capo-rs.cluster.x-k8s.io/credentials"]));
    kit.delete(std::slice::from_ref(&secret));
    edit(&kit, "Secret", "c-encryption", json!({"metadata": {"finalizers": null}}));
    for spec in [encrypted(), json!({"controlPlane": {"encryption": null}})] {
        change_spec(&kit, spec);
        kit.settle();
        assert_complains(&kit, &["EncryptionKeyLost", "restore it"]);
        assert_eq!((machines(&kit), stored(&kit, "Secret", "c-encryption")), (before.clone(), Value::Null));
    }
    change_spec(&kit, encrypted());
    kit.apply(&[secret]);
    kit.settle();
    assert_eq!((machines(&kit), kit.complaints()), (before, vec![]));
}
