//! What each OpenStack service makes of a write, once it is done and as far as the controllers look at it.
//!
//! A dry run lays it over a real cloud. The tests' simulated cloud adds time, logins and refusals to it.

mod effects;
mod route;
mod store;

pub use self::route::Route;
pub use self::store::{Model, merge};
