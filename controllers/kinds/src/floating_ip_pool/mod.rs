//! The OpenStackFloatingIPPool controller.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::Arc;

use capo_api::capi::Cluster;
use capo_api::cluster_status::Named;
use capo_api::condition::{FLOATING_POOL_READY, Reason};
use capo_api::floating_pool::{FloatingPoolStatus, ReclaimPolicy};
use capo_api::kind::namespace_of;
use capo_api::{OpenStackCluster, OpenStackFloatingIPPool};
use capo_cloud::Instant;
use capo_cloud::neutron::{FloatingIp, NETWORKS, Network};
use capo_resources::floating_ip::WantedFloatingIp;
use capo_resources::{Scope, Slot, Wanted, floating_ip};
use capo_runtime::{Change, Claim, Controllers, Entry, NotReady, Reconcile, Reconciler, Step, Waker, each};
use kube::ResourceExt;

use crate::shared::leases::{Leases, Source};
use crate::shared::{identity, leases, resolve};

const ADDRESS_FINALIZER: &str = "openstackfloatingippool.infrastructure.cluster.x-k8s.io/delete-floating-ip";
/// The slot of a floating IP until it has an address, which then takes its place.
const NEW: &str = "new";
/// How many ids the record has room for, beside the leases. The other floating IPs are known by their marks.
const RECORDED: usize = 500;

pub fn setup(controllers: &mut Controllers) {
    controllers
        .add::<FloatingIpPoolReconciler>()
        .with(identity::watches)
        .with(leases::watches)
        .watches(on_cluster)
        .owns_resources()
        .holds_secret(|stores, it| identity::secret_of(stores, it, &it.spec.identity_ref));
}

pub struct FloatingIpPoolReconciler;

impl Reconciler for FloatingIpPoolReconciler {
    type Object = OpenStackFloatingIPPool;

    fn has_evidence(object: &OpenStackFloatingIPPool) -> bool {
        reported(object).any(|address| !object.spec.pre_allocated_floating_ips.contains(address))
    }

    async fn apply(
        object: &OpenStackFloatingIPPool,
        reconcile: &Reconcile,
        _: Option<&Cluster>,
        status: &mut FloatingPoolStatus,
    ) -> Step {
        reconcile.with_condition(FLOATING_POOL_READY, run(object, reconcile, status)).await
    }

    async fn delete(object: &OpenStackFloatingIPPool, reconcile: &Reconcile, _: Option<&Cluster>) -> Step {
        let mut leases = Leases::open(reconcile, object, ADDRESS_FINALIZER)?;
        let known = leases.taken();
        leases.drain().await?;
        if !reconcile.has_resources() && !Self::has_evidence(object) {
            return Ok(());
        }
        let scope = &identity::connect(reconcile, &object.spec.identity_ref).await?;
        let owned = holdings(scope, object, &known).await?;
        each(owned.iter().map(|floating| free(scope, floating))).await.map(drop)
    }
}

fn reported(pool: &OpenStackFloatingIPPool) -> impl Iterator<Item = &String> {
    pool.status.iter().flat_map(|status| status.claimed_ips.iter().chain(&status.available_ips))
}

fn is_in(addresses: &BTreeSet<IpAddr>, floating: &FloatingIp) -> bool {
    floating.floating_ip_address.parse().is_ok_and(|address| addresses.contains(&address))
}

/// CAPO finds a pool's addresses by this tag.
fn slot(pool: &OpenStackFloatingIPPool, name: &str) -> Slot {
    Slot::new(
        name,
        &[format!("cluster-api-provider-openstack-fip-pool-{}", pool.name_any()).chars().take(255).collect()],
        None,
    )
}

struct Supply<'a> {
    scope: &'a Scope<'a>,
    pool: &'a OpenStackFloatingIPPool,
    network_id: &'a str,
    /// What the project has and nothing uses, the pre-allocated first.
    spare: Vec<IpAddr>,
}

impl Source for Supply<'_> {
    async fn next(&self, taken: &BTreeSet<IpAddr>, _: Option<IpAddr>) -> Step<IpAddr> {
        if let Some(address) = self.spare.iter().find(|address| !taken.contains(address)) {
            return Ok(*address);
        }
        let limit = self.pool.spec.max_ips.and_then(|limit| usize::try_from(limit).ok());
        if let Some(limit) = limit.filter(|limit| taken.len() >= *limit) {
            let message = format!("the pool has no free address, and spec.maxIPs ({limit}) allows no more");
            return Err(NotReady::needs_user(Reason::PoolExhausted, message));
        }
        let (scope, slot) = (self.scope, slot(self.pool, NEW));
        let wanted = WantedFloatingIp { slot, external_network_id: self.network_id, address: None, port_id: None };
        let floating: Arc<FloatingIp> = scope.create(wanted.slot(), wanted.creation()).await?;
        scope.note::<FloatingIp>(NEW, Entry::Absent);
        if scope.entries::<FloatingIp>().all().len() < RECORDED {
            scope.note::<FloatingIp>(&floating.floating_ip_address, Entry::Id(floating.id.clone()));
        }
        let unreadable =
            |_| NotReady::needs_user(Reason::FloatingIPError, format!("floating IP {} has no address", floating.id));
        floating.floating_ip_address.parse().map_err(unreadable)
    }
}

async fn run(pool: &OpenStackFloatingIPPool, reconcile: &Reconcile, status: &mut FloatingPoolStatus) -> Step {
    let mut leases = Leases::open(reconcile, pool, ADDRESS_FINALIZER)?;
    let known = leases.taken();
    leases.collect().await?;
    pool.spec.validate()?;
    let scope = &identity::connect(reconcile, &pool.spec.identity_ref).await?;
    let (owned, taken) = (holdings(scope, pool, &known).await?, leases.taken());
    let mut spare = unused(scope, pre_allocated(scope, pool, status).await?, &taken).await?;
    let owned = unused(scope, owned, &taken).await?;
    if pool.spec.reclaim_policy == ReclaimPolicy::Delete || project_is_ending(reconcile, pool) {
        let gone = each(owned.iter().map(|floating| free(scope, floating))).await?;
        spare.extend(owned.into_iter().zip(gone).filter(|(_, is_gone)| !is_gone).map(|(floating, _)| floating));
    } else {
        spare.extend(owned);
    }

    let network = network(scope, pool).await?;
    status.floating_ip_network = Some(Named { id: network.id.clone(), name: network.name.clone(), tags: Vec::new() });
    let spare = spare.iter().filter_map(|floating| floating.floating_ip_address.parse().ok()).collect();
    let supply = Supply { scope, pool, network_id: &network.id, spare };
    let served = leases.serve(&supply).await;
    let taken = leases.taken();
    status.claimed_ips = taken.iter().map(IpAddr::to_string).collect();
    status.available_ips = supply.spare.iter().filter(|it| !taken.contains(it)).map(IpAddr::to_string).collect();
    served
}

fn on_cluster(waker: &Waker<OpenStackFloatingIPPool>, change: &Change<'_, OpenStackCluster>) {
    if change.object.spec.region().is_some() && change.differs(|it| &it.metadata.deletion_timestamp) {
        waker.wake_in(namespace_of(change.object), |_| true);
    }
}

/// A region's project is deleted with its cluster, and only once it is empty.
fn project_is_ending(reconcile: &Reconcile, pool: &OpenStackFloatingIPPool) -> bool {
    let ending = reconcile.context.stores.filter::<OpenStackCluster>(|cluster| {
        cluster.metadata.deletion_timestamp.is_some()
            && cluster.spec.region().is_some()
            && cluster.namespace() == pool.namespace()
    });
    let own = &pool.spec.identity_ref;
    ending
        .iter()
        .map(|cluster| cluster.identity())
        .any(|identity| (identity.kind, &identity.name) == (own.kind, &own.name))
}

async fn network(scope: &Scope<'_>, pool: &OpenStackFloatingIPPool) -> Step<Network> {
    let field = "spec.floatingIPNetwork";
    let before = pool.status.as_ref().and_then(|status| status.floating_ip_network.as_ref());
    let query = match &pool.spec.floating_ip_network {
        Some(reference) => resolve::query(NETWORKS, field, reference)?,
        // A second external network that appears later breaks nothing.
        None => NETWORKS.list().filter_if("id", before.map(|network| &network.id)),
    };
    resolve::one(scope, field, &query.filter("router:external", true)).await
}

/// The floating IPs that the pool allocated. One of CAPO's counts if it is `known`, or in status.
async fn holdings(
    scope: &Scope<'_>,
    pool: &OpenStackFloatingIPPool,
    known: &BTreeSet<IpAddr>,
) -> Step<Vec<Arc<FloatingIp>>> {
    let described = format!("Created by cluster-api-provider-openstack OpenStackFloatingIPPool {}", pool.name_any());
    let is_marked = |floating: &FloatingIp| scope.mark.claim(&floating.description) == Claim::Ours;
    let reported = BTreeSet::from_iter(reported(pool));
    let is_capo_s = |floating: &FloatingIp| {
        let listed = is_in(known, floating) || reported.contains(&floating.floating_ip_address);
        // A mark follows the description once some pool has adopted it.
        let adopted = scope.mark.claim(&floating.description) == Claim::Namesake;
        (listed || scope.reconcile.may_adopt) && (floating.description == described || adopted)
    };
    let pending = scope.entry::<FloatingIp>(NEW) == Entry::Pending;
    let since = if pending { Instant::now() } else { scope.reconcile.since() };
    let recorded = scope.entries::<FloatingIp>().all().into_iter().filter(|(address, _)| address != NEW);
    let mut ids =
        BTreeMap::from_iter(recorded.map(|(address, entry)| (address, entry.id().unwrap_or_default().to_owned())));
    for floating in scope.select_since(since, |it: &FloatingIp| is_marked(it) || is_capo_s(it)).await? {
        let is_known = is_in(known, &floating) || reported.contains(&floating.floating_ip_address);
        if ids.insert(floating.floating_ip_address.clone(), floating.id.clone()).is_none()
            && is_marked(&floating)
            && !is_known
        {
            scope.note::<FloatingIp>(NEW, Entry::Absent);
        }
    }
    scope.settle::<FloatingIp>(NEW).await?;

    let mut owned = Vec::new();
    for (address, id) in ids {
        let is_ours =
            scope.get::<FloatingIp>(&id).await?.is_some() && !pool.spec.pre_allocated_floating_ips.contains(&address);
        if is_ours {
            scope.note::<FloatingIp>(&address, Entry::Id(id));
            owned.extend(
                scope.find::<FloatingIp>(&slot(pool, &address)).await?.filter(|it| it.floating_ip_address == address),
            );
        }
        if !is_ours || owned.len() > RECORDED {
            scope.note::<FloatingIp>(&address, Entry::Absent);
        }
    }
    Ok(owned)
}

async fn pre_allocated(
    scope: &Scope<'_>,
    pool: &OpenStackFloatingIPPool,
    status: &mut FloatingPoolStatus,
) -> Step<Vec<Arc<FloatingIp>>> {
    let listed = &pool.spec.pre_allocated_floating_ips;
    let is_listed = |floating: &FloatingIp| listed.contains(&floating.floating_ip_address);
    let missing = |found: &[Arc<FloatingIp>]| -> Vec<String> {
        listed.iter().filter(|address| found.iter().all(|it| it.floating_ip_address != **address)).cloned().collect()
    };
    let mut found = scope.select(is_listed).await?;
    if !missing(&found).is_empty() {
        let is_changed = missing(&found) != status.failed_ips;
        found = scope
            .select_since(if is_changed { Instant::now() } else { scope.reconcile.lookups_since() }, is_listed)
            .await?;
    }
    status.failed_ips = missing(&found);
    Ok(found)
}

/// Those that have neither a lease nor a port.
async fn unused(scope: &Scope<'_>, all: Vec<Arc<FloatingIp>>, taken: &BTreeSet<IpAddr>) -> Step<Vec<Arc<FloatingIp>>> {
    let mut unused = Vec::new();
    for floating in all.into_iter().filter(|floating| !is_in(taken, floating)) {
        // Deleting a port frees its floating IP without a word to the cache.
        let floating = if floating.port_id.is_some() { scope.reread(&*floating).await? } else { floating };
        unused.extend(floating.port_id.is_none().then_some(floating));
    }
    Ok(unused)
}

/// Whether it has gone.
async fn free(scope: &Scope<'_>, floating: &FloatingIp) -> Step<bool> {
    let is_gone = floating_ip::release(scope, floating).await?;
    if is_gone {
        scope.note::<FloatingIp>(&floating.floating_ip_address, Entry::Absent);
    }
    Ok(is_gone)
}
