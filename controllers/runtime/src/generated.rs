//! Kubernetes objects that another object generates: applied by server-side apply, and pruned, from its record.

use capo_api::annotation::{ADOPT, GENERATED_BY};
use capo_api::condition::Reason;
use capo_api::{capi, digest};
use kube::api::{
    ApiResource, DeleteParams, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams, Preconditions,
};
use kube::{Api, Client, ResourceExt};
use serde_json::{Value, json};

use crate::not_ready::{NotReady, Step};
use crate::objects::is_name;
use crate::reconcile::Reconcile;
use crate::record::{Entries, Entry};
use crate::timer::Timer;

/// Not the name of our other writes, whose fields an apply would otherwise take away.
pub const FIELD_MANAGER: &str = "capo-rs-generator";
/// Their fields cannot change, and they hold no state.
const REPLACEABLE: [&str; 2] = ["StorageClass", "CSIDriver"];

pub struct Generated<'a> {
    pub reconcile: &'a Reconcile,
    pub client: Client,
    /// Each object by `<kind>/<namespace>/<name>`, with the digest of what was applied.
    pub applied: Entries,
    /// The one namespace that the objects are in. With none, each says.
    pub namespace: Option<&'a str>,
    /// The kinds that may be touched. The record can be edited, so it is no authority on that.
    pub api_version: fn(&str) -> Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub kind: String,
    namespace: String,
    pub name: String,
}

impl Key {
    pub fn new(kind: &str, name: &str) -> Self {
        Self { kind: kind.into(), namespace: String::new(), name: name.into() }
    }

    pub fn within(namespace: &str, kind: &str, name: &str) -> Self {
        Self { namespace: namespace.into(), ..Self::new(kind, name) }
    }

    pub fn of(object: &Value) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        Self {
            kind: text(&object["kind"]),
            namespace: text(&object["metadata"]["namespace"]),
            name: text(&object["metadata"]["name"]),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let (kind, rest) = text.split_once('/')?;
        let (namespace, name) = rest.split_once('/')?;
        Some(Self::within(namespace, kind, name))
    }

    fn text(&self) -> String {
        format!("{}/{}/{}", self.kind, self.namespace, self.name)
    }
}

/// Whether `live` has all that `wanted` says, whatever the server has added.
pub fn covers(live: &Value, wanted: &Value) -> bool {
    match (live, wanted) {
        (_, Value::Object(wanted)) => wanted.iter().all(|(key, wanted)| covers(&live[key], wanted)),
        (Value::Array(live), Value::Array(wanted)) => {
            live.len() == wanted.len() && live.iter().zip(wanted).all(|(a, b)| covers(a, b))
        }
        (Value::Null, Value::Array(wanted)) => wanted.is_empty(),
        _ => live == wanted,
    }
}

impl Generated<'_> {
    fn api(&self, key: &Key) -> Option<Api<DynamicObject>> {
        let text = (self.api_version)(&key.kind).filter(|_| is_name(&key.name))?;
        let (group, version) = text.split_once('/').unwrap_or(("", text));
        let (client, kind) =
            (self.client.clone(), ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, &key.kind)));
        match self.namespace.unwrap_or(&key.namespace) {
            "" => Some(Api::all_with(client, &kind)),
            namespace => is_name(namespace).then(|| Api::namespaced_with(client, namespace, &kind)),
        }
    }

    fn origin(&self) -> String {
        let owner = self.reconcile.owner_reference();
        format!("{}/{}", owner.kind, owner.name)
    }

    pub fn is_ours(&self, meta: &kube::api::ObjectMeta) -> bool {
        capi::annotation(meta, GENERATED_BY) == Some(&self.origin())
    }

    /// Done if the object that is there may be written to.
    pub fn require_ours(&self, Key { kind, name, .. }: &Key, meta: &kube::api::ObjectMeta) -> Step {
        if self.is_ours(meta) || self.reconcile.may_adopt {
            return Ok(());
        }
        let message = format!(
            "{kind} {name} exists but is not this object's; delete it, or set the annotation {ADOPT} to take it over"
        );
        Err(NotReady::needs_user(Reason::NotOwned, message))
    }

    /// Whether an apply of ours has set this field of the spec, and nobody has changed it since.
    pub async fn has_set(&self, key: &Key, field: &str) -> Step<bool> {
        let Some(live) = self.get(key).await? else { return Ok(false) };
        let mut ours = live.managed_fields().iter().filter(|entry| entry.manager.as_deref() == Some(FIELD_MANAGER));
        Ok(ours.any(|entry| {
            entry.fields_v1.as_ref().is_some_and(|set| set.0["f:spec"].get(format!("f:{field}")).is_some())
        }))
    }

    pub async fn get(&self, key: &Key) -> Step<Option<DynamicObject>> {
        let Some(api) = self.api(key) else { return Ok(None) };
        match api.get(&key.name).await {
            // Also where the kind is not installed.
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
            read => read
                .map(Some)
                .map_err(|error| NotReady::kubernetes(format_args!("read {} {}", key.kind, key.name), &error)),
        }
    }

    /// Whether the API server knows the kind.
    pub async fn is_served(&self, kind: &str) -> Step<bool> {
        let Some(api) = self.api(&Key::new(kind, "any")) else { return Ok(false) };
        match api.list_metadata(&ListParams::default().limit(1)).await {
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(false),
            listed => {
                listed.map(|_| true).map_err(|error| NotReady::kubernetes(format_args!("look for {kind}"), &error))
            }
        }
    }

    pub fn has(&self, key: &Key) -> bool {
        self.applied.get(&key.text()).id().is_some()
    }

    /// Whether this is not what was last applied.
    pub fn is_changed(&self, object: &Value) -> bool {
        self.applied.get(&Key::of(object).text()) != Entry::Id(digest::of(object))
    }

    fn drift_check(&self) -> Timer {
        Timer::new("drift check", self.reconcile.context.sync_period)
    }

    /// Makes the next [`Self::apply`] look at the object.
    pub fn invalidate(&self, key: &Key) {
        self.drift_check().reset(self.reconcile, &self.applied.key(&key.text()));
    }

    /// What has not changed is looked at once in each sync period, and written only if it has drifted.
    pub async fn apply(&self, object: &Value) -> Step {
        let (key, is_changed) = (Key::of(object), self.is_changed(object));
        let is_due = self.drift_check().is_due(self.reconcile, &self.applied.key(&key.text()));
        if !is_changed && !is_due {
            return Ok(());
        }
        self.write(&key, object, is_changed).await.inspect_err(|_| self.invalidate(&key))?;
        self.applied.set(&key.text(), Entry::Id(digest::of(object)));
        Ok(())
    }

    async fn write(&self, key: &Key, object: &Value, is_changed: bool) -> Step {
        let (Key { kind, name, .. }, live) = (key, self.get(key).await?);
        let api = self
            .api(key)
            .ok_or_else(|| NotReady::needs_user(Reason::InvalidSpec, format!("{name:?} is no name for a {kind}")))?;
        if let Some(live) = &live {
            self.require_ours(key, &live.metadata)?;
            if !is_changed && covers(&json!(live), object) {
                return Ok(());
            }
            // An orphaning delete takes the owner away. Putting that back would have the object deleted after all.
            if object["metadata"]["ownerReferences"].is_array() && live.owner_references().is_empty() {
                self.reconcile.require_not_deleted().await?;
            }
        }
        if !self.has(key) {
            self.applied.set(&key.text(), Entry::Pending);
        }
        self.reconcile.save_record().await?;
        let mut object = object.clone();
        object["metadata"]["annotations"][GENERATED_BY] = self.origin().into();
        // With its UID, an apply cannot bring back what was deleted a moment ago.
        live.iter().for_each(|live| object["metadata"]["uid"] = json!(live.metadata.uid));
        match apply(&api, name, &object).await {
            Ok(_) => Ok(()),
            Err(kube::Error::Api(status))
                if status.code == 422 && live.is_some() && REPLACEABLE.contains(&kind.as_str()) =>
            {
                self.delete(key).await?;
                Err(NotReady::waiting_for(
                    std::time::Duration::from_secs(1),
                    Reason::Deleting,
                    format!("replacing {kind} {name}"),
                ))
            }
            Err(error) => Err(NotReady::kubernetes(format_args!("apply {kind} {name}"), &error)),
        }
    }

    /// What is on record and not among `wanted`.
    pub fn surplus<'v>(&self, wanted: impl Iterator<Item = &'v Value>) -> Vec<Key> {
        let wanted: Vec<Key> = wanted.map(Key::of).collect();
        let recorded = self.applied.all();
        recorded.iter().filter_map(|(text, _)| Key::parse(text)).filter(|key| !wanted.contains(key)).collect()
    }

    /// Deletes the object if it is ours, and takes it off the record.
    pub async fn delete(&self, key: &Key) -> Step {
        if let Some((live, api)) = self.get(key).await?.filter(|live| self.is_ours(&live.metadata)).zip(self.api(key)) {
            let preconditions = Some(Preconditions { uid: live.metadata.uid, resource_version: None });
            match api.delete(&key.name, &DeleteParams { preconditions, ..DeleteParams::background() }).await {
                Err(kube::Error::Api(status)) if status.is_not_found() => {}
                result => {
                    _ = result.map_err(|error| {
                        NotReady::kubernetes(format_args!("delete {} {}", key.kind, key.name), &error)
                    })?
                }
            }
        }
        self.invalidate(key);
        self.applied.set(&key.text(), Entry::Absent);
        Ok(())
    }

    /// Makes the set be exactly `objects`.
    pub async fn sync(&self, objects: &[Value]) -> Step {
        for object in objects {
            self.apply(object).await?;
        }
        for key in self.surplus(objects.iter()) {
            self.delete(&key).await?;
        }
        Ok(())
    }
}

/// An apply that takes the last field out of an object leaves null there, which the API server then refuses.
/// So such objects are emptied first.
async fn apply(api: &Api<DynamicObject>, name: &str, object: &Value) -> kube::Result<DynamicObject> {
    let (params, patch) = (PatchParams::apply(FIELD_MANAGER).force(), Patch::Apply(object));
    let applied = api.patch(name, &params, &patch).await;
    let Err(kube::Error::Api(status)) = &applied else { return applied };
    let causes = status.details.iter().flat_map(|details| &details.causes).filter(|it| it.message.contains("\"null\""));
    let emptied: Vec<Value> = causes
        .map(|cause| format!("/{}", cause.field.replace(['.', '['], "/").replace(']', "")))
        .filter(|path| object.pointer(path) == Some(&json!({})))
        .map(|path| json!({"op": "replace", "path": path, "value": {}}))
        .collect();
    if emptied.is_empty() {
        return applied;
    }
    let operations = Patch::<()>::Json(serde_json::from_value(emptied.into()).unwrap_or_default());
    api.patch(name, &PatchParams { field_manager: Some(FIELD_MANAGER.into()), ..PatchParams::default() }, &operations)
        .await?;
    api.patch(name, &params, &patch).await
}
