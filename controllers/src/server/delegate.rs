//! CAPO makes an OpenStackServer for each machine and bastion. We read its ids, and then let it go.

use capo_api::{OpenStackServer, given};
use capo_cloud::neutron::Port;
use capo_cloud::nova::Server;
use kube::api::{DeleteParams, Patch, PatchParams, Preconditions};
use kube::{Api, Resource, ResourceExt};
use serde_json::json;

use crate::context::neighbour;
use crate::reconcile::{Entry, Halt, Kind, Step};
use crate::resources::Scope;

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
    scope.pass.save_record().await?;

    let api = Api::<OpenStackServer>::namespaced(scope.pass.context.client.clone(), &scope.pass.namespace);
    let release = async {
        let others: Vec<&String> =
            object.finalizers().iter().filter(|it| Some(it.as_str()) != OpenStackServer::FINALIZER).collect();
        if others.len() < object.finalizers().len() {
            let patch = Patch::Merge(json!({"metadata": {"uid": object.uid(), "finalizers": others}}));
            api.patch_metadata(name, &PatchParams::default(), &patch).await?;
        }
        // It owns the claim on a pool's address, which has to last as long as the server.
        if object.spec.options.floating_ip_pool_ref.is_none() {
            let preconditions = Some(Preconditions { uid: object.uid(), resource_version: None });
            api.delete(name, &DeleteParams { preconditions, ..DeleteParams::default() }).await?;
        }
        Ok(())
    };
    match release.await {
        Err(kube::Error::Api(status)) if status.is_not_found() => Ok(()),
        result => result.map_err(|error| Halt::kubernetes(format_args!("release OpenStackServer {name}"), &error)),
    }
}
