//! Runs the real controllers against a simulated cloud and a stand-in for the API server.
//!
//! All of it is in one thread, with no sockets, on a clock that jumps to the next timer. There is no periodic resync and
//! no fallback requeue, so a lost wake-up leaves work undone. `e2e/src/conformance` holds both stand-ins to the lab.

pub mod api_server;
pub mod cloud;
mod cluster_api;
mod json;
mod kit;
mod machines;
mod scenario;
mod world;

pub use self::json::{items, text, with};
pub use self::kit::{Kinds, Kit};
pub use self::machines::MAKES_MACHINES;
pub use self::scenario::Scenario;
pub use self::world::{Call, Fault, Snapshot, api_server_client};
