//! A server's addresses from Cluster API IPAM pools.

use std::net::IpAddr;
use std::sync::Arc;

use capo_api::condition::{self, READY, Reason};
use capo_api::given;
use capo_api::ipam::{ClaimSpec, IPAddressClaim, Pool};
use capo_api::machine::MachineSpec;
use capo_api::server::PoolReference;
use kube::api::ObjectMeta;
use serde_json::json;

use crate::objects;
use crate::reconcile::{Halt, Step, each};
use crate::resources::Scope;
use crate::store::named;

/// Keeps the address from going back to its pool while a port has it.
const FINALIZER: &str = "openstackmachine.infrastructure.cluster.x-k8s.io/ip-claim";
/// In the record.
const KIND: &str = "claim";

/// For a new server the cache will not do: it may still show the claim of an earlier one with that name.
#[derive(Clone, Copy, PartialEq)]
pub enum Read {
    Cached,
    Live,
}

pub fn floating_name(server: &str) -> String {
    format!("{server}-floating-ip-address")
}

pub fn fixed_name(server: &str, port: usize) -> String {
    format!("{server}-{port}-ip-address")
}

fn is_ours(scope: &Scope<'_>, claim: &IPAddressClaim) -> bool {
    claim.metadata.owner_references.iter().flatten().next().is_none() || scope.pass.owns(&claim.metadata)
}

/// The address of the claim `name`, which is made if need be.
pub async fn address(scope: &Scope<'_>, field: &str, name: &str, pool: &PoolReference, read: Read) -> Step<IpAddr> {
    let (pass, api) = (scope.pass, scope.pass.api::<IPAddressClaim>());
    let stores = &pass.context.stores;
    let waiting = |why: &str| {
        let message = format!("{field}: waiting for an address from {} {}{why}", pool.kind, pool.name);
        Halt::waiting(Reason::WaitingForIPAMProvider, message)
    };
    let claim = match named(&stores.claims, &pass.namespace, name)
        .filter(|claim| read == Read::Cached && is_ours(scope, claim))
    {
        Some(claim) => Some(claim),
        None => objects::get(&api, name).await?.map(Arc::new),
    };
    if claim.as_ref().is_some_and(|claim| !is_ours(scope, claim)) {
        return Err(Halt::needs_user(Reason::NotOwned, format!("{field}: IPAddressClaim {name} is another object's")));
    }
    if pass.is_detached() && claim.is_none() {
        return Err(waiting(""));
    }
    scope.note_object(KIND, name);
    let Some(claim) = claim else {
        pass.save_record().await?;
        let api_group = given(&pool.api_group).unwrap_or(capo_api::GROUP).into();
        let pool_ref = Pool { api_group, kind: pool.kind.clone(), name: pool.name.clone() };
        let (finalizers, owner_references) = (Some(vec![FINALIZER.into()]), Some(vec![pass.owner_reference()]));
        let metadata = ObjectMeta { finalizers, owner_references, ..pass.child(name) };
        let spec = ClaimSpec { cluster_name: pass.cluster_name.clone(), pool_ref };
        objects::create(&api, &IPAddressClaim { metadata, spec, status: None }).await?;
        return Err(waiting(""));
    };
    if claim.metadata.deletion_timestamp.is_none() && !pass.is_detached() {
        objects::set_finalizer(&api, &claim.metadata, FINALIZER, true).await?;
    } else if claim.metadata.deletion_timestamp.is_some() && !objects::has_finalizer(&claim.metadata, FINALIZER) {
        return Err(waiting(": an earlier claim is still being deleted"));
    }
    let address = match named(&stores.addresses, &pass.namespace, claim.address_name()) {
        Some(_) if read == Read::Live => objects::get(&pass.api(), claim.address_name()).await?.map(Arc::new),
        cached => cached,
    };
    let Some(address) = address.filter(|address| address.spec.pool_ref == claim.spec.pool_ref) else {
        let ready = claim.status.as_ref().and_then(|status| condition::get(&status.conditions, READY));
        let why = ready.map_or(Some("no provider has answered yet"), |ready| given(&ready.message));
        return Err(waiting(&why.map(|why| format!(": {why}")).unwrap_or_default()));
    };
    let text = &address.spec.address;
    let unreadable =
        |_| Halt::needs_user(Reason::InvalidSpec, format!("{field}: the pool gave {text:?}, which is no address"));
    text.parse().map_err(unreadable)
}

/// Takes the claim `name` from the OpenStackServer that CAPO made, so that it does not go along with that.
pub async fn take_over(scope: &Scope<'_>, name: &str) -> Step {
    let api = scope.pass.api::<IPAddressClaim>();
    match objects::get(&api, name).await? {
        Some(claim) if capo_api::capi::owner_in(&claim.metadata, capo_api::GROUP, "OpenStackServer").is_some() => {
            let patch = json!({"metadata": {"ownerReferences": [scope.pass.owner_reference()]}});
            objects::update(&api, &claim.metadata, patch).await
        }
        _ => Ok(()),
    }
}

/// Call once the ports are gone.
pub async fn release(scope: &Scope<'_>, server: &str, spec: &MachineSpec) -> Step {
    let mut names = scope.noted_objects(KIND);
    names.extend(spec.floating_ip_pool_ref.iter().map(|_| floating_name(server)));
    let pooled = spec.ports.iter().enumerate().filter(|(_, port)| port.ip_pool_ref.is_some());
    names.extend(pooled.map(|(index, _)| fixed_name(server, index)));
    each(names.iter().map(|name| release_one(scope, name))).await.map(drop)
}

async fn release_one(scope: &Scope<'_>, name: &str) -> Step {
    let api = scope.pass.api::<IPAddressClaim>();
    match objects::get(&api, name).await?.filter(|claim| is_ours(scope, claim) && !scope.pass.is_detached()) {
        Some(claim) => objects::discard(&api, &claim.metadata, FINALIZER).await,
        None => Ok(()),
    }
}
