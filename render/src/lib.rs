//! Pure functions from API objects to the manifests and files that capo-rs writes. No I/O.

pub mod agent;
pub mod backup;
pub mod blueprint;
pub mod channel;
pub mod cloud_provider;
pub mod crds;
pub mod encryption;
pub mod flannel;
pub mod metrics_server;
pub mod reference;
pub mod registry_login;
pub mod restore;
pub mod terraform;
pub mod text;
pub mod user_data;
pub mod workload;
