//! Names what stands in the way of a deletion.

use capo_api::condition::Reason;
use capo_cloud::Instant;
use capo_cloud::neutron::{PORTS, Port};
use capo_resources::{Owned, Scope};
use capo_runtime::Step;

const SHOWN: usize = 10;

/// If `step` is blocked, adds the ports whose field `key` names `held`.
pub async fn named<T: Owned>(scope: &Scope<'_>, step: Step, held: &T, key: &str) -> Step {
    let why = match step {
        Err(why) if why.reason == Reason::DeletionBlocked => why,
        step => return step,
    };
    let query = PORTS.list().filter(key, held.id());
    let ports: Vec<Port> = scope.lookup_since(Instant::now(), &query, |_| false).await.unwrap_or_default();
    let own = ["network:dhcp", "network:distributed", "network:router_gateway"];
    let describe = |port: &Port| match port.device_id.strip_prefix("lb-") {
        Some(load_balancer) => format!("LoadBalancer {load_balancer} (port {})", port.id),
        None => format!("port {} (name {:?}, device {:?} {})", port.id, port.name, port.device_owner, port.device_id),
    };
    let blockers: Vec<String> =
        ports.iter().filter(|port| !own.contains(&port.device_owner.as_str())).take(SHOWN).map(describe).collect();
    if blockers.is_empty() {
        return Err(why);
    }
    let message = format!("{} {} is held by {}; {why}", T::KIND, held.name(), blockers.join(", "));
    Err(why.with_message(message))
}
