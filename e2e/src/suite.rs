//! The provider against the lab's real services. Outcomes are checked in the cloud, not only in status.
//!
//! Tests run in the order of their names. Those that need the manager alone come before `lifecycle`, which runs long.

mod backups;
mod bad_input;
mod blueprints;
mod boot;
mod cleanup;
mod cli;
mod commands;
mod conformance;
mod contract;
mod drop_in;
mod faults;
mod filters;
mod groups;
mod identities;
mod lifecycle;
mod machines;
mod manager;
mod monitoring;
mod networks;
mod octavia;
mod odd_clouds;
mod ownership;
mod pools;
mod ports;
mod production;
mod repair;
mod schema;
mod sites;
mod slow;
mod support;
