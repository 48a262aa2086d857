//! A manifest against its CRD's schema, as the API server would check it, less the CEL rules and formats.

use serde_json::Value;

use crate::finding::Findings;

/// `schema` is an `openAPIV3Schema` or a part of one, and `path` where `value` is.
pub fn shape(found: &mut Findings, path: &str, value: &Value, schema: &Value) {
    if schema["x-kubernetes-preserve-unknown-fields"] == true && schema["properties"].is_null() {
        return;
    }
    let (kind, size) = match value {
        Value::Object(fields) => ("object", Some(("Properties", "fields", fields.len()))),
        Value::Array(items) => ("array", Some(("Items", "entries", items.len()))),
        Value::String(text) => ("string", Some(("Length", "characters", text.chars().count()))),
        Value::Number(number) if number.is_i64() => ("integer", None),
        Value::Number(_) => ("number", None),
        Value::Bool(_) => ("boolean", None),
        Value::Null => ("null", None),
    };
    let either = schema["x-kubernetes-int-or-string"] == true && ["integer", "string"].contains(&kind);
    if schema["type"] != kind && !either {
        let wanted = schema["type"].as_str().unwrap_or("integer or string");
        return found.refuse(path, Some(format!("must be of type {wanted}, not {kind}")));
    }
    if let Some(choices) = schema["enum"].as_array() {
        found.require(choices.contains(value), path, format_args!("{value} is none of {}", schema["enum"]));
    }
    let (low, high, unit, amount) = match size {
        Some((key, unit, size)) => {
            (&schema[format!("min{key}")], &schema[format!("max{key}")], format!(" {unit}"), size as f64)
        }
        None => (&schema["minimum"], &schema["maximum"], String::new(), value.as_f64().unwrap_or_default()),
    };
    let verb = if size.is_some() { "have" } else { "be" };
    found.refuse(path, low.as_f64().filter(|low| amount < *low).map(|low| format!("must {verb} at least {low}{unit}")));
    found.refuse(
        path,
        high.as_f64().filter(|high| amount > *high).map(|high| format!("must {verb} at most {high}{unit}")),
    );

    for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        found.require(
            value.get(name).is_some() || schema["properties"][name].get("default").is_some(),
            &format!("{path}.{name}"),
            "is required",
        );
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        match schema["properties"].get(name).or(schema.get("additionalProperties")) {
            Some(schema) => shape(found, &format!("{path}.{name}"), field, schema),
            None => found.refuse(&format!("{path}.{name}"), Some("is not a known field".into())),
        }
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        shape(found, &format!("{path}[{index}]"), item, &schema["items"]);
    }
}
