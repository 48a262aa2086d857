//! Short digests. Marks, records and the names of templates hold them, so they must never change.

use serde_json::Value;

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn of_text(text: &str) -> String {
    hex(&ring::digest::digest(&ring::digest::SHA256, text.as_bytes()).as_ref()[..8])
}

/// It does not depend on the order of fields.
pub fn of(value: &Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    of_text(&value.to_string())
}
