//! Typed shares of a record, of which a kind's state is made.

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::str::FromStr;

use capo_api::digest;
use serde_json::Value;

use super::Record;

impl Record {
    pub fn entries(&self, key: &str) -> Entries {
        Entries { record: self.clone(), prefix: format!("{key}/") }
    }

    pub fn map<K, V>(&self, key: &str) -> Map<K, V> {
        Map(self.entries(key), PhantomData)
    }

    pub fn set(&self, key: &str) -> Set {
        Set(self.entries(key))
    }

    pub fn field(&self, key: &str, name: &'static str) -> Field {
        Field(self.entries(key), name)
    }

    pub fn digest(&self, key: &'static str) -> Digest {
        Digest(self.clone(), key)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Absent,
    /// Its create was about to be sent, and the outcome is not known.
    Pending,
    Id(String),
}

impl Entry {
    fn new(id: &Option<String>) -> Self {
        id.clone().map_or(Self::Pending, Self::Id)
    }

    pub fn id(&self) -> Option<&str> {
        if let Self::Id(id) = self { Some(id) } else { None }
    }
}

/// Things of one sort that are created elsewhere, by name.
#[derive(Clone)]
pub struct Entries {
    record: Record,
    prefix: String,
}

impl Entries {
    /// Unique in the record.
    pub fn key(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    pub fn get(&self, name: &str) -> Entry {
        self.record.0.lock().resources.get(&self.key(name)).map_or(Entry::Absent, Entry::new)
    }

    pub fn set(&self, name: &str, entry: Entry) {
        let (key, resources) = (self.key(name), &mut self.record.0.lock().resources);
        match entry {
            Entry::Absent => resources.remove(&key),
            Entry::Pending => resources.insert(key, None),
            Entry::Id(id) => resources.insert(key, Some(id)),
        };
    }

    pub fn all(&self) -> Vec<(String, Entry)> {
        let named = |(key, id): (&String, _)| Some((key.strip_prefix(&self.prefix)?.into(), Entry::new(id)));
        self.record.0.lock().resources.iter().filter_map(named).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.all().is_empty()
    }
}

/// What a user has edited into some other form reads as absent.
pub struct Map<K, V>(Entries, PhantomData<fn() -> (K, V)>);

impl<K: FromStr + ToString, V: FromStr + ToString> Map<K, V> {
    pub fn get(&self, key: &K) -> Option<V> {
        self.0.get(&key.to_string()).id()?.parse().ok()
    }

    pub fn insert(&self, key: &K, value: &V) {
        self.0.set(&key.to_string(), Entry::Id(value.to_string()));
    }

    pub fn remove(&self, key: &K) {
        self.0.set(&key.to_string(), Entry::Absent);
    }

    pub fn all(&self) -> Vec<(K, V)> {
        let typed = |(key, value): (String, Entry)| Some((key.parse().ok()?, value.id()?.parse().ok()?));
        self.0.all().into_iter().filter_map(typed).collect()
    }
}

/// Ids or names.
pub struct Set(Entries);

impl Set {
    pub fn contains(&self, name: &str) -> bool {
        self.0.get(name) != Entry::Absent
    }

    pub fn insert(&self, name: &str) {
        self.0.set(name, Entry::Id(name.into()));
    }

    pub fn remove(&self, name: &str) {
        self.0.set(name, Entry::Absent);
    }

    pub fn all(&self) -> BTreeSet<String> {
        self.0.all().into_iter().map(|(name, _)| name).collect()
    }
}

/// One id or name.
pub struct Field(Entries, &'static str);

impl Field {
    pub fn get(&self) -> Option<String> {
        self.0.get(self.1).id().map(String::from)
    }

    pub fn set(&self, value: &str) {
        self.0.set(self.1, Entry::Id(value.into()));
    }

    pub fn clear(&self) {
        self.0.set(self.1, Entry::Absent);
    }
}

/// Some settings as they were when last acted on.
pub struct Digest(Record, &'static str);

impl Digest {
    /// The first settings that it is shown count as acted on.
    pub fn differs_from(&self, settings: &Value) -> bool {
        let now = digest::of(settings);
        *self.0.0.lock().digests.entry(self.1.into()).or_insert_with(|| now.clone()) != now
    }

    pub fn set(&self, settings: &Value) {
        self.0.0.lock().digests.insert(self.1.into(), digest::of(settings));
    }
}
