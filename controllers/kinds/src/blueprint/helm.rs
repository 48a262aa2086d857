//! The health of the charts, as Cluster API's Helm add-on provider reports it.

use capo_api::condition::{self, Condition, READY, Reason, Truth};
use capo_api::finding::Finding;
use capo_render::blueprint::CHART_KIND;
use capo_runtime::generated::Key;
use capo_runtime::{NotReady, Step};
use serde::Deserialize;
use serde_json::Value;

use super::live::complaint;
use super::rollout;
use super::scope::BlueprintScope;

pub async fn require_provider(scope: &BlueprintScope<'_>) -> Step {
    if scope.generated.is_served(CHART_KIND).await? {
        return Ok(());
    }
    let problem = "needs Cluster API's Helm add-on provider; install it with `clusterctl init --addon helm`";
    Err(NotReady::needs_user(Reason::HelmProviderMissing, Finding::error("spec.addons", problem)))
}

/// Done when the release is installed as `chart` says.
pub async fn ensure(scope: &BlueprintScope<'_>, chart: &Value) -> Step {
    let (key, release) = (Key::of(chart), chart["spec"]["releaseName"].as_str().unwrap_or_default());
    let mut live = scope.generated.get(&key).await?;
    if live.is_none() {
        require_provider(scope).await?;
        scope.generated.invalidate(&key);
    }
    if rollout::apply(scope, [chart].into_iter()).await? {
        live = None;
    }
    let live = live.filter(|it| it.data["status"]["observedGeneration"].as_i64() == it.metadata.generation);
    let status = live.map(|mut it| it.data["status"].take()).unwrap_or_default();
    let conditions = Vec::<Condition>::deserialize(&status["conditions"]).unwrap_or_default();
    // The provider also calls a chart ready that it has found no cluster for.
    let is_ready = condition::get(&conditions, READY).is_some_and(|it| it.status == Truth::True);
    if is_ready && status["matchingClusters"][0].is_object() {
        return Ok(());
    }
    let cause = complaint(&conditions, READY).unwrap_or("waiting for the Helm add-on provider".into());
    Err(NotReady::waiting(Reason::WaitingForAddons, format!("chart {release}: {cause}")))
}
