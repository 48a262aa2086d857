//! Find, adopt, create, update and delete, for every kind that carries a mark.

use std::sync::Arc;
use std::time::Duration;

use capo_api::condition::Reason;
use capo_api::lifecycle::Policy;
use capo_cloud::{Action, Instant, Query, Request, Service, Verb};
use capo_runtime::record::{Entries, Map};
use capo_runtime::{Claim, Entry, NotReady, Step, Timer, each};
use serde_json::Value;

use crate::identify;
use crate::owned::{Owned, Slot, Wanted};
use crate::policy::unless_skipped;
use crate::scope::Scope;

/// How long a create with no answer may take to show in a list.
const UNANSWERED: Timer = Timer::new("unanswered create", Duration::from_secs(30));
const LOOK_AGAIN: Duration = Duration::from_secs(5);
/// A deletion that shows no result for this long is sent again.
const DELETING: Timer = Timer::new("deleting", Duration::from_secs(300));

impl Scope<'_> {
    /// Makes the resource exist and match.
    pub async fn ensure<W: Wanted>(&self, wanted: &W) -> Step<Arc<W::Seen>> {
        match self.find::<W::Seen>(wanted.slot()).await? {
            Some(seen) => self.update(seen.clone(), wanted.changes(&seen)).await,
            None => self.create(wanted.slot(), wanted.creation()).await,
        }
    }

    /// The resource in `slot`, adopted and tagged if need be. `None` means that it is safe to create one.
    pub async fn find<T: Owned>(&self, slot: &Slot) -> Step<Option<Arc<T>>> {
        if let Some(query) = T::lookup(&self.project, &slot.name) {
            return self.by_unique_name(slot, &query).await;
        }
        if !self.policy(T::KIND).writes() {
            return self.borrow(slot).await;
        }
        let entry = self.entry::<T>(&slot.name);
        let seen = match self.by_id::<T>(entry.id().or(slot.evidence.as_deref())).await? {
            Some(seen) => Some(seen),
            None => self.by_name(&slot.name, &entry).await?,
        };
        let Some(seen) = seen else {
            self.settle::<T>(&slot.name).await?;
            return Ok(None);
        };
        self.note::<T>(&slot.name, Entry::Id(seen.id().into()));
        // Tags and descriptions are replaced whole, so an edit must start from the latest ones.
        let seen = if self.upkeep(&*seen, slot).await?.is_empty() { seen } else { self.reread(&*seen).await? };
        self.update(seen.clone(), self.upkeep(&*seen, slot).await?).await.map(Some)
    }

    /// A resource that we only look at. Its name is enough, and it is noted as someone else's unless it has our mark.
    async fn borrow<T: Owned>(&self, slot: &Slot) -> Step<Option<Arc<T>>> {
        if self.policy(T::KIND) == Policy::Ignore {
            return Ok(None);
        }
        let is_candidate = |seen: &T| identify::is_candidate(seen, &slot.name, &self.mark);
        let mut candidates = self.select_since(self.reconcile.lookups_since(), is_candidate).await?;
        if candidates.is_empty() {
            candidates = self.select_since(Instant::now(), is_candidate).await?;
        }
        let found = identify::choose(&candidates, &self.mark, true)?;
        if let Some(seen) = found.as_ref().filter(|seen| self.mark.claim(seen.mark_field()) != Claim::Ours) {
            self.borrowed().insert(&seen.id().into(), &T::COLLECTION.singular.into());
        }
        Ok(found)
    }

    async fn by_id<T: Owned>(&self, id: Option<&str>) -> Step<Option<Arc<T>>> {
        // Status names a borrowed resource too, which is no evidence that it is ours.
        let is_borrowed = |id: &&str| !self.reconcile.may_adopt && self.borrowed().get(&id.to_string()).is_some();
        let Some(id) = id.filter(|id| !is_borrowed(id)) else { return Ok(None) };
        Ok(self.get::<T>(id).await?.filter(|seen| identify::accepts_evidence(&**seen, &self.mark)))
    }

    async fn by_name<T: Owned>(&self, name: &str, entry: &Entry) -> Step<Option<Arc<T>>> {
        let (reconcile, table) = (self.reconcile, self.project.table::<T>());
        let since = if *entry == Entry::Pending { Instant::now() } else { reconcile.since() };
        let candidates = self.select_since(since, |seen: &T| identify::is_candidate(seen, name, &self.mark)).await?;
        let chosen = identify::choose(&candidates, &self.mark, reconcile.may_adopt);
        match (&chosen, candidates.first()) {
            // The user may clear the way before the next list.
            (Err(_), _) => candidates.iter().for_each(|seen| table.invalidate(seen.id())),
            (Ok(None), Some(other)) => {
                let note = format!("{} {name} ({}) is another object's, and is left alone", T::KIND, other.id());
                reconcile.warn_once("NotOwned", note);
            }
            _ => {}
        }
        chosen
    }

    /// Whoever has the name is in the way, even if it is plainly another object's.
    async fn by_unique_name<T: Owned>(&self, slot: &Slot, query: &Query) -> Step<Option<Arc<T>>> {
        let is_ours = |seen: &T| {
            let is_named = slot.evidence.as_ref().is_some_and(|evidence| seen.matches_evidence(evidence));
            self.mark.claim(seen.mark_field()) == Claim::Ours
                || (is_named && identify::accepts_evidence(seen, &self.mark))
        };
        let is_it = |seen: &T| seen.has_name(&slot.name) && !seen.is_gone();
        let all =
            self.lookup(query, |all| all.iter().any(|seen| is_it(seen) && is_ours(seen) && !seen.is_busy())).await?;
        match all.into_iter().filter(is_it).min_by_key(|seen| !is_ours(seen)) {
            Some(seen) if !is_ours(&seen) && !self.reconcile.may_adopt && self.policy(T::KIND).writes() => {
                Err(identify::not_owned(&seen))
            }
            found => Ok(found.map(Arc::new)),
        }
    }

    /// Waits out a create whose outcome is unknown and which the latest list does not show.
    pub async fn settle<T: Owned>(&self, name: &str) -> Step {
        if self.entry::<T>(name) == Entry::Pending {
            if !UNANSWERED.has_expired(self.reconcile, &self.entries::<T>().key(name)) {
                let message = format!("a request to create {} {name} had no answer; looking for its result", T::KIND);
                return Err(NotReady::waiting_for(LOOK_AGAIN, Reason::WaitingForUnansweredRequest, message));
            }
            if T::INCREMENTAL && self.search_whole_list::<T>().await?.iter().any(|seen| seen.name() == name) {
                return Err(NotReady::outdated());
            }
            self.note::<T>(name, Entry::Absent);
        }
        Ok(())
    }

    /// The actions that would mark and tag the resource.
    async fn upkeep<T: Owned>(&self, seen: &T, slot: &Slot) -> Step<Vec<Action>> {
        let (record, once_ours) = (&self.reconcile.record, self.reconcile.record.tags());
        record.keep_tags(&slot.tags);
        if !seen.is_editable() {
            // A tag that has to go stays on record until it can.
            record.keep_tags(seen.tags().iter().filter(|tag| once_ours.contains(*tag)));
            return Ok(Vec::new());
        }
        let mut tagging = identify::tagging(seen, slot, &once_ours);
        if tagging.is_some()
            && T::COLLECTION.service == Service::Network
            && !self.has_extension("standard-attr-tag").await?
        {
            self.reconcile.warn_once("TagsUnsupported", "this cloud's Neutron has no tags");
            tagging = None;
        }
        Ok(identify::marking(seen, &self.mark).into_iter().chain(tagging).collect())
    }

    /// Call only after [`Self::find`] has found nothing.
    pub async fn create<T: Owned>(&self, slot: &Slot, request: Request) -> Step<Arc<T>> {
        self.try_create(slot, request).await?.map_err(|(why, _)| why)
    }

    /// As [`Self::create`], for a caller that can work around a refusal.
    pub async fn try_create<T: Owned>(
        &self,
        slot: &Slot,
        mut request: Request,
    ) -> Step<Result<Arc<T>, (NotReady, capo_cloud::Error)>> {
        let fields = T::COLLECTION.fields(request.body.get_or_insert_default());
        T::mark_new(fields, &self.mark);
        let fields = fields.clone();
        let action = Action::new(Verb::Create, T::KIND, &slot.name, request);

        self.permit(&action)?;
        self.note::<T>(&slot.name, Entry::Pending);
        let sent = self.attempt(&action).await.inspect_err(|_| self.note::<T>(&slot.name, Entry::Absent))?;
        T::lookup(&self.project, &slot.name).inspect(|query| self.project.invalidate(query));
        let created = match sent {
            Ok(reply) => reply.and_then(|mut reply| created::<T>(fields, T::COLLECTION.fields(&mut reply.body))),
            Err(error) => {
                if !error.may_have_happened() {
                    self.note::<T>(&slot.name, Entry::Absent);
                }
                return Ok(Err((NotReady::action(&action, &error), error)));
            }
        };
        let Some(created) = created else {
            let message = format!("the answer to `{action}` cannot be read; looking for its result");
            return Err(NotReady::waiting_for(LOOK_AGAIN, Reason::WaitingForUnansweredRequest, message));
        };
        self.note::<T>(&slot.name, Entry::Id(created.id().into()));
        self.reconcile.note_created(created.id());
        let created = self.store(created.during(Verb::Create).unwrap_or(created));
        self.update(created.clone(), self.upkeep(&*created, slot).await?).await.map(Ok)
    }

    /// Sends `actions` in order, and returns the resource as they left it.
    pub async fn update<T: Owned>(&self, seen: Arc<T>, actions: Vec<Action>) -> Step<Arc<T>> {
        if actions.is_empty() {
            return Ok(seen);
        }
        for action in &actions {
            let acted = unless_skipped(self.act(action).await);
            self.invalidate(&*seen);
            if acted?.is_none() {
                continue;
            }
            // The rest has to wait until the cloud is done with this one.
            if let Some(busy) = seen.during(Verb::Update) {
                return Ok(self.store(busy));
            }
        }
        self.reread(&*seen).await
    }

    /// Everything of one kind that is ours: marked, recorded, or named by `evidence`. It needs nothing from the spec.
    pub async fn owned<T: Owned>(&self, evidence: impl IntoIterator<Item = &str>) -> Step<Vec<Arc<T>>> {
        if !self.policy(T::KIND).writes() {
            return Ok(Vec::new());
        }
        let found = self.search(evidence).await.map_err(|why| self.excuse(self.type_of(T::KIND), why));
        Ok(unless_skipped(found)?.unwrap_or_default())
    }

    async fn search<T: Owned>(&self, evidence: impl IntoIterator<Item = &str>) -> Step<Vec<Arc<T>>> {
        let entries = self.entries::<T>().all();
        let mut ids: Vec<String> = evidence.into_iter().map(String::from).collect();
        // A service that was never used may not even exist.
        if entries.is_empty() && ids.is_empty() && !(self.reconcile.must_search && self.offers(T::COLLECTION).await?) {
            return Ok(Vec::new());
        }
        ids.extend(entries.iter().filter_map(|(_, entry)| entry.id().map(String::from)));
        let pending: Vec<&String> =
            entries.iter().filter(|(_, entry)| *entry == Entry::Pending).map(|(name, _)| name).collect();
        let since = if pending.is_empty() { self.reconcile.since() } else { Instant::now() };
        let mut found = self.select_since(since, |seen: &T| self.mark.claim(seen.mark_field()) == Claim::Ours).await?;
        for name in pending {
            match found.iter().find(|seen| identify::is_candidate(&***seen, name, &self.mark)) {
                Some(seen) => self.note::<T>(name, Entry::Id(seen.id().into())),
                None => self.settle::<T>(name).await?,
            }
        }
        for id in ids {
            if found.iter().all(|seen| seen.id() != id) {
                found.extend(self.by_id(Some(&id)).await?);
            }
        }
        if found.is_empty() && self.reconcile.must_search && entries.is_empty() {
            found = self.search_whole_list().await?;
        }
        Ok(found)
    }

    /// What has our mark, from a list that leaves nothing out.
    async fn search_whole_list<T: Owned>(&self) -> Step<Vec<Arc<T>>> {
        if T::INCREMENTAL {
            let listed = self.project.relist::<T>().await;
            listed.map_err(|error| NotReady::cloud(format_args!("list {}", T::COLLECTION.plural), &error))?;
        }
        self.select(|seen: &T| self.mark.claim(seen.mark_field()) == Claim::Ours).await
    }

    /// Deletes everything of one kind that is ours. It is done when they are gone.
    pub async fn remove<T: Owned>(&self, evidence: impl IntoIterator<Item = &str>) -> Step {
        let owned = self.owned::<T>(evidence).await?;
        each(owned.iter().map(|seen| self.delete(&**seen))).await.map(drop)
    }

    pub async fn delete<T: Owned>(&self, seen: &T) -> Step {
        let action = seen.action(Verb::Delete, seen.deletion());
        if seen.resists_deletion() && !DELETING.has_expired(self.reconcile, seen.id()) {
            self.watch(seen);
        } else {
            DELETING.reset(self.reconcile, seen.id());
            let Some(reply) = unless_skipped(self.attempt(&action).await)? else { return Ok(()) };
            let reply = reply.inspect_err(|_| self.invalidate(seen));
            match reply.map_err(|error| NotReady::action(&action, &error))?.and(seen.during(Verb::Delete)) {
                Some(busy) => self.watch(&*self.store(busy)),
                None => {
                    self.evict(seen);
                    return Ok(());
                }
            }
        }
        Err(NotReady::waiting(Reason::Deleting, format!("waiting for {} {} to go", T::KIND, action.name)))
    }

    /// The resources of one kind that are on record, by name.
    pub fn entries<T: Owned>(&self) -> Entries {
        self.reconcile.record.entries(&self.part.key(T::COLLECTION.singular))
    }

    /// The resources that the lifecycle only lets us look at: their kinds, by id.
    fn borrowed(&self) -> Map<String, String> {
        self.reconcile.record.map("borrowed")
    }

    pub fn entry<T: Owned>(&self, name: &str) -> Entry {
        self.entries::<T>().get(name)
    }

    pub fn note<T: Owned>(&self, name: &str, entry: Entry) {
        if T::lookup(&self.project, name).is_none() {
            UNANSWERED.reset(self.reconcile, &self.entries::<T>().key(name));
            self.entries::<T>().set(name, entry);
        }
    }

    /// Notes an id that someone else's record shows to be ours, unless we know better.
    pub fn note_evidence<T: Owned>(&self, name: &str, id: &str) {
        if self.entry::<T>(name) == Entry::Absent {
            self.note::<T>(name, Entry::Id(id.into()));
        }
    }

    /// Drops a part that has been deleted from the record.
    pub fn forget_part(&self) {
        self.reconcile.record.forget(&self.part.key(""));
    }
}

/// Nova answers a create with little more than the id, so the request fills in the rest.
fn created<T: Owned>(mut asked: Value, answered: &Value) -> Option<T> {
    asked.as_object_mut()?.extend(answered.as_object()?.clone());
    T::deserialize(&asked).ok().filter(|created| !created.id().is_empty())
}
