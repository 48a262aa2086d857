//! Turns the end of a reconcile into conditions, an event and a requeue. Every exit path comes through here.

use std::time::Duration;

use capo_api::condition::{self, Condition, PAUSED, READY, Reason, Truth};
use capo_api::kind::{Kind, Status};
use capo_cloud::Instant;
use kube::runtime::events::EventType;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::not_ready::{NotReady, Retry, Step};
use crate::own_object::Guard;
use crate::reconcile::Reconcile;

const MESSAGE_LIMIT: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Paused,
    Applied,
    Deleted,
}

/// Stores the outcome. If that fails, the failure takes its place.
pub async fn report<K: Kind>(
    object: &K,
    reconcile: &Reconcile,
    status: K::Status,
    outcome: Step<Outcome>,
) -> Step<Outcome> {
    reconcile.publish_creates();
    if outcome == Ok(Outcome::Deleted) {
        return outcome;
    }
    let written = write(object, reconcile, status, &outcome).await;
    if let Some(why) = written.as_ref().err().filter(|why| !why.is_outdated()) {
        tracing::warn!("{why}");
    }
    written.and(outcome)
}

/// Returns the result's label for the metrics, and when the next reconcile is due. No wait is longer than `fallback`.
pub fn schedule(reconcile: &Reconcile, outcome: Step<Outcome>, fallback: Duration) -> (&'static str, Option<Duration>) {
    let (mut memory, asked) = (reconcile.memory.lock(), *reconcile.requeue.lock());
    memory.watchers = std::mem::take(&mut reconcile.watchers.lock());
    let (failures, after) = (std::mem::take(&mut memory.failures), |delay: Duration| Some(delay.min(asked)));
    if !outcome.as_ref().is_err_and(NotReady::is_outdated) {
        memory.outdated = 0;
    }
    let (first, longest) = match outcome.map_err(|why| why.retry) {
        Ok(Outcome::Applied) => return ("success", after(jittered(reconcile.context.sync_period))),
        Ok(Outcome::Paused | Outcome::Deleted) => {
            memory.let_go();
            return ("success", None);
        }
        Err(Retry::Waiting(delay)) => return ("requeue_after", after(delay.min(fallback))),
        Err(Retry::Outdated) => return ("requeue", after(memory.catch_up())),
        Err(Retry::Throttled(pause)) => (pause, pause),
        // With its jitter, that is one poll of the cloud.
        Err(Retry::Transient) => (Duration::from_secs(1), Duration::from_secs(25)),
        Err(Retry::NeedsUser) => {
            memory.refused = Some(Instant::now());
            (Duration::from_secs(2), Duration::from_secs(60))
        }
    };
    memory.failures = failures.saturating_add(1);
    ("error", after(jittered((first * 2u32.pow(failures.min(10))).min(longest))))
}

fn jittered(delay: Duration) -> Duration {
    delay.mul_f32(1.0 + fastrand::f32() / 5.0)
}

/// Writes only what has changed.
async fn write<K: Kind>(object: &K, reconcile: &Reconcile, status: K::Status, outcome: &Step<Outcome>) -> Step {
    if *outcome == Ok(Outcome::Applied) {
        reconcile.record.drop_other_tags();
    }
    if *outcome != Ok(Outcome::Paused)
        && let Err(why) = reconcile.store_record(Guard::Record).await
    {
        // The status tells of nothing that is not on record, but it does tell of this.
        let before = object.current_status().cloned().unwrap_or_default();
        _ = write_status(object, reconcile, before, &Err(why.clone())).await;
        return Err(why);
    }
    write_status(object, reconcile, status, outcome).await
}

async fn write_status<K: Kind>(
    object: &K,
    reconcile: &Reconcile,
    mut status: K::Status,
    outcome: &Step<Outcome>,
) -> Step {
    if outcome.as_ref().is_err_and(NotReady::is_outdated) {
        return Ok(());
    }
    let mut stored = reconcile.object.lock().await;
    let before = condition::get(status.conditions(), READY).and_then(|ready| ready.reason.clone());
    let deleting = stored.meta.deletion_timestamp.is_some();
    let in_service = status.is_provisioned() && !deleting;
    for condition in conditions(outcome, &reconcile.parts.lock(), in_service) {
        condition::set(status.conditions_mut(), condition, stored.generation, reconcile.now());
    }
    status.summarize();
    if object.current_status() == Some(&status) {
        return Ok(());
    }
    let as_seen =
        |now: &Value| Option::<K::Status>::deserialize(now).is_ok_and(|now| now.as_ref() == object.current_status());
    reconcile.wrote(stored.set_status(json!(status), as_seen).await?.as_deref());
    match outcome {
        Err(why) if !why.is_waiting() && before != Some(why.reason.to_string()) => {
            reconcile.event(EventType::Warning, why.reason.to_string(), why.to_string());
        }
        Err(why) if !why.is_waiting() => tracing::warn!(reason = %why.reason, "{why}"),
        Err(why) => tracing::debug!(reason = %why.reason, "{why}"),
        Ok(Outcome::Applied) if before != Some(Reason::Ready.to_string()) => tracing::info!("ready"),
        Ok(_) => {}
    }
    Ok(())
}

fn conditions(outcome: &Step<Outcome>, parts: &[(&'static str, Step)], in_service: bool) -> Vec<Condition> {
    if *outcome == Ok(Outcome::Paused) {
        return vec![Condition::new(PAUSED, Truth::True, Reason::Paused, "")];
    }
    let from = |kind: &str, why: Option<&NotReady>| match why {
        None => Condition::new(kind, Truth::True, Reason::Ready, ""),
        Some(why) => {
            // An outage of the cloud's API must not make health checks replace running machines.
            let unknown =
                in_service && (why.is_unknown || why.leaves_state_unknown()) && kind != condition::AUTHENTICATED;
            let message = why.to_string();
            let message = &message[..message.floor_char_boundary(MESSAGE_LIMIT)];
            Condition::new(kind, if unknown { Truth::Unknown } else { Truth::False }, why.reason, message)
        }
    };
    let mut all =
        vec![from(READY, outcome.as_ref().err()), Condition::new(PAUSED, Truth::False, Reason::NotPaused, "")];
    all.extend(parts.iter().map(|(kind, step)| from(kind, step.as_ref().err())));
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unreachable_cloud_makes_a_running_object_unknown_not_false() {
        let ready = |reason, in_service| conditions(&Err(NotReady::needs_user(reason, "")), &[], in_service)[0].status;
        assert_eq!(ready(Reason::OpenStackUnavailable, true), Truth::Unknown);
        assert_eq!(ready(Reason::OpenStackUnavailable, false), Truth::False);
        assert_eq!(ready(Reason::InstanceDeleted, true), Truth::False);
    }
}
