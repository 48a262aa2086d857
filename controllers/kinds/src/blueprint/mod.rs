//! The OpenStackBlueprint controller.

mod admission;
mod channel;
mod checks;
mod cni;
mod failures;
mod handover;
mod live;
mod prune;
mod rollout;
mod state;
mod watches;

use capo_api::annotation::{ALLOW_OLDER, APPLIED_BY, GENERATED};
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::capi::{self, Cluster};
use capo_api::condition::{self, Condition, READY, Reason, Truth};
use capo_api::finding::Findings;
use capo_api::kind::namespace_of;
use capo_api::{OpenStackBlueprint, validate};
use capo_render::blueprint::{Rendered, api_version};
use capo_runtime::generated::{Generated, Key};
use capo_runtime::{Controllers, NotReady, Reconcile, Reconciler, SecretName, Step, Stores, objects};
use kube::ResourceExt;
use semver::Version;

use self::live::Live;
use self::rollout::{PROVIDER_VERSION, Rollout};
use crate::shared::checks::region;
use crate::shared::identity;

pub fn setup(controllers: &mut Controllers) {
    controllers.validate::<OpenStackBlueprint>(admission::validate);
    controllers.add::<BlueprintReconciler>().with(watches::add).holds_secret(secret);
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
        validate::blueprint(&object.name_any(), &object.spec)?;
        let generated = generated(reconcile);
        require_cluster(object, &generated, cluster)?;
        let live = Live::read(object, reconcile, cluster);
        live.report(status);
        live.require_control_plane()?;
        let rollout = Box::pin(Rollout { object, reconcile, generated, live: &live }.run(status)).await;
        let cni = cni::ensure(object, reconcile, &live, status).await;
        // Then it is the cause of whatever else is not ready.
        let cause = if live.machines.iter().any(|machine| machine.lacks_cni()) { cni.clone() } else { Ok(()) };
        match rollout.and(cause).and_then(|()| live.require_settled(status)).and(cni) {
            Err(why) if why.is_waiting() => failures::require_none(object, reconcile, &live).and(Err(why)),
            outcome => outcome,
        }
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
        let (generated, key) = (generated(reconcile), Key::new("Cluster", &object.name_any()));
        let may_act =
            !capi::is_paused(&object.metadata) && reconcile.check_record().and(require_recent_provider(object)).is_ok();
        if may_act
            && cluster.is_some_and(|it| generated.is_ours(&it.metadata))
            && generated.has_set(&key, "paused").await?
        {
            let rendered = preview(object, reconcile).await?;
            if rendered.cluster["spec"]["paused"] != true {
                generated.apply(&rendered.cluster).await?;
            }
        }
        Ok(())
    }

    /// Cluster API takes the cluster down in its own order. What it never came to own is pruned after that.
    async fn delete(object: &OpenStackBlueprint, reconcile: &Reconcile, cluster: Option<&Cluster>) -> Step {
        let generated = generated(reconcile);
        if is_orphaning(object, reconcile).await? {
            return Ok(());
        }
        if let Some(cluster) = cluster.filter(|cluster| generated.is_ours(&cluster.metadata)) {
            if cluster.metadata.deletion_timestamp.is_none() {
                generated.delete(&Key::new("Cluster", &object.name_any())).await?;
            }
            let why = Live::read(object, reconcile, Some(cluster))
                .trouble()
                .map(|text| format!(": {text}"))
                .unwrap_or_default();
            return Err(NotReady::waiting(Reason::Deleting, format!("waiting for the Cluster to go{why}")));
        }
        generated.sync(&[]).await
    }
}

/// Whether the deletion is to leave the cluster. The garbage collector takes the Cluster's owner away before its own
/// finalizer, so one or the other shows that, as long as the Cluster is not read from the cache.
async fn is_orphaning(object: &OpenStackBlueprint, reconcile: &Reconcile) -> Step<bool> {
    if objects::has_finalizer(&object.metadata, "orphan") {
        return Ok(true);
    }
    let cluster = objects::get(&reconcile.api::<Cluster>(), &object.name_any()).await?;
    let is_running =
        |it: &Cluster| generated(reconcile).is_ours(&it.metadata) && it.metadata.deletion_timestamp.is_none();
    Ok(cluster.filter(is_running).is_some_and(|it| !reconcile.owns(&it.metadata)))
}

/// Its cluster may not exist yet, and is deleted before it.
fn secret(stores: &Stores, object: &OpenStackBlueprint) -> Option<SecretName> {
    identity::secret_of(stores, object, &object.spec.infrastructure.identity_ref)
}

/// The objects that a reconcile would apply.
pub async fn preview(object: &OpenStackBlueprint, reconcile: &Reconcile) -> Step<Rendered> {
    let cluster = reconcile.context.stores.get::<Cluster>(namespace_of(object), &object.name_any());
    let live = Live::read(object, reconcile, cluster.as_deref());
    Ok(Rollout { object, reconcile, generated: generated(reconcile), live: &live }
        .render(&mut BlueprintStatus::default())
        .await?
        .0)
}

/// Done if none of the objects is there already as someone else's.
pub async fn require_own(object: &OpenStackBlueprint, reconcile: &Reconcile, rendered: &Rendered) -> Step {
    let (generated, cluster) =
        (generated(reconcile), reconcile.context.stores.get::<Cluster>(namespace_of(object), &object.name_any()));
    capo_runtime::ignore_waiting(require_cluster(object, &generated, cluster.as_deref()))?;
    for key in rendered.objects().map(Key::of).filter(|key| !generated.has(key)).collect::<Vec<_>>() {
        // Whoever may apply a blueprint need not be allowed to read all that it generates.
        if let Ok(Some(live)) = generated.get(&key).await {
            generated.require_ours(&key, &live.metadata)?;
        }
    }
    Ok(())
}

/// The checks that a reconcile would make, and their warnings.
pub async fn check(object: &OpenStackBlueprint, reconcile: &Reconcile, rendered: &Rendered) -> Step<Findings> {
    require_own(object, reconcile, rendered).await?;
    let (stores, namespace) = (&reconcile.context.stores, namespace_of(object));
    let cluster = stores.get::<Cluster>(namespace, &object.name_any());
    let live = Live::read(object, reconcile, cluster.as_deref());
    let rollout = Rollout { object, reconcile, generated: generated(reconcile), live: &live };
    let Some(name) = object.spec.infrastructure.region().filter(|_| !rollout.has_credentials()) else {
        return rollout.check(rendered, &rendered.pools.iter().collect::<Vec<_>>()).await;
    };
    let mut found = Findings::default();
    region::admits(stores, namespace, name, "spec.infrastructure", &mut found);
    for pool in &rendered.pools {
        if let Some(machine) = pool.machine() {
            region::offers(
                stores,
                name,
                &format!("{}.machine", pool.path),
                &machine,
                rollout::version_of(pool),
                &mut found,
            );
        }
    }
    checks::referenced_objects(reconcile, object, &mut found).await?;
    checks::verdict(found)
}

fn generated(reconcile: &Reconcile) -> Generated<'_> {
    Generated {
        reconcile,
        client: reconcile.context.client.clone(),
        applied: state::State::of(&reconcile.record).objects,
        namespace: Some(&reconcile.namespace),
        api_version,
    }
}

/// An older provider would drop the fields that it does not know, and roll the cluster back to that.
fn require_recent_provider(object: &OpenStackBlueprint) -> Step {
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
fn require_cluster(object: &OpenStackBlueprint, generated: &Generated<'_>, cluster: Option<&Cluster>) -> Step {
    match cluster {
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
