//! Removes what the workload's cloud controller manager and CSI driver left. None of it has our mark.

use std::sync::Arc;
use std::time::Duration;

use capo_api::OpenStackCluster;
use capo_api::condition::Reason;
use capo_cloud::cinder::{Snapshot, Volume};
use capo_cloud::neutron::{FloatingIp, Network, Port, SecurityGroup};
use capo_cloud::octavia::LoadBalancer;
use capo_cloud::{Instant, Resource, ResourceKind, Service};
use capo_resources::{Owned, Scope, floating_ip};
use capo_runtime::{NotReady, Retry, Step, Timer, both, each};

use super::provider_name;
use super::state::State;
use crate::shared::disposable::Disposable;

const LOAD_BALANCER_PREFIX: &str = "kube_service_";
const CSI_CLUSTER: &str = "cinder.csi.openstack.org/cluster";
/// A list is at most this old.
const LIST_AGE: Timer = Timer::new("cleanup", Duration::from_secs(10));

/// A Service as `<namespace>/<name>`, and the name of its cluster.
type Origin<'a> = (&'a str, &'a str);

fn origin<'a>(description: &'a str, before: &str, between: &str) -> Option<Origin<'a>> {
    description.strip_prefix(before)?.split_once(between)
}

fn load_balancer_origin(load_balancer: &LoadBalancer) -> Option<Origin<'_>> {
    let found = origin(&load_balancer.description, "Kubernetes external service ", " from cluster ")?;
    // Services can share a load balancer, even across clusters.
    let own = format!("{LOAD_BALANCER_PREFIX}{}_", found.1);
    let is_shared =
        load_balancer.tags.iter().any(|tag| tag.starts_with(LOAD_BALANCER_PREFIX) && !tag.starts_with(&own));
    (load_balancer.name.starts_with(LOAD_BALANCER_PREFIX) && !is_shared).then_some(found)
}

/// The Services that use it, each as `<namespace>_<name>`.
fn services(load_balancer: &LoadBalancer) -> Vec<String> {
    let (service, cluster) = load_balancer_origin(load_balancer).unwrap_or_default();
    let own = format!("{LOAD_BALANCER_PREFIX}{cluster}_");
    let tagged: Vec<String> =
        load_balancer.tags.iter().filter_map(|tag| Some(tag.strip_prefix(&own)?.into())).collect();
    if tagged.is_empty() { vec![service.replace('/', "_")] } else { tagged }
}

fn group_origin(group: &SecurityGroup) -> Option<Origin<'_>> {
    origin(&group.description, "Security Group for ", " Service LoadBalancer in cluster ")
        .filter(|_| group.name.starts_with("lb-sg-"))
}

pub struct Workload<'a> {
    /// Under no lifecycle, which is about the cluster's own resources.
    scope: Scope<'a>,
    /// The names that no other cluster in the project has.
    names: Vec<String>,
    has_own_project: bool,
}

impl<'a> Workload<'a> {
    pub fn new(scope: &Scope<'a>, object: &OpenStackCluster) -> Self {
        let vouched = provider_name::vouched(object);
        let names =
            provider_name::generated(&scope.reconcile.record, object).into_iter().chain(vouched.map(String::from));
        Self { scope: scope.under(None), names: names.collect(), has_own_project: object.spec.region().is_some() }
    }

    fn is_named(&self, cluster: &str) -> bool {
        self.has_own_project || self.names.iter().any(|name| name == cluster)
    }

    fn has_name(&self) -> bool {
        self.has_own_project || !self.names.is_empty()
    }

    /// A deletion that policy forbids is reported and passed over.
    fn if_allowed<T: Default>(&self, step: Step<T>) -> Step<T> {
        step.or_else(|why| {
            if !why.is_forbidden {
                return Err(why);
            }
            self.scope.reconcile.warn_once("CleanupForbidden", why.without_request_id());
            Ok(T::default())
        })
    }

    /// From a list that is recent, and later than the last machine.
    async fn list<T: Resource>(&self, wanted: impl Fn(&T) -> bool) -> Step<Vec<Arc<T>>> {
        let since = Instant::now() - LIST_AGE.elapsed(self.scope.reconcile, "").min(LIST_AGE.duration);
        self.scope.select_since(since, wanted).await.map_err(|why| {
            let field = if T::COLLECTION.service == Service::BlockStorage { "volumes" } else { "loadBalancers" };
            let message = format!("{why}; to leave what the workload made, set spec.cleanup.{field} to Keep");
            if why.retry == Retry::NeedsUser { why.with_message(message) } else { why }
        })
    }

    async fn delete<T: Owned>(&self, all: &[Arc<T>]) -> Step {
        each(all.iter().map(|seen| async { self.if_allowed(self.scope.delete(&**seen).await) })).await.map(drop)
    }

    /// Says so, and keeps it out of the way of a region's project.
    fn keep(&self, kind: ResourceKind, id: &str, name: &str) {
        let record = &self.scope.reconcile.record;
        let cause = match Disposable::of(record).is_known() {
            true => "the workload had not let go of it",
            false => "the workload could not be asked whether it wants it kept",
        };
        State::of(record).kept.insert(id);
        self.scope.reconcile.warn_once("Kept", format!("{kind} {name} ({id}) stays, since {cause}"));
    }

    async fn has(&self, service: Service) -> Step<bool> {
        self.scope.project.has(service).await.map_err(|error| NotReady::cloud("read the catalog", &error))
    }

    /// Call once the cluster's servers are gone. `networks` are those that we created.
    pub async fn delete_load_balancers(&self, networks: &[Arc<Network>]) -> Step {
        if (networks.is_empty() && !self.has_name()) || !self.has(Service::LoadBalancer).await? {
            return Ok(());
        }
        let load_balancers = match self.load_balancers(networks).await {
            // Many clouds give Octavia to few users. Neutron can tell that there is no load balancer, since each has a port.
            Err(why) if why.is_forbidden => {
                let may_be_ours = |port: &Port| self.has_name() || networks.iter().any(|it| it.id == port.network_id);
                let ports = self.list(|port: &Port| port.is_load_balancer_s() && may_be_ours(port)).await?;
                if ports.is_empty() { Vec::new() } else { return Err(why) }
            }
            listed => listed?,
        };
        let origins: Vec<Origin<'_>> =
            load_balancers.iter().filter_map(|load_balancer| load_balancer_origin(load_balancer)).collect();
        let (reconcile, noted) =
            (self.scope.reconcile, State::of(&self.scope.reconcile.record).service_security_groups);
        // Only its load balancer ties a group to this cluster, so it is noted before that goes.
        let is_ours = |group: &SecurityGroup| {
            group_origin(group).is_some_and(|origin| self.is_named(origin.1) || origins.contains(&origin))
                || noted.contains(&group.id)
        };
        let may_have_groups = self.has_name() || !origins.is_empty() || !noted.all().is_empty();
        let groups = if may_have_groups { self.list(is_ours).await? } else { Vec::new() };
        for group in &groups {
            noted.insert(&group.id);
        }
        if !load_balancers.is_empty() {
            // One that is not attached may have been kept on purpose, and one that the user gave has another text.
            let is_theirs =
                |it: &FloatingIp| it.description.starts_with("Floating IP for Kubernetes external service ");
            let (mut released, disposable) = (Vec::new(), Disposable::of(&reconcile.record));
            for floating in self.list(is_theirs).await? {
                match load_balancers.iter().find(|it| floating.port_id.as_ref() == Some(&it.vip_port_id)) {
                    Some(it) if services(it).iter().all(|service| disposable.has(service)) => released.push(floating),
                    Some(_) => self.keep(FloatingIp::KIND, &floating.id, &floating.floating_ip_address),
                    None => {}
                }
            }
            for floating in released {
                if !floating_ip::release(&self.scope, &floating).await? {
                    State::of(&reconcile.record).kept.insert(&floating.id);
                }
            }
            self.delete(&load_balancers).await?;
        }
        // One that is in use is that of a Service with the same name in another cluster.
        let unused = async |group: &SecurityGroup| match self.if_allowed(self.scope.delete(group).await) {
            Err(why) if why.reason == Reason::DeletionBlocked => {
                reconcile.warn_once(
                    "LeftInUse",
                    format!("SecurityGroup {} ({}) is in use, and stays", group.name, group.id),
                );
                Ok(())
            }
            step => step,
        };
        each(groups.iter().map(|group| unused(group))).await.map(drop)
    }

    async fn load_balancers(&self, networks: &[Arc<Network>]) -> Step<Vec<Arc<LoadBalancer>>> {
        let is_named =
            |load_balancer: &LoadBalancer| load_balancer_origin(load_balancer).is_some_and(|it| self.is_named(it.1));
        let is_here = |network_id: &String| networks.iter().any(|network| network.id == *network_id);
        let mut found = self
            .list(|it: &LoadBalancer| {
                is_named(it) || (load_balancer_origin(it).is_some() && is_here(&it.vip_network_id))
            })
            .await?;
        // Another cluster may run on our network, and then its load balancers are there too.
        let is_stranger = |port: &Port| is_here(&port.network_id) && port.is_server_s();
        if !found.iter().all(|it| is_named(it))
            && !self.scope.select_since(Instant::now(), is_stranger).await?.is_empty()
        {
            found.retain(|load_balancer| is_named(load_balancer));
        }
        Ok(found)
    }

    pub async fn delete_volumes(&self) -> Step {
        if !self.has_name() || !self.has(Service::BlockStorage).await? {
            return Ok(());
        }
        let is_ours = |cluster: Option<&String>| cluster.is_some_and(|cluster| self.is_named(cluster));
        let (ours, others): (Vec<_>, Vec<_>) =
            self.list(|_: &Snapshot| true).await?.into_iter().partition(|it| is_ours(it.metadata.get(CSI_CLUSTER)));
        let disposable = Disposable::of(&self.scope.reconcile.record);
        let (ours, retained): (Vec<_>, Vec<_>) = ours.into_iter().partition(|it| disposable.has(&it.id));
        retained.iter().for_each(|it| self.keep(Snapshot::KIND, &it.id, &it.name));
        self.delete(&ours).await?;
        let mut blocked = Ok(());
        let mut volumes = self.list(|volume: &Volume| is_ours(volume.metadata.get(CSI_CLUSTER))).await?;
        volumes.retain(|volume| {
            if !disposable.has(&volume.id) || retained.iter().any(|snapshot| snapshot.volume_id == volume.id) {
                self.keep(Volume::KIND, &volume.id, &volume.name);
                return false;
            }
            let cause = match others.iter().chain(&ours).find(|snapshot| snapshot.volume_id == volume.id) {
                Some(snapshot) => format!("has the snapshot {}", snapshot.id),
                None if volume.status == "in-use" => "is attached to a server".into(),
                None => return true,
            };
            let message = format!("Volume {} {cause}; mend that, or set spec.cleanup.volumes to Keep", volume.id);
            blocked = both(blocked.clone(), Step::<()>::Err(NotReady::needs_user(Reason::DeletionBlocked, message)))
                .map(drop);
            false
        });
        both(self.delete(&volumes).await, blocked).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use capo_cloud::neutron::Common;

    use super::*;

    #[test]
    fn a_load_balancer_is_a_service_s_by_name_and_description_unless_another_cluster_shares_it() {
        let of = |name: &str, tags: &[&str]| {
            let description = "Kubernetes external service ns/web from cluster c".into();
            let tags = tags.iter().copied().map(String::from).collect();
            let common = Common { id: String::new(), name: name.into(), description, tags };
            load_balancer_origin(&LoadBalancer { common, ..Default::default() })
                .map(|(service, cluster)| format!("{service} {cluster}"))
        };
        assert_eq!(of("kube_service_c_ns_web", &["kube_service_c_ns_other", "mine"]).unwrap(), "ns/web c");
        assert_eq!(of("kube_service_c_ns_web", &["kube_service_c2_ns_web"]), None);
        assert_eq!(of("renamed", &[]), None);
    }
}
