//! A cluster's managed security groups.

use std::sync::Arc;

use capo_api::balancer::OVN;
use capo_api::cluster::ClusterSpec;
use capo_api::cluster_status::GroupStatus;
use capo_api::given;
use capo_api::lifecycle::Type;
use capo_api::security::ManagedGroup::{self, Bastion, ControlPlane, Worker};
use capo_api::security::ManagedSecurityGroups;
use capo_cloud::neutron::SecurityGroup;

use super::Build;
use super::references::References;
use super::rules::Policy;
use crate::reconcile::{Step, all, each};
use crate::resources::security_group::WantedGroup;
use crate::resources::{Scope, rules};

#[derive(Clone)]
pub struct Groups {
    spec: ManagedSecurityGroups,
    control_plane: Arc<SecurityGroup>,
    worker: Arc<SecurityGroup>,
    bastion: Option<Arc<SecurityGroup>>,
}

/// Whether the control plane's rules depend on the balancer: with `ovn` they have to do the work of its allow-list.
pub fn waits_for_balancer(spec: &ClusterSpec) -> bool {
    spec.policy(Type::LoadBalancer).guarantees()
        && spec
            .load_balancer()
            .is_some_and(|it| !it.allowed_cidrs.is_empty() && given(&it.provider).is_none_or(|name| name == OVN))
}

pub async fn ensure(build: &Build<'_>, references: &References) -> Step<Option<Groups>> {
    let (Some(spec), scope, before) = (&build.spec.managed_security_groups, build.scope, build.before) else {
        return Ok(None);
    };
    let bastion = async {
        match build.spec.bastion() {
            Some(_) => group(build, &scope.for_bastion(), Bastion, &before.bastion_security_group).await.map(Some),
            None => Ok(None),
        }
    };
    let nodes = all(
        group(build, scope, ControlPlane, &before.control_plane_security_group),
        group(build, scope, Worker, &before.worker_security_group),
    );
    let ((control_plane, worker), bastion) = all(nodes, bastion).await?;
    let groups = Groups { spec: spec.clone(), control_plane, worker, bastion };

    let control_plane = Some(&groups.control_plane).filter(|_| !waits_for_balancer(build.spec));
    let present = [(control_plane, ControlPlane), (Some(&groups.worker), Worker), (groups.bastion.as_ref(), Bastion)];
    let policy = groups.policy(build, references, Vec::new());
    let fills: Vec<_> =
        present.into_iter().filter_map(|(seen, role)| Some(fill(scope, seen?, &policy, role))).collect();
    each(fills).await?;

    let report = |group: &SecurityGroup| Some(GroupStatus { id: group.id.clone(), name: group.name.clone() });
    let mut status = build.status.lock();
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
    fn policy(&self, build: &Build<'_>, references: &References, clients: Vec<String>) -> Policy<'_> {
        Policy {
            groups: &self.spec,
            control_plane_id: &self.control_plane.id,
            worker_id: &self.worker.id,
            bastion_id: self.bastion.as_ref().map(|group| group.id.as_str()),
            ports: build.spec.balanced_ports(),
            clients,
            bastion_clients: build.spec.bastion().map(|(bastion, _)| bastion.allowed_cidrs.clone()).unwrap_or_default(),
            subnets: match &references.network {
                Some(existing) => existing.subnets.iter().map(|subnet| subnet.cidr.clone()).collect(),
                None => references.ranges.iter().map(|range| range.to_string()).collect(),
            },
        }
    }

    /// `clients` may reach the API. With none, anyone may.
    pub async fn fill_control_plane(&self, build: &Build<'_>, references: &References, clients: Vec<String>) -> Step {
        fill(build.scope, &self.control_plane, &self.policy(build, references, clients), ControlPlane).await
    }
}

async fn group(
    build: &Build<'_>,
    scope: &Scope<'_>,
    role: ManagedGroup,
    before: &Option<GroupStatus>,
) -> Step<Arc<SecurityGroup>> {
    let slot = build.slot(build.names.security_group(role), before.as_ref().map(|group| &group.id));
    scope.ensure(&WantedGroup { slot }).await
}
