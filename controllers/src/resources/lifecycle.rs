//! Find, adopt, create, update and delete, for every kind that carries a mark.

use std::sync::Arc;
use std::time::Duration;

use capo_api::condition::Reason;
use capo_api::lifecycle::Policy;
use capo_cloud::{Instant, Request, Service};
use serde_json::Value;

use super::policy::unless_skipped;
use super::{Action, Owned, Scope, Slot, Verb, Wanted, identify};
use crate::reconcile::{Claim, Entry, Halt, Step, each};

/// In the record: under it the id of a resource that the lifecycle only lets us look at.
const BORROWED: &str = "borrowed";
/// How long a create with no answer may take to show in a list.
const SETTLE: Duration = Duration::from_secs(30);
const LOOK_AGAIN: Duration = Duration::from_secs(5);
/// A deletion that shows no result for this long is sent again.
const DELETE_AGAIN: Duration = Duration::from_secs(300);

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
        if !self.policy(T::KIND).writes() {
            return self.borrow(slot).await;
        }
        let entry = self.entry::<T>(&slot.name);
        let seen = match self.by_id::<T>(entry.id().or(slot.evidence.as_deref())).await? {
            Some(seen) => Some(seen),
            None => self.by_name(&slot.name, &entry).await?,
        };
        let Some(seen) = seen else {
            self.settle::<T>(&slot.name)?;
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
        let mut candidates = self.select_since(self.pass.lookups_since(), is_candidate).await?;
        if candidates.is_empty() {
            candidates = self.select_since(Instant::now(), is_candidate).await?;
        }
        let found = identify::choose(&candidates, &self.mark, true)?;
        if let Some(seen) = found.as_ref().filter(|seen| self.mark.claim(seen.mark_field()) != Claim::Ours) {
            self.pass.record.lock().set(BORROWED, seen.id(), Entry::Id(T::COLLECTION.singular.into()));
        }
        Ok(found)
    }

    async fn by_id<T: Owned>(&self, id: Option<&str>) -> Step<Option<Arc<T>>> {
        // Status names a borrowed resource too, which is no evidence that it is ours.
        let is_borrowed =
            |id: &&str| !self.pass.may_adopt && self.pass.record.lock().get(BORROWED, id) != Entry::Absent;
        let Some(id) = id.filter(|id| !is_borrowed(id)) else { return Ok(None) };
        Ok(self.get::<T>(id).await?.filter(|seen| identify::accepts_evidence(&**seen, &self.mark)))
    }

    async fn by_name<T: Owned>(&self, name: &str, entry: &Entry) -> Step<Option<Arc<T>>> {
        let (pass, table) = (self.pass, self.project.table::<T>());
        let since = if *entry == Entry::Pending { Instant::now() } else { pass.since() };
        let candidates = self.select_since(since, |seen: &T| identify::is_candidate(seen, name, &self.mark)).await?;
        let chosen = identify::choose(&candidates, &self.mark, pass.may_adopt);
        match (&chosen, candidates.first()) {
            // The user may clear the way before the next list.
            (Err(_), _) => candidates.iter().for_each(|seen| table.doubt(seen.id())),
            (Ok(None), Some(other)) => {
                let note = format!("{} {name} ({}) is another object's, and is left alone", T::KIND, other.id());
                pass.warn_once("NotOwned", note);
            }
            _ => {}
        }
        chosen
    }

    /// Waits out a create whose outcome is unknown and which the latest list does not show.
    pub fn settle<T: Owned>(&self, name: &str) -> Step {
        if self.entry::<T>(name) == Entry::Pending {
            if self.pass.timer(&format!("{}/{name}", T::KIND)) < SETTLE {
                let message = format!("a request to create {} {name} had no answer; looking for its result", T::KIND);
                return Err(Halt::waiting_for(LOOK_AGAIN, Reason::WaitingForUnansweredRequest, message));
            }
            self.note::<T>(name, Entry::Absent);
        }
        Ok(())
    }

    /// The actions that would mark and tag the resource.
    async fn upkeep<T: Owned>(&self, seen: &T, slot: &Slot) -> Step<Vec<Action>> {
        self.pass.tags.lock().extend(slot.tags.iter().cloned());
        self.pass.record.lock().tags.extend(slot.tags.iter().cloned());
        if !seen.is_editable() {
            // A tag that has to go stays on record until it can.
            let once_ours = self.pass.record.lock().tags.clone();
            self.pass.tags.lock().extend(seen.tags().iter().filter(|tag| once_ours.contains(*tag)).cloned());
            return Ok(Vec::new());
        }
        let mut tagging = identify::tagging(seen, slot, &self.pass.record.lock().tags);
        if tagging.is_some()
            && T::COLLECTION.service == Service::Network
            && !self.has_extension("standard-attr-tag").await?
        {
            self.pass.warn_once("TagsUnsupported", "this cloud's Neutron has no tags".into());
            tagging = None;
        }
        Ok(identify::marking(seen, &self.mark).into_iter().chain(tagging).collect())
    }

    /// Call only after [`Self::find`] has found nothing.
    pub async fn create<T: Owned>(&self, slot: &Slot, request: Request) -> Step<Arc<T>> {
        self.try_create(slot, request).await?.map_err(|(halt, _)| halt)
    }

    /// As [`Self::create`], for a caller that can work around a refusal.
    pub async fn try_create<T: Owned>(
        &self,
        slot: &Slot,
        mut request: Request,
    ) -> Step<Result<Arc<T>, (Halt, capo_cloud::Cause)>> {
        let singular = T::COLLECTION.singular;
        let fields = &mut request.body.get_or_insert_default()[singular];
        T::mark_new(fields, &self.mark);
        let fields = fields.clone();
        let action = Action::new(Verb::Create, T::KIND, &slot.name, request);

        self.permit(&action)?;
        self.note::<T>(&slot.name, Entry::Pending);
        let sent = self.attempt(&action).await.inspect_err(|_| self.note::<T>(&slot.name, Entry::Absent))?;
        let created = match sent {
            Ok(reply) => reply.and_then(|reply| created::<T>(fields, &reply.body[singular])),
            Err(error) => {
                if !error.may_have_happened() {
                    self.note::<T>(&slot.name, Entry::Absent);
                }
                return Ok(Err((action.failure(&error), error.cause)));
            }
        };
        let Some(created) = created else {
            let message = format!("the answer to `{action}` cannot be read; looking for its result");
            return Err(Halt::waiting_for(LOOK_AGAIN, Reason::WaitingForUnansweredRequest, message));
        };
        self.note::<T>(&slot.name, Entry::Id(created.id().into()));
        self.pass.created.lock().insert(created.id().into());
        let created = self.project.table::<T>().store(created.during(Verb::Create).unwrap_or(created));
        self.update(created.clone(), self.upkeep(&*created, slot).await?).await.map(Ok)
    }

    /// Sends `actions` in order, and returns the resource as they left it.
    pub async fn update<T: Owned>(&self, seen: Arc<T>, actions: Vec<Action>) -> Step<Arc<T>> {
        if actions.is_empty() {
            return Ok(seen);
        }
        let table = self.project.table::<T>();
        for action in &actions {
            let acted = unless_skipped(self.act(action).await);
            table.doubt(seen.id());
            if acted?.is_none() {
                continue;
            }
            // The rest has to wait until the cloud is done with this one.
            if let Some(busy) = seen.during(Verb::Update) {
                return Ok(table.store(busy));
            }
        }
        self.reread(&*seen).await
    }

    /// The resource as it is now, and not as it was listed.
    pub async fn reread<T: Owned>(&self, seen: &T) -> Step<Arc<T>> {
        self.project.table::<T>().doubt(seen.id());
        let gone =
            || Halt::waiting_for(LOOK_AGAIN, Reason::OpenStackError, format!("{} {} vanished", T::KIND, seen.id()));
        self.get(seen.id()).await?.ok_or_else(gone)
    }

    /// Everything of one kind that is ours: marked, recorded, or named by `evidence`. It needs nothing from the spec.
    pub async fn owned<T: Owned>(&self, evidence: impl IntoIterator<Item = &str>) -> Step<Vec<Arc<T>>> {
        if !self.policy(T::KIND).writes() {
            return Ok(Vec::new());
        }
        let found = self.search(evidence).await.map_err(|halt| self.excuse(self.type_of(T::KIND), halt));
        Ok(unless_skipped(found)?.unwrap_or_default())
    }

    async fn search<T: Owned>(&self, evidence: impl IntoIterator<Item = &str>) -> Step<Vec<Arc<T>>> {
        let entries = self.pass.record.lock().all(&self.kind::<T>());
        let mut ids: Vec<String> = evidence.into_iter().map(String::from).collect();
        // A service that was never used may not even exist.
        if entries.is_empty() && ids.is_empty() && !(self.pass.must_search && self.project.offers(T::COLLECTION).await)
        {
            return Ok(Vec::new());
        }
        ids.extend(entries.iter().filter_map(|(_, entry)| entry.id().map(String::from)));
        let pending: Vec<&String> =
            entries.iter().filter(|(_, entry)| *entry == Entry::Pending).map(|(name, _)| name).collect();
        let since = if pending.is_empty() { self.pass.since() } else { Instant::now() };
        let mut found = self.select_since(since, |seen: &T| self.mark.claim(seen.mark_field()) == Claim::Ours).await?;
        for name in pending {
            match found.iter().find(|seen| identify::is_candidate(&***seen, name, &self.mark)) {
                Some(seen) => self.note::<T>(name, Entry::Id(seen.id().into())),
                None => self.settle::<T>(name)?,
            }
        }
        for id in ids {
            if found.iter().all(|seen| seen.id() != id) {
                found.extend(self.by_id(Some(&id)).await?);
            }
        }
        Ok(found)
    }

    /// Deletes everything of one kind that is ours. It is done when they are gone.
    pub async fn remove<T: Owned>(&self, evidence: impl IntoIterator<Item = &str>) -> Step {
        let owned = self.owned::<T>(evidence).await?;
        each(owned.iter().map(|seen| self.delete(&**seen))).await.map(drop)
    }

    pub async fn delete<T: Owned>(&self, seen: &T) -> Step {
        let (table, timer) = (self.project.table::<T>(), format!("delete/{}", seen.id()));
        let action = Action::on(Verb::Delete, seen, seen.deletion());
        if seen.resists_deletion() && self.pass.timer(&timer) < DELETE_AGAIN {
            self.watch(seen);
        } else {
            self.pass.reset_timer(&timer);
            let Some(reply) = unless_skipped(self.attempt(&action).await)? else { return Ok(()) };
            let reply = reply.inspect_err(|_| table.doubt(seen.id()));
            match reply.map_err(|error| action.failure(&error))?.and(seen.during(Verb::Delete)) {
                Some(busy) => self.watch(&*table.store(busy)),
                None => {
                    table.remove(seen.id());
                    return Ok(());
                }
            }
        }
        Err(Halt::waiting(Reason::Deleting, format!("waiting for {} {} to go", T::KIND, action.name)))
    }

    fn kind<T: Owned>(&self) -> String {
        format!("{}{}", self.prefix, T::COLLECTION.singular)
    }

    pub fn entry<T: Owned>(&self, name: &str) -> Entry {
        self.pass.record.lock().get(&self.kind::<T>(), name)
    }

    pub fn note<T: Owned>(&self, name: &str, entry: Entry) {
        self.pass.reset_timer(&format!("{}/{name}", T::KIND));
        self.pass.record.lock().set(&self.kind::<T>(), name, entry);
    }

    /// Notes an id that someone else's record shows to be ours, unless we know better.
    pub fn note_evidence<T: Owned>(&self, name: &str, id: &str) {
        if self.entry::<T>(name) == Entry::Absent {
            self.note::<T>(name, Entry::Id(id.into()));
        }
    }

    /// Notes a Kubernetes object that has to be cleared away with the cloud's resources.
    pub fn note_object(&self, kind: &str, name: &str) {
        self.pass.record.lock().set(&format!("{}{kind}", self.prefix), name, Entry::Id(name.into()));
    }

    pub fn noted_objects(&self, kind: &str) -> std::collections::BTreeSet<String> {
        self.pass.record.lock().all(&format!("{}{kind}", self.prefix)).into_iter().map(|(name, _)| name).collect()
    }

    /// Drops a part that has been deleted from the record.
    pub fn forget_part(&self) {
        self.pass.record.lock().forget(self.prefix);
    }
}

/// Nova answers a create with little more than the id, so the request fills in the rest.
fn created<T: Owned>(mut asked: Value, answered: &Value) -> Option<T> {
    asked.as_object_mut()?.extend(answered.as_object()?.clone());
    T::deserialize(&asked).ok().filter(|created| !created.id().is_empty())
}
