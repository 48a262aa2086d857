//! Reads and writes objects other than the one that a reconcile is about.

use std::fmt::Debug;

use kube::api::{DeleteParams, ObjectMeta, Patch, PatchParams, PostParams, Preconditions};
use kube::{Api, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::not_ready::{NotReady, Step};

pub const FIELD_MANAGER: &str = "capo-rs";

pub trait Stored: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static {}
impl<K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static> Stored for K {}

pub fn patch_params() -> PatchParams {
    PatchParams { field_manager: Some(FIELD_MANAGER.into()), ..PatchParams::default() }
}

/// The Kubernetes client puts a name into the URL as it is, so anything else must not reach it.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '.')
}

pub fn has_finalizer(meta: &ObjectMeta, name: &str) -> bool {
    meta.finalizers.iter().flatten().any(|finalizer| finalizer == name)
}

/// The patch that gives the object the finalizer, or takes it away.
pub fn finalizers(meta: &ObjectMeta, name: &str, present: bool) -> Value {
    let others = meta.finalizers.iter().flatten().map(String::as_str).filter(|other| *other != name);
    json!({"metadata": {"finalizers": others.chain(present.then_some(name)).collect::<Vec<_>>()}})
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verb {
    Create,
    Update,
    Remove,
}

/// A conflict means that the reconcile worked from an outdated cache.
fn ended<K: Stored, T>(verb: Verb, name: &str, result: kube::Result<T>) -> Step {
    match result {
        Ok(_) => Ok(()),
        Err(kube::Error::Api(status)) if status.code == 409 => Err(NotReady::outdated()),
        Err(kube::Error::Api(status)) if status.is_not_found() && verb == Verb::Remove => Ok(()),
        Err(kube::Error::Api(status)) if status.is_not_found() && verb == Verb::Update => Err(NotReady::outdated()),
        Err(error) => Err(NotReady::kubernetes(
            format_args!("{} {} {name}", format!("{verb:?}").to_lowercase(), K::kind(&())),
            &error,
        )),
    }
}

fn name(meta: &ObjectMeta) -> &str {
    meta.name.as_deref().unwrap_or_default()
}

pub async fn get<K: Stored>(api: &Api<K>, name: &str) -> Step<Option<K>> {
    api.get_opt(name).await.map_err(|error| NotReady::kubernetes(format_args!("read {} {name}", K::kind(&())), &error))
}

/// False if one of that name exists.
pub async fn create<K: Stored + Serialize>(api: &Api<K>, object: &K) -> Step<bool> {
    match api.create(&PostParams { field_manager: Some(FIELD_MANAGER.into()), dry_run: false }, object).await {
        Err(kube::Error::Api(status)) if status.code == 409 => Ok(false),
        result => ended::<K, _>(Verb::Create, name(object.meta()), result).map(|()| true),
    }
}

async fn merge<K: Stored>(api: &Api<K>, meta: &ObjectMeta, verb: Verb, mut patch: Value) -> Step {
    patch["metadata"]["resourceVersion"] = json!(meta.resource_version);
    ended::<K, _>(verb, name(meta), api.patch_metadata(name(meta), &patch_params(), &Patch::Merge(patch)).await)
}

/// Merges `patch` into the object, unless it has changed since `meta`.
pub async fn update<K: Stored>(api: &Api<K>, meta: &ObjectMeta, patch: Value) -> Step {
    merge(api, meta, Verb::Update, patch).await
}

pub async fn update_status<K: Stored>(api: &Api<K>, meta: &ObjectMeta, status: Value) -> Step {
    let patch = Patch::Merge(json!({"metadata": {"uid": meta.uid}, "status": status}));
    ended::<K, _>(Verb::Update, name(meta), api.patch_status(name(meta), &patch_params(), &patch).await)
}

pub async fn set_finalizer<K: Stored>(api: &Api<K>, meta: &ObjectMeta, finalizer: &str, present: bool) -> Step {
    if has_finalizer(meta, finalizer) == present {
        return Ok(());
    }
    merge(api, meta, if present { Verb::Update } else { Verb::Remove }, finalizers(meta, finalizer, present)).await
}

/// Takes our finalizer off the object, and deletes it.
pub async fn discard<K: Stored>(api: &Api<K>, meta: &ObjectMeta, finalizer: &str) -> Step {
    set_finalizer(api, meta, finalizer, false).await?;
    delete(api, meta).await
}

/// Deletes this very object, and no later one of its name.
pub async fn delete<K: Stored>(api: &Api<K>, meta: &ObjectMeta) -> Step {
    if meta.deletion_timestamp.is_some() {
        return Ok(());
    }
    let preconditions = Some(Preconditions { uid: meta.uid.clone(), resource_version: None });
    let params = DeleteParams { preconditions, ..DeleteParams::default() };
    ended::<K, _>(Verb::Remove, name(meta), api.delete(name(meta), &params).await)
}
