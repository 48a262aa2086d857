//! One pass over one object: its Kubernetes side. Steps that run side by side share it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use capo_api::annotation::{ADOPT, OWNER_ID, RECORD};
use capo_api::capi;
use capo_cloud::{Instant, Watcher};
use k8s_openapi::api::core::v1::{ConfigMap, ObjectReference};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::ObjectMeta;
use kube::core::NamespaceResourceScope;
use kube::runtime::events::{Event, EventType, Recorder};
use kube::{Api, Resource, ResourceExt};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::Kind;
use super::mark::{self, Mark};
use super::memory::Memory;
use super::object::{Guard, Object};
use super::record::Record;
use super::step::{Halt, Step};
use crate::context::{Context, Wake};
use crate::objects::{finalizers, has_finalizer};

const FIRST_REPLACEMENT: Duration = Duration::from_secs(30);
const LAST_REPLACEMENT: Duration = Duration::from_secs(900);
/// The API server's limit for an event's note.
const NOTE_LIMIT: usize = 1024;

pub struct Pass {
    pub context: Arc<Context>,
    pub namespace: String,
    pub cluster_name: Option<String>,
    pub mark: Mark,
    /// Whether the user lets us take over same-named resources.
    pub may_adopt: bool,
    pub record: Mutex<Record>,
    /// The object is being deleted and its record is partial, so every kind has to be searched for marks.
    pub must_search: bool,
    /// Every tag that this pass wanted somewhere.
    pub tags: Mutex<BTreeSet<String>>,
    /// The ids of what this pass has created.
    pub created: Mutex<BTreeSet<String>>,
    pub(super) record_error: Option<Halt>,
    pub(super) memory: Arc<Mutex<Memory>>,
    pub(super) object: tokio::sync::Mutex<Object>,
    /// How each part that has its own condition ended.
    pub(super) parts: Mutex<Vec<(&'static str, Step)>>,
    pub(super) watchers: Mutex<Vec<Arc<Watcher>>>,
    /// When a step wants the next pass, if that is sooner than usual.
    pub(super) recheck: Mutex<Duration>,
    watch_filter: Option<String>,
    reference: ObjectReference,
    version: Option<u64>,
}

impl Pass {
    pub fn new<K: Kind>(object: &K, context: Arc<Context>, wake: Wake) -> Self {
        let annotation = |key| capi::annotation(object.meta(), key);
        let namespace = object.namespace().unwrap_or_default();
        let owner_id = annotation(OWNER_ID).filter(|id| mark::is_owner_id(id));
        let record = annotation(RECORD).map(Record::parse).transpose();
        let id = owner_id.map_or_else(mark::random_id, String::from);
        let record_error = record.as_ref().err().cloned();
        let mut record = record.ok().flatten().unwrap_or_default();
        record.partial |= owner_id.is_some() && annotation(RECORD).is_none();
        Self {
            mark: Mark::new(&id, &K::kind(&()), &namespace, &object.name_any()),
            may_adopt: annotation(ADOPT).is_some_and(|value| value != "false"),
            must_search: record.partial && object.meta().deletion_timestamp.is_some(),
            record_error,
            record: Mutex::new(record),
            tags: Mutex::default(),
            created: Mutex::default(),
            memory: context.memories.of(object, wake),
            object: Object::new(object, &context.client).into(),
            parts: Mutex::default(),
            watchers: Mutex::default(),
            recheck: Mutex::new(Duration::MAX),
            cluster_name: object.cluster_name().filter(|name| !name.is_empty()).map(String::from),
            watch_filter: capi::label(object.meta(), capi::WATCH_FILTER_LABEL).map(String::from),
            reference: ObjectReference { resource_version: None, ..object.object_ref(&()) },
            version: object.resource_version().and_then(|version| version.parse().ok()),
            namespace,
            context,
        }
    }

    /// Whether the cached object lacks our own last write.
    pub(super) fn is_behind(&self) -> bool {
        self.version.is_some_and(|version| version < self.memory.lock().written)
    }

    /// Whether anything may have been created or adopted. If not, deletion needs no cloud.
    pub fn has_resources(&self) -> bool {
        self.must_search || self.record_error.is_some() || !self.record.lock().is_empty()
    }

    pub fn check_record(&self) -> Step {
        self.record_error.clone().map_or(Ok(()), Err)
    }

    /// Whether a command runs it, so that nothing may be written to Kubernetes.
    pub fn is_detached(&self) -> bool {
        self.context.detached.is_some()
    }

    /// Trusts no list from before now, and takes nothing to be new.
    pub fn look_afresh(&self) {
        self.created.lock().clear();
        self.memory.lock().look_afresh();
    }

    /// A ConfigMap beside the object.
    pub async fn config_map(&self, name: &str) -> Step<Option<ConfigMap>> {
        let mut given = self.context.detached.iter().flat_map(|detached| &detached.config_maps);
        match given.find(|it| it.name_any() == name).cloned() {
            None if crate::objects::is_name(name) => crate::objects::get(&self.api(), name).await,
            given => Ok(given),
        }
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

    /// Keeps `watcher` alive until the next pass has ended.
    pub fn keep(&self, watcher: Arc<Watcher>) {
        self.watchers.lock().push(watcher);
    }

    /// Runs `step` and shows its end in the condition `kind`.
    pub async fn part<T>(&self, kind: &'static str, step: impl Future<Output = Step<T>>) -> Step<T> {
        let step = Box::pin(step).await;
        self.parts.lock().push((kind, step.as_ref().map(drop).map_err(Halt::clone)));
        step
    }

    /// For an early step of a part, whose success does not yet make the condition true.
    pub fn part_if_halted<T>(&self, kind: &'static str, step: Step<T>) -> Step<T> {
        step.inspect_err(|halt| self.parts.lock().push((kind, Err(halt.clone()))))
    }

    /// How long ago this was first called with `key`.
    pub fn timer(&self, key: &str) -> Duration {
        self.memory.lock().timers.entry(key.into()).or_insert_with(Instant::now).elapsed()
    }

    /// True at most once in each `period`.
    pub fn is_due(&self, key: &str, period: Duration) -> bool {
        let timers = &mut self.memory.lock().timers;
        let due = timers.get(key).is_none_or(|last| last.elapsed() >= period);
        if due {
            timers.insert(key.into(), Instant::now());
        }
        due
    }

    pub fn recheck_in(&self, delay: Duration) {
        let mut recheck = self.recheck.lock();
        *recheck = delay.min(*recheck);
    }

    /// For objects beside this one.
    pub fn api<K: Resource<DynamicType = (), Scope = NamespaceResourceScope>>(&self) -> Api<K> {
        Api::namespaced(self.context.client.clone(), &self.namespace)
    }

    pub fn owner_reference(&self) -> OwnerReference {
        let text = |field: &Option<String>| field.clone().unwrap_or_default();
        let ObjectReference { api_version, kind, name, uid, .. } = &self.reference;
        OwnerReference {
            api_version: text(api_version),
            kind: text(kind),
            name: text(name),
            uid: text(uid),
            controller: Some(true),
            block_owner_deletion: Some(true),
        }
    }

    /// The metadata of an object that belongs to this one. It holds up no foreground deletion: it may be needed to the end.
    pub fn child(&self, name: &str) -> ObjectMeta {
        let labels = [(capi::CLUSTER_NAME_LABEL, &self.cluster_name), (capi::WATCH_FILTER_LABEL, &self.watch_filter)];
        ObjectMeta {
            name: Some(name.into()),
            labels: Some(labels.into_iter().filter_map(|(key, value)| Some((key.into(), value.clone()?))).collect()),
            annotations: Some([(OWNER_ID.into(), self.mark.owner_id().into())].into()),
            owner_references: Some(vec![OwnerReference { block_owner_deletion: None, ..self.owner_reference() }]),
            ..ObjectMeta::default()
        }
    }

    /// Whether the object belongs to this one. A restore may drop its owner, or change the owner's UID.
    pub fn owns(&self, meta: &ObjectMeta) -> bool {
        let kind = self.reference.kind.as_deref().unwrap_or_default();
        capi::owner_in(meta, capo_api::GROUP, kind) == self.reference.name.as_deref()
            || capi::annotation(meta, OWNER_ID) == Some(self.mark.owner_id())
    }

    pub fn reset_timer(&self, key: &str) {
        self.memory.lock().timers.remove(key);
    }

    /// Whether a resource that failed to build has been on show for long enough to be deleted and made again.
    pub fn may_replace(&self, id: &str) -> bool {
        let shown = self.timer(id);
        let mut memory = self.memory.lock();
        let due = shown >= (FIRST_REPLACEMENT * 2u32.pow(memory.replacements.min(10))).min(LAST_REPLACEMENT);
        if due {
            memory.replacements += 1;
            memory.timers.remove(id);
        }
        due
    }

    /// Stores the owner id and the record, if they have changed. Every write to the cloud comes after this.
    pub async fn save_record(&self) -> Step {
        self.store_record(Guard::Spec).await
    }

    pub(super) async fn store_record(&self, guard: Guard) -> Step {
        let mut object = self.object.lock().await;
        let (text, empty) = {
            let record = self.record.lock();
            (record.to_text(), record.is_empty())
        };
        let stored = |key| capi::annotation(&object.meta, key);
        let saved = stored(RECORD) == Some(&text) && stored(OWNER_ID) == Some(self.mark.owner_id());
        if saved || (empty && stored(RECORD).is_none()) || self.record_error.is_some() {
            return Ok(());
        }
        let annotations = json!({OWNER_ID: self.mark.owner_id(), RECORD: text});
        self.patch(&mut object, guard, |_| json!({"metadata": {"annotations": annotations}})).await
    }

    pub async fn annotate(&self, key: &str, value: &str) -> Step {
        let mut object = self.object.lock().await;
        if capi::annotation(&object.meta, key) == Some(value) {
            return Ok(());
        }
        self.patch(&mut object, Guard::Record, |_| json!({"metadata": {"annotations": {key: value}}})).await
    }

    pub async fn patch_spec(&self, fields: Value) -> Step {
        self.patch(&mut *self.object.lock().await, Guard::Spec, |_| json!({"spec": fields})).await
    }

    pub(super) async fn set_finalizer(&self, name: Option<&str>, present: bool) -> Step {
        let Some(name) = name else { return Ok(()) };
        let mut object = self.object.lock().await;
        if has_finalizer(&object.meta, name) == present {
            return Ok(());
        }
        self.patch(&mut object, Guard::Spec, |meta| finalizers(meta, name, present)).await
    }

    async fn patch(&self, object: &mut Object, guard: Guard, patch: impl Fn(&ObjectMeta) -> Value) -> Step {
        if self.is_detached() {
            return Ok(());
        }
        object.patch(guard, patch).await?;
        self.wrote(object.meta.resource_version.as_deref());
        Ok(())
    }

    pub(super) fn wrote(&self, version: Option<&str>) {
        self.memory.lock().written = version.and_then(|version| version.parse().ok()).unwrap_or(0);
    }

    /// For a lasting state that halts nothing. Saying it on every pass would make idle passes write.
    pub fn warn_once(&self, reason: &str, note: String) {
        if self.memory.lock().warned.insert(note.clone()) {
            self.event(EventType::Warning, reason.into(), note);
        }
    }

    /// Logs and publishes an event. An event that cannot be sent fails nothing.
    pub fn event(&self, kind: EventType, reason: String, mut note: String) {
        if let Some(detached) = &self.context.detached {
            return detached.warnings.lock().extend((kind == EventType::Warning).then_some(note));
        }
        match kind {
            EventType::Normal => tracing::info!(reason, "{note}"),
            EventType::Warning => tracing::warn!(reason, "{note}"),
        }
        note.truncate(note.floor_char_boundary(NOTE_LIMIT));
        let event = Event { type_: kind, action: reason.clone(), reason, note: Some(note), secondary: None };
        // A shared recorder keeps every recent event, and looks through them all for each new one.
        let recorder = Recorder::new(self.context.client.clone(), self.context.reporter.clone());
        let reference = self.reference.clone();
        tokio::spawn(async move {
            if let Err(error) = recorder.publish(&event, &reference).await {
                tracing::debug!(%error, "cannot publish an event");
            }
        });
    }
}
