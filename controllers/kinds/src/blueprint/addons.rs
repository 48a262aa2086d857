//! Installs a blueprint's add-ons, and gives their health in one condition.

use std::time::Duration;

use capo_api::blueprint::status::BlueprintStatus;
use capo_api::condition::{self, ADDONS_READY, CLOUD_PROVIDER_READY, Condition, Reason, Truth};
use capo_api::kind::Kind;
use capo_render::blueprint::{CHART_KIND, Facts, Rendered, autoscaler_image, autoscaler_name, cni_release};
use capo_render::metrics_server;
use capo_runtime::generated::Key;
use capo_runtime::{NotReady, Step, Timer, both};
use serde::Deserialize;
use serde_json::Value;

use super::live::complaint;
use super::scope::BlueprintScope;
use super::{cni, helm, rollout};
use crate::shared::{hosted, workload};

/// Nothing watches the workload cluster, or the Helm add-on provider's objects.
const LOOK_AGAIN: Duration = Duration::from_secs(120);
const TRY_AGAIN: Duration = Duration::from_secs(10);
/// In a cluster that has settled, an add-on that is not healthy for this long has failed.
const PATIENCE: Timer = Timer::new("add-ons", Duration::from_secs(900));

/// How the CNI plugin is, and how all are.
pub async fn ensure(
    scope: &BlueprintScope<'_>,
    rendered: &Rendered,
    facts: &Facts,
    status: &mut BlueprintStatus,
) -> (Step, Step) {
    let (spec, reconcile) = (&scope.object.spec, scope.reconcile);
    let charts = rendered.addons.iter().filter(|it| it["kind"] == CHART_KIND);
    let is_cni = |it: &&Value| it["spec"]["releaseName"].as_str() == spec.cni_addon().and_then(cni_release);
    let (cni_chart, charts): (Vec<&Value>, Vec<&Value>) = charts.partition(is_cni);
    let cni = cni::ensure(scope, cni_chart.first().copied(), status).await;
    let running = facts.running_version.as_ref().unwrap_or(&spec.version);
    let mut all = both(cni.clone(), metrics(scope, running).await).map(drop);
    all = both(all, autoscaler(scope, rendered, running).await).map(drop);
    for chart in charts {
        let step = async { helm::ensure(scope, chart).await };
        all = both(all, if scope.live.cluster.is_some() { step.await } else { Err(waiting("the Cluster")) }).map(drop);
    }
    if all.is_ok() || !status.pools.iter().all(|pool| pool.is_settled()) {
        PATIENCE.reset(reconcile, "");
    }
    let all = all.map_err(|why| {
        reconcile.requeue_after(TRY_AGAIN);
        match why.is_waiting() && spec.addons.is_some() && PATIENCE.has_expired(reconcile, "") {
            true => NotReady::findings(Reason::AddonFailed, why.to_findings()),
            false => why,
        }
    });
    status.conditions.retain(|condition| condition.kind != ADDONS_READY || spec.addons.is_some());
    if spec.addons.is_some() {
        reconcile.requeue_after(LOOK_AGAIN);
        let provider =
            scope.live.infrastructure.as_ref().and_then(|it| complaint(it.conditions(), CLOUD_PROVIDER_READY));
        let provider = provider.map_or(Ok(()), |text| Err(waiting(&format!("the cloud provider: {text}"))));
        _ = reconcile.with_condition(ADDONS_READY, async { both(all.clone(), provider) }).await;
    }
    (cni, all)
}

fn waiting(what: &str) -> NotReady {
    NotReady::waiting(Reason::WaitingForAddons, format!("waiting for {what}"))
}

async fn metrics(scope: &BlueprintScope<'_>, running: &str) -> Step {
    let (objects, applied) = (metrics_server::objects(&scope.object.spec, running), &scope.state.metrics_objects);
    if objects.is_empty() && applied.is_empty() {
        return Ok(());
    }
    let inside = workload::deliver(scope.reconcile, scope.live.cluster, applied, &objects).await?;
    let Some(key) = objects.last().map(Key::of) else { return Ok(()) };
    let api = inside.get(&key).await.map_err(workload::locate)?;
    let conditions = api.and_then(|it| Vec::<Condition>::deserialize(&it.data["status"]["conditions"]).ok());
    if conditions.is_some_and(|all| condition::get(&all, "Available").is_some_and(|it| it.status == Truth::True)) {
        return Ok(());
    }
    objects.iter().for_each(|object| inside.invalidate(&Key::of(object)));
    Err(waiting(&format!(
        "metrics-server to answer; see the Pods of Deployment {} in kube-system",
        metrics_server::NAME
    )))
}

/// Done when its Deployment has as many Pods available as it should.
pub async fn autoscaler(scope: &BlueprintScope<'_>, rendered: &Rendered, running: &str) -> Step {
    let objects: Vec<Value> = rendered.addons.iter().filter(|it| it["kind"] != CHART_KIND).cloned().collect();
    let (Some(spec), Some(deployment)) = (scope.object.spec.autoscaler(), objects.last()) else { return Ok(()) };
    if !scope.live.cluster.is_some_and(|cluster| cluster.control_plane_initialized()) {
        return Err(NotReady::waiting(Reason::WaitingForControlPlane, "waiting for the control plane"));
    }
    let field = if spec.image.is_some() { "spec.addons.autoscaler.image" } else { "spec.imageRepository" };
    hosted::require_allowed_image(&scope.generated, &objects, &autoscaler_image(None, running), |_| field.into())
        .await?;
    rollout::apply(scope, objects.iter()).await?;
    let live = scope.generated.get(&Key::of(deployment)).await?;
    if live.is_some_and(|it| {
        it.data["status"]["availableReplicas"].as_u64().unwrap_or(0)
            >= deployment["spec"]["replicas"].as_u64().unwrap_or(1)
    }) {
        return Ok(());
    }
    objects.iter().for_each(|object| scope.generated.invalidate(&Key::of(object)));
    Err(waiting(&format!(
        "the autoscaler; see the Pods of Deployment {} beside the blueprint",
        autoscaler_name(&scope.name)
    )))
}
