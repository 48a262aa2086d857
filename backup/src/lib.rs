//! Backups: snapshots of etcd and a cluster's objects, encrypted, in Swift or S3. It knows no Kubernetes API.

pub mod agent;
pub mod bundle;
pub mod catalogue;
mod error;
mod etcd;
mod http;
pub mod key;
pub mod s3;
pub mod snapshot;
pub mod store;
pub mod swift;

pub use error::{Error, Result};
