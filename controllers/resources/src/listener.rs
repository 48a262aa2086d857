//! A load balancer's listener, pool and monitor for each port. They are ours because their load balancer is.

use std::collections::BTreeSet;

use capo_api::load_balancer::OVN;
use capo_api::syntax::prefix;
use capo_cloud::octavia::{LISTENERS, LOAD_BALANCERS, Listener, LoadBalancer, MONITORS, Monitor, POOLS, Pool, Timing};
use capo_cloud::{Action, ResourceKind, Verb};
use capo_runtime::{Step, all};
use serde_json::{Value, json};

use crate::load_balancer::{self, parts, pools_of, tags};
use crate::owned::Slot;
use crate::scope::Scope;

/// What a load balancer should hold.
pub struct Parts<'a> {
    /// The load balancer's.
    pub slot: &'a Slot,
    pub ports: Vec<i32>,
    /// Empty admits anyone.
    pub allowed_cidrs: Vec<String>,
    pub timing: Timing,
}

#[derive(Default)]
struct Seen {
    listeners: Vec<Listener>,
    pools: Vec<Pool>,
    monitors: Vec<Monitor>,
}

/// Of the listener, the pool and the monitor alike.
pub fn name(load_balancer: &str, port: i32) -> String {
    format!("{load_balancer}-{port}")
}

/// The names of the listeners that someone else has added.
pub async fn of_others(scope: &Scope<'_>, load_balancer: &LoadBalancer) -> Step<Vec<String>> {
    let query = LISTENERS.list().filter("load_balancer_id", &load_balancer.id);
    let all: Vec<Listener> = scope.lookup(&query, |_| false).await?;
    let others = all.iter().filter(|it| it.name != name(&load_balancer.name, it.protocol_port));
    Ok(others.map(|it| format!("{} ({})", it.name, it.id)).collect())
}

fn algorithm(provider: &str) -> &'static str {
    if provider == OVN { "SOURCE_IP_PORT" } else { "ROUND_ROBIN" }
}

fn with(mut fields: Value, key: &str, value: impl Into<Value>) -> Value {
    fields[key] = value.into();
    fields
}

impl Parts<'_> {
    fn listener(&self, port: i32) -> Value {
        let allowed = Some(&self.allowed_cidrs).filter(|cidrs| !cidrs.is_empty());
        json!({"name": name(&self.slot.name, port), "protocol": "TCP", "protocol_port": port, "allowed_cidrs": allowed, "tags": tags(&self.slot.tags)})
    }

    fn pool(&self, port: i32, provider: &str) -> Value {
        let algorithm = algorithm(provider);
        json!({"name": name(&self.slot.name, port), "protocol": "TCP", "lb_algorithm": algorithm, "tags": tags(&self.slot.tags)})
    }

    fn monitor(&self, port: i32) -> Value {
        with(with(json!(self.timing), "name", name(&self.slot.name, port)), "type", "TCP")
    }

    /// All of them, nested as a populated create takes them.
    pub fn populated(&self) -> Vec<Value> {
        let nested = |port| {
            with(self.listener(port), "default_pool", with(self.pool(port, ""), "healthmonitor", self.monitor(port)))
        };
        self.ports.iter().copied().map(nested).collect()
    }

    /// The next thing that `port` lacks.
    fn next_for(&self, load_balancer: &LoadBalancer, port: i32, seen: &Seen) -> Option<Action> {
        let action = |verb, kind, request| Some(Action::new(verb, kind, &name(&self.slot.name, port), request));
        let Some(listener) = seen.listeners.iter().find(|listener| listener.protocol_port == port) else {
            return action(
                Verb::Create,
                ResourceKind::Listener,
                LISTENERS.create(with(self.listener(port), "loadbalancer_id", &*load_balancer.id)),
            );
        };
        let ranges = |cidrs: &[String]| cidrs.iter().map(|cidr| prefix(cidr)).collect::<BTreeSet<_>>();
        if ranges(&listener.allowed_cidrs) != ranges(&self.allowed_cidrs) {
            return action(
                Verb::Update,
                ResourceKind::Listener,
                LISTENERS.update(&listener.id, json!({"allowed_cidrs": self.allowed_cidrs})),
            );
        }
        let Some(pool) = seen.pools.iter().find(|pool| pool.name == name(&self.slot.name, port)) else {
            return action(
                Verb::Create,
                ResourceKind::Pool,
                POOLS.create(with(
                    with(self.pool(port, &load_balancer.provider), "listener_id", &*listener.id),
                    "loadbalancer_id",
                    &*load_balancer.id,
                )),
            );
        };
        if listener.default_pool_id.as_ref() != Some(&pool.id) {
            return action(
                Verb::Update,
                ResourceKind::Listener,
                LISTENERS.update(&listener.id, json!({"default_pool_id": pool.id})),
            );
        }
        let Some(monitor_id) = &pool.healthmonitor_id else {
            return action(
                Verb::Create,
                ResourceKind::Monitor,
                MONITORS.create(with(self.monitor(port), "pool_id", &*pool.id)),
            );
        };
        let monitor = seen.monitors.iter().find(|monitor| monitor.id == *monitor_id);
        if monitor.is_some_and(|monitor| monitor.timing != self.timing) {
            return action(Verb::Update, ResourceKind::Monitor, MONITORS.update(monitor_id, json!(self.timing)));
        }
        let wanted = algorithm(&load_balancer.provider);
        if pool.lb_algorithm.as_ref().is_some_and(|algorithm| algorithm != wanted) {
            return action(Verb::Update, ResourceKind::Pool, POOLS.update(&pool.id, json!({"lb_algorithm": wanted})));
        }
        let switches = [
            (ResourceKind::LoadBalancer, LOAD_BALANCERS, &load_balancer.id, load_balancer.admin_state_up),
            (ResourceKind::Listener, LISTENERS, &listener.id, listener.admin_state_up),
            (ResourceKind::Pool, POOLS, &pool.id, pool.admin_state_up),
            (ResourceKind::Monitor, MONITORS, monitor_id, monitor.and_then(|monitor| monitor.admin_state_up)),
        ];
        let (kind, collection, id, _) = switches.into_iter().find(|(.., is_on)| *is_on == Some(false))?;
        action(Verb::Update, kind, collection.update(id, json!({"admin_state_up": true})))
    }

    /// Only parts with our names are removed: users add listeners of their own.
    fn next_removal(&self, seen: &Seen) -> Option<Action> {
        let port_of = |name: &str| name.strip_prefix(&self.slot.name)?.strip_prefix('-')?.parse::<i32>().ok();
        let unwanted = |name: &str| port_of(name).is_some_and(|port| !self.ports.contains(&port));
        let pool = seen.pools.iter().find(|pool| unwanted(&pool.name));
        let listener = seen.listeners.iter().find(|listener| unwanted(&listener.name));
        let listener = listener.map(|listener| {
            Action::new(Verb::Delete, ResourceKind::Listener, &listener.name, LISTENERS.delete(&listener.id))
        });
        listener.or(pool.map(|pool| Action::new(Verb::Delete, ResourceKind::Pool, &pool.name, POOLS.delete(&pool.id))))
    }

    fn next_change(&self, load_balancer: &LoadBalancer, seen: &Seen) -> Option<Action> {
        self.ports.iter().find_map(|port| self.next_for(load_balancer, *port, seen)).or_else(|| self.next_removal(seen))
    }

    /// Done when nothing is left to change.
    pub async fn ensure(&self, scope: &Scope<'_>, load_balancer: &LoadBalancer) -> Step {
        load_balancer::require_active(scope, load_balancer)?;
        let listeners = LISTENERS.list().filter("load_balancer_id", &load_balancer.id);
        let (pools, monitors) = (pools_of(load_balancer), MONITORS.list().filter("project_id", scope.project.id()));
        let plan = async |cached_will_do: bool| {
            let (listeners, pools) = all!(
                parts(scope, load_balancer, &listeners, |_| cached_will_do),
                parts::<Pool>(scope, load_balancer, &pools, |_| cached_will_do),
            )?;
            // The project's list may date from before this load balancer.
            let has_ours = |monitors: &[Monitor]| {
                pools
                    .iter()
                    .flat_map(|pool| &pool.healthmonitor_id)
                    .all(|id| monitors.iter().any(|monitor| monitor.id == *id))
            };
            let monitors =
                parts(scope, load_balancer, &monitors, |monitors| cached_will_do && has_ours(monitors)).await?;
            Step::Ok(self.next_change(load_balancer, &Seen { listeners, pools, monitors }))
        };
        if plan(true).await?.is_none() {
            return Ok(());
        }
        let Some(action) = plan(false).await? else { return Ok(()) };
        [&listeners, &monitors].into_iter().for_each(|query| scope.project.invalidate(query));
        load_balancer::change(scope, load_balancer, action, &pools).await
    }
}

#[cfg(test)]
mod tests {
    use capo_cloud::neutron::Common;

    use super::*;

    #[test]
    fn a_bare_ovn_load_balancer_is_filled_in_step_by_step() {
        let (slot, load_balancer) =
            (&Slot::new("lb", &[], None), LoadBalancer { provider: OVN.into(), ..Default::default() });
        let parts = Parts { slot, ports: vec![6443], allowed_cidrs: Vec::new(), timing: Timing::default() };
        let common = |id: &str, name: &str| Common { id: id.into(), name: name.into(), ..Default::default() };
        let next =
            |seen: &Seen| parts.next_change(&load_balancer, seen).map(|action| action.to_string()).unwrap_or_default();
        let mut seen = Seen::default();

        assert_eq!(next(&seen), "create Listener lb-6443");
        seen.listeners.push(Listener { protocol_port: 6443, ..Default::default() });
        assert_eq!(
            parts.next_change(&load_balancer, &seen).unwrap().request.body.unwrap()["pool"]["lb_algorithm"],
            "SOURCE_IP_PORT"
        );
        seen.pools.push(Pool { common: common("p", "lb-6443"), ..Default::default() });
        assert_eq!(next(&seen), "update Listener lb-6443");
        seen.listeners[0].default_pool_id = Some("p".into());
        assert_eq!(next(&seen), "create Monitor lb-6443");
        seen.pools[0].healthmonitor_id = Some("m".into());
        seen.monitors.push(Monitor { common: common("m", ""), ..Default::default() });
        seen.listeners.push(Listener {
            common: common("l", "the user's own"),
            protocol_port: 80,
            ..Default::default()
        });
        assert_eq!(next(&seen), "");
        seen.listeners[1].common.name = "lb-80".into();
        assert_eq!(next(&seen), "delete Listener lb-80");
    }
}
