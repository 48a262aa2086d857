//! CAPO makes an OpenStackServer for each machine and bastion. We read its ids, and then let it go.

use capo_api::kind::{Kind, namespace_of};
use capo_api::{OpenStackServer, non_empty};
use capo_cloud::neutron::Port;
use capo_cloud::nova::Server;
use capo_resources::Scope;
use capo_runtime::{Change, Entry, Step, objects};
use kube::{Resource, ResourceExt};

use super::claims;

/// Puts the ids in an OpenStackServer's status on record.
pub async fn note_status(scope: &Scope<'_>, object: &OpenStackServer) -> Step {
    let (Some(status), name) = (&object.status, object.name_any()) else { return Ok(()) };
    let ports = status.resources.iter().flat_map(|resources| &resources.ports);
    for (index, (spec, port)) in object.spec.ports.iter().zip(ports).enumerate() {
        scope.note_evidence::<Port>(&spec.port.placed(&name, index).name, &port.id);
        // CAPO may have stopped between creating the server and noting it.
        if status.instance_id.is_none()
            && scope.entry::<Server>(&name) == Entry::Absent
            && let Some(port) = scope.get::<Port>(&port.id).await?.filter(|port| port.is_server_s())
        {
            scope.note_evidence::<Server>(&name, &port.device_id);
        }
    }
    non_empty(&status.instance_id).inspect(|id| scope.note_evidence::<Server>(&name, id));
    Ok(())
}

/// Takes the place of the OpenStackServer `name`, if `owner` has one.
pub async fn take_over(scope: &Scope<'_>, owner: &(impl Resource + Sync), name: &str) -> Step {
    let is_ours = |object: &OpenStackServer| {
        object.owner_references().iter().any(|it| Some(&it.uid) == owner.meta().uid.as_ref())
    };
    let Some(object) = scope
        .reconcile
        .context
        .stores
        .get::<OpenStackServer>(namespace_of(owner), name)
        .filter(|object| is_ours(object))
    else {
        return Ok(());
    };
    note_status(scope, &object).await?;

    scope.reconcile.save_record().await?;

    if object.spec.options.floating_ip_pool_ref.is_some() {
        claims::take_over(scope, &claims::floating_name(name)).await?;
    }
    objects::discard(
        &scope.reconcile.api::<OpenStackServer>(),
        &object.metadata,
        OpenStackServer::FINALIZER.unwrap_or_default(),
    )
    .await
}

/// One of CAPO's can turn up after its owner, as in a move or a restore.
pub fn delegate_arrived(change: &Change<'_, OpenStackServer>) -> bool {
    change.before.is_none() && change.object.is_delegate()
}
