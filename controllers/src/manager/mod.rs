//! The manager: probes and metrics, leader election, and the controllers while it leads.

mod leader;
mod metrics;
mod options;
mod probes;
mod queue;
mod triggers;
mod watch;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context as _, Result};
use capo_cloud::{Clouds, Settings};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::runtime::events::{Recorder, Reporter};
use kube::{Client, Config};
use prometheus::Registry;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use self::leader::Election;
pub use self::metrics::Metrics;
pub use self::options::Options;
use self::triggers::Triggers;
use crate::context::Context;
use crate::reconcile::Memories;
use crate::secrets::Secrets;

/// How long passes may take to finish after SIGTERM. Whatever is cut off is in the record, for the next leader.
const GRACE: Duration = Duration::from_secs(8);

/// Runs until SIGTERM or SIGINT, or fails when leadership is lost. The caller must then end the process.
pub async fn run(options: Options) -> Result<()> {
    options.check()?;
    let stop = stop_on_signal()?;
    let (client, registry, ready) = (connect(&options).await?, Registry::new(), Arc::new(AtomicBool::new(false)));
    let metrics = Metrics::register(&registry)?;
    let settings = Settings {
        requests_per_second: options.openstack_qps,
        request_timeout: options.openstack_timeout,
        max_age: options.sync_period,
    };
    let clouds = Clouds::new(settings, &registry)?;
    probes::serve(&options, registry, ready.clone()).await?;
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "starting");

    let mut election = options.leader_elect.then(|| Election::new(client.clone(), &options));
    if let Some(election) = &mut election {
        // A standby counts as ready, or a rolling update would wait for ever.
        let acquire = election.acquire(|| ready.store(true, Ordering::Relaxed));
        if stop.run_until_cancelled(acquire).await.is_none() {
            return Ok(());
        }
    }
    metrics.leading.set(1);
    let work = control(&options, client, clouds, metrics, &ready, &stop);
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

async fn control(
    options: &Options,
    client: Client,
    clouds: Clouds,
    metrics: Metrics,
    ready: &AtomicBool,
    stop: &CancellationToken,
) {
    let (triggers, stores) = Triggers::new();
    let context = Arc::new(Context {
        secrets: Secrets::new(client.clone()),
        recorder: Recorder::new(
            client.clone(),
            Reporter { controller: "capo-rs".into(), instance: Some(leader::host_name()) },
        ),
        memories: Memories::new(),
        sync_period: options.sync_period,
        watch_filter: options.watch_filter.clone().filter(|value| !value.is_empty()),
        client,
        clouds,
        stores,
        metrics,
    });
    let namespace = options.namespace.as_deref().filter(|namespace| !namespace.is_empty());
    let Some((clusters, machines)) = stop.run_until_cancelled(triggers.start(&context, namespace)).await else {
        return;
    };
    ready.store(true, Ordering::Relaxed);
    tracing::info!("watches are in sync; controllers are running");

    let controllers = async {
        tokio::join!(
            clusters.run(context.clone(), context.stores.openstack_clusters.clone(), stop.clone()),
            machines.run(context.clone(), context.stores.openstack_machines.clone(), stop.clone()),
        )
    };
    let overdue = async {
        stop.cancelled().await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        _ = controllers => tracing::info!("stopped"),
        () = overdue => tracing::warn!("stopped with passes still waiting on the cloud"),
    }
}

async fn connect(options: &Options) -> Result<Client> {
    let config = match &options.kubeconfig {
        Some(path) => {
            let file = Kubeconfig::read_from(path).with_context(|| format!("--kubeconfig {}", path.display()))?;
            Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await?
        }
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
