//! The manager: probes and metrics, leader election, and the controllers while it leads.

mod http;
mod leader;
mod migrate;
mod options;
mod retired;
mod tls;
mod webhooks;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context as _, Result};
use capo_cloud::{Clouds, Settings};
use capo_runtime::{Context, Controllers};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::runtime::events::Reporter;
use kube::{Client, Config};
use prometheus::process_collector::ProcessCollector;
use prometheus::{IntGauge, Registry};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use self::leader::Election;
pub use self::options::Options;

/// How long reconciles may take to finish after SIGTERM. Whatever is cut off is in the record, for the next leader.
const GRACE: Duration = Duration::from_secs(8);

/// Runs until SIGTERM or SIGINT, or fails when leadership is lost. The caller must then end the process.
pub async fn run(options: Options) -> Result<()> {
    options.check()?;
    options.retired.warn();
    let read = |path| std::fs::read(path).context("--ca-certs");
    let ca_certs = options.ca_certs.as_ref().map(read).transpose()?.unwrap_or_default();
    let stop = stop_on_signal()?;
    let (client, registry, ready) = (connect(&options).await?, Registry::new(), Arc::new(AtomicBool::new(false)));
    let mut controllers = Controllers::new(capo_kinds::ALL);
    controllers.register(&registry)?;
    let leading = IntGauge::new("leader_election_master_status", "1 while this manager runs the controllers.")?;
    registry.register(Box::new(leading.clone()))?;
    registry.register(Box::new(ProcessCollector::for_self()))?;
    let settings = Settings {
        requests_per_second: options.openstack_qps,
        request_timeout: options.openstack_timeout,
        max_age: options.sync_period,
        allowed: options.allowed_endpoints.as_slice().into(),
        ..Settings::default()
    };
    let clouds = Clouds::new(settings, &registry)?;
    let mut servers = http::serve(
        &options,
        &client,
        webhooks::routes(&controllers.validators, client.clone()),
        registry,
        ready.clone(),
    )
    .await?;
    // Readiness cannot wait for the Lease or the watches: listing objects may need our own conversion webhook.
    tokio::spawn(report_ready(client.clone(), ready));
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "starting");
    let context = Context {
        ca_certs,
        allowed_images: options.allowed_hosted_images.clone(),
        agent_image: options.agent_image.clone(),
        reporter: Reporter { controller: "capo-rs".into(), instance: Some(leader::host_name()) },
        ..Context::new(client.clone(), clouds, controllers.stores.clone(), options.namespace())
    };
    tokio::select! {
    Some(ended) = servers.join_next() => ended?.context("an HTTP server has failed"),
    ended = lead(&options, client, controllers, context, leading, &stop) => ended,
    }
}

/// Keeps the caches warm from the start, and runs the controllers for as long as this manager is the leader.
/// Unlike the context's, `client` makes no request wait for a turn.
async fn lead(
    options: &Options,
    client: Client,
    controllers: Controllers,
    context: Context,
    leading: IntGauge,
    stop: &CancellationToken,
) -> Result<()> {
    let (in_sync, elected) = (Notify::new(), Notify::new());
    let kinds: Vec<_> = controllers.validators.iter().map(|(kind, _)| kind.clone()).collect();
    let mut election = options.leader_elect.then(|| Election::new(client.clone(), options));
    let leadership = async {
        // One that is still listing must not take the Lease from one that could start at once.
        in_sync.notified().await;
        tracing::info!("watches are in sync");
        if let Some(election) = &mut election {
            election.acquire().await;
        }
        leading.set(1);
        elected.notify_one();
        tracing::info!("controllers are running");
        if options.migrates() {
            tokio::spawn(migrate::stored_versions(client, kinds));
        }
        match &mut election {
            Some(election) => election.hold().await,
            None => std::future::pending().await,
        }
    };
    let leads = async {
        in_sync.notify_one();
        elected.notified().await;
    };
    let overdue = async {
        stop.cancelled().await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        lost = leadership => return Err(lost),
        ended = controllers.run(context, options.for_controllers(), stop, leads) => ended.map_err(anyhow::Error::from_boxed)?,
        () = overdue => tracing::warn!("reconciles are still waiting on the cloud"),
    }
    if let Some(election) = &election {
        election.release().await;
    }
    tracing::info!("stopped");
    Ok(())
}

async fn report_ready(client: Client, ready: Arc<AtomicBool>) {
    while let Err(error) = client.apiserver_version().await {
        tracing::warn!(%error, "cannot reach the Kubernetes API");
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
    ready.store(true, Ordering::Relaxed);
}

async fn connect(options: &Options) -> Result<Client> {
    let context = KubeConfigOptions { context: std::env::var("KUBECONTEXT").ok(), ..KubeConfigOptions::default() };
    let config = match &options.kubeconfig {
        Some(path) => {
            let file = Kubeconfig::read_from(path).with_context(|| format!("--kubeconfig {}", path.display()))?;
            Config::from_custom_kubeconfig(file, &context).await?
        }
        None if context.context.is_some() => Config::from_kubeconfig(&context).await.context("KUBECONTEXT")?,
        None => Config::infer().await.context("no Kubernetes credentials; set KUBECONFIG or run in a pod")?,
    };
    Ok(capo_runtime::client(config)?)
}

fn stop_on_signal() -> Result<CancellationToken> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let stop = CancellationToken::new();
    let guard = stop.clone().drop_guard();
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("stopping");
        drop(guard);
    });
    Ok(stop)
}
