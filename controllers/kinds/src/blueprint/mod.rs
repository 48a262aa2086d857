//! The OpenStackBlueprint controller.

mod addons;
mod admission;
mod apply;
mod autoscaler;
mod backup;
mod bundle;
mod channel;
mod checks;
mod cni;
mod desired;
mod encryption;
mod etcd;
mod failures;
mod growth;
mod handover;
mod helm;
mod hibernation;
mod kubelet_certificates;
mod live;
mod maintenance;
mod metrics;
mod ownership;
mod preview;
mod protection;
mod prune;
mod registry;
mod rollout;
mod running;
mod scope;
mod state;
mod upgrade;
mod upgrade_path;
mod watches;

use capo_api::annotation::HIBERNATION;
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::capi::{self, Cluster};
use capo_api::condition::{self, Condition, READY, Reason, Truth};
use capo_api::kind::namespace_of;
use capo_api::{OpenStackBlueprint, validate};
use capo_runtime::generated::Key;
use capo_runtime::{Builder, Controllers, NotReady, Reconcile, Reconciler, SecretName, Step, Stores};
use kube::ResourceExt;

use self::ownership::{is_orphaning, require_cluster, require_recent_provider};
pub use self::preview::{check, course, preview, require_own};
pub use self::protection::refusal as deletion_refusal;
pub use self::running::machines_digest;
use self::scope::BlueprintScope;
use crate::shared::identity;

pub fn setup(controllers: &mut Controllers) {
    controllers.validate::<OpenStackBlueprint>(admission::validate);
    let metrics = metrics::all(&controllers.stores);
    let builder = controllers
        .add::<BlueprintReconciler>()
        .with(watches::add)
        .owns_resources()
        .holds_secret(credentials)
        .holds_secret(keys)
        .holds_secret(store_credentials);
    metrics.into_iter().fold(builder, Builder::reports);
}

pub struct BlueprintReconciler;

impl Reconciler for BlueprintReconciler {
    type Object = OpenStackBlueprint;

    const LOOKBACK: std::time::Duration = std::time::Duration::ZERO;

    async fn apply(
        object: &OpenStackBlueprint,
        reconcile: &Reconcile,
        cluster: Option<&Cluster>,
        status: &mut BlueprintStatus,
    ) -> Step {
        reconcile.check_record()?;
        require_recent_provider(object)?;
        let scope = BlueprintScope::new(object, reconcile, cluster);
        // First, since new machines need it whatever else is wrong.
        let is_asleep = scope.annotation(HIBERNATION).is_some();
        let approved = if is_asleep { Ok(()) } else { Box::pin(kubelet_certificates::approve(&scope)).await };
        validate::blueprint(&scope.name, &object.spec)?;
        require_cluster(&scope)?;
        Box::pin(apply::run(&scope, status)).await.and(approved)
    }

    async fn while_paused(
        object: &OpenStackBlueprint,
        reconcile: &Reconcile,
        cluster: Option<&Cluster>,
        status: &mut BlueprintStatus,
    ) -> Step {
        if condition::get(&status.conditions, READY).is_some_and(|ready| ready.status != Truth::True) {
            let ready = Condition::new(READY, Truth::False, Reason::Paused, "it or its Cluster is paused");
            condition::set(&mut status.conditions, ready, object.metadata.generation, reconcile.now());
        }
        // A pause that a patch has set ends with the patch.
        let (generated, key) =
            (BlueprintScope::new(object, reconcile, cluster).generated, Key::new("Cluster", &object.name_any()));
        let may_act =
            !capi::is_paused(&object.metadata) && reconcile.check_record().and(require_recent_provider(object)).is_ok();
        if may_act
            && cluster.is_some_and(|it| generated.is_ours(&it.metadata))
            && generated.has_set(&key, "paused").await?
        {
            let rendered = Box::pin(preview(object, reconcile)).await?;
            if rendered.cluster["spec"]["paused"] != true {
                generated.apply(&rendered.cluster).await?;
            }
        }
        Ok(())
    }

    /// Cluster API takes the cluster down in its own order. What it never came to own is pruned after that.
    async fn delete(object: &OpenStackBlueprint, reconcile: &Reconcile, cluster: Option<&Cluster>) -> Step {
        let scope = BlueprintScope::new(object, reconcile, cluster);
        if is_orphaning(&scope).await? {
            return Ok(());
        }
        if let Some(cluster) = cluster.filter(|cluster| scope.generated.is_ours(&cluster.metadata)) {
            if cluster.metadata.deletion_timestamp.is_none() {
                // The deletion of a CRD passes no webhook.
                if object.spec.is_protected() {
                    return Err(NotReady::needs_user(Reason::DeletionBlocked, protection::advice(&scope.name)));
                }
                scope.generated.delete(&Key::new("Cluster", &scope.name)).await?;
            }
            let why = scope.live.trouble().map(|text| format!(": {text}")).unwrap_or_default();
            return Err(NotReady::waiting(Reason::Deleting, format!("waiting for the Cluster to go{why}")));
        }
        backup::delete(&scope).await?;
        scope.generated.sync(&[]).await
    }
}

/// Its cluster may not exist yet, and is deleted before it.
fn credentials(stores: &Stores, object: &OpenStackBlueprint) -> Option<SecretName> {
    identity::secret_of(stores, object, &object.spec.infrastructure.identity_ref)
}

fn keys(_: &Stores, object: &OpenStackBlueprint) -> Option<SecretName> {
    let name = capo_render::encryption::secret_name(&object.name_any());
    let is_in_use = object.status.as_ref().is_some_and(|status| status.encryption.is_some());
    (is_in_use || object.spec.control_plane.encryption.is_some()).then(|| (namespace_of(object).into(), name))
}

/// Its backups may have to be deleted last of all.
fn store_credentials(stores: &Stores, object: &OpenStackBlueprint) -> Option<SecretName> {
    let backup = object.spec.backup.as_ref()?;
    let bucket = backup.s3.as_ref().map(|s3| (namespace_of(object).into(), s3.secret_name.clone()));
    bucket.or_else(|| identity::secret_of(stores, object, backup.identity_ref.as_ref()?))
}
