//! The watched objects, as last heard of.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use capo_api::capi;
use capo_api::kind::namespace_of;
use kube::Resource;
use miniz_oxide::deflate::{CompressionLevel, compress_to_vec};
use miniz_oxide::inflate::decompress_to_vec;
use parking_lot::RwLock;
use serde::Serialize;

use crate::objects::Stored;

/// `<namespace>/<name>`.
pub(crate) type Key = Arc<str>;

pub(crate) fn key_of(object: &impl Resource) -> Key {
    format!("{}/{}", namespace_of(object), object.meta().name.as_deref().unwrap_or_default()).into()
}

fn cluster_key(object: &impl Resource) -> Option<String> {
    Some(format!("{}/{}", namespace_of(object), capi::label(object.meta(), capi::CLUSTER_NAME_LABEL)?))
}

/// The objects of one type.
pub(crate) struct Store<K> {
    contents: RwLock<Contents<K>>,
    pack: OnceLock<Pack<K>>,
}

type Pack<K> = fn(&K) -> Option<Entry<K>>;

struct Contents<K> {
    entries: BTreeMap<Key, Entry<K>>,
    /// To find a cluster's objects without a look at every other's.
    clusters: HashMap<String, BTreeSet<Key>>,
}

#[derive(Clone)]
enum Entry<K> {
    Typed(Arc<K>),
    Compressed(Arc<[u8]>, fn(&[u8]) -> Option<K>),
}

impl<K> Entry<K> {
    fn object(self) -> Option<Arc<K>> {
        match self {
            Self::Typed(object) => Some(object),
            Self::Compressed(bytes, read) => read(&bytes).map(Arc::new),
        }
    }
}

impl<K: Stored> Store<K> {
    fn new() -> Self {
        let contents = Contents { entries: BTreeMap::new(), clusters: HashMap::new() };
        Self { contents: contents.into(), pack: OnceLock::new() }
    }

    /// From now on it keeps as compressed JSON each object that reads back the same.
    pub fn compress(&self)
    where
        K: PartialEq + Serialize,
    {
        _ = self.pack.set(|object| {
            let bytes = compress_to_vec(&serde_json::to_vec(object).ok()?, CompressionLevel::BestSpeed as u8);
            let read = |bytes: &[u8]| serde_json::from_slice(&decompress_to_vec(bytes).ok()?).ok();
            (read(&bytes).as_ref() == Some(object)).then(|| Entry::Compressed(bytes.into(), read))
        });
    }

    pub fn get(&self, key: &str) -> Option<Arc<K>> {
        let entry = self.contents.read().entries.get(key).cloned();
        entry?.object()
    }

    pub fn keys(&self) -> Vec<Key> {
        self.contents.read().entries.keys().cloned().collect()
    }

    pub fn keys_in_namespace(&self, namespace: &str) -> Vec<Key> {
        let (prefix, entries) = (Key::from(format!("{namespace}/")), &self.contents.read().entries);
        entries
            .range(prefix.clone()..)
            .map(|(key, _)| key.clone())
            .take_while(|key| key.starts_with(&*prefix))
            .collect()
    }

    /// Those of the objects that are labelled as part of `cluster`.
    pub fn keys_in_cluster(&self, namespace: &str, cluster: &str) -> Vec<Key> {
        self.contents.read().clusters.get(&format!("{namespace}/{cluster}")).into_iter().flatten().cloned().collect()
    }

    /// It reads one object at a time, and holds no lock between them.
    pub fn read(self: Arc<Self>, keys: Vec<Key>) -> impl Iterator<Item = Arc<K>> + use<K> {
        keys.into_iter().filter_map(move |key| self.get(&key))
    }

    /// Returns the object that was there before.
    pub fn set(&self, key: Key, object: Option<&Arc<K>>) -> Option<Arc<K>> {
        let entry = object.map(|it| self.pack.get().and_then(|pack| pack(it)).unwrap_or(Entry::Typed(it.clone())));
        let Contents { entries, clusters } = &mut *self.contents.write();
        let before = entries.remove(&key).and_then(Entry::object);
        if let Some(cluster) = before.as_deref().and_then(cluster_key)
            && let Some(keys) = clusters.get_mut(&cluster)
        {
            keys.remove(&key);
            if keys.is_empty() {
                clusters.remove(&cluster);
            }
        }
        if let Some(cluster) = object.and_then(|it| cluster_key(&**it)) {
            clusters.entry(cluster).or_default().insert(key.clone());
        }
        entries.extend(entry.map(|entry| (key, entry)));
        before
    }

    pub fn insert(&self, object: K) {
        self.set(key_of(&object), Some(&Arc::new(object)));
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
        self.of().get(&format!("{namespace}/{name}"))
    }

    pub fn all<K: Stored>(&self) -> impl Iterator<Item = Arc<K>> + use<K> {
        self.of().read(self.of::<K>().keys())
    }

    pub fn in_namespace<K: Stored>(&self, namespace: &str) -> impl Iterator<Item = Arc<K>> + use<K> {
        self.of().read(self.of::<K>().keys_in_namespace(namespace))
    }

    pub fn filter<K: Stored>(&self, wanted: impl Fn(&K) -> bool) -> Vec<Arc<K>> {
        self.all().filter(|it| wanted(it)).collect()
    }

    /// False too if no controller watches or reads the type.
    pub(crate) fn any<K: Stored>(&self, wanted: impl Fn(&K) -> bool) -> bool {
        let is_watched = self.0.read().contains_key(&TypeId::of::<K>());
        is_watched && self.all().any(|it| wanted(&it))
    }

    /// The objects that are labelled as part of `cluster`, by name.
    pub fn in_cluster<K: Stored>(&self, namespace: &str, cluster: &str) -> Vec<Arc<K>> {
        self.of().read(self.of::<K>().keys_in_cluster(namespace, cluster)).collect()
    }

    /// For a command, whose stores no watch fills.
    pub fn insert<K: Stored>(&self, object: K) {
        self.add().insert(object);
    }
}

#[cfg(test)]
mod tests {
    use capo_api::capi::Machine;
    use serde_json::json;

    use super::*;

    fn machine(cluster: &str, message: &str) -> Machine {
        let metadata = json!({"namespace": "n", "name": "m", "labels": {capi::CLUSTER_NAME_LABEL: cluster}});
        let status = json!({"conditions": [{"type": capi::NODE_READY, "status": "False", "message": message}]});
        serde_json::from_value(json!({"metadata": metadata, "spec": {}, "status": status})).unwrap()
    }

    #[test]
    fn an_object_is_compressed_only_if_that_loses_nothing() {
        let store = Store::new();
        store.compress();
        for (object, is_compressed) in [(machine("c", ""), true), (machine("c", "NetworkPluginNotReady"), false)] {
            store.insert(object.clone());
            assert_eq!(matches!(store.contents.read().entries["n/m"], Entry::Compressed(..)), is_compressed);
            assert_eq!(*store.get("n/m").unwrap(), object);
        }
    }

    #[test]
    fn the_index_follows_an_objects_label() {
        let store = Store::new();
        store.insert(machine("a", ""));
        store.insert(machine("b", ""));
        assert_eq!((store.keys_in_cluster("n", "a"), store.keys_in_cluster("n", "b")), (vec![], vec!["n/m".into()]));
        assert_eq!([store.keys_in_namespace("n").len(), store.keys_in_namespace("").len()], [1, 0]);
        store.set("n/m".into(), None);
        assert!(store.contents.read().clusters.is_empty());
    }
}
