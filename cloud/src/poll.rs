//! Polls a table for everyone who watches it.

use std::sync::Arc;
use std::time::Duration;

use prometheus::IntGaugeVec;
use tokio::time::{Instant, timeout_at};

use crate::client::Client;
use crate::error::Cause;
use crate::observer::Watcher;
use crate::resource::Resource;
use crate::table::Table;
use crate::transitions::BUSY_INTERVAL;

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
        let (mut not_before, mut shown) = (Instant::now(), None);
        while let Some((ids, watcher)) = self.observer.interest() {
            let (polled, due) = self.schedule(&ids).unzip();
            shown.get_or_insert_with(|| LastPoll::new(&watcher.client, T::COLLECTION.plural)).set(polled);
            let due = due.map_or(not_before, |due| due.max(not_before));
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

/// A table's series in the metrics, for as long as it is polled.
struct LastPoll(IntGaugeVec, [String; 3]);

impl LastPoll {
    fn new(client: &Client, plural: &str) -> Self {
        let region = client.login.credentials.region.clone().unwrap_or_default();
        Self(client.metrics.polled.clone(), [client.project_id.to_string(), region, plural.into()])
    }

    fn set(&self, polled: Option<Instant>) {
        if let Some(polled) = polled {
            self.0.with_label_values(&self.1).set((jiff::Timestamp::now() - polled.elapsed()).as_second());
        }
    }
}

impl Drop for LastPoll {
    fn drop(&mut self) {
        _ = self.0.remove_label_values(&self.1);
    }
}
