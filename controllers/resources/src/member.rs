//! A machine's place in a load balancer's pool. Octavia allows an address and port once per pool, so none is ever doubled.

use std::time::Duration;

use capo_api::condition::Reason;
use capo_api::{NAME_LIMIT, digest};
use capo_cloud::octavia::{LoadBalancer, MEMBERS, Member, Pool};
use capo_cloud::{Action, Method, Query, Resource, ResourceKind, Verb};
use capo_runtime::{NotReady, Step, may_replace};
use serde_json::{Map, Value, json};

use crate::scope::Scope;
use crate::{Slot, listener, load_balancer};

pub struct WantedMember<'a> {
    pub machine: &'a str,
    pub address: &'a str,
    /// Needed where the load balancer is on another subnet.
    pub subnet_id: Option<&'a str>,
    pub port: i32,
    pub tags: &'a [String],
}

pub fn members_of(pool: &Pool) -> Query {
    MEMBERS.list_below(&[&pool.id, "members"])
}

fn name(pool: &Pool, machine: &str) -> String {
    digest::fitted(format!("{}-{machine}", pool.name), NAME_LIMIT)
}

fn deletion(pool: &Pool, member: &Member) -> Action {
    let request = MEMBERS.call(Method::DELETE, &[&pool.id, "members", &member.id], "delete");
    Action::new(Verb::Delete, ResourceKind::Member, &member.name, request)
}

/// The fields that someone has set so that it gets more or less traffic than the others.
fn corrections(member: &Member) -> Map<String, Value> {
    let fields = [
        ("admin_state_up", json!(member.admin_state_up), json!(true)),
        ("weight", json!(member.weight), json!(1)),
        ("backup", json!(member.backup), json!(false)),
    ];
    let differing = fields.into_iter().filter(|(_, seen, wanted)| !seen.is_null() && seen != wanted);
    differing.map(|(key, _, wanted)| (key.into(), wanted)).collect()
}

impl WantedMember<'_> {
    /// Done when the member is ACTIVE.
    pub async fn ensure(&self, scope: &Scope<'_>, load_balancer: &LoadBalancer, load_balancer_name: &str) -> Step {
        let pool_name = listener::name(load_balancer_name, self.port);
        let ours = |pools: &[Pool]| pools.iter().find(|pool| pool.name == pool_name).cloned();
        let pools = load_balancer::parts(scope, load_balancer, &load_balancer::pools_of(load_balancer), |it| {
            ours(it).is_some()
        })
        .await?;
        let no_pool = || NotReady::waiting(Reason::WaitingForLoadBalancer, format!("waiting for Pool {pool_name}"));
        let pool = ours(&pools).ok_or_else(no_pool)?;

        let name = name(&pool, self.machine);
        let reaches_us = |member: &Member| member.address == self.address && member.protocol_port == self.port;
        let is_active = |member: &Member| member.provisioning_status == "ACTIVE";
        let serves = |it: &Member| it.name == name && reaches_us(it) && is_active(it) && corrections(it).is_empty();
        let enough = |members: &[Member]| load_balancer.is_busy() || members.iter().any(serves);
        let members = load_balancer::parts(scope, load_balancer, &members_of(&pool), enough).await?;
        if members.iter().any(serves) {
            return Ok(());
        }
        let action = match members.iter().find(|member| member.name == name || reaches_us(member)) {
            None => self.creation(&pool, &name),
            // Left from an earlier address, or from a machine that had this one.
            Some(member) if member.name != name || !reaches_us(member) => deletion(&pool, member),
            Some(member) if is_active(member) => {
                let request = MEMBERS.call(Method::PUT, &[&pool.id, "members", &member.id], "update");
                Action::new(
                    Verb::Update,
                    ResourceKind::Member,
                    &name,
                    request.with_body(json!({"member": corrections(member)})),
                )
            }
            Some(member) if member.provisioning_status == "ERROR" && may_replace(scope.reconcile, &member.id) => {
                deletion(&pool, member)
            }
            Some(member) => {
                let message = format!("Member {name} is {}", member.provisioning_status);
                return Err(match member.provisioning_status.as_str() {
                    "ERROR" => NotReady::needs_user(Reason::LoadBalancerError, message),
                    _ => NotReady::waiting_for(Duration::from_secs(10), Reason::WaitingForLoadBalancer, message),
                });
            }
        };
        load_balancer::change(scope, load_balancer, action, &members_of(&pool)).await
    }

    fn creation(&self, pool: &Pool, name: &str) -> Action {
        let tags = Slot::new(name, self.tags, None).tags;
        let fields = json!({"name": name, "address": self.address, "subnet_id": self.subnet_id, "protocol_port": self.port, "tags": load_balancer::tags(&tags)});
        let request = MEMBERS.call(Method::POST, &[&pool.id, "members"], "create").with_body(json!({"member": fields}));
        Action::new(Verb::Create, ResourceKind::Member, name, request)
    }
}

/// Done when no pool of the load balancer has the machine.
pub async fn remove(scope: &Scope<'_>, load_balancer: &LoadBalancer, machine: &str) -> Step {
    for pool in scope.lookup::<Pool>(&load_balancer::pools_of(load_balancer), |_| true).await? {
        let name = name(&pool, machine);
        let ours = |members: &[Member]| members.iter().find(|member| member.name == name).cloned();
        let members =
            scope.lookup(&members_of(&pool), |members| load_balancer.is_busy() && ours(members).is_some()).await?;
        if let Some(member) = ours(&members) {
            return load_balancer::change(scope, load_balancer, deletion(&pool, &member), &members_of(&pool)).await;
        }
    }
    Ok(())
}

/// Where the load balancer sends traffic.
pub async fn addresses(scope: &Scope<'_>, load_balancer: &LoadBalancer) -> Step<Vec<String>> {
    let mut addresses = Vec::new();
    for pool in scope.lookup::<Pool>(&load_balancer::pools_of(load_balancer), |_| false).await? {
        addresses.extend(scope.lookup::<Member>(&members_of(&pool), |_| false).await?.into_iter().map(|it| it.address));
    }
    Ok(addresses)
}

/// Whether the load balancer has any member to send traffic to.
pub async fn exists(scope: &Scope<'_>, load_balancer: &LoadBalancer, port: i32) -> Step<bool> {
    let pools: Vec<Pool> =
        load_balancer::parts(scope, load_balancer, &load_balancer::pools_of(load_balancer), |_| true).await?;
    let Some(pool) = pools.iter().find(|it| it.name.ends_with(&listener::name("", port))) else { return Ok(false) };
    let members: Vec<Member> = load_balancer::parts(scope, load_balancer, &members_of(pool), |_| true).await?;
    Ok(members.iter().any(|it| matches!(it.provisioning_status.as_str(), "ACTIVE" | "PENDING_UPDATE")))
}
