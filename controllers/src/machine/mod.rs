//! The OpenStackMachine controller.

mod ingress;
mod template;

use capo_api::capi::{self, Cluster, Machine};
use capo_api::condition::{API_SERVER_INGRESS_READY, Condition, INSTANCE_READY, Initialization, Reason};
use capo_api::lifecycle::Type;
use capo_api::machine::{self, MachineStatus};
use capo_api::{OpenStackCluster, OpenStackMachine, given, validate};
use kube::ResourceExt;
use serde_json::json;

use crate::reconcile::{Halt, Kind, Pass, Status, Step, waiting_for_owner};
use crate::resources::Scope;
use crate::server::{self, Inherited, Instance, Report, Running};
use crate::store::neighbour;

impl Status for MachineStatus {
    fn conditions(&mut self) -> &mut Vec<Condition> {
        &mut self.conditions
    }

    fn is_provisioned(&self) -> bool {
        self.initialization == Initialization::DONE
    }
}

impl Kind for OpenStackMachine {
    const FINALIZER: Option<&str> = Some("openstackmachine.infrastructure.cluster.x-k8s.io");

    type Status = MachineStatus;

    fn current_status(&self) -> Option<&MachineStatus> {
        self.status.as_ref()
    }

    fn is_owned(&self, cluster: Option<&Cluster>) -> bool {
        cluster.is_some() && capi::owner(&self.metadata, "Machine").is_some()
    }

    fn has_evidence(&self) -> bool {
        published_id(self).is_some()
    }

    async fn apply(&self, pass: &Pass, cluster: Option<&Cluster>, status: &mut MachineStatus) -> Step {
        let stores = &pass.context.stores;
        let (cluster, machine) = cluster.zip(stores.owner_machine(self)).ok_or_else(waiting_for_owner)?;
        template::follow(pass, self).await?;
        let infrastructure = stores.openstack_cluster(cluster).filter(|_| cluster.infrastructure_provisioned());
        let instance = async {
            let infrastructure = infrastructure.as_deref().ok_or_else(waiting_for_cluster)?;
            let (scope, running) = run_server(pass, self, &machine, infrastructure, status).await?;
            Ok((scope, running, infrastructure))
        };
        let (scope, running, infrastructure) = pass.part(INSTANCE_READY, instance).await?;
        if machine.is_control_plane() {
            let name = self.name_any();
            let join = async {
                let scope = cluster_scope(scope, self, infrastructure).await?;
                ingress::join(&scope, &name, infrastructure, &running, &mut status.addresses).await
            };
            pass.part(API_SERVER_INGRESS_READY, join).await?;
        }
        status.initialization = Initialization::DONE;
        Ok(())
    }

    async fn delete(&self, pass: &Pass, cluster: Option<&Cluster>) -> Step {
        let stores = &pass.context.stores;
        if !is_started(pass, self) {
            return Ok(());
        }
        let infrastructure = cluster.and_then(|cluster| stores.openstack_cluster(cluster));
        let identity = self.spec.identity_ref.clone().or(infrastructure.as_ref().map(|cluster| cluster.identity()));
        let identity = identity.or_else(|| pass.record.lock().identity.clone()).ok_or_else(|| {
            Halt::needs_user(Reason::DeletionBlocked, "the OpenStackCluster is gone, and no credentials are on record")
        })?;
        let (scope, name) = (Scope::connect(pass, &identity).await?, self.name_any());

        server::take_over(&scope, self, &name).await?;
        let control_plane = capi::label(&self.metadata, capi::CONTROL_PLANE_LABEL).is_some()
            || stores.owner_machine(self).is_some_and(|machine| machine.is_control_plane());
        // A cluster that is going takes its own balancer along, members and all.
        let staying = cluster.is_some_and(|cluster| cluster.metadata.deletion_timestamp.is_none());
        let balancer_stays = |it: &OpenStackCluster| staying || !it.spec.policy(Type::LoadBalancer).writes();
        if let Some(infrastructure) = infrastructure.filter(|it| control_plane && balancer_stays(it)) {
            ingress::leave(&cluster_scope(scope.clone(), self, &infrastructure).await?, &name, &infrastructure).await?;
        }
        pass.part(INSTANCE_READY, server::delete(&scope, &name, &self.spec, published_id(self))).await
    }
}

/// Whether we or CAPO may have created something for it.
fn is_started(pass: &Pass, object: &OpenStackMachine) -> bool {
    let delegate = neighbour(&pass.context.stores.servers, object, &object.name_any());
    pass.has_resources() || object.has_evidence() || delegate.is_some_and(|server| server.is_delegate())
}

/// The endpoint is in the cluster's project, whatever the machine's own credentials are.
async fn cluster_scope<'a>(
    own: Scope<'a>,
    object: &OpenStackMachine,
    infrastructure: &OpenStackCluster,
) -> Step<Scope<'a>> {
    match &object.spec.identity_ref {
        Some(identity) if *identity != infrastructure.identity() => {
            Scope::visit(own.pass, &infrastructure.identity()).await
        }
        _ => Ok(own),
    }
}

fn bootstrap_secret(machine: &Machine) -> Step<&str> {
    given(&machine.spec.bootstrap.data_secret_name)
        .ok_or_else(|| Halt::waiting(Reason::WaitingForBootstrapData, "waiting for the Machine's bootstrap data"))
}

fn published_id(object: &OpenStackMachine) -> Option<&str> {
    machine::server_id(given(&object.spec.provider_id)?)
}

fn waiting_for_cluster() -> Halt {
    Halt::waiting(Reason::WaitingForClusterInfrastructure, "waiting for the OpenStackCluster")
}

/// Done when the server is ACTIVE and published.
async fn run_server<'a>(
    pass: &'a Pass,
    object: &OpenStackMachine,
    machine: &Machine,
    infrastructure: &OpenStackCluster,
    status: &mut MachineStatus,
) -> Step<(Scope<'a>, Running)> {
    validate::machine(&object.spec, &infrastructure.spec.tags)?;
    if !is_started(pass, object) {
        bootstrap_secret(machine)?;
    }
    let (name, own_identity) = (object.name_any(), object.spec.identity_ref.as_ref());
    let scope = Scope::connect(pass, own_identity.unwrap_or(&infrastructure.identity())).await?;
    server::take_over(&scope, object, &name).await?;
    let instance = Instance {
        name: &name,
        spec: &object.spec,
        published_id: published_id(object),
        zone: given(&machine.spec.failure_domain),
        inherited: inherited(infrastructure, machine, object)?,
    };
    let user_data = async { server::user_data(pass, Some(bootstrap_secret(machine)?)).await };
    let report =
        Report { id: &mut status.instance_id, state: &mut status.instance_state, addresses: &mut status.addresses };
    let running = report.of(instance.ensure(&scope, user_data).await)?;
    instance.require_active(&scope, &running.server).await?;
    if instance.published_id.is_none() {
        let region = own_identity.and_then(|identity| given(&identity.region));
        pass.patch_spec(json!({"providerID": machine::provider_id(region, &running.server.id)})).await?;
    }
    server::show_floating_ip(&mut status.addresses, instance.attach_floating_ip(&scope, &running).await?);
    Ok((scope, running))
}

fn inherited<'a>(
    infrastructure: &'a OpenStackCluster,
    machine: &Machine,
    object: &OpenStackMachine,
) -> Step<Inherited<'a>> {
    let (spec, status) = (&infrastructure.spec, infrastructure.status.as_ref());
    let group = status.and_then(|status| match machine.is_control_plane() {
        true => status.control_plane_security_group.as_ref(),
        false => status.worker_security_group.as_ref(),
    });
    let (policy, serves_api) = (
        object.spec.managed_server_group.as_ref().map(|it| it.policy),
        machine.is_control_plane() && spec.has_virtual_ip(),
    );
    let inherited = Inherited {
        server_group_id: status.zip(policy).and_then(|(status, policy)| status.server_group(&machine.pool(), policy)),
        virtual_ip: status
            .and_then(|status| status.virtual_ip.as_ref())
            .filter(|_| serves_api)
            .map(|it| it.address.as_str()),
        ..Inherited::from_cluster(spec, status, group)
    };
    let makes_groups = !infrastructure.is_externally_managed() && spec.policy(Type::ServerGroup).writes();
    if policy.is_some() && inherited.server_group_id.is_none() && !makes_groups && !object.has_evidence() {
        let message = "spec.managedServerGroup: this cluster is not to create server groups; use serverGroup";
        return Err(Halt::needs_user(Reason::InvalidSpec, message));
    }
    if infrastructure.is_externally_managed() {
        return Ok(inherited);
    }
    // While the cluster's status is being rebuilt, a new server would miss what it should inherit, and a running one
    // would lose its virtual IP.
    let incomplete = inherited.network.is_none()
        || (spec.managed_security_groups.is_some() && group.is_none() && spec.policy(Type::SecurityGroup).guarantees())
        || (spec.has_managed_ssh_key() && inherited.ssh_key_name.is_none() && spec.policy(Type::KeyPair).guarantees());
    if (incomplete && !object.has_evidence())
        || (serves_api && inherited.virtual_ip.is_none() && spec.policy(Type::LoadBalancer).guarantees())
    {
        return Err(waiting_for_cluster());
    }
    Ok(inherited)
}
