//! The router that a cluster manages, and the interface that joins a router to its subnet.

use capo_api::condition::Reason;
use capo_api::syntax::prefix;
use capo_cloud::neutron::{Gateway, PORTS, Port, ROUTERS, Route, Router, Subnet};
use capo_cloud::{Action, Instant, Method, Query, Request, ResourceKind, Verb};
use capo_runtime::record::Map;
use capo_runtime::{NotReady, Step};
use serde_json::{Value, json};

use crate::owned::{Owned, Slot, Wanted, described};
use crate::policy::unless_skipped;
use crate::port::WantedAddress;
use crate::scope::Scope;

pub struct WantedRouter<'a> {
    pub slot: Slot,
    /// With none, it only joins the subnets to each other.
    pub external_network_id: Option<&'a str>,
    /// With none, Neutron chooses.
    pub external_ips: &'a [WantedAddress],
}

impl WantedRouter<'_> {
    fn gateway(&self) -> Value {
        let addresses = Some(self.external_ips).filter(|addresses| !addresses.is_empty());
        self.external_network_id.map(|id| json!({"network_id": id, "external_fixed_ips": addresses})).into()
    }
}

impl Owned for Router {
    const KIND: ResourceKind = ResourceKind::Router;
    described!();
}

impl Wanted for WantedRouter<'_> {
    type Seen = Router;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        ROUTERS.create(json!({"name": self.slot.name, "external_gateway_info": self.gateway()}))
    }

    fn changes(&self, seen: &Router) -> Vec<Action> {
        let as_wanted = |gateway: &Gateway| {
            let has = |wanted: &WantedAddress| gateway.external_fixed_ips.iter().any(|fixed| wanted.is_met_by(fixed));
            gateway.network_id.as_deref() == self.external_network_id && self.external_ips.iter().all(has)
        };
        if self.external_network_id.is_none() || seen.external_gateway_info.as_ref().is_some_and(as_wanted) {
            return Vec::new();
        }
        let fields = json!({"external_gateway_info": self.gateway()});
        vec![seen.action(Verb::Update, ROUTERS.update(&seen.id, fields))]
    }
}

/// An interface has no mark, so the record has its router's id, by its subnet's.
fn interfaces(scope: &Scope<'_>) -> Map<String, String> {
    scope.reconcile.record.map("interface")
}

/// The router to which we have joined the subnet.
pub fn recorded(scope: &Scope<'_>, subnet_id: &str) -> Option<String> {
    interfaces(scope).get(&subnet_id.into())
}

fn ports_of(router_id: &str) -> Query {
    PORTS.list().filter("device_id", router_id)
}

fn has_interface(ports: &[Port], subnet_id: &str) -> bool {
    ports.iter().any(|port| port.is_router_interface() && port.is_on(subnet_id))
}

fn interface(verb: Verb, router_id: &str, subnet_id: &str) -> Action {
    let (call, label) = match verb {
        Verb::Delete => ("remove_router_interface", "delete"),
        _ => ("add_router_interface", "create"),
    };
    let request = ROUTERS.call(Method::PUT, &[router_id, call], label).with_body(json!({"subnet_id": subnet_id}));
    Action::new(
        verb,
        ResourceKind::RouterInterface,
        &format!("{router_id} on subnet {subnet_id}"),
        Request { label: ("router_interface", label), ..request },
    )
}

/// Neutron allows one interface per router and subnet, so a lost answer cannot lead to a second.
pub async fn attach(scope: &Scope<'_>, router_id: &str, subnet_id: &str) -> Step {
    interfaces(scope).insert(&subnet_id.into(), &router_id.into());
    let is_new = [router_id, subnet_id].iter().any(|id| scope.reconcile.has_created(id));
    let is_attached = |ports: &[Port]| has_interface(ports, subnet_id);
    if !is_new && is_attached(&scope.lookup(&ports_of(router_id), is_attached).await?) {
        return Ok(());
    }
    unless_skipped(scope.act(&interface(Verb::Create, router_id, subnet_id)).await).map(drop)
}

/// Takes the subnet off the recorded router and off `routers`. Any other router's interface is not ours.
pub async fn detach(scope: &Scope<'_>, subnet: &Subnet, routers: &[&str], with_routes: bool) -> Step {
    let subnet_id = &subnet.id;
    if !scope.policy(Router::KIND).writes() {
        return Ok(());
    }
    let recorded = recorded(scope, subnet_id);
    let mut routers: Vec<&str> = routers.iter().copied().chain(recorded.as_deref()).collect();
    routers.sort_unstable();
    routers.dedup();
    for router_id in routers {
        let ports = scope.lookup_since(Instant::now(), &ports_of(router_id), |_| false).await?;
        if has_interface(&ports, subnet_id) {
            scope.project.invalidate(&ports_of(router_id));
            let action = interface(Verb::Delete, router_id, subnet_id);
            let mut removed = scope.act(&action).await;
            if with_routes && removed.as_ref().is_err_and(|why| why.reason == Reason::DeletionBlocked) {
                drop_dead_routes(scope, router_id, subnet).await?;
                removed = scope.act(&action).await;
            }
            unless_skipped(removed)?;
        }
    }
    Ok(())
}

/// Removes the routes to Pods: those that lead to an address in `subnet` that no port has. They would hold the interface.
async fn drop_dead_routes(scope: &Scope<'_>, router_id: &str, subnet: &Subnet) -> Step {
    let router = scope.project.client.get::<Router>(ROUTERS, router_id).await;
    let Some(router) = router.map_err(|error| NotReady::cloud("read the router", &error))? else { return Ok(()) };
    let is_inside = |route: &Route| {
        prefix(&subnet.cidr).zip(prefix(&route.nexthop)).is_some_and(|(range, hop)| range.contains(&hop))
    };
    if !router.routes.iter().any(is_inside) {
        return Ok(());
    }
    let query = PORTS.list().filter("network_id", &subnet.network_id);
    let ports: Vec<Port> = scope.lookup_since(Instant::now(), &query, |_| false).await?;
    let is_held = |route: &Route| {
        ports.iter().flat_map(|port| &port.fixed_ips).any(|it| prefix(&it.ip_address) == prefix(&route.nexthop))
    };
    let (dead, kept): (Vec<&Route>, Vec<&Route>) =
        router.routes.iter().partition(|route| is_inside(route) && !is_held(route));
    if dead.is_empty() {
        return Ok(());
    }
    // The router may be shared, and only the first form cannot undo someone else's edit.
    let request = if scope.has_extension("extraroute-atomic").await? {
        ROUTERS
            .call(Method::PUT, &[router_id, "remove_extraroutes"], "update")
            .with_body(json!({"router": {"routes": dead}}))
    } else {
        ROUTERS.update(router_id, json!({"routes": kept}))
    };
    scope
        .act(&Action::new(
            Verb::Delete,
            ResourceKind::Routes,
            &format!("of router {router_id} into {}", subnet.cidr),
            request,
        ))
        .await
}
