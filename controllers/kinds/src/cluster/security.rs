//! A cluster's managed security groups.

use std::sync::Arc;

use capo_api::cluster::ClusterSpec;
use capo_api::cluster_status::GroupStatus;
use capo_api::egress::Destination;
use capo_api::lifecycle::Type;
use capo_api::load_balancer::{LoadBalancerSpec, OVN};
use capo_api::non_empty;
use capo_api::security::ManagedGroup::{self, Bastion, ControlPlane, Worker};
use capo_api::security::ManagedSecurityGroups;
use capo_cloud::neutron::SecurityGroup;
use capo_resources::security_group::WantedGroup;
use capo_resources::{Scope, rules};
use capo_runtime::{Step, all, each};

use super::scope::ClusterScope;
use crate::shared::egress;
use crate::shared::references::References;
use crate::shared::rules::Policy;

#[derive(Clone)]
pub struct Groups {
    spec: ManagedSecurityGroups,
    control_plane: Arc<SecurityGroup>,
    worker: Arc<SecurityGroup>,
    bastion: Option<Arc<SecurityGroup>>,
    pub etcd: Option<Arc<SecurityGroup>>,
}

/// Whether the nodes' rules depend on the endpoint. Restricted egress has to allow its addresses, and with `ovn` the
/// control plane's rules do the work of the load balancer's allow-list.
pub fn waits_for_endpoint(spec: &ClusterSpec) -> bool {
    let may_filter =
        |it: &LoadBalancerSpec| !it.allowed_cidrs.is_empty() && non_empty(&it.provider).is_none_or(|name| name == OVN);
    spec.restricts_egress()
        || (spec.policy(Type::LoadBalancer).guarantees() && spec.load_balancer().is_some_and(may_filter))
}

pub async fn ensure(cluster: &ClusterScope<'_>, references: &References) -> Step<Option<Groups>> {
    let (Some(spec), scope, before) = (&cluster.spec.managed_security_groups, cluster.scope, cluster.before) else {
        return Ok(None);
    };
    let bastion = async {
        match cluster.spec.bastion() {
            Some(_) => group(cluster, &scope.for_bastion(), Bastion, &before.bastion_security_group).await.map(Some),
            None => Ok(None),
        }
    };
    let etcd = async {
        let wanted = WantedGroup { slot: cluster.slot(cluster.names.etcd_security_group(), None) };
        if cluster.spec.etcd.is_some() { scope.ensure(&wanted).await.map(Some) } else { Ok(None) }
    };
    let (control_plane, worker, bastion, etcd) = all!(
        group(cluster, scope, ControlPlane, &before.control_plane_security_group),
        group(cluster, scope, Worker, &before.worker_security_group),
        bastion,
        etcd
    )?;
    let groups = Groups { spec: spec.clone(), control_plane, worker, bastion, etcd };

    let control_plane = Some(&groups.control_plane).filter(|_| !waits_for_endpoint(cluster.spec));
    let worker = Some(&groups.worker).filter(|_| !spec.restricts_egress());
    let present = [(control_plane, ControlPlane), (worker, Worker), (groups.bastion.as_ref(), Bastion)];
    let policy = groups.policy(cluster, references);
    let fills: Vec<_> =
        present.into_iter().filter_map(|(seen, role)| Some(fill(scope, seen?, &policy, role))).collect();
    each(fills).await?;
    if let Some(group) = &groups.etcd {
        rules::apply(scope, group, &policy.etcd_rules(&group.id)).await?;
    }

    let report = |group: &SecurityGroup| Some(GroupStatus { id: group.id.clone(), name: group.name.clone() });
    let mut status = cluster.status.lock();
    (status.control_plane_security_group, status.worker_security_group) =
        (report(&groups.control_plane), report(&groups.worker));
    if let Some(group) = &groups.bastion {
        status.bastion_security_group = report(group);
    }
    Ok(Some(groups))
}

async fn fill(scope: &Scope<'_>, seen: &Arc<SecurityGroup>, policy: &Policy<'_>, role: ManagedGroup) -> Step {
    rules::apply(scope, seen, &policy.rules(role)).await
}

impl Groups {
    fn policy(&self, cluster: &ClusterScope<'_>, references: &References) -> Policy<'_> {
        let ids = (&*self.control_plane.id, &*self.worker.id, self.bastion.as_ref().map(|group| group.id.as_str()));
        Policy {
            etcd_id: self.etcd.as_ref().map(|it| it.id.as_str()),
            ..Policy::new(cluster.spec, &self.spec, references, ids)
        }
    }

    /// `clients` may reach the API, and with none anyone may. It is at `addresses`, and at those in status.
    pub async fn fill_for_endpoint(
        &self,
        cluster: &ClusterScope<'_>,
        references: &References,
        clients: Vec<String>,
        addresses: &[String],
    ) -> Step {
        let (scope, mut policy) = (cluster.scope, Policy { clients, ..self.policy(cluster, references) });
        if self.spec.restricts_egress() {
            policy.destinations = [endpoint(cluster, addresses), cloud(cluster).await?].concat();
            fill(scope, &self.worker, &policy, Worker).await?;
        }
        fill(scope, &self.control_plane, &policy, ControlPlane).await
    }
}

fn endpoint(cluster: &ClusterScope<'_>, addresses: &[String]) -> Vec<Destination> {
    let (spec, status) = (cluster.spec, cluster.status.lock());
    let balanced = status.load_balancers().flat_map(|(_, it)| [&it.ip, &it.internal_ip]).flatten();
    let own = addresses.iter().chain(balanced).chain(status.virtual_ip.iter().map(|it| &it.address));
    let all = own.map(String::as_str).chain(spec.endpoint_host());
    all.flat_map(|host| {
        spec.balanced_ports().into_iter().map(move |port| Destination::new("Endpoint", host, "tcp", port))
    })
    .collect()
}

async fn cloud(cluster: &ClusterScope<'_>) -> Step<Vec<Destination>> {
    let (spec, scope) = (cluster.spec, cluster.scope);
    for line in egress::shut_out(spec, &scope.project).await? {
        scope.reconcile.warn_once("EgressRestricted", line);
    }
    egress::of_cloud_provider(spec, &scope.project).await
}

async fn group(
    cluster: &ClusterScope<'_>,
    scope: &Scope<'_>,
    role: ManagedGroup,
    before: &Option<GroupStatus>,
) -> Step<Arc<SecurityGroup>> {
    let slot = cluster.slot(cluster.names.security_group(role), before.as_ref().map(|group| &group.id));
    scope.ensure(&WantedGroup { slot }).await
}
