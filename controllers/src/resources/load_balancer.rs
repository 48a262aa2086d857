//! The API's load balancer. Octavia takes one change at a time, and only while the balancer is ACTIVE.

use std::sync::Arc;
use std::time::Duration;

use capo_api::balancer::OVN;
use capo_api::condition::Reason;
use capo_cloud::octavia::{LOAD_BALANCERS, LoadBalancer};
use capo_cloud::{Cause, Query, Request};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::listener::Parts;
use super::{Action, Owned, Scope, Slot, Verb, described};
use crate::reconcile::{Halt, Step};

/// A transition that lasts this long is reported as stuck.
const STUCK: Duration = Duration::from_secs(600);

pub struct WantedBalancer<'a> {
    pub slot: Slot,
    /// Our own port. One that Octavia makes has no mark, and is left behind when it rejects the create.
    pub vip_port_id: &'a str,
    pub vip_subnet_id: &'a str,
    pub provider: Option<&'a str>,
    pub flavor_id: Option<String>,
    pub zone: Option<&'a str>,
    pub parts: &'a Parts<'a>,
}

impl Owned for LoadBalancer {
    const KIND: &str = "LoadBalancer";
    described!();

    fn tagging(&self, tags: Vec<String>) -> Request {
        LOAD_BALANCERS.update(&self.id, json!({"tags": tags}))
    }

    fn deletion(&self) -> Request {
        LOAD_BALANCERS.delete(&self.id).with_query("cascade", "true")
    }

    fn is_editable(&self) -> bool {
        self.provisioning_status == "ACTIVE"
    }

    fn resists_deletion(&self) -> bool {
        self.provisioning_status.starts_with("PENDING")
    }

    fn during(&self, verb: Verb) -> Option<Self> {
        let status = match verb {
            Verb::Create | Verb::Restart => return None,
            Verb::Adopt | Verb::Update => "PENDING_UPDATE",
            Verb::Delete => "PENDING_DELETE",
        };
        Some(Self { provisioning_status: status.into(), ..self.clone() })
    }
}

impl WantedBalancer<'_> {
    /// Creates it whole in one call. A provider that cannot do that gets a bare one, and its parts follow one by one.
    pub async fn create(&self, scope: &Scope<'_>) -> Step<Arc<LoadBalancer>> {
        // Its children have hung in PENDING after a populated create.
        if self.provider == Some(OVN) {
            return scope.create(&self.slot, self.creation(None)).await;
        }
        let listeners = self.parts.populated();
        match scope.try_create(&self.slot, self.creation(Some(listeners))).await? {
            Err((_, Cause::Unsupported)) => scope.create(&self.slot, self.creation(None)).await,
            created => created.map_err(|(halt, _)| halt),
        }
    }

    fn creation(&self, listeners: Option<Vec<Value>>) -> Request {
        LOAD_BALANCERS.create(json!({
            "name": self.slot.name,
            "vip_port_id": self.vip_port_id,
            "vip_subnet_id": self.vip_subnet_id,
            "provider": self.provider,
            "flavor_id": self.flavor_id,
            "availability_zone": self.zone,
            "tags": tags(&self.slot.tags),
            "listeners": listeners,
        }))
    }
}

/// Left out when empty, for Octavia from before tags.
pub fn tags(tags: &[String]) -> Option<&[String]> {
    Some(tags).filter(|tags| !tags.is_empty())
}

/// Done if the balancer takes changes now.
pub fn require_active(scope: &Scope<'_>, balancer: &LoadBalancer) -> Step {
    let (LoadBalancer { provisioning_status: status, .. }, timer) = (balancer, format!("pending/{}", balancer.id));
    let described = format!("LoadBalancer {} ({})", balancer.name, balancer.id);
    match status.as_str() {
        "ACTIVE" => {
            scope.pass.reset_timer(&timer);
            Ok(())
        }
        "ERROR" => Err(Halt::needs_user(Reason::LoadBalancerError, format!("{described} is in ERROR"))),
        _ if scope.pass.timer(&timer) >= STUCK => {
            let message = format!("{described} has been {status} for over {} minutes", STUCK.as_secs() / 60);
            Err(Halt::needs_user(Reason::LoadBalancerError, message))
        }
        _ => Err(Halt::waiting(Reason::WaitingForLoadBalancer, format!("{described} is {status}"))),
    }
}

/// A list of the balancer's parts. A change to any of them shows in the balancer, so no list from before that is used.
pub async fn parts<T: DeserializeOwned>(
    scope: &Scope<'_>,
    balancer: &LoadBalancer,
    query: &Query,
    enough: impl Fn(&[T]) -> bool,
) -> Step<Vec<T>> {
    let changed = scope.project.table::<LoadBalancer>().changed_at(&balancer.id).filter(|_| balancer.is_editable());
    let since = scope.pass.lookups_since();
    scope.lookup_since(changed.map_or(since, |changed| changed.max(since)), query, enough).await
}

/// Sends one change to a part of the balancer, which outdates `listing`. The result is always a wait or a failure.
pub async fn change(scope: &Scope<'_>, balancer: &LoadBalancer, action: Action, listing: &Query) -> Step {
    require_active(scope, balancer)?;
    let sent = scope.attempt(&action).await?;
    scope.project.forget(listing);
    match sent {
        // Another machine got in first. A duplicate is a 409 too, and only the text differs.
        Err(error) if error.cause == Cause::Conflict && error.message.contains("immutable") => {}
        Err(error) => return Err(action.failure(&error)),
        Ok(_) => {}
    }
    if let Some(busy) = balancer.during(Verb::Update) {
        scope.watch(&*scope.project.table().store(busy));
    }
    Err(Halt::waiting(Reason::WaitingForLoadBalancer, format!("waiting for Octavia to {action}")))
}
