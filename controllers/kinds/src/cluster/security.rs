//! A cluster's managed security groups.

use std::sync::Arc;

use capo_api::cluster::ClusterSpec;
use capo_api::cluster_status::GroupStatus;
use capo_api::lifecycle::Type;
use capo_api::load_balancer::OVN;
use capo_api::non_empty;
use capo_api::security::ManagedGroup::{self, Bastion, ControlPlane, Worker};
use capo_api::security::ManagedSecurityGroups;
use capo_cloud::neutron::SecurityGroup;
use capo_resources::security_group::WantedGroup;
use capo_resources::{Scope, rules};
use capo_runtime::{Step, all, each};

use super::scope::ClusterScope;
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

/// Whether the control plane's rules depend on the load balancer: with `ovn` they have to do the work of its allow-list.
pub fn waits_for_load_balancer(spec: &ClusterSpec) -> bool {
    spec.policy(Type::LoadBalancer).guarantees()
        && spec
            .load_balancer()
            .is_some_and(|it| !it.allowed_cidrs.is_empty() && non_empty(&it.provider).is_none_or(|name| name == OVN))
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

    let control_plane = Some(&groups.control_plane).filter(|_| !waits_for_load_balancer(cluster.spec));
    let present = [(control_plane, ControlPlane), (Some(&groups.worker), Worker), (groups.bastion.as_ref(), Bastion)];
    let policy = groups.policy(cluster, references, Vec::new());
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
    fn policy(&self, cluster: &ClusterScope<'_>, references: &References, clients: Vec<String>) -> Policy<'_> {
        let ids = (&*self.control_plane.id, &*self.worker.id, self.bastion.as_ref().map(|group| group.id.as_str()));
        Policy { clients, ..Policy::new(cluster.spec, &self.spec, references, ids) }
    }

    /// `clients` may reach the API. With none, anyone may.
    pub async fn fill_control_plane(
        &self,
        cluster: &ClusterScope<'_>,
        references: &References,
        clients: Vec<String>,
    ) -> Step {
        fill(cluster.scope, &self.control_plane, &self.policy(cluster, references, clients), ControlPlane).await
    }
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
