//! The frame of a reconcile, the same for every kind. docs/development/architecture.md has the map.
//!
//! A kind implements [`Reconciler`], and says what it watches when it is added to the [`Controllers`].

mod children;
mod client;
mod concurrency;
mod context;
mod controllers;
pub mod dry_run;
mod events;
pub mod generated;
mod journal;
mod mark;
mod memory;
mod metrics;
mod not_ready;
pub mod objects;
mod own_object;
mod protection;
mod queue;
mod raw;
mod reconcile;
mod reconciler;
pub mod record;
pub mod replace;
mod report;
mod scheduler;
pub mod secrets;
mod startup;
mod step;
mod store;
mod timer;
mod waker;
mod watch;
mod weak_map;
pub mod workflow;

pub use kube::runtime::events::EventType;

pub use self::client::client;
pub use self::context::{Clock, Context};
pub use self::controllers::{Builder, Controllers, Validate};
pub use self::journal::Sent;
pub use self::mark::{Claim, Mark, is_owner_id, random_id};
pub use self::not_ready::{NotReady, Retry, Step};
pub use self::protection::SecretName;
pub use self::queue::RunOptions;
pub use self::raw::Raw;
pub use self::reconcile::Reconcile;
pub use self::reconciler::{Reconciler, waiting_for_owner};
pub use self::record::{Entry, Record};
pub use self::secrets::Data as SecretData;
pub use self::step::{Combine, both, each, join, then};
pub use self::store::Stores;
pub use self::timer::{Timer, may_replace};
pub use self::waker::{Change, Waker};
