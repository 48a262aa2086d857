//! Brings back a load balancer that is in ERROR: by a failover, or else by a new one on the same address.

use std::time::Duration;

use capo_api::capi::REMOTE_CONNECTION_PROBE;
use capo_api::condition::{Reason, Truth};
use capo_api::lifecycle::{Policy, Type};
use capo_cloud::octavia::LoadBalancer;
use capo_resources::{Slot, listener, load_balancer};
use capo_runtime::{Entry, EventType, NotReady, Step, Timer, may_replace};

use super::Balancer;

/// Of one that has never served in all, and of one that has in an hour.
const REPLACEMENTS: usize = 3;
const HOUR: Duration = Duration::from_secs(3600);
/// Octavia or an operator may be at work on it.
const SHOWN: Timer = Timer::new("load balancer in error", Duration::from_secs(30));
const REBUILD: &str = "rebuild";

fn failed(seen: &LoadBalancer, more: impl std::fmt::Display) -> NotReady {
    let message = format!("LoadBalancer {} ({}) is in ERROR{more}", seen.name, seen.id);
    NotReady::needs_user(Reason::LoadBalancerError, message)
}

impl Balancer<'_, '_> {
    pub(super) fn address_to_keep(&self) -> Option<String> {
        self.cluster.state.mending.get(&self.slot().name)
    }

    fn trial_slot(&self) -> Slot {
        self.cluster.slot(format!("{}-trial", self.slot().name), None)
    }

    /// Done unless it has failed, or is on its way back.
    pub(super) async fn mend(&self, seen: &LoadBalancer) -> Step {
        let cluster = self.cluster;
        let is_published = cluster.in_service() || cluster.spec.endpoint_host().is_some();
        match seen.provisioning_status.as_str() {
            "ERROR" if !is_published => self.replace_unpublished(seen).await,
            "ERROR" if cluster.spec.policy(Type::LoadBalancer) == Policy::Sync => Err(match self.attempt(seen).await {
                Ok(()) => NotReady::waiting(
                    Reason::WaitingForLoadBalancer,
                    format!("LoadBalancer {} is being mended", seen.name),
                ),
                Err(why) => why,
            }),
            _ if self.address_to_keep().is_none() => Ok(()),
            _ => {
                load_balancer::require_active(cluster.scope, seen)?;
                cluster.scope.reconcile.ignore_waiting(self.end_mending().await)
            }
        }
    }

    pub(super) async fn end_mending(&self) -> Step {
        let (scope, slot) = (self.cluster.scope, self.trial_slot());
        if let Some(trial) = scope.find::<LoadBalancer>(&slot).await? {
            scope.delete(&*trial).await?;
        }
        scope.note::<LoadBalancer>(&slot.name, Entry::Absent);
        self.cluster.state.mending.remove(&self.slot().name);
        Ok(())
    }

    /// Deletes one that failed to build, so that the next reconcile makes another.
    async fn replace_unpublished(&self, seen: &LoadBalancer) -> Step {
        let (scope, earlier) = (self.cluster.scope, &self.cluster.state.failed_load_balancers);
        if earlier.all().len() >= REPLACEMENTS && !earlier.contains(&seen.id) {
            return Err(failed(
                seen,
                format_args!(", as were the {REPLACEMENTS} before it; delete it to try once more"),
            ));
        }
        if may_replace(scope.reconcile, &seen.id) {
            earlier.insert(&seen.id);
            scope.delete(seen).await?;
        }
        Ok(())
    }

    fn key(&self, what: &str, id: &str) -> String {
        format!("{}/{what}/{id}", self.slot().name)
    }

    /// Takes the next step.
    async fn attempt(&self, seen: &LoadBalancer) -> Step {
        let (scope, state, reconcile) = (self.cluster.scope, &self.cluster.state, self.cluster.scope.reconcile);
        if !SHOWN.has_expired(reconcile, &seen.id) {
            reconcile.requeue_after(SHOWN.left(reconcile, &seen.id));
            return Err(failed(seen, ", and is about to be mended"));
        }
        state
            .mends
            .all()
            .iter()
            .filter(|(_, at)| *at <= reconcile.now() - HOUR)
            .for_each(|(key, _)| state.mends.remove(key));
        if self.address_to_keep().is_none() && !seen.vip_address.is_empty() {
            state.mending.insert(&self.slot().name, &seen.vip_address);
        }
        let failover = self.key("failover", &seen.id);
        if state.mends.get(&failover).is_none() {
            state.mends.insert(&failover, &reconcile.now());
            match load_balancer::fail_over(scope, seen).await {
                Err(why) if why.leaves_state_unknown() || why.is_outdated() => {
                    state.mends.remove(&failover);
                    return Err(why);
                }
                Err(why) => reconcile.event(EventType::Warning, "FailoverRefused".into(), why.to_string()),
                Ok(()) => {
                    SHOWN.reset(reconcile, &seen.id);
                    return Ok(());
                }
            }
        }
        if let Some(other) = listener::of_others(scope, seen).await?.first() {
            let problem = "is not this cluster's; ask the cloud's operator for a failover, or delete the load balancer";
            return Err(failed(seen, format_args!(". A rebuild would delete the listener {other}, which {problem}")));
        }
        self.require_attempts_left(seen)?;
        // One in ERROR often still serves, and must not make way for one that cannot be built.
        if self.cluster.owner.verdict(REMOTE_CONNECTION_PROBE) == Some(Truth::True) {
            self.require_trial(seen).await?;
        }
        self.discard(seen).await
    }

    fn require_attempts_left(&self, seen: &LoadBalancer) -> Step {
        let (all, own, any) = (self.cluster.state.mends.all(), self.key(REBUILD, &seen.id), self.key(REBUILD, ""));
        let times =
            Vec::from_iter(all.iter().filter(|(key, _)| key.starts_with(&any) && *key != own).map(|(_, at)| *at));
        match times.iter().min().filter(|_| times.len() >= REPLACEMENTS) {
            Some(first) => {
                let next = (*first + HOUR).strftime("%H:%M UTC");
                Err(failed(seen, format_args!(" after {REPLACEMENTS} rebuilds in an hour; the next is at {next}")))
            }
            None => Ok(()),
        }
    }

    async fn discard(&self, seen: &LoadBalancer) -> Step {
        let reconcile = self.cluster.scope.reconcile;
        self.cluster.state.mends.insert(&self.key(REBUILD, &seen.id), &reconcile.now());
        let note = format!("LoadBalancer {} ({}) is in ERROR, and is built again", seen.name, seen.id);
        reconcile.warn_once("LoadBalancerRebuilt", note);
        self.cluster.scope.delete(seen).await
    }

    /// Done when Octavia has shown that it can build one.
    async fn require_trial(&self, seen: &LoadBalancer) -> Step {
        let (scope, slot) = (self.cluster.scope, self.trial_slot());
        let trial = match scope.find::<LoadBalancer>(&slot).await? {
            Some(trial) => Ok(trial),
            None => self.create_trial(slot).await,
        };
        let built = async {
            let trial = trial?;
            scope.watch(&*trial);
            if trial.provisioning_status == "ERROR" {
                self.discard(&trial).await?;
            }
            load_balancer::require_active(scope, &trial)
        };
        built.await.map_err(|why| {
            let message = failed(
                seen,
                format_args!(". The API still answers, so it stays until Octavia has built another: {why}"),
            );
            why.with_message(message.to_string())
        })
    }
}
