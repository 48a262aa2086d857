//! The tests that only `hack/test slow` runs.

mod balancer;
mod blueprint;
mod cleanup;
mod cli;

mod endpoints;
mod faults;
mod networks;
mod quotas;
mod regions;
mod repair;
mod rivals;
mod servers;
mod templates;
mod together;
