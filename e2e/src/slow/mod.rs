//! The tests that only `hack/test slow` runs.

mod balancer;
mod blueprint;
mod cli;
mod drift;
mod endpoints;
mod faults;
mod regions;
mod repair;
mod rivals;
mod servers;
mod templates;
mod together;
