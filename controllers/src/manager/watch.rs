//! Keeps a store in step with the API server, and tells what changed.

use std::collections::HashSet;
use std::fmt::Debug;
use std::sync::Arc;

use futures::StreamExt;
use k8s_openapi::api::core::v1::Secret;
use kube::core::PartialObjectMeta;
use kube::runtime::reflector::ObjectRef;
use kube::runtime::watcher::Event;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;

use crate::context::Context;
use crate::objects::Stored;
use crate::raw::Raw;
use crate::store::Writer;

/// A page is read whole, and takes many times its size while it is.
const PAGE: u32 = 100;

/// It is told whether the first list is done.
type Handler<K> = Box<dyn FnMut(Event<K>, bool) + Send>;

/// Calls `changed` with the object before and after, once the store has the change. The first list calls nothing.
pub fn follow<K: Stored + Send + Sync>(
    (client, namespace): (&Client, Option<&str>),
    mut writer: Writer<K>,
    changed: impl Fn(Option<&K>, Option<&K>) + Send + 'static,
) -> oneshot::Receiver<()> {
    let (store, mut listed) = (writer.reader(), HashSet::new());
    let mut apply = move |event: Event<K>, in_sync: bool| {
        let (Event::Apply(object) | Event::Delete(object)) = &event else { return };
        let before = writer.apply(&event);
        if in_sync {
            changed(before.as_deref(), matches!(event, Event::Apply(_)).then_some(object));
        }
    };
    // One object that does not fit our types must not stop the others.
    let readable = |object: Raw| object.read().inspect_err(|error| tracing::error!("{error}")).ok();
    let handle = move |event: Event<Raw>, in_sync: bool| match event {
        Event::Init => listed.clear(),
        Event::InitApply(object) => {
            listed.extend(object.uid());
            readable(object).into_iter().for_each(|object| apply(Event::Apply(object), in_sync));
        }
        Event::InitDone => {
            let gone = store.state_filter(|object| object.uid().is_none_or(|uid| !listed.contains(&uid)));
            gone.iter().for_each(|object| apply(Event::Delete((**object).clone()), in_sync));
            listed = HashSet::new();
        }
        Event::Apply(object) => readable(object).into_iter().for_each(|object| apply(Event::Apply(object), in_sync)),
        Event::Delete(object) => {
            let mut reference = ObjectRef::new(&object.name_any());
            reference.namespace = object.namespace();
            let stored = store.get(&reference);
            stored.into_iter().for_each(|object| apply(Event::Delete((*object).clone()), in_sync));
        }
    };
    events(Raw::api::<K>(client, namespace), K::plural(&()).into(), Box::new(handle))
}

/// Watches metadata only, and keeps none of it.
pub fn follow_secrets(context: Arc<Context>, namespace: Option<&str>) -> oneshot::Receiver<()> {
    let client = context.client.clone();
    let api = namespace.map_or(Api::all(client.clone()), |namespace| Api::namespaced(client, namespace));
    let handle = move |event: Event<PartialObjectMeta<Secret>>, _| match &event {
        Event::Apply(secret) | Event::Delete(secret) => {
            context.protection.secret_changed(&secret.metadata, matches!(event, Event::Apply(_)));
            context.secrets.changed(secret.namespace().unwrap_or_default(), secret.name_any());
        }
        Event::Init => context.protection.reset(),
        Event::InitApply(secret) => context.protection.secret_changed(&secret.metadata, true),
        Event::InitDone => {
            context.secrets.all_changed();
            context.protection.review();
        }
    };
    events(api, "secrets".into(), Box::new(handle))
}

/// The receiver hears when the first list is done.
fn events<K>(api: Api<K>, plural: String, mut handle: Handler<K>) -> oneshot::Receiver<()>
where
    K: Resource + Clone + Debug + DeserializeOwned + Send + 'static,
{
    let (sender, synced) = oneshot::channel();
    let mut sender = Some(sender);
    tokio::spawn(watcher(api, watcher::Config::default().page_size(PAGE)).default_backoff().for_each(move |event| {
        match event {
            Ok(event) => {
                let done = matches!(event, Event::InitDone);
                handle(event, sender.is_none());
                if let Some(sender) = sender.take_if(|_| done) {
                    _ = sender.send(());
                }
            }
            Err(error) => tracing::warn!(%error, "cannot watch {plural}"),
        }
        std::future::ready(())
    }));
    synced
}
