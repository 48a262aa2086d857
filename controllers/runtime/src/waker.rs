//! From a change of one object to reconciles of others.

use std::sync::Arc;

use capo_api::annotation::{OWNER_ID, RECORD};
use capo_api::kind::{Kind, namespace_of};
use futures::channel::mpsc::UnboundedSender;
use kube::{Resource, ResourceExt};

use crate::store::{Key, Store, Stores, key_of};

/// Queues one object for another reconcile.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// An object that came, changed or went. The stores have the change already.
pub struct Change<'a, W> {
    pub before: Option<&'a W>,
    pub after: Option<&'a W>,
    /// As it is, or as it last was.
    pub object: &'a W,
}

impl<'a, W> Change<'a, W> {
    /// Whether the object came, went, or changed in what `view` shows.
    pub fn differs<V: PartialEq>(&self, view: impl Fn(&'a W) -> V) -> bool {
        self.before.map(&view) != self.after.map(&view)
    }

    pub(crate) fn lost_record(&self) -> bool
    where
        W: Resource,
    {
        let has_record = |object: &W| object.annotations().contains_key(RECORD);
        self.before.is_some_and(has_record) && !has_record(self.object)
    }

    pub fn came_or_went(&self) -> bool {
        self.differs(|_| ())
    }
}

/// Queues objects of kind `K`.
#[derive(Clone)]
pub struct Waker<K: Kind> {
    pub stores: Stores,
    pub(crate) store: Arc<Store<K>>,
    pub(crate) queue: UnboundedSender<Key>,
}

impl<K: Kind> Waker<K> {
    pub(crate) fn send(&self, keys: impl IntoIterator<Item = Key>) {
        // This fails only if the queue is not being run.
        keys.into_iter().for_each(|key| _ = self.queue.unbounded_send(key));
    }

    pub fn wake(&self, objects: impl IntoIterator<Item = Arc<K>>) {
        self.send(objects.into_iter().map(|object| key_of(&*object)));
    }

    /// The one called `name` in the namespace of `changed`.
    pub fn wake_named(&self, changed: &impl Resource, name: Option<&str>) {
        self.wake(name.and_then(|name| self.stores.get(namespace_of(changed), name)));
    }

    /// Those that are labelled as part of `cluster`.
    pub fn wake_cluster(&self, namespace: &str, cluster: &str) {
        self.send(self.store.keys_in_cluster(namespace, cluster));
    }

    pub fn wake_in(&self, namespace: &str, wanted: impl Fn(&K) -> bool) {
        self.wake(self.stores.in_namespace(namespace).filter(|it| wanted(it)));
    }

    pub fn wake_all(&self) {
        self.send(self.store.keys());
    }

    /// Our own status and record wake nobody, or a failing reconcile would never rest.
    pub(crate) fn wake_if_edited(&self, change: &Change<'_, K>) {
        let is_edited = change.differs(|it| {
            let annotations: Vec<_> =
                it.annotations().iter().filter(|(key, _)| ![OWNER_ID, RECORD].contains(&key.as_str())).collect();
            let meta = it.meta();
            (&meta.uid, meta.generation, &meta.labels, &meta.owner_references, &meta.finalizers, annotations)
        });
        let has_status = |object: &K| !object.conditions().is_empty();
        let lost_status = change.before.is_some_and(has_status) && !has_status(change.object);
        if change.after.is_some() && (is_edited || lost_status || change.lost_record()) {
            self.send([key_of(change.object)]);
        }
    }
}
