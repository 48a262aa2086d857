//! Dotted paths into JSON. None of these panics, whatever shape the value has.

use serde_json::{Map, Value};

pub fn get<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    path.split('.').try_fold(value, |value, key| value.get(key))
}

pub fn take(value: &mut Value, path: &str) -> Option<Value> {
    match path.split_once('.') {
        Some((key, rest)) => take(value.get_mut(key)?, rest),
        None => value.as_object_mut()?.remove(path),
    }
}

/// Adds the objects on the way.
pub fn put(value: &mut Value, path: &str, new: Value) {
    let Some(fields) = value.as_object_mut() else { return };
    match path.split_once('.') {
        Some((key, rest)) => put(fields.entry(key).or_insert_with(|| Map::new().into()), rest, new),
        None => _ = fields.insert(path.into(), new),
    }
}

/// Calls `change` on whatever is at `path`. `*` stands for each item of a list.
pub fn visit(value: &mut Value, path: &str, change: &mut impl FnMut(&mut Value)) {
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    match key {
        "" => change(value),
        "*" => value.as_array_mut().into_iter().flatten().for_each(|item| visit(item, rest, change)),
        key => value.get_mut(key).into_iter().for_each(|inner| visit(inner, rest, change)),
    }
}

/// The paths at which two values differ. A list is one value.
pub fn differences(path: &str, a: Option<&Value>, b: Option<&Value>) -> Vec<String> {
    match (a, b) {
        _ if a == b => Vec::new(),
        (Some(Value::Object(a)), Some(Value::Object(b))) => {
            let keys = a.keys().chain(b.keys().filter(|key| !a.contains_key(*key)));
            keys.flat_map(|key| differences(&format!("{path}.{key}"), a.get(key), b.get(key))).collect()
        }
        _ => vec![path.into()],
    }
}
