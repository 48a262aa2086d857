//! Keeps the project's caches in step with our writes. A resource is cached in its table, or in its name's lookup.

use std::sync::Arc;
use std::time::Duration;

use capo_api::condition::Reason;
use capo_runtime::{NotReady, Step};

use crate::owned::Owned;
use crate::scope::Scope;

const LOOK_AGAIN: Duration = Duration::from_secs(5);

impl Scope<'_> {
    /// Makes the next reader ask the cloud.
    pub fn invalidate<T: Owned>(&self, seen: &T) {
        match T::lookup(&self.project, seen.name()) {
            Some(query) => self.project.invalidate(&query),
            None => self.project.table::<T>().invalidate(seen.id()),
        }
    }

    /// Records what a write left behind.
    pub(crate) fn store<T: Owned>(&self, value: T) -> Arc<T> {
        match T::lookup(&self.project, value.name()) {
            Some(_) => Arc::new(value),
            None => self.project.table::<T>().store(value),
        }
    }

    /// Records a deletion that has finished.
    pub(crate) fn evict<T: Owned>(&self, seen: &T) {
        match T::lookup(&self.project, seen.name()) {
            Some(query) => self.project.invalidate(&query),
            None => self.project.table::<T>().remove(seen.id()),
        }
    }

    /// What the lookup for `name` shows now.
    pub async fn list_now<T: Owned>(&self, name: &str) -> Step<Vec<T>> {
        let Some(query) = T::lookup(&self.project, name) else { return Ok(Vec::new()) };
        Ok(self.lookup::<T>(&query, |_| false).await?.into_iter().filter(|seen| !seen.is_gone()).collect())
    }

    /// The resource as it is now, and not as it was listed.
    pub async fn reread<T: Owned>(&self, seen: &T) -> Step<Arc<T>> {
        self.invalidate(seen);
        let now = match T::lookup(&self.project, seen.name()) {
            Some(_) => self.list_now::<T>(seen.name()).await?.into_iter().find(|it| it.id() == seen.id()).map(Arc::new),
            None => self.get(seen.id()).await?,
        };
        now.ok_or_else(|| {
            NotReady::waiting_for(LOOK_AGAIN, Reason::OpenStackError, format!("{} {} vanished", T::KIND, seen.id()))
        })
    }
}
