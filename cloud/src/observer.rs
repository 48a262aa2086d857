//! Who watches which resource of a table.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::client::Client;

/// Someone's interest in some resources. Polling uses a live watcher's credentials, and stops with the last one.
pub struct Watcher {
    pub(crate) client: Client,
    pub(crate) wake: Box<dyn Fn() + Send + Sync>,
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
    pub reschedule: Notify,
}

#[derive(Default)]
struct State {
    watchers: HashMap<String, Vec<Weak<Watcher>>>,
    polling: bool,
}

impl State {
    fn watch(&mut self, id: &str, watcher: Weak<Watcher>) {
        // Nothing else clears away dead watchers where there is no polling. Doing so before each growth keeps it cheap.
        if self.watchers.len() == self.watchers.capacity() {
            self.prune();
            self.watchers.reserve(self.watchers.len());
        }
        let watchers = self.watchers.entry(id.into()).or_default();
        watchers.retain(|other| other.strong_count() > 0 && !other.ptr_eq(&watcher));
        watchers.push(watcher);
    }

    fn prune(&mut self) {
        self.watchers.retain(|_, watchers| watchers.iter().any(|watcher| watcher.strong_count() > 0));
    }
}

impl Observer {
    pub fn changed(&self, id: &str) {
        if let Some(watchers) = self.state.lock().watchers.get(id) {
            watchers.iter().filter_map(Weak::upgrade).for_each(|watcher| (watcher.wake)());
            self.reschedule.notify_one();
        }
    }

    /// Says whether polling has to be started.
    pub fn add(&self, id: &str, watcher: &Arc<Watcher>, needs_polling: bool) -> bool {
        let mut state = self.state.lock();
        state.watch(id, Arc::downgrade(watcher));
        needs_polling && !std::mem::replace(&mut state.polling, true)
    }

    /// The watched ids and the newest watcher. With none left, polling is over.
    pub fn interest(&self) -> Option<(Vec<String>, Arc<Watcher>)> {
        let mut state = self.state.lock();
        state.prune();
        let newest = state.watchers.values().flatten().filter_map(Weak::upgrade).max_by_key(|watcher| watcher.made);
        state.polling = newest.is_some();
        Some((state.watchers.keys().cloned().collect(), newest?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_that_nobody_watches_any_more_do_not_pile_up() {
        let observer = Observer::default();
        for id in 0..1000 {
            observer.state.lock().watch(&id.to_string(), Weak::new());
        }
        assert!(observer.state.lock().watchers.len() < 10);
    }
}
