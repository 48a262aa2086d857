//! The server groups that a cluster's machines ask for. The cluster makes them, so that no two machines race to.

use std::collections::BTreeSet;

use capo_api::OpenStackMachine;
use capo_api::blueprint::etcd::ETCD_POOL;
use capo_api::cluster_status::ServerGroupStatus;
use capo_api::condition::SERVER_GROUPS_READY;
use capo_api::kind::namespace_of;
use capo_api::machine::GroupPolicy;
use capo_cloud::nova::ServerGroup;
use capo_resources::server_group::WantedServerGroup;
use capo_resources::{Owned, Slot};
use capo_runtime::{Entry, Step, each};
use kube::ResourceExt;

use super::scope::ClusterScope;
use crate::shared::related;

/// Which machines there are, by pool, and the policies that they ask for.
struct Demand {
    pools: BTreeSet<String>,
    wanted: BTreeSet<(String, GroupPolicy)>,
}

fn demand(cluster: &ClusterScope<'_>) -> Demand {
    let stores = &cluster.scope.reconcile.context.stores;
    let mut demand = Demand { pools: BTreeSet::new(), wanted: BTreeSet::new() };
    for object in stores.in_cluster::<OpenStackMachine>(namespace_of(cluster.owner), &cluster.owner.name_any()) {
        if let Some(machine) =
            related::owner_machine(stores, &*object).filter(|_| object.metadata.deletion_timestamp.is_none())
        {
            demand.pools.insert(machine.pool());
            demand.wanted.extend(object.spec.managed_server_group.iter().map(|group| (machine.pool(), group.policy)));
        }
    }
    let of_etcd = cluster.spec.etcd.iter().flat_map(|etcd| &etcd.managed_server_group);
    demand.wanted.extend(of_etcd.map(|group| (ETCD_POOL.into(), group.policy)));
    demand
}

fn name(cluster: &ClusterScope<'_>, pool: &str, policy: GroupPolicy) -> String {
    format!("{}/{pool}/{}", cluster.owner.name_any(), policy.name())
}

fn describe(group: &ServerGroup) -> Option<ServerGroupStatus> {
    let (pool, policy) = group.name().split_once('/')?.1.split_once('/')?;
    let policy = GroupPolicy::ALL.into_iter().find(|known| known.name() == policy)?;
    Some(ServerGroupStatus { id: group.id.clone(), pool: pool.into(), policy })
}

pub async fn ensure(cluster: &ClusterScope<'_>) -> Step {
    let (scope, demand) = (cluster.scope, demand(cluster));
    let owned = scope.owned::<ServerGroup>(cluster.before.server_groups.iter().map(|group| group.id.as_str())).await?;
    if owned.is_empty() && demand.wanted.is_empty() {
        let mut status = cluster.status.lock();
        status.server_groups.clear();
        status.conditions.retain(|condition| condition.kind != SERVER_GROUPS_READY);
        return Ok(());
    }
    let step = async {
        let ensured = each(demand.wanted.iter().map(|(pool, policy)| ensure_one(cluster, pool, *policy))).await;
        let others = owned.iter().filter_map(|group| Some((group, describe(group)?)));
        for (group, status) in others.filter(|(_, it)| !demand.wanted.contains(&(it.pool.clone(), it.policy))) {
            // One that has members still serves them, whatever our caches say of their machines.
            if is_dormant(cluster, &demand, &status.pool) || !scope.reread(&**group).await?.members.is_empty() {
                report(cluster, status);
            } else {
                scope.delete(&**group).await?;
                scope.note::<ServerGroup>(group.name(), Entry::Absent);
                cluster.status.lock().server_groups.retain(|other| other.id != group.id);
            }
        }
        ensured.map(drop)
    };
    scope.reconcile.with_condition(SERVER_GROUPS_READY, step).await
}

async fn ensure_one(cluster: &ClusterScope<'_>, pool: &str, policy: GroupPolicy) -> Step {
    let before = cluster.before.server_groups.iter().find(|group| group.pool == pool && group.policy == policy);
    let slot = Slot::new(name(cluster, pool, policy), &[], before.map(|group| group.id.as_str()));
    let group = cluster.scope.ensure(&WantedServerGroup { slot, policy }).await?;
    cluster.scope.watch(&*group);
    report(cluster, ServerGroupStatus { id: group.id.clone(), pool: pool.into(), policy });
    Ok(())
}

/// Each group is reported by itself, so that one that fails holds up no other's machines.
fn report(cluster: &ClusterScope<'_>, group: ServerGroupStatus) {
    let groups = &mut cluster.status.lock().server_groups;
    groups.retain(|other| (&other.pool, other.policy) != (&group.pool, group.policy));
    groups.push(group);
    groups.sort_by(|a, b| (&a.pool, a.policy).cmp(&(&b.pool, b.policy)));
}

/// Whether the pool has no machine just now, but may have again.
fn is_dormant(cluster: &ClusterScope<'_>, demand: &Demand, pool: &str) -> bool {
    let stores = &cluster.scope.reconcile.context.stores;
    let has_deployment = pool.strip_prefix("md-").is_some_and(|name| {
        stores.get::<capo_api::capi::MachineDeployment>(namespace_of(cluster.owner), name).is_some()
    });
    !demand.pools.contains(pool) && (pool == "control-plane" || has_deployment)
}
