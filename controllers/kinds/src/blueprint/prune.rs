//! Removes what a blueprint once generated and no longer does.

use std::time::Duration;

use capo_api::capi;
use capo_render::blueprint::Rendered;
use capo_runtime::{NotReady, Reconcile, Step};
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams};

use super::scope::BlueprintScope;

const LOOK_AGAIN: Duration = Duration::from_secs(20);

/// A template stays while anything may still be cloned from it.
pub async fn surplus(scope: &BlueprintScope<'_>, rendered: &Rendered, keeps_templates: bool) -> Step {
    let BlueprintScope { reconcile, generated, live, .. } = scope;
    let (templates, others): (Vec<_>, Vec<_>) =
        generated.surplus(rendered.objects()).into_iter().partition(|key| key.kind.ends_with("Template"));
    for key in others {
        generated.delete(&key).await?;
    }
    if templates.is_empty() || keeps_templates {
        return Ok(());
    }
    let mut used = used_by_sets(reconcile).await?;
    used.extend(
        live.servers
            .iter()
            .filter_map(|it| capi::annotation(&it.metadata, capi::CLONED_FROM_ANNOTATION))
            .map(String::from),
    );
    used.extend(live.deployments.iter().map(|it| it.spec.template.spec.infrastructure_ref.name.clone()));
    for key in templates {
        if used.contains(&key.name) {
            reconcile.requeue_after(LOOK_AGAIN);
        } else {
            generated.delete(&key).await?;
        }
    }
    Ok(())
}

/// The templates that the cluster's MachineSets name.
async fn used_by_sets(reconcile: &Reconcile) -> Step<Vec<String>> {
    let kind = ApiResource::from_gvk(&GroupVersionKind::gvk(capi::GROUP, "v1beta2", "MachineSet"));
    let api = Api::<DynamicObject>::namespaced_with(reconcile.context.client.clone(), &reconcile.namespace, &kind);
    let selector = format!("{}={}", capi::CLUSTER_NAME_LABEL, reconcile.cluster_name.as_deref().unwrap_or_default());
    let sets = api
        .list(&ListParams::default().labels(&selector))
        .await
        .map_err(|error| NotReady::kubernetes("list MachineSets", &error))?;
    let paths = ["/spec/template/spec/infrastructureRef/name", "/spec/template/spec/bootstrap/configRef/name"];
    Ok(sets
        .iter()
        .flat_map(|set| paths.map(|path| set.data.pointer(path)?.as_str().map(String::from)))
        .flatten()
        .collect())
}
