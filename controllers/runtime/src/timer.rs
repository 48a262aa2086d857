//! How long something has been so, across reconciles. A restart starts every timer again.

use std::time::Duration;

use capo_cloud::Instant;

use crate::reconcile::Reconcile;

const FIRST_REPLACEMENT: Duration = Duration::from_secs(30);
const LAST_REPLACEMENT: Duration = Duration::from_secs(900);

/// It runs apart for each object and each subject, such as a resource's id, from when it is first asked about that.
#[derive(Clone, Copy)]
pub struct Timer {
    name: &'static str,
    pub duration: Duration,
}

impl Timer {
    pub const fn new(name: &'static str, duration: Duration) -> Self {
        Self { name, duration }
    }

    pub fn elapsed(self, reconcile: &Reconcile, subject: &str) -> Duration {
        reconcile.memory.lock().timers.entry((self.name, subject.into())).or_insert_with(Instant::now).elapsed()
    }

    pub fn left(self, reconcile: &Reconcile, subject: &str) -> Duration {
        self.duration.saturating_sub(self.elapsed(reconcile, subject))
    }

    pub fn has_expired(self, reconcile: &Reconcile, subject: &str) -> bool {
        self.left(reconcile, subject).is_zero()
    }

    /// True the first time, and then at most once in each duration.
    pub fn is_due(self, reconcile: &Reconcile, subject: &str) -> bool {
        let (key, timers) = ((self.name, subject.into()), &mut reconcile.memory.lock().timers);
        let is_due = timers.get(&key).is_none_or(|last| last.elapsed() >= self.duration);
        if is_due {
            timers.insert(key, Instant::now());
        }
        is_due
    }

    pub fn reset(self, reconcile: &Reconcile, subject: &str) {
        reconcile.memory.lock().timers.remove(&(self.name, subject.into()));
    }
}

/// Whether a resource that failed to build has been on show for long enough to be deleted and made again.
pub fn may_replace(reconcile: &Reconcile, id: &str) -> bool {
    let replacements = reconcile.memory.lock().replacements;
    let shown = Timer::new("failed", (FIRST_REPLACEMENT * 2u32.pow(replacements.min(10))).min(LAST_REPLACEMENT));
    let is_due = shown.has_expired(reconcile, id);
    if is_due {
        reconcile.memory.lock().replacements += 1;
        shown.reset(reconcile, id);
    }
    is_due
}
