//! Applies a blueprint's objects: after the checks, and the control plane before the workers.

use std::time::Duration;

use capo_api::annotation::{APPLIED_BY, GENERATED};
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::condition::{self, READY, Reason};
use capo_api::finding::Findings;
use capo_api::kind::Kind;
use capo_render::blueprint::{Facts, Pool, Rendered};
use capo_runtime::generated::Key;
use capo_runtime::{NotReady, Step, Timer};
use serde_json::Value;

use super::scope::BlueprintScope;
use super::{checks, growth, handover, prune, running};

pub const PROVIDER_VERSION: &str = env!("CARGO_PKG_VERSION");

/// Cluster API's counts are of the old spec for a moment after an apply.
pub const TAKE_EFFECT: Timer = Timer::new("applied", Duration::from_secs(5));

/// `keeps_templates` while some pool is held at its old ones.
pub async fn run(
    scope: &BlueprintScope<'_>,
    rendered: &mut Rendered,
    facts: &Facts,
    keeps_templates: bool,
    status: &mut BlueprintStatus,
) -> Step {
    let BlueprintScope { reconcile, generated, live, state, .. } = scope;
    handover::hold_sizes(rendered, live, &state.growing);
    let lack =
        facts.lack(&scope.object.spec).or((!scope.has_credentials()).then_some("the cluster has no credentials yet"));
    // Before all that may hold a pool back: these checks must let go whatever else is wrong.
    let spares = |pool: &&Pool| facts.without_cni.contains(&pool.name);
    let lenient = rendered.pools.iter().filter(spares).flat_map(|pool| &pool.health_check);
    apply(scope, lenient.filter(|check| generated.has(&Key::of(check)))).await?;
    let mut held = Ok(());
    let may_go = |pool: &&Pool| live.require_turn(pool).inspect_err(|why| held = Err(why.clone())).is_ok();
    let mut pools: Vec<&Pool> = rendered.pools.iter().filter(may_go).collect();
    let checked = checks::of_pools(scope, rendered, &pools).await;
    checked.iter().flat_map(Findings::lines).for_each(|warning| reconcile.warn_once("CheckWarning", warning));
    if let Err(why) = &checked {
        if checks::is_new(scope, rendered) {
            return Err(why.clone());
        }
        // What asks nothing more of the cloud goes ahead.
        pools.retain(|pool| growth::of(scope, pool).is_none());
    }
    let is_checked = |object: &&Value| checked.is_ok() || Some(*object) != rendered.resource_set.as_ref();
    let mut is_changed = apply(scope, rendered.common().filter(is_checked)).await?;
    let held = checked.clone().and(held);
    reconcile.annotate(GENERATED, "true").await?;
    if let Some(lack) = lack {
        return Err(NotReady::waiting(Reason::WaitingForClusterInfrastructure, live.trouble().unwrap_or(lack.into())));
    }
    running::end_adoption(scope, &pools).await?;
    for pool in pools {
        is_changed |= apply(scope, pool.objects()).await?;
        let reported = status.pools.iter_mut().filter(|it| it.name == pool.name);
        reported.for_each(|it| it.version = pool.version().map(String::from));
    }
    let held = held.and(handover::require_successors(rendered, live, generated, &state.growing));
    if is_changed {
        TAKE_EFFECT.reset(reconcile, "");
    }
    let left = TAKE_EFFECT.left(reconcile, "");
    // A group that waits for the control plane has yet to get the MachineDeployments that replace its old ones.
    held?;
    prune::surplus(scope, rendered, keeps_templates).await?;
    let was_ready =
        condition::get(scope.object.conditions(), READY).is_some_and(|it| it.known_reason() == Some(Reason::Ready));
    if !left.is_zero() && (is_changed || !was_ready) {
        return Err(NotReady::waiting_for(left, Reason::RollingOut, "waiting for Cluster API to take up the change"));
    }
    Ok(())
}

/// Whether any of them changed.
pub async fn apply(scope: &BlueprintScope<'_>, objects: impl Iterator<Item = &Value>) -> Step<bool> {
    let mut is_changed = false;
    for object in objects.collect::<Vec<_>>() {
        if scope.generated.is_changed(object) {
            is_changed = true;
            scope.reconcile.annotate(APPLIED_BY, PROVIDER_VERSION).await?;
        }
        scope.generated.apply(object).await?;
    }
    Ok(is_changed)
}
