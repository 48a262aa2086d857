//! The OpenStackServer controller, for servers that belong to no machine.

use capo_api::capi::Cluster;
use capo_api::condition::INSTANCE_READY;
use capo_api::server::{PortStatus, ServerResources, ServerStatus};
use capo_api::{OpenStackServer, non_empty, validate};
use capo_cloud::nova::Server;
use capo_runtime::{Controllers, Reconcile, Reconciler, Step};
use kube::ResourceExt;

use crate::shared::server::{Inherited, Instance, Report};
use crate::shared::{identity, related, server};

pub fn setup(controllers: &mut Controllers) {
    controllers.validate::<OpenStackServer>(|review| review.decide());
    controllers
        .add::<ServerReconciler>()
        .with(identity::watches)
        .with(server::watch_claims)
        .watches(related::wake_parts)
        .owns_resources()
        .holds_secret(|stores, it| identity::secret_of(stores, it, &it.spec.identity_ref));
}

pub struct ServerReconciler;

impl Reconciler for ServerReconciler {
    type Object = OpenStackServer;

    fn has_evidence(object: &OpenStackServer) -> bool {
        object.status.as_ref().is_some_and(|status| status.instance_id.is_some() || status.resources.is_some())
    }

    async fn apply(
        object: &OpenStackServer,
        reconcile: &Reconcile,
        _: Option<&Cluster>,
        status: &mut ServerStatus,
    ) -> Step {
        reconcile.with_condition(INSTANCE_READY, run(object, reconcile, status)).await
    }

    async fn delete(object: &OpenStackServer, reconcile: &Reconcile, _: Option<&Cluster>) -> Step {
        if !reconcile.has_resources() && !Self::has_evidence(object) {
            return Ok(());
        }
        let scope = identity::connect(reconcile, &object.spec.identity_ref).await?;
        server::note_status(&scope, object).await?;
        reconcile
            .with_condition(INSTANCE_READY, server::delete(&scope, &object.name_any(), &object.spec.as_machine(), None))
            .await
    }
}

async fn run(object: &OpenStackServer, reconcile: &Reconcile, status: &mut ServerStatus) -> Step {
    let (name, spec) = (object.name_any(), object.spec.as_machine());
    validate::machine(&spec, &[])?;
    let scope = identity::connect(reconcile, &object.spec.identity_ref).await?;
    server::note_status(&scope, object).await?;
    let recorded = scope.entry::<Server>(&name);
    let instance = Instance {
        name: &name,
        spec: &spec,
        published_id: recorded.id().filter(|_| status.ready),
        zone: non_empty(&object.spec.availability_zone),
        inherited: Inherited { port_id: non_empty(&object.spec.port_id), ..Inherited::default() },
    };
    let secret = object.spec.user_data_ref.as_ref().map(|secret| secret.name.as_str()).filter(|name| !name.is_empty());
    let report =
        Report { id: &mut status.instance_id, state: &mut status.instance_state, addresses: &mut status.addresses };
    let running = report.of(instance.ensure(&scope, server::user_data(reconcile, secret, Default::default())).await)?;
    let ports = running.ports.iter().map(|port| PortStatus { id: port.id.clone() }).collect();
    status.resources = Some(ServerResources { ports });
    instance.require_active(&scope, &running.server).await?;
    server::show_floating_ip(&mut status.addresses, instance.attach_floating_ip(&scope, &running).await?);
    status.ready = true;
    Ok(())
}
