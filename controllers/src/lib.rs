//! The controllers of capo-rs and the manager that runs them. docs/architecture.md has the map.

mod blueprint;
mod capacity;
mod checks;
mod cluster;
mod context;
mod generated;
mod gpus;
mod identity;
mod machine;
pub mod manager;
mod objects;
pub mod operator;
mod pool;
mod protection;
mod raw;
mod reconcile;
mod region;
mod remediation;
mod resolve;
mod resources;
mod secrets;
mod server;
mod standalone;
mod store;
mod webhooks;
mod workload;
