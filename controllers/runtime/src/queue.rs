//! One kind's work queue. There is no pool of workers, so a slow cloud holds up only its own objects.

use std::sync::Arc;
use std::time::Duration;

use capo_api::condition::{self, Reason, Truth};
use capo_api::kind::{Kind, namespace_of};
use capo_api::{annotation, capi};
use capo_cloud::Instant;
use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use futures::future::LocalBoxFuture;
use jiff::Timestamp;
use kube::{Resource, ResourceExt};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::context::Context;
use crate::memory::{Memories, Memory};
use crate::metrics::Metrics;
use crate::not_ready::NotReady;
use crate::reconcile::Reconcile;
use crate::reconciler::{self, Reconciler};
use crate::report::{self, Outcome};
use crate::scheduler;
use crate::startup::StartupLimiter;
use crate::store::Key;
use crate::waker::{Wake, Waker};
use crate::watch::UNREADABLE;

/// Which objects are reconciled, and how often.
#[derive(Clone)]
pub struct RunOptions {
    pub namespace: Option<String>,
    pub watch_filter: Option<String>,
    pub disabled_feature_gates: Vec<String>,
    /// Most waits end with a wake-up. This is the net under those.
    pub fallback_requeue: Duration,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            namespace: None,
            watch_filter: None,
            disabled_feature_gates: Vec::new(),
            fallback_requeue: Duration::from_secs(120),
        }
    }
}

/// What the queues of all kinds share.
pub struct Shared {
    pub context: Arc<Context>,
    pub options: RunOptions,
    pub metrics: Metrics,
    pub started: (Instant, Timestamp),
}

/// A queue of some kind.
pub trait Run {
    /// Drops its wake-ups, since a start looks at every object anyway. It never ends.
    fn stand_by(&mut self) -> LocalBoxFuture<'_, usize>;

    /// Reconciles every object, and more as they are woken, until `stop`. Then it lets those under way finish.
    fn run(self: Box<Self>, shared: Arc<Shared>, stop: CancellationToken) -> LocalBoxFuture<'static, ()>;
}

pub struct Queue<R: Reconciler> {
    pub waker: Waker<R::Object>,
    pub woken: UnboundedReceiver<Key>,
    pub memories: Arc<Memories>,
    pub is_namespaced: bool,
}

impl<R: Reconciler> Run for Queue<R> {
    fn stand_by(&mut self) -> LocalBoxFuture<'_, usize> {
        Box::pin(self.woken.by_ref().count())
    }

    fn run(self: Box<Self>, shared: Arc<Shared>, stop: CancellationToken) -> LocalBoxFuture<'static, ()> {
        let options = &shared.options;
        let is_off = options.disabled_feature_gates.iter().any(|gate| Some(gate.as_str()) == R::FEATURE_GATE);
        // A manager that sees one namespace cannot tell whether a cluster-scoped object is in use.
        if is_off || (options.namespace.is_some() && !self.is_namespaced) {
            return Box::pin(async {});
        }
        Box::pin(self.work(shared, stop))
    }
}

impl<R: Reconciler> Queue<R> {
    async fn work(self, shared: Arc<Shared>, stop: CancellationToken) {
        let (Self { waker, woken, memories, .. }, startup) = (self, Arc::new(StartupLimiter::new()));
        let is_settled = |key: &Key| waker.store.get(key).is_some_and(|object| is_settled(&*object));
        let (settled, busy): (Vec<_>, Vec<_>) = waker.store.keys().into_iter().partition(is_settled);
        waker.send(busy);
        let recheck = startup.run(settled.into_iter(), |key| waker.send([key]));

        let start = |key: Key| {
            let (waker, startup, shared, memories) = (waker.clone(), startup.clone(), shared.clone(), memories.clone());
            let (object, kind) = (waker.store.get(&key)?, R::Object::kind(&()));
            let name = object.name_any();
            let span = tracing::info_span!(parent: None, "reconcile", %kind, namespace = object.namespace(), name);
            let cluster = format!("{}/{}", namespace_of(&*object), object.cluster_name().unwrap_or(&name));
            let queued = shared.metrics.queued(&kind);
            let admitted = async move {
                let once = || async {
                    drop(queued);
                    let (object, key) = (waker.store.get(&key)?, key.clone());
                    reconcile::<R>(&object, &shared, &memories, Arc::new(move || waker.send([key.clone()]))).await
                };
                let next = shared.context.limiter.run(&cluster, once).await;
                startup.ended(&key);
                next
            };
            Some(admitted.instrument(span))
        };
        tokio::join!(scheduler::run(woken, start, &stop), stop.run_until_cancelled(recheck));
    }
}

/// Whether its last reconcile left nothing to do, so that nobody waits for the next.
fn is_settled<K: Kind>(object: &K) -> bool {
    let (meta, ready) = (object.meta(), condition::get(object.conditions(), condition::READY));
    meta.deletion_timestamp.is_none()
        && ready.is_some_and(|ready| ready.status == Truth::True && ready.observed_generation == meta.generation)
}

/// Runs one reconcile, and says when the next is due. `None` is only after a change.
async fn reconcile<R: Reconciler>(
    object: &R::Object,
    shared: &Shared,
    memories: &Memories,
    wake: Wake,
) -> Option<Duration> {
    let (Shared { context, options, metrics, .. }, began) = (shared, Instant::now());
    let is_new = object.conditions().is_empty() && capi::annotation(object.meta(), annotation::OWNER_ID).is_none();
    let new = || Memory::new(wake, first_since::<R>(object, shared.started), is_new);
    let memory = memories.lock().entry(object.uid().unwrap_or_default()).or_insert_with(new).clone();
    let deleting = object.meta().deletion_timestamp.is_some();
    let finalized = deleting && !object.finalizers().iter().any(|name| Some(name.as_str()) == R::Object::FINALIZER);
    let filtered = options.watch_filter.is_some() && R::watch_filter(object, &context.stores) != options.watch_filter;
    if finalized || filtered || object.is_externally_managed() {
        memory.lock().let_go();
        return None;
    }
    let reconcile = Reconcile::new(object, context.clone(), memory);
    if reconcile.is_behind() {
        return Some(reconcile.memory.lock().catch_up());
    }
    // The stored copy of one that cannot be read never shows the status that says so.
    let unreadable =
        capi::annotation(object.meta(), UNREADABLE).map(|why| format!("{:?} {why}", object.meta().generation));
    if unreadable.as_ref().is_some_and(|why| reconcile.memory.lock().warned.contains(why)) {
        return None;
    }
    let (mut status, kind) = (object.current_status().cloned().unwrap_or_default(), R::Object::kind(&()));
    let outcome = reconciler::run::<R>(object, &reconcile, &mut status).await;
    let outcome = report::report(object, &reconcile, status, outcome).await;
    let is_told = outcome.as_ref().is_err_and(|why| why.reason == Reason::InvalidSpec);
    reconcile.memory.lock().warned.extend(unreadable.filter(|_| is_told));
    if !outcome.as_ref().is_err_and(NotReady::is_outdated) {
        reconcile.memory.lock().not_ready =
            outcome.as_ref().err().map(|why| metrics.not_ready(&kind, why.reason, deleting));
    }
    if outcome == Ok(Outcome::Applied)
        && std::mem::take(&mut reconcile.memory.lock().is_new)
        && let Some(created) = object.creation_timestamp()
    {
        metrics.became_ready(&kind, reconcile.now().duration_since(created.0));
    }
    let (result, next) = report::schedule(&reconcile, outcome, options.fallback_requeue);
    metrics.observe(&kind, result, began.elapsed());
    next
}

/// How recent a list must be for an object that this process has not seen before.
fn first_since<R: Reconciler>(object: &R::Object, (started, started_at): (Instant, Timestamp)) -> Instant {
    let (now, keys) = (Instant::now(), [annotation::OWNER_ID, annotation::ADOPT]);
    if object.creation_timestamp().is_some_and(|created| created.0 + Duration::from_secs(1) < started_at) {
        // After a restart, one list serves everyone.
        started
    } else if R::has_evidence(object) || keys.iter().any(|key| capi::annotation(object.meta(), key).is_some()) {
        now
    } else {
        now.checked_sub(R::LOOKBACK).unwrap_or(now)
    }
}
