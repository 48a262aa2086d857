//! The endpoint's record in Designate.

use std::sync::Arc;
use std::time::Duration;

use capo_api::cluster::ClusterSpec;
use capo_api::condition::Reason;
use capo_api::endpoint::Dns;
use capo_api::lifecycle::{Policy, Type};
use capo_api::non_empty;
use capo_cloud::designate::RecordSet;
use capo_resources::record_set::{WantedRecordSet, kind_for};
use capo_resources::{Scope, Slot, Wanted};
use capo_runtime::{Claim, NotReady, Step};

use super::scope::ClusterScope;
use super::state::State;
use crate::shared::dns_zone;

/// Reserved for documentation, so it leads nowhere.
const PLACEHOLDER: &str = "203.0.113.123";
const PLACEHOLDER_TTL: i32 = 10;
const DEFAULT_TTL: i32 = 60;
const LOOK_AGAIN: Duration = Duration::from_secs(3);

fn slot(cluster: &ClusterScope<'_>, dns: &Dns) -> Slot {
    Slot::new(&dns.name, &[], cluster.before.dns_address.as_deref())
}

async fn create(cluster: &ClusterScope<'_>, dns: &Dns, addresses: &[String], ttl: i32) -> Step<Arc<RecordSet>> {
    let (scope, zone_id) = (cluster.scope, &dns_zone::find(cluster.scope, dns).await?);
    let wanted = WantedRecordSet { slot: slot(cluster, dns), zone_id, addresses, ttl, mark: None };
    cluster.state.dns_name.set(&dns.name);
    scope.create(wanted.slot(), wanted.creation()).await.map_err(|why| learn_least_ttl(cluster, why))
}

fn allowed_ttl(cluster: &ClusterScope<'_>, wanted: i32) -> i32 {
    cluster.state.least_ttl.get().and_then(|text| text.parse().ok()).unwrap_or(0).max(wanted)
}

/// Designate tells its minimum only in a refusal.
fn learn_least_ttl(cluster: &ClusterScope<'_>, why: NotReady) -> NotReady {
    let message = why.without_request_id();
    let least = message
        .split_once("TTL is below the minimum: ")
        .and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    match least.filter(|least: &i32| *least > allowed_ttl(cluster, 0)) {
        Some(least) => {
            cluster.state.least_ttl.set(&least.to_string());
            NotReady::waiting_for(
                Duration::ZERO,
                Reason::WaitingForDNS,
                format!("Designate takes no TTL below {least}"),
            )
        }
        None => why,
    }
}

/// Gives the name a placeholder, unless it has a record.
pub async fn reserve(cluster: &ClusterScope<'_>, dns: &Dns) -> Step {
    if cluster.scope.find::<RecordSet>(&slot(cluster, dns)).await?.is_none() {
        let placeholder = non_empty(&dns.placeholder).unwrap_or(PLACEHOLDER);
        create(cluster, dns, &[placeholder.into()], allowed_ttl(cluster, PLACEHOLDER_TTL)).await?;
    }
    Ok(())
}

pub fn ttl(cluster: &ClusterScope<'_>, dns: &Dns) -> i32 {
    dns.ttl.unwrap_or(allowed_ttl(cluster, DEFAULT_TTL))
}

/// Done when the name servers answer with `addresses`.
pub async fn point(cluster: &ClusterScope<'_>, dns: &Dns, addresses: &[String]) -> Step {
    let (scope, ttl) = (cluster.scope, ttl(cluster, dns));
    let (slot, policy) = (slot(cluster, dns), cluster.spec.policy(Type::DnsRecord));
    let waiting = NotReady::waiting_for(
        LOOK_AGAIN,
        Reason::WaitingForDNS,
        format!("waiting for Designate to publish {}", dns.name),
    );
    cluster.state.dns_name.set(&dns.name);
    let Some(seen) = scope.find::<RecordSet>(&slot).await? else {
        return create(cluster, dns, addresses, ttl).await.and(Err(waiting));
    };
    let wanted =
        WantedRecordSet { slot, zone_id: &seen.zone_id, addresses, ttl, mark: policy.writes().then_some(&scope.mark) };
    let changes = wanted.changes(&seen);
    if !changes.is_empty() {
        match seen.kind == kind_for(addresses) {
            true => _ = scope.update(seen.clone(), changes).await.map_err(|why| learn_least_ttl(cluster, why))?,
            false => scope.delete(&*seen).await?,
        }
        // The lifecycle may have left it as it is, which is then nothing to wait for.
        let is_left = policy != Policy::Sync && scope.list_now::<RecordSet>(&dns.name).await?.contains(&seen);
        return if is_left { Ok(()) } else { Err(waiting) };
    }
    match seen.status.as_str() {
        "ACTIVE" => {
            cluster.status.lock().dns_address = Some(addresses.join(","));
            Ok(())
        }
        "ERROR" => {
            let message =
                format!("RecordSet {} ({}) is in ERROR: Designate cannot reach its name servers", dns.name, seen.id);
            Err(NotReady::needs_user(Reason::OpenStackError, message))
        }
        _ => Err(waiting),
    }
}

pub async fn delete(scope: &Scope<'_>, spec: &ClusterSpec) -> Step {
    let may_exist = State::of(&scope.reconcile.record).dns_name.get().is_some() || scope.reconcile.must_search;
    let Some(dns) = spec.dns().filter(|_| may_exist && spec.policy(Type::DnsRecord).writes()) else { return Ok(()) };
    for set in scope.list_now::<RecordSet>(&dns.name).await? {
        if scope.mark.claim(&set.description) == Claim::Ours {
            scope.delete(&set).await?;
        }
    }
    Ok(())
}
