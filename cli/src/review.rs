//! What the validating webhook would say.

use capo_api::admission::Review;
use capo_api::finding::Findings;
use capo_runtime::Controllers;
use serde_json::Value;

/// Its refusals, or else its warnings, of the object as a creation or as an edit of `before`.
pub fn review(kind: &str, object: &Value, before: Option<&Value>) -> Findings {
    let validators = Controllers::new(capo_kinds::ALL).validators;
    let Some((_, validate)) = validators.iter().find(|(it, _)| it.kind == kind) else { return Findings::default() };
    validate(&Review { kind, object, before, dry_run: false }).unwrap_or_else(|refused| refused)
}
