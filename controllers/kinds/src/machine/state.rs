//! What a machine keeps in its record, beside its resources.

use capo_runtime::record::{Digest, Record};

pub struct State {
    /// The editable fields of its template, as they were last passed on.
    pub template: Digest,
}

impl State {
    pub fn of(record: &Record) -> Self {
        Self { template: record.digest("template") }
    }
}
