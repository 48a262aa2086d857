//! Rewrites stored objects in their CRD's storage version, so that the other version can one day be dropped.

use std::time::Duration;

use anyhow::{Context, Result};
use capo_api::convert;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{ApiResource, DynamicObject, ListParams, Patch, PatchParams};
use kube::{Api, Client, ResourceExt};
use serde_json::json;

const RETRY: Duration = Duration::from_secs(15);

/// Runs until each of `kinds` that has two versions is done.
pub async fn stored_versions(client: Client, kinds: Vec<ApiResource>) {
    for kind in kinds.into_iter().filter(|it| convert::Kind::named(&it.kind).is_some()) {
        while let Err(error) = migrate(&client, &kind).await {
            tracing::warn!("cannot migrate the stored {}: {error:#}", kind.plural);
            tokio::time::sleep(RETRY).await;
        }
    }
}

async fn migrate(client: &Client, kind: &ApiResource) -> Result<()> {
    let (crds, name) =
        (Api::<CustomResourceDefinition>::all(client.clone()), format!("{}.{}", kind.plural, kind.group));
    let crd = crds.get(&name).await?;
    let storage =
        &crd.spec.versions.iter().find(|version| version.storage).context("the CRD has no storage version")?.name;
    if crd.status.iter().flat_map(|status| status.stored_versions.iter().flatten()).all(|version| version == storage) {
        return Ok(());
    }
    let mut page = ListParams::default().limit(500);
    loop {
        let objects = Api::<DynamicObject>::all_with(client.clone(), kind).list_metadata(&page).await?;
        for object in &objects {
            // A patch that changes nothing still stores the object anew if its encoding differs.
            let api =
                Api::<DynamicObject>::namespaced_with(client.clone(), &object.namespace().unwrap_or_default(), kind);
            match api.patch_metadata(&object.name_any(), &PatchParams::default(), &Patch::Merge(json!({}))).await {
                Err(kube::Error::Api(status)) if status.is_not_found() => {}
                result => _ = result?,
            }
        }
        page.continue_token = objects.metadata.continue_.filter(|token| !token.is_empty());
        if page.continue_token.is_none() {
            break;
        }
    }
    let done =
        json!({"metadata": {"resourceVersion": crd.resource_version()}, "status": {"storedVersions": [storage]}});
    crds.patch_status(&name, &PatchParams::default(), &Patch::Merge(done)).await?;
    tracing::info!("all {} are stored as {storage}", kind.plural);
    Ok(())
}
