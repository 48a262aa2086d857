//! A cluster's managed security groups.

use std::sync::Arc;

use capo_api::cluster_status::GroupStatus;
use capo_api::security::ManagedGroup::{self, ControlPlane, Worker};
use capo_cloud::neutron::SecurityGroup;

use super::Build;
use super::references::References;
use super::rules::Policy;
use crate::reconcile::{Step, all};
use crate::resources::rules;
use crate::resources::security_group::WantedGroup;

pub async fn ensure(build: &Build<'_>, references: &References) -> Step {
    let Some(groups) = &build.spec.managed_security_groups else { return Ok(()) };
    let (control_plane, worker) = all(
        group(build, ControlPlane, build.before.control_plane_security_group.as_ref()),
        group(build, Worker, build.before.worker_security_group.as_ref()),
    )
    .await?;
    let subnets = match &references.network {
        Some(existing) => existing.subnets.iter().map(|subnet| subnet.cidr.as_str()).collect(),
        None => build.spec.managed_subnets.iter().map(|subnet| subnet.cidr.as_str()).collect(),
    };
    let policy = Policy {
        groups,
        control_plane_id: &control_plane.id,
        worker_id: &worker.id,
        api_port: build.spec.api_port(),
        subnets,
    };
    let fill =
        |seen: &Arc<SecurityGroup>, role| build.scope.update(seen.clone(), rules::changes(seen, &policy.rules(role)));
    all(fill(&control_plane, ControlPlane), fill(&worker, Worker)).await?;

    let report = |group: &SecurityGroup| Some(GroupStatus { id: group.id.clone(), name: group.name.clone() });
    let mut status = build.status.lock();
    (status.control_plane_security_group, status.worker_security_group) = (report(&control_plane), report(&worker));
    Ok(())
}

async fn group(build: &Build<'_>, role: ManagedGroup, before: Option<&GroupStatus>) -> Step<Arc<SecurityGroup>> {
    let slot = build.slot(build.names.security_group(role), before.map(|group| &group.id));
    build.scope.ensure(&WantedGroup { slot }).await
}
