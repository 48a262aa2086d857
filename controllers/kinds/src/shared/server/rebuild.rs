//! A server that is in ERROR. One that never ran is built again, but only so often in an hour.

use std::time::Duration;

use capo_api::condition::Reason;
use capo_cloud::nova::Server;
use capo_resources::Scope;
use capo_runtime::record::Field;
use capo_runtime::{EventType, NotReady, Step, Timer, may_replace};
use jiff::Timestamp;

use super::group;
use super::instance::Instance;

const HOUR: i64 = 3600;
/// In an hour, beside one for each choice.
const MOST_REBUILDS: usize = 5;
const NOTED: Timer = Timer::new("no host", Duration::MAX);

/// Their times, in seconds. They are on record, so that a manager that keeps restarting is bound too.
pub fn history(scope: &Scope<'_>) -> Field {
    scope.reconcile.record.field(&scope.part().key("rebuild"), "times")
}

pub async fn report(scope: &Scope<'_>, instance: &Instance<'_>, server: &Server, never_ran: bool) -> Step {
    let fault = server.fault.as_ref().and_then(|fault| fault.message.as_deref()).unwrap_or("no fault given");
    let has_no_host = fault.contains("No valid host") || fault.contains("Exhausted all hosts");
    let mut message =
        format!("Server {} ({}) is in ERROR: {}", server.name, server.id, fault.trim().trim_end_matches('.'));
    if never_ran {
        message += &rebuild(scope, instance, server, has_no_host).await?;
    }
    let shortage = if has_no_host { group::shortage(scope, instance, server).await } else { None };
    Err(match shortage {
        Some(shortage) => NotReady::needs_user(Reason::NotEnoughHosts, format!("{shortage}. {message}")),
        None if fault.to_lowercase().contains("quota") => NotReady::needs_user(Reason::QuotaExceeded, message),
        None => NotReady::needs_user(Reason::InstanceStateError, message),
    })
}

/// Waiting while it falls back. Otherwise the fault is on show for a while, with these words on what comes next.
async fn rebuild(scope: &Scope<'_>, instance: &Instance<'_>, server: &Server, has_no_host: bool) -> Step<String> {
    let (reconcile, tried, choices) = (scope.reconcile, instance.choice(scope), instance.choices().len());
    if has_no_host && NOTED.is_due(reconcile, &server.id) {
        instance.note_exhausted(scope, &tried);
    }
    let (now, stored) = (reconcile.now().as_second(), history(scope).get().unwrap_or_default());
    let times = stored.split(',').filter_map(|text| text.parse().ok());
    let mut times: Vec<i64> = times.filter(|time| (now - HOUR + 1..=now).contains(time)).collect();
    let summary = match times.len() {
        0 => String::new(),
        count => format!("; rebuilds in the last hour: {count}"),
    };
    if let Some(first) = times.first().filter(|_| times.len() >= MOST_REBUILDS + choices && !server.is_deleting()) {
        let time = Timestamp::from_second(first + HOUR).unwrap_or_default();
        return Ok(format!("{summary}, which is the limit, so the next is at {time}"));
    }
    let next = instance.best_choice(scope);
    let falls_back = has_no_host && next.rank != tried.rank && instance.exhausted_since(scope, &next).is_none();
    let note = format!("Nova has no host for {tried}, so {next} is tried");
    if !server.is_deleting() && (falls_back || may_replace(reconcile, &server.id)) {
        times.push(now);
        history(scope).set(&times.iter().map(i64::to_string).collect::<Vec<_>>().join(","));
        scope.reconcile.ignore_waiting(scope.delete(server).await)?;
        // It may be gone at once, and then nothing is left to wake us.
        reconcile.requeue_after(Duration::from_secs(2));
        if falls_back {
            reconcile.event(EventType::Warning, "Fallback".into(), note.clone());
        }
    }
    match (falls_back, choices) {
        (true, _) => Err(NotReady::waiting(Reason::InstanceNotReady, note)),
        (_, 1) => Ok(format!("; it will be built again{summary}")),
        _ => Ok(format!("; it had {tried}, and will be built again{summary}")),
    }
}
