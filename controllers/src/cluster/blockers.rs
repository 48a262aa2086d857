//! Names what stands in the way of a deletion.

use capo_api::condition::Reason;
use capo_cloud::Instant;
use capo_cloud::neutron::{PORTS, Port};

use crate::reconcile::{Halt, Step};
use crate::resources::{Owned, Scope};

const SHOWN: usize = 10;

/// If `step` is blocked, adds the ports whose field `key` names `held`.
pub async fn named<T: Owned>(scope: &Scope<'_>, step: Step, held: &T, key: &str) -> Step {
    let halt = match step {
        Err(halt) if halt.reason == Reason::DeletionBlocked => halt,
        step => return step,
    };
    let query = PORTS.list().filter(key, held.id());
    let ports: Vec<Port> = scope.lookup_since(Instant::now(), &query, |_| false).await.unwrap_or_default();
    let own = ["network:dhcp", "network:distributed", "network:router_gateway"];
    let describe = |port: &Port| match port.device_id.strip_prefix("lb-") {
        Some(balancer) => format!("LoadBalancer {balancer} (port {})", port.id),
        None => format!("port {} (name {:?}, device {:?} {})", port.id, port.name, port.device_owner, port.device_id),
    };
    let blockers: Vec<String> =
        ports.iter().filter(|port| !own.contains(&port.device_owner.as_str())).take(SHOWN).map(describe).collect();
    if blockers.is_empty() {
        return Err(halt);
    }
    let message = format!("{} {} is held by {}; {}", T::KIND, held.name(), blockers.join(", "), halt.message);
    Err(Halt { message, ..halt })
}
