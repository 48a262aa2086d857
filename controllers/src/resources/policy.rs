//! A cluster's `lifecycle`, as a scope applies it.

use capo_api::condition::Reason;
use capo_api::lifecycle::{Policy, Type};

use super::{Action, Scope, Verb};
use crate::reconcile::{Halt, Step};

/// The type that an [`Action`]'s kind counts as. Only a cluster's own resources have one.
pub fn type_of(kind: &str, is_bastion: bool) -> Option<Type> {
    Some(match kind {
        "Network" => Type::Network,
        "Subnet" => Type::Subnet,
        "Router" | "RouterInterface" | "Routes" => Type::Router,
        "SecurityGroup" | "SecurityGroupRule" | "SecurityGroupRules" => Type::SecurityGroup,
        "KeyPair" => Type::KeyPair,
        "ServerGroup" => Type::ServerGroup,
        "FloatingIP" => Type::FloatingIp,
        "RecordSet" => Type::DnsRecord,
        _ if is_bastion => Type::Bastion,
        "LoadBalancer" | "Listener" | "Pool" | "Monitor" | "Port" => Type::LoadBalancer,
        _ => return None,
    })
}

fn skipped(message: String) -> Halt {
    Halt::waiting(Reason::NotManaged, message)
}

impl Scope<'_> {
    pub(super) fn type_of(&self, kind: &str) -> Option<Type> {
        type_of(kind, !self.prefix.is_empty())
    }

    pub(super) fn policy(&self, kind: &str) -> Policy {
        self.type_of(kind).map_or(Policy::Sync, |kind| self.lifecycle.policy(kind))
    }

    /// Done if the action may be sent.
    pub(super) fn permit(&self, action: &Action) -> Step {
        let policy = self.policy(action.kind);
        // The body of a create can hold user data.
        let body =
            action.request.body.as_ref().filter(|_| action.verb == Verb::Update || action.kind == "SecurityGroupRules");
        let message = || {
            format!(
                "spec.lifecycle: {policy:?} does not let us {action}{}",
                body.map(|body| format!(": {body}")).unwrap_or_default()
            )
        };
        match policy {
            Policy::Sync | Policy::WarnIfInsufficientAccess => Ok(()),
            Policy::Ignore => Err(skipped(message())),
            Policy::ExistsAndValidates => Err(Halt::needs_user(Reason::LifecycleViolation, message())),
            Policy::ExistsAndWarnIfChanges => {
                self.pass.warn_once("LifecycleDifference", message());
                Err(skipped(message()))
            }
        }
    }

    /// Turns a 403 into a warning, where the type's policy says so.
    pub(super) fn excuse(&self, kind: Option<Type>, halt: Halt) -> Halt {
        if !halt.is_forbidden || kind.is_none_or(|kind| self.lifecycle.policy(kind) != Policy::WarnIfInsufficientAccess)
        {
            return halt;
        }
        let message = halt.without_request_id().to_owned();
        self.pass.warn_once("InsufficientAccess", message.clone());
        skipped(message)
    }

    /// Runs a step that is about one type. `None` if the lifecycle leaves it, or a part of it, undone.
    pub async fn managed<T>(&self, kind: Type, step: impl Future<Output = Step<T>>) -> Step<Option<T>> {
        if self.lifecycle.policy(kind) == Policy::Ignore {
            return Ok(None);
        }
        unless_skipped(Box::pin(step).await.map_err(|halt| self.excuse(Some(kind), halt)))
    }
}

pub fn unless_skipped<T>(step: Step<T>) -> Step<Option<T>> {
    step.map(Some).or_else(|halt| if halt.reason == Reason::NotManaged { Ok(None) } else { Err(halt) })
}
