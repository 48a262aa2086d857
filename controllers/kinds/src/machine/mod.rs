//! The OpenStackMachine controller.

mod ingress;
mod joining;
mod own_identity;
mod placement;
mod shelving;
mod state;
mod template;
mod watches;

use capo_api::capi::{self, Cluster, Machine};
use capo_api::condition::{API_SERVER_INGRESS_READY, INSTANCE_READY, Initialization, Reason};
use capo_api::finding::Finding;
use capo_api::kind::{Kind, Status as _, namespace_of};
use capo_api::lifecycle::Type;
use capo_api::machine::{self, MachineStatus};
use capo_api::{OpenStackCluster, OpenStackMachine, OpenStackServer, non_empty, validate};
use capo_resources::Scope;
use capo_runtime::{Controllers, NotReady, Reconcile, Reconciler, Record, SecretName, Step, Stores, waiting_for_owner};
use kube::ResourceExt;
use serde_json::json;

use crate::shared::server::{Inherited, Instance, Prelude, Report, Running};
use crate::shared::{backup, disposable, early_start, identity, related, server};

pub fn setup(controllers: &mut Controllers) {
    controllers.validate::<OpenStackMachine>(|review| review.decide());
    controllers.add::<MachineReconciler>().with(watches::add).owns_resources().holds_secret(own_secret);
}

pub struct MachineReconciler;

impl Reconciler for MachineReconciler {
    type Object = OpenStackMachine;

    const RECORDS_FIRST: bool = true;

    fn is_owned(object: &OpenStackMachine, reconcile: &Reconcile, cluster: Option<&Cluster>) -> bool {
        let machine = related::owner_machine(&reconcile.context.stores, object);
        cluster.is_some() && machine.is_some_and(|it| related::is_infrastructure(object, &it.spec.infrastructure_ref))
    }

    fn has_evidence(object: &OpenStackMachine) -> bool {
        published_id(object).is_some()
    }

    async fn apply(
        object: &OpenStackMachine,
        reconcile: &Reconcile,
        cluster: Option<&Cluster>,
        status: &mut MachineStatus,
    ) -> Step {
        let stores = &reconcile.context.stores;
        let (cluster, machine) = cluster.zip(related::owner_machine(stores, object)).ok_or_else(waiting_for_owner)?;
        template::follow(reconcile, object).await?;
        let infrastructure =
            related::openstack_cluster(stores, cluster).filter(|_| cluster.infrastructure_provisioned());
        let instance = async {
            let infrastructure = infrastructure.as_deref().ok_or_else(waiting_for_cluster)?;
            let (scope, running) = run_server(reconcile, object, &machine, cluster, infrastructure, status).await?;
            Ok((scope, running, infrastructure))
        };
        let (scope, running, infrastructure) = reconcile.with_condition(INSTANCE_READY, instance).await?;
        Box::pin(joining::report(&scope, object, &machine, &running.server.id, status)).await;
        if machine.is_control_plane() {
            let name = object.name_any();
            let join = async {
                let scope = cluster_scope(scope, object, infrastructure).await?;
                let member = (&*name, non_empty(&machine.spec.failure_domain));
                ingress::join(&scope, member, infrastructure, &running, &mut status.addresses).await
            };
            reconcile.with_condition(API_SERVER_INGRESS_READY, join).await?;
        }
        status.initialization = Initialization::DONE;
        Ok(())
    }

    async fn delete(object: &OpenStackMachine, reconcile: &Reconcile, cluster: Option<&Cluster>) -> Step {
        let stores = &reconcile.context.stores;
        if !is_started(reconcile, object) {
            return Ok(());
        }
        let infrastructure = cluster.and_then(|cluster| related::openstack_cluster(stores, cluster));
        let identity = object.spec.identity_ref.clone().or(infrastructure.as_ref().map(|cluster| cluster.identity()));
        let identity = identity.or_else(|| reconcile.record.location().identity).ok_or_else(|| {
            NotReady::needs_user(
                Reason::DeletionBlocked,
                "the OpenStackCluster is gone, and no credentials are on record",
            )
        })?;
        let (scope, name) = (identity::connect(reconcile, &identity).await?, object.name_any());

        server::take_over(&scope, object, &name).await?;
        let control_plane = capi::label(&object.metadata, capi::CONTROL_PLANE_LABEL).is_some()
            || related::owner_machine(stores, object).is_some_and(|machine| machine.is_control_plane());
        if let Some((cluster, infrastructure)) = cluster.zip(infrastructure.as_deref()).filter(|_| control_plane) {
            disposable::wait_until_asked(reconcile, cluster, infrastructure)?;
        }
        // A cluster that is going takes its own load balancer along, members and all.
        let staying = cluster.is_some_and(|cluster| cluster.metadata.deletion_timestamp.is_none());
        let load_balancer_stays = |it: &OpenStackCluster| staying || !it.spec.policy(Type::LoadBalancer).writes();
        if let Some(infrastructure) = infrastructure.filter(|it| control_plane && load_balancer_stays(it)) {
            ingress::leave(&cluster_scope(scope.clone(), object, &infrastructure).await?, &name, &infrastructure)
                .await?;
        }
        let known = published_id(object).or(object.status.as_ref().and_then(|it| non_empty(&it.instance_id)));
        reconcile.with_condition(INSTANCE_READY, server::delete(&scope, &name, &object.spec, known)).await
    }
}

/// The Secret that a machine needs and its cluster does not hold on to.
fn own_secret(stores: &Stores, object: &OpenStackMachine) -> Option<SecretName> {
    let cluster = object.cluster_name().and_then(|name| stores.get::<Cluster>(namespace_of(object), name));
    let has_cluster = cluster.is_some_and(|cluster| related::openstack_cluster(stores, &cluster).is_some());
    let recorded = || if has_cluster { None } else { Record::of(object).ok()?.location().identity };
    identity::secret_of(stores, object, &object.spec.identity_ref.clone().or_else(recorded)?)
}

/// Whether we or CAPO may have created something for it.
fn is_started(reconcile: &Reconcile, object: &OpenStackMachine) -> bool {
    let delegate = reconcile.context.stores.get::<OpenStackServer>(namespace_of(object), &object.name_any());
    let has_reported = object.status.as_ref().is_some_and(|it| it.instance_id.is_some());
    reconcile.has_resources()
        || published_id(object).is_some()
        || has_reported
        || delegate.is_some_and(|server| server.is_delegate())
}

/// The endpoint is in the cluster's project, whatever the machine's own credentials are.
async fn cluster_scope<'a>(
    own: Scope<'a>,
    object: &OpenStackMachine,
    infrastructure: &OpenStackCluster,
) -> Step<Scope<'a>> {
    match &object.spec.identity_ref {
        Some(identity) if *identity != infrastructure.identity() => {
            identity::visit_owner(own.reconcile, infrastructure, &infrastructure.identity()).await
        }
        _ => Ok(own),
    }
}

fn bootstrap_secret(machine: &Machine) -> Step<&str> {
    non_empty(&machine.spec.bootstrap.data_secret_name)
        .ok_or_else(|| NotReady::waiting(Reason::WaitingForBootstrapData, "waiting for the Machine's bootstrap data"))
}

/// An edit can take the provider id away, and leaves the status.
fn published_id(object: &OpenStackMachine) -> Option<&str> {
    let reported = object.status.as_ref().filter(|it| it.is_provisioned()).and_then(|it| non_empty(&it.instance_id));
    non_empty(&object.spec.provider_id).map_or(reported, machine::server_id)
}

fn waiting_for_cluster() -> NotReady {
    NotReady::waiting(Reason::WaitingForClusterInfrastructure, "waiting for the OpenStackCluster")
}

/// Done when the server is ACTIVE and published.
async fn run_server<'a>(
    reconcile: &'a Reconcile,
    object: &OpenStackMachine,
    machine: &Machine,
    cluster: &Cluster,
    infrastructure: &OpenStackCluster,
    status: &mut MachineStatus,
) -> Step<(Scope<'a>, Running)> {
    validate::machine(&object.spec, &infrastructure.spec.tags)?;
    let (name, own_identity) = (object.name_any(), object.spec.identity_ref.as_ref());
    let scope = identity::connect(reconcile, own_identity.unwrap_or(&infrastructure.identity())).await?;
    server::take_over(&scope, object, &name).await?;
    let mut inherited = inherited(infrastructure, machine, object)?;
    if own_identity.is_some() && published_id(object).is_none() {
        own_identity::fit(&scope, object, infrastructure, &mut inherited).await?;
    }
    let mut spec = object.spec.clone();
    if let Some(fallback) = spec.fallback.as_mut().filter(|it| machine.is_control_plane() && !it.zones.is_empty()) {
        reconcile.warn_once("ZoneKept", "spec.fallback.zones: a control-plane machine never leaves its failure domain");
        fallback.zones.clear();
    }
    let instance = Instance {
        name: &name,
        spec: &spec,
        published_id: published_id(object),
        zone: non_empty(&machine.spec.failure_domain),
        inherited,
    };
    let user_data = async {
        let restores = backup::restores(&reconcile.context.stores, &reconcile.namespace, &machine.spec.cluster_name);
        let restore = restores.first().filter(|it| machine.is_control_plane() && it.progress().has_begun);
        let prelude = Prelude {
            restore: restore.map(|it| &**it),
            endpoint: early_start::unserved_endpoint(cluster, infrastructure),
        };
        server::user_data(reconcile, Some(bootstrap_secret(machine)?), prelude).await
    };
    let report =
        Report { id: &mut status.instance_id, state: &mut status.instance_state, addresses: &mut status.addresses };
    let running = report.of(instance.ensure(&scope, user_data).await).map_err(|why| match why.reason {
        Reason::InstanceDeleted if machine.is_control_plane() => {
            let message = format!("{why}; delete its Machine only if most of the control plane still runs");
            why.with_message(message)
        }
        _ => why,
    })?;
    if machine.is_control_plane() && published_id(object).is_some() {
        shelving::ensure(&scope, infrastructure, &running.server).await?;
    }
    instance.require_active(&scope, &running.server).await?;
    if spec.fallback.is_some() {
        placement::show(reconcile, machine, &instance.choice(&scope)).await?;
    }
    if non_empty(&object.spec.provider_id).is_none() {
        let region = own_identity.and_then(|identity| non_empty(&identity.region));
        reconcile.patch_spec(json!({"providerID": machine::provider_id(region, &running.server.id)})).await?;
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
    if policy.is_some() && inherited.server_group_id.is_none() && !makes_groups && published_id(object).is_none() {
        let message =
            Finding::error("spec.managedServerGroup", "this cluster is not to create server groups; use serverGroup");
        return Err(NotReady::needs_user(Reason::InvalidSpec, message));
    }
    if infrastructure.is_externally_managed() {
        return Ok(inherited);
    }
    // While the cluster's status is being rebuilt, a new server would miss what it should inherit, and a running one
    // would lose its virtual IP.
    let incomplete = inherited.network.is_none()
        || (spec.managed_security_groups.is_some() && group.is_none() && spec.policy(Type::SecurityGroup).guarantees())
        || (spec.has_managed_ssh_key() && inherited.ssh_key_name.is_none() && spec.policy(Type::KeyPair).guarantees());
    if (incomplete && published_id(object).is_none())
        || (serves_api && inherited.virtual_ip.is_none() && spec.policy(Type::LoadBalancer).guarantees())
    {
        return Err(waiting_for_cluster());
    }
    Ok(inherited)
}
