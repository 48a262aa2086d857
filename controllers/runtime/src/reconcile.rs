//! One reconcile over one object: its Kubernetes side. Steps that run side by side share it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use capo_api::annotation::{ADOPT, OWNER_ID, RECORD};
use capo_api::capi;
use capo_api::kind::Kind;
use capo_cloud::{Instant, Watcher};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{ConfigMap, ObjectReference};
use kube::api::ObjectMeta;
use kube::core::NamespaceResourceScope;
use kube::{Api, Resource, ResourceExt};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::context::Context;
use crate::journal::Journal;
use crate::mark::{self, Mark};
use crate::memory::Memory;
use crate::not_ready::{NotReady, Step};
use crate::objects::{self, finalizers, has_finalizer};
use crate::own_object::{Guard, OwnObject};
use crate::record::Record;
use crate::waker::Wake;

pub struct Reconcile {
    pub context: Arc<Context>,
    pub namespace: String,
    pub cluster_name: Option<String>,
    pub mark: Mark,
    /// Whether the user lets us take over same-named resources.
    pub may_adopt: bool,
    pub record: Record,
    /// The object is being deleted and its record is partial, so every kind has to be searched for marks.
    pub must_search: bool,
    /// The ids of what it has created.
    created: Mutex<BTreeSet<String>>,
    pub(crate) journal: Mutex<Journal>,
    pub(crate) record_error: Option<NotReady>,
    pub(crate) memory: Arc<Mutex<Memory>>,
    pub(crate) object: tokio::sync::Mutex<OwnObject>,
    /// How each part that has its own condition ended.
    pub(crate) parts: Mutex<Vec<(&'static str, Step)>>,
    pub(crate) watchers: Mutex<Vec<Arc<Watcher>>>,
    /// When a step wants the next reconcile, if that is sooner than usual.
    pub(crate) requeue: Mutex<Duration>,
    pub(crate) watch_filter: Option<String>,
    pub(crate) reference: ObjectReference,
    version: Option<u64>,
}

impl Reconcile {
    /// For a command: nothing is remembered from before, and nothing is woken. Any list since `since` is recent enough.
    pub fn once<K: Kind>(object: &K, context: &Arc<Context>, since: Instant) -> Self {
        Self::new(object, context.clone(), Memory::new(Arc::new(|| ()), since, false))
    }

    pub(crate) fn new<K: Kind>(object: &K, context: Arc<Context>, memory: Arc<Mutex<Memory>>) -> Self {
        let annotation = |key| capi::annotation(object.meta(), key);
        let namespace = object.namespace().unwrap_or_default();
        let has_original = |id: &str| {
            let is_twin =
                |other: &K| capi::annotation(other.meta(), OWNER_ID) == Some(id) && Record::is_original(other, object);
            context.stores.any(is_twin)
        };
        let record = Record::unless_copied(object, has_original);
        // A copy starts afresh.
        let owner_id = annotation(OWNER_ID).filter(|id| mark::is_owner_id(id) && !matches!(record, Ok(None)));
        let id = owner_id.map_or_else(mark::random_id, String::from);
        let record_error = record.as_ref().err().cloned();
        let record = record.ok().flatten().unwrap_or_else(|| Record::blank(object));
        Self {
            mark: Mark::new(&id, &K::kind(&()), &namespace, &object.name_any()),
            may_adopt: annotation(ADOPT).is_some_and(|value| value != "false"),
            must_search: record.is_partial() && object.meta().deletion_timestamp.is_some(),
            record_error,
            record,
            journal: Mutex::default(),
            created: Mutex::default(),
            memory,
            object: OwnObject::new(object, &context.client).into(),
            parts: Mutex::default(),
            watchers: Mutex::default(),
            requeue: Mutex::new(Duration::MAX),
            cluster_name: object.cluster_name().filter(|name| !name.is_empty()).map(String::from),
            watch_filter: capi::label(object.meta(), capi::WATCH_FILTER_LABEL).map(String::from),
            reference: ObjectReference { resource_version: None, ..object.object_ref(&()) },
            version: object.resource_version().and_then(|version| version.parse().ok()),
            namespace,
            context,
        }
    }

    /// Whether the cached object lacks our own last write.
    pub(crate) fn is_behind(&self) -> bool {
        self.version.is_some_and(|version| version < self.memory.lock().written)
    }

    /// Whether anything may have been created or adopted. If not, deletion needs no cloud.
    pub fn has_resources(&self) -> bool {
        self.must_search || self.record_error.is_some() || !self.record.is_empty()
    }

    pub fn check_record(&self) -> Step {
        self.record_error.clone().map_or(Ok(()), Err)
    }

    /// Trusts no list from before now, and takes nothing to be new.
    pub fn look_afresh(&self) {
        self.created.lock().clear();
        self.memory.lock().look_afresh();
    }

    /// A ConfigMap beside the object.
    pub async fn config_map(&self, name: &str) -> Step<Option<ConfigMap>> {
        if objects::is_name(name) { objects::get(&self.api(), name).await } else { Ok(None) }
    }

    pub fn now(&self) -> Timestamp {
        (self.context.clock)()
    }

    pub fn wake(&self) -> Wake {
        self.memory.lock().wake.clone()
    }

    /// How recent a list must be for this object.
    pub fn since(&self) -> Instant {
        self.memory.lock().since()
    }

    /// How recent a lookup must be. One that looked right may have led to the last failure, so it is asked again.
    pub fn lookups_since(&self) -> Instant {
        let mut memory = self.memory.lock();
        let since = memory.since();
        memory.refused.map_or(since, |refused| refused.max(since))
    }

    /// Keeps `watcher` alive until the next reconcile has ended.
    pub fn keep(&self, watcher: Arc<Watcher>) {
        self.watchers.lock().push(watcher);
    }

    /// Runs `step` and shows its end in the condition `kind`.
    pub fn with_condition<T>(
        &self,
        kind: &'static str,
        step: impl Future<Output = Step<T>>,
    ) -> impl Future<Output = Step<T>> {
        let step = Box::pin(step);
        async move {
            let step = step.await;
            self.parts.lock().push((kind, step.as_ref().map(drop).map_err(NotReady::clone)));
            step
        }
    }

    /// For an early step of a part, whose success does not yet make the condition true.
    pub fn condition_unless_done<T>(&self, kind: &'static str, step: Step<T>) -> Step<T> {
        step.inspect_err(|why| self.parts.lock().push((kind, Err(why.clone()))))
    }

    pub fn requeue_after(&self, delay: Duration) {
        let mut requeue = self.requeue.lock();
        *requeue = delay.min(*requeue);
    }

    /// For a step that need only be under way. It is still looked at again in its time.
    pub fn ignore_waiting(&self, step: Step) -> Step {
        match step {
            Err(why) if why.is_waiting() => self.requeue_after(why.delay()),
            step => step?,
        }
        Ok(())
    }

    /// For objects beside this one.
    pub fn api<K: Resource<DynamicType = (), Scope = NamespaceResourceScope>>(&self) -> Api<K> {
        Api::namespaced(self.context.client.clone(), &self.namespace)
    }

    pub fn note_created(&self, id: &str) {
        self.created.lock().insert(id.into());
    }

    pub fn has_created(&self, id: &str) -> bool {
        self.created.lock().contains(id)
    }

    /// Stores the owner id and the record, if they have changed.
    pub async fn save_record(&self) -> Step {
        self.store_record(Guard::Spec).await
    }

    /// As [`Self::save_record`], but the ids of what has just been created can wait: its mark finds it after a crash.
    pub async fn save_intents(&self) -> Step {
        let object = self.object.lock().await;
        let is_enough = capi::annotation(&object.meta, RECORD).is_some_and(|it| self.record.adds_only_ids_to(it))
            && capi::annotation(&object.meta, OWNER_ID) == Some(self.mark.owner_id())
            && object.owed_finalizer.is_none();
        drop(object);
        if is_enough { Ok(()) } else { self.save_record().await }
    }

    pub(crate) async fn store_record(&self, guard: Guard) -> Step {
        let mut object = self.object.lock().await;
        let patch = self.record_patch(&object.meta);
        if patch.is_none() && object.owed_finalizer.is_none() {
            return Ok(());
        }
        self.patch(&mut object, guard, |_| patch.clone().unwrap_or_default()).await
    }

    /// `None` if the object has it as it is.
    fn record_patch(&self, meta: &ObjectMeta) -> Option<Value> {
        let (text, empty) = (self.record.to_text(), self.record.is_empty());
        let stored = |key| capi::annotation(meta, key);
        let saved = stored(RECORD) == Some(&text) && stored(OWNER_ID) == Some(self.mark.owner_id());
        let is_due = !(saved || (empty && stored(RECORD).is_none()) || self.record_error.is_some());
        is_due.then(|| json!({"metadata": {"annotations": {OWNER_ID: self.mark.owner_id(), RECORD: text}}}))
    }

    /// Done if the API server says that the object is not being deleted, whatever the cache says.
    pub async fn require_not_deleted(&self) -> Step {
        self.object.lock().await.require_not_deleted().await
    }

    pub async fn annotate(&self, key: &str, value: &str) -> Step {
        self.set_annotation(key, Some(value)).await
    }

    pub async fn set_annotation(&self, key: &str, value: Option<&str>) -> Step {
        let mut object = self.object.lock().await;
        if capi::annotation(&object.meta, key) == value {
            return Ok(());
        }
        self.patch(&mut object, Guard::Record, |_| json!({"metadata": {"annotations": {key: value}}})).await
    }

    /// The record goes along.
    pub async fn patch_spec(&self, fields: Value) -> Step {
        let mut object = self.object.lock().await;
        let mut patch = self.record_patch(&object.meta).unwrap_or_default();
        patch["spec"] = fields;
        self.patch(&mut object, Guard::Spec, |_| patch.clone()).await
    }

    /// Adds it with the first record, or else at the end of the reconcile.
    pub(crate) async fn owe_finalizer(&self, name: Option<&'static str>) {
        let mut object = self.object.lock().await;
        object.owed_finalizer = name.filter(|name| !has_finalizer(&object.meta, name));
    }

    pub(crate) async fn set_finalizer(&self, name: Option<&str>, present: bool) -> Step {
        let Some(name) = name else { return Ok(()) };
        let mut object = self.object.lock().await;
        if has_finalizer(&object.meta, name) == present {
            return Ok(());
        }
        self.patch(&mut object, Guard::Spec, |meta| finalizers(meta, name, present)).await
    }

    async fn patch(&self, object: &mut OwnObject, guard: Guard, patch: impl Fn(&ObjectMeta) -> Value) -> Step {
        object.patch(guard, patch).await?;
        self.wrote(object.meta.resource_version.as_deref());
        Ok(())
    }

    pub(crate) fn wrote(&self, version: Option<&str>) {
        self.memory.lock().written = version.and_then(|version| version.parse().ok()).unwrap_or(0);
    }
}
