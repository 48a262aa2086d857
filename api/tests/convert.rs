use capo_api::convert::{Kind, NEW, OLD, convert};
use fastrand::Rng;
use serde_json::{Value, json};

fn to(version: &str, object: Value) -> Value {
    convert(object, &format!("{}/{version}", capo_api::GROUP)).unwrap()
}

fn object(kind: &str, version: &str, key: &str, part: Value) -> Value {
    json!({"apiVersion": format!("{}/{version}", capo_api::GROUP), "kind": kind, "metadata": {"name": "x"}, key: part})
}

/// A value that fits `schema`, with a liking for empty ones.
fn arbitrary(schema: &Value, random: &mut Rng) -> Value {
    let number = |key: &str| schema[key].as_f64().map(|number| number as usize);
    if let Some(choices) = schema["enum"].as_array() {
        return random.choice(choices).unwrap().clone();
    }
    match schema["type"].as_str() {
        Some("boolean") => random.bool().into(),
        Some("integer") => (number("minimum").unwrap_or(0) + random.usize(..2)).into(),
        Some("array") => (0..number("minItems").unwrap_or(0) + random.usize(..2))
            .map(|_| arbitrary(&schema["items"], random))
            .collect(),
        Some("object") if schema.get("additionalProperties").is_some() => {
            json!({"key": arbitrary(&schema["additionalProperties"], random)})
        }
        Some("object") => {
            let mut fields: Vec<_> = schema["properties"].as_object().unwrap().iter().collect();
            random.shuffle(&mut fields);
            let required = |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
            let least = number("minProperties").unwrap_or(0);
            let chosen: Vec<_> = fields
                .iter()
                .enumerate()
                .filter(|(at, (name, _))| *at < least || required(name) || random.bool())
                .collect();
            let chosen = chosen.into_iter().take(number("maxProperties").unwrap_or(usize::MAX));
            Value::Object(chosen.map(|(_, (name, field))| ((*name).clone(), arbitrary(field, random))).collect())
        }
        _ => "x".repeat(number("minLength").unwrap_or(0) + random.usize(..2)).into(),
    }
}

/// Every field is one that the schema has, so the API server would prune nothing.
fn assert_fits(value: &Value, schema: &Value, path: &str) {
    assert!(!schema.is_null(), "{path} is not in the schema");
    for (name, field) in value.as_object().into_iter().flatten() {
        assert_fits(
            field,
            schema.get("additionalProperties").unwrap_or(&schema["properties"][name]),
            &format!("{path}.{name}"),
        );
    }
    value.as_array().into_iter().flatten().for_each(|item| assert_fits(item, &schema["items"], path));
}

#[test]
fn any_object_survives_a_round_trip_from_either_version() {
    let mut random = Rng::with_seed(1);
    for crd in capo_api::crd::all().unwrap().iter().filter(|crd| Kind::named(&crd.spec.names.kind).is_some()) {
        let schema = |version, part: &str| {
            let version = crd.spec.versions.iter().find(|it| it.name == version);
            json!(version)["schema"]["openAPIV3Schema"]["properties"][part].take()
        };
        for (from, other, part) in [(OLD, NEW, "spec"), (NEW, OLD, "spec"), (OLD, NEW, "status"), (NEW, OLD, "status")]
        {
            let (ours, theirs) = (schema(from, part), schema(other, part));
            for _ in 0..if ours.is_null() { 0 } else { 150 } {
                let mut value = arbitrary(&ours, &mut random);
                // As controllers write it: v1beta1 always has `ready`, and only conversion fills `deprecated`.
                value.as_object_mut().unwrap().remove("deprecated");
                if ours["properties"].get("ready").is_some() {
                    value["ready"] = (value.get("initialization").is_some() && random.bool()).into();
                }
                let original = object(&crd.spec.names.kind, from, part, value);
                let converted = to(other, original.clone());
                assert_fits(&converted[part], &theirs, part);
                assert_eq!(to(from, converted), original);
            }
        }
    }
}

#[test]
fn fields_move_and_flip() {
    let old = json!({
        "apiServerPort": 443,
        "disableAPIServerFloatingIP": true,
        "disablePortSecurity": false,
        "managedSecurityGroups": {"allNodesSecurityGroupRules": [{"name": "r"}]},
        "bastion": {"spec": {"flavor": "f", "ports": [{"disablePortSecurity": true}, {}]}},
    });
    let new = json!({
        "apiServer": {"port": 443, "enableFloatingIP": false},
        "managedNetwork": {"enablePortSecurity": true},
        "managedSecurityGroups": {"clusterNodesSecurityGroupRules": [{"name": "r"}]},
        "bastion": {"spec": {"flavor": {"filter": {"name": "f"}}, "ports": [{"enablePortSecurity": false}, {}]}},
    });
    assert_eq!(to(NEW, object("OpenStackCluster", OLD, "spec", old)), object("OpenStackCluster", NEW, "spec", new));
}

#[test]
fn the_flavor_id_wins_and_an_edit_outranks_a_leftover() {
    let mut new = to(NEW, object("OpenStackMachine", OLD, "spec", json!({"flavor": "name", "flavorID": "id"})));
    assert_eq!(new["spec"], json!({"flavor": {"id": "id"}}));
    new["spec"] = json!({"flavor": {"filter": {"name": "edited"}}});
    assert_eq!(to(OLD, new)["spec"], json!({"flavor": "edited"}));
}

#[test]
fn an_outside_manager_s_ready_means_provisioned() {
    let status = json!({"ready": true, "failureDomains": {"b": {}, "a": {"controlPlane": true}}});
    let expected = json!({"initialization": {"provisioned": true}, "failureDomains": [{"name": "a", "controlPlane": true}, {"name": "b"}]});
    assert_eq!(to(NEW, object("OpenStackCluster", OLD, "status", status))["status"], expected);
}

#[test]
fn odd_shapes_cause_no_panic() {
    for odd in [
        json!(null),
        json!(1),
        json!([1]),
        json!({"flavor": [], "ports": 1, "apiServer": "x", "conditions": [1], "failureDomains": [1]}),
    ] {
        for (from, other, part) in
            [(OLD, NEW, "spec"), (NEW, OLD, "spec"), (OLD, NEW, "status"), (NEW, OLD, "status"), (NEW, OLD, "metadata")]
        {
            for kind in ["OpenStackCluster", "OpenStackMachine"] {
                assert_eq!(to(other, object(kind, from, part, odd.clone()))["kind"], kind);
            }
        }
    }
    assert!(convert(json!(1), "v1").is_err());
}
