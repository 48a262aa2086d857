//! The OpenStackIPPool controller. It makes no cloud call.

use std::collections::BTreeSet;
use std::net::IpAddr;

use capo_api::OpenStackIPPool;
use capo_api::capi::Cluster;
use capo_api::condition::Reason;
use capo_api::ip_pool::{Addresses, IpPoolStatus};
use capo_runtime::{Controllers, NotReady, Reconcile, Reconciler, Step};

use crate::shared::leases;
use crate::shared::leases::{Leases, Source};

const ADDRESS_FINALIZER: &str = "ipam.cluster.x-k8s.io/protect-address";

pub fn setup(controllers: &mut Controllers) {
    controllers.validate::<OpenStackIPPool>(|review| review.decide());
    controllers.add::<IpPoolReconciler>().with(leases::watches);
}

pub struct IpPoolReconciler;

impl Reconciler for IpPoolReconciler {
    type Object = OpenStackIPPool;

    async fn apply(
        object: &OpenStackIPPool,
        reconcile: &Reconcile,
        _: Option<&Cluster>,
        status: &mut IpPoolStatus,
    ) -> Step {
        let mut leases = Leases::open(reconcile, object, ADDRESS_FINALIZER)?;
        leases.collect().await?;
        let addresses = object.spec.addresses()?;
        let served = leases.serve(&addresses).await;
        let taken = leases.taken();
        (status.used, status.free) = (taken.len().try_into().ok(), Some(addresses.free(&taken)));
        served
    }

    async fn delete(object: &OpenStackIPPool, reconcile: &Reconcile, _: Option<&Cluster>) -> Step {
        Leases::open(reconcile, object, ADDRESS_FINALIZER)?.drain().await
    }
}

impl Source for Addresses {
    async fn next(&self, taken: &BTreeSet<IpAddr>, last: Option<IpAddr>) -> Step<IpAddr> {
        let message = || format!("the pool has no free address: {} are in use; add a range", taken.len());
        self.first_free(taken, last).ok_or_else(|| NotReady::needs_user(Reason::PoolExhausted, message()))
    }

    fn subnet_of(&self, address: IpAddr) -> Option<(u8, Option<IpAddr>)> {
        Addresses::subnet_of(self, address).map(|(subnet, gateway)| (subnet.prefix_len(), gateway))
    }
}
