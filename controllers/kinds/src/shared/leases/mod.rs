//! Who holds which of a pool's addresses.
//!
//! A lease goes into the pool's record before its IPAddress is made. That write is guarded by the pool's resource
//! version, and the record travels with the pool, so neither a stale cache nor a move can give an address away twice.

mod table;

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
use capo_runtime::{Builder, Change, NotReady, Reconcile, Step, Timer, each, objects};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::{ListParams, ObjectMeta};
use kube::{Resource, ResourceExt};
use serde_json::json;

use self::table::{Holder, LIMIT, Table};
use crate::shared::related;

const CLAIM_FINALIZER: &str = "capo-rs.cluster.x-k8s.io/release-address";
/// How long a lease outlasts a claim that vanished. A move or a restore brings the pool before its claims.
const ORPHAN_GRACE: Timer = Timer::new("lease without a claim", Duration::from_secs(900));

/// How many claims share a write of the record, and how many of them are written to at a time.
const BATCH: usize = 500;
const AT_ONCE: usize = 16;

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
                waker.wake_in(namespace_of(change.object), |_| true)
            }
        })
}

/// Where a pool's addresses come from.
pub trait Source: Sync {
    /// An address that is not `taken`. It gave `last` just before.
    fn next(&self, taken: &BTreeSet<IpAddr>, last: Option<IpAddr>) -> impl Future<Output = Step<IpAddr>> + Send;

    /// The address's prefix length and gateway, if it has a subnet.
    fn subnet_of(&self, _address: IpAddr) -> Option<(u8, Option<IpAddr>)> {
        None
    }
}

pub struct Leases<'a> {
    reconcile: &'a Reconcile,
    pool: Pool,
    address_finalizer: &'static str,
    table: Table,
    /// The oldest first.
    claims: Vec<(Holder, Arc<IPAddressClaim>)>,
    addresses: BTreeMap<Holder, Arc<IPAddress>>,
}

/// Runs `step` for each of `all`, a few at a time.
async fn for_each<'a, T, F: Future<Output = Step>>(all: &'a [T], step: impl Fn(&'a T) -> F) -> Step {
    for chunk in all.chunks(AT_ONCE) {
        each(Vec::from_iter(chunk.iter().map(&step))).await?;
    }
    Ok(())
}

impl<'a> Leases<'a> {
    /// Takes into the record any IPAddress that it lacks, as with a pool of CAPO's.
    pub fn open<K: Kind>(reconcile: &'a Reconcile, object: &K, address_finalizer: &'static str) -> Step<Self> {
        reconcile.check_record()?;
        let pool = Pool { api_group: capo_api::GROUP.into(), kind: K::kind(&()).into(), name: object.name_any() };
        let (stores, namespace) = (&reconcile.context.stores, namespace_of(object));
        let mut claims =
            Vec::from_iter(stores.in_namespace::<IPAddressClaim>(namespace).filter(|it| it.spec.pool_ref == pool));
        claims.sort_by_cached_key(|claim| (claim.creation_timestamp(), claim.name_any()));
        let addresses = stores.in_namespace::<IPAddress>(namespace).filter(|it| it.spec.pool_ref == pool);
        let addresses = BTreeMap::from_iter(addresses.map(|it| (Holder::of(&it.spec.claim_ref.name), it)));
        let claims = claims.into_iter().map(|claim| (Holder::of(&claim.name_any()), claim)).collect();

        let mut table = table::read(&reconcile.record)?;
        for (holder, address) in &addresses {
            if let Ok(address) = address.spec.address.parse() {
                table.entry(address).or_insert(*holder);
            }
        }
        table::write(&reconcile.record, &table);
        Ok(Self { reconcile, pool, address_finalizer, table, claims, addresses })
    }

    pub fn taken(&self) -> BTreeSet<IpAddr> {
        self.table.keys().copied().collect()
    }

    async fn save(&self) -> Step {
        table::write(&self.reconcile.record, &self.table);
        self.reconcile.save_record().await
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
    pub async fn collect(&mut self) -> Step {
        let done = Vec::from_iter(self.claims.iter().filter(|(_, it)| is_done(it) && !self.is_paused(it)).cloned());
        let api = self.reconcile.api::<IPAddressClaim>();
        for batch in done.chunks(BATCH) {
            self.release(&Vec::from_iter(batch.iter().map(|(holder, it)| (*holder, Some(it.name_any()))))).await?;
            for_each(batch, |(_, it)| objects::set_finalizer(&api, &it.metadata, CLAIM_FINALIZER, false)).await?;
        }
        let claimed = BTreeSet::from_iter(self.claims.iter().map(|(holder, _)| *holder));
        let (held, mut orphans): (Vec<Holder>, Vec<Holder>) = self.table.values().partition(|it| claimed.contains(it));
        orphans.retain(|holder| self.is_overdue(*holder));
        if !orphans.is_empty() {
            let live = self.live_claims().await?;
            orphans.retain(|holder| !live.contains(holder));
            self.release(&Vec::from_iter(orphans.iter().map(|holder| (*holder, None)))).await?;
        }
        held.iter().chain(&orphans).for_each(|holder| ORPHAN_GRACE.reset(self.reconcile, &holder.text()));
        Ok(())
    }

    /// For a lease whose claim is not in the cache.
    fn is_overdue(&self, holder: Holder) -> bool {
        let address = self.addresses.get(&holder).map(|address| &address.metadata);
        // The garbage collector has seen the claim go.
        let collected = address.is_some_and(|meta| meta.deletion_timestamp.is_some());
        let left = ORPHAN_GRACE.left(self.reconcile, &holder.text());
        let waits = address.is_some_and(capi::is_paused) || (!collected && !left.is_zero());
        if waits {
            self.reconcile.requeue_after(left.max(Duration::from_secs(10)));
        }
        !waits
    }

    /// As the API server has them, whatever the cache says.
    async fn live_claims(&self) -> Step<BTreeSet<Holder>> {
        let all = self.reconcile.api::<IPAddressClaim>().list(&ListParams::default()).await;
        let all = all.map_err(|error| NotReady::kubernetes("list the IPAddressClaims", &error))?;
        Ok(all.iter().filter(|it| it.spec.pool_ref == self.pool).map(|it| Holder::of(&it.name_any())).collect())
    }

    /// Each comes with its claim's name, if that is known: the cache may lack an IPAddress that was made a moment ago.
    async fn release(&mut self, all: &[(Holder, Option<String>)]) -> Step {
        let name = |(holder, claim): &(Holder, Option<String>)| {
            self.addresses.get(holder).map(|it| it.name_any()).or(claim.clone())
        };
        let names = Vec::from_iter(all.iter().filter_map(name));
        for_each(&names, |name| self.discard(name)).await?;
        let holders = BTreeSet::from_iter(all.iter().map(|(holder, _)| holder));
        self.table.retain(|_, holder| !holders.contains(holder));
        self.save().await
    }

    async fn discard(&self, name: &str) -> Step {
        let api = self.reconcile.api::<IPAddress>();
        match objects::get(&api, name).await?.filter(|address| address.spec.pool_ref == self.pool) {
            Some(address) => objects::discard(&api, &address.metadata, self.address_finalizer).await,
            None => Ok(()),
        }
    }

    /// Answers every claim. Those that have to wait are told why.
    pub async fn serve(&mut self, source: &impl Source) -> Step {
        let mut leased = BTreeMap::from_iter(self.table.iter().map(|(address, holder)| (*holder, *address)));
        let (mut taken, mut last, mut shortage, mut seen) = (self.taken(), None, None, BTreeSet::new());
        let mut claims = self.claims.clone();
        // A claim that is going may still use its address, and the next must not pass for it.
        let twins = Vec::from_iter(claims.extract_if(.., |(holder, _)| !seen.insert(*holder)));
        claims.retain(|(_, it)| it.metadata.deletion_timestamp.is_none() && !self.is_paused(it));
        for batch in claims.chunks(BATCH) {
            let (mut served, mut waiting) = (Vec::new(), Vec::new());
            for (holder, claim) in batch {
                let address = match (leased.remove(holder), &shortage) {
                    (Some(address), _) => Ok(address),
                    (None, Some(why)) => Err(NotReady::clone(why)),
                    (None, None) if taken.len() >= LIMIT => Err(is_full()),
                    (None, None) => source.next(&taken, last).await.inspect(|address| last = Some(*address)),
                };
                match address {
                    Ok(address) => {
                        taken.insert(address);
                        served.push((*holder, &**claim, address));
                    }
                    Err(why) if why.is_outdated() => return Err(why),
                    Err(why) => waiting.push((&**claim, shortage.insert(why).clone())),
                }
            }
            self.answer(&served, source).await?;
            for_each(&waiting, |(claim, why)| self.refuse(claim, why)).await?;
        }
        let why =
            NotReady::needs_user(Reason::InvalidSpec, "the pool cannot tell its name from an older claim's; rename it");
        for_each(&twins, |(_, claim)| self.refuse(claim, &why)).await?;
        shortage.map_or(Ok(()), Err)
    }

    async fn refuse(&self, claim: &IPAddressClaim, why: &NotReady) -> Step {
        self.report(claim, None, Condition::new(READY, Truth::False, why.reason, &why.to_string())).await
    }

    async fn answer(&mut self, all: &[(Holder, &IPAddressClaim, IpAddr)], source: &impl Source) -> Step {
        let api = self.reconcile.api::<IPAddressClaim>();
        for_each(all, |(_, claim, _)| objects::set_finalizer(&api, &claim.metadata, CLAIM_FINALIZER, true)).await?;
        let new = Vec::from_iter(all.iter().filter(|(holder, ..)| !self.addresses.contains_key(holder)));
        if !new.is_empty() {
            self.table.extend(new.iter().map(|(holder, _, address)| (*address, *holder)));
            self.save().await?;
        }
        for_each(all, |(holder, claim, address)| self.publish(*holder, claim, *address, source)).await
    }

    async fn publish(&self, holder: Holder, claim: &IPAddressClaim, address: IpAddr, source: &impl Source) -> Step {
        let existing = self.addresses.get(&holder).map(|existing| existing.name_any());
        if existing.is_none() && !objects::create(&self.reconcile.api(), &self.address(claim, address, source)).await? {
            // Ours that the cache lacks, which wakes us, or one that another pool has yet to take back.
            self.reconcile.requeue_after(Duration::from_secs(5));
            return Ok(());
        }
        let name = existing.unwrap_or(claim.name_any());
        self.report(claim, Some(name), Condition::new(READY, Truth::True, Reason::Ready, "")).await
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
    pub async fn drain(&mut self) -> Step {
        self.collect().await?;
        let holders = BTreeSet::from_iter(self.table.values().copied());
        let holds = |(holder, claim): &&(Holder, Arc<IPAddressClaim>)| {
            let released = is_done(claim) && !self.is_paused(claim);
            holders.contains(holder) || (has_finalizer(&claim.metadata, CLAIM_FINALIZER) && !released)
        };
        let names = Vec::from_iter(self.claims.iter().filter(holds).map(|(_, claim)| claim.name_any()));
        if let Some(first) = names.first() {
            let message = format!("{} IPAddressClaims hold addresses of this pool, such as {first}", names.len());
            return Err(NotReady::waiting(Reason::InUse, message));
        }
        self.release(&Vec::from_iter(holders.into_iter().map(|holder| (holder, None)))).await
    }
}

fn is_full() -> NotReady {
    NotReady::needs_user(Reason::PoolExhausted, format!("a pool holds at most {LIMIT} claims; use a second pool"))
}

/// Whoever uses the address keeps a finalizer on the claim until it no longer does.
fn is_done(claim: &IPAddressClaim) -> bool {
    let is_in_use = |finalizer: &String| ![CLAIM_FINALIZER, "foregroundDeletion"].contains(&finalizer.as_str());
    claim.metadata.deletion_timestamp.is_some() && !claim.finalizers().iter().any(is_in_use)
}
