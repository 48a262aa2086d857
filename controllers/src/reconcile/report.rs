//! Turns the end of a pass into conditions, an event and a requeue. Every exit path comes through here.

use std::time::Duration;

use capo_api::condition::{self, Condition, PAUSED, READY, Reason, Truth};
use capo_cloud::Instant;
use jiff::Timestamp;
use kube::runtime::events::EventType;
use serde::Deserialize;
use serde_json::{Value, json};

use super::object::Guard;
use super::pass::Pass;
use super::step::{Halt, Retry, Step};
use super::{Kind, Status};

/// Time for the watch to deliver a change.
pub const CATCH_UP: Duration = Duration::from_millis(100);
const MESSAGE_LIMIT: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Paused,
    Applied,
    Deleted,
}

/// Returns the result's label for the metrics, and when the next pass is due.
pub async fn report<K: Kind>(
    object: &K,
    pass: &Pass,
    status: K::Status,
    mut outcome: Step<Outcome>,
) -> (&'static str, Option<Duration>) {
    if outcome != Ok(Outcome::Deleted)
        && let Err(halt) = write(object, pass, status, &outcome).await
    {
        if halt.retry != Retry::Outdated {
            tracing::warn!("{}", halt.message);
        }
        outcome = Err(halt);
    }

    if !outcome.as_ref().is_err_and(|halt| halt.retry == Retry::Outdated) {
        let (metrics, deleting) = (&pass.context.metrics, object.meta().deletion_timestamp.is_some());
        let halted = outcome.as_ref().err().map(|halt| metrics.not_ready(&K::kind(&()), halt.reason, deleting));
        pass.memory.lock().halted = halted;
    }
    let (result, next) = schedule(pass, outcome);
    (result, next.map(|next| next.min(*pass.recheck.lock())))
}

fn schedule(pass: &Pass, outcome: Step<Outcome>) -> (&'static str, Option<Duration>) {
    let mut memory = pass.memory.lock();
    memory.watchers = std::mem::take(&mut pass.watchers.lock());
    let failures = std::mem::take(&mut memory.failures);
    let (first, longest) = match outcome.map_err(|halt| halt.retry) {
        Ok(Outcome::Applied) => return ("success", Some(jittered(pass.context.sync_period))),
        Ok(Outcome::Paused | Outcome::Deleted) => {
            memory.let_go();
            return ("success", None);
        }
        Err(Retry::Waiting(delay)) => return ("requeue_after", Some(delay)),
        Err(Retry::Outdated) => return ("requeue", Some(CATCH_UP)),
        Err(Retry::Throttled(pause)) => (pause, pause),
        Err(Retry::Passing) => (Duration::from_secs(1), Duration::from_secs(60)),
        Err(Retry::NeedsUser) => {
            memory.refused = Some(Instant::now());
            (Duration::from_secs(2), Duration::from_secs(60))
        }
    };
    memory.failures = failures.saturating_add(1);
    ("error", Some(jittered((first * 2u32.pow(failures.min(10))).min(longest))))
}

fn jittered(delay: Duration) -> Duration {
    delay.mul_f32(1.0 + fastrand::f32() / 5.0)
}

/// Writes only what has changed.
async fn write<K: Kind>(object: &K, pass: &Pass, mut status: K::Status, outcome: &Step<Outcome>) -> Step {
    if *outcome == Ok(Outcome::Applied) {
        pass.record.lock().tags = pass.tags.lock().clone();
    }
    if *outcome != Ok(Outcome::Paused) {
        pass.store_record(Guard::Record).await?;
    }
    if outcome.as_ref().is_err_and(|halt| halt.retry == Retry::Outdated) {
        return Ok(());
    }
    let mut stored = pass.object.lock().await;
    let before = condition::get(status.conditions(), READY).and_then(|ready| ready.reason.clone());
    let deleting = stored.meta.deletion_timestamp.is_some();
    let in_service = status.is_provisioned() && !deleting;
    for condition in conditions(outcome, &pass.parts.lock(), in_service) {
        condition::set(status.conditions(), condition, stored.generation, Timestamp::now());
    }
    if object.current_status() == Some(&status) {
        return Ok(());
    }
    let as_seen =
        |now: &Value| Option::<K::Status>::deserialize(now).is_ok_and(|now| now.as_ref() == object.current_status());
    pass.wrote(stored.set_status(json!(status), as_seen).await?.as_deref());
    match outcome {
        Err(halt) if !halt.is_waiting() && before != Some(halt.reason.to_string()) => {
            pass.event(EventType::Warning, halt.reason.to_string(), halt.message.clone());
        }
        Err(halt) if !halt.is_waiting() => tracing::warn!(reason = %halt.reason, "{}", halt.message),
        Err(halt) => tracing::debug!(reason = %halt.reason, "{}", halt.message),
        Ok(Outcome::Applied) if before != Some(Reason::Ready.to_string()) => tracing::info!("ready"),
        Ok(_) => {}
    }
    Ok(())
}

fn conditions(outcome: &Step<Outcome>, parts: &[(&'static str, Step)], in_service: bool) -> Vec<Condition> {
    if *outcome == Ok(Outcome::Paused) {
        return vec![Condition::new(PAUSED, Truth::True, Reason::Paused, "")];
    }
    let from = |kind: &str, halt: Option<&Halt>| match halt {
        None => Condition::new(kind, Truth::True, Reason::Ready, ""),
        Some(halt) => {
            // An outage of the cloud's API must not make health checks replace running machines.
            let unknown = in_service && halt.is_blind() && kind != condition::AUTHENTICATED;
            let message = &halt.message[..halt.message.floor_char_boundary(MESSAGE_LIMIT)];
            Condition::new(kind, if unknown { Truth::Unknown } else { Truth::False }, halt.reason, message)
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
        let ready = |reason, in_service| conditions(&Err(Halt::needs_user(reason, "")), &[], in_service)[0].status;
        assert_eq!(ready(Reason::OpenStackUnavailable, true), Truth::Unknown);
        assert_eq!(ready(Reason::OpenStackUnavailable, false), Truth::False);
        assert_eq!(ready(Reason::InstanceDeleted, true), Truth::False);
    }
}
