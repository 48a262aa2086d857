//! Volumes.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::catalog::Service;
use crate::request::{Collection, Query};
use crate::resource::{Resource, or_default};

pub const VOLUMES: Collection = Collection::new(Service::BlockStorage, "volumes", "volume", "volumes");

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Volume {
    pub id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    pub status: String,
    #[serde(default, deserialize_with = "or_default")]
    pub multiattach: bool,
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: BTreeMap<String, String>,
}

impl Resource for Volume {
    const COLLECTION: Collection = VOLUMES;
    const OBSERVED: bool = true;

    fn id(&self) -> &str {
        &self.id
    }

    fn in_project(_: &str) -> Query {
        VOLUMES.list_below(&["detail"])
    }

    /// Volumes are watched only while we wait for one to be free, so `in-use` counts.
    fn is_busy(&self) -> bool {
        self.status != "available" && !self.status.starts_with("error")
    }
}
