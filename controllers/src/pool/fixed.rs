//! The OpenStackIPPool controller. It makes no cloud call.

use std::collections::BTreeSet;
use std::net::IpAddr;

use capo_api::OpenStackIPPool;
use capo_api::capi::Cluster;
use capo_api::condition::{Condition, Reason};
use capo_api::ip_pool::{Addresses, IpPoolStatus};

use super::ledger::{Ledger, Source};
use crate::reconcile::{Halt, Kind, Pass, Status, Step};

const ADDRESS_FINALIZER: &str = "ipam.cluster.x-k8s.io/protect-address";

impl Status for IpPoolStatus {
    fn conditions(&mut self) -> &mut Vec<Condition> {
        &mut self.conditions
    }
}

impl Kind for OpenStackIPPool {
    const FINALIZER: Option<&str> = Some("openstackippool.infrastructure.cluster.x-k8s.io");
    type Status = IpPoolStatus;

    fn current_status(&self) -> Option<&IpPoolStatus> {
        self.status.as_ref()
    }

    async fn apply(&self, pass: &Pass, _: Option<&Cluster>, status: &mut IpPoolStatus) -> Step {
        let ledger = Ledger::open(pass, self, ADDRESS_FINALIZER)?;
        ledger.collect().await?;
        let addresses = self.spec.addresses()?;
        let served = ledger.serve(&addresses).await;
        let taken = ledger.taken();
        (status.used, status.free) = (taken.len().try_into().ok(), Some(addresses.free(&taken)));
        served
    }

    async fn delete(&self, pass: &Pass, _: Option<&Cluster>) -> Step {
        Ledger::open(pass, self, ADDRESS_FINALIZER)?.drain().await
    }
}

impl Source for Addresses {
    async fn next(&self, taken: &BTreeSet<IpAddr>) -> Step<IpAddr> {
        let message = || format!("the pool has no free address: {} are in use; add a range", taken.len());
        self.first_free(taken).ok_or_else(|| Halt::needs_user(Reason::PoolExhausted, message()))
    }

    fn subnet_of(&self, address: IpAddr) -> Option<(u8, Option<IpAddr>)> {
        Addresses::subnet_of(self, address).map(|(subnet, gateway)| (subnet.prefix_len(), gateway))
    }
}
