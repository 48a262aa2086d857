//! The controllers of capo-rs and the manager that runs them. docs/architecture.md has the map.

mod capacity;
mod cluster;
mod context;
mod identity;
mod machine;
pub mod manager;
mod reconcile;
mod resolve;
mod resources;
mod secrets;
mod server;
mod standalone;
mod webhooks;
