//! A cluster's API endpoint: a load balancer, a virtual IP, a floating IP, or an address that the user serves, and its name.

use std::net::IpAddr;

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::lifecycle::Type;
use capo_api::non_empty;
use capo_runtime::{NotReady, Step};
use futures::FutureExt;
use serde_json::json;

use super::load_balancer::Balancer;
use super::load_balancer::zones::{self, Reached};
use super::scope::ClusterScope;
use super::security::Groups;
use super::{dns, floating, load_balancer, security, vip};
use crate::shared::references::{ClusterNetwork, References};

/// The other parts of the cluster that the endpoint has to wait for at some point.
pub struct Others<R, B, G> {
    pub router: R,
    pub bastion: B,
    pub groups: G,
}

/// Publishes the endpoint once a machine can start with it. The inner step is done when it is served.
pub async fn ensure(
    cluster: &ClusterScope<'_>,
    references: &References,
    network: &ClusterNetwork,
    others: Others<impl Future<Output = Step>, impl Future<Output = Step>, impl Future<Output = Step<Option<Groups>>>>,
) -> Step<Step> {
    let (spec, scope) = (cluster.spec, cluster.scope);
    let reached = Box::pin(reach(cluster, references, network, others.router, others.bastion)).await;
    // A rule that is left out is removed, so the groups wait until all that their rules need is known.
    let is_known = reached.is_ok() || (!spec.restricts_egress() && cluster.before.load_balancers().next().is_some());
    if security::waits_for_endpoint(spec)
        && is_known
        && let Some(groups) = others.groups.await?
    {
        let addresses = reached.as_ref().map_or(&[][..], |it| &it.addresses);
        Box::pin(groups.fill_for_endpoint(cluster, references, load_balancer::left_to_groups(cluster), addresses))
            .await?;
    }
    let reached = reached?;
    let no_address = || match spec.lifecycle {
        Some(_) => NotReady::waiting(
            Reason::NotManaged,
            Finding::error("spec.lifecycle", "leaves the endpoint out, and controlPlaneEndpoint is not set"),
        ),
        None => NotReady::waiting(
            Reason::WaitingForEndpoint,
            Finding::error(
                "spec.controlPlaneEndpoint",
                "is not set; a hosted control plane will set it, and otherwise set it or apiServer.fixedIP",
            ),
        ),
    };
    let mut pointed = Ok(());
    if let Some(dns) = spec.dns() {
        let point = async {
            let is_address =
                !reached.addresses.is_empty() && reached.addresses.iter().all(|it| it.parse::<IpAddr>().is_ok());
            if is_address { dns::point(cluster, dns, &reached.addresses).await } else { Err(no_address()) }
        };
        pointed = scope.managed(Type::DnsRecord, point).await.map(drop);
    }
    scope.managed(Type::LoadBalancer, zones::retire(cluster, &reached, pointed.is_ok())).await?;
    if cluster.in_service() {
        scope.reconcile.ignore_waiting(pointed)?
    } else {
        pointed?
    }
    reached.trouble?;

    let published = spec.control_plane_endpoint.as_ref().is_some_and(|endpoint| endpoint.port.is_some());
    if published && spec.endpoint_host().is_some() {
        return Ok(reached.built);
    }
    let host = spec
        .endpoint_host()
        .or(spec.dns().map(|dns| dns.name.as_str()))
        .or(reached.addresses.first().map(String::as_str));
    let endpoint = match host.filter(|host| !host.is_empty()) {
        Some(host) => json!({"host": host, "port": spec.api_port()}),
        // Some hosted control planes tell only the Cluster.
        None => {
            let given = cluster.owner.spec.control_plane_endpoint.as_ref();
            json!(given.filter(|it| non_empty(&it.host).is_some() && it.port > Some(0)).ok_or_else(no_address)?)
        }
    };
    cluster.scope.reconcile.patch_spec(json!({"controlPlaneEndpoint": endpoint})).await?;
    Ok(reached.built)
}

async fn reach(
    cluster: &ClusterScope<'_>,
    references: &References,
    network: &ClusterNetwork,
    router: impl Future<Output = Step>,
    bastion: impl Future<Output = Step>,
) -> Step<Reached> {
    let (spec, scope) = (cluster.spec, cluster.scope);
    if let Some(options) = spec.load_balancer() {
        let others = async {
            router.await?;
            if !options.allowed_cidrs.is_empty() {
                // A bastion in trouble has its own condition, and must not hold up the endpoint.
                _ = bastion.await;
            }
            Ok(())
        };
        let all = zones::ensure(Balancer { cluster, options, references, network, zone: None }, others.shared());
        return Ok(scope.managed(Type::LoadBalancer, all).await?.unwrap_or(Reached::at(None)));
    }
    if spec.has_virtual_ip() {
        return scope
            .managed(Type::LoadBalancer, vip::ensure(cluster, references, network, router))
            .await
            .map(Reached::at);
    }
    router.await?;
    let floating = scope.managed(Type::FloatingIp, floating::on_control_plane(cluster, references, network)).await?;
    Ok(Reached::at(floating.flatten().or(spec.fixed_ip().map(String::from))))
}
