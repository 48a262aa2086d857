//! A cluster's load balancers: a single one, or one in each zone.

mod creation;
mod mending;
pub mod zones;

use std::collections::BTreeSet;
use std::sync::Arc;

use capo_api::cluster_status::LoadBalancerStatus;
use capo_api::lifecycle::Type;
use capo_api::load_balancer::{FIELD, LoadBalancerSpec, OVN};
use capo_api::syntax::prefix;
use capo_cloud::neutron::Port;
use capo_cloud::octavia::{LoadBalancer, Timing};
use capo_resources::listener::Parts;
use capo_resources::{Slot, load_balancer};
use capo_runtime::{Step, all};

use super::floating;
use super::scope::{ClusterScope, named};
use crate::shared::early_start;
use crate::shared::references::{ClusterNetwork, References};

/// One of them.
#[derive(Clone, Copy)]
pub struct Balancer<'a, 'c> {
    pub cluster: &'a ClusterScope<'c>,
    pub options: &'a LoadBalancerSpec,
    pub references: &'a References,
    pub network: &'a ClusterNetwork,
    /// A single one has none.
    pub zone: Option<&'a str>,
}

struct Ensured {
    seen: Arc<LoadBalancer>,
    /// Where it is reached.
    address: String,
    /// Waiting, if it is still building.
    built: Step,
}

impl Balancer<'_, '_> {
    fn slot(&self) -> Slot {
        let before = self.cluster.before.load_balancer(self.zone);
        self.cluster.slot(self.cluster.names.load_balancer(self.zone), before.map(|it| &it.named.id))
    }

    fn report(&self, edit: impl FnOnce(&mut LoadBalancerStatus)) {
        let mut status = self.cluster.status.lock();
        let mut own = status.load_balancer(self.zone).cloned().unwrap_or_default();
        edit(&mut own);
        status.set_load_balancer(self.zone, Some(own));
    }

    /// It is created beside the `others`, whose addresses it admits.
    async fn ensure(&self, others: impl Future<Output = Step>) -> Step<Ensured> {
        let (scope, (seen, ())) = (self.cluster.scope, all!(self.find_or_create(), others)?);
        let built = if self.is_early(&seen) {
            load_balancer::require_active(scope, &seen)
        } else {
            scope.managed(Type::LoadBalancer, self.ensure_parts(&seen)).await?;
            Ok(())
        };
        let floating = floating::on_port(self.cluster, self.references, self.zone, &seen.vip_port_id).await?;
        self.report(|status| status.ip.clone_from(&floating));
        Ok(Ensured { address: floating.unwrap_or_else(|| seen.vip_address.clone()), seen, built })
    }

    /// Whether its address is published while it is still building. Only an amphora is sure to take the connection that
    /// the first server waits for, since it has no healthy member yet.
    fn is_early(&self, seen: &LoadBalancer) -> bool {
        seen.provisioning_status == "PENDING_CREATE"
            && load_balancer::AMPHORA.contains(&seen.provider.as_str())
            && self.cluster.scope.entry::<Port>(&self.cluster.names.vip_port(None)).id() == Some(&seen.vip_port_id)
            && early_start::is_allowed(self.cluster.owner)
    }

    async fn find_or_create(&self) -> Step<Arc<LoadBalancer>> {
        let (cluster, scope) = (self.cluster, self.cluster.scope);
        let seen = match scope.find::<LoadBalancer>(&self.slot()).await? {
            Some(seen) => {
                // Status does not name the port. One of our name is ours because the load balancer is on it.
                let name = cluster.names.vip_port(self.zone);
                let own = scope.select(|port: &Port| port.id == seen.vip_port_id && port.name == name).await?;
                scope.find::<Port>(&cluster.slot(name, own.first().map(|port| &port.id))).await?;
                seen
            }
            None => Box::pin(self.create()).await?,
        };
        scope.watch(&*seen);
        self.report(|status| {
            status.named = named(&seen);
            status.provider = Some(seen.provider.clone()).filter(|name| !name.is_empty());
            status.internal_ip = Some(seen.vip_address.clone()).filter(|address| !address.is_empty());
        });
        Box::pin(self.mend(&seen)).await?;
        Ok(seen)
    }

    /// Done when it has its listeners, pools and monitors.
    async fn ensure_parts(&self, seen: &LoadBalancer) -> Step {
        let cluster = self.cluster;
        // Members come and go all the time, and the endpoint serves meanwhile.
        if seen.provisioning_status == "PENDING_UPDATE" && cluster.in_service() {
            return cluster.scope.reconcile.ignore_waiting(load_balancer::require_active(cluster.scope, seen));
        }
        let slot = &self.slot();
        let mut parts = self.parts(slot, &seen.vip_address);
        let mut enforced = parts.allowed_cidrs.clone();
        if seen.provider == OVN
            && !std::mem::take(&mut parts.allowed_cidrs).is_empty()
            && cluster.spec.managed_security_groups.is_none()
        {
            let note =
                format!("{FIELD}.allowedCIDRs is not enforced: with the ovn provider that needs managedSecurityGroups");
            cluster.scope.reconcile.warn_once("AllowedCIDRsUnsupported", note);
            enforced.clear();
        }
        let ensured = parts.ensure(cluster.scope, seen).await;
        if ensured.is_ok() {
            self.report(|status| status.allowed_cidrs = enforced);
        }
        if cluster.in_service() { cluster.scope.reconcile.ignore_waiting(ensured) } else { ensured }
    }

    /// `vip` is an address or a range of the load balancer's family.
    fn parts<'a>(&self, slot: &'a Slot, vip: &str) -> Parts<'a> {
        let monitor = self.options.monitor.clone().unwrap_or_default();
        let or = |given: Option<i32>, default| given.filter(|value| *value > 0).unwrap_or(default);
        let timing = Timing {
            delay: or(monitor.delay, 10),
            timeout: or(monitor.timeout, 5),
            max_retries: or(monitor.max_retries, 5),
            max_retries_down: or(monitor.max_retries_down, 3),
        };
        Parts { slot, ports: self.cluster.spec.balanced_ports(), allowed_cidrs: allowed(self.cluster, vip), timing }
    }
}

/// Who may connect to `vip`. Empty is anyone.
fn allowed(cluster: &ClusterScope<'_>, vip: &str) -> Vec<String> {
    let (status, given) = (cluster.status.lock(), cluster.spec.load_balancer().map_or(&[][..], |it| &it.allowed_cidrs));
    let subnets = status.network.iter().flat_map(|network| &network.subnets).map(|subnet| &subnet.cidr);
    let bastion = status.bastion.iter().flat_map(|bastion| [&bastion.ip, &bastion.floating_ip]).flatten();
    // Machines reach a floating endpoint from the router's address.
    let own = subnets.chain(bastion).chain(status.router.iter().flat_map(|router| &router.ips));
    let all = given.iter().chain(own.filter(|_| !given.is_empty()));
    let in_family = all.filter(|text| text.contains(':') == vip.contains(':'));
    Vec::from_iter(BTreeSet::from_iter(in_family.filter_map(|text| Some(prefix(text)?.trunc().to_string()))))
}

/// The allow-list, if the load balancer cannot have one. `ovn` keeps a client's address, so security groups can filter by it.
pub fn left_to_groups(cluster: &ClusterScope<'_>) -> Vec<String> {
    let single = cluster.status.lock().load_balancer(None).filter(|it| it.provider.as_deref() == Some(OVN)).cloned();
    single.map(|it| allowed(cluster, &it.internal_ip.unwrap_or_default())).unwrap_or_default()
}
