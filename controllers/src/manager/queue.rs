//! One kind's work queue. There is no pool of workers, so a slow cloud holds up only its own objects.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::{FutureExt, StreamExt};
use kube::ResourceExt;
use kube::runtime::controller::{Action, Config, applier};
use kube::runtime::reflector::{ObjectRef, Store};
use tokio::task::JoinError;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::context::Context;
use crate::reconcile::{Kind, reconcile};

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
        store.state().iter().for_each(|object| self.waker.wake(object));
        let latest = store.clone();
        let pass = move |object: Arc<K>, context: Arc<Context>| {
            let (waker, reference) = (self.waker.clone(), ObjectRef::from_obj(&*object));
            let span = tracing::info_span!(
                parent: None,
                "pass",
                kind = %K::kind(&()),
                namespace = object.namespace(),
                name = object.name_any()
            );
            let (latest, name) = (latest.clone(), object.name_any());
            let cluster =
                format!("{}/{}", object.namespace().unwrap_or_default(), object.cluster_name().unwrap_or(&name));
            let admitted = async move {
                let pass = || async {
                    let object = latest.get(&reference)?;
                    let reference = reference.clone();
                    reconcile(object, context.clone(), Arc::new(move || waker.send(reference.clone()))).await
                };
                context.gate.run(&cluster, pass).await
            };
            // Its own task, so that a panic ends this pass and nothing else.
            let task = tokio::spawn(admitted.instrument(span));
            task.map(|next| next.map(|next| next.map_or_else(Action::await_change, Action::requeue)))
        };
        let after_panic = |object: Arc<K>, error: &JoinError, _| {
            tracing::error!(%error, name = object.name_any(), "a pass panicked");
            Action::requeue(AFTER_PANIC)
        };
        let woken = self.woken.map(Ok::<_, Infallible>).take_until(stop.clone().cancelled_owned());
        applier(pass, after_panic, context.clone(), store.clone(), woken, Config::default()).count().await;
    }
}
