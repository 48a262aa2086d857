//! Checks against the live cloud, before anything is created. Every finding is reported at once, with its field.

mod endpoint;
mod infrastructure;
mod machine;
mod quota;
pub mod region;
mod report;

pub(crate) use self::endpoint::require as require_endpoint;
pub use self::infrastructure::check as cluster;
pub use self::machine::{Wanted, zones};
pub use self::report::Report;
