//! The tests that only `hack/test slow` runs.

mod adopt;
pub mod blueprint;
mod cleanup;
mod cli;
mod day_two;
mod diagnose;
mod endpoints;
mod faults;
mod large_pool;
mod load_balancer;
mod maintenance;
mod networks;
mod quotas;
mod regions;
mod repair;
mod rivals;
mod servers;
mod templates;
mod together;
mod traces;
mod upgrade;
