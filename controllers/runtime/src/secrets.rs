//! Reads Secrets. Only the credentials in use are kept, each until the watch says that it changed.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::{Api, Client};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::not_ready::Step;
use crate::objects::{self, is_name};
use crate::waker::Wake;

pub type Data = BTreeMap<String, ByteString>;

pub struct Secrets {
    client: Client,
    /// The only namespace in which we hear of changes, if it is not all of them.
    watched: Option<String>,
    cached: Mutex<HashMap<(String, String), Cached>>,
}

#[derive(Default)]
struct Cached {
    data: Arc<OnceCell<Option<Data>>>,
    /// By address.
    users: HashMap<usize, Weak<dyn Fn() + Send + Sync>>,
}

impl Secrets {
    pub fn new(client: Client, watched: Option<&str>) -> Self {
        Self { client, watched: watched.map(String::from), cached: Mutex::default() }
    }

    /// A Secret from the API server, or `None` if there is no such Secret.
    pub async fn get(&self, namespace: &str, name: &str) -> Step<Option<Secret>> {
        if !is_name(namespace) || !is_name(name) {
            return Ok(None);
        }
        objects::get(&Api::namespaced(self.client.clone(), namespace), name).await
    }

    /// Its data.
    pub async fn read(&self, namespace: &str, name: &str) -> Step<Option<Data>> {
        Ok(self.get(namespace, name).await?.map(|secret| secret.data.unwrap_or_default()))
    }

    /// As [`Self::read`], from the cache. `wake` is called when the Secret next changes.
    pub async fn follow(&self, namespace: &str, name: &str, wake: &Wake) -> Step<Option<Data>> {
        if self.watched.as_ref().is_some_and(|watched| watched != namespace) {
            return self.read(namespace, name).await;
        }
        let cell = self.subscribe((namespace.into(), name.into()), wake);
        cell.get_or_try_init(|| self.read(namespace, name)).await.cloned()
    }

    fn subscribe(&self, key: (String, String), wake: &Wake) -> Arc<OnceCell<Option<Data>>> {
        let mut cached = self.cached.lock();
        if !cached.contains_key(&key) {
            cached.retain(|_, secret| secret.users.values().any(|user| user.strong_count() > 0));
        }
        let (secret, wake) = (cached.entry(key).or_default(), Arc::downgrade(wake));
        if secret.users.len() == secret.users.capacity() {
            secret.users.retain(|_, user| user.strong_count() > 0);
        }
        secret.users.insert(wake.as_ptr().addr(), wake);
        secret.data.clone()
    }

    /// After a write of ours, which the watch may be slower to tell of than the next read.
    pub fn invalidate(&self, namespace: &str, name: &str) {
        if let Some(cached) = self.cached.lock().get_mut(&(namespace.into(), name.into())) {
            cached.data = Arc::default();
        }
    }

    pub fn changed(&self, namespace: String, name: String) {
        self.cached.lock().remove(&(namespace, name)).into_iter().for_each(Cached::wake_users);
    }

    /// For when the watch may have missed a change.
    pub fn all_changed(&self) {
        self.cached.lock().drain().for_each(|(_, secret)| secret.wake_users());
    }
}

impl Cached {
    fn wake_users(self) {
        self.users.values().filter_map(Weak::upgrade).for_each(|wake| wake());
    }
}
