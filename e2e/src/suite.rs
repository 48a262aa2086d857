//! The provider against the lab's real services. Outcomes are checked in the cloud, not only in status.

mod bad_input;
mod contract;
mod faults;
mod lifecycle;
mod machines;
mod manager;
mod networks;
mod ownership;
mod schema;
mod support;
