//! What the process remembers about an object between passes. Losing it costs only time.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use capo_api::{annotation, capi};
use capo_cloud::{Instant, Watcher};
use jiff::Timestamp;
use kube::ResourceExt;
use parking_lot::Mutex;

use super::Kind;
use crate::context::Wake;
use crate::manager::Counted;

pub struct Memories {
    by_uid: Mutex<HashMap<String, Arc<Mutex<Memory>>>>,
    started: (Instant, Timestamp),
}

pub struct Memory {
    pub wake: Wake,
    /// Lists from before this may predate someone else's work on the object. `None` while it is not ours to work on.
    since: Option<Instant>,
    /// Keeps the observer interested in the object's resources.
    pub watchers: Vec<Arc<Watcher>>,
    /// The resource version of our last write.
    pub written: u64,
    /// Failed passes in a row.
    pub failures: u32,
    /// When a pass last failed in a way that the user may since have mended in the cloud.
    pub refused: Option<Instant>,
    /// When each thing that is being timed was first noticed.
    pub timers: HashMap<String, Instant>,
    /// How many resources were deleted in order to try again.
    pub replacements: u32,
    pub warned: HashSet<String>,
    /// Its part in the count of objects that are not ready.
    pub halted: Option<Counted>,
}

impl Memories {
    pub fn new() -> Self {
        Self { by_uid: Mutex::default(), started: (Instant::now(), Timestamp::now()) }
    }

    pub fn of<K: Kind>(&self, object: &K, wake: Wake) -> Arc<Mutex<Memory>> {
        let blank = || Memory {
            wake,
            since: Some(self.first_since(object)),
            watchers: Vec::new(),
            written: 0,
            failures: 0,
            refused: None,
            timers: HashMap::new(),
            replacements: 0,
            warned: HashSet::new(),
            halted: None,
        };
        let mut by_uid = self.by_uid.lock();
        by_uid.entry(object.uid().unwrap_or_default()).or_insert_with(|| Arc::new(Mutex::new(blank()))).clone()
    }

    fn first_since<K: Kind>(&self, object: &K) -> Instant {
        let (now, (started, started_at)) = (Instant::now(), self.started);
        let keys = [annotation::OWNER_ID, annotation::ADOPT];
        if object.creation_timestamp().is_some_and(|created| created.0 + Duration::from_secs(1) < started_at) {
            // After a restart, one list serves everyone.
            started
        } else if object.has_evidence() || keys.iter().any(|key| capi::annotation(object.meta(), key).is_some()) {
            now
        } else {
            now.checked_sub(K::LOOKBACK).unwrap_or(now)
        }
    }

    /// For an object that is someone else's business for now.
    pub fn let_go<K: Kind>(&self, object: &K, wake: Wake) {
        self.of(object, wake).lock().let_go();
    }

    pub fn forget(&self, uid: &str) {
        self.by_uid.lock().remove(uid);
    }
}

impl Memory {
    pub fn since(&mut self) -> Instant {
        *self.since.get_or_insert_with(Instant::now)
    }

    pub fn look_afresh(&mut self) {
        self.since = Some(Instant::now());
    }

    /// Ends the polling on its behalf, and trusts no list from before its return.
    pub fn let_go(&mut self) {
        (self.since, self.watchers, self.halted) = (None, Vec::new(), None);
        self.timers.clear();
    }
}
