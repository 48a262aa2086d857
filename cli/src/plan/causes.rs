//! Which of a blueprint's edited fields make a pool roll.

use std::collections::{BTreeMap, BTreeSet};

use capo_api::OpenStackBlueprint;
use capo_kinds::blueprint::{machines_digest, preview};
use capo_render::blueprint::Rendered;
use capo_runtime::Reconcile;
use serde_json::{Value, json};

/// More edits than this are not told apart.
const MOST: usize = 60;

/// Each field that differs, with a spec in which only that one is as it was. A group is found by its name.
fn undone(path: &str, old: &Value, new: &Value) -> Vec<(String, Value)> {
    let within = |place: &dyn Fn(&mut Value) -> &mut Value, found: Vec<(String, Value)>| {
        Vec::from_iter(found.into_iter().map(|(path, part)| {
            let mut whole = new.clone();
            *place(&mut whole) = part;
            (path, whole)
        }))
    };
    match (old, new) {
        _ if old == new => Vec::new(),
        // Half of a reference means nothing.
        (Value::Object(a), Value::Object(b)) if !path.ends_with(".image") && !path.ends_with(".flavor") => {
            let keys: BTreeSet<&String> = a.keys().chain(b.keys()).collect();
            keys.into_iter()
                .flat_map(|key| within(&|it| &mut it[key], undone(&format!("{path}.{key}"), &old[key], &new[key])))
                .collect()
        }
        (Value::Array(before), Value::Array(groups)) if path == "spec.workers" => {
            let pairs = groups
                .iter()
                .enumerate()
                .filter_map(|(index, it)| Some((index, before.iter().find(|old| old["name"] == it["name"])?, it)));
            pairs
                .flat_map(|(index, old, new)| {
                    within(&|it| &mut it[index], undone(&format!("{path}[{index}]"), old, new))
                })
                .collect()
        }
        _ => vec![(path.into(), old.clone())],
    }
}

/// By the names of the pools. `rendered` is that of `wanted`.
pub async fn of(
    live: &OpenStackBlueprint,
    wanted: &OpenStackBlueprint,
    rendered: &Rendered,
    reconcile: &Reconcile,
) -> BTreeMap<String, Vec<String>> {
    let mut causes = BTreeMap::<String, Vec<String>>::new();
    for (field, spec) in undone("spec", &json!(live.spec), &json!(wanted.spec)).into_iter().take(MOST) {
        let Ok(spec) = serde_json::from_value(crate::manifests::without_nulls(spec)) else { continue };
        let Ok(other) = Box::pin(preview(&OpenStackBlueprint { spec, ..wanted.clone() }, reconcile)).await else {
            continue;
        };
        let differs = |pool: &&_| other.pools.iter().all(|it| machines_digest(it) != machines_digest(pool));
        rendered
            .pools
            .iter()
            .filter(differs)
            .for_each(|pool| causes.entry(pool.name.clone()).or_default().push(field.clone()));
    }
    causes
}
