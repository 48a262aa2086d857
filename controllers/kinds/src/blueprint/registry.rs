//! Turns a blueprint's registry credentials into what its machines are sent.

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_render::registry_login::{secret_name, tables};
use capo_runtime::{NotReady, Step};
use k8s_openapi::ByteString;

use super::scope::BlueprintScope;

const KEY: &str = ".dockerconfigjson";

/// The key and its value for the generated Secret.
pub async fn read(BlueprintScope { object, reconcile, .. }: &BlueprintScope<'_>) -> Step<Option<(String, ByteString)>> {
    let Some(name) = object.spec.registry_credentials.as_ref().map(|it| &it.name) else { return Ok(None) };
    let fail = |reason, cause: &str| {
        NotReady::needs_user(reason, Finding::error("spec.registryCredentials", format!("Secret {name} {cause}")))
    };
    let data = reconcile.context.secrets.follow(&reconcile.namespace, name, &reconcile.wake()).await?;
    let data = data.ok_or_else(|| fail(Reason::ReferenceNotFound, "does not exist"))?;
    let given = data.get(KEY).ok_or_else(|| fail(Reason::ReferenceNotFound, &format!("has no key {KEY}")))?;
    let text = tables(&given.0).map_err(|cause| fail(Reason::InvalidSpec, &cause))?;
    Ok(Some((name.clone(), ByteString(text.into()))))
}

/// The value has its source's name, so new credentials reach new machines, and another Secret rolls the pools.
pub async fn ensure(scope: &BlueprintScope<'_>) -> Step {
    let (reconcile, name) = (scope.reconcile, secret_name(&scope.name));
    let Some(source) = &scope.object.spec.registry_credentials else { return Ok(()) };
    let stored = reconcile.context.secrets.follow(&reconcile.namespace, &name, &reconcile.wake()).await?;
    let (key, value) = match read(scope).await {
        Err(why)
            if !why.leaves_state_unknown() && stored.as_ref().is_some_and(|data| data.contains_key(&source.name)) =>
        {
            reconcile.warn_once(
                &why.reason.to_string(),
                format!("{why}, so new machines get the credentials that it last had"),
            );
            return Ok(());
        }
        read => read?.unwrap_or_default(),
    };
    if stored.is_some_and(|data| data.get(&key) == Some(&value)) {
        return Ok(());
    }
    reconcile.write_secret(&name, "Opaque", [(key, value)].into()).await
}
