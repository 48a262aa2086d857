//! The OpenStackCluster controller.

mod adoption;
mod bastion;
mod blockers;
mod candidates;
mod cleanup;
mod cloud_provider;
mod credential;
mod delete;
mod dns;
mod endpoint;
mod etcd;
mod evidence;
mod floating;
mod health;
mod holder;
mod load_balancer;
mod network;
mod provider_credential;
mod provider_name;
mod rotation;
mod scope;
mod security;
mod server_groups;
mod services;
mod ssh_key;
mod state;
mod vip;
mod watches;
mod zones;

use std::time::Duration;

use capo_api::capi::{self, Cluster};
use capo_api::cluster_status::ClusterStatus;
use capo_api::condition::{
    API_ENDPOINT_READY, CREDENTIALS_READY, Initialization, NETWORK_READY, ROUTER_READY, Reason, SECURITY_GROUPS_READY,
};
use capo_api::finding::Finding;
use capo_api::kind::Status;
use capo_api::lifecycle::{Phase, Type};
use capo_api::{OpenStackCluster, OpenStackClusterTemplate, validate};
use capo_runtime::{Controllers, NotReady, Reconcile, Reconciler, Step, all, both, waiting_for_owner};
use futures::FutureExt;
use kube::ResourceExt;
use parking_lot::Mutex;

pub use self::delete::delete_marked_network;
use self::scope::ClusterScope;
use self::state::State;
use crate::shared::disposable::{Disposable, has_cleanup};
use crate::shared::names::Names;
use crate::shared::references::{References, Resolver};
use crate::shared::{checks, identity, related};

pub fn setup(controllers: &mut Controllers) {
    controllers.validate::<OpenStackCluster>(|review| review.decide());
    controllers.validate::<OpenStackClusterTemplate>(|review| review.decide());
    controllers
        .add::<ClusterReconciler>()
        .with(watches::add)
        .owns_resources()
        .holds_secret(|stores, it| identity::secret_of(stores, it, &it.identity()));
}

const ASK_AGAIN: Duration = Duration::from_secs(5);

pub struct ClusterReconciler;

impl Reconciler for ClusterReconciler {
    type Object = OpenStackCluster;

    const LOOKBACK: Duration = Duration::ZERO;
    const RECORDS_FIRST: bool = true;

    fn is_owned(object: &OpenStackCluster, _: &Reconcile, cluster: Option<&Cluster>) -> bool {
        cluster.is_some_and(|it| related::is_infrastructure(object, &it.spec.infrastructure_ref))
            && capi::owner(&object.metadata, "Cluster").is_some()
    }

    fn has_evidence(object: &OpenStackCluster) -> bool {
        evidence::Evidence::of(object).is_some()
    }

    async fn apply(
        object: &OpenStackCluster,
        reconcile: &Reconcile,
        cluster: Option<&Cluster>,
        status: &mut ClusterStatus,
    ) -> Step {
        let cluster = cluster.ok_or_else(waiting_for_owner)?;
        status.health = Some(health::of(&reconcile.context.stores, cluster));
        let disposable = Disposable::of(&reconcile.record);
        if cluster.metadata.deletion_timestamp.is_some()
            && has_cleanup(object)
            && reconcile.has_resources()
            && !disposable.is_known()
        {
            reconcile.requeue_after(ASK_AGAIN);
            disposable.ask(reconcile, &cluster.name_any()).await?;
        }
        validate::cluster(&object.spec)?;
        let Some(region) = object.spec.region() else { return provision(object, reconcile, cluster, status).await };
        let issued = reconcile.with_condition(CREDENTIALS_READY, credential::ensure(reconcile, object, region)).await;
        let issued = issued.map(|credentials| status.credentials = Some(credentials));
        // Once it has a credential, a cluster runs on whatever becomes of its region.
        if issued.is_err() && reconcile.record.location().project.is_none() {
            return issued;
        }
        both(issued, provision(object, reconcile, cluster, status).await).map(drop)
    }

    async fn delete(object: &OpenStackCluster, reconcile: &Reconcile, cluster: Option<&Cluster>) -> Step {
        delete::delete(object, reconcile, cluster).await
    }
}

async fn provision(
    object: &OpenStackCluster,
    reconcile: &Reconcile,
    owner: &Cluster,
    status: &mut ClusterStatus,
) -> Step {
    let scope = &identity::connect(reconcile, &object.identity()).await?.under(object.spec.lifecycle.as_ref());
    let (spec, names, state, before) = (&object.spec, Names::of(object), State::of(&reconcile.record), &status.clone());
    Box::pin(ClusterScope { scope, object, state, owner, spec, names, before, status: Mutex::new(status) }.run()).await
}

impl ClusterScope<'_> {
    async fn run(&self) -> Step {
        let reconcile = self.scope.reconcile;
        // Another cluster's mistake must not stop the upkeep of one that runs.
        let has_own_name = provider_name::require_unshared(self.scope, self.object);
        if !self.in_service() {
            has_own_name.clone()?;
        }
        adoption::note_earlier_owners(self).await?;
        // Everything is resolved first, so that a mistake in the spec creates nothing.
        let resolver = Resolver {
            scope: self.scope,
            spec: self.spec,
            before: self.before,
            carved: self.state.carved_ranges.all(),
        };
        let references = async { reconcile.condition_unless_done(NETWORK_READY, References::resolve(&resolver).await) };
        let (references, ()) = all!(references, zones::report(self))?;

        if !self.in_service() && !reconcile.has_resources() {
            let possible = checks::require_endpoint(self.scope, self.spec, &references).await;
            reconcile.condition_unless_done(API_ENDPOINT_READY, possible)?;
        }
        if let Some(dns) = self.spec.dns().filter(|_| !self.in_service()) {
            reconcile.condition_unless_done(
                API_ENDPOINT_READY,
                self.scope.managed(Type::DnsRecord, dns::reserve(self, dns)).await,
            )?;
        }

        let scope = self.scope;
        let groups =
            async { Ok(scope.managed(Type::SecurityGroup, security::ensure(self, &references)).await?.flatten()) };
        let groups = reconcile.with_condition(SECURITY_GROUPS_READY, groups).shared();
        let key = scope.managed(Type::KeyPair, ssh_key::ensure(self)).shared();
        let on_the_network = async {
            let network = reconcile.with_condition(NETWORK_READY, network::ensure(self, &references)).await?;
            let router = async {
                scope.managed(Type::Router, network::ensure_router(self, &references, &network)).await.map(drop)
            };
            let router = reconcile.with_condition(ROUTER_READY, router).shared();
            let prerequisites = async { all!(router.clone(), groups.clone(), key.clone()).map(drop) };
            let bastion = async {
                scope.managed(Type::Bastion, bastion::ensure(self, &references, prerequisites)).await.map(drop)
            }
            .shared();
            let others = endpoint::Others { router: router.clone(), bastion: bastion.clone(), groups: groups.clone() };
            let endpoint = Box::pin(endpoint::ensure(self, &references, &network, others)).shared();
            let served = reconcile.with_condition(API_ENDPOINT_READY, endpoint.clone().map(Result::flatten));
            // No machine needs the bastion.
            let provisioned = async {
                let etcd = Box::pin(etcd::ensure(self, &network, groups.clone()));
                all!(endpoint.map(|it| it.map(drop)), groups.clone(), key.clone(), etcd)?;
                self.require_last_phase()?;
                self.status.lock().initialization = Initialization::DONE;
                Ok(())
            };
            all!(provisioned, served, bastion)
        };
        let infrastructure = async { all!(on_the_network, groups.clone(), key.clone()) };
        let built = all!(infrastructure, scope.managed(Type::ServerGroup, server_groups::ensure(self)));
        // A new credential has to reach the cluster even while some part of it is in trouble.
        if self.status.lock().is_provisioned() {
            Box::pin(cloud_provider::ensure(self)).await;
        }
        both(built, has_own_name).map(drop)
    }

    /// Machines must not start on half a cluster.
    fn require_last_phase(&self) -> Step {
        match self
            .spec
            .lifecycle
            .as_ref()
            .and_then(|it| it.phase)
            .filter(|phase| *phase != Phase::Cluster && !self.in_service())
        {
            Some(phase) => Err(NotReady::waiting(
                Reason::NotManaged,
                Finding::error("spec.lifecycle.phase", format!("{phase:?} is done, and the later ones are left out")),
            )),
            None => Ok(()),
        }
    }
}
