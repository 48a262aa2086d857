//! A server's floating IP from a pool.

use std::net::IpAddr;
use std::sync::Arc;

use capo_api::condition::{FLOATING_ADDRESS_READY, Reason};
use capo_api::finding::Finding;
use capo_cloud::Instant;
use capo_cloud::neutron::{FloatingIp, Port};
use capo_resources::Scope;
use capo_resources::floating_ip::{self, Target};
use capo_runtime::{NotReady, Step};

use super::claims;
use super::instance::{Instance, Running};

const FIELD: &str = "spec.floatingIPPoolRef";

impl Instance<'_> {
    /// The pool's address for the server, if it is to have one.
    pub(super) async fn claim_floating_ip(&self, scope: &Scope<'_>, read: claims::Read) -> Step<Option<IpAddr>> {
        let Some(pool) = &self.spec.floating_ip_pool_ref else { return Ok(None) };
        claims::address(scope, FIELD, &claims::floating_name(self.name), pool, read).await.map(Some)
    }

    /// Makes that address lead to the server, and returns it.
    pub async fn attach_floating_ip(&self, scope: &Scope<'_>, running: &Running) -> Step<Option<String>> {
        if self.spec.floating_ip_pool_ref.is_none() {
            return Ok(None);
        }
        let step = async {
            let Some(address) = self.claim_floating_ip(scope, claims::Read::Cached).await? else { return Ok(None) };
            attach(scope, &address.to_string(), &running.ports).await.map(|()| Some(address.to_string()))
        };
        scope.reconcile.with_condition(FLOATING_ADDRESS_READY, step).await
    }
}

async fn attach(scope: &Scope<'_>, address: &str, ports: &[Arc<Port>]) -> Step {
    let fail = |cause: String| {
        NotReady::needs_user(Reason::FloatingIPError, Finding::error(FIELD, format!("floating IP {address} {cause}")))
    };
    let is_attached = |floating: &FloatingIp| ports.iter().any(|port| floating.port_id.as_ref() == Some(&port.id));
    let at_address = |floating: &FloatingIp| floating.floating_ip_address == address;
    let mut found = scope.select(at_address).await?;
    if found.is_empty() {
        found = scope.select_since(Instant::now(), at_address).await?;
    }
    let floating = found.pop().ok_or_else(|| fail("is not in the server's project".into()))?;
    if is_attached(&floating) {
        return Ok(());
    }
    let floating = scope.reread(&*floating).await?;
    if let Some(holder) = &floating.port_id {
        return if is_attached(&floating) { Ok(()) } else { Err(fail(format!("is in use by port {holder}"))) };
    }
    let targets: Vec<Target<'_>> = ports.iter().map(|port| Target::of(port)).collect();
    floating_ip::attach(scope, &floating, &targets).await
}
