//! The manager: probes and metrics, leader election, and the controllers while it leads.

mod gate;
mod leader;
mod metrics;
mod migrate;
mod options;
mod pacer;
mod queue;
mod retired;
mod servers;
mod tls;
mod triggers;
mod wakers;
mod watch;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context as _, Result};
use capo_cloud::{Clouds, Settings};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::runtime::events::Reporter;
use kube::{Client, Config};
use prometheus::Registry;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

pub use self::gate::Gate;
use self::leader::Election;
pub use self::metrics::{Counted, Metrics};
pub use self::options::Options;
use self::triggers::Queues;
use crate::context::Context;
use crate::reconcile::Memories;
use crate::secrets::Secrets;
use crate::store::Writers;

/// How long passes may take to finish after SIGTERM. Whatever is cut off is in the record, for the next leader.
const GRACE: Duration = Duration::from_secs(8);

/// Runs until SIGTERM or SIGINT, or fails when leadership is lost. The caller must then end the process.
pub async fn run(options: Options) -> Result<()> {
    options.check()?;
    options.retired.warn();
    let read = |path| std::fs::read(path).context("--ca-certs");
    let ca_certs = options.ca_certs.as_ref().map(read).transpose()?.unwrap_or_default();
    let stop = stop_on_signal()?;
    let (client, registry, ready) = (connect(&options).await?, Registry::new(), Arc::new(AtomicBool::new(false)));
    let metrics = Metrics::register(&registry)?;
    let settings = Settings {
        requests_per_second: options.openstack_qps,
        request_timeout: options.openstack_timeout,
        max_age: options.sync_period,
        allowed: options.allowed_endpoints.as_slice().into(),
        rehearsal: None,
    };
    let clouds = Clouds::new(settings, &registry)?;
    servers::serve(&options, &client, registry, ready.clone()).await?;
    // Readiness cannot wait for the Lease or the watches: listing objects may need our own conversion webhook.
    tokio::spawn(report_ready(client.clone(), ready));
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "starting");

    let mut election = options.leader_elect.then(|| Election::new(client.clone(), &options));
    if let Some(election) = &mut election
        && stop.run_until_cancelled(election.acquire()).await.is_none()
    {
        return Ok(());
    }
    metrics.leading.set(1);
    let work = control(&options, client, clouds, metrics, ca_certs, &stop);
    let Some(election) = &mut election else {
        work.await;
        return Ok(());
    };
    tokio::select! {
        lost = election.hold() => return Err(lost),
        () = work => {}
    }
    election.release().await;
    Ok(())
}

async fn report_ready(client: Client, ready: Arc<AtomicBool>) {
    while let Err(error) = client.apiserver_version().await {
        tracing::warn!(%error, "cannot reach the Kubernetes API");
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
    ready.store(true, Ordering::Relaxed);
}

async fn control(
    options: &Options,
    client: Client,
    clouds: Clouds,
    metrics: Metrics,
    ca_certs: Vec<u8>,
    stop: &CancellationToken,
) {
    let writers = Writers::default();
    let context = Arc::new(Context {
        secrets: Secrets::new(client.clone(), options.namespace()),
        reporter: Reporter { controller: "capo-rs".into(), instance: Some(leader::host_name()) },
        gate: Gate::default(),
        memories: Memories::new(),
        detached: None,
        sync_period: options.sync_period,
        watch_filter: options.watch_filter.clone().filter(|value| !value.is_empty()),
        ca_certs,
        client,
        clouds,
        stores: writers.stores(),
        protection: Default::default(),
        turns: Default::default(),
        metrics,
    });
    let Some(queues) = stop.run_until_cancelled(Queues::watch(writers, &context, options.namespace())).await else {
        return;
    };
    tracing::info!("watches are in sync; controllers are running");
    if options.migrates() {
        tokio::spawn(migrate::stored_versions(context.client.clone()));
    }

    let overdue = async {
        stop.cancelled().await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        () = queues.run(&context, options, stop) => tracing::info!("stopped"),
        () = overdue => tracing::warn!("stopped with passes still waiting on the cloud"),
    }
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
    Ok(Client::try_from(config)?)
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
