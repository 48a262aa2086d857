//! What a table needs to know about a kind of resource.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use crate::request::{Collection, Query};

/// A resource of the project. Each type names only the fields we read, and takes any value in them.
pub trait Resource: Clone + DeserializeOwned + PartialEq + Send + Sync + 'static {
    const COLLECTION: Collection;
    /// Whether the cloud changes it in its own time, so that the observer must follow it.
    const OBSERVED: bool = false;
    /// Whether its list takes `changes-since`.
    const INCREMENTAL: bool = false;

    fn id(&self) -> &str;

    /// All of them in one project. An administrator's lists would otherwise span the cloud.
    fn in_project(project_id: &str) -> Query {
        Self::COLLECTION.list().filter("project_id", project_id)
    }

    /// What the cloud is doing to it, if anything. Transitions of one name take about equally long.
    fn transition(&self) -> Option<&'static str> {
        None
    }

    fn is_busy(&self) -> bool {
        self.transition().is_some()
    }

    /// How long a list of changes may say nothing of it before we ask for it by id.
    fn may_be_silent(&self) -> Duration {
        Duration::MAX
    }

    /// Whether this only says that it was deleted.
    fn is_gone(&self) -> bool {
        false
    }
}

/// For fields that the services send as null when they are empty.
pub(crate) fn or_default<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(input: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or_default())
}

/// A server's or a volume's. A map for each would take ten times the memory of the entry or two in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata(Box<[(String, String)]>);

impl Metadata {
    pub fn get(&self, key: &str) -> Option<&String> {
        self.0.iter().find(|entry| entry.0 == key).map(|entry| &entry.1)
    }
}

impl<'de> Deserialize<'de> for Metadata {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self(or_default::<D, BTreeMap<_, _>>(input)?.into_iter().collect()))
    }
}

macro_rules! resource {
    ($name:ty, $collection:expr) => {
        impl $crate::resource::Resource for $name {
            const COLLECTION: $crate::request::Collection = $collection;

            fn id(&self) -> &str {
                &self.id
            }
        }
    };
}
pub(crate) use resource;
