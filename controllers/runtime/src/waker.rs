//! From a change of one object to reconciles of others.

use std::sync::Arc;

use capo_api::annotation::{OWNER_ID, RECORD};
use capo_api::kind::{Kind, namespace_of};
use futures::channel::mpsc::UnboundedSender;
use kube::runtime::reflector::ObjectRef;
use kube::{Resource, ResourceExt};

use crate::store::Stores;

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
    pub(crate) queue: UnboundedSender<ObjectRef<K>>,
}

impl<K: Kind> Waker<K> {
    pub(crate) fn send(&self, object: ObjectRef<K>) {
        // This fails only if the queue is not being run.
        _ = self.queue.unbounded_send(object);
    }

    pub fn wake(&self, objects: impl IntoIterator<Item = Arc<K>>) {
        objects.into_iter().for_each(|object| self.send(ObjectRef::from_obj(&*object)));
    }

    /// The one called `name` in the namespace of `changed`.
    pub fn wake_named(&self, changed: &impl Resource, name: Option<&str>) {
        self.wake(name.and_then(|name| self.stores.get(namespace_of(changed), name)));
    }

    pub fn wake_where(&self, wanted: impl Fn(&K) -> bool) {
        self.wake(self.stores.filter(wanted));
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
            self.send(ObjectRef::from_obj(change.object));
        }
    }
}
