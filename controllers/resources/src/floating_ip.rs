//! A floating IP. It has no name, so an owner has one, or one for each zone, which its description tells.

use std::sync::Arc;

use capo_api::condition::Reason;
use capo_api::digest;
use capo_cloud::neutron::{FLOATING_IPS, FixedIp, FloatingIp, Port};
use capo_cloud::{Action, Cause, Request, ResourceKind, Verb};
use capo_runtime::{Mark, NotReady, Step};
use serde_json::json;

use crate::Scope;
use crate::owned::{Owned, Slot, Wanted, described};
use crate::policy::unless_skipped;

pub struct WantedFloatingIp<'a> {
    pub slot: Slot,
    pub external_network_id: &'a str,
    /// Choosing the address is normally left to administrators.
    pub address: Option<&'a str>,
    /// Where to attach a new one.
    pub port_id: Option<&'a str>,
}

const OF_ZONE: &str = "kubeapi in ";

/// The name of the slot for the API's address in one zone.
pub fn zone_slot(zone: &str) -> String {
    digest::fitted(format!("{OF_ZONE}{zone}"), 100)
}

impl Owned for FloatingIp {
    const KIND: ResourceKind = ResourceKind::FloatingIP;
    const HAS_NAME: bool = false;
    described!();

    fn has_name(&self, name: &str) -> bool {
        let text = Mark::text_of(&self.description);
        text == name || !(text.starts_with(OF_ZONE) || name.starts_with(OF_ZONE))
    }
}

impl Wanted for WantedFloatingIp<'_> {
    type Seen = FloatingIp;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        FLOATING_IPS.create(json!({
            "description": Some(&self.slot.name).filter(|name| name.starts_with(OF_ZONE)),
            "floating_network_id": self.external_network_id,
            "floating_ip_address": self.address,
            "port_id": self.port_id,
        }))
    }
}

/// A port, and its addresses if it may have several.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub port_id: &'a str,
    pub fixed_ips: &'a [FixedIp],
}

impl<'a> Target<'a> {
    pub fn of(port: &'a Port) -> Self {
        Self { port_id: &port.id, fixed_ips: &port.fixed_ips }
    }

    /// The addresses to name in turn. Neutron takes a port's only IPv4 address by itself, but chooses none of several.
    pub fn choices(&self) -> Vec<Option<&'a str>> {
        let ipv4 =
            self.fixed_ips.iter().map(|fixed| fixed.ip_address.as_str()).filter(|address| !address.contains(':'));
        if ipv4.clone().count() > 1 { ipv4.map(Some).collect() } else { vec![None] }
    }
}

/// Attaches it to the first address that Neutron can route it to.
///
/// Neutron moves an attached address without complaint, so the caller must be sure that it is free to move.
pub async fn attach(scope: &Scope<'_>, seen: &FloatingIp, targets: &[Target<'_>]) -> Step {
    let (address, mut refusal) = (&seen.floating_ip_address, "there is no port".to_owned());
    for target in targets {
        for fixed in target.choices() {
            let request = FLOATING_IPS.update(&seen.id, json!({"port_id": target.port_id, "fixed_ip_address": fixed}));
            let name = format!("{address} (attach to port {})", target.port_id);
            let action = Action::new(Verb::Update, FloatingIp::KIND, &name, request);
            let Some(sent) = unless_skipped(scope.attempt(&action).await)? else { return Ok(()) };
            scope.invalidate(seen);
            match sent {
                // The read wakes those who watch it.
                Ok(_) => return scope.reread(seen).await.map(drop),
                // No router leads from this address to the floating IP's network, or the port has no IPv4 address.
                Err(error) if error.cause == Cause::NotFound || error.status == Some(400) => {
                    refusal = error.to_string()
                }
                Err(error) => return Err(NotReady::action(&action, &error)),
            }
        }
    }
    Err(NotReady::needs_user(Reason::FloatingIPError, format!("floating IP {address} cannot be attached: {refusal}")))
}

/// Deletes it. Where the cloud's policy forbids that, it is detached and reported, and the result is false.
pub async fn release(scope: &Scope<'_>, seen: &FloatingIp) -> Step<bool> {
    let why = match scope.delete(seen).await {
        Err(why) if why.is_forbidden => why,
        step => return step.map(|()| true),
    };
    if seen.port_id.is_some() {
        // If this is forbidden too, the deletion of its port detaches it.
        let detached = scope.update(Arc::new(seen.clone()), vec![detachment(seen)]).await;
        detached.map(drop).or_else(|why| if why.is_forbidden { Ok(()) } else { Err(why) })?;
    }
    let note = format!("FloatingIP {} ({}) stays: {}", seen.floating_ip_address, seen.id, why.without_request_id());
    scope.reconcile.warn_once("Kept", note);
    Ok(false)
}

pub fn detachment(seen: &FloatingIp) -> Action {
    let request =
        Request { body: Some(json!({"floatingip": {"port_id": null}})), ..FLOATING_IPS.update(&seen.id, json!({})) };
    Action::new(Verb::Update, FloatingIp::KIND, &format!("{} (detach)", seen.floating_ip_address), request)
}
