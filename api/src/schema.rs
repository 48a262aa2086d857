//! Kubernetes extensions to JSON Schema, for `#[schemars(transform = ..)]`.

use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[schemars(transform = any)]
pub struct Free(pub Value);

/// The fields that a type does not know. With [`any`] the API server keeps them, so that they can be refused.
pub type Unknown = BTreeMap<String, Value>;

/// A list with no repeats.
pub fn set(schema: &mut Schema) {
    schema.insert("x-kubernetes-list-type".into(), json!("set"));
}

/// A list whose entries are told apart by one field.
pub fn keyed_by(key: &'static str) -> impl FnMut(&mut Schema) {
    move |schema| {
        schema.insert("x-kubernetes-list-type".into(), json!("map"));
        schema.insert("x-kubernetes-list-map-keys".into(), json!([key]));
    }
}

pub fn not_empty(schema: &mut Schema) {
    schema.insert("minProperties".into(), json!(1));
}

/// An object in which exactly one field is set.
pub fn one_of(schema: &mut Schema) {
    not_empty(schema);
    schema.insert("maxProperties".into(), json!(1));
}

/// Any JSON value.
pub fn any(schema: &mut Schema) {
    schema.insert("x-kubernetes-preserve-unknown-fields".into(), json!(true));
}

/// An object in which a field that is otherwise required may be left out.
pub fn optional(field: &'static str) -> impl FnMut(&mut Schema) {
    move |schema| {
        schema
            .get_mut("required")
            .and_then(Value::as_array_mut)
            .into_iter()
            .for_each(|all| all.retain(|name| name != field));
    }
}

/// A CEL rule that the API server enforces.
pub fn rule(rule: &'static str, message: &'static str) -> impl FnMut(&mut Schema) {
    move |schema| {
        if let Value::Array(rules) = schema.ensure_object().entry("x-kubernetes-validations").or_insert(json!([])) {
            rules.push(json!({"rule": rule, "message": message}));
        }
    }
}

/// For `#[serde(default = ..)]`.
pub fn yes() -> bool {
    true
}
