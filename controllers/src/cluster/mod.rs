//! The OpenStackCluster controller.

mod balancer;
mod bastion;
mod blockers;
mod cleanup;
mod cloud_provider;
mod delete;
mod dns;
mod endpoint;
mod floating;
pub mod health;
mod holder;
mod names;
mod network;
mod references;
mod rules;
mod security;
mod server_groups;
mod ssh_key;
mod vip;
mod zones;

use std::time::Duration;

use capo_api::capi::{self, Cluster};
use capo_api::cluster::ClusterSpec;
use capo_api::cluster_status::{ClusterStatus, Named};
use capo_api::condition::Reason;
use capo_api::condition::{
    API_ENDPOINT_READY, CREDENTIALS_READY, Condition, Initialization, NETWORK_READY, ROUTER_READY,
    SECURITY_GROUPS_READY,
};
use capo_api::lifecycle::{Phase, Type};
use capo_api::{OpenStackCluster, validate};
use capo_cloud::neutron::Common;
use futures::FutureExt;
use parking_lot::Mutex;

pub use self::delete::delete_marked_network;
pub use self::dns::zone as dns_zone;
pub use self::names::Names;
pub use self::references::{References, Survey};
use crate::reconcile::{Halt, Kind, Pass, Status, Step, all, both, waiting_for_owner};
use crate::region::credential;
use crate::resources::{Scope, Slot};

impl Status for ClusterStatus {
    fn conditions(&mut self) -> &mut Vec<Condition> {
        &mut self.conditions
    }

    fn is_provisioned(&self) -> bool {
        self.initialization == Initialization::DONE
    }
}

/// What the parts of a cluster's pass share. Each part fills in its own fields of `status` as it learns them.
struct Build<'a> {
    scope: &'a Scope<'a>,
    object: &'a OpenStackCluster,
    cluster: &'a Cluster,
    spec: &'a ClusterSpec,
    names: Names,
    /// The status that the pass began with. Its ids are evidence of ownership.
    before: &'a ClusterStatus,
    status: Mutex<&'a mut ClusterStatus>,
}

impl Kind for OpenStackCluster {
    const FINALIZER: Option<&str> = Some("openstackcluster.infrastructure.cluster.x-k8s.io");
    const LOOKBACK: Duration = Duration::ZERO;
    type Status = ClusterStatus;

    fn current_status(&self) -> Option<&ClusterStatus> {
        self.status.as_ref()
    }

    fn cluster_name(&self) -> Option<&str> {
        capi::owner(&self.metadata, "Cluster").or(capi::label(&self.metadata, capi::CLUSTER_NAME_LABEL))
    }

    fn is_owned(&self, cluster: Option<&Cluster>) -> bool {
        cluster.is_some() && capi::owner(&self.metadata, "Cluster").is_some()
    }

    fn has_evidence(&self) -> bool {
        delete::Evidence::of(self).is_some()
    }

    fn is_externally_managed(&self) -> bool {
        capi::annotation(&self.metadata, capi::MANAGED_BY_ANNOTATION).is_some()
    }

    async fn apply(&self, pass: &Pass, cluster: Option<&Cluster>, status: &mut ClusterStatus) -> Step {
        let cluster = cluster.ok_or_else(waiting_for_owner)?;
        status.health = Some(health::of(&pass.context.stores, cluster));
        validate::cluster(&self.spec)?;
        let Some(region) = self.spec.region() else { return build(self, pass, cluster, status).await };
        let issued = pass.part(CREDENTIALS_READY, credential::ensure(pass, self, region)).await;
        let issued = issued.map(|credentials| status.credentials = Some(credentials));
        // Once it has a credential, a cluster runs on whatever becomes of its region.
        if issued.is_err() && pass.record.lock().project.is_none() {
            return issued;
        }
        both(issued, build(self, pass, cluster, status).await).map(drop)
    }

    async fn delete(&self, pass: &Pass, _: Option<&Cluster>) -> Step {
        delete::delete(self, pass).await
    }
}

async fn build(object: &OpenStackCluster, pass: &Pass, cluster: &Cluster, status: &mut ClusterStatus) -> Step {
    let (scope, before) =
        (&Scope::connect(pass, &object.identity()).await?.under(object.spec.lifecycle.as_ref()), &status.clone());
    let (spec, names, status) = (&object.spec, Names::of(object), Mutex::new(status));
    Build { scope, object, cluster, spec, names, before, status }.run().await
}

impl Build<'_> {
    fn in_service(&self) -> bool {
        self.before.is_provisioned() || self.cluster.infrastructure_provisioned()
    }

    async fn run(&self) -> Step {
        let pass = self.scope.pass;
        // Everything is resolved first, so that a mistake in the spec creates nothing.
        let survey = Survey { scope: self.scope, spec: self.spec, before: self.before };
        let references = async { pass.part_if_halted(NETWORK_READY, References::resolve(&survey).await) };
        let (references, ()) = all(references, zones::report(self)).await?;

        if let Some(dns) = self.spec.dns().filter(|_| !self.in_service()) {
            pass.part_if_halted(
                API_ENDPOINT_READY,
                self.scope.managed(Type::DnsRecord, dns::reserve(self, dns)).await,
            )?;
        }

        let scope = self.scope;
        let groups =
            async { Ok(scope.managed(Type::SecurityGroup, security::ensure(self, &references)).await?.flatten()) };
        let groups = pass.part(SECURITY_GROUPS_READY, groups).shared();
        let key = scope.managed(Type::KeyPair, ssh_key::ensure(self)).shared();
        let on_the_network = async {
            let network = pass.part(NETWORK_READY, network::ensure(self, &references)).await?;
            let router = async {
                scope.managed(Type::Router, network::ensure_router(self, &references, &network)).await.map(drop)
            };
            let router = pass.part(ROUTER_READY, router).shared();
            let prerequisites = async { all(router.clone(), all(groups.clone(), key.clone())).await.map(drop) };
            let bastion = async {
                scope.managed(Type::Bastion, bastion::ensure(self, &references, prerequisites)).await.map(drop)
            }
            .shared();
            let others = endpoint::Others { router: router.clone(), bastion: bastion.clone(), groups: groups.clone() };
            all(pass.part(API_ENDPOINT_READY, endpoint::ensure(self, &references, &network, others)), bastion).await
        };
        let infrastructure = async {
            all(on_the_network, all(groups.clone(), key.clone())).await?;
            self.require_last_phase()?;
            self.status.lock().initialization = Initialization::DONE;
            Ok(())
        };
        let built = all(infrastructure, scope.managed(Type::ServerGroup, server_groups::ensure(self))).await;
        // A new credential has to reach the cluster even while some part of it is in trouble.
        if self.status.lock().is_provisioned() && !pass.is_detached() {
            cloud_provider::ensure(self).await;
        }
        built.map(drop)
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
            Some(phase) => Err(Halt::waiting(
                Reason::NotManaged,
                format!("spec.lifecycle.phase: {phase:?} is done, and the later ones are left out"),
            )),
            None => Ok(()),
        }
    }

    fn slot(&self, name: String, evidence: Option<&String>) -> Slot {
        Slot::new(name, &self.spec.tags, evidence.map(String::as_str))
    }
}

fn named(resource: &Common) -> Named {
    let mut tags = resource.tags.clone();
    tags.sort();
    tags.dedup();
    Named { id: resource.id.clone(), name: resource.name.clone(), tags }
}
