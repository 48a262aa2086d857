//! OpenStack resources. The life cycle is written once; each module adds its request bodies and its diff.

mod cache;
pub mod floating_ip;
mod identify;
pub mod key_pair;
pub mod keystone;
mod lifecycle;
pub mod listener;
pub mod load_balancer;
pub mod member;
pub mod network;
mod owned;
mod policy;
pub mod port;
pub mod record_set;
pub mod router;
pub mod rules;
mod scope;
pub mod security_group;
pub mod server;
pub mod server_group;
pub mod subnet;
pub mod trunk;
pub mod volume;

pub use self::owned::{Owned, Slot, Wanted};
pub use self::scope::{Part, Scope};
