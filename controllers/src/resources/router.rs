//! The router that a cluster manages, and the interface that joins a router to its subnet.

use capo_cloud::neutron::{Gateway, PORTS, Port, ROUTERS, Router};
use capo_cloud::{Instant, Method, Query, Request};
use serde_json::{Value, json};

use super::policy::unless_skipped;
use super::port::WantedAddress;

use super::{Action, Owned, Scope, Slot, Verb, Wanted, described};
use crate::reconcile::{Entry, Step};

/// An interface has no mark, so the record names the router, under this kind and the subnet's id.
const INTERFACE: &str = "interface";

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
    const KIND: &str = "Router";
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
        vec![Action::on(Verb::Update, seen, ROUTERS.update(&seen.id, fields))]
    }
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
        "RouterInterface",
        &format!("{router_id} on subnet {subnet_id}"),
        Request { label: ("router_interface", label), ..request },
    )
}

/// Neutron allows one interface per router and subnet, so a lost answer cannot lead to a second.
pub async fn attach(scope: &Scope<'_>, router_id: &str, subnet_id: &str) -> Step {
    scope.pass.record.lock().set(INTERFACE, subnet_id, Entry::Id(router_id.into()));
    let ports = scope.lookup(&ports_of(router_id), |ports| has_interface(ports, subnet_id)).await?;
    if has_interface(&ports, subnet_id) {
        return Ok(());
    }
    unless_skipped(scope.act(&interface(Verb::Create, router_id, subnet_id)).await).map(drop)
}

/// Takes the subnet off the recorded router and off `routers`. Any other router's interface is not ours.
pub async fn detach(scope: &Scope<'_>, subnet_id: &str, routers: &[&str]) -> Step {
    if !scope.policy(Router::KIND).writes() {
        return Ok(());
    }
    let recorded = scope.pass.record.lock().get(INTERFACE, subnet_id);
    let mut routers: Vec<&str> = routers.iter().copied().chain(recorded.id()).collect();
    routers.sort_unstable();
    routers.dedup();
    for router_id in routers {
        let ports = scope.lookup_since(Instant::now(), &ports_of(router_id), |_| false).await?;
        if has_interface(&ports, subnet_id) {
            scope.project.forget(&ports_of(router_id));
            unless_skipped(scope.act(&interface(Verb::Delete, router_id, subnet_id)).await)?;
        }
    }
    Ok(())
}
