//! The floating IPs of the API and of the bastion.

use std::net::IpAddr;
use std::sync::Arc;

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::lifecycle::Type;
use capo_api::non_empty;
use capo_cloud::Instant;
use capo_cloud::neutron::FloatingIp;
use capo_resources::floating_ip::{self, Target, WantedFloatingIp, detachment};
use capo_resources::{Owned, Scope, Wanted};
use capo_runtime::{Claim, NotReady, Step, each};

use super::holder;
use super::scope::ClusterScope;
use super::state::State;
use crate::shared::names::Names;
use crate::shared::references::{ClusterNetwork, References};

/// The one floating IP of a scope.
pub struct Address<'a> {
    pub scope: &'a Scope<'a>,
    pub slot: String,
    /// From the spec. It is never released.
    pub chosen: Option<&'a str>,
    /// What has been published or reported so far.
    pub known: Option<&'a str>,
    /// Whether `known` is in certificates, so that no other address will do.
    pub lasting: bool,
}

/// The name of the slot for the API's address.
pub fn api_slot(zone: Option<&str>) -> String {
    zone.map_or("kubeapi".into(), floating_ip::zone_slot)
}

fn api_address<'a>(cluster: &ClusterScope<'a>, zone: Option<&str>) -> Address<'a> {
    let published = cluster.spec.endpoint_host().filter(|host| host.parse::<IpAddr>().is_ok());
    let reported = cluster.before.load_balancer(zone).and_then(|load_balancer| non_empty(&load_balancer.ip));
    let reported = reported.or(cluster.before.virtual_ip.as_ref().and_then(|address| non_empty(&address.floating_ip)));
    Address {
        scope: cluster.scope,
        slot: api_slot(zone),
        chosen: cluster.spec.floating_ip(),
        known: published.or(reported),
        lasting: cluster.spec.dns().is_none(),
    }
}

/// Attaches the API's address to the load balancer's port or the virtual IP's, and returns it.
pub async fn on_port(
    cluster: &ClusterScope<'_>,
    references: &References,
    zone: Option<&str>,
    port_id: &str,
) -> Step<Option<String>> {
    if !cluster.spec.wants_floating_ip() {
        return Ok(None);
    }
    let address = api_address(cluster, zone);
    let attached = cluster
        .scope
        .managed(Type::FloatingIp, address.attach(cluster, references, Target { port_id, fixed_ips: &[] }))
        .await?;
    // The endpoint must not fall back on the port's own address, which could never be changed again.
    let unknown = || {
        NotReady::waiting(
            Reason::NotManaged,
            Finding::error("spec.lifecycle", "leaves the floating IP out, and apiServer.floatingIP is not set"),
        )
    };
    attached.or(address.chosen.or(address.known).map(String::from)).map(Some).ok_or_else(unknown)
}

/// With no load balancer, keeps the API's address on one control-plane machine, and returns it.
pub async fn on_control_plane(
    cluster: &ClusterScope<'_>,
    references: &References,
    network: &ClusterNetwork,
) -> Step<Option<String>> {
    if !cluster.spec.wants_floating_ip() {
        return Ok(None);
    }
    let address = api_address(cluster, None);
    let was_ours = cluster.scope.entry::<FloatingIp>(&address.slot).id().is_some() || cluster.spec.dns().is_some();
    let floating = match address.find(cluster, None).await? {
        Some(floating) => floating,
        // The endpoint is not a floating IP of this project, and never was: the user serves it.
        None if address.chosen.is_none() && cluster.spec.endpoint_host().is_some() && !was_ours => return Ok(None),
        None => address.allocate(cluster, references, None).await?,
    };
    holder::place(cluster, network, &floating).await?;
    Ok(Some(floating.floating_ip_address.clone()))
}

impl Address<'_> {
    /// Makes it lead to the port, unless something else is using it, and returns it.
    pub async fn attach(
        &self,
        cluster: &ClusterScope<'_>,
        references: &References,
        target: Target<'_>,
    ) -> Step<String> {
        let port_id = target.port_id;
        let floating = match self.find(cluster, Some(port_id)).await? {
            Some(floating) => floating,
            None => self.allocate(cluster, references, (target.choices() == [None]).then_some(port_id)).await?,
        };
        if floating.port_id.as_deref() != Some(port_id) {
            let floating = self.scope.reread(&*floating).await?;
            match floating.port_id.as_deref() {
                None => floating_ip::attach(self.scope, &floating, &[target]).await?,
                Some(holder) if holder == port_id => {}
                Some(holder) => {
                    let message = format!("floating IP {} is in use by port {holder}", floating.floating_ip_address);
                    return Err(NotReady::needs_user(Reason::FloatingIPError, message));
                }
            }
        }
        Ok(floating.floating_ip_address.clone())
    }

    /// Ours if we have one, or else the user's, which gets no mark.
    async fn find(&self, cluster: &ClusterScope<'_>, port_id: Option<&str>) -> Step<Option<Arc<FloatingIp>>> {
        let scope = self.scope;
        let by_capo = allocated_by_capo(scope, &cluster.names, self.known.filter(|_| self.chosen.is_none())).await?;
        let attached = self.on_adopted_port(port_id).await?;
        let evidence = by_capo.or(self.adoptable(cluster, attached.as_deref()).await?);
        let ours = scope.find::<FloatingIp>(&cluster.slot(self.slot.clone(), evidence.as_ref())).await?;
        let (None, Some(address)) = (&ours, self.chosen.or(self.known)) else { return Ok(ours.or(attached)) };
        let at_address = |floating: &FloatingIp| floating.floating_ip_address == address;
        let mut found = scope.select(at_address).await?;
        if found.is_empty() && self.chosen.is_some() {
            found = scope.select_since(Instant::now(), at_address).await?;
        }
        // An endpoint comes along with a copied manifest.
        let is_another_cluster_s = |it: &&Arc<FloatingIp>| {
            scope.mark.claim(&it.description) == Claim::Foreign && self.chosen.is_none() && !cluster.in_service()
        };
        if let Some(other) = found.iter().find(is_another_cluster_s) {
            let problem = format!(
                "floating IP {} is another object's; to use it all the same, name it in apiServer.floatingIP",
                other.floating_ip_address
            );
            return Err(NotReady::needs_user(Reason::NotOwned, Finding::error("spec.controlPlaneEndpoint", problem)));
        }
        Ok(found.pop())
    }

    /// The one that an adopted port came with. A port takes no second.
    async fn on_adopted_port(&self, port_id: Option<&str>) -> Step<Option<Arc<FloatingIp>>> {
        let counts = |it: &FloatingIp| {
            self.scope.reconcile.may_adopt || self.scope.mark.claim(&it.description) == Claim::Namesake
        };
        let Some(port_id) = port_id else { return Ok(None) };
        Ok(self.scope.select(|it: &FloatingIp| it.port_id.as_deref() == Some(port_id) && counts(it)).await?.pop())
    }

    /// The id of the one that an earlier object of this name allocated, if it is on our port or may be adopted.
    async fn adoptable(&self, cluster: &ClusterScope<'_>, attached: Option<&FloatingIp>) -> Step<Option<String>> {
        if (!self.scope.reconcile.may_adopt && attached.is_none()) || self.chosen.is_some() {
            return Ok(None);
        }
        let is_namesake = |it: &FloatingIp| self.scope.mark.claim(&it.description) == Claim::Namesake;
        Ok(match attached {
            Some(it) => (is_namesake(it) || it.description == cluster.names.capo_description()).then(|| it.id.clone()),
            None => {
                let fits = |it: &FloatingIp| {
                    it.has_name(&self.slot) && self.known.is_none_or(|known| known == it.floating_ip_address)
                };
                self.scope.select(|it| is_namesake(it) && fits(it)).await?.first().map(|it| it.id.clone())
            }
        })
    }

    async fn allocate(
        &self,
        cluster: &ClusterScope<'_>,
        references: &References,
        port_id: Option<&str>,
    ) -> Step<Arc<FloatingIp>> {
        let address = self.chosen.or(self.known.filter(|_| self.lasting));
        let explain = |why: NotReady| match address {
            Some(address) if why.reason == Reason::OpenStackError => {
                let message = format!("floating IP {address} is not in the project, and asking for it failed: {why}");
                NotReady::needs_user(Reason::FloatingIPError, message)
            }
            _ => why,
        };
        let no_network = || explain(NotReady::needs_user(Reason::OpenStackError, "there is no external network"));
        let external = references.external_network.as_ref().ok_or_else(no_network)?;
        let wanted = WantedFloatingIp {
            slot: cluster.slot(self.slot.clone(), None),
            external_network_id: &external.id,
            address,
            port_id,
        };
        self.scope.create(wanted.slot(), wanted.creation()).await.map_err(explain)
    }
}

/// The id of the floating IP at `address`, if CAPO allocated it for this cluster.
async fn allocated_by_capo(scope: &Scope<'_>, names: &Names, address: Option<&str>) -> Step<Option<String>> {
    let Some(address) = address else { return Ok(None) };
    let description = names.capo_description();
    // Our mark follows the description once we have adopted it.
    let described =
        |text: &str| text.strip_prefix(&description).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
    let found = scope
        .select(|floating: &FloatingIp| floating.floating_ip_address == address && described(&floating.description))
        .await?;
    Ok(found.first().map(|floating| floating.id.clone()))
}

/// The scope's floating IP, unless the spec has `chosen` it by its address.
async fn releasable(
    scope: &Scope<'_>,
    names: &Names,
    known: Option<&str>,
    chosen: Option<&str>,
) -> Step<Vec<Arc<FloatingIp>>> {
    let evidence = allocated_by_capo(scope, names, known).await?;
    let mut owned = scope.owned::<FloatingIp>(evidence.as_deref()).await?;
    owned.retain(|floating| Some(floating.floating_ip_address.as_str()) != chosen);
    Ok(owned)
}

/// Deletes it, to make room for another.
pub async fn give_up(scope: &Scope<'_>, names: &Names, known: Option<&str>, chosen: Option<&str>) -> Step {
    each(releasable(scope, names, known, chosen).await?.iter().map(|floating| scope.delete(&**floating)))
        .await
        .map(drop)
}

/// Deletes it as its owner goes. One that may not be deleted stays, and so does a region's project that holds it.
pub async fn release(scope: &Scope<'_>, names: &Names, known: Option<&str>, chosen: Option<&str>) -> Step {
    for floating in releasable(scope, names, known, chosen).await? {
        if !floating_ip::release(scope, &floating).await? {
            State::of(&scope.reconcile.record).kept.insert(&floating.id);
        }
    }
    Ok(())
}

/// Takes the user's floating IP off our port, to make room for another.
pub async fn detach(scope: &Scope<'_>, address: &str, port_id: &str) -> Step {
    for floating in scope
        .select(|it: &FloatingIp| it.floating_ip_address == address && it.port_id.as_deref() == Some(port_id))
        .await?
    {
        scope.update(floating.clone(), vec![detachment(&floating)]).await?;
    }
    Ok(())
}
