//! What capo-rs needs in order to run in a workload cluster.

use capo_api::blueprint::BlueprintSpec;
use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::non_empty;
use capo_etcd::Etcd;
use capo_runtime::{NotReady, Reconcile, Step};
use k8s_openapi::api::core::v1::Pod;
use kube::api::ListParams;
use kube::{Api, Client};

const MESSAGE_LIMIT: usize = 300;

pub fn image<'a>(reconcile: &'a Reconcile, spec: &'a BlueprintSpec) -> Step<&'a str> {
    let lack = || Finding::error("spec.agentImage", "is needed, since the manager has no --agent-image");
    non_empty(&spec.agent_image)
        .or(reconcile.context.agent_image.as_deref())
        .ok_or_else(|| NotReady::needs_user(Reason::InvalidSpec, lack()))
}

/// As a control-plane machine reaches it. `addresses` are those of a managed one.
pub fn etcd(spec: &BlueprintSpec, addresses: &[String]) -> Etcd {
    let [ca, certificate, key] = capo_render::agent::etcd_files(spec).map(Into::into);
    let endpoints = spec.etcd_endpoints(addresses).unwrap_or(vec!["https://127.0.0.1:2379".into()]);
    Etcd { endpoints, ca, certificate, key }
}

pub fn pods(client: &Client) -> Api<Pod> {
    Api::namespaced(client.clone(), capo_render::workload::NAMESPACE)
}

pub async fn newest_pod(client: &Client, selector: &str) -> Option<Pod> {
    let all = pods(client).list(&ListParams::default().labels(selector)).await.ok()?;
    all.into_iter().max_by_key(|pod| pod.metadata.creation_timestamp.clone())
}

/// What a Pod says, if it has failed or cannot start.
pub fn trouble(pod: Pod) -> Option<String> {
    let state = pod.status?.container_statuses?.pop()?.state?;
    let said = state.terminated.filter(|it| it.exit_code != 0).and_then(|it| it.message.or(it.reason));
    let said = said.or(state.waiting.and_then(|it| it.message))?;
    Some(
        said.trim()
            .trim_start_matches("capo-rs: ")
            .replace(char::is_control, " ")
            .chars()
            .take(MESSAGE_LIMIT)
            .collect(),
    )
}
