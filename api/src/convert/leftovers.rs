//! Carries what one version cannot say in an annotation, so that a round trip loses nothing.

use std::collections::BTreeMap;

use serde_json::Value;

use super::tree::{differences, get, put, take, visit};
use crate::annotation::CONVERSION;

/// Converts by `forth`, puts back what an earlier conversion left over, and notes what this one does.
pub fn convert(mut source: Value, forth: impl Fn(Value) -> Value, back: impl Fn(Value) -> Value) -> Value {
    let earlier = take_note(&mut source);
    let mut result = forth(source.clone());
    let returned = back(result.clone());
    for (path, value) in earlier {
        let mut restored = result.clone();
        put(&mut restored, &path, value);
        // A leftover is invisible in the source's version. If it would show, an edit has overtaken it.
        if path.starts_with("spec.") && back(restored.clone()) == returned {
            result = restored;
        }
    }

    let lost = differences("spec", source.get("spec"), returned.get("spec"));
    let note: BTreeMap<String, &Value> =
        lost.into_iter().filter_map(|path| Some((path.clone(), get(&source, &path)?))).collect();
    if !note.is_empty() {
        let mut annotations =
            get(&result, "metadata.annotations").and_then(Value::as_object).cloned().unwrap_or_default();
        annotations.insert(CONVERSION.into(), serde_json::json!(note).to_string().into());
        put(&mut result, "metadata.annotations", annotations.into());
    }
    result
}

fn take_note(object: &mut Value) -> BTreeMap<String, Value> {
    let mut note = None;
    visit(object, "metadata", &mut |metadata| {
        let Some(annotations) = metadata.get_mut("annotations").and_then(Value::as_object_mut) else { return };
        note = annotations.remove(CONVERSION);
        if note.is_some() && annotations.is_empty() {
            take(metadata, "annotations");
        }
    });
    note.and_then(|note| serde_json::from_str(note.as_str()?).ok()).unwrap_or_default()
}
