//! Sets a cluster's backups up, takes those that are asked for, and removes the old ones.

use std::time::Duration;

use capo_api::annotation::BACK_UP;
use capo_api::blueprint::CONTROL_PLANE;
use capo_api::blueprint::backup::{BackupStatus, key_secret};
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::capi::MOVE_LABEL;
use capo_api::condition::{BACKUP_READY, Reason};
use capo_api::{digest, syntax};
use capo_backup::agent::Saving;
use capo_backup::catalogue::{self, Catalogue, Description};
use capo_backup::key::Key;
use capo_render::backup::{self, NAME};
use capo_render::workload::NAMESPACE;
use capo_runtime::generated::Key as ObjectKey;
use capo_runtime::{NotReady, Step, Timer, objects};
use jiff::SignedDuration;
use k8s_openapi::api::core::v1::Secret;
use kube::api::ObjectMeta;
use serde_json::json;

use super::bundle;
use super::scope::BlueprintScope;
use crate::shared::backup::{Access, Opened, failed, job};
use crate::shared::{agent, workload};

const LOOK_AGAIN: Duration = Duration::from_secs(120);
/// The store is asked nothing more often, unless something has changed.
const REVIEW: Timer = Timer::new("backups", Duration::from_secs(3600));
/// After this a backup that was asked for is too old to stand for the present. Its Job has an hour.
const FRESH: SignedDuration = SignedDuration::from_mins(70);
/// After this one that has failed is tried again.
const RETRY: SignedDuration = SignedDuration::from_mins(5);

/// It has a condition of its own.
pub async fn ensure(scope: &BlueprintScope<'_>, status: &mut BlueprintStatus) -> Step {
    let BlueprintScope { object, reconcile, live, state, .. } = scope;
    if object.spec.backup.is_none() {
        status.backup = None;
        status.conditions.retain(|condition| condition.kind != BACKUP_READY);
        if !state.backup_objects.is_empty() {
            workload::deliver(reconcile, live.cluster, &state.backup_objects, &[]).await?;
        }
        return Ok(());
    }
    reconcile.requeue_after(LOOK_AGAIN);
    let step = reconcile.with_condition(BACKUP_READY, keep(scope, status)).await;
    step.inspect_err(|why| reconcile.requeue_after(why.delay().min(Duration::from_secs(30))))
}

async fn keep(scope: &BlueprintScope<'_>, status: &mut BlueprintStatus) -> Step {
    let BlueprintScope { object, reconcile, live, state, .. } = scope;
    if !live.cluster.is_some_and(|cluster| cluster.control_plane_initialized()) {
        return Err(NotReady::waiting(Reason::WaitingForControlPlane, "waiting for the control plane"));
    }
    let (access, client) = (Access::new(reconcile, object)?, workload::client(reconcile, &scope.name).await?);
    let key = key(scope, &access).await?;
    let description = Description {
        cluster: access.cluster_id().await?.unwrap_or_default(),
        kubernetes_version: live
            .machines_of(CONTROL_PLANE)
            .filter_map(|it| it.spec.version.as_deref().and_then(capo_api::version::parse))
            .max()
            .map(|it| format!("v{it}"))
            .unwrap_or_default(),
        has_encrypted_secrets: status.encryption.is_some(),
        ..Description::default()
    };
    let cron_job = workload::objects(reconcile, client.clone(), &state.backup_objects)
        .get(&ObjectKey::within(NAMESPACE, "CronJob", NAME))
        .await;
    let cron_job = cron_job.map_err(workload::locate)?.map(|it| it.data["status"].clone());
    let has_none = status.backup.as_ref().is_none_or(|it| it.last.is_none());
    let asked = scope.annotation(BACK_UP).filter(|it| state.backed_up_for.get().as_deref() != Some(it));
    let taken = match (asked, has_none) {
        _ if cron_job.is_none() => Ok(()),
        (Some(request), _) => on_request(scope, request).await,
        (None, true) if status.backup.is_some() => take(scope, "first").await,
        (None, _) => Ok(()),
    };

    let last_job = cron_job.as_ref().map(|it| &it["lastSuccessfulTime"]);
    let inputs = json!([
        access.spec,
        agent::image(reconcile, &object.spec)?,
        key.recipient(),
        description,
        object.spec.proxy,
        last_job,
        state.last_taken.get()
    ]);
    let (subject, has_changed) = (digest::of(&inputs), bundle::has_changed(scope, status));
    let is_due = REVIEW.is_due(reconcile, &subject) || cron_job.is_none() || status.backup.is_none();
    if is_due || has_changed {
        let review = async {
            let opened = access.open(true).await?.ok_or_else(NotReady::outdated)?;
            if is_due {
                deliver(scope, &access, &opened, &key, description, cron_job.is_none()).await?;
                prune(scope, &access, &opened, status).await?;
            }
            bundle::write(scope, &opened.store, &key, status).await
        };
        Box::pin(review).await.inspect_err(|_| REVIEW.reset(reconcile, &subject))?;
    }
    taken?;
    if status.backup.as_ref().is_none_or(|it| it.last.is_none()) {
        return Err(NotReady::waiting_for(
            Duration::from_secs(1),
            Reason::WaitingForBackup,
            "waiting for the first backup",
        ));
    }
    match agent::newest_pod(&client, &format!("app.kubernetes.io/name={NAME}")).await.and_then(agent::trouble) {
        Some(cause) => Err(NotReady::needs_user(Reason::BackupFailed, format!("the last backup has failed: {cause}"))),
        None => Ok(()),
    }
}

/// Its Secret belongs to nothing, so that it outlives the cluster as the backups do.
async fn key(scope: &BlueprintScope<'_>, access: &Access<'_>) -> Step<Key> {
    let (reconcile, name) = (scope.reconcile, key_secret(&scope.name));
    if scope.state.backup_objects.is_empty() && access.key().await?.is_none() {
        let metadata = ObjectMeta {
            name: Some(name.clone()),
            labels: Some([(MOVE_LABEL.into(), String::new())].into()),
            ..ObjectMeta::default()
        };
        let string_data = Some([("key".into(), Key::generate().to_text())].into());
        objects::create(&reconcile.api(), &Secret { metadata, string_data, ..Secret::default() }).await?;
        reconcile.context.secrets.invalidate(&reconcile.namespace, &name);
        let note =
            format!("copy `key` of Secret {name} to a place outside this cluster: no backup can be opened without it");
        reconcile.warn_once("CopyTheBackupKey", note);
    }
    access.require_key().await
}

async fn deliver(
    scope: &BlueprintScope<'_>,
    access: &Access<'_>,
    opened: &Opened,
    key: &Key,
    description: Description,
    is_missing: bool,
) -> Step {
    let BlueprintScope { object, reconcile, live, state, .. } = scope;
    let settings = Saving {
        place: opened.store.for_machines().map_err(failed)?,
        trust: opened.trust.clone(),
        recipient: key.recipient(),
        etcd: agent::etcd(&object.spec, &live.etcd_addresses()),
        description,
    };
    let objects =
        backup::objects(&object.spec, access.spec.schedule(), agent::image(reconcile, &object.spec)?, &json!(settings));
    let inside = workload::objects(reconcile, workload::client(reconcile, &scope.name).await?, &state.backup_objects);
    if is_missing || inside.is_changed(&objects[0]) {
        opened.store.try_as_machine().await.map_err(failed)?;
    }
    objects.iter().for_each(|object| inside.invalidate(&ObjectKey::of(object)));
    workload::deliver(reconcile, live.cluster, &state.backup_objects, &objects).await.map(drop)
}

async fn prune(scope: &BlueprintScope<'_>, access: &Access<'_>, opened: &Opened, status: &mut BlueprintStatus) -> Step {
    let (now, spec, store) = (scope.reconcile.now(), access.spec, &opened.store);
    let all = Catalogue::read(store, now).await.map_err(failed)?;
    // Nothing goes for the sake of one that could not be restored.
    let newest = all.complete().next_back();
    if let Some(newest) = newest {
        newest.describe(store).await.map_err(failed)?;
    }
    let max_age = spec.max_age_days.map(|days| SignedDuration::from_hours(i64::from(days) * 24));
    let expired = all.expired(usize::try_from(spec.keep.unwrap_or(28)).unwrap_or(1), max_age, now);
    for backup in &expired {
        backup.delete(store).await.map_err(failed)?;
    }
    status.backup = Some(BackupStatus {
        location: access.location(),
        last: newest.map(|it| it.name.clone()),
        last_time: newest.map(|it| it.time.to_string()),
        count: all.complete().filter(|it| !expired.contains(it)).count().try_into().unwrap_or(i32::MAX),
    });
    Ok(())
}

async fn on_request(scope: &BlueprintScope<'_>, request: &str) -> Step {
    let taken = take(scope, &format!("asked-{}", &digest::of_text(request)[..4])).await;
    if !taken.as_ref().is_err_and(|why| why.reason != Reason::BackupFailed) {
        scope.state.backed_up_for.set(request);
    }
    taken
}

/// Done once there is a fresh backup for this reason. Its name is on record before its Job is made.
async fn take(scope: &BlueprintScope<'_>, reason: &str) -> Step {
    let (pending, now) = (&scope.state.pending_backups, scope.reconcile.now());
    let age = |name: &str| catalogue::time_of(name).map_or(SignedDuration::MAX, |time| now.duration_since(time));
    pending.all().iter().filter(|name| age(name) > FRESH).for_each(|name| pending.remove(name));
    let known = pending.all().into_iter().rfind(|name| name.ends_with(&format!("-{reason}")));
    let name = known.unwrap_or_else(|| catalogue::name(now, reason));
    pending.insert(&name);
    scope.reconcile.save_record().await?;
    let taken = job::take(scope.reconcile, &scope.name, &name).await;
    match &taken {
        Ok(()) => scope.state.last_taken.set(&name),
        Err(why) if why.reason == Reason::BackupFailed && age(&name) > RETRY => pending.remove(&name),
        Err(_) => {}
    }
    taken
}

/// Done if the control plane may go to `version`.
pub async fn before_upgrade(scope: &BlueprintScope<'_>, version: &str) -> Step {
    let has_run = scope.live.cluster.is_some_and(|cluster| cluster.control_plane_initialized());
    if scope.object.spec.backup.is_none()
        || !has_run
        || scope.control_plane().await?.is_none_or(|it| it["version"] == version)
    {
        return Ok(());
    }
    let plain: String =
        version.chars().map(|c| if syntax::is_label(&c.to_string()) { c } else { '-' }).take(30).collect();
    take(scope, &format!("before-{}", plain.trim_matches('-'))).await.map_err(|why| {
        let message = format!("the upgrade to {version} waits for its backup: {why}");
        why.with_message(message)
    })
}

/// Call once the cluster is gone.
pub async fn delete(scope: &BlueprintScope<'_>) -> Step {
    let is_asked = scope.object.spec.backup.as_ref().is_some_and(|it| it.delete_with_cluster == Some(true));
    let Some(access) = Access::new(scope.reconcile, scope.object).ok().filter(|_| is_asked) else { return Ok(()) };
    match access.open(false).await? {
        Some(opened) => opened.store.destroy().await.map_err(failed),
        None => Ok(()),
    }
}
