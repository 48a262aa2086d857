//! Short digests. Marks, records and the names of templates hold them, so they must never change.

use serde_json::Value;

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn of_text(text: &str) -> String {
    hex(&ring::digest::digest(&ring::digest::SHA256, text.as_bytes()).as_ref()[..8])
}

/// `name`, or if it has more than `limit` characters, its start and its digest.
pub fn fitted(name: String, limit: usize) -> String {
    if name.chars().count() <= limit {
        return name;
    }
    let digest = of_text(&name);
    let start: String = name.chars().take(limit.saturating_sub(digest.len() + 1)).collect();
    format!("{}-{digest}", start.trim_end_matches('.'))
}

/// It does not depend on the order of fields.
pub fn of(value: &Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    of_text(&value.to_string())
}
