//! What the process remembers about an object between reconciles. Losing it costs only time.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use capo_cloud::{Instant, Watcher};
use parking_lot::Mutex;

use crate::metrics::Counted;
use crate::not_ready::CATCH_UP;
use crate::waker::Wake;

/// By UID.
pub type Memories = Mutex<HashMap<String, Arc<Mutex<Memory>>>>;

pub struct Memory {
    pub wake: Wake,
    /// Lists from before this may predate someone else's work on the object. `None` while it is not ours to work on.
    since: Option<Instant>,
    /// Keeps the observer interested in the object's resources.
    pub watchers: Vec<Arc<Watcher>>,
    /// The resource version of our last write.
    pub written: u64,
    /// Failed reconciles in a row.
    pub failures: u32,
    /// Reconciles in a row that found their object out of date.
    pub outdated: u32,
    /// When a reconcile last failed in a way that the user may since have mended in the cloud.
    pub refused: Option<Instant>,
    /// When each timer was started, by its name and subject.
    pub timers: HashMap<(&'static str, String), Instant>,
    /// How many resources were deleted in order to try again.
    pub replacements: u32,
    /// Whether it came as a new object, and has not been ready yet.
    pub is_new: bool,
    pub warned: HashSet<String>,
    /// Its part in the count of objects that are not ready.
    pub not_ready: Option<Counted>,
}

impl Memory {
    pub fn new(wake: Wake, since: Instant, is_new: bool) -> Arc<Mutex<Self>> {
        Arc::new(Mutex::new(Self {
            wake,
            since: Some(since),
            watchers: Vec::new(),
            written: 0,
            failures: 0,
            outdated: 0,
            refused: None,
            timers: HashMap::new(),
            replacements: 0,
            is_new,
            warned: HashSet::new(),
            not_ready: None,
        }))
    }

    pub fn since(&mut self) -> Instant {
        *self.since.get_or_insert_with(Instant::now)
    }

    /// How long to wait for the watch. If ten short waits were not enough, they grow.
    pub fn catch_up(&mut self) -> Duration {
        self.outdated = self.outdated.saturating_add(1);
        CATCH_UP * 2u32.pow(self.outdated.saturating_sub(10).min(8))
    }

    pub fn look_afresh(&mut self) {
        self.since = Some(Instant::now());
    }

    /// Ends the polling on its behalf, and trusts no list from before its return.
    pub fn let_go(&mut self) {
        (self.since, self.watchers, self.not_ready) = (None, Vec::new(), None);
        self.timers.clear();
    }
}
