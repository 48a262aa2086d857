//! What an object has created, or is about to. It lives in an annotation, so it outlasts status and moves.

use std::collections::{BTreeMap, BTreeSet};

use capo_api::annotation::RECORD;
use capo_api::condition::Reason;
use capo_api::identity::IdentityRef;
use serde::{Deserialize, Serialize};

use super::step::{Halt, Step};

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Record {
    format: u32,
    /// The credentials last used, so that a machine can be deleted without its cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<IdentityRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
    /// An earlier record was removed, so this one may lack something that only its mark can show.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// Ids by `<kind>/<name>`. Null is a create that was about to be sent, and whose outcome is not known.
    resources: BTreeMap<String, Option<String>>,
    /// The tags that we set, so that dropping one from the spec removes it and no other.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub tags: BTreeSet<String>,
    /// Likewise the address pairs that we set, by port name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pairs: BTreeMap<String, BTreeSet<String>>,
    /// Digests of settings as they were when last acted on, to tell when they change.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub digests: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Absent,
    Pending,
    Id(String),
}

impl Record {
    pub fn parse(text: &str) -> Step<Self> {
        let fail = |cause| Halt::needs_user(Reason::InvalidSpec, format!("annotation {RECORD} {cause}"));
        let record: Self = serde_json::from_str(text)
            .map_err(|error| fail(format!("cannot be read ({error}); remove it, and it is rebuilt from the cloud")))?;
        match record.format {
            0..=FORMAT => Ok(record),
            newer => Err(fail(format!("has format {newer}, which needs a newer capo-rs"))),
        }
    }

    pub fn to_text(&self) -> String {
        serde_json::json!(Self { format: FORMAT, ..self.clone() }).to_string()
    }

    /// Notes `settings` under `key` unless something is there, and says whether they differ from what is.
    pub fn has_changed(&mut self, key: &str, settings: &serde_json::Value) -> bool {
        let now = capo_render::text::digest(settings);
        *self.digests.entry(key.into()).or_insert_with(|| now.clone()) != now
    }

    /// Notes `settings` under `key`, in place of what is there.
    pub fn acted_on(&mut self, key: &str, settings: &serde_json::Value) {
        self.digests.remove(key);
        self.has_changed(key, settings);
    }

    pub fn is_empty(&self) -> bool {
        self.resources.is_empty()
    }

    pub fn get(&self, kind: &str, name: &str) -> Entry {
        self.resources.get(&format!("{kind}/{name}")).map_or(Entry::Absent, entry)
    }

    pub fn set(&mut self, kind: &str, name: &str, entry: Entry) {
        let key = format!("{kind}/{name}");
        match entry {
            Entry::Absent => self.resources.remove(&key),
            Entry::Pending => self.resources.insert(key, None),
            Entry::Id(id) => self.resources.insert(key, Some(id)),
        };
    }

    /// Drops everything whose key starts with `prefix`.
    pub fn forget(&mut self, prefix: &str) {
        self.resources.retain(|key, _| !key.starts_with(prefix));
        self.digests.retain(|key, _| !key.starts_with(prefix));
    }

    /// The names and entries of one kind.
    pub fn all(&self, kind: &str) -> Vec<(String, Entry)> {
        let named = |(key, id): (&String, _)| Some((key.strip_prefix(kind)?.strip_prefix('/')?.into(), entry(id)));
        self.resources.iter().filter_map(named).collect()
    }
}

fn entry(id: &Option<String>) -> Entry {
    id.clone().map_or(Entry::Pending, Entry::Id)
}

impl Entry {
    pub fn id(&self) -> Option<&str> {
        if let Self::Id(id) = self { Some(id) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    // Stored objects carry this text, so every release must read it.
    #[test]
    fn format_1_is_read_and_written_back_whole() {
        let text = r#"{"format":1,"identity":{"type":"Secret","name":"s","cloudName":"c"},"project":"p","region":"R",
            "resources":{"port/m-0":"id","server/m":null},"tags":["a"],"pairs":{"m-0":["10.0.0.1"]},"digests":{"d":"1"}}"#;
        let record = Record::parse(text).unwrap();
        assert_eq!(record.all("port"), [("m-0".into(), Entry::Id("id".into()))]);
        assert_eq!((record.get("server", "m"), record.get("server", "n")), (Entry::Pending, Entry::Absent));
        let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
        assert_eq!(json(&record.to_text()), json(text));
    }

    #[test]
    fn other_text_is_refused() {
        assert!(Record::parse(r#"{"format":2}"#).unwrap_err().message.contains("needs a newer capo-rs"));
        assert!(Record::parse("{").unwrap_err().message.contains("cannot be read"));
    }
}
