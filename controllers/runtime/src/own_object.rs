//! Writes to the object that a reconcile is about.

use capo_api::annotation::{OWNER_ID, RECORD};
use capo_api::capi;
use capo_api::kind::Kind;
use kube::api::{ObjectMeta, Patch};
use kube::{Api, Client};
use serde_json::{Value, json};

use crate::not_ready::{NotReady, Step};
use crate::objects::{finalizers, patch_params as params};
use crate::raw::Raw;

const ATTEMPTS: usize = 5;

pub struct OwnObject {
    api: Api<Raw>,
    name: String,
    /// As of our last read or write.
    pub meta: ObjectMeta,
    /// Of the spec that the reconcile works from.
    pub generation: Option<i64>,
    /// A finalizer that goes along with the next patch.
    pub owed_finalizer: Option<&'static str>,
}

/// What a write needs to be still true of the object.
#[derive(Clone, Copy, PartialEq)]
pub enum Guard {
    /// It acts on the spec, so the spec must be unchanged and the object not paused.
    Spec,
    /// It only notes what has happened, so it is enough that nobody else has.
    Record,
}

impl OwnObject {
    pub fn new<K: Kind>(object: &K, client: &Client) -> Self {
        let meta = object.meta().clone();
        let api = Raw::api::<K>(client, meta.namespace.as_deref());
        Self {
            api,
            name: meta.name.clone().unwrap_or_default(),
            generation: meta.generation,
            meta,
            owed_finalizer: None,
        }
    }

    /// Merges `patch`, but only into the object that the reconcile has seen. So an intent is also a lock: a second manager
    /// or an outdated cache cannot record the same create.
    pub async fn patch(&mut self, guard: Guard, patch: impl Fn(&ObjectMeta) -> Value) -> Step {
        for _ in 0..ATTEMPTS {
            let mut body = patch(&self.meta);
            if let Some(name) = self.owed_finalizer {
                // The API server adds none to an object that is being deleted.
                self.meta.deletion_timestamp.as_ref().map_or(Ok(()), |_| Err(NotReady::outdated()))?;
                body["metadata"]["finalizers"] = finalizers(&self.meta, name, true)["metadata"]["finalizers"].take();
            }
            body["metadata"]["resourceVersion"] = json!(self.meta.resource_version);
            match self.api.patch_metadata(&self.name, &params(), &Patch::Merge(body)).await {
                Ok(patched) => {
                    if guard == Guard::Spec {
                        self.generation = patched.metadata.generation;
                    }
                    (self.meta, self.owed_finalizer) = (patched.metadata, None);
                    return Ok(());
                }
                Err(kube::Error::Api(status)) if status.is_conflict() => self.catch_up(guard).await?,
                Err(error) => return Err(failed("update the object", &error)),
            }
        }
        Err(NotReady::outdated())
    }

    /// Cluster API often touches labels and owners. Only a change that bears on this reconcile ends it.
    async fn catch_up(&mut self, guard: Guard) -> Step {
        let now = self.api.get_metadata(&self.name).await.map_err(|error| failed("read the object", &error))?.metadata;
        let same = |key| capi::annotation(&now, key) == capi::annotation(&self.meta, key);
        let overtaken = guard == Guard::Spec && (now.generation != self.generation || capi::is_paused(&now));
        if overtaken || now.uid != self.meta.uid || !same(OWNER_ID) || !same(RECORD) {
            return Err(NotReady::outdated());
        }
        self.meta = now;
        Ok(())
    }

    pub async fn require_not_deleted(&self) -> Step {
        let now = self.api.get_metadata(&self.name).await.map_err(|error| failed("read the object", &error))?.metadata;
        if now.deletion_timestamp.is_some() { Err(NotReady::outdated()) } else { Ok(()) }
    }

    /// Replaces the whole status, unless it is no longer `as_seen`: a restore may just have written ids that we need.
    pub async fn set_status(&mut self, status: Value, as_seen: impl Fn(&Value) -> bool) -> Step<Option<String>> {
        let mut version = self.meta.resource_version.clone();
        for _ in 0..ATTEMPTS {
            let operations = json!([
                {"op": "replace", "path": "/metadata/resourceVersion", "value": version},
                {"op": "add", "path": "/status", "value": status},
            ]);
            let patch = Patch::<()>::Json(serde_json::from_value(operations).unwrap_or_default());
            match self.api.patch_status(&self.name, &params(), &patch).await {
                Ok(patched) => return Ok(patched.metadata.resource_version),
                Err(kube::Error::Api(status)) if status.is_conflict() => {}
                Err(error) => return Err(failed("write the status", &error)),
            }
            let now = self.api.get(&self.name).await.map_err(|error| failed("read the object", &error))?;
            if now.metadata.uid != self.meta.uid || !as_seen(&now.status) {
                break;
            }
            version = now.metadata.resource_version;
        }
        Err(NotReady::outdated())
    }
}

fn failed(attempt: &str, error: &kube::Error) -> NotReady {
    match error {
        kube::Error::Api(status) if status.is_not_found() => NotReady::outdated(),
        _ => NotReady::kubernetes(attempt, error),
    }
}
