//! What a blueprint keeps in its record, beside its resources.

use capo_runtime::record::{Entries, Field, Record, Set};

pub struct State {
    /// What it has generated in the management cluster.
    pub objects: Entries,
    /// Its CNI plugin's objects in the workload cluster.
    pub cni_objects: Entries,
    /// The MachineDeployments that it has made or scaled up, until their machines are ready.
    pub growing: Set,
    /// metrics-server's objects in the workload cluster.
    pub metrics_objects: Entries,
    /// Set while some kubelet may ask the cluster's CA for its certificate.
    pub signs_kubelets: Field,
    /// Set once it has made a key for its Secrets.
    pub has_keys: Field,
    /// The last request to roll at once that was met.
    pub rolled_for: Field,
    /// The agent of its managed etcd, in the workload cluster.
    pub etcd_objects: Entries,
    /// The CronJob and the Secret of its backups, in the workload cluster.
    pub backup_objects: Entries,
    /// The names of the backups that it has lately asked for.
    pub pending_backups: Set,
    /// The last of those that was stored.
    pub last_taken: Field,
    /// The last request for a backup that was met.
    pub backed_up_for: Field,
    /// A digest of the cluster's objects, as they are in the store.
    pub bundled: Field,
}

impl State {
    pub fn of(record: &Record) -> Self {
        Self {
            objects: record.entries("object"),
            cni_objects: record.entries("cni"),
            growing: record.set("growing"),
            metrics_objects: record.entries("metrics-server"),
            signs_kubelets: record.field("blueprint", "signs-kubelets"),
            has_keys: record.field("blueprint", "has-keys"),
            etcd_objects: record.entries("etcd"),
            backup_objects: record.entries("backup"),
            pending_backups: record.set("pending-backup"),
            last_taken: record.field("blueprint", "last-taken"),
            backed_up_for: record.field("blueprint", "backed-up-for"),
            bundled: record.field("blueprint", "bundled"),
            rolled_for: record.field("blueprint", "rolled-for"),
        }
    }
}
