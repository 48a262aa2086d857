//! The tests that only `hack/test slow` runs.

mod balancer;
mod blueprint;
mod templates;
mod together;
