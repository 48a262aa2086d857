//! Pure functions from API objects to the manifests and files that capo-rs writes. No I/O.

pub mod crds;
pub mod reference;
pub mod user_data;
