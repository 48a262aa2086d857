//! What stands in the way of a deletion. It is looked for first, so that nothing is taken away from it.

use std::sync::Arc;
use std::time::Duration;

use capo_api::OpenStackCluster;
use capo_api::condition::Reason;
use capo_api::kind::{Kind, namespace_of};
use capo_cloud::Instant;
use capo_cloud::neutron::{Network, PORTS, Port, SecurityGroup};
use capo_cloud::octavia::LoadBalancer;
use capo_resources::{Owned, Scope, member};
use capo_runtime::{NotReady, Step, Timer, both};
use kube::ResourceExt;

const SHOWN: usize = 10;
/// A list that shows nobody is used for this long.
const LIST_AGE: Timer = Timer::new("blockers", Duration::from_secs(30));

fn describe<'a>(ports: impl Iterator<Item = &'a Port>) -> String {
    let describe = |port: &Port| match port.device_id.strip_prefix("lb-") {
        Some(load_balancer) => format!("LoadBalancer {load_balancer} (port {})", port.id),
        None => format!("port {} (name {:?}, device {:?} {})", port.id, port.name, port.device_owner, port.device_id),
    };
    ports.take(SHOWN).map(describe).collect::<Vec<_>>().join(", ")
}

fn require_none<'a, T: Owned>(held: &T, ports: impl Iterator<Item = &'a Port>) -> Step {
    match describe(ports) {
        ports if ports.is_empty() => Ok(()),
        ports => Err(NotReady::needs_user(
            Reason::DeletionBlocked,
            format!("{} {} is held by {ports}", T::KIND, held.name()),
        )),
    }
}

fn all_of(steps: impl Iterator<Item = Step>) -> Step {
    steps.reduce(|all, step| both(all, step).map(drop)).unwrap_or(Ok(()))
}

/// The cluster's resources that others can come to depend on.
pub struct Shared<'a> {
    pub networks: &'a [Arc<Network>],
    pub groups: &'a [Arc<SecurityGroup>],
    /// If they were adopted, and so may serve an earlier object's servers.
    pub load_balancers: &'a [Arc<LoadBalancer>],
}

impl Shared<'_> {
    /// Done if no other cluster and no server is on them. Any of the cluster's resources may be of use to those.
    pub async fn require_unused(&self, scope: &Scope<'_>, object: &OpenStackCluster) -> Step {
        if self.networks.is_empty() && self.groups.is_empty() && self.load_balancers.is_empty() {
            return Ok(());
        }
        let bastion = format!("{}-bastion-", object.cluster_name().unwrap_or_default());
        let is_stranger = |port: &Port| !port.name.starts_with(&bastion) && !port.name.starts_with("octavia-lb-");
        let is_on_network = |port: &Port| self.networks.iter().any(|it| it.id == port.network_id);
        let is_in_group = |port: &Port| self.groups.iter().any(|it| port.security_groups.contains(&it.id));
        let mut members = Vec::new();
        for load_balancer in self.load_balancers {
            members.push((load_balancer, member::addresses(scope, load_balancer).await?));
        }
        let is_at =
            |port: &Port, addresses: &[String]| port.fixed_ips.iter().any(|it| addresses.contains(&it.ip_address));
        let is_member = |port: &Port, load_balancer: &LoadBalancer, addresses| {
            port.network_id == load_balancer.vip_network_id && is_at(port, addresses)
        };
        let blocks = |port: &Port| {
            is_stranger(port)
                && port.is_server_s()
                && (is_on_network(port) || is_in_group(port) || members.iter().any(|it| is_member(port, it.0, &it.1)))
        };
        let since = Instant::now() - LIST_AGE.elapsed(scope.reconcile, "").min(LIST_AGE.duration);
        let mut ports = scope.select_since(since, blocks).await?;
        if !ports.is_empty() {
            ports = scope.select_since(Instant::now(), blocks).await?;
        }
        let ports = || ports.iter().map(Arc::as_ref);
        let networks =
            self.networks.iter().map(|it| require_none(&**it, ports().filter(|port| port.network_id == it.id)));
        let groups = self
            .groups
            .iter()
            .map(|it| require_none(&**it, ports().filter(|port| port.security_groups.contains(&it.id))));
        let load_balancers = members
            .iter()
            .map(|(it, addresses)| require_none(&***it, ports().filter(|port| is_member(port, it, addresses))));
        all_of(networks.chain(groups).chain(load_balancers).chain([self.require_no_cluster(scope, object)]))
    }

    fn require_no_cluster(&self, scope: &Scope<'_>, object: &OpenStackCluster) -> Step {
        let network_of = |other: &OpenStackCluster| {
            let id = &other.status.as_ref()?.network.as_ref()?.named.id;
            self.networks.iter().find(|it| it.id == *id)
        };
        let is_lodger = |it: &OpenStackCluster| {
            it.uid() != object.uid() && it.metadata.deletion_timestamp.is_none() && network_of(it).is_some()
        };
        scope.reconcile.context.stores.filter(is_lodger).first().map_or(Ok(()), |other| {
            let message =
                format!("its network is held by the OpenStackCluster {}/{}", namespace_of(&**other), other.name_any());
            Err(NotReady::needs_user(Reason::DeletionBlocked, message))
        })
    }
}

/// Done if the network has no port but Neutron's and those of `routers`. Any other may need a router.
pub async fn require_empty(scope: &Scope<'_>, network: &Network, routers: &[&str]) -> Step {
    let ports: Vec<Port> =
        scope.lookup_since(Instant::now(), &PORTS.list().filter("network_id", &network.id), |_| false).await?;
    require_none(
        network,
        ports.iter().filter(|port| !port.is_neutron_s() && !routers.contains(&port.device_id.as_str())),
    )
}

/// If `step` is blocked, adds the ports whose field `key` names `held`.
pub async fn named<T: Owned>(scope: &Scope<'_>, step: Step, held: &T, key: &str) -> Step {
    let why = match step {
        Err(why) if why.reason == Reason::DeletionBlocked => why,
        step => return step,
    };
    let query = PORTS.list().filter(key, held.id());
    let ports: Vec<Port> = scope.lookup_since(Instant::now(), &query, |_| false).await.unwrap_or_default();
    match require_none(held, ports.iter().filter(|port| !port.is_neutron_s())) {
        Ok(()) => Err(why),
        Err(held) => {
            let message = format!("{held}; {why}");
            Err(why.with_message(message))
        }
    }
}

/// If `step` is blocked, clears the network of the ports that Octavia leaves behind when it rejects a create.
pub async fn clear_abandoned(scope: &Scope<'_>, step: Step, network: &Network) -> Step {
    if !step.as_ref().is_err_and(|why| why.reason == Reason::DeletionBlocked) {
        return step;
    }
    let query = PORTS.list().filter("network_id", &network.id);
    let (scope, mut step) = (scope.under(None), step);
    for port in scope.lookup::<Port>(&query, |_| true).await.unwrap_or_default() {
        if let Some(id) = port.made_for_load_balancer().filter(|_| !port.is_server_s())
            && let Ok(None) = scope.get::<LoadBalancer>(id).await
        {
            step = match scope.delete(&port).await {
                Ok(()) => Err(NotReady::outdated()),
                failed => both(step, failed).map(drop),
            };
        }
    }
    step
}
