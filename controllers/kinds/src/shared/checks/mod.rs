//! Checks against the live cloud, before anything is created. Every finding is reported at once, with its field.

mod infrastructure;
mod machine;
mod quota;
pub mod region;
mod report;

pub use self::infrastructure::check as cluster;
pub use self::machine::{Wanted, zones};
pub use self::report::Report;
