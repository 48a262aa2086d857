//! What several kinds, or a kind and a command, use.

pub mod agent;
pub mod backup;
pub mod catalogue;
pub mod checks;
pub mod console;
pub(crate) mod disposable;
pub(crate) mod dns_zone;
pub mod early_start;
pub mod egress;
pub(crate) mod gpus;
pub mod hosted;
pub mod identity;
pub(crate) mod leases;
pub(crate) mod names;
pub(crate) mod references;
pub(crate) mod region;
pub mod related;
pub(crate) mod resolve;
pub mod rewrite;
pub(crate) mod rules;
pub(crate) mod server;
pub mod workload;
