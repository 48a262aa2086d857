//! Leader election on a Lease, compatible with client-go's.

use std::future::ready;
use std::time::Duration;

use anyhow::{Error, Result, anyhow};
use futures::StreamExt;
use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::api::{ObjectMeta, PostParams};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::options::Options;

pub struct Election {
    api: Api<Lease>,
    name: String,
    identity: String,
    lease_duration: Duration,
    renew_deadline: Duration,
    retry_period: Duration,
    /// The Lease as last read, and since when it has been so. Only our own clock is trusted.
    observed: Option<(LeaseSpec, Instant)>,
    /// When our last successful write was sent.
    renewed: Instant,
}

pub fn host_name() -> String {
    ["POD_NAME", "HOSTNAME"].iter().find_map(|key| std::env::var(key).ok()).unwrap_or_else(|| "capo-rs".into())
}

impl Election {
    pub fn new(client: Client, options: &Options) -> Self {
        let namespace = std::env::var("POD_NAMESPACE").unwrap_or_else(|_| client.default_namespace().into());
        Self {
            api: Api::namespaced(client, &namespace),
            name: options.leader_election_id.clone(),
            identity: format!("{}_{:016x}", host_name(), fastrand::u64(..)),
            lease_duration: options.leader_elect_lease_duration,
            renew_deadline: options.leader_elect_renew_deadline,
            retry_period: options.leader_elect_retry_period,
            observed: None,
            renewed: Instant::now(),
        }
    }

    /// Returns once we lead.
    pub async fn acquire(&mut self) {
        // It only makes us look sooner, so its failures do not matter.
        let own = watcher::Config::default().fields(&format!("metadata.name={}", self.name));
        let mut changes = watcher(self.api.clone(), own).default_backoff().filter(|it| ready(it.is_ok())).boxed();
        loop {
            match timeout(self.renew_deadline, self.take()).await.unwrap_or_else(|late| Err(late.into())) {
                Ok(true) => return tracing::info!(identity = self.identity, "leading"),
                Ok(false) => {}
                Err(error) => tracing::warn!(%error, lease = self.name, "cannot take the Lease"),
            }
            let left = self.left().filter(|left| !left.is_zero());
            _ = timeout(left.map_or(self.retry_period, |left| left.min(self.retry_period)), changes.next()).await;
        }
    }

    /// Renews the Lease, and returns only when work must stop. That is before anyone else may take it.
    pub async fn hold(&mut self) -> Error {
        let deadline = self.renew_deadline;
        loop {
            let give_up = self.renewed + deadline;
            let renewal = async {
                sleep(self.retry_period).await;
                self.take().await
            };
            match timeout_at(give_up, renewal).await {
                Ok(Ok(true)) => {}
                Ok(Ok(false)) => return anyhow!("leadership lost: another manager holds the Lease"),
                Ok(Err(error)) => tracing::warn!(%error, "cannot renew the Lease"),
                Err(_) => return anyhow!("leadership lost: the Lease could not be renewed for {deadline:?}"),
            }
        }
    }

    /// Lets the next manager start at once.
    pub async fn release(&self) {
        let release = async {
            let mut lease = self.api.get(&self.name).await?;
            let spec = lease.spec.get_or_insert_default();
            if spec.holder_identity.take_if(|holder| *holder == self.identity).is_some() {
                self.api.replace(&self.name, &PostParams::default(), &lease).await?;
            }
            Ok::<(), Error>(())
        };
        if let Err(error) = timeout(self.retry_period, release).await.unwrap_or_else(|late| Err(late.into())) {
            tracing::warn!(%error, "cannot release the Lease");
        }
    }

    /// Takes or renews the Lease, unless someone else's still runs. The resource version settles a race.
    async fn take(&mut self) -> Result<bool> {
        let began = Instant::now();
        let existing = self.api.get_opt(&self.name).await?;
        let mut spec = existing.as_ref().and_then(|lease| lease.spec.clone()).unwrap_or_default();
        let now = Some(MicroTime(Timestamp::now()));
        if spec.holder_identity.as_ref() != Some(&self.identity) {
            if self.is_held(&spec) {
                return Ok(false);
            }
            spec.acquire_time.clone_from(&now);
            spec.lease_transitions = Some(spec.lease_transitions.map_or(0, |count| count.saturating_add(1)));
        }
        spec.holder_identity = Some(self.identity.clone());
        spec.lease_duration_seconds = Some(self.lease_duration.as_secs_f32().ceil() as i32);
        spec.renew_time = now;
        match existing {
            Some(lease) => {
                self.api.replace(&self.name, &PostParams::default(), &Lease { spec: Some(spec), ..lease }).await?
            }
            None => {
                let metadata = ObjectMeta { name: Some(self.name.clone()), ..ObjectMeta::default() };
                self.api.create(&PostParams::default(), &Lease { metadata, spec: Some(spec) }).await?
            }
        };
        self.renewed = began;
        Ok(true)
    }

    fn is_held(&mut self, spec: &LeaseSpec) -> bool {
        self.observed.take_if(|(observed, _)| observed != spec);
        self.observed.get_or_insert_with(|| (spec.clone(), Instant::now()));
        self.left().is_some_and(|left| !left.is_zero())
    }

    /// For how much longer the Lease that was last read runs, if someone holds it.
    fn left(&self) -> Option<Duration> {
        let (spec, since) = self.observed.as_ref()?;
        spec.holder_identity.as_ref().filter(|holder| !holder.is_empty())?;
        let duration = spec.lease_duration_seconds.and_then(|seconds| seconds.try_into().ok()).map(Duration::from_secs);
        Some(duration.unwrap_or(self.lease_duration).saturating_sub(since.elapsed()))
    }
}
