//! The watched objects, as last heard of.

use std::any::{Any, TypeId};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use capo_api::capi;
use kube::runtime::reflector::{self, ObjectRef};
use kube::runtime::watcher::Event;
use kube::{Resource, ResourceExt};
use parking_lot::{Mutex, RwLock};

use crate::objects::Stored;

/// The objects of one type.
pub(crate) struct Store<K: Stored> {
    pub reader: reflector::Store<K>,
    writer: Mutex<reflector::store::Writer<K>>,
    /// Names by namespace and cluster, to find a cluster's objects without a look at every other's.
    index: RwLock<HashMap<(String, String), BTreeSet<String>>>,
}

fn cluster_key(object: &impl Resource) -> Option<(String, String)> {
    Some((object.namespace()?, capi::label(object.meta(), capi::CLUSTER_NAME_LABEL)?.into()))
}

impl<K: Stored> Store<K> {
    fn new() -> Self {
        // Lists are applied object by object, which needs a store that counts as filled.
        let mut writer = reflector::store::Writer::default();
        writer.apply_watcher_event(&Event::Init);
        writer.apply_watcher_event(&Event::InitDone);
        Self { reader: writer.as_reader(), writer: Mutex::new(writer), index: RwLock::default() }
    }

    pub fn get(&self, namespace: &str, name: &str) -> Option<Arc<K>> {
        let mut reference = ObjectRef::new(name);
        reference.namespace = Some(namespace).filter(|it| !it.is_empty()).map(String::from);
        self.reader.get(&reference)
    }

    /// Takes `Apply` and `Delete`. Returns the object that was there before.
    pub fn apply(&self, event: &Event<K>) -> Option<Arc<K>> {
        let (Event::Apply(object) | Event::Delete(object)) = event else { return None };
        let (before, mut index) = (self.reader.get(&ObjectRef::from_obj(object)), self.index.write());
        self.writer.lock().apply_watcher_event(event);
        if let Some(key) = before.as_deref().and_then(cluster_key)
            && let Some(names) = index.get_mut(&key)
        {
            names.remove(&object.name_any());
            if names.is_empty() {
                index.remove(&key);
            }
        }
        if let (Event::Apply(_), Some(key)) = (event, cluster_key(object)) {
            index.entry(key).or_default().insert(object.name_any());
        }
        before
    }
}

/// A store for each type that some controller watches or reads.
#[derive(Clone, Default)]
pub struct Stores(Arc<RwLock<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>>);

impl Stores {
    pub(crate) fn add<K: Stored>(&self) -> Arc<Store<K>> {
        self.0.write().entry(TypeId::of::<K>()).or_insert_with(|| Arc::new(Store::<K>::new()));
        self.of()
    }

    pub(crate) fn of<K: Stored>(&self) -> Arc<Store<K>> {
        let store = self.0.read().get(&TypeId::of::<K>()).and_then(|store| store.clone().downcast().ok());
        // An empty store would pass for one with no objects, so a kind's tests have to fail.
        debug_assert!(store.is_some(), "no controller watches or reads {}", K::plural(&()));
        store.unwrap_or_else(|| Arc::new(Store::new()))
    }

    /// The namespace of a cluster-scoped object is empty.
    pub fn get<K: Stored>(&self, namespace: &str, name: &str) -> Option<Arc<K>> {
        self.of().get(namespace, name)
    }

    pub fn all<K: Stored>(&self) -> Vec<Arc<K>> {
        self.of().reader.state()
    }

    pub fn filter<K: Stored>(&self, wanted: impl Fn(&K) -> bool) -> Vec<Arc<K>> {
        self.of().reader.state_filter(wanted)
    }

    /// False too if no controller watches or reads the type.
    pub(crate) fn any<K: Stored>(&self, wanted: impl Fn(&K) -> bool) -> bool {
        let is_watched = self.0.read().contains_key(&TypeId::of::<K>());
        is_watched && !self.filter(wanted).is_empty()
    }

    /// The objects that are labelled as part of `cluster`, by name.
    pub fn in_cluster<K: Stored>(&self, namespace: &str, cluster: &str) -> Vec<Arc<K>> {
        let store = self.of::<K>();
        let index = store.index.read();
        let names = index.get(&(namespace.into(), cluster.into()));
        names.into_iter().flatten().filter_map(|name| store.get(namespace, name)).collect()
    }

    /// For a command, whose stores no watch fills.
    pub fn insert<K: Stored>(&self, object: K) {
        self.add().apply(&Event::Apply(object));
    }
}
