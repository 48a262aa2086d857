//! One project's resources of one kind, as last listed and as our own writes left them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::catalog::Service;
use crate::client::Client;
use crate::error::{Error, Result};
use crate::observer::Observer;
use crate::resource::Resource;
use crate::transitions::{Durations, QUIET_INTERVAL, Transitions};

/// `changes-since` reaches this much further back, for slow commits and for hosts whose clocks differ.
const OVERLAP: Duration = Duration::from_secs(10);

/// Whole lists fetch about this many resources for each quiet interval.
const SHARE: usize = 100;

pub struct Table<T> {
    state: Mutex<State<T>>,
    /// Held while listing, so that readers share one list. It keeps the last failure and its time.
    listing: tokio::sync::Mutex<Option<(Error, Instant)>>,
    max_age: Duration,
    pub(crate) observer: Observer,
}

struct State<T> {
    entries: HashMap<String, Entry<T>>,
    /// When the last full list began.
    listed: Option<Instant>,
    /// When the last list of either sort began.
    polled: Option<Instant>,
    changes_since: Option<Timestamp>,
    transitions: Transitions,
}

struct Entry<T> {
    /// `None` once it is known to be gone.
    value: Option<Arc<T>>,
    /// Lists that began earlier know less than this entry does.
    known_at: Instant,
    changed_at: Instant,
    /// A list left it out, or we wrote to it: ask by id before relying on it.
    is_stale: bool,
}

impl<T: Resource> Table<T> {
    pub(crate) fn new(max_age: Duration, durations: Arc<Durations>) -> Self {
        let (entries, transitions) = (HashMap::new(), Transitions::new(T::COLLECTION.plural, durations));
        let state = State { entries, listed: None, polled: None, changes_since: None, transitions };
        Self { state: Mutex::new(state), listing: Default::default(), max_age, observer: Observer::default() }
    }

    /// The resources that `wanted` accepts, by id, from a list that began at `since` or later.
    pub async fn select(&self, client: &Client, since: Instant, wanted: impl Fn(&T) -> bool) -> Result<Vec<Arc<T>>> {
        self.refresh(client, since).await?;
        let mut ids: Vec<String> = {
            let state = self.state.lock();
            let values = state.entries.values().filter_map(|entry| entry.value.as_deref());
            values.filter(|value| wanted(value)).map(|value| value.id().into()).collect()
        };
        ids.sort();
        let mut found = Vec::new();
        for id in ids {
            found.extend(self.confirmed(client, &id).await?.filter(|value| wanted(value)));
        }
        Ok(found)
    }

    /// One resource. `None` means that the cloud said so for this id; a list's silence is not enough.
    pub async fn get(&self, client: &Client, since: Instant, id: &str) -> Result<Option<Arc<T>>> {
        self.refresh(client, since).await?;
        self.confirmed(client, id).await
    }

    async fn confirmed(&self, client: &Client, id: &str) -> Result<Option<Arc<T>>> {
        if let Some(entry) = self.state.lock().entries.get(id).filter(|entry| !entry.is_stale) {
            return Ok(entry.value.clone());
        }
        let began = Instant::now();
        let value = match client.get::<T>(T::COLLECTION, id).await {
            // What is gone is in no domain, so Keystone refuses a domain manager before it looks. Its lists are whole.
            Err(error) if error.is_forbidden() && T::COLLECTION.service == Service::Identity => {
                client.list::<T>(&T::in_project(&client.project_id)).await?.into_iter().find(|it| it.id() == id)
            }
            value => value?,
        };
        Ok(self.learn(id, value, began))
    }

    /// When we learned of the resource's present state.
    pub fn changed_at(&self, id: &str) -> Option<Instant> {
        Some(self.state.lock().entries.get(id)?.changed_at)
    }

    /// Records what a write left behind.
    pub fn store(&self, value: T) -> Arc<T> {
        let stored = Arc::new(value.clone());
        self.learn(stored.id(), Some(value), Instant::now());
        stored
    }

    /// Records a deletion that has finished.
    pub fn remove(&self, id: &str) {
        self.learn(id, None, Instant::now());
    }

    /// Makes the next reader of `id` ask the cloud.
    pub fn invalidate(&self, id: &str) {
        if let Some(entry) = self.state.lock().entries.get_mut(id) {
            (entry.is_stale, entry.known_at) = (true, Instant::now());
        }
    }

    fn learn(&self, id: &str, value: Option<T>, known_at: Instant) -> Option<Arc<T>> {
        let value = value.filter(|value| !value.is_gone()).map(Arc::new);
        let state = &mut *self.state.lock();
        let blank = || Entry { value: None, known_at, changed_at: known_at, is_stale: false };
        let entry = state.entries.entry(id.into()).or_insert_with(blank);
        if entry.known_at <= known_at {
            let looked = state.polled.map_or(entry.known_at, |polled| polled.max(entry.known_at));
            state.transitions.note(id, value.as_deref().and_then(T::transition), looked);
            (entry.known_at, entry.is_stale) = (known_at, false);
            if entry.value != value {
                (entry.value, entry.changed_at) = (value, Instant::now());
                self.observer.changed(id);
            }
        }
        entry.value.clone()
    }

    pub(crate) async fn refresh(&self, client: &Client, since: Instant) -> Result<()> {
        let asked = Instant::now();
        if self.is_fresh(since) {
            return Ok(());
        }
        let mut failure = self.listing.lock().await;
        if self.is_fresh(since) {
            return Ok(());
        }
        if let Some((error, _)) = failure.as_ref().filter(|(_, at)| *at > asked) {
            return Err(error.clone());
        }
        self.list(client).await.inspect_err(|error| *failure = Some((error.clone(), Instant::now())))
    }

    pub(crate) async fn relist(&self, client: &Client) -> Result<()> {
        self.state.lock().listed = None;
        self.refresh(client, Instant::now()).await
    }

    fn is_fresh(&self, since: Instant) -> bool {
        let state = self.state.lock();
        let followed = |polled: Instant| !T::OBSERVED || polled.elapsed() < QUIET_INTERVAL * 2;
        state.polled.is_some_and(|polled| polled >= since && followed(polled))
            && state.listed.is_some_and(|listed| listed.elapsed() < self.max_age)
    }

    async fn list(&self, client: &Client) -> Result<()> {
        let began = Instant::now();
        let changes_since = {
            let state = self.state.lock();
            // Nova does not count new addresses or tags as a change, so a whole list is taken as often as its size allows.
            let shares = u32::try_from(state.entries.len() / SHARE + 1).unwrap_or(u32::MAX);
            let recent = state.listed.is_some_and(|it| it.elapsed() < self.max_age.min(QUIET_INTERVAL * shares));
            state.changes_since.filter(|_| T::INCREMENTAL && recent)
        };
        let query =
            T::in_project(&client.project_id).filter_if("changes-since", changes_since.map(|at| format!("{at:.0}")));
        let (values, date) = client.dated_list::<T>(&query).await?;
        for value in values {
            let id = String::from(value.id());
            self.learn(&id, Some(value), began);
        }

        let state = &mut *self.state.lock();
        state.polled = Some(began);
        state.changes_since = date.unwrap_or_else(Timestamp::now).checked_sub(began.elapsed() + OVERLAP).ok();
        if changes_since.is_none() {
            state.listed = Some(began);
            state.entries.retain(|id, entry| entry.known_at >= began || self.left_out(id, entry));
            state.transitions.retain(|id| state.entries.contains_key(id));
        } else {
            for (id, entry) in &mut state.entries {
                if entry
                    .value
                    .as_ref()
                    .is_some_and(|value| began.duration_since(entry.known_at) > value.may_be_silent())
                {
                    self.left_out(id, entry);
                }
            }
        }
        Ok(())
    }

    /// Invalidates an entry that a list did not mention, and says whether to keep it.
    fn left_out(&self, id: &str, entry: &mut Entry<T>) -> bool {
        if entry.value.is_some() && !entry.is_stale {
            entry.is_stale = true;
            self.observer.changed(id);
        }
        entry.known_at.elapsed() < self.max_age * 2
    }

    pub(crate) fn is_current(&self, seen: &T) -> bool {
        self.state.lock().entries.get(seen.id()).is_some_and(|entry| entry.value.as_deref() == Some(seen))
    }

    /// When the last list began, and when those who watch `ids` need the next.
    pub(crate) fn schedule(&self, ids: &[String]) -> Option<(Instant, Instant)> {
        let state = &mut *self.state.lock();
        state.polled.map(|polled| (polled, state.transitions.due(ids, polled)))
    }
}
