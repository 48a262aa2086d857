//! Deletion protection: what the webhook refuses, and the label that sends a namespace's deletion there.

use capo_api::OpenStackBlueprint;
use capo_api::annotation::GENERATED_BY;
use capo_api::blueprint::PROTECTION_LABEL;
use capo_api::capi::{self, DELETE_FOR_MOVE_ANNOTATION};
use capo_api::kind::namespace_of;
use capo_runtime::{NotReady, Step, objects};
use kube::api::{ApiResource, DynamicObject, ListParams};
use kube::{Api, Client, ResourceExt};
use serde_json::json;

use super::scope::BlueprintScope;
use crate::shared::identity::NamespaceMeta;

pub fn advice(blueprint: &str) -> String {
    format!("OpenStackBlueprint {blueprint} has spec.deletionProtection; set that to false first")
}

/// Deleting a namespace deletes its Machines and its CAs one by one, so it has to be refused whole.
pub async fn label_namespace(BlueprintScope { object, reconcile, .. }: &BlueprintScope<'_>) -> Step {
    let stores = &reconcile.context.stores;
    let Some(namespace) = stores.get::<NamespaceMeta>("", &reconcile.namespace) else { return Ok(()) };
    let is_labelled = capi::label(&namespace.metadata, PROTECTION_LABEL).is_some();
    let is_protected = |it: &OpenStackBlueprint| namespace_of(it) == reconcile.namespace && it.spec.is_protected();
    let is_needed = object.spec.is_protected() || (is_labelled && !stores.filter(is_protected).is_empty());
    if is_needed == is_labelled {
        return Ok(());
    }
    let patch = json!({"metadata": {"labels": {PROTECTION_LABEL: is_needed.then_some("true")}}});
    objects::update(&Api::<NamespaceMeta>::all(reconcile.context.client.clone()), &namespace.metadata, patch).await
}

/// Why `object` may not be deleted. The blueprints decide and not the labels, which lag and which a move leaves behind.
pub async fn refusal(client: Client, kind: &str, object: &DynamicObject) -> Option<String> {
    let is_moving = |it: &DynamicObject| capi::annotation(&it.metadata, DELETE_FOR_MOVE_ANNOTATION).is_some();
    let protects = |it: &DynamicObject| it.data["spec"]["deletionProtection"] == true && !is_moving(it);
    if is_moving(object) || kind == "OpenStackBlueprint" {
        return protects(object).then(|| advice(&object.name_any()));
    }
    let namespace = if kind == "Namespace" { object.name_any() } else { object.namespace()? };
    let api = Api::<DynamicObject>::namespaced_with(client, &namespace, &ApiResource::erase::<OpenStackBlueprint>(&()));
    let all = match api.list(&ListParams::default()).await {
        Ok(all) => all,
        Err(error) => return Some(NotReady::kubernetes("tell whether it is protected", &error).to_string()),
    };
    let origin = capi::annotation(&object.metadata, GENERATED_BY).and_then(|it| it.strip_prefix("OpenStackBlueprint/"));
    let covers = |it: &DynamicObject| kind == "Namespace" || origin == it.metadata.name.as_deref();
    all.iter().find(|it| covers(it) && protects(it)).map(|it| advice(&it.name_any()))
}
