//! The client against a scripted cloud on loopback, for what a real one does not do on demand.

mod certificates;
mod mock;
mod observing;
mod sending;
