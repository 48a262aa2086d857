//! A client of etcd, its membership and its certificates. It knows no Kubernetes API.

pub mod certificates;
mod client;
pub mod members;

pub use client::Etcd;
