//! How a step ends: done, waiting or failed.

use std::fmt::Display;
use std::time::Duration;

use capo_api::condition::Reason;
use capo_api::validate::Findings;
use capo_cloud::Cause;

/// Most waits end with a wake-up. This is the net under those.
const WAIT: Duration = Duration::from_secs(120);

pub type Step<T = ()> = Result<T, Halt>;

/// Why a step is not done.
#[derive(Clone, Debug, PartialEq)]
pub struct Halt {
    pub reason: Reason,
    pub message: String,
    pub retry: Retry,
    /// Whether the cloud's policy refused it.
    pub is_forbidden: bool,
}

/// From the mildest to the gravest.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Retry {
    /// Nothing is wrong.
    Waiting(Duration),
    /// The cloud has said when to come back.
    Throttled(Duration),
    Passing,
    NeedsUser,
    /// The object changed during the pass. There is nothing to report; start again.
    Outdated,
}

impl Halt {
    pub fn waiting(reason: Reason, message: impl Into<String>) -> Self {
        Self::waiting_for(WAIT, reason, message)
    }

    pub fn waiting_for(delay: Duration, reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), retry: Retry::Waiting(delay), is_forbidden: false }
    }

    pub fn needs_user(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), retry: Retry::NeedsUser, is_forbidden: false }
    }

    /// `attempt` completes "cannot ...".
    pub fn cloud(attempt: impl Display, error: &capo_cloud::Error) -> Self {
        let (reason, retry) = match error.cause {
            Cause::Throttled(pause) => (Reason::OpenStackUnavailable, Retry::Throttled(pause)),
            Cause::Unreachable | Cause::NoAnswer | Cause::ServerError => (Reason::OpenStackUnavailable, Retry::Passing),
            Cause::Unauthorized => (Reason::OpenStackAuthenticationFailed, Retry::NeedsUser),
            Cause::Quota => (Reason::QuotaExceeded, Retry::NeedsUser),
            Cause::Conflict | Cause::NotFound => (Reason::OpenStackError, Retry::Passing),
            Cause::Unsupported | Cause::Refused => (Reason::OpenStackError, Retry::NeedsUser),
        };
        Self {
            reason,
            message: format!("cannot {attempt}: {error}"),
            retry,
            is_forbidden: error.cause == Cause::Refused && error.status == Some(403),
        }
    }

    pub fn kubernetes(attempt: impl Display, error: &kube::Error) -> Self {
        let cause = match error {
            kube::Error::Api(status) => status.message.clone(),
            other => other.to_string(),
        };
        Self {
            retry: Retry::Passing,
            ..Self::needs_user(Reason::KubernetesError, format!("cannot {attempt}: {cause}"))
        }
    }

    pub fn outdated() -> Self {
        Self { retry: Retry::Outdated, ..Self::needs_user(Reason::KubernetesError, "the object changed") }
    }

    /// How long it is sure to last.
    pub fn delay(&self) -> Duration {
        match self.retry {
            Retry::Waiting(delay) | Retry::Throttled(delay) => delay,
            Retry::Outdated => super::report::CATCH_UP,
            Retry::Passing | Retry::NeedsUser => WAIT,
        }
    }

    /// For a warning that is given once. The id would make each a new one.
    pub fn without_request_id(&self) -> &str {
        self.message.split(" (HTTP ").next().unwrap_or_default()
    }

    pub fn is_waiting(&self) -> bool {
        matches!(self.retry, Retry::Waiting(_))
    }

    /// Whether this only means that we cannot see, and says nothing about the resources.
    pub fn is_blind(&self) -> bool {
        use Reason::{KubernetesError, OpenStackAuthenticationFailed, OpenStackUnavailable};
        matches!(self.reason, OpenStackUnavailable | OpenStackAuthenticationFailed | KubernetesError)
    }

    /// The graver of the two. Two failures, or two waits, keep both messages.
    pub fn and(self, other: Self) -> Self {
        let (mut first, second) = match (self.retry, other.retry) {
            (Retry::Waiting(ours), Retry::Waiting(theirs)) => {
                (Self { retry: Retry::Waiting(ours.min(theirs)), ..self }, other)
            }
            (ours, theirs) if ours >= theirs => (self, other),
            _ => (other, self),
        };
        first.is_forbidden &= second.is_forbidden;
        if first.is_waiting() == second.is_waiting() && !first.message.contains(&second.message) {
            first.message = format!("{}; {}", first.message, second.message);
        }
        first
    }
}

impl From<Findings> for Halt {
    fn from(findings: Findings) -> Self {
        Self::needs_user(Reason::InvalidSpec, findings.to_string())
    }
}

/// For a step that need only be under way.
pub fn begun(step: Step) -> Step {
    step.or_else(|halt| if halt.is_waiting() { Ok(()) } else { Err(halt) })
}

/// Both values, or what halted either.
pub fn both<A, B>(a: Step<A>, b: Step<B>) -> Step<(A, B)> {
    match (a, b) {
        (Ok(a), Ok(b)) => Ok((a, b)),
        (Err(a), Err(b)) => Err(a.and(b)),
        (Err(halt), _) | (_, Err(halt)) => Err(halt),
    }
}

/// Runs two steps side by side. Unlike `try_join`, a halt in one never drops a write that the other has in flight.
pub async fn all<A, B>(a: impl Future<Output = Step<A>>, b: impl Future<Output = Step<B>>) -> Step<(A, B)> {
    let (a, b) = tokio::join!(Box::pin(a), Box::pin(b));
    both(a, b)
}

/// Runs `next` after `first`, and also if the cloud's policy forbids `first`: waiting would not change that.
pub async fn then(first: impl Future<Output = Step>, next: impl Future<Output = Step>) -> Step {
    match Box::pin(first).await {
        Err(halt) if !halt.is_forbidden => Err(halt),
        first => both(first, Box::pin(next).await).map(drop),
    }
}

/// As [`all`], for any number of steps of one type.
pub fn each<T>(steps: impl IntoIterator<Item = impl Future<Output = Step<T>>>) -> impl Future<Output = Step<Vec<T>>> {
    let steps = futures::future::join_all(steps);
    async {
        let mut values = Ok(Vec::new());
        for step in steps.await {
            values = both(values, step).map(|(mut values, value)| {
                values.push(value);
                values
            });
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_outranks_a_wait_and_failures_add_up() {
        let wait = |seconds| Halt::waiting_for(Duration::from_secs(seconds), Reason::Deleting, format!("w{seconds}"));
        let fail = |text| Halt::needs_user(Reason::InvalidSpec, text);
        assert_eq!(wait(1).and(fail("a")), fail("a"));
        assert_eq!(fail("a").and(fail("b")).and(fail("a")), fail("a; b"));
        assert_eq!(wait(9).and(wait(1)), Halt { message: "w9; w1".into(), ..wait(1) });
    }
}
