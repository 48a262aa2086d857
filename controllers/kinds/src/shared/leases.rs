//! Who holds which of a pool's addresses.
//!
//! A lease goes into the pool's record before its IPAddress is made. That write is guarded by the pool's resource
//! version, and the record travels with the pool, so neither a stale cache nor a move can give an address away twice.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use capo_api::capi;
use capo_api::capi::Cluster;
use capo_api::condition::{self, Condition, READY, Reason, Truth};
use capo_api::ipam::{AddressSpec, IPAddress, IPAddressClaim, Pool};
use capo_api::kind::{Kind, namespace_of};
use capo_api::reference::LocalReference;
use capo_runtime::objects::has_finalizer;
use capo_runtime::record::Map;
use capo_runtime::{Builder, Change, NotReady, Reconcile, Step, Timer, objects};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::ObjectMeta;
use kube::{Resource, ResourceExt};
use serde_json::json;

use crate::shared::related;

const CLAIM_FINALIZER: &str = "capo-rs.cluster.x-k8s.io/release-address";
/// How long a lease outlasts a claim that vanished. A move or a restore brings the pool before its claims.
const ORPHAN_GRACE: Timer = Timer::new("lease without a claim", Duration::from_secs(900));

/// For a kind of pool.
pub fn watches<K: Kind>(builder: Builder<'_, K>) -> Builder<'_, K> {
    builder
        .watches(|waker, change: &Change<'_, IPAddressClaim>| {
            waker.wake_named(change.object, change.object.spec.pool_ref.to(&K::kind(&())))
        })
        .watches(|waker, change: &Change<'_, IPAddress>| {
            waker.wake_named(change.object, change.object.spec.pool_ref.to(&K::kind(&())))
        })
        // Claims wait while their Cluster is paused or missing.
        .watches(|waker, change: &Change<'_, Cluster>| {
            if related::cluster_moved_on(change) {
                waker.wake_where(|it| namespace_of(it) == namespace_of(change.object))
            }
        })
}

/// Where a pool's addresses come from.
pub trait Source: Sync {
    /// An address that is not `taken`.
    fn next(&self, taken: &BTreeSet<IpAddr>) -> impl Future<Output = Step<IpAddr>> + Send;

    /// The address's prefix length and gateway, if it has a subnet.
    fn subnet_of(&self, _address: IpAddr) -> Option<(u8, Option<IpAddr>)> {
        None
    }
}

pub struct Leases<'a> {
    reconcile: &'a Reconcile,
    pool: Pool,
    address_finalizer: &'static str,
    /// A pool's state: the name of the claim that holds each address.
    leases: Map<IpAddr, String>,
    /// The oldest first.
    claims: Vec<Arc<IPAddressClaim>>,
    /// By claim name.
    addresses: BTreeMap<String, Arc<IPAddress>>,
}

impl<'a> Leases<'a> {
    /// Takes into the record any IPAddress that it lacks, as with a pool of CAPO's.
    pub fn open<K: Kind>(reconcile: &'a Reconcile, object: &K, address_finalizer: &'static str) -> Step<Self> {
        reconcile.check_record()?;
        let pool = Pool { api_group: capo_api::GROUP.into(), kind: K::kind(&()).into(), name: object.name_any() };
        let is_its = |meta: &ObjectMeta, other: &Pool| *other == pool && meta.namespace == object.meta().namespace;
        let stores = &reconcile.context.stores;
        let mut claims = stores.filter::<IPAddressClaim>(|claim| is_its(&claim.metadata, &claim.spec.pool_ref));
        claims.sort_by_cached_key(|claim| (claim.creation_timestamp(), claim.name_any()));
        let addresses = stores.filter::<IPAddress>(|address| is_its(&address.metadata, &address.spec.pool_ref));
        let addresses: BTreeMap<_, _> = addresses.into_iter().map(|it| (it.spec.claim_ref.name.clone(), it)).collect();

        let leases: Map<IpAddr, String> = reconcile.record.map("lease");
        for (claim, address) in &addresses {
            if let Some(address) = address.spec.address.parse().ok().filter(|address| leases.get(address).is_none()) {
                leases.insert(&address, claim);
            }
        }
        Ok(Self { reconcile, pool, address_finalizer, leases, claims, addresses })
    }

    pub fn taken(&self) -> BTreeSet<IpAddr> {
        self.leases.all().into_iter().map(|(address, _)| address).collect()
    }

    fn is_paused(&self, claim: &IPAddressClaim) -> bool {
        let cluster =
            claim.cluster_name().map(|name| self.reconcile.context.stores.get::<Cluster>(namespace_of(claim), name));
        // A Cluster that is missing may be on its way, unless the claim is going too.
        let held = cluster.is_some_and(|it| {
            it.map_or(claim.metadata.deletion_timestamp.is_none(), |it| it.spec.paused || capi::is_paused(&it.metadata))
        });
        held || capi::is_paused(&claim.metadata)
    }

    /// Takes back the addresses whose claims are done with them.
    pub async fn collect(&self) -> Step {
        for claim in self.claims.iter().filter(|claim| is_done(claim) && !self.is_paused(claim)) {
            self.release(&claim.name_any()).await?;
            objects::set_finalizer(&self.reconcile.api::<IPAddressClaim>(), &claim.metadata, CLAIM_FINALIZER, false)
                .await?;
        }
        let claimed: BTreeSet<String> = self.claims.iter().map(|claim| claim.name_any()).collect();
        for (_, name) in self.leases.all() {
            if claimed.contains(&name) {
                ORPHAN_GRACE.reset(self.reconcile, &name);
            } else if self.is_orphan(&name).await? {
                self.release(&name).await?;
                ORPHAN_GRACE.reset(self.reconcile, &name);
            }
        }
        Ok(())
    }

    /// For a lease whose claim is not in the cache.
    async fn is_orphan(&self, claim: &str) -> Step<bool> {
        let address = self.addresses.get(claim).map(|address| &address.metadata);
        // The garbage collector has seen the claim go.
        let collected = address.is_some_and(|meta| meta.deletion_timestamp.is_some());
        let left = ORPHAN_GRACE.left(self.reconcile, claim);
        if address.is_some_and(capi::is_paused) || (!collected && !left.is_zero()) {
            self.reconcile.requeue_after(left.max(Duration::from_secs(10)));
            return Ok(false);
        }
        let claim = objects::get(&self.reconcile.api::<IPAddressClaim>(), claim).await?;
        Ok(claim.is_none_or(|claim| claim.spec.pool_ref != self.pool))
    }

    async fn release(&self, claim: &str) -> Step {
        let api = self.reconcile.api::<IPAddress>();
        // The cache may lack one that was made a moment ago.
        let name = self.addresses.get(claim).map_or(claim.into(), |address| address.name_any());
        if let Some(address) = objects::get(&api, &name).await?.filter(|address| address.spec.pool_ref == self.pool) {
            objects::discard(&api, &address.metadata, self.address_finalizer).await?;
        }
        for (address, _) in self.leases.all().into_iter().filter(|(_, holder)| holder == claim) {
            self.leases.remove(&address);
        }
        self.reconcile.save_record().await
    }

    /// Answers every claim. Those that have to wait are told why.
    pub async fn serve(&self, source: &impl Source) -> Step {
        let mut leased: BTreeMap<String, IpAddr> =
            self.leases.all().into_iter().map(|(address, claim)| (claim, address)).collect();
        let (mut taken, mut shortage) = (self.taken(), Ok(()));
        for claim in self.claims.iter().filter(|it| it.metadata.deletion_timestamp.is_none() && !self.is_paused(it)) {
            let address = match (leased.remove(&claim.name_any()), &shortage) {
                (Some(address), _) => Ok(address),
                (None, Err(why)) => Err(NotReady::clone(why)),
                (None, Ok(())) => source.next(&taken).await,
            };
            match address {
                Ok(address) => {
                    taken.insert(address);
                    self.answer(claim, address, source).await?;
                }
                Err(why) if why.is_outdated() => return Err(why),
                Err(why) => {
                    self.report(claim, None, Condition::new(READY, Truth::False, why.reason, &why.to_string())).await?;
                    shortage = Err(why);
                }
            }
        }
        shortage
    }

    async fn answer(&self, claim: &IPAddressClaim, address: IpAddr, source: &impl Source) -> Step {
        let (reconcile, name) = (self.reconcile, claim.name_any());
        objects::set_finalizer(&reconcile.api::<IPAddressClaim>(), &claim.metadata, CLAIM_FINALIZER, true).await?;
        let existing = self.addresses.get(&name).map(|existing| existing.name_any());
        if existing.is_none() {
            self.leases.insert(&address, &name);
            reconcile.save_record().await?;
            if !objects::create(&reconcile.api(), &self.address(claim, address, source)).await? {
                // Ours that the cache lacks, which wakes us, or one that another pool has yet to take back.
                reconcile.requeue_after(Duration::from_secs(5));
                return Ok(());
            }
        }
        self.report(claim, Some(existing.unwrap_or(name)), Condition::new(READY, Truth::True, Reason::Ready, "")).await
    }

    fn address(&self, claim: &IPAddressClaim, address: IpAddr, source: &impl Source) -> IPAddress {
        let alone = (ipnet::IpNet::from(address).prefix_len(), None);
        let (prefix, gateway) = source.subnet_of(address).unwrap_or(alone);
        let spec = AddressSpec {
            address: address.to_string(),
            prefix,
            gateway: gateway.map(|gateway| gateway.to_string()),
            claim_ref: LocalReference { name: claim.name_any() },
            pool_ref: self.pool.clone(),
        };
        let pool = OwnerReference { controller: Some(false), ..self.reconcile.owner_reference() };
        let owners = claim.controller_owner_ref(&()).into_iter().chain([pool]);
        let metadata = ObjectMeta {
            name: Some(claim.name_any()),
            labels: claim.cluster_name().map(|name| [(capi::CLUSTER_NAME_LABEL.into(), name.into())].into()),
            finalizers: Some(vec![self.address_finalizer.into()]),
            owner_references: Some(
                owners.map(|it| OwnerReference { block_owner_deletion: Some(true), ..it }).collect(),
            ),
            ..ObjectMeta::default()
        };
        IPAddress { metadata, spec }
    }

    async fn report(&self, claim: &IPAddressClaim, address: Option<String>, ready: Condition) -> Step {
        let mut status = claim.status.clone().unwrap_or_default();
        // A claim's schema bounds its message.
        let ready = Condition { message: ready.message.map(|text| text.chars().take(1024).collect()), ..ready };
        condition::set(&mut status.conditions, ready, claim.metadata.generation, self.reconcile.now());
        status.address_ref = address.map(|name| LocalReference { name }).or(status.address_ref);
        if claim.status.as_ref() == Some(&status) {
            return Ok(());
        }
        objects::update_status(&self.reconcile.api::<IPAddressClaim>(), &claim.metadata, json!(status)).await
    }

    /// For a pool that is being deleted. It hands out nothing more.
    pub async fn drain(&self) -> Step {
        self.collect().await?;
        let holders: BTreeSet<String> = self.leases.all().into_iter().map(|(_, claim)| claim).collect();
        let holds = |claim: &IPAddressClaim| {
            let released = is_done(claim) && !self.is_paused(claim);
            holders.contains(&claim.name_any()) || (has_finalizer(&claim.metadata, CLAIM_FINALIZER) && !released)
        };
        let names: Vec<String> =
            self.claims.iter().filter(|claim| holds(claim)).map(|claim| claim.name_any()).collect();
        if let Some(first) = names.first() {
            let message = format!("{} IPAddressClaims hold addresses of this pool, such as {first}", names.len());
            return Err(NotReady::waiting(Reason::InUse, message));
        }
        for orphan in holders {
            self.release(&orphan).await?;
        }
        Ok(())
    }
}

/// Whoever uses the address keeps a finalizer on the claim until it no longer does.
fn is_done(claim: &IPAddressClaim) -> bool {
    let is_in_use = |finalizer: &String| ![CLAIM_FINALIZER, "foregroundDeletion"].contains(&finalizer.as_str());
    claim.metadata.deletion_timestamp.is_some() && !claim.finalizers().iter().any(is_in_use)
}
