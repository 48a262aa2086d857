//! An action as a plan shows it.

use std::collections::BTreeMap;

use capo_api::lifecycle::{Phase, Type};
use capo_cloud::ResourceKind;
use capo_cloud::dry_run::is_planned;
use capo_runtime::{Mark, Sent};
use serde::Serialize;
use serde_json::Value;

/// In place of an id or an address that the cloud has yet to give.
const UNKNOWN: &str = "(known after apply)";

#[derive(Debug, Serialize)]
pub struct Planned {
    /// `create`, `adopt`, `update` or `delete`.
    pub verb: String,
    pub kind: ResourceKind,
    pub name: String,
    pub phase: Phase,
    pub method: String,
    /// Below the service's root.
    pub path: String,
    /// What is sent, less secrets.
    pub fields: BTreeMap<String, Value>,
    /// For a change, what those fields hold now.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub before: BTreeMap<String, Value>,
}

fn shown_text(text: &str) -> String {
    text.split(' ').map(|word| if is_planned(word) { UNKNOWN } else { word }).collect::<Vec<_>>().join(" ")
}

/// A new object's owner id is chosen only when it is applied, so marks are left out.
fn shown(key: &str, value: &Value) -> Value {
    match value {
        _ if ["user_data", "password"].contains(&key) => "(hidden)".into(),
        Value::String(text) if Mark::parse(text).is_some() => {
            format!("{} (owner mark)", Mark::text_of(text)).trim_start().into()
        }
        Value::String(text) => shown_text(text).into(),
        Value::Array(items) => items.iter().map(|item| shown(key, item)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), shown(key, field))).collect(),
        other => other.clone(),
    }
}

impl Planned {
    pub fn new(Sent { action, lifecycle_type, before }: &Sent) -> Self {
        let (request, before) = (&action.request, before.as_ref());
        let is_identity = request.service == capo_cloud::Service::Identity;
        let body = request.body.as_ref().map(|body| body.get(request.label.0).unwrap_or(body));
        let fields = body.and_then(Value::as_object).into_iter().flatten();
        Self {
            verb: format!("{:?}", action.verb).to_lowercase(),
            kind: action.kind,
            name: shown_text(&action.name),
            phase: lifecycle_type.map_or(if is_identity { Phase::Security } else { Phase::Cluster }, Type::phase),
            method: request.method.to_string(),
            path: request.path.iter().map(|segment| shown_text(segment)).collect::<Vec<_>>().join("/"),
            before: fields.clone().filter_map(|(key, _)| Some((key.clone(), shown(key, &before?[key])))).collect(),
            fields: fields.map(|(key, value)| (key.clone(), shown(key, value))).collect(),
        }
    }
}
