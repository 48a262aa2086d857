//! A blueprint's patches, and the findings of a rendering.

use std::collections::BTreeSet;

use capo_api::blueprint::Patch;
use capo_api::finding::Findings;
use serde_json::{Value, json};

pub struct Patcher<'a> {
    patches: &'a [Patch],
    used: BTreeSet<usize>,
    pub found: Findings,
}

impl<'a> Patcher<'a> {
    pub fn new(patches: &'a [Patch]) -> Self {
        Self { patches, used: BTreeSet::new(), found: Findings::default() }
    }

    /// A patch that fails is noted and left out.
    pub fn apply(&mut self, mut object: Value, pool: Option<&str>) -> Value {
        for (index, patch) in self.patches.iter().enumerate() {
            if json!(patch.kind) == object["kind"] && patch.pool.as_deref().is_none_or(|name| Some(name) == pool) {
                self.used.insert(index);
                match patched(&object, patch) {
                    Ok(patched) => object = patched,
                    Err((key, cause)) => self.found.add(format_args!("spec.patches[{index}]{key}"), cause),
                }
            }
        }
        object
    }

    pub fn finish(mut self) -> Result<(), Findings> {
        for index in (0..self.patches.len()).filter(|index| !self.used.contains(index)) {
            self.found.add(format_args!("spec.patches[{index}]"), "no generated object has this kind and pool");
        }
        self.found.0.dedup();
        self.found.into_result()
    }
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
