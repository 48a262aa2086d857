//! DNS zones and record sets. Designate's bodies have no key around them.

use serde::Deserialize;

use crate::catalog::Service::Dns;
use crate::request::Collection;
use crate::resource::{Resource, or_default};

pub const ZONES: Collection = Collection::new(Dns, "zones", "dns_zone", "zones");
/// Those of every zone. It can only be listed.
pub const ALL_RECORD_SETS: Collection = Collection::new(Dns, "recordsets", "recordset", "recordsets");
/// Below it: a zone's id, then the plural.
pub const RECORD_SETS: Collection = Collection::new(Dns, "zones", "recordset", "recordsets");
pub const DESCRIPTION_LIMIT: usize = 160;

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Zone {
    pub id: String,
    /// With a final dot.
    pub name: String,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct RecordSet {
    pub id: String,
    pub zone_id: String,
    /// With a final dot.
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default, deserialize_with = "or_default")]
    pub records: Vec<String>,
    pub ttl: Option<i32>,
    #[serde(default, deserialize_with = "or_default")]
    pub description: String,
    #[serde(default, deserialize_with = "or_default")]
    pub status: String,
    #[serde(default, deserialize_with = "or_default")]
    pub action: String,
}

impl Resource for RecordSet {
    const COLLECTION: Collection = RECORD_SETS;

    fn id(&self) -> &str {
        &self.id
    }

    fn transition(&self) -> Option<&'static str> {
        (self.status != "ACTIVE").then_some("change")
    }

    fn is_gone(&self) -> bool {
        self.action == "DELETE"
    }
}
