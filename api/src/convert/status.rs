//! The status of clusters and machines. A write to status cannot set annotations, so v1beta1's own fields wait under
//! `deprecated.v1beta1` until the controller next replaces the status.

use serde_json::{Map, Value};

use super::tree::{get, put, take};

pub const OLD_FIELDS: [&str; 3] = ["ready", "failureReason", "failureMessage"];

/// The `Ready` condition decides. An externally managed cluster may have none.
fn is_ready(status: &Value) -> bool {
    let conditions = status.get("conditions").and_then(Value::as_array);
    match conditions.into_iter().flatten().find(|condition| condition["type"] == "Ready") {
        Some(ready) => ready["status"] == "True",
        None => get(status, "initialization.provisioned") == Some(&Value::Bool(true)),
    }
}

pub fn up(status: &mut Value) {
    // Under the v1beta1 contract this is all that an outside manager sets.
    if status["ready"] == true && status.get("initialization").is_none() {
        put(status, "initialization.provisioned", true.into());
    }
    if status["ready"] == is_ready(status) {
        take(status, "ready");
    }
    for field in OLD_FIELDS {
        if let Some(value) = take(status, field) {
            put(status, &format!("deprecated.v1beta1.{field}"), value);
        }
    }
    if let Some(Value::Object(domains)) = take(status, "failureDomains") {
        let mut domains: Vec<(String, Value)> = domains.into_iter().collect();
        domains.sort_by(|a, b| a.0.cmp(&b.0));
        let named = domains.into_iter().map(|(name, mut domain)| {
            put(&mut domain, "name", name.into());
            domain
        });
        put(status, "failureDomains", named.collect());
    }
}

pub fn down(status: &mut Value) {
    put(status, "ready", is_ready(status).into());
    let mut kept = take(status, "deprecated").unwrap_or_default();
    for field in OLD_FIELDS {
        if let Some(value) = take(&mut kept, &format!("v1beta1.{field}")) {
            put(status, field, value);
        }
    }
    if let Some(Value::Array(domains)) = take(status, "failureDomains") {
        let by_name = |mut domain: Value| Some((take(&mut domain, "name")?.as_str()?.to_owned(), domain));
        put(status, "failureDomains", domains.into_iter().filter_map(by_name).collect::<Map<_, _>>().into());
    }
}
