//! How a step ends: done, waiting or failed.

use std::fmt::{self, Display};
use std::time::Duration;

use capo_api::condition::Reason;
use capo_api::finding::{Finding, Findings};
use capo_cloud::{Action, Cause, Verb};

/// Time for the watch to deliver a change.
pub(crate) const CATCH_UP: Duration = Duration::from_millis(100);

/// The reason that the Kubernetes client gives to an error whose body is not the API server's.
const NOT_A_STATUS: &str = "Failed to parse error data";

pub type Step<T = ()> = Result<T, NotReady>;

/// Why a step is not done. It is shown as a condition's message.
#[derive(Clone, Debug, PartialEq)]
pub struct NotReady {
    pub reason: Reason,
    pub retry: Retry,
    /// Whether the cloud's policy refused it.
    pub is_forbidden: bool,
    /// Whether the cloud would not say how the resource is.
    pub(crate) is_unknown: bool,
    /// Each with the status and request id of the cloud's reply, if it comes from one.
    problems: Vec<(Finding, String)>,
}

/// From the mildest to the gravest.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Retry {
    /// Nothing is wrong. The longest duration stands for a wait that a wake-up ends.
    Waiting(Duration),
    /// The cloud has said when to come back.
    Throttled(Duration),
    Transient,
    NeedsUser,
    /// The object changed during the reconcile. There is nothing to report; start again.
    Outdated,
}

impl NotReady {
    fn new(retry: Retry, reason: Reason, problem: impl Into<Finding>) -> Self {
        Self { reason, retry, is_forbidden: false, is_unknown: false, problems: vec![(problem.into(), String::new())] }
    }

    /// For something that is watched.
    pub fn waiting(reason: Reason, problem: impl Into<Finding>) -> Self {
        Self::waiting_for(Duration::MAX, reason, problem)
    }

    pub fn waiting_for(delay: Duration, reason: Reason, problem: impl Into<Finding>) -> Self {
        Self::new(Retry::Waiting(delay), reason, problem)
    }

    pub fn needs_user(reason: Reason, problem: impl Into<Finding>) -> Self {
        Self::new(Retry::NeedsUser, reason, problem)
    }

    pub fn findings(reason: Reason, Findings(all): Findings) -> Self {
        let problems = all.into_iter().map(|finding| (finding, String::new())).collect();
        Self { reason, retry: Retry::NeedsUser, is_forbidden: false, is_unknown: false, problems }
    }

    /// `attempt` completes "cannot ...".
    pub fn cloud(attempt: impl Display, error: &capo_cloud::Error) -> Self {
        let (reason, retry) = match error.cause {
            Cause::Throttled(pause) => (Reason::OpenStackUnavailable, Retry::Throttled(pause)),
            Cause::Unreachable | Cause::NoAnswer | Cause::ServerError => {
                (Reason::OpenStackUnavailable, Retry::Transient)
            }
            Cause::Unauthorized => (Reason::OpenStackAuthenticationFailed, Retry::NeedsUser),
            Cause::Quota => (Reason::QuotaExceeded, Retry::NeedsUser),
            Cause::Conflict | Cause::NotFound => (Reason::OpenStackError, Retry::Transient),
            Cause::Unsupported | Cause::Refused => (Reason::OpenStackError, Retry::NeedsUser),
        };
        Self {
            reason,
            retry,
            is_forbidden: error.is_forbidden(),
            is_unknown: error.is_forbidden() || matches!(error.cause, Cause::NotFound | Cause::Unsupported),
            problems: vec![(format!("cannot {attempt}: {}", error.message).into(), error.reference())],
        }
    }

    pub fn action(action: &Action, error: &capo_cloud::Error) -> Self {
        let failure = Self::cloud(action, error);
        match (action.verb, error.cause) {
            (Verb::Delete, Cause::Conflict) => Self { reason: Reason::DeletionBlocked, ..failure },
            // A list has shown that it is missing.
            (Verb::Create, Cause::Refused) => Self { is_unknown: false, ..failure },
            _ => failure,
        }
    }

    pub fn kubernetes(attempt: impl Display, error: &kube::Error) -> Self {
        let cause = match error {
            // A workload's kubeconfig may lead to any server, so only Kubernetes' own words are passed on.
            kube::Error::Api(status) if status.reason == NOT_A_STATUS || status.message.is_empty() => {
                format!("HTTP {}", status.code)
            }
            kube::Error::SerdeError(_) => "the answer cannot be read".into(),
            kube::Error::Api(status) => status.message.clone(),
            other => other.to_string(),
        };
        Self::new(Retry::Transient, Reason::KubernetesError, format!("cannot {attempt}: {cause}"))
    }

    pub fn outdated() -> Self {
        Self::new(Retry::Outdated, Reason::KubernetesError, "the object changed")
    }

    /// The same failure, for a cause that may be over after `pause`.
    pub fn passing(self, pause: Duration) -> Self {
        Self { retry: Retry::Throttled(pause), ..self }
    }

    /// For a step about a spec that lies at `path` in the object.
    pub fn under(self, path: &str) -> Self {
        let problems = self.problems.into_iter().map(|(finding, reply)| (finding.under(path), reply)).collect();
        Self { problems, ..self }
    }

    /// The same outcome, in other words.
    pub fn with_message(self, message: String) -> Self {
        Self { problems: vec![(message.into(), String::new())], ..self }
    }

    pub fn to_findings(&self) -> Findings {
        let whole =
            |(it, reply): &(Finding, String)| Finding { problem: format!("{}{reply}", it.problem), ..it.clone() };
        Findings(self.problems.iter().map(whole).collect())
    }

    /// For a warning that is given once. The id would make each a new one.
    pub fn without_request_id(&self) -> String {
        Findings(self.problems.iter().map(|(finding, _)| finding.clone()).collect()).to_string()
    }

    /// How long it is sure to last.
    pub fn delay(&self) -> Duration {
        match self.retry {
            Retry::Waiting(delay) | Retry::Throttled(delay) => delay,
            Retry::Outdated => CATCH_UP,
            Retry::Transient | Retry::NeedsUser => Duration::MAX,
        }
    }

    pub fn is_waiting(&self) -> bool {
        matches!(self.retry, Retry::Waiting(_))
    }

    pub fn is_outdated(&self) -> bool {
        self.retry == Retry::Outdated
    }

    /// Whether this only means that we cannot see, and says nothing about the resources.
    pub fn leaves_state_unknown(&self) -> bool {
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
        first.is_unknown &= second.is_unknown || second.is_waiting() || second.leaves_state_unknown();
        if first.is_waiting() == second.is_waiting() {
            for problem in second.problems {
                if !first.problems.contains(&problem) {
                    first.problems.push(problem);
                }
            }
        }
        first
    }
}

impl Display for NotReady {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_findings().fmt(f)
    }
}

impl std::error::Error for NotReady {}

impl From<Findings> for NotReady {
    fn from(findings: Findings) -> Self {
        Self::findings(Reason::InvalidSpec, findings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_outranks_a_wait_and_failures_add_up() {
        let wait =
            |seconds| NotReady::waiting_for(Duration::from_secs(seconds), Reason::Deleting, format!("w{seconds}"));
        let fail = |text| NotReady::needs_user(Reason::InvalidSpec, text);
        assert_eq!(wait(1).and(fail("a")), fail("a"));
        assert_eq!(fail("a").and(fail("b")).and(fail("a")).to_string(), "a; b");
        let waits = wait(9).and(wait(1));
        assert_eq!((waits.retry, waits.to_string()), (wait(1).retry, "w9; w1".into()));
    }

    #[test]
    fn a_user_s_text_is_never_taken_for_a_field() {
        let named = NotReady::needs_user(Reason::InvalidSpec, Finding::error("spec.image", "is `a; spec.b: c`"));
        assert_eq!(named.under("spec.bastion.spec").to_string(), "spec.bastion.spec.image: is `a; spec.b: c`");
    }
}
