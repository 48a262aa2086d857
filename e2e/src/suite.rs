//! The provider against the lab's real services. Outcomes are checked in the cloud, not only in status.

mod bad_input;
mod balancer;
mod contract;
mod faults;
mod identities;
mod lifecycle;
mod machines;
mod manager;
mod networks;
mod ownership;
mod schema;
mod servers;
mod slow;
mod support;
mod takeover;
