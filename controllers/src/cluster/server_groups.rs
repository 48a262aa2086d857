//! The server groups that a cluster's machines ask for. The cluster makes them, so that no two machines race to.

use std::collections::BTreeSet;

use capo_api::cluster_status::ServerGroupStatus;
use capo_api::condition::SERVER_GROUPS_READY;
use capo_api::machine::GroupPolicy;
use capo_cloud::nova::ServerGroup;
use kube::ResourceExt;

use super::Build;
use crate::reconcile::{Entry, Step, each};
use crate::resources::server_group::WantedServerGroup;
use crate::resources::{Owned, Slot};
use crate::store::{members, neighbour};

/// Which machines there are, by pool, and the policies that they ask for.
struct Demand {
    pools: BTreeSet<String>,
    wanted: BTreeSet<(String, GroupPolicy)>,
}

fn demand(build: &Build<'_>) -> Demand {
    let stores = &build.scope.pass.context.stores;
    let mut demand = Demand { pools: BTreeSet::new(), wanted: BTreeSet::new() };
    for object in members(&stores.openstack_machines, build.cluster, &build.cluster.name_any()) {
        if let Some(machine) = stores.owner_machine(&object).filter(|_| object.metadata.deletion_timestamp.is_none()) {
            demand.pools.insert(machine.pool());
            demand.wanted.extend(object.spec.managed_server_group.iter().map(|group| (machine.pool(), group.policy)));
        }
    }
    demand
}

fn name(build: &Build<'_>, pool: &str, policy: GroupPolicy) -> String {
    format!("{}/{pool}/{}", build.cluster.name_any(), policy.name())
}

fn describe(group: &ServerGroup) -> Option<ServerGroupStatus> {
    let (pool, policy) = group.name().split_once('/')?.1.split_once('/')?;
    let policy = GroupPolicy::ALL.into_iter().find(|known| known.name() == policy)?;
    Some(ServerGroupStatus { id: group.id.clone(), pool: pool.into(), policy })
}

pub async fn ensure(build: &Build<'_>) -> Step {
    let (scope, demand) = (build.scope, demand(build));
    let owned = scope.owned::<ServerGroup>(build.before.server_groups.iter().map(|group| group.id.as_str())).await?;
    if owned.is_empty() && demand.wanted.is_empty() {
        let mut status = build.status.lock();
        status.server_groups.clear();
        status.conditions.retain(|condition| condition.kind != SERVER_GROUPS_READY);
        return Ok(());
    }
    let step = async {
        let ensured = each(demand.wanted.iter().map(|(pool, policy)| ensure_one(build, pool, *policy))).await;
        let others = owned.iter().filter_map(|group| Some((group, describe(group)?)));
        for (group, status) in others.filter(|(_, it)| !demand.wanted.contains(&(it.pool.clone(), it.policy))) {
            // One that has members still serves them, whatever our caches say of their machines.
            if is_dormant(build, &demand, &status.pool) || !scope.reread(&**group).await?.members.is_empty() {
                report(build, status);
            } else {
                scope.delete(&**group).await?;
                scope.note::<ServerGroup>(group.name(), Entry::Absent);
                build.status.lock().server_groups.retain(|other| other.id != group.id);
            }
        }
        ensured.map(drop)
    };
    scope.pass.part(SERVER_GROUPS_READY, step).await
}

async fn ensure_one(build: &Build<'_>, pool: &str, policy: GroupPolicy) -> Step {
    let before = build.before.server_groups.iter().find(|group| group.pool == pool && group.policy == policy);
    let slot = Slot::new(name(build, pool, policy), &[], before.map(|group| group.id.as_str()));
    let group = build.scope.ensure(&WantedServerGroup { slot, policy }).await?;
    build.scope.watch(&*group);
    report(build, ServerGroupStatus { id: group.id.clone(), pool: pool.into(), policy });
    Ok(())
}

/// Each group is reported by itself, so that one that fails holds up no other's machines.
fn report(build: &Build<'_>, group: ServerGroupStatus) {
    let groups = &mut build.status.lock().server_groups;
    groups.retain(|other| (&other.pool, other.policy) != (&group.pool, group.policy));
    groups.push(group);
    groups.sort_by(|a, b| (&a.pool, a.policy).cmp(&(&b.pool, b.policy)));
}

/// Whether the pool has no machine just now, but may have again.
fn is_dormant(build: &Build<'_>, demand: &Demand, pool: &str) -> bool {
    let deployments = &build.scope.pass.context.stores.deployments;
    let has_deployment =
        pool.strip_prefix("md-").is_some_and(|name| neighbour(deployments, build.cluster, name).is_some());
    !demand.pools.contains(pool) && (pool == "control-plane" || has_deployment)
}
