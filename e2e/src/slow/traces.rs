//! OpenTelemetry traces, as a collector gets them.

use std::sync::{Arc, Mutex};

use regex::Regex;

use crate::support::manager::Manager;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_trace_has_a_reconcile_s_requests_with_their_ids_and_no_secret() {
    let (_manager, t) = (lab::own_manager().await, Tenant::new("traces").await);
    let (received, address) = (Arc::new(Mutex::new(Vec::new())), lab::free_address());
    let store = received.clone();
    let collect = async move |body: axum::body::Bytes| store.lock().unwrap().extend(body);
    let listener = tokio::net::TcpListener::bind(&address).await.unwrap();
    tokio::spawn(
        axum::serve(listener, axum::Router::new().route("/v1/traces", axum::routing::post(collect))).into_future(),
    );
    let own = [
        vec![format!("--otlp-endpoint=http://{address}"), format!("--namespace={}", t.name)],
        lab::webhook_arguments(),
    ];
    let _stopped = lab::stop_manager().await;
    let manager = Manager::start(&Vec::from_iter(own.iter().flatten().map(String::as_str))).await;
    t.cluster("c", json!({})).await;
    t.ready(OSC, "c").await;
    t.finish(&[]).await;
    let log = json!(manager.terminate().await.1).to_string();
    // Protocol buffers hold text as it is.
    let traces = String::from_utf8_lossy(&received.lock().unwrap()).into_owned();
    let id = &Regex::new(r"create Network \S+ \(request id (req-[\w-]+)").unwrap().captures(&log).unwrap()[1];
    let span = Regex::new(&format!(r"(?s)network_create.{{0,600}}request_id.{{0,8}}{id}")).unwrap();
    assert!(span.is_match(&traces) && traces.contains("reconcile") && traces.contains("OpenStackCluster"));
    assert!(!traces.contains(cloud::PASSWORD) && !traces.contains("gAAAA"));
}
