//! Deletes a cluster's resources in dependency order, from marks and recorded ids alone.

use std::sync::Arc;

use capo_api::capi::{Cluster, Machine};
use capo_api::condition::Reason;
use capo_api::kind::{Kind, namespace_of};
use capo_api::lifecycle::Type;
use capo_api::{OpenStackCluster, OpenStackMachine};
use capo_cloud::neutron::{Network, Port, Router, SUBNETS, SecurityGroup, Subnet};
use capo_cloud::nova::ServerGroup;
use capo_cloud::octavia::LoadBalancer;
use capo_cloud::{Instant, Resource};
use capo_resources::{Scope, router};
use capo_runtime::{NotReady, Reconcile, Step, all, each, then};
use futures::FutureExt;

use super::blockers::Shared;
use super::cleanup::Workload;
use super::evidence::{Evidence, router_id};
use super::state::State;
use super::{bastion, blockers, dns, etcd, floating, provider_credential, provider_name, ssh_key};
use crate::shared::disposable::{Disposable, has_cleanup};
use crate::shared::names::Names;
use crate::shared::region::ManagedProject;
use crate::shared::{identity, related};

pub async fn delete(object: &OpenStackCluster, reconcile: &Reconcile, cluster: Option<&Cluster>) -> Step {
    let evidence = Evidence::of(object);
    // A copy names its original's Cluster, and has no part in its machines or its workload.
    let is_copy = cluster.is_some_and(|it| !related::is_infrastructure(object, &it.spec.infrastructure_ref));
    if is_copy && !reconcile.has_resources() && evidence.is_none() {
        return Ok(());
    }
    let machines = if is_copy { Ok(()) } else { wait_for_machines(object, reconcile) };
    let has_workload = object.spec.cleanup.as_ref().is_some_and(|cleanup| cleanup.cluster_name.is_some())
        && object.spec.endpoint_host().is_some();
    if !reconcile.has_resources() && evidence.is_none() && !has_workload {
        return machines;
    }
    let disposable = Disposable::of(&reconcile.record);
    if has_cleanup(object) && !is_copy && !disposable.is_known() && (machines.is_err() || !disposable.was_asked()) {
        disposable.ask(reconcile, object.cluster_name().unwrap_or_default()).await?;
    }
    machines?;
    if !is_copy {
        etcd::delete_servers(object, reconcile).await?;
    }
    let evidence = evidence.unwrap_or_default();
    let Some(region) = object.spec.region() else {
        return empty(&identity::connect(reconcile, &object.spec.identity_ref).await?, object, &evidence).await;
    };
    // As the project's user, so that it does not matter what has become of the cluster's Secret.
    let managed = ManagedProject::of_cluster(reconcile, object, region).await?;
    let scope = managed.enter_if_used().await?;
    if let Some(scope) = &scope {
        empty(scope, object, &evidence).await?;
    }
    managed.remove(scope.as_ref(), &State::of(&reconcile.record).kept.all()).await
}

async fn empty(scope: &Scope<'_>, object: &OpenStackCluster, evidence: &Evidence<'_>) -> Step {
    let scope = &scope.under(object.spec.lifecycle.as_ref());
    let (cleanup, workload) = (object.spec.cleanup.clone().unwrap_or_default(), Workload::new(scope, object));
    provider_name::require_unshared(scope, object)?;
    require_unused(scope, object, evidence).await?;
    etcd::delete_ports(scope, object).await?;
    let bastion = Box::pin(bastion::delete(scope, object)).shared();
    let services = then(bastion.clone(), async {
        match cleanup.deletes_load_balancers() {
            true => workload.delete_load_balancers(&scope.owned(evidence.network).await?).await,
            false => Ok(()),
        }
    });
    let users = async { all!(delete_endpoint(scope, object, evidence), services).map(drop) };
    let router = object.status.as_ref().and_then(router_id);
    let network = then(users, delete_network(scope, evidence, router, cleanup.deletes_load_balancers()));
    // The bastion may be a member of them.
    let groups = then(bastion.clone(), delete_groups(scope, evidence));
    let volumes = async { if cleanup.deletes_volumes() { workload.delete_volumes().await } else { Ok(()) } };
    let server_groups = scope.remove::<ServerGroup>(evidence.server_groups.clone());
    let keys = async { all!(ssh_key::delete(scope, object), ssh_key::delete_adopted(scope, object)) };
    all!(network, groups, keys, server_groups, volumes, provider_credential::delete(scope, object)).map(drop)
}

async fn require_unused(scope: &Scope<'_>, object: &OpenStackCluster, evidence: &Evidence<'_>) -> Step {
    let is_adopted = scope.reconcile.may_adopt || !State::of(&scope.reconcile.record).earlier_owners.all().is_empty();
    let load_balancers = async {
        match is_adopted && object.spec.load_balancer().is_some() {
            true => scope.owned::<LoadBalancer>(evidence.load_balancers.clone()).await,
            false => Ok(Vec::new()),
        }
    };
    let (networks, groups, load_balancers) = all!(
        scope.owned::<Network>(evidence.network),
        scope.owned::<SecurityGroup>(evidence.groups.clone()),
        load_balancers
    )?;
    Shared { networks: &networks, groups: &groups, load_balancers: &load_balancers }.require_unused(scope, object).await
}

async fn delete_groups(scope: &Scope<'_>, evidence: &Evidence<'_>) -> Step {
    let groups = scope.owned::<SecurityGroup>(evidence.groups.clone()).await?;
    let delete =
        async |group: &SecurityGroup| blockers::named(scope, scope.delete(group).await, group, "security_groups").await;
    each(groups.iter().map(|group| delete(group))).await.map(drop)
}

/// Machines need the cluster's credentials, and hold its network.
fn wait_for_machines(object: &OpenStackCluster, reconcile: &Reconcile) -> Step {
    let Some(cluster) = object.cluster_name() else { return Ok(()) };
    let stores = &reconcile.context.stores;
    let left = stores
        .in_cluster::<OpenStackMachine>(namespace_of(object), cluster)
        .len()
        .max(stores.in_cluster::<Machine>(namespace_of(object), cluster).len());
    if left == 0 {
        return Ok(());
    }
    Err(NotReady::waiting(Reason::WaitingForMachines, format!("waiting for the cluster's machines to go; {left} left")))
}

async fn delete_endpoint(scope: &Scope<'_>, object: &OpenStackCluster, evidence: &Evidence<'_>) -> Step {
    let address = async {
        // The name goes first, so that it never leads to an address that is someone else's by then.
        scope.managed(Type::DnsRecord, dns::delete(scope, &object.spec)).await?;
        floating::release(scope, &Names::of(object), evidence.floating_ip, object.spec.floating_ip()).await
    };
    let behind = async {
        if object.spec.load_balancer().is_some() {
            scope.remove::<LoadBalancer>(evidence.load_balancers.clone()).await?;
        }
        scope.remove::<Port>(evidence.virtual_ip).await
    };
    then(address, behind).await
}

/// The networks, subnets and routers that have the scope's mark.
pub async fn delete_marked_network(scope: &Scope<'_>) -> Step {
    delete_network(scope, &Evidence::default(), None, true).await
}

/// `reported` is the router in status, which may be the user's.
async fn delete_network(scope: &Scope<'_>, evidence: &Evidence<'_>, reported: Option<&str>, with_routes: bool) -> Step {
    let (networks, subnets, routers) = all!(
        scope.owned::<Network>(evidence.network),
        scope.owned::<Subnet>(evidence.subnets.clone()),
        scope.owned::<Router>(evidence.router)
    )?;
    let step = take_apart(scope, &networks, &subnets, &routers, reported, with_routes).await;
    match networks.first() {
        Some(network) => blockers::clear_abandoned(scope, step, network).await,
        None => step,
    }
}

async fn take_apart(
    scope: &Scope<'_>,
    networks: &[Arc<Network>],
    subnets: &[Arc<Subnet>],
    routers: &[Arc<Router>],
    reported: Option<&str>,
    with_routes: bool,
) -> Step {
    let router_ids: Vec<&str> = routers.iter().map(|router| router.id()).chain(reported).collect();
    let recorded = Vec::from_iter(subnets.iter().filter_map(|it| router::recorded(scope, &it.id)));
    let attached = Vec::from_iter(router_ids.iter().copied().chain(recorded.iter().map(String::as_str)));
    if !attached.is_empty() {
        each(networks.iter().map(|network| blockers::require_empty(scope, network, &attached))).await?;
    }
    let detached =
        async { each(subnets.iter().map(|it| router::detach(scope, it, &router_ids, with_routes))).await.map(drop) };
    let bare = async {
        each(subnets.iter().map(|subnet| scope.delete(&**subnet))).await?;
        each(networks.iter().map(|network| delete_if_bare(scope, network))).await
    };
    let delete = async |router: &Router| blockers::named(scope, scope.delete(router).await, router, "device_id").await;
    let step = then(detached, async { all!(bare, each(routers.iter().map(|it| delete(it)))).map(drop) }).await;
    match networks.first() {
        Some(network) => blockers::named(scope, step, &**network, "network_id").await,
        None => step,
    }
}

/// Neutron would delete other people's subnets along with the network.
async fn delete_if_bare(scope: &Scope<'_>, network: &Network) -> Step {
    let query = SUBNETS.list().filter("network_id", &network.id);
    if let Some(subnet) = scope.lookup_since::<Subnet>(Instant::now(), &query, |_| false).await?.first() {
        let message = format!("Network {} has a subnet that is not this cluster's: {}", network.name, subnet.id);
        return Err(NotReady::needs_user(Reason::DeletionBlocked, message));
    }
    scope.delete(network).await
}
