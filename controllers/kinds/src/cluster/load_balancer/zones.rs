//! Which load balancers a cluster has, which of them its name leads to, and how one that is no longer wanted goes.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use capo_api::lifecycle::{Policy, Type};
use capo_cloud::neutron::{FloatingIp, Port};
use capo_cloud::octavia::LoadBalancer;
use capo_resources::{floating_ip, member};
use capo_runtime::{Entry, Step, Timer, both, each};
use futures::future::join_all;

use super::{Balancer, Ensured};
use crate::cluster::candidates::candidates;
use crate::cluster::scope::ClusterScope;
use crate::cluster::{dns, floating, vip};

/// Beyond the name's TTL, for resolvers that keep an answer longer.
const GRACE: Duration = Duration::from_secs(30);

/// Where the endpoint is.
pub struct Reached {
    pub addresses: Vec<String>,
    /// What is wrong in the zones that are left out.
    pub trouble: Step,
    /// Waiting, if `addresses` is that of a load balancer that is still building.
    pub built: Step,
    /// Those that the spec no longer has, and whether `addresses` still leads to each.
    pub earlier: Vec<(Arc<LoadBalancer>, bool)>,
}

impl Reached {
    pub fn at(address: Option<String>) -> Self {
        Self { addresses: Vec::from_iter(address), trouble: Ok(()), built: Ok(()), earlier: Vec::new() }
    }
}

/// How fit a load balancer is for the name, the fittest first.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Rank {
    Serves,
    /// It is on its way out, and no other serves yet.
    StillServes,
    /// One of its machines is about to.
    Expected,
    Empty,
    Unwanted,
}

/// The zones that have had one and are not `wanted`. The single load balancer is the empty name.
fn earlier_zones(cluster: &ClusterScope<'_>, wanted: &[&str]) -> BTreeSet<String> {
    let known = &cluster.state.load_balancer_zones;
    let has_single = cluster.scope.entry::<LoadBalancer>(&cluster.names.load_balancer(None)) != Entry::Absent
        || cluster.scope.entry::<Port>(&cluster.names.vip_port(None)) != Entry::Absent;
    let reported = cluster.before.load_balancers().map(|(zone, _)| zone.unwrap_or_default());
    let all = reported.chain(has_single.then_some("")).chain(wanted.iter().copied());
    all.filter(|zone| !zone.is_empty() || !wanted.contains(zone)).for_each(|zone| known.insert(zone));
    known.all().into_iter().filter(|zone| !wanted.contains(&zone.as_str())).collect()
}

/// `single` is the cluster's load balancer if it has no zones.
pub async fn ensure(single: Balancer<'_, '_>, others: impl Future<Output = Step> + Clone) -> Step<Reached> {
    let (cluster, mut wanted) = (single.cluster, single.options.zones());
    wanted.extend(wanted.is_empty().then_some(""));
    let earlier = earlier_zones(cluster, &wanted);
    let of = |zone| Balancer { zone: Some(zone).filter(|zone: &&str| !zone.is_empty()), ..single };
    let (mut all, mut trouble) = (Vec::from_iter(wanted.iter().map(|zone| (of(zone), true))), Ok(()));
    for balancer in earlier.iter().map(|zone| of(zone)) {
        match cluster.scope.find::<LoadBalancer>(&balancer.slot()).await? {
            Some(seen) if seen.provisioning_status != "PENDING_DELETE" => all.push((balancer, false)),
            seen => {
                trouble =
                    both(trouble, cluster.scope.reconcile.ignore_waiting(balancer.clear_away(seen).await)).map(drop)
            }
        }
    }
    let steps = join_all(all.iter().map(|(it, _)| Box::pin(it.ensure(others.clone())))).await;
    let mut ranked = Vec::new();
    for ((balancer, is_wanted), step) in all.iter().zip(steps) {
        match step {
            Ok(Ensured { address, built, .. }) if all.len() == 1 => {
                return Ok(Reached { trouble, built, ..Reached::at(Some(address)) });
            }
            Ok(Ensured { seen, address, .. }) => {
                ranked.push((balancer.rank(&seen, *is_wanted).await?, address, seen, *is_wanted))
            }
            Err(why) => trouble = both(trouble, Step::<()>::Err(why)).map(drop),
        }
    }
    let best = ranked.iter().map(|(rank, ..)| *rank).min();
    // What cannot be seen may well be serving, and a new cluster starts with all of its zones.
    if trouble.as_ref().is_err_and(|why| best.is_none() || why.leaves_state_unknown() || !cluster.in_service()) {
        trouble.clone()?;
    }
    let addresses = ranked.iter().filter(|(rank, ..)| Some(*rank) == best).map(|(_, address, ..)| address.clone());
    let earlier = ranked.iter().filter(|(.., is_wanted)| !is_wanted);
    let earlier = earlier.map(|(rank, _, seen, _)| (seen.clone(), Some(*rank) == best)).collect();
    Ok(Reached { addresses: addresses.collect(), trouble, built: Ok(()), earlier })
}

/// Deletes the earlier ones, once no resolver has them. `is_published` if the name now holds the reached addresses.
pub async fn retire(cluster: &ClusterScope<'_>, reached: &Reached, is_published: bool) -> Step {
    let (spec, reconcile) = (cluster.spec, cluster.scope.reconcile);
    let retire = async |(seen, is_used): &(Arc<LoadBalancer>, bool)| {
        let Some(dns) = spec.dns().filter(|_| spec.policy(Type::DnsRecord) == Policy::Sync) else {
            let advice = "take its address out of the endpoint's name, and then delete it";
            reconcile.warn_once(
                "Kept",
                format!("LoadBalancer {} ({}) is no longer in the spec; {advice}", seen.name, seen.id),
            );
            return Ok(());
        };
        let timer =
            Timer::new("out of the name", Duration::from_secs(dns::ttl(cluster, dns).unsigned_abs().into()) + GRACE);
        if *is_used || !is_published {
            timer.reset(reconcile, &seen.id);
        } else if timer.has_expired(reconcile, &seen.id) {
            cluster.scope.reconcile.ignore_waiting(cluster.scope.delete(&**seen).await)?;
        } else {
            reconcile.requeue_after(timer.left(reconcile, &seen.id));
        }
        Ok(())
    };
    each(reached.earlier.iter().map(retire)).await.map(drop)
}

impl Balancer<'_, '_> {
    /// One with no member takes connections and drops them, so that a client would not try the next address.
    async fn rank(&self, seen: &LoadBalancer, is_wanted: bool) -> Step<Rank> {
        let mut machines = candidates(self.cluster);
        machines.retain(|it| it.stays && self.options.has_member(self.zone, it.zone.as_deref()));
        let has_members = member::exists(self.cluster.scope, seen, self.cluster.spec.api_port()).await?;
        Ok(match (is_wanted, has_members) {
            (true, true) if machines.iter().any(|it| it.joined) => Rank::Serves,
            (false, true) => Rank::StillServes,
            (true, _) if !machines.is_empty() => Rank::Expected,
            (true, _) => Rank::Empty,
            (false, false) => Rank::Unwanted,
        })
    }

    /// For one that is `going`, or gone.
    async fn clear_away(&self, going: Option<Arc<LoadBalancer>>) -> Step {
        let (cluster, scope) = (self.cluster, self.cluster.scope);
        if let Some(seen) = going {
            scope.delete(&*seen).await?;
        }
        self.end_mending().await?;
        let (address, port) = (cluster.slot(floating::api_slot(self.zone), None), vip::slot(cluster, self.zone));
        if let Some(seen) = scope.find::<FloatingIp>(&address).await? {
            floating_ip::release(scope, &seen).await?;
        }
        if let Some(seen) = scope.find::<Port>(&port).await? {
            scope.delete(&*seen).await?;
        }
        scope.note::<FloatingIp>(&address.name, Entry::Absent);
        scope.note::<Port>(&port.name, Entry::Absent);
        scope.note::<LoadBalancer>(&self.slot().name, Entry::Absent);
        cluster.state.load_balancer_zones.remove(self.zone.unwrap_or_default());
        cluster.status.lock().set_load_balancer(self.zone, None);
        Ok(())
    }
}
