//! What to do for an unhealthy machine. No I/O.

use std::collections::BTreeSet;

use capo_api::condition::Reason;
use capo_api::remediation::{RemediationSpec, Remedy, Repair};
use capo_cloud::nova::Server;
use capo_runtime::{NotReady, Step};
use jiff::Timestamp;
use serde_json::{Value, json};

pub struct Case<'a> {
    pub spec: &'a RemediationSpec,
    pub requested: Timestamp,
    pub last_restart: Option<&'a Repair>,
    pub peers: Peers,
    /// Cluster API cannot reach the cluster, so the request may be out of date.
    pub is_unreachable: bool,
    /// Whether a controller would make another Machine.
    pub has_replacer: bool,
    pub now: Timestamp,
}

#[derive(Default)]
pub struct Peers {
    pub under_repair: BTreeSet<String>,
    /// `None` if no quorum is at stake.
    pub control_plane: Option<ControlPlane>,
    /// Whether the machine was to start the cluster, and never did.
    pub is_first: bool,
}

pub struct ControlPlane {
    pub size: usize,
    /// How many of the others are healthy.
    pub sound: usize,
}

pub struct Decision {
    pub remedy: Remedy,
    pub cause: String,
    /// The body of Nova's action, for a restart.
    pub call: Option<Value>,
}

pub fn held(why: &str) -> NotReady {
    NotReady::waiting(Reason::RepairHeld, format!("nothing is done: {why}"))
}

pub fn waiting_for_health(restart: &Repair, spec: &RemediationSpec) -> NotReady {
    let (Repair { action, time, .. }, seconds) = (restart, spec.timeout().as_secs());
    NotReady::waiting(Reason::Restarted, format!("{action:?} at {time}; the machine has {seconds} s to become healthy"))
}

fn replace(cause: impl Into<String>) -> Decision {
    Decision { remedy: Remedy::Replace, cause: cause.into(), call: None }
}

impl Case<'_> {
    /// Done if this request's restart has had its time, and few enough others are under repair.
    pub fn require_turn(&self) -> Step {
        let is_working = |it: &&Repair| it.refusal.is_none() && self.now.duration_since(it.time) < self.spec.timeout();
        if let Some(restart) = self.last_restart.filter(|it| self.requested <= it.time).filter(is_working) {
            return Err(waiting_for_health(restart, self.spec));
        }
        let busy: Vec<&str> = self.peers.under_repair.iter().map(String::as_str).collect();
        if i32::try_from(busy.len()).is_ok_and(|count| count < self.spec.max_concurrent.unwrap_or(1)) {
            return Ok(());
        }
        Err(held(&format!("maxConcurrent is reached by the repair of {}", busy.join(", "))))
    }

    pub fn decide(&self, server: Option<&Server>) -> Step<Decision> {
        let decision = self.choose(server)?;
        // Starting what is off takes nothing away, and may bring a lost quorum back.
        if decision.remedy == Remedy::Start {
            return Ok(decision);
        }
        if self.is_unreachable && !self.peers.is_first {
            return Err(held("Cluster API cannot reach the cluster, so the machine may be healthy by now"));
        }
        if let Some(ControlPlane { size, sound }) = self.peers.control_plane
            && sound <= size / 2
        {
            let quorum = size / 2 + 1;
            return Err(held(&format!("the quorum is {quorum} of {size}, and {sound} of the others are healthy")));
        }
        if decision.remedy == Remedy::Replace && !self.has_replacer {
            return Err(held(&format!("{}, but no controller would replace the Machine", decision.cause)));
        }
        Ok(decision)
    }

    fn choose(&self, server: Option<&Server>) -> Step<Decision> {
        let Some(server) = server else { return Ok(replace("it has no server")) };
        let state = format!("its server is {}", server.task_state.as_ref().unwrap_or(&server.status));
        // Nova cannot see the host, or someone is at work on the server.
        if ["UNKNOWN", "RESCUE", "VERIFY_RESIZE"].contains(&server.status.as_str()) {
            return Err(held(&state));
        }
        if let Some(restart) = self.last_restart {
            let Repair { action, time, .. } = restart;
            if self.requested <= *time {
                let outcome =
                    restart.refusal.as_ref().map_or("did not help".into(), |words| format!("failed: {words}"));
                return Ok(replace(format!("{action:?} at {time} {outcome}")));
            }
            if self.requested.duration_since(*time) < self.spec.recurrence() {
                return Ok(replace(format!("it failed again after {action:?} at {time}")));
            }
        }
        let reboot = |hard| (Remedy::Reboot, json!({"reboot": {"type": if hard { "HARD" } else { "SOFT" }}}));
        let (remedy, call) = match (server.status.as_str(), &server.task_state) {
            ("ACTIVE", None) => reboot(self.spec.hard_reboot == Some(true)),
            ("ERROR", None) => reboot(true),
            ("SHUTOFF", None) => (Remedy::Start, json!({"os-start": null})),
            ("PAUSED", None) => (Remedy::Start, json!({"unpause": null})),
            ("SUSPENDED", None) => (Remedy::Start, json!({"resume": null})),
            ("SHELVED" | "SHELVED_OFFLOADED", None) => (Remedy::Start, json!({"unshelve": null})),
            ("SOFT_DELETED", _) => return Ok(replace(state)),
            _ if self.now.duration_since(self.requested) < self.spec.timeout() => return Err(held(&state)),
            _ => return Ok(replace(format!("{state} for too long"))),
        };
        Ok(Decision { remedy, cause: format!("it failed its health check, and {state}"), call: Some(call) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    /// The remedy or the reason to wait, for a request made at 10,000 s and looked at 100 s later.
    fn outcome(status: &str, restarted: Option<i64>, edit: impl FnOnce(&mut Case<'_>)) -> String {
        let restart = restarted.map(|second| Repair {
            machine: "m".into(),
            action: Remedy::Reboot,
            time: at(second),
            cause: String::new(),
            refusal: None,
        });
        let spec = RemediationSpec { timeout_seconds: Some(60), ..Default::default() };
        let mut case = Case {
            spec: &spec,
            requested: at(10_000),
            last_restart: restart.as_ref(),
            peers: Peers::default(),
            is_unreachable: false,
            has_replacer: true,
            now: at(10_100),
        };
        edit(&mut case);
        let server = Server { status: status.into(), ..Default::default() };
        let decided = case.require_turn().and_then(|()| case.decide(Some(&server).filter(|_| !status.is_empty())));
        decided.map_or_else(|why| why.reason.to_string(), |decision| format!("{:?}", decision.remedy))
    }

    #[test]
    fn a_restart_comes_first_and_a_replacement_if_it_fails_or_does_not_last() {
        for (status, restarted, expected) in [
            ("ACTIVE", None, "Reboot"),
            ("SHUTOFF", None, "Start"),
            ("", None, "Replace"),
            ("ACTIVE", Some(10_090), "Restarted"),
            ("ACTIVE", Some(10_010), "Replace"),
            ("SHUTOFF", Some(9_000), "Replace"),
            ("ACTIVE", Some(1_000), "Reboot"),
            ("UNKNOWN", Some(10_010), "RepairHeld"),
            ("RESCUE", None, "RepairHeld"),
            ("MIGRATING", None, "Replace"),
        ] {
            assert_eq!(outcome(status, restarted, |_| ()), expected, "{status} {restarted:?}");
        }
        assert_eq!(outcome("MIGRATING", None, |case| case.now = at(10_030)), "RepairHeld");
    }

    #[test]
    fn only_a_start_may_go_ahead_without_a_quorum_of_others() {
        for (size, sound, allowed) in
            [(1, 0, false), (2, 1, false), (3, 1, false), (3, 2, true), (4, 2, false), (5, 3, true)]
        {
            let of =
                |status| outcome(status, None, |case| case.peers.control_plane = Some(ControlPlane { size, sound }));
            let expected = if allowed { ["Reboot", "Replace", "Start"] } else { ["RepairHeld", "RepairHeld", "Start"] };
            assert_eq!(["ACTIVE", "", "SHUTOFF"].map(of), expected, "{sound} of {size}");
        }
    }

    #[test]
    fn a_full_cap_an_unseen_cluster_and_a_lone_machine_hold_it_back() {
        assert_eq!(outcome("SHUTOFF", None, |case| _ = case.peers.under_repair.insert("n".into())), "RepairHeld");
        assert_eq!(outcome("ACTIVE", None, |case| case.is_unreachable = true), "RepairHeld");
        assert_eq!(outcome("", None, |case| case.has_replacer = false), "RepairHeld");
    }
}
