//! Whether a blueprint may act on its cluster.

use capo_api::OpenStackBlueprint;
use capo_api::annotation::{ALLOW_OLDER, APPLIED_BY, GENERATED};
use capo_api::capi::{self, Cluster};
use capo_api::condition::Reason;
use capo_runtime::{NotReady, Step, objects};
use kube::ResourceExt;
use semver::Version;

use super::rollout::PROVIDER_VERSION;
use super::scope::BlueprintScope;

/// Whether the deletion is to leave the cluster. The garbage collector takes the Cluster's owner away before its own
/// finalizer, so one or the other shows that, as long as the Cluster is not read from the cache.
pub async fn is_orphaning(BlueprintScope { object, reconcile, generated, .. }: &BlueprintScope<'_>) -> Step<bool> {
    if objects::has_finalizer(&object.metadata, "orphan") {
        return Ok(true);
    }
    let cluster = objects::get(&reconcile.api::<Cluster>(), &object.name_any()).await?;
    let is_running = |it: &Cluster| generated.is_ours(&it.metadata) && it.metadata.deletion_timestamp.is_none();
    Ok(cluster.filter(is_running).is_some_and(|it| !reconcile.owns(&it.metadata)))
}

/// An older provider would drop the fields that it does not know, and roll the cluster back to that.
pub fn require_recent_provider(object: &OpenStackBlueprint) -> Step {
    let annotation = |key| capi::annotation(&object.metadata, key);
    let (theirs, ours) =
        (annotation(APPLIED_BY).and_then(|text| Version::parse(text).ok()), Version::parse(PROVIDER_VERSION).ok());
    match theirs {
        Some(newer)
            if ours.is_some_and(|ours| ours < newer)
                && annotation(ALLOW_OLDER).is_none_or(|value| value == "false") =>
        {
            let message = format!(
                "capo-rs {newer} has applied it, and this is {PROVIDER_VERSION}; upgrade, or set the annotation {ALLOW_OLDER}"
            );
            Err(NotReady::needs_user(Reason::ProviderTooOld, message))
        }
        _ => Ok(()),
    }
}

/// A move brings the blueprint before its Cluster, so one that has been made is never made again.
pub fn require_cluster(BlueprintScope { object, generated, live, .. }: &BlueprintScope<'_>) -> Step {
    match live.cluster {
        None if capi::annotation(&object.metadata, GENERATED).is_some() => {
            let message = format!(
                "its Cluster has not arrived or was deleted; to make a new one, remove the annotation {GENERATED}"
            );
            Err(NotReady::waiting(Reason::ClusterMissing, message))
        }
        Some(cluster) if !generated.is_ours(&cluster.metadata) => Err(NotReady::needs_user(
            Reason::NotOwned,
            format!("Cluster {} exists but is not this blueprint's", cluster.name_any()),
        )),
        Some(cluster) if cluster.metadata.deletion_timestamp.is_some() => {
            Err(NotReady::waiting(Reason::Deleting, "its Cluster is being deleted"))
        }
        _ => Ok(()),
    }
}
