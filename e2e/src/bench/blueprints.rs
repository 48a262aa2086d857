//! A fleet of blueprints with add-ons. Their pools are only said to be ready, and have no servers.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Request, State};
use base64::prelude::*;
use capo_testkit::api_server::ApiServer;
use parking_lot::Mutex;

use crate::figures::{Figures, runs};
use crate::fleet::*;
use crate::provider::Provider;
use crate::support::kubernetes::{BLUEPRINT, CONTROL_PLANE, DEPLOYMENT, Namespace};
use crate::support::simulator::Simulator;
use crate::support::*;

/// Each token leads to a stand-in for one workload cluster's API server.
type Workloads = Arc<Mutex<HashMap<Vec<u8>, ApiServer>>>;

async fn workload(State(all): State<Workloads>, request: Request) -> axum::response::Response {
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
    all.lock().entry(head.headers["authorization"].as_bytes().into()).or_default().answer(&head, &body)
}

async fn create(namespace: &Namespace, name: &str, (server, authority): &(String, String)) {
    let machine = json!({"flavor": {"filter": {"name": "small"}}, "image": {"filter": {"name": "tiny"}}});
    let spec = json!({
        "version": "v1.34.3",
        "infrastructure": {"identityRef": {"name": "cloud", "cloudName": "test"}},
        "addons": {"cni": {"type": "Flannel"}},
        "controlPlane": {"replicas": 3, "machine": machine},
        "workers": [{"name": "general", "replicas": 7, "machine": machine}],
    });
    let kubeconfig = json!({
        "current-context": "it",
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        "clusters": [{"name": "it", "cluster": {"server": server, "certificate-authority-data": BASE64_STANDARD.encode(authority)}}],
        "users": [{"name": "it", "user": {"token": format!("{}-{name}", namespace.name)}}],
    });
    namespace
        .create(SECRET, &format!("{name}-kubeconfig"), json!({"stringData": {"value": kubeconfig.to_string()}}))
        .await;
    namespace.create(BLUEPRINT, name, json!({"spec": spec})).await;
    let cluster = namespace.wait(CLUSTER, name, "to exist", Value::is_object).await;
    namespace.wait(OSC, name, "to exist", Value::is_object).await;
    namespace.patch(OSC, name, json!({"metadata": owned_by(&cluster, name)})).await;
}

async fn report_ready(namespace: &Namespace, name: &str) {
    // The cloud controller manager takes its version from a Machine.
    namespace.create(MACHINE, name, machine_of(name, name)).await;
    let replicas = |count| json!({"replicas": count, "readyReplicas": count, "upToDateReplicas": count});
    let pool = format!("{name}-general");
    namespace.wait(CONTROL_PLANE, &format!("{name}-control-plane"), "to exist", Value::is_object).await;
    let generation =
        namespace.wait(DEPLOYMENT, &pool, "to exist", Value::is_object).await["metadata"]["generation"].take();
    namespace.patch_status(DEPLOYMENT, &pool, with(replicas(7), json!({"observedGeneration": generation}))).await;
    let status = json!({
        "initialization": {"infrastructureProvisioned": true, "controlPlaneInitialized": true},
        "controlPlane": with(replicas(3), json!({"desiredReplicas": 3})),
        "conditions": [{"type": "Available", "status": "True", "reason": "Available", "message": "", "lastTransitionTime": "2027-01-01T00:00:00Z"}],
    });
    namespace.patch_status(CLUSTER, name, status).await;
}

pub async fn run(configuration: &str, binary: &str, size: usize) {
    let (figures, size) = (Figures::default(), size.next_multiple_of(EACH));
    for _ in runs() {
        once(configuration, binary, size, &figures).await;
    }
    figures.print(&format!("{size} blueprints"));
}

async fn once(configuration: &str, binary: &str, size: usize, figures: &Figures) {
    let (mut provider, cloud) = (Provider::deploy(configuration, binary).await, &*Simulator::start(PACE).await);
    let namespaces = &stand_in_for_cluster_api(cloud, size / EACH).await;
    let workloads = &proxy::serve_tls(axum::Router::new().fallback(workload).with_state(Arc::default())).await;
    let all = Vec::from_iter((0..EACH).flat_map(|index| namespaces.iter().map(move |it| (it, format!("c{index}")))));

    let meter = Meter::new(cloud, &provider);
    for_all(all.iter(), async |(namespace, name)| create(namespace, name, workloads).await).await;
    ready(cloud, namespaces, OSC, ("floatingips", all.len())).await;
    for_all(all.iter(), async |(namespace, name)| report_ready(namespace, name).await).await;
    ready(cloud, namespaces, BLUEPRINT, ("floatingips", all.len())).await;
    meter.stop("Blueprints", &provider, figures);

    let mut meter = Meter::new(cloud, &provider);
    meter.start.0 = provider.restart(&[("cluster", all.len()), ("blueprint", all.len())]).await;
    meter.stop("Restart", &provider, figures);
    let meter = Meter::new(cloud, &provider);
    tokio::time::sleep(QUIET).await;
    meter.stop("A quiet minute", &provider, figures);
}
