//! What a blueprint keeps in its record, beside its resources.

use capo_runtime::record::{Entries, Record};

pub struct State {
    /// What it has generated in the management cluster.
    pub objects: Entries,
    /// Its CNI plugin's objects in the workload cluster.
    pub cni_objects: Entries,
}

impl State {
    pub fn of(record: &Record) -> Self {
        Self { objects: record.entries("object"), cni_objects: record.entries("cni") }
    }
}
