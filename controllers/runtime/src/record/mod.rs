//! What an object has created, or is about to. It lives in an annotation, so it outlasts status and moves.
//!
//! Only this module knows the annotation's format. A kind's state is a struct of typed parts, each of which
//! reads and writes its own share of the record. Keys that no part names, such as a later release's, are kept.

mod parts;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use capo_api::annotation::{OWNER_ID, RECORD};
use capo_api::capi;
use capo_api::condition::Reason;
use capo_api::identity::IdentityRef;
use capo_api::kind::namespace_of;
use kube::ResourceExt;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::parts::{Digest, Entries, Entry, Field, Map, Set};
use crate::mark::{is_owner_id, name_digest};
use crate::not_ready::{NotReady, Step};
use crate::objects::Stored;

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
struct Contents {
    format: u32,
    /// The digest of the kind, namespace and name of the object that wrote it. Early records have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<String>,
    /// That object's UID. Another one shows a move or a restore.
    #[serde(skip_serializing_if = "Option::is_none")]
    uid: Option<String>,
    /// The credentials last used, so that a machine can be deleted without its cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    identity: Option<IdentityRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    region: Option<String>,
    /// An earlier record was removed, or this one was moved or restored, so it may lack something that only its mark can show.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
    /// Ids by `<kind>/<name>`. Null is a create that was about to be sent, and whose outcome is not known.
    resources: BTreeMap<String, Option<String>>,
    /// The tags that we set, so that dropping one from the spec removes it and no other.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    tags: BTreeSet<String>,
    /// Likewise the address pairs that we set, by port name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pairs: BTreeMap<String, BTreeSet<String>>,
    /// Digests of settings as they were when last acted on, to tell when they change.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    digests: BTreeMap<String, String>,
    /// The tags that this reconcile has wanted somewhere.
    #[serde(skip)]
    wanted_tags: BTreeSet<String>,
}

/// Steps that run side by side share it.
#[derive(Clone, Debug, Default)]
pub struct Record(Arc<Mutex<Contents>>);

/// Where an object's resources are.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub identity: Option<IdentityRef>,
    pub project: Option<String>,
    pub region: Option<String>,
}

fn owner_digest<K: Stored>(object: &K) -> String {
    name_digest(&K::kind(&()), namespace_of(object), &object.name_any())
}

impl Record {
    /// The object's own record. One that came with a copy of another object counts as none.
    pub fn of<K: Stored>(object: &K) -> Step<Self> {
        Ok(Self::unless_copied(object, |_| false)?.unwrap_or_else(|| Self::blank(object)))
    }

    pub(crate) fn blank<K: Stored>(object: &K) -> Self {
        Self(Arc::new(Contents { owner: Some(owner_digest(object)), uid: object.uid(), ..Contents::default() }.into()))
    }

    /// `None` if another object wrote it. If the record does not say, `has_original` is asked about the owner id.
    pub(crate) fn unless_copied<K: Stored>(object: &K, has_original: impl Fn(&str) -> bool) -> Step<Option<Self>> {
        let owner_id = capi::annotation(object.meta(), OWNER_ID).filter(|id| is_owner_id(id));
        let text = capi::annotation(object.meta(), RECORD);
        let record = text.map_or(Ok(Self::default()), Self::parse)?;
        let (mut contents, digest) = (record.0.lock(), owner_digest(object));
        if contents.owner.as_ref().map_or_else(|| owner_id.is_some_and(has_original), |owner| *owner != digest) {
            return Ok(None);
        }
        let is_restored = contents.uid.is_some() && contents.uid != object.uid();
        contents.partial |= is_restored || (text.is_none() && owner_id.is_some());
        (contents.owner, contents.uid) = (Some(digest), object.uid());
        drop(contents);
        Ok(Some(record))
    }

    /// Whether `other` has a better right than `object` to the owner id that both carry.
    pub(crate) fn is_original<K: Stored>(other: &K, object: &K) -> bool {
        let record = capi::annotation(other.meta(), RECORD).and_then(|text| Self::parse(text).ok());
        match record.and_then(|record| record.0.lock().owner.clone()) {
            Some(owner) => owner == owner_digest(other) && owner != owner_digest(object),
            None => other.creation_timestamp() < object.creation_timestamp() && object.creation_timestamp().is_some(),
        }
    }

    pub fn parse(text: &str) -> Step<Self> {
        let fail = |cause| NotReady::needs_user(Reason::InvalidSpec, format!("annotation {RECORD} {cause}"));
        let stored: Contents = serde_json::from_str(text)
            .map_err(|error| fail(format!("cannot be read ({error}); remove it, and it is rebuilt from the cloud")))?;
        match stored.format {
            0..=FORMAT => Ok(Self(Arc::new(stored.into()))),
            newer => Err(fail(format!("has format {newer}, which needs a newer capo-rs"))),
        }
    }

    pub fn to_text(&self) -> String {
        let mut stored = self.0.lock();
        stored.format = FORMAT;
        json!(*stored).to_string()
    }

    /// Whether all that `stored` lacks is the ids of its pending creates.
    pub(crate) fn adds_only_ids_to(&self, stored: &str) -> bool {
        let Ok(stored) = Self::parse(stored) else { return false };
        for (key, id) in stored.0.lock().resources.iter_mut().filter(|(_, id)| id.is_none()) {
            *id = self.0.lock().resources.get(key).cloned().flatten();
        }
        stored.to_text() == self.to_text()
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().resources.is_empty()
    }

    pub fn is_partial(&self) -> bool {
        self.0.lock().partial
    }

    pub fn location(&self) -> Location {
        let Contents { identity, project, region, .. } = &*self.0.lock();
        Location { identity: identity.clone(), project: project.clone(), region: region.clone() }
    }

    pub fn set_location(&self, Location { identity, project, region }: Location) {
        let mut stored = self.0.lock();
        (stored.identity, stored.project, stored.region) = (identity, project, region);
    }

    /// The tags that we have set on any resource.
    pub fn tags(&self) -> BTreeSet<String> {
        self.0.lock().tags.clone()
    }

    /// They stay on record after this reconcile.
    pub fn keep_tags<'a>(&self, tags: impl IntoIterator<Item = &'a String>) {
        let mut stored = self.0.lock();
        for tag in tags {
            stored.tags.insert(tag.clone());
            stored.wanted_tags.insert(tag.clone());
        }
    }

    /// For the end of a reconcile that has seen every resource.
    pub(crate) fn drop_other_tags(&self) {
        let mut stored = self.0.lock();
        stored.tags = stored.wanted_tags.clone();
    }

    /// The address pairs that we have set on a port.
    pub fn address_pairs(&self, port: &str) -> BTreeSet<String> {
        self.0.lock().pairs.get(port).cloned().unwrap_or_default()
    }

    pub fn set_address_pairs(&self, port: &str, addresses: BTreeSet<String>) {
        let pairs = &mut self.0.lock().pairs;
        pairs.insert(port.into(), addresses);
        pairs.retain(|_, addresses| !addresses.is_empty());
    }

    /// Drops everything whose key starts with `prefix`.
    pub fn forget(&self, prefix: &str) {
        let mut stored = self.0.lock();
        stored.resources.retain(|key, _| !key.starts_with(prefix));
        stored.digests.retain(|key, _| !key.starts_with(prefix));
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
        assert_eq!(record.entries("port").all(), [("m-0".into(), Entry::Id("id".into()))]);
        assert_eq!(
            (record.entries("server").get("m"), record.entries("server").get("n")),
            (Entry::Pending, Entry::Absent)
        );
        let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
        assert_eq!(json(&record.to_text()), json(text));
    }

    #[test]
    fn other_text_is_refused() {
        assert!(Record::parse(r#"{"format":2}"#).unwrap_err().to_string().contains("needs a newer capo-rs"));
        assert!(Record::parse("{").unwrap_err().to_string().contains("cannot be read"));
    }
}
