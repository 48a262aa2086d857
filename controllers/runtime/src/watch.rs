//! Keeps a store in step with the API server, and tells what changed.

use std::any::Any;
use std::collections::HashSet;
use std::fmt::Debug;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use capo_api::condition::Reason;
use capo_cloud::Instant;
use futures::StreamExt;
use futures::future::LocalBoxFuture;
use k8s_openapi::api::core::v1::Secret;
use kube::api::ApiResource;
use kube::core::PartialObjectMeta;
use kube::runtime::watcher::Event;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client, Resource, ResourceExt};
use prometheus::IntGaugeVec;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use crate::context::Context;
use crate::not_ready::{NotReady, Step};
use crate::objects::Stored;
use crate::protection::Protection;
use crate::raw::Raw;
use crate::store::{Key, Store, key_of};
use crate::waker::Change;

/// A page is read whole, and takes many times its size while it is.
const PAGE: u32 = 100;

/// A manager that cannot see for this long ends, so that its Pod shows that.
const PATIENCE: Duration = Duration::from_secs(120);
/// A watch resumes in silence. This is longer than the longest pause between two attempts.
const RECOVERED: Duration = Duration::from_secs(75);

/// An annotation that only the copy in a store has.
pub(crate) const UNREADABLE: &str = "unreadable object";

pub struct Tasks {
    /// The watches. One that ends says why.
    pub running: JoinSet<String>,
    pub synced: IntGaugeVec,
}

/// It is told whether the first list is done.
type Handler<K> = Box<dyn FnMut(Event<K>, bool) + Send>;

/// A watch of some type.
pub trait Source: Any + Send {
    /// Starts it. The receiver hears when the first list is done, which calls no handler.
    fn follow(self: Box<Self>, client: &Client, namespace: Option<&str>, tasks: &mut Tasks) -> oneshot::Receiver<()>;
    /// Fills its store with one list.
    fn load<'a>(&'a self, client: &'a Client, namespace: &'a str) -> LocalBoxFuture<'a, Step>;
    fn insert_if_cluster_scoped(&self, manifest: &Value);
}

type OnChange<K> = Box<dyn Fn(&Change<'_, K>) + Send>;

pub struct Watch<K: Stored> {
    pub store: Arc<Store<K>>,
    pub is_namespaced: bool,
    pub handlers: Vec<OnChange<K>>,
}

impl<K: Stored> Source for Watch<K> {
    fn follow(self: Box<Self>, client: &Client, namespace: Option<&str>, tasks: &mut Tasks) -> oneshot::Receiver<()> {
        let api = Raw::api::<K>(client, namespace.filter(|_| self.is_namespaced));
        events(api, K::plural(&()).into(), handler(*self), tasks)
    }

    fn load<'a>(&'a self, client: &'a Client, namespace: &'a str) -> LocalBoxFuture<'a, Step> {
        Box::pin(async move {
            let all = Raw::list(client, &ApiResource::erase::<K>(&()), self.is_namespaced.then_some(namespace)).await;
            // A tenant may not read what is cluster-scoped, and needs it only if an identity is shared.
            for object in if self.is_namespaced { all? } else { all.unwrap_or_default() } {
                let object = object.read().map_err(|error| NotReady::needs_user(Reason::KubernetesError, error))?;
                self.store.insert(object);
            }
            Ok(())
        })
    }

    fn insert_if_cluster_scoped(&self, manifest: &Value) {
        if !self.is_namespaced && manifest["kind"] == *K::kind(&()) {
            K::deserialize(manifest).into_iter().for_each(|object| self.store.insert(object));
        }
    }
}

impl<K: Stored> Watch<K> {
    /// Stores `object`, or that it is gone.
    fn set(&self, key: Key, object: Option<K>, in_sync: bool) {
        let after = object.map(Arc::new);
        let before = self.store.set(key, after.as_ref());
        let (before, after) = (before.as_deref(), after.as_deref());
        if let Some(object) = after.or(before).filter(|_| in_sync) {
            self.handlers.iter().for_each(|handle| handle(&Change { before, after, object }));
        }
    }

    /// One object that does not fit our types must not stop the others.
    fn apply(&self, object: Raw, in_sync: bool) {
        let (key, mut meta) = (key_of(&object), object.metadata.clone());
        let object = object.read().map(Some).unwrap_or_else(|error| {
            tracing::error!("{error}");
            // What was last readable stays for others to see, marked so that nothing is done on its word.
            let mut last = Arc::unwrap_or_clone(self.store.get(&key)?);
            meta.annotations.get_or_insert_default().insert(UNREADABLE.into(), error);
            *last.meta_mut() = meta;
            Some(last)
        });
        self.set(key, object, in_sync);
    }
}

fn handler<K: Stored>(watch: Watch<K>) -> Handler<Raw> {
    let mut unlisted = HashSet::new();
    Box::new(move |event, in_sync| match event {
        Event::Init => unlisted = HashSet::from_iter(watch.store.keys()),
        Event::InitApply(object) => {
            unlisted.remove(&key_of(&object));
            watch.apply(object, in_sync);
        }
        Event::InitDone => std::mem::take(&mut unlisted).into_iter().for_each(|key| watch.set(key, None, in_sync)),
        Event::Apply(object) => watch.apply(object, in_sync),
        Event::Delete(object) => watch.set(key_of(&object), None, in_sync),
    })
}

/// Watches metadata only, and keeps none of it.
pub fn follow_secrets(
    context: Arc<Context>,
    protection: Arc<Protection>,
    namespace: Option<&str>,
    tasks: &mut Tasks,
) -> oneshot::Receiver<()> {
    let client = context.client.clone();
    let api = namespace.map_or(Api::all(client.clone()), |namespace| Api::namespaced(client, namespace));
    let handle = move |event: Event<PartialObjectMeta<Secret>>, _| match &event {
        Event::Apply(secret) | Event::Delete(secret) => {
            protection.secret_changed(&secret.metadata, matches!(event, Event::Apply(_)));
            context.secrets.changed(secret.namespace().unwrap_or_default(), secret.name_any());
        }
        Event::Init => protection.reset(),
        Event::InitApply(secret) => protection.secret_changed(&secret.metadata, true),
        Event::InitDone => {
            context.secrets.all_changed();
            protection.review();
        }
    };
    events(api, "secrets".into(), Box::new(handle), tasks)
}

/// The receiver hears when the first list is done.
fn events<K>(api: Api<K>, plural: String, mut handle: Handler<K>, tasks: &mut Tasks) -> oneshot::Receiver<()>
where
    K: Resource + Clone + Debug + DeserializeOwned + Send + 'static,
{
    let (sender, synced) = oneshot::channel();
    let (mut sender, shown) = (Some(sender), tasks.synced.with_label_values(&[&plural]));
    tasks.running.spawn(async move {
        let mut events = pin!(watcher(api, watcher::Config::default().page_size(PAGE)).default_backoff());
        // The first and the last failure in a row.
        let mut failing: Option<(Instant, Instant)> = None;
        loop {
            shown.set((sender.is_none() && failing.is_none_or(|(_, last)| last.elapsed() >= RECOVERED)).into());
            // A watch resumes in silence, so the metric cannot wait for an event.
            let next = match failing {
                Some((_, last)) if last.elapsed() < RECOVERED => {
                    tokio::time::timeout_at(last + RECOVERED, events.next()).await
                }
                _ => Ok(events.next().await),
            };
            let Ok(next) = next else { continue };
            let Some(event) = next else { break };
            match event {
                Ok(event) => {
                    let done = matches!(event, Event::InitDone);
                    // Each attempt to list begins with this.
                    failing = failing.filter(|_| matches!(event, Event::Init));
                    handle(event, sender.is_none());
                    if let Some(sender) = sender.take_if(|_| done) {
                        _ = sender.send(());
                    }
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot watch {plural}");
                    let row = failing.filter(|(_, last)| sender.is_some() || last.elapsed() < RECOVERED);
                    let (first, _) = failing.insert((row.map_or(Instant::now(), |(first, _)| first), Instant::now()));
                    if first.elapsed() >= PATIENCE {
                        return format!(
                            "cannot watch {plural}, after trying for {} s: {error}",
                            first.elapsed().as_secs()
                        );
                    }
                }
            }
        }
        format!("the watch of {plural} has ended")
    });
    synced
}
