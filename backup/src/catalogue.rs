//! The backups in a store. One is `snapshots/<name>.<random>.db.gz.age`, and counts once `snapshots/<name>.json` is there.

use std::collections::BTreeMap;
use std::io::Write;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::key::{Key, OneFile, Opener};
use crate::snapshot;
use crate::store::{SNAPSHOTS, Store};

pub(crate) const FORMAT: u32 = 1;
const TIME: &str = "%Y%m%d-%H%M%S";
const TIME_LENGTH: usize = "20270101-000000".len();

/// What is known of a snapshot without its key.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Description {
    pub format: u32,
    /// A digest of the cluster's CA.
    pub cluster: String,
    pub kubernetes_version: String,
    /// Whether the Secrets in it are encrypted at rest.
    pub has_encrypted_secrets: bool,
    pub object: String,
    /// Of etcd's own file.
    pub size: u64,
    pub sha256: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    pub name: String,
    pub time: Timestamp,
    /// In the store.
    pub bytes: u64,
    #[serde(skip)]
    is_complete: bool,
    /// The description first.
    #[serde(skip)]
    objects: Vec<String>,
}

/// `reason` has lower-case letters, digits and hyphens.
pub fn name(time: Timestamp, reason: &str) -> String {
    format!("{}-{reason}", time.strftime(TIME))
}

pub fn time_of(name: &str) -> Option<Timestamp> {
    let time =
        jiff::civil::DateTime::strptime(TIME, name.get(..TIME_LENGTH).filter(|_| capo_api::syntax::is_label(name))?);
    jiff::tz::TimeZone::UTC.to_timestamp(time.ok()?).ok()
}

pub(crate) fn description_of(name: &str) -> String {
    format!("{SNAPSHOTS}{name}.json")
}

/// The oldest first.
pub struct Catalogue(Vec<Backup>);

impl Catalogue {
    pub async fn read(store: &Store, now: Timestamp) -> Result<Self> {
        Ok(Self::new(store.list().await?, now))
    }

    /// One from the future would pass for the newest for ever, so it is left out.
    fn new(objects: Vec<(String, u64)>, now: Timestamp) -> Self {
        let mut all = BTreeMap::<String, Backup>::new();
        for (object, bytes) in objects {
            let Some((name, ending)) = object.strip_prefix(SNAPSHOTS).and_then(|rest| rest.split_once('.')) else {
                continue;
            };
            let Some(time) = time_of(name).filter(|time| time.duration_since(now).as_hours() < 1) else { continue };
            let blank = || Backup { name: name.into(), time, bytes: 0, is_complete: false, objects: Vec::new() };
            let (backup, is_description) = (all.entry(name.into()).or_insert_with(blank), ending == "json");
            backup.bytes += bytes;
            backup.objects.insert(if is_description { 0 } else { backup.objects.len() }, object.clone());
            backup.is_complete = backup.objects.len() > 1 && backup.objects[0].ends_with(".json");
        }
        Self(all.into_values().collect())
    }

    pub fn complete(&self) -> impl DoubleEndedIterator<Item = &Backup> + Clone {
        self.0.iter().filter(|backup| backup.is_complete)
    }

    /// With no name, the newest.
    pub fn find(&self, name: Option<&str>) -> Result<&Backup> {
        self.complete().rfind(|it| name.is_none_or(|name| it.name == name)).ok_or_else(|| {
            let newest: Vec<&str> = self.complete().rev().take(5).map(|it| it.name.as_str()).collect();
            Error::lasting(match name.filter(|_| !newest.is_empty()) {
                Some(name) => format!("there is no backup {name:?}; the newest are {}", newest.join(", ")),
                None => "there is no backup yet".into(),
            })
        })
    }

    /// Those beyond `keep` or `max_age`, but never the newest, and what an upload left a day ago.
    pub fn expired(&self, keep: usize, max_age: Option<SignedDuration>, now: Timestamp) -> Vec<&Backup> {
        let is_older = |backup: &Backup, age| now.duration_since(backup.time) > age;
        let older = self.complete().rev().enumerate().skip(1);
        let surplus = older.filter(|(rank, it)| *rank >= keep || max_age.is_some_and(|age| is_older(it, age)));
        let broken = self.0.iter().filter(|it| !it.is_complete && is_older(it, SignedDuration::from_hours(24)));
        surplus.map(|(_, backup)| backup).chain(broken).collect()
    }
}

impl Backup {
    pub async fn delete(&self, store: &Store) -> Result<()> {
        for object in &self.objects {
            store.delete(object).await?;
        }
        Ok(())
    }

    pub async fn describe(&self, store: &Store) -> Result<Description> {
        let text = store.read(&description_of(&self.name)).await?.unwrap_or_default();
        let description = serde_json::from_slice::<Description>(&text).ok();
        match description.filter(|it| self.objects[1..].contains(&it.object) || it.format > FORMAT) {
            Some(it) if it.format > FORMAT => {
                Err(Error::lasting(format!("the backup has format {}, which needs a newer capo-rs", it.format)))
            }
            found => {
                found.ok_or_else(|| Error::lasting("the backup's description is damaged, or its snapshot is gone"))
            }
        }
    }
}

impl Description {
    /// Reads the whole snapshot into `output`, and checks it. Returns the key of that one file.
    pub async fn open(&self, store: &Store, key: &Key, output: impl Write + Send + 'static) -> Result<OneFile> {
        let response = store.get(&self.object).await?.ok_or_else(|| Error::lasting("the backup's snapshot is gone"))?;
        let (summary, own) = snapshot::open(response, Opener::Any(key.clone()), output).await?;
        let is_same = summary.sha256 == self.sha256 && summary.size == self.size;
        if is_same { Ok(own) } else { Err(Error::lasting("the snapshot is not the one that the backup describes")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retention_spares_the_newest_complete_one_whatever_is_newer() {
        let now: Timestamp = "2027-01-10T00:00:00Z".parse().unwrap();
        let objects = [
            "20270101-000000-a.1.db",
            "20270101-000000-a.json",
            "20270102-000000-b.1.db",
            "20270103-000000-c.json",
            "20270104-000000-d.1.db",
            "20270104-000000-d.json",
            "20270109-230000-e.1.db",
            "20990101-000000-f.1.db",
            "20990101-000000-f.json",
            "notes.txt",
        ];
        let all = Catalogue::new(objects.map(|name| (format!("{SNAPSHOTS}{name}"), 1)).into(), now);
        let expired = |keep, hours: Option<i64>| -> String {
            all.expired(keep, hours.map(SignedDuration::from_hours), now)
                .iter()
                .map(|it| &it.name[TIME_LENGTH + 1..])
                .collect()
        };
        assert_eq!(
            [expired(2, None), expired(1, None), expired(0, None), expired(9, Some(1))],
            ["bc", "abc", "abc", "abc"]
        );
        assert_eq!(all.find(None).unwrap().name, "20270104-000000-d");
        assert!(
            all.find(Some("20270102-000000-b")).unwrap_err().message.contains("the newest are 20270104-000000-d, ")
        );
    }
}
