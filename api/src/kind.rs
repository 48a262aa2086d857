//! What every kind that has a controller says about itself.

use std::fmt::Debug;

use kube::Resource;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::capi;
use crate::condition::Condition;

pub trait Kind: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static {
    /// `None` for a kind that owns nothing.
    const FINALIZER: Option<&str>;
    type Status: Status;

    fn current_status(&self) -> Option<&Self::Status>;

    fn conditions(&self) -> &[Condition] {
        self.current_status().map_or(&[], Status::conditions)
    }

    fn cluster_name(&self) -> Option<&str> {
        capi::label(self.meta(), capi::CLUSTER_NAME_LABEL)
    }

    /// Whether it is someone else's to reconcile.
    fn is_externally_managed(&self) -> bool {
        false
    }
}

pub trait Status: Clone + Default + DeserializeOwned + PartialEq + Serialize + Send + Sync {
    fn conditions(&self) -> &[Condition];
    fn conditions_mut(&mut self) -> &mut Vec<Condition>;

    /// Fills in what follows from the conditions, once those are set.
    fn summarize(&mut self) {}

    /// Whether something depends on it by now.
    fn is_provisioned(&self) -> bool {
        false
    }
}

/// The accessors of [`Status`], for a type with the field `conditions`.
macro_rules! has_conditions {
    () => {
        fn conditions(&self) -> &[$crate::condition::Condition] {
            &self.conditions
        }

        fn conditions_mut(&mut self) -> &mut Vec<$crate::condition::Condition> {
            &mut self.conditions
        }
    };
}
pub(crate) use has_conditions;

/// Empty for a cluster-scoped object.
pub fn namespace_of(object: &impl Resource) -> &str {
    object.meta().namespace.as_deref().unwrap_or_default()
}
