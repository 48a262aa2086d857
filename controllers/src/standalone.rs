//! The OpenStackServer controller, for servers that belong to no machine.

use capo_api::capi::Cluster;
use capo_api::condition::{Condition, INSTANCE_READY};
use capo_api::server::{PortStatus, ServerResources, ServerStatus};
use capo_api::{OpenStackServer, given, validate};
use capo_cloud::nova::Server;
use kube::ResourceExt;

use crate::reconcile::{Kind, Pass, Status, Step};
use crate::resources::Scope;
use crate::server::{self, Inherited, Instance, Report};

impl Status for ServerStatus {
    fn conditions(&mut self) -> &mut Vec<Condition> {
        &mut self.conditions
    }

    fn is_provisioned(&self) -> bool {
        self.ready
    }
}

impl Kind for OpenStackServer {
    const FINALIZER: Option<&str> = Some("openstackserver.infrastructure.cluster.x-k8s.io");

    type Status = ServerStatus;

    fn current_status(&self) -> Option<&ServerStatus> {
        self.status.as_ref()
    }

    fn has_evidence(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.instance_id.is_some() || status.resources.is_some())
    }

    fn is_externally_managed(&self) -> bool {
        self.is_delegate()
    }

    async fn apply(&self, pass: &Pass, _: Option<&Cluster>, status: &mut ServerStatus) -> Step {
        pass.part(INSTANCE_READY, run(self, pass, status)).await
    }

    async fn delete(&self, pass: &Pass, _: Option<&Cluster>) -> Step {
        if !pass.has_resources() && !self.has_evidence() {
            return Ok(());
        }
        let scope = Scope::connect(pass, &self.spec.identity_ref).await?;
        server::note_status(&scope, self).await?;
        pass.part(INSTANCE_READY, server::delete(&scope, &self.name_any(), &self.spec.as_machine(), None)).await
    }
}

async fn run(object: &OpenStackServer, pass: &Pass, status: &mut ServerStatus) -> Step {
    let (name, spec) = (object.name_any(), object.spec.as_machine());
    validate::machine(&spec, &[])?;
    let scope = Scope::connect(pass, &object.spec.identity_ref).await?;
    server::note_status(&scope, object).await?;
    let recorded = scope.entry::<Server>(&name);
    let instance = Instance {
        name: &name,
        spec: &spec,
        published_id: recorded.id().filter(|_| status.ready),
        zone: given(&object.spec.availability_zone),
        inherited: Inherited::default(),
    };
    let secret = object.spec.user_data_ref.as_ref().map(|secret| secret.name.as_str()).filter(|name| !name.is_empty());
    let report =
        Report { id: &mut status.instance_id, state: &mut status.instance_state, addresses: &mut status.addresses };
    let running = report.of(instance.ensure(&scope, server::user_data(pass, secret)).await)?;
    let ports = running.ports.iter().map(|port| PortStatus { id: port.id.clone() }).collect();
    status.resources = Some(ServerResources { ports });
    instance.require_active(&scope, &running.server).await?;
    server::show_floating_ip(&mut status.addresses, instance.attach_floating_ip(&scope, &running).await?);
    status.ready = true;
    Ok(())
}
