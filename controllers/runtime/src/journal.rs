//! What a reconcile has sent and warned of.

use capo_api::lifecycle::Type;
use capo_cloud::Action;
use serde_json::Value;

/// A write that the cloud took.
pub struct Sent {
    pub action: Action,
    /// The part of a cluster's lifecycle that it counts as.
    pub lifecycle_type: Option<Type>,
    /// In a dry run, the resource that an update would change.
    pub before: Option<Value>,
}

#[derive(Default)]
pub(crate) struct Journal {
    pub sent: Vec<Sent>,
    pub warnings: Vec<String>,
    /// The reason and the note of an event that more creates may join.
    pub creates: Option<(String, String)>,
}
