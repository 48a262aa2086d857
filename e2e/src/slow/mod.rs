//! The tests that only `hack/test slow` runs.

mod balancer;
mod blueprint;
mod cli;
mod endpoints;
mod regions;
mod servers;
mod templates;
mod together;
