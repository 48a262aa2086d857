//! Polls a table for everyone who watches it.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use crate::error::Cause;
use crate::observer::Watcher;
use crate::resource::Resource;
use crate::table::{QUIET_INTERVAL, Table};

const BUSY_INTERVAL: Duration = Duration::from_secs(2);
const FAILING_INTERVAL: Duration = Duration::from_secs(10);

impl<T: Resource> Table<T> {
    /// Wakes `watcher` when the resource is no longer as `seen`.
    pub fn watch(self: &Arc<Self>, seen: &T, watcher: &Arc<Watcher>) {
        if self.observer.add(seen.id(), watcher, T::OBSERVED) {
            tokio::spawn(self.clone().keep_polling());
        }
        if seen.is_busy() {
            self.observer.reschedule.notify_one();
        }
        if !self.is_current(seen) {
            (watcher.wake)();
        }
    }

    async fn keep_polling(self: Arc<Self>) {
        while tokio::spawn(self.clone().poll()).await.is_err_and(|error| error.is_panic()) {
            tokio::time::sleep(FAILING_INTERVAL).await;
        }
    }

    async fn poll(self: Arc<Self>) {
        let mut not_before = Instant::now();
        while let Some((ids, watcher)) = self.observer.interest() {
            let (polled, busy_since) = self.activity(&ids);
            let due = polled.map_or(not_before, |polled| not_before.max(polled + interval(polled, busy_since)));
            if Instant::now() < due {
                // Holding on to it would keep a paused object's credentials in use.
                drop(watcher);
                _ = timeout_at(due, self.observer.reschedule.notified()).await;
            } else if let Err(error) = self.refresh(&watcher.client, Instant::now()).await {
                tracing::warn!(%error, "cannot list {}", T::COLLECTION.plural);
                not_before = Instant::now() + FAILING_INTERVAL;
                if error.cause == Cause::Unauthorized {
                    (watcher.wake)();
                }
            } else {
                // A slow list must not be followed by another at once.
                not_before = Instant::now() + BUSY_INTERVAL / 2;
            }
        }
    }
}

/// The longer a transition has lasted, the less is gained by looking again soon.
fn interval(polled: Instant, busy_since: Option<Instant>) -> Duration {
    busy_since.map_or(QUIET_INTERVAL, |since| (polled.duration_since(since) / 8).clamp(BUSY_INTERVAL, QUIET_INTERVAL))
}
