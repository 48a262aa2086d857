//! One kind's work queue. There is no pool of workers, so a slow cloud holds up only its own objects.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use capo_api::condition::{self, Truth};
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::{FutureExt, StreamExt};
use kube::ResourceExt;
use kube::runtime::controller::{Action, Config, applier};
use kube::runtime::reflector::{ObjectRef, Store};
use tokio::task::JoinError;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::pacer::Pacer;
use crate::context::Context;
use crate::reconcile::{Kind, Status, reconcile};

const AFTER_PANIC: Duration = Duration::from_secs(60);

pub struct Queue<K: Kind> {
    pub waker: Waker<K>,
    woken: UnboundedReceiver<ObjectRef<K>>,
}

#[derive(Clone)]
pub struct Waker<K: Kind>(UnboundedSender<ObjectRef<K>>);

impl<K: Kind> Waker<K> {
    pub fn wake(&self, object: &K) {
        self.send(ObjectRef::from_obj(object));
    }

    fn send(&self, object: ObjectRef<K>) {
        // This fails only if the queue is not being run.
        _ = self.0.unbounded_send(object);
    }
}

impl<K: Kind> Default for Queue<K> {
    fn default() -> Self {
        let (sender, woken) = unbounded();
        Self { waker: Waker(sender), woken }
    }
}

impl<K: Kind> Queue<K> {
    /// Runs a pass for every object, and more as they are woken, until `stop`. Then it lets those under way finish.
    pub async fn run(self, context: &Arc<Context>, store: &Store<K>, stop: &CancellationToken) {
        let (Self { waker, woken }, pacer) = (self, Arc::new(Pacer::new()));
        let (settled, busy): (Vec<_>, Vec<_>) = store.state().into_iter().partition(|object| is_settled(&**object));
        busy.into_iter().for_each(|object| waker.wake(&object));
        let settled = settled.into_iter().map(|object| ObjectRef::from_obj(&*object));
        let recheck = pacer.run(settled, |reference| waker.send(reference));

        let pass = |object: Arc<K>, context: Arc<Context>| {
            let (waker, pacer, reference) = (waker.clone(), pacer.clone(), ObjectRef::from_obj(&*object));
            let span = tracing::info_span!(
                parent: None,
                "pass",
                kind = %K::kind(&()),
                namespace = object.namespace(),
                name = object.name_any()
            );
            let (latest, name) = (store.clone(), object.name_any());
            let cluster =
                format!("{}/{}", object.namespace().unwrap_or_default(), object.cluster_name().unwrap_or(&name));
            let admitted = async move {
                let pass = || async {
                    let object = latest.get(&reference)?;
                    let reference = reference.clone();
                    reconcile(object, context.clone(), Arc::new(move || waker.send(reference.clone()))).await
                };
                let next = context.gate.run(&cluster, pass).await;
                pacer.ended(&reference);
                next
            };
            // Its own task, so that a panic ends this pass and nothing else.
            let task = tokio::spawn(admitted.instrument(span));
            task.map(|next| next.map(|next| next.map_or_else(Action::await_change, Action::requeue)))
        };
        let after_panic = |object: Arc<K>, error: &JoinError, _| {
            tracing::error!(%error, name = object.name_any(), "a pass panicked");
            Action::requeue(AFTER_PANIC)
        };
        let woken = woken.map(Ok::<_, Infallible>).take_until(stop.clone().cancelled_owned());
        let passes = applier(pass, after_panic, context.clone(), store.clone(), woken, Config::default());
        tokio::join!(passes.count(), stop.run_until_cancelled(recheck));
    }
}

/// Whether its last pass left nothing to do, so that nobody waits for the next.
fn is_settled<K: Kind>(object: &K) -> bool {
    let (meta, mut status) = (object.meta(), object.current_status().cloned().unwrap_or_default());
    let ready = condition::get(status.conditions(), condition::READY);
    meta.deletion_timestamp.is_none()
        && ready.is_some_and(|ready| ready.status == Truth::True && ready.observed_generation == meta.generation)
}
