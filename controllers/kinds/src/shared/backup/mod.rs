//! A blueprint's backups, as its own controller, a restore and the commands all need them.

pub mod job;
mod store;

use std::sync::Arc;

use capo_api::OpenStackRestore;
use capo_api::kind::Kind;
use capo_runtime::Stores;

pub use self::store::{Access, NO_OBJECT_STORE, Opened, PREFIX, failed};

/// The restores of a cluster that have not ended. The first is the one whose turn it is.
pub fn restores(stores: &Stores, namespace: &str, cluster: &str) -> Vec<Arc<OpenStackRestore>> {
    let is_of_it = |it: &Arc<OpenStackRestore>| it.cluster_name() == Some(cluster) && it.is_active();
    let mut all = Vec::from_iter(stores.in_namespace(namespace).filter(is_of_it));
    all.sort_by_key(|it| (!it.progress().has_begun, it.metadata.creation_timestamp.clone(), it.metadata.name.clone()));
    all
}
