//! A server's addresses from Cluster API IPAM pools.

use std::net::IpAddr;
use std::sync::Arc;

use capo_api::condition::{self, READY, Reason};
use capo_api::finding::Finding;
use capo_api::ipam::{ClaimSpec, IPAddress, IPAddressClaim, Pool};
use capo_api::kind::{Kind, namespace_of};
use capo_api::machine::MachineSpec;
use capo_api::reference::PoolReference;
use capo_api::{digest, non_empty};
use capo_resources::Scope;
use capo_runtime::record::Set;
use capo_runtime::{Builder, Change, NotReady, Step, Waker, each, objects};
use kube::api::ObjectMeta;
use serde_json::json;

/// Keeps the address from going back to its pool while a port has it.
const FINALIZER: &str = "openstackmachine.infrastructure.cluster.x-k8s.io/ip-claim";
/// For a new server the cache will not do: it may still show the claim of an earlier one with that name.
#[derive(Clone, Copy, PartialEq)]
pub enum Read {
    Cached,
    Live,
}

/// For a kind whose objects have servers. A claim, and its address, wake its owner.
pub fn watch_claims<K: Kind>(builder: Builder<'_, K>) -> Builder<'_, K> {
    fn wake<K: Kind>(waker: &Waker<K>, claim: &IPAddressClaim) {
        waker.wake_named(claim, capo_api::capi::owner_in(&claim.metadata, capo_api::GROUP, &K::kind(&())));
    }
    builder.watches(|waker, change| wake(waker, change.object)).watches(|waker, change: &Change<'_, IPAddress>| {
        let claim = waker.stores.get::<IPAddressClaim>(namespace_of(change.object), &change.object.spec.claim_ref.name);
        claim.inspect(|claim| wake(waker, claim));
    })
}

/// The names of the claims that were made.
fn claims(scope: &Scope<'_>) -> Set {
    scope.reconcile.record.set(&scope.part().key("claim"))
}

pub fn floating_name(server: &str) -> String {
    digest::fitted(format!("{server}-floating-ip-address"), OBJECT_NAME_LIMIT)
}

const OBJECT_NAME_LIMIT: usize = 253;

pub fn fixed_name(server: &str, port: usize) -> String {
    digest::fitted(format!("{server}-{port}-ip-address"), OBJECT_NAME_LIMIT)
}

fn is_ours(scope: &Scope<'_>, claim: &IPAddressClaim) -> bool {
    claim.metadata.owner_references.iter().flatten().next().is_none() || scope.reconcile.owns(&claim.metadata)
}

/// The address of the claim `name`, which is made if need be.
pub async fn address(scope: &Scope<'_>, field: &str, name: &str, pool: &PoolReference, read: Read) -> Step<IpAddr> {
    let (reconcile, api) = (scope.reconcile, scope.reconcile.api::<IPAddressClaim>());
    let stores = &reconcile.context.stores;
    let waiting = |why: &str| {
        let message = Finding::error(field, format!("waiting for an address from {} {}{why}", pool.kind, pool.name));
        NotReady::waiting(Reason::WaitingForIPAMProvider, message)
    };
    let claim = match stores
        .get::<IPAddressClaim>(&reconcile.namespace, name)
        .filter(|claim| read == Read::Cached && is_ours(scope, claim))
    {
        Some(claim) => Some(claim),
        None => objects::get(&api, name).await?.map(Arc::new),
    };
    if claim.as_ref().is_some_and(|claim| !is_ours(scope, claim)) {
        return Err(NotReady::needs_user(
            Reason::NotOwned,
            Finding::error(field, format!("IPAddressClaim {name} is another object's")),
        ));
    }
    claims(scope).insert(name);
    let Some(claim) = claim else {
        reconcile.save_record().await?;
        let api_group = non_empty(&pool.api_group).unwrap_or(capo_api::GROUP).into();
        let pool_ref = Pool { api_group, kind: pool.kind.clone(), name: pool.name.clone() };
        let (finalizers, owner_references) = (Some(vec![FINALIZER.into()]), Some(vec![reconcile.owner_reference()]));
        let metadata = ObjectMeta { finalizers, owner_references, ..reconcile.child(name) };
        let spec = ClaimSpec { cluster_name: reconcile.cluster_name.clone(), pool_ref };
        objects::create(&api, &IPAddressClaim { metadata, spec, status: None }).await?;
        return Err(waiting(""));
    };
    if claim.metadata.deletion_timestamp.is_none() {
        objects::set_finalizer(&api, &claim.metadata, FINALIZER, true).await?;
    } else if !objects::has_finalizer(&claim.metadata, FINALIZER) {
        return Err(waiting(": an earlier claim is still being deleted"));
    }
    let address = match stores.get::<IPAddress>(&reconcile.namespace, claim.address_name()) {
        Some(_) if read == Read::Live => objects::get(&reconcile.api(), claim.address_name()).await?.map(Arc::new),
        cached => cached,
    };
    let Some(address) = address.filter(|address| address.spec.pool_ref == claim.spec.pool_ref) else {
        let ready = claim.status.as_ref().and_then(|status| condition::get(&status.conditions, READY));
        let why = ready.map_or(Some("no provider has answered yet"), |ready| non_empty(&ready.message));
        return Err(waiting(&why.map(|why| format!(": {why}")).unwrap_or_default()));
    };
    let text = &address.spec.address;
    let unreadable = |_| {
        NotReady::needs_user(
            Reason::InvalidSpec,
            Finding::error(field, format!("the pool gave {text:?}, which is no address")),
        )
    };
    text.parse().map_err(unreadable)
}

/// Takes the claim `name` from the OpenStackServer that CAPO made, so that it does not go along with that.
pub async fn take_over(scope: &Scope<'_>, name: &str) -> Step {
    let api = scope.reconcile.api::<IPAddressClaim>();
    match objects::get(&api, name).await? {
        Some(claim) if capo_api::capi::owner_in(&claim.metadata, capo_api::GROUP, "OpenStackServer").is_some() => {
            let patch = json!({"metadata": {"ownerReferences": [scope.reconcile.owner_reference()]}});
            objects::update(&api, &claim.metadata, patch).await
        }
        _ => Ok(()),
    }
}

/// Call once the ports are gone.
pub async fn release(scope: &Scope<'_>, server: &str, spec: &MachineSpec) -> Step {
    // A claim that a restore has left without its owner is known only by its name.
    let mut names = claims(scope).all();
    let port = |name: &str| name.rsplit('-').nth(2)?.parse().ok();
    names.retain(|name| *name == floating_name(server) || port(name).is_some_and(|it| *name == fixed_name(server, it)));
    names.extend(spec.floating_ip_pool_ref.iter().map(|_| floating_name(server)));
    let pooled = spec.ports.iter().enumerate().filter(|(_, port)| port.ip_pool_ref.is_some());
    names.extend(pooled.map(|(index, _)| fixed_name(server, index)));
    each(names.iter().map(|name| release_one(scope, name))).await.map(drop)
}

async fn release_one(scope: &Scope<'_>, name: &str) -> Step {
    let api = scope.reconcile.api::<IPAddressClaim>();
    match objects::get(&api, name).await?.filter(|claim| is_ours(scope, claim)) {
        Some(claim) => objects::discard(&api, &claim.metadata, FINALIZER).await,
        None => Ok(()),
    }
}
