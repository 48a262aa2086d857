//! A balancer's listener, pool and monitor for one port. They are ours because their balancer is.

use capo_cloud::octavia::{LISTENERS, Listener, LoadBalancer, MONITORS, POOLS, Pool};
use capo_cloud::{Query, Resource};
use serde_json::{Value, json};

use super::load_balancer::{self, tags};
use super::{Action, Scope, Slot, Verb};
use crate::reconcile::Step;

/// Of the listener, the pool and the monitor alike.
pub fn name(balancer: &str, port: i32) -> String {
    format!("{balancer}-{port}")
}

pub fn pools_of(balancer: &LoadBalancer) -> Query {
    POOLS.list().filter("loadbalancer_id", &balancer.id)
}

fn listener(slot: &Slot, port: i32) -> Value {
    json!({"name": name(&slot.name, port), "protocol": "TCP", "protocol_port": port, "tags": tags(&slot.tags)})
}

fn pool(slot: &Slot, port: i32, provider: &str) -> Value {
    let algorithm = if provider == "ovn" { "SOURCE_IP_PORT" } else { "ROUND_ROBIN" };
    json!({"name": name(&slot.name, port), "protocol": "TCP", "lb_algorithm": algorithm, "tags": tags(&slot.tags)})
}

fn monitor(slot: &Slot, port: i32) -> Value {
    json!({"name": name(&slot.name, port), "type": "TCP", "delay": 10, "timeout": 5, "max_retries": 5, "max_retries_down": 3})
}

fn with(mut fields: Value, key: &str, value: impl Into<Value>) -> Value {
    fields[key] = value.into();
    fields
}

/// All three, nested as a populated create takes them.
pub fn populated(slot: &Slot, port: i32) -> Value {
    with(listener(slot, port), "default_pool", with(pool(slot, port, ""), "healthmonitor", monitor(slot, port)))
}

/// The next thing that `port` lacks.
fn next_change(
    slot: &Slot,
    balancer: &LoadBalancer,
    port: i32,
    listeners: &[Listener],
    pools: &[Pool],
) -> Option<Action> {
    let name = name(&slot.name, port);
    let Some(seen) = listeners.iter().find(|listener| listener.protocol_port == port) else {
        let request = LISTENERS.create(with(listener(slot, port), "loadbalancer_id", balancer.id.as_str()));
        return Some(Action::new(Verb::Create, "Listener", &name, request));
    };
    let Some(seen_pool) = pools.iter().find(|pool| pool.name == name) else {
        let request = POOLS.create(with(pool(slot, port, &balancer.provider), "listener_id", seen.id.as_str()));
        return Some(Action::new(Verb::Create, "Pool", &name, request));
    };
    if seen.default_pool_id.as_ref() != Some(&seen_pool.id) {
        let request = LISTENERS.update(&seen.id, json!({"default_pool_id": seen_pool.id}));
        return Some(Action::new(Verb::Update, "Listener", &name, request));
    }
    let request = MONITORS.create(with(monitor(slot, port), "pool_id", seen_pool.id.as_str()));
    seen_pool.healthmonitor_id.is_none().then(|| Action::new(Verb::Create, "Monitor", &name, request))
}

/// Done when every port has all three.
pub async fn ensure(scope: &Scope<'_>, slot: &Slot, balancer: &LoadBalancer, ports: &[i32]) -> Step {
    load_balancer::require_active(scope, balancer)?;
    let queries = (LISTENERS.list().filter("load_balancer_id", balancer.id()), pools_of(balancer));
    let mut action = None;
    for cached_will_do in [true, false] {
        let (listeners, pools) = crate::reconcile::all(
            scope.lookup(&queries.0, |_| cached_will_do),
            scope.lookup(&queries.1, |_| cached_will_do),
        )
        .await?;
        action = ports.iter().find_map(|port| next_change(slot, balancer, *port, &listeners, &pools));
        if action.is_none() {
            break;
        }
    }
    let Some(action) = action else { return Ok(()) };
    scope.project.forget(&queries.0);
    load_balancer::change(scope, balancer, action, &queries.1).await
}

#[cfg(test)]
mod tests {
    use capo_cloud::neutron::Common;

    use super::*;

    #[test]
    fn a_bare_ovn_balancer_is_filled_in_step_by_step() {
        let (slot, balancer) =
            (Slot::new("lb", &[], None), LoadBalancer { provider: "ovn".into(), ..Default::default() });
        let next = |listeners: &[Listener], pools: &[Pool]| next_change(&slot, &balancer, 6443, listeners, pools);
        let bare = Listener { protocol_port: 6443, ..Default::default() };
        let linked = [Listener { default_pool_id: Some("p".into()), ..bare.clone() }];
        let pool = Pool {
            common: Common { id: "p".into(), name: "lb-6443".into(), ..Default::default() },
            healthmonitor_id: None,
        };

        assert_eq!(next(&[], &[]).unwrap().to_string(), "create Listener lb-6443");
        let creation = next(std::slice::from_ref(&bare), &[]).unwrap().request.body.unwrap();
        assert_eq!(creation["pool"]["lb_algorithm"], "SOURCE_IP_PORT");
        assert_eq!(next(&[bare], std::slice::from_ref(&pool)).unwrap().to_string(), "update Listener lb-6443");
        assert_eq!(next(&linked, std::slice::from_ref(&pool)).unwrap().to_string(), "create Monitor lb-6443");
        assert_eq!(next(&linked, &[Pool { healthmonitor_id: Some("m".into()), ..pool }]), None);
    }
}
