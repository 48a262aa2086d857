//! Work of several steps that has to outlive the process, such as a rotation or a repair.
//!
//! Its state is typed, and is stored as JSON in a [`Place`]. Whoever drives it stores each step with [`Workflow::advance`]
//! and keeps deadlines in the state as times of day, so that a new process goes on where the last one stopped.

use std::marker::PhantomData;

use capo_api::capi;
use jiff::Timestamp;
use k8s_openapi::ByteString;
use kube::api::ObjectMeta;
use kube::core::NamespaceResourceScope;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::not_ready::Step;
use crate::objects::{self, Stored};
use crate::reconcile::Reconcile;
use crate::secrets::Data;

/// Where a workflow's state is kept.
pub trait Place {
    /// What can be stored in the same write as a step, so that the two cannot disagree.
    type Result;

    fn read(&self) -> Option<&[u8]>;
    fn write(&self, reconcile: &Reconcile, state: String, result: Self::Result) -> impl Future<Output = Step> + Send;
}

pub struct Workflow<'a, S, P> {
    reconcile: &'a Reconcile,
    place: P,
    state: S,
}

impl<'a, S: Default + DeserializeOwned + Serialize, P: Place> Workflow<'a, S, P> {
    /// With nothing stored, the state is the default.
    pub fn open(reconcile: &'a Reconcile, place: P) -> serde_json::Result<Self> {
        let state = place.read().map(serde_json::from_slice).transpose()?.unwrap_or_default();
        Ok(Self { reconcile, place, state })
    }

    /// For work that can safely start over if its state cannot be read.
    pub fn open_or_restart(reconcile: &'a Reconcile, place: P) -> Self {
        let state = place.read().and_then(|text| serde_json::from_slice(text).ok()).unwrap_or_default();
        Self { reconcile, place, state }
    }

    pub fn state(&self) -> &S {
        &self.state
    }

    /// Stores `next`. The state is unchanged if that fails.
    pub async fn advance(&mut self, next: S, result: P::Result) -> Step {
        self.place.write(self.reconcile, json!(next).to_string(), result).await?;
        self.state = next;
        Ok(())
    }

    /// Has the object reconciled at each deadline that is still to come.
    pub fn requeue_at(&self, deadlines: impl IntoIterator<Item = Timestamp>) {
        let now = self.reconcile.now();
        let delays = deadlines.into_iter().filter_map(|deadline| deadline.duration_since(now).try_into().ok());
        delays.for_each(|delay| self.reconcile.requeue_after(delay));
    }
}

/// An annotation of an object in the same namespace. A step is stored only if the object is still as it was read, so it
/// is also a lock.
pub struct Annotation<K> {
    meta: ObjectMeta,
    key: &'static str,
    kind: PhantomData<K>,
}

impl<K: Stored<Scope = NamespaceResourceScope>> Annotation<K> {
    pub fn of(object: &K, key: &'static str) -> Self {
        Self { meta: object.meta().clone(), key, kind: PhantomData }
    }
}

impl<K: Stored<Scope = NamespaceResourceScope>> Place for Annotation<K> {
    type Result = ();

    fn read(&self) -> Option<&[u8]> {
        capi::annotation(&self.meta, self.key).map(str::as_bytes)
    }

    async fn write(&self, reconcile: &Reconcile, state: String, (): ()) -> Step {
        objects::update(&reconcile.api::<K>(), &self.meta, json!({"metadata": {"annotations": {self.key: state}}}))
            .await
    }
}

/// An annotation of the object itself. A state of `None` takes it away.
pub struct OwnAnnotation<'a> {
    pub meta: &'a ObjectMeta,
    pub key: &'static str,
}

impl Place for OwnAnnotation<'_> {
    type Result = ();

    fn read(&self) -> Option<&[u8]> {
        capi::annotation(self.meta, self.key).map(str::as_bytes)
    }

    async fn write(&self, reconcile: &Reconcile, state: String, (): ()) -> Step {
        reconcile.set_annotation(self.key, Some(state.as_str()).filter(|state| *state != "null")).await
    }
}

/// A key of a Secret that belongs to the object.
pub struct SecretKey {
    name: String,
    key: &'static str,
    stored: Option<ByteString>,
}

impl SecretKey {
    /// A change of the Secret wakes the object.
    pub async fn follow(reconcile: &Reconcile, name: &str, key: &'static str) -> Step<Self> {
        let data = reconcile.context.secrets.follow(&reconcile.namespace, name, &reconcile.wake()).await?;
        Ok(Self { name: name.into(), key, stored: data.and_then(|mut data| data.remove(key)) })
    }
}

impl Place for SecretKey {
    /// Other keys of the Secret.
    type Result = Data;

    fn read(&self) -> Option<&[u8]> {
        self.stored.as_ref().map(|text| &*text.0)
    }

    async fn write(&self, reconcile: &Reconcile, state: String, mut data: Data) -> Step {
        data.insert(self.key.into(), ByteString(state.into()));
        reconcile.write_secret(&self.name, "Opaque", data).await
    }
}
