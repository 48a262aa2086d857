//! The API's load balancer. Octavia takes one change at a time, and only while the load balancer is ACTIVE.

use std::sync::Arc;
use std::time::Duration;

use capo_api::condition::Reason;
use capo_cloud::neutron::Subnet;
use capo_cloud::octavia::{LOAD_BALANCERS, LoadBalancer, POOLS, PROVIDERS, Pool, Provider};
use capo_cloud::{Action, Cause, Instant, Method, Query, Request, ResourceKind, Verb};
use capo_runtime::{NotReady, Step, Timer};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::owned::{Owned, Slot, described};
use crate::scope::Scope;

/// A transition that lasts this long is reported as stuck.
const STUCK: Timer = Timer::new("load balancer pending", Duration::from_secs(600));

const REVIVAL: Timer = Timer::new("pool in error", Duration::from_secs(300));
/// The names of the provider that takes a port of ours and a populated create.
pub const AMPHORA: [&str; 3] = ["amphora", "amphorav2", "octavia"];

pub struct WantedLoadBalancer<'a> {
    pub slot: Slot,
    pub vip: &'a WantedVip<'a>,
    pub provider: Option<&'a str>,
    pub flavor_id: Option<String>,
    pub zone: Option<&'a str>,
}

/// Where the endpoint's own address is to be.
pub struct WantedVip<'a> {
    pub network_id: &'a str,
    /// `None` if the project cannot see the network's subnets.
    pub subnet: Option<&'a Subnet>,
    pub address: Option<&'a str>,
}

impl Owned for LoadBalancer {
    const KIND: ResourceKind = ResourceKind::LoadBalancer;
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
            Verb::Create | Verb::Restart | Verb::Shelve | Verb::Unshelve => return None,
            Verb::Adopt | Verb::Update | Verb::Failover => "PENDING_UPDATE",
            Verb::Delete => "PENDING_DELETE",
        };
        Some(Self { provisioning_status: status.into(), ..self.clone() })
    }
}

/// Octavia's settings can rule out each way to name the address. Only the text tells that from other refusals.
fn rules_out(error: &capo_cloud::Error, field: &str) -> bool {
    error.cause == Cause::Refused && error.message.contains(&format!("{field} is disallowed"))
}

impl WantedLoadBalancer<'_> {
    /// Octavia does not say which provider is its default, so with none named, all must be amphora.
    pub async fn is_amphora(&self, scope: &Scope<'_>) -> Step<bool> {
        if let Some(name) = self.provider {
            return Ok(AMPHORA.contains(&name));
        }
        match scope.project.lookup::<Provider>(&PROVIDERS.list(), scope.reconcile.lookups_since(), |_| true).await {
            Ok(all) => Ok(!all.is_empty() && all.iter().all(|provider| AMPHORA.contains(&provider.name.as_str()))),
            Err(error) if error.is_transient() => Err(NotReady::cloud("list providers", &error)),
            Err(_) => Ok(false),
        }
    }

    /// Creates it whole in one call, on our own port. `None` if the cloud takes no such call.
    pub async fn create_populated(
        &self,
        scope: &Scope<'_>,
        port_id: &str,
        listeners: Vec<Value>,
    ) -> Step<Option<Arc<LoadBalancer>>> {
        let fields = json!({"vip_port_id": port_id, "vip_subnet_id": self.subnet_id(), "listeners": listeners});
        match scope.try_create(&self.slot, self.creation(fields)).await? {
            Err((_, error)) if error.cause == Cause::Unsupported => Ok(None),
            Err((_, error)) if rules_out(&error, "vip_port_id") || rules_out(&error, "vip_subnet_id") => Ok(None),
            created => created.map(Some).map_err(|(why, _)| why),
        }
    }

    /// Octavia makes the port. That has no mark and stays behind if a part is rejected, so the parts follow one by one.
    pub async fn create_bare(&self, scope: &Scope<'_>) -> Step<Arc<LoadBalancer>> {
        let WantedVip { network_id, address, .. } = self.vip;
        if let Some(subnet_id) = self.subnet_id() {
            let fields = json!({"vip_subnet_id": subnet_id, "vip_address": address});
            match scope.try_create(&self.slot, self.creation(fields)).await? {
                Err((_, error)) if rules_out(&error, "vip_subnet_id") => {}
                created => return created.map_err(|(why, _)| why),
            }
        }
        scope.create(&self.slot, self.creation(json!({"vip_network_id": network_id, "vip_address": address}))).await
    }

    fn subnet_id(&self) -> Option<&str> {
        self.vip.subnet.map(|subnet| subnet.id.as_str())
    }

    fn creation(&self, mut fields: Value) -> Request {
        fields["name"] = json!(self.slot.name);
        fields["provider"] = json!(self.provider);
        fields["flavor_id"] = json!(self.flavor_id);
        fields["availability_zone"] = json!(self.zone);
        fields["tags"] = json!(tags(&self.slot.tags));
        LOAD_BALANCERS.create(fields)
    }
}

/// Left out when empty, for Octavia from before tags.
pub fn tags(tags: &[String]) -> Option<&[String]> {
    Some(tags).filter(|tags| !tags.is_empty())
}

/// Asks Octavia to build its amphorae again. By default only an administrator may.
pub async fn fail_over(scope: &Scope<'_>, load_balancer: &LoadBalancer) -> Step {
    let request = LOAD_BALANCERS.call(Method::PUT, &[&load_balancer.id, "failover"], "failover");
    scope.act(&load_balancer.action(Verb::Failover, request)).await?;
    load_balancer.during(Verb::Failover).into_iter().for_each(|busy| scope.watch(&*scope.store(busy)));
    Ok(())
}

/// Done if the load balancer takes changes now.
pub fn require_active(scope: &Scope<'_>, load_balancer: &LoadBalancer) -> Step {
    let status = &load_balancer.provisioning_status;
    let described = format!("LoadBalancer {} ({})", load_balancer.name, load_balancer.id);
    match status.as_str() {
        "ACTIVE" => {
            STUCK.reset(scope.reconcile, &load_balancer.id);
            Ok(())
        }
        "ERROR" => Err(NotReady::needs_user(Reason::LoadBalancerError, format!("{described} is in ERROR"))),
        _ if STUCK.has_expired(scope.reconcile, &load_balancer.id) => {
            let message = format!("{described} has been {status} for over {} minutes", STUCK.duration.as_secs() / 60);
            Err(NotReady::needs_user(Reason::LoadBalancerError, message))
        }
        _ => Err(NotReady::waiting(Reason::WaitingForLoadBalancer, format!("{described} is {status}"))),
    }
}

/// A list of the load balancer's parts. A change to any of them shows in the load balancer, so no list from before that is used.
pub async fn parts<T: DeserializeOwned>(
    scope: &Scope<'_>,
    load_balancer: &LoadBalancer,
    query: &Query,
    enough: impl Fn(&[T]) -> bool,
) -> Step<Vec<T>> {
    let changed =
        scope.project.table::<LoadBalancer>().changed_at(&load_balancer.id).filter(|_| load_balancer.is_editable());
    let since = scope.reconcile.lookups_since();
    scope.lookup_since(changed.map_or(since, |changed| changed.max(since)), query, enough).await
}

/// Sends one change to a part of the load balancer, which outdates `listing`. The result is always a wait or a failure.
pub async fn change(scope: &Scope<'_>, load_balancer: &LoadBalancer, action: Action, listing: &Query) -> Step {
    require_active(scope, load_balancer)?;
    let sent = scope.attempt(&action).await?;
    scope.project.invalidate(listing);
    match sent {
        // Another machine got in first. A duplicate is a 409 too, and only the text differs.
        Err(error) if error.cause == Cause::Conflict && error.message.contains("immutable") => {
            if error.message.contains("Pool") {
                revive_pool(scope, load_balancer).await?;
            }
        }
        Err(error) => return Err(NotReady::action(&action, &error)),
        Ok(_) => {}
    }
    if let Some(busy) = load_balancer.during(Verb::Update) {
        scope.watch(&*scope.project.table().store(busy));
    }
    Err(NotReady::waiting(Reason::WaitingForLoadBalancer, format!("waiting for Octavia to {action}")))
}

pub fn pools_of(load_balancer: &LoadBalancer) -> Query {
    POOLS.list().filter("loadbalancer_id", &load_balancer.id)
}

/// A pool in ERROR takes no change to its members or its monitor. An update of the pool itself can bring it back.
async fn revive_pool(scope: &Scope<'_>, load_balancer: &LoadBalancer) -> Step {
    let pools: Vec<Pool> = scope.lookup_since(Instant::now(), &pools_of(load_balancer), |_| false).await?;
    let mut failed: Vec<&Pool> = pools.iter().filter(|it| it.provisioning_status.as_deref() == Some("ERROR")).collect();
    failed.retain(|pool| pool.name.starts_with(&load_balancer.name));
    let Some(first) = failed.first() else { return Ok(()) };
    let Some(pool) = failed.iter().find(|pool| REVIVAL.is_due(scope.reconcile, &pool.id)) else {
        let message = format!("Pool {} ({}) is in ERROR, and an update did not mend it", first.name, first.id);
        return Err(NotReady::needs_user(Reason::LoadBalancerError, message));
    };
    let request = POOLS.update(&pool.id, json!({"admin_state_up": true}));
    scope.act(&Action::new(Verb::Update, ResourceKind::Pool, &pool.name, request)).await
}
