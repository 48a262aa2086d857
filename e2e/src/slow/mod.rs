//! The tests that only `hack/test slow` runs.

mod balancer;
mod templates;
mod together;
