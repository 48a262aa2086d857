//! A blueprint's patches, and the findings of a rendering.

use std::collections::BTreeSet;

use capo_api::blueprint::Patch;
use capo_api::finding::Findings;
use capo_api::{crd, validate};
use serde_json::{Value, json};

pub struct Patcher<'a> {
    patches: &'a [Patch],
    used: BTreeSet<usize>,
    pub found: Findings,
    /// What the patches do that is hardly meant. A stored blueprint is rendered with these all the same.
    pub mistakes: Findings,
}

impl<'a> Patcher<'a> {
    pub fn new(patches: &'a [Patch]) -> Self {
        Self { patches, used: BTreeSet::new(), found: Findings::default(), mistakes: Findings::default() }
    }

    /// A patch that fails is noted and left out.
    pub fn apply(&mut self, mut object: Value, pool: Option<&str>) -> Value {
        for (index, patch) in self.patches.iter().enumerate() {
            if json!(patch.kind) == object["kind"] && patch.pool.as_deref().is_none_or(|name| Some(name) == pool) {
                self.used.insert(index);
                match patched(&object, patch) {
                    Ok(patched) => {
                        let field = format!("spec.patches[{index}]");
                        patch.merge.iter().for_each(|merge| {
                            dropped(&mut self.mistakes, &format!("{field}.merge"), &object, &merge.0)
                        });
                        let known = misfits(&object);
                        misfits(&patched)
                            .iter()
                            .filter(|it| !known.contains(it))
                            .for_each(|it| self.mistakes.add(&field, it));
                        object = patched;
                    }
                    Err((key, cause)) => self.found.add(format_args!("spec.patches[{index}]{key}"), cause),
                }
            }
        }
        object
    }

    /// Returns the mistakes.
    pub fn finish(mut self) -> Result<Findings, Findings> {
        for index in (0..self.patches.len()).filter(|index| !self.used.contains(index)) {
            self.found.add(format_args!("spec.patches[{index}]"), "no generated object has this kind and pool");
        }
        self.found.0.dedup();
        self.mistakes.0.dedup();
        self.found.into_result().map(|()| self.mistakes)
    }
}

/// The lists of which a cluster needs every generated entry.
const NEEDED: [&str; 7] = [
    "extraVolumes",
    "kubeletExtraArgs",
    "extraArgs",
    "files",
    "preKubeadmCommands",
    "postKubeadmCommands",
    "clusterNodesSecurityGroupRules",
];

/// A merge patch replaces a list whole.
fn dropped(found: &mut Findings, path: &str, object: &Value, merge: &Value) {
    let name = |entry: &Value| entry["name"].as_str().or(entry["path"].as_str()).or(entry.as_str()).map(String::from);
    for (key, new) in merge.as_object().into_iter().flatten() {
        let path = format!("{path}.{key}");
        match (&object[key], new) {
            (Value::Array(old), Value::Array(new)) if NEEDED.contains(&key.as_str()) => {
                let lost: Vec<String> = old
                    .iter()
                    .filter_map(name)
                    .filter(|it| !new.iter().filter_map(name).any(|other| other == *it))
                    .collect();
                let problem = format_args!(
                    "replaces the list, and so drops {}; add to it with a json patch, or repeat those",
                    lost.join(", ")
                );
                found.require(lost.is_empty(), &path, problem);
            }
            (old, new) => dropped(found, &path, old, new),
        }
    }
}

/// Where an object of one of our own kinds does not fit its schema.
fn misfits(object: &Value) -> Vec<String> {
    let mut found = Findings::default();
    if let Some(schema) = crd::spec_schema(object) {
        validate::shape(&mut found, "spec", &object["spec"], schema);
    }
    found.lines()
}

/// A failure has the path of the field at fault within the patch, and the cause.
fn patched(object: &Value, patch: &Patch) -> Result<Value, (&'static str, String)> {
    if patch.merge.is_none() && patch.json.is_empty() {
        return Err(("", "needs merge or json".into()));
    }
    let mut patched = object.clone();
    patch.merge.iter().for_each(|merge| json_patch::merge(&mut patched, &merge.0));
    let operations: json_patch::Patch =
        serde_json::from_value(json!(patch.json)).map_err(|error| (".json", error.to_string()))?;
    // Each copy can double the object.
    if operations.iter().any(|operation| matches!(operation, json_patch::PatchOperation::Copy(_))) {
        return Err((".json", "`copy` is not supported".into()));
    }
    json_patch::patch(&mut patched, &operations).map_err(|error| (".json", error.to_string()))?;

    let fixed = |object: &Value| {
        let mut metadata = object["metadata"].as_object()?.clone();
        let maps =
            ["labels", "annotations"].into_iter().filter_map(|key| metadata.remove(key)).all(|map| map.is_object());
        (maps && object["spec"].is_object()).then(|| json!([object["apiVersion"], object["kind"], metadata]))
    };
    if fixed(&patched) != fixed(object) {
        return Err(("", "may change only the spec, the labels and the annotations".into()));
    }
    Ok(patched)
}
