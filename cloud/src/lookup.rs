//! Cached answers to filtered lists: flavors, images, zones and other slow facts.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::Instant;

use crate::client::Client;
use crate::error::{Error, Result};
use crate::request::Query;

type Slot = Arc<tokio::sync::Mutex<Option<Answer>>>;

struct Answer {
    began: Instant,
    ended: Instant,
    /// As JSON text, which takes a fifth of the memory of its values.
    items: Result<Box<str>>,
}

pub(crate) struct Lookups {
    slots: Mutex<HashMap<(Query, String), (Slot, Instant)>>,
    max_age: Duration,
}

impl Lookups {
    pub fn new(max_age: Duration) -> Self {
        Self { slots: Mutex::default(), max_age }
    }

    /// `viewer` keeps apart the answers that depend on who asks.
    pub async fn get<T: DeserializeOwned>(
        &self,
        client: &Client,
        (query, viewer): (&Query, &str),
        since: Instant,
        enough: impl Fn(&[T]) -> bool,
    ) -> Result<Vec<T>> {
        let asked = Instant::now();
        let slot = self.slot((query.clone(), viewer.into()));
        let mut slot = slot.lock().await;
        if let Some(answer) =
            slot.as_ref().filter(|answer| answer.began >= since && answer.began.elapsed() < self.max_age)
        {
            let items = answer.read(query);
            // An answer that arrived while we queued is as good as our own.
            if answer.ended > asked || items.as_deref().is_ok_and(&enough) {
                return items;
            }
        }
        let began = Instant::now();
        let items = client.list(query).await.map(|items| Value::Array(items).to_string().into());
        slot.insert(Answer { began, ended: Instant::now(), items }).read(query)
    }

    pub fn invalidate(&self, query: &Query, viewer: &str) {
        self.slots.lock().remove(&(query.clone(), viewer.into()));
    }

    fn slot(&self, key: (Query, String)) -> Slot {
        let mut slots = self.slots.lock();
        if !slots.contains_key(&key) {
            slots.retain(|_, (_, used)| used.elapsed() < self.max_age);
        }
        let (slot, used) = slots.entry(key).or_insert_with(|| (Slot::default(), Instant::now()));
        *used = Instant::now();
        slot.clone()
    }
}

impl Answer {
    fn read<T: DeserializeOwned>(&self, query: &Query) -> Result<Vec<T>> {
        let text = self.items.as_ref().map_err(Error::clone)?;
        serde_json::from_str(text).map_err(|problem| Error::malformed(query.collection.plural, &problem))
    }
}
