//! A new server's way into its server group.

use std::sync::Arc;

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_cloud::nova::{Server, ServerGroup};
use capo_resources::Scope;
use capo_runtime::{NotReady, Step};
use tokio::sync::OwnedMutexGuard;

use super::instance::Instance;
use crate::shared::resolve;

pub async fn resolve(scope: &Scope<'_>, instance: &Instance<'_>) -> Step<Option<Arc<ServerGroup>>> {
    if instance.spec.managed_server_group.is_none() {
        return Ok(resolve::server_group(scope, "spec.serverGroup", instance.spec.server_group.as_ref())
            .await?
            .map(Arc::new));
    }
    let waiting = || {
        NotReady::waiting(Reason::WaitingForServerGroup, "waiting for the OpenStackCluster to create the server group")
    };
    let id = instance.inherited.server_group_id.ok_or_else(waiting)?;
    match scope.get::<ServerGroup>(id).await? {
        None if instance.spec.identity_ref.is_some() => {
            let message = Finding::error(
                "spec.managedServerGroup",
                format!("the cluster's group {id} is not in this machine's project"),
            );
            Err(NotReady::needs_user(Reason::InvalidSpec, message))
        }
        group => group.ok_or_else(waiting).map(Some),
    }
}

/// Nova's scheduler does not see a member until it has a host, so with a hard policy members start one at a time.
/// The turn has to be held until the create is answered.
pub async fn take_turn(scope: &Scope<'_>, group: &ServerGroup) -> Step<Option<OwnedMutexGuard<()>>> {
    if group.hard_policy().is_none() {
        return Ok(None);
    }
    let turn = scope.reconcile.context.locks.get(&group.id, Default::default).lock_owned().await;
    for id in scope.get::<ServerGroup>(&group.id).await?.iter().flat_map(|group| &group.members) {
        if let Some(member) = scope.get::<Server>(id).await?.filter(|member| member.status == "BUILD") {
            scope.watch(&*member);
            let message = format!("waiting for Server {} of the same group to find its host", member.name);
            return Err(NotReady::waiting(Reason::WaitingForServerGroup, message));
        }
    }
    Ok(Some(turn))
}

/// Why the server's group may have left it without a host.
pub async fn shortage(scope: &Scope<'_>, instance: &Instance<'_>, server: &Server) -> Option<String> {
    if instance.spec.managed_server_group.is_none() && instance.spec.server_group.is_none() {
        return None;
    }
    let groups = scope.select(|group: &ServerGroup| group.hard_policy().is_some()).await.ok()?;
    let group = groups.iter().find(|group| group.members.contains(&server.id) && group.members.len() > 1)?;
    let place = instance.zone.map_or("the cloud".into(), |zone| format!("zone {zone}"));
    let (policy, count) = (group.hard_policy()?, group.members.len());
    Some(format!(
        "{place} has too few hosts for the {count} servers of {policy} group {}; add hosts, or use soft-{policy}",
        group.id
    ))
}
