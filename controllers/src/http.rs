//! The HTTP servers: probes, metrics and webhooks.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::routing::get;
use axum_server::tls_rustls::RustlsConfig;
use k8s_openapi::api::authentication::v1::{TokenReview, TokenReviewSpec};
use k8s_openapi::api::authorization::v1::{NonResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec};
use kube::api::PostParams;
use kube::{Api, Client};
use prometheus::{Registry, TEXT_FORMAT, TextEncoder};

use crate::options::Options;
use crate::tls;

/// None ends unless it fails.
pub type Servers = tokio::task::JoinSet<std::io::Result<()>>;

pub async fn serve(
    options: &Options,
    client: &Client,
    webhooks: Router,
    registry: Registry,
    ready: Arc<AtomicBool>,
) -> Result<Servers> {
    let mut servers = Servers::new();
    if let Some(directory) = options.webhook_certificates() {
        let tls = tls::from_files(options, directory).await.context("--webhook-cert-dir")?;
        let address = SocketAddr::new(options.webhook_host, options.webhook_port);
        spawn(&mut servers, address, webhooks, Some(tls)).context("--webhook-port")?;
    }
    if let Some(address) = options.diagnostics_address.0 {
        let guard = (!options.insecure_diagnostics.unwrap_or(address.ip().is_loopback())).then(|| client.clone());
        let tls = guard.as_ref().map(|_| tls::self_signed(options)).transpose()?;
        let metrics = async move |headers: HeaderMap| {
            if let Some(client) = guard {
                authorize(client, &headers).await?;
            }
            let text = TextEncoder::new().encode_to_string(&registry.gather());
            text.map(|text| ([(header::CONTENT_TYPE, TEXT_FORMAT)], text))
                .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
        };
        spawn(&mut servers, address, Router::new().route("/metrics", get(metrics)), tls)
            .context("--diagnostics-address")?;
    }
    if let Some(address) = options.health_addr.0 {
        let readyz = async move || match ready.load(Ordering::Relaxed) {
            true => (StatusCode::OK, "ok"),
            false => (StatusCode::SERVICE_UNAVAILABLE, "waiting for the Kubernetes API"),
        };
        let probes = Router::new().route("/healthz", get(async || "ok")).route("/readyz", get(readyz));
        spawn(&mut servers, address, probes, None).context("--health-addr")?;
    }
    Ok(servers)
}

fn spawn(servers: &mut Servers, address: SocketAddr, routes: Router, tls: Option<RustlsConfig>) -> Result<()> {
    let listener = match TcpListener::bind(address) {
        // `:PORT` means every address, on a host without IPv6 too.
        Err(_) if address.ip() == Ipv6Addr::UNSPECIFIED => TcpListener::bind((Ipv4Addr::UNSPECIFIED, address.port())),
        bound => bound,
    };
    let (listener, service) =
        (listener.with_context(|| format!("cannot listen on {address}"))?, routes.into_make_service());
    listener.set_nonblocking(true)?;
    match tls {
        Some(tls) => servers.spawn(axum_server::from_tcp_rustls(listener, tls)?.serve(service)),
        None => servers.spawn(axum_server::from_tcp(listener)?.serve(service)),
    };
    Ok(())
}

/// Asks the API server who the bearer is, and whether they may get /metrics.
async fn authorize(client: Client, headers: &HeaderMap) -> Result<(), StatusCode> {
    let token = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    let unavailable = |_| StatusCode::SERVICE_UNAVAILABLE;
    let spec = TokenReviewSpec { token: Some(token.ok_or(StatusCode::UNAUTHORIZED)?.into()), ..Default::default() };
    let review =
        Api::all(client.clone()).create(&PostParams::default(), &TokenReview { spec, ..Default::default() }).await;
    let status = review.map_err(unavailable)?.status.filter(|status| status.authenticated == Some(true));
    let user = status.and_then(|status| status.user).ok_or(StatusCode::UNAUTHORIZED)?;

    let spec = SubjectAccessReviewSpec {
        non_resource_attributes: Some(NonResourceAttributes {
            path: Some("/metrics".into()),
            verb: Some("get".into()),
        }),
        user: user.username,
        groups: user.groups,
        uid: user.uid,
        extra: user.extra,
        ..Default::default()
    };
    let review =
        Api::all(client).create(&PostParams::default(), &SubjectAccessReview { spec, ..Default::default() }).await;
    review.map_err(unavailable)?.status.filter(|status| status.allowed).map(drop).ok_or(StatusCode::FORBIDDEN)
}
