//! Removes what the workload's cloud controller manager and CSI driver left. None of it has our mark.

use std::sync::Arc;
use std::time::Duration;

use capo_api::condition::Reason;
use capo_api::{OpenStackCluster, non_empty};
use capo_cloud::cinder::{Snapshot, Volume};
use capo_cloud::neutron::{FloatingIp, Network, Port, SecurityGroup};
use capo_cloud::octavia::LoadBalancer;
use capo_cloud::{Instant, Resource, Service};
use capo_resources::{Owned, Scope};
use capo_runtime::{NotReady, Step, Timer, both, each};

use super::cloud_provider;
use super::state::State;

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
        let vouched = object.spec.cleanup.as_ref().and_then(|cleanup| non_empty(&cleanup.cluster_name));
        let names =
            cloud_provider::generated_name(scope.reconcile, object).into_iter().chain(vouched.map(String::from));
        Self { scope: scope.under(None), names: names.collect(), has_own_project: object.spec.region().is_some() }
    }

    fn is_named(&self, cluster: &str) -> bool {
        self.has_own_project || self.names.iter().any(|name| name == cluster)
    }

    fn has_name(&self) -> bool {
        self.has_own_project || !self.names.is_empty()
    }

    /// What policy forbids is reported and passed over.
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
        self.if_allowed(self.scope.select_since(since, wanted).await)
    }

    async fn delete<T: Owned>(&self, all: &[Arc<T>]) -> Step {
        each(all.iter().map(|seen| async { self.if_allowed(self.scope.delete(&**seen).await) })).await.map(drop)
    }

    async fn has(&self, service: Service) -> Step<bool> {
        self.scope.project.has(service).await.map_err(|error| NotReady::cloud("read the catalog", &error))
    }

    /// Call once the cluster's servers are gone. `networks` are those that we created.
    pub async fn delete_load_balancers(&self, networks: &[Arc<Network>]) -> Step {
        if (networks.is_empty() && !self.has_name()) || !self.has(Service::LoadBalancer).await? {
            return Ok(());
        }
        let load_balancers = self.load_balancers(networks).await?;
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
            let is_theirs = |floating: &FloatingIp| {
                floating.description.starts_with("Floating IP for Kubernetes external service ")
                    && load_balancers
                        .iter()
                        .any(|load_balancer| floating.port_id.as_ref() == Some(&load_balancer.vip_port_id))
            };
            self.delete(&self.list(is_theirs).await?).await?;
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
        let is_stranger = |port: &Port| is_here(&port.network_id) && port.device_owner.starts_with("compute:");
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
        self.delete(&ours).await?;
        let mut blocked = Ok(());
        let mut volumes = self.list(|volume: &Volume| is_ours(volume.metadata.get(CSI_CLUSTER))).await?;
        volumes.retain(|volume| {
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
