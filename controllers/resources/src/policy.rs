//! A cluster's `lifecycle`, as a scope applies it.

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::lifecycle::{Policy, Type};
use capo_cloud::{Action, ResourceKind, Verb};
use capo_runtime::{NotReady, Step};

use crate::scope::{Part, Scope};

/// The type that an action counts as. Only a cluster's own resources have one.
fn type_of(kind: ResourceKind, part: Part) -> Option<Type> {
    use ResourceKind::*;
    Some(match kind {
        Network => Type::Network,
        Subnet => Type::Subnet,
        Router | RouterInterface | Routes => Type::Router,
        SecurityGroup | SecurityGroupRule | SecurityGroupRules => Type::SecurityGroup,
        KeyPair => Type::KeyPair,
        ServerGroup => Type::ServerGroup,
        FloatingIP => Type::FloatingIp,
        RecordSet => Type::DnsRecord,
        _ if part == Part::Bastion => Type::Bastion,
        LoadBalancer | Listener | Pool | Monitor | Port => Type::LoadBalancer,
        _ => return None,
    })
}

fn skipped(message: impl Into<Finding>) -> NotReady {
    NotReady::waiting(Reason::NotManaged, message)
}

impl Scope<'_> {
    pub(crate) fn type_of(&self, kind: ResourceKind) -> Option<Type> {
        type_of(kind, self.part)
    }

    pub(crate) fn policy(&self, kind: ResourceKind) -> Policy {
        self.type_of(kind).map_or(Policy::Sync, |kind| self.lifecycle.policy(kind))
    }

    /// Done if the action may be sent.
    pub(crate) fn permit(&self, action: &Action) -> Step {
        let policy = self.policy(action.kind);
        // The body of a create can hold user data.
        let body = action
            .request
            .body
            .as_ref()
            .filter(|_| action.verb == Verb::Update || action.kind == ResourceKind::SecurityGroupRules);
        let message = || {
            Finding::error(
                "spec.lifecycle",
                format!(
                    "{policy:?} does not let us {action}{}",
                    body.map(|body| format!(": {body}")).unwrap_or_default()
                ),
            )
        };
        match policy {
            Policy::Sync | Policy::WarnIfInsufficientAccess => Ok(()),
            Policy::Ignore => Err(skipped(message())),
            Policy::ExistsAndValidates => Err(NotReady::needs_user(Reason::LifecycleViolation, message())),
            Policy::ExistsAndWarnIfChanges => {
                self.reconcile.warn_once("LifecycleDifference", message());
                Err(skipped(message()))
            }
        }
    }

    /// Turns a 403 into a warning, where the type's policy says so.
    pub(crate) fn excuse(&self, kind: Option<Type>, why: NotReady) -> NotReady {
        if !why.is_forbidden || kind.is_none_or(|kind| self.lifecycle.policy(kind) != Policy::WarnIfInsufficientAccess)
        {
            return why;
        }
        let message = why.without_request_id();
        self.reconcile.warn_once("InsufficientAccess", message.clone());
        skipped(message)
    }

    /// Runs a step that is about one type. `None` if the lifecycle leaves it, or a part of it, undone.
    pub fn managed<T>(&self, kind: Type, step: impl Future<Output = Step<T>>) -> impl Future<Output = Step<Option<T>>> {
        let step = Box::pin(step);
        async move {
            if self.lifecycle.policy(kind) == Policy::Ignore {
                return Ok(None);
            }
            unless_skipped(step.await.map_err(|why| self.excuse(Some(kind), why)))
        }
    }
}

pub fn unless_skipped<T>(step: Step<T>) -> Step<Option<T>> {
    step.map(Some).or_else(|why| if why.reason == Reason::NotManaged { Ok(None) } else { Err(why) })
}
