//! What a blueprint keeps in its record, beside its resources.

use capo_runtime::record::{Entries, Record, Set};

pub struct State {
    /// What it has generated in the management cluster.
    pub objects: Entries,
    /// Its CNI plugin's objects in the workload cluster.
    pub cni_objects: Entries,
    /// The MachineDeployments that it has made or scaled up, until their machines are ready.
    pub growing: Set,
}

impl State {
    pub fn of(record: &Record) -> Self {
        Self { objects: record.entries("object"), cni_objects: record.entries("cni"), growing: record.set("growing") }
    }
}
