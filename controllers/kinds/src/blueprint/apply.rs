//! One reconcile of a blueprint that is neither paused nor being deleted.

use capo_api::blueprint::CONTROL_PLANE;
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::condition::{Reason, UP_TO_DATE};
use capo_runtime::{NotReady, Step};
use kube::ResourceExt;

use super::encryption::Encryption;
use super::hibernation::Hibernation;
use super::maintenance::{Held, Maintenance};
use super::scope::BlueprintScope;
use super::upgrade::Upgrade;
use super::{addons, backup, channel, desired, etcd, failures, protection, registry, rollout};
use crate::shared::backup::restores;

pub async fn run(scope: &BlueprintScope<'_>, status: &mut BlueprintStatus) -> Step {
    let BlueprintScope { object, reconcile, live, .. } = scope;
    protection::label_namespace(scope).await?;
    live.report(status);
    if let Some(restore) = restores(&reconcile.context.stores, &reconcile.namespace, &scope.name).first() {
        if let Some((token, template)) = restore.etcd_token().zip(desired::etcd(scope)) {
            Box::pin(etcd::restore(scope, &template, restore, token)).await?;
        }
        return Err(NotReady::waiting(
            Reason::Restoring,
            format!("waiting for OpenStackRestore {}", restore.name_any()),
        ));
    }
    live.require_control_plane()?;
    let (mut hibernation, mut upgrade) = (Hibernation::open(scope), Upgrade::open(scope));
    let hibernated = hibernation.proceed(status).await;
    let mut maintenance = Maintenance::new(scope, hibernation.phase().is_some())?;

    let channel = channel::read(reconcile, &object.spec).await?;
    let spec = channel::update(scope, channel.as_ref(), maintenance.may_start(CONTROL_PLANE)).await?;
    channel::advise(scope, &spec, channel.as_ref(), status)?;
    let planned = Box::pin(upgrade.plan(&spec, channel.as_ref())).await;
    upgrade.report(status);
    let mut encryption = Encryption::open(scope).await?;
    encryption.begin().await?;
    encryption.report(status);
    registry::ensure(scope).await?;

    let spec = upgrade.step_of(&spec, channel.as_ref());
    let (mut rendered, facts) =
        desired::objects(scope, &spec, channel.as_ref(), Some(encryption.keys()), &hibernation).await?;
    if maintenance.may_start(CONTROL_PLANE) && live.require_turn(&rendered.pools[0]).is_ok() {
        maintenance.backup = Box::pin(backup::before_upgrade(scope, &spec.version)).await;
    }
    let held = maintenance.hold(&mut rendered, status).await?;
    let rollout = Box::pin(rollout::run(scope, &mut rendered, &facts, held.any().is_err(), status)).await;
    let rollout = planned.clone().and(rollout);
    if hibernation.phase().is_some() {
        report_rolls(scope, &held, &rollout, status).await;
        let stopped =
            addons::autoscaler(scope, &rendered, facts.running_version.as_ref().unwrap_or(&spec.version)).await;
        let outcome = explain(scope, scope.reconcile.ignore_waiting(rollout).and(hibernated).and(stopped));
        return upgrade.proceed(outcome, true, status).await;
    }

    let etcd =
        Box::pin(etcd::ensure(scope, rendered.etcd.as_deref(), maintenance.may_start(CONTROL_PLANE), status)).await;
    let (cni, addons) = Box::pin(addons::ensure(scope, &rendered, &facts, status)).await;
    let backed_up = Box::pin(backup::ensure(scope, status)).await;
    let rotated = match Box::pin(encryption.proceed(status)).await {
        Err(why) if why.is_waiting() && held.by_request.is_err() && !maintenance.may_start(CONTROL_PLANE) => Ok(()),
        rotated => rotated,
    };
    // Then it is the cause of whatever else is not ready.
    let cause = if live.machines.iter().any(|machine| machine.lacks_cni()) { cni } else { Ok(()) };
    let settled = rollout.clone().and(cause).and(held.for_turn.clone()).and_then(|()| live.require_settled(status));
    let health = explain(scope, graver(graver(settled, etcd), graver(rotated.clone(), addons)));
    let outcome = match planned {
        Ok(()) => upgrade.proceed(health, held.by_request.is_err(), status).await,
        Err(why) => Err(why),
    };
    report_rolls(scope, &held, &rollout.and(rotated), status).await;
    if outcome.is_ok() && held.by_request.as_ref().err().is_none_or(|why| why.reason == Reason::PoolPaused) {
        maintenance.finish();
    }
    if outcome.is_ok() && held.by_request.is_ok() && spec.metrics_server().is_none() {
        scope.state.signs_kubelets.clear();
    }
    graver(graver(outcome, hibernated), backed_up)
}

/// The first that is not done, unless that only waits and the second has failed.
pub fn graver(first: Step, second: Step) -> Step {
    match (first, second) {
        (Err(first), Err(second)) if first.is_waiting() && !second.is_waiting() && !second.leaves_state_unknown() => {
            Err(second)
        }
        (first, second) => first.and(second),
    }
}

/// A wait gives way to the failure that is behind it.
fn explain(scope: &BlueprintScope<'_>, step: Step) -> Step {
    match step {
        Err(why) if why.is_waiting() => {
            failures::require_none(scope.object, scope.reconcile, &scope.live).and(Err(why))
        }
        outcome => outcome,
    }
}

async fn report_rolls(scope: &BlueprintScope<'_>, held: &Held, applied: &Step, status: &BlueprintStatus) {
    let is_current = applied.is_ok()
        && status.upgrade.is_empty()
        && status.pools.iter().all(|it| it.up_to_date_replicas == it.replicas);
    let current = if is_current {
        Ok(())
    } else {
        Err(NotReady::waiting(Reason::RollingOut, "not every machine is as the spec says yet"))
    };
    _ = scope.reconcile.with_condition(UP_TO_DATE, async { held.any().and(current) }).await;
}
