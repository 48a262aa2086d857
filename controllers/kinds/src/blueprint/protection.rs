//! Deletion protection: what the webhook refuses, and the label that sends a namespace's deletion there.

use std::time::Duration;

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

/// A deletion holds a seat in the API server while it waits for us. Our read may be queued until that seat is free, with
/// every ServiceAccount's requests behind it, so this is well within the time that the leader has to renew its Lease.
const PATIENCE: Duration = Duration::from_secs(3);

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
    let attempt = "tell whether it is protected";
    match tokio::time::timeout(PATIENCE, blueprints_over(client, kind, object)).await {
        Ok(Ok(all)) => all.iter().find(|it| protects(it)).map(|it| advice(&it.name_any())),
        Ok(Err(error)) => Some(NotReady::kubernetes(attempt, &error).to_string()),
        Err(_) => Some(format!("cannot {attempt}: the API server is busy; try again")),
    }
}

/// Only a namespace takes a list, which may need more seats than the API server has for all ServiceAccounts together.
async fn blueprints_over(client: Client, kind: &str, object: &DynamicObject) -> kube::Result<Vec<DynamicObject>> {
    let api = |namespace| Api::namespaced_with(client, namespace, &ApiResource::erase::<OpenStackBlueprint>(&()));
    if kind == "Namespace" {
        return Ok(api(&object.name_any()).list(&ListParams::default()).await?.items);
    }
    let origin = capi::annotation(&object.metadata, GENERATED_BY).and_then(|it| it.strip_prefix("OpenStackBlueprint/"));
    let Some(name) = origin.filter(|name| objects::is_name(name)) else { return Ok(Vec::new()) };
    Ok(Vec::from_iter(api(object.metadata.namespace.as_deref().unwrap_or_default()).get_opt(name).await?))
}
