//! A cluster's managed security groups.

use std::sync::Arc;

use capo_api::cluster_status::GroupStatus;
use capo_api::security::ManagedGroup::{self, Bastion, ControlPlane, Worker};
use capo_cloud::neutron::SecurityGroup;

use super::Build;
use super::references::References;
use super::rules::Policy;
use crate::reconcile::{Step, all, each};
use crate::resources::security_group::WantedGroup;
use crate::resources::{Scope, rules};

pub async fn ensure(build: &Build<'_>, references: &References) -> Step {
    let (Some(groups), scope, before) = (&build.spec.managed_security_groups, build.scope, build.before) else {
        return Ok(());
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

    let policy = Policy {
        groups,
        control_plane_id: &control_plane.id,
        worker_id: &worker.id,
        bastion_id: bastion.as_ref().map(|group| group.id.as_str()),
        ports: build.spec.balanced_ports(),
        subnets: match &references.network {
            Some(existing) => existing.subnets.iter().map(|subnet| subnet.cidr.as_str()).collect(),
            None => build.spec.managed_subnets.iter().map(|subnet| subnet.cidr.as_str()).collect(),
        },
    };
    let present = [(&control_plane, ControlPlane), (&worker, Worker)]
        .into_iter()
        .chain(bastion.iter().map(|group| (group, Bastion)));
    let fills: Vec<_> =
        present.map(|(seen, role)| scope.update(seen.clone(), rules::changes(seen, &policy.rules(role)))).collect();
    each(fills).await?;

    let report = |group: &SecurityGroup| Some(GroupStatus { id: group.id.clone(), name: group.name.clone() });
    let mut status = build.status.lock();
    (status.control_plane_security_group, status.worker_security_group) = (report(&control_plane), report(&worker));
    if let Some(group) = &bastion {
        status.bastion_security_group = report(group);
    }
    Ok(())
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
