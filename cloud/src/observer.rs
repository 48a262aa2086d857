//! Polls a table for everyone who watches it, and wakes those whose resource changed.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use crate::client::Client;
use crate::error::Cause;
use crate::resource::Resource;
use crate::table::Table;

pub(crate) const QUIET_INTERVAL: Duration = Duration::from_secs(30);
const BUSY_INTERVAL: Duration = Duration::from_secs(2);
const FAILING_INTERVAL: Duration = Duration::from_secs(10);

/// Someone's interest in some resources. Polling uses a live watcher's credentials, and stops with the last one.
pub struct Watcher {
    client: Client,
    wake: Box<dyn Fn() + Send + Sync>,
    made: Instant,
}

impl Watcher {
    /// `wake` is called with locks held, so it must only queue work.
    pub fn new(client: &Client, wake: impl Fn() + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { client: client.clone(), wake: Box::new(wake), made: Instant::now() })
    }
}

#[derive(Default)]
pub(crate) struct Observer {
    state: Mutex<State>,
    reschedule: Notify,
}

#[derive(Default)]
struct State {
    watchers: HashMap<String, Vec<Weak<Watcher>>>,
    polling: bool,
}

impl Observer {
    pub fn changed(&self, id: &str) {
        if let Some(watchers) = self.state.lock().watchers.get(id) {
            watchers.iter().filter_map(Weak::upgrade).for_each(|watcher| (watcher.wake)());
            self.reschedule.notify_one();
        }
    }

    /// The watched ids and the newest watcher. With none left, polling is over.
    fn interest(&self) -> Option<(Vec<String>, Arc<Watcher>)> {
        let mut state = self.state.lock();
        state.watchers.retain(|_, watchers| watchers.iter().any(|watcher| watcher.strong_count() > 0));
        let newest = state.watchers.values().flatten().filter_map(Weak::upgrade).max_by_key(|watcher| watcher.made);
        state.polling = newest.is_some();
        Some((state.watchers.keys().cloned().collect(), newest?))
    }
}

impl<T: Resource> Table<T> {
    /// Wakes `watcher` when the resource is no longer as `seen`.
    pub fn watch(self: &Arc<Self>, seen: &T, watcher: &Arc<Watcher>) {
        {
            let mut state = self.observer.state.lock();
            let watchers = state.watchers.entry(seen.id().into()).or_default();
            watchers.retain(|other| other.strong_count() > 0 && other.as_ptr() != Arc::as_ptr(watcher));
            watchers.push(Arc::downgrade(watcher));
            if T::OBSERVED && !std::mem::replace(&mut state.polling, true) {
                tokio::spawn(self.clone().poll());
            }
        }
        if seen.is_busy() {
            self.observer.reschedule.notify_one();
        }
        if !self.is_current(seen) {
            (watcher.wake)();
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
