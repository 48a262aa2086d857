//! Where a new load balancer goes, and the two ways to create it.

use std::sync::Arc;

use capo_api::non_empty;
use capo_api::syntax::prefix;
use capo_cloud::neutron::{NETWORKS, Network, Port, SUBNETS, Subnet};
use capo_cloud::octavia::LoadBalancer;
use capo_resources::Slot;
use capo_resources::load_balancer::{WantedLoadBalancer, WantedVip};
use capo_runtime::{Entry, Step, all};

use super::{Balancer, FIELD};
use crate::cluster::vip;
use crate::shared::resolve;

/// What its settings have resolved to.
struct Place {
    /// The network that the spec names.
    network_id: Option<String>,
    /// Where its address may come from, the preferred one first.
    subnets: Vec<Subnet>,
    flavor_id: Option<String>,
}

impl Balancer<'_, '_> {
    pub(super) async fn create(&self) -> Step<Arc<LoadBalancer>> {
        let (scope, place, earlier) = (self.cluster.scope, self.place().await?, self.address_to_keep());
        let vip = self.vip(&place, earlier.as_deref())?;
        let (wanted, port) = (self.wanted(self.slot(), &vip, &place), vip::slot(self.cluster, self.zone));
        if wanted.is_amphora(scope).await?
            && let Some(created) = self.create_on_own_port(&wanted, port.clone()).await?
        {
            return Ok(created);
        }
        // A port from an attempt that failed would hold the address, and serve nothing.
        if let Some(seen) = scope.find::<Port>(&port).await? {
            scope.delete(&*seen).await?;
            scope.note::<Port>(&port.name, Entry::Absent);
        }
        wanted.create_bare(scope).await
    }

    /// One with the same settings, on any address and with no parts.
    pub(super) async fn create_trial(&self, slot: Slot) -> Step<Arc<LoadBalancer>> {
        let place = self.place().await?;
        let vip = WantedVip { address: None, ..self.vip(&place, None)? };
        self.wanted(slot, &vip, &place).create_bare(self.cluster.scope).await
    }

    fn wanted<'a>(&'a self, slot: Slot, vip: &'a WantedVip<'a>, place: &Place) -> WantedLoadBalancer<'a> {
        let (provider, flavor_id) = (non_empty(&self.options.provider), place.flavor_id.clone());
        let zone = self.zone.or(non_empty(&self.options.availability_zone));
        WantedLoadBalancer { slot, vip, provider, flavor_id, zone }
    }

    fn vip<'a>(&'a self, place: &'a Place, earlier: Option<&'a str>) -> Step<WantedVip<'a>> {
        let spec = self.cluster.spec;
        match &place.network_id {
            Some(network_id) if place.subnets.is_empty() => {
                let published = spec.endpoint_host().filter(|host| prefix(host).is_some() && !spec.wants_floating_ip());
                Ok(WantedVip { network_id, subnet: None, address: spec.fixed_ip().or(published).or(earlier) })
            }
            _ => vip::choose(self.cluster, &place.subnets, earlier),
        }
    }

    /// The quick way: one call and one wait. `None` where only Octavia may make the port.
    async fn create_on_own_port(&self, wanted: &WantedLoadBalancer<'_>, port: Slot) -> Step<Option<Arc<LoadBalancer>>> {
        let (scope, Some(subnet)) = (self.cluster.scope, wanted.vip.subnet) else { return Ok(None) };
        let port = match scope.ensure(&vip::port(port, wanted.vip)).await {
            Err(why) if why.is_forbidden => return Ok(None),
            port => port?,
        };
        let parts = self.parts(&wanted.slot, &subnet.cidr);
        // Octavia may have refused because the port is gone.
        wanted
            .create_populated(scope, &port.id, parts.populated())
            .await
            .inspect_err(|_| scope.project.table::<Port>().invalidate(&port.id))
    }

    async fn place(&self) -> Step<Place> {
        let (scope, field) = (self.cluster.scope, format!("{FIELD}.flavor"));
        let flavor = resolve::load_balancer_flavor(scope, &field, non_empty(&self.options.flavor));
        let ((network_id, subnets), flavor_id) = all!(self.subnets(), flavor)?;
        Ok(Place { network_id, subnets, flavor_id })
    }

    async fn subnets(&self) -> Step<(Option<String>, Vec<Subnet>)> {
        let (scope, options, field) = (self.cluster.scope, self.options, format!("{FIELD}.network"));
        let mut network_id = None;
        if let Some(reference) = &options.network {
            network_id = Some(resolve::by_reference::<Network>(scope, &field, NETWORKS, reference).await?.common.id);
        }
        let mut subnets = Vec::new();
        if let Some(index) = options.zones().iter().position(|zone| Some(*zone) == self.zone) {
            subnets.extend(resolve::zone_subnet(scope, options, index, network_id.as_ref()).await?);
        }
        let shared = if subnets.is_empty() { &options.subnets[..] } else { &[] };
        for (index, reference) in shared.iter().enumerate() {
            let field = format!("{FIELD}.subnets[{index}]");
            subnets.push(resolve::subnet(scope, &field, reference, network_id.as_ref()).await?);
        }
        let subnets = match &network_id {
            _ if !subnets.is_empty() => subnets,
            // Many clouds hide an external network's subnets from their tenants.
            Some(id) => scope.lookup(&SUBNETS.list().filter("network_id", id), |found| !found.is_empty()).await?,
            None => self.cluster_subnets().await?,
        };
        Ok((network_id, subnets))
    }

    /// The zone's own come first, among those of the first subnet's family: a DNS record holds one family.
    async fn cluster_subnets(&self) -> Step<Vec<Subnet>> {
        let (mut subnets, managed) =
            (vip::subnets(self.cluster, self.network).await?, &self.cluster.spec.managed_subnets);
        let zones =
            Vec::from_iter(self.network.subnets.iter().zip(managed).map(|(it, spec)| (&it.id, &spec.failure_domain)));
        let is_own = |subnet: &Subnet| zones.iter().any(|(id, zone)| **id == subnet.id && zone.as_deref() == self.zone);
        if let Some(is_ipv6) = subnets.first().map(|it| it.cidr.contains(':')).filter(|_| self.zone.is_some()) {
            subnets.sort_by_key(|subnet| (subnet.cidr.contains(':') != is_ipv6, !is_own(subnet)));
        }
        Ok(subnets)
    }
}
