//! The HTTP servers for probes and metrics.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use axum::Router;
use axum::http::{StatusCode, header};
use axum::routing::get;
use prometheus::{Registry, TEXT_FORMAT, TextEncoder};
use tokio::net::TcpListener;

use super::options::{Listen, Options};

pub async fn serve(options: &Options, registry: Registry, ready: Arc<AtomicBool>) -> Result<()> {
    let readyz = async move || match ready.load(Ordering::Relaxed) {
        true => (StatusCode::OK, "ok"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "waiting for the Kubernetes API"),
    };
    let metrics = async move || {
        let text = TextEncoder::new().encode_to_string(&registry.gather());
        text.map(|text| ([(header::CONTENT_TYPE, TEXT_FORMAT)], text)).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
    };
    let probes = Router::new().route("/healthz", get(async || "ok")).route("/readyz", get(readyz));
    spawn(options.health_addr, probes).await.context("--health-addr")?;
    spawn(options.diagnostics_address, Router::new().route("/metrics", get(metrics)))
        .await
        .context("--diagnostics-address")
}

async fn spawn(listen: Listen, routes: Router) -> Result<()> {
    let Some(address) = listen.0 else { return Ok(()) };
    let listener = match TcpListener::bind(address).await {
        // `:PORT` means every address, on a host without IPv6 too.
        Err(_) if address.ip() == Ipv6Addr::UNSPECIFIED => {
            TcpListener::bind((Ipv4Addr::UNSPECIFIED, address.port())).await
        }
        bound => bound,
    };
    tokio::spawn(axum::serve(listener.with_context(|| format!("cannot listen on {address}"))?, routes).into_future());
    Ok(())
}
