//! The controllers of capo-rs and the manager that runs them. docs/architecture.md has the map.

mod cluster;
mod context;
mod machine;
pub mod manager;
mod reconcile;
mod resolve;
mod resources;
mod secrets;
mod server;
