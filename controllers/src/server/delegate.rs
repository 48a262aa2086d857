//! CAPO makes an OpenStackServer for each machine and bastion. We read its ids, and then let it go.

use capo_api::{OpenStackServer, given};
use capo_cloud::neutron::Port;
use capo_cloud::nova::Server;
use kube::{Resource, ResourceExt};

use super::claims;
use crate::objects;
use crate::reconcile::{Entry, Kind, Step};
use crate::resources::Scope;
use crate::store::neighbour;

/// Puts the ids in an OpenStackServer's status on record.
pub async fn note_status(scope: &Scope<'_>, object: &OpenStackServer) -> Step {
    let (Some(status), name) = (&object.status, object.name_any()) else { return Ok(()) };
    let ports = status.resources.iter().flat_map(|resources| &resources.ports);
    for (index, (spec, port)) in object.spec.ports.iter().zip(ports).enumerate() {
        scope.note_evidence::<Port>(&spec.port.name(&name, index), &port.id);
        // CAPO may have stopped between creating the server and noting it.
        if status.instance_id.is_none()
            && scope.entry::<Server>(&name) == Entry::Absent
            && let Some(port) =
                scope.get::<Port>(&port.id).await?.filter(|port| port.device_owner.starts_with("compute:"))
        {
            scope.note_evidence::<Server>(&name, &port.device_id);
        }
    }
    given(&status.instance_id).inspect(|id| scope.note_evidence::<Server>(&name, id));
    Ok(())
}

/// Takes the place of the OpenStackServer `name`, if `owner` has one.
pub async fn take_over(scope: &Scope<'_>, owner: &(impl Resource + Sync), name: &str) -> Step {
    let is_ours = |object: &OpenStackServer| {
        object.owner_references().iter().any(|it| Some(&it.uid) == owner.meta().uid.as_ref())
    };
    let Some(object) = neighbour(&scope.pass.context.stores.servers, owner, name).filter(|object| is_ours(object))
    else {
        return Ok(());
    };
    note_status(scope, &object).await?;
    if scope.pass.is_detached() {
        return Ok(());
    }
    scope.pass.save_record().await?;

    if object.spec.options.floating_ip_pool_ref.is_some() {
        claims::take_over(scope, &claims::floating_name(name)).await?;
    }
    objects::discard(
        &scope.pass.api::<OpenStackServer>(),
        &object.metadata,
        OpenStackServer::FINALIZER.unwrap_or_default(),
    )
    .await
}
