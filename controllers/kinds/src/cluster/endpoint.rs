//! A cluster's API endpoint: a load balancer, a virtual IP, a floating IP, or an address that the user serves, and its name.

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::lifecycle::Type;
use capo_api::load_balancer::LoadBalancerSpec;
use capo_api::non_empty;
use capo_runtime::{NotReady, Step, all, ignore_waiting};
use serde_json::json;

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

/// Publishes the endpoint once it can work.
pub async fn ensure(
    cluster: &ClusterScope<'_>,
    references: &References,
    network: &ClusterNetwork,
    others: Others<impl Future<Output = Step>, impl Future<Output = Step>, impl Future<Output = Step<Option<Groups>>>>,
) -> Step {
    let (spec, scope) = (cluster.spec, cluster.scope);
    let address = if let Some(options) = spec.load_balancer() {
        scope.managed(Type::LoadBalancer, balanced(cluster, references, network, options, others)).await?
    } else if spec.has_virtual_ip() {
        scope.managed(Type::LoadBalancer, vip::ensure(cluster, references, network, others.router)).await?
    } else {
        others.router.await?;
        let floating =
            scope.managed(Type::FloatingIp, floating::on_control_plane(cluster, references, network)).await?;
        floating.flatten().or(spec.fixed_ip().map(String::from))
    };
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
    if let Some(dns) = spec.dns() {
        let point = async {
            dns::point(cluster, dns, address.as_ref().and_then(|text| text.parse().ok()).ok_or_else(no_address)?).await
        };
        let pointed = scope.managed(Type::DnsRecord, point).await.map(drop);
        if cluster.in_service() { ignore_waiting(pointed)? } else { pointed? }
    }

    let published = spec.control_plane_endpoint.as_ref().is_some_and(|endpoint| endpoint.port.is_some());
    if published && spec.endpoint_host().is_some() {
        return Ok(());
    }
    let host = spec.endpoint_host().or(spec.dns().map(|dns| dns.name.as_str())).or(address.as_deref());
    let endpoint = match host.filter(|host| !host.is_empty()) {
        Some(host) => json!({"host": host, "port": spec.api_port()}),
        // Some hosted control planes tell only the Cluster.
        None => {
            let given = cluster.owner.spec.control_plane_endpoint.as_ref();
            json!(given.filter(|it| non_empty(&it.host).is_some() && it.port > Some(0)).ok_or_else(no_address)?)
        }
    };
    cluster.scope.reconcile.patch_spec(json!({"controlPlaneEndpoint": endpoint})).await
}

/// The load balancer is created beside the router and the bastion, but its allow-list needs their addresses.
async fn balanced(
    cluster: &ClusterScope<'_>,
    references: &References,
    network: &ClusterNetwork,
    options: &LoadBalancerSpec,
    others: Others<impl Future<Output = Step>, impl Future<Output = Step>, impl Future<Output = Step<Option<Groups>>>>,
) -> Step<String> {
    let (load_balancer, ()) = all!(load_balancer::ensure(cluster, options, network), others.router)?;
    if !options.allowed_cidrs.is_empty() {
        // A bastion in trouble has its own condition, and must not hold up the endpoint.
        _ = others.bastion.await;
    }
    if security::waits_for_load_balancer(cluster.spec)
        && let Some(groups) = others.groups.await?
    {
        groups
            .fill_control_plane(cluster, references, load_balancer::left_to_groups(cluster, options, &load_balancer))
            .await?;
    }
    cluster.scope.managed(Type::LoadBalancer, load_balancer::ensure_parts(cluster, options, &load_balancer)).await?;
    let floating = floating::on_port(cluster, references, &load_balancer.vip_port_id).await?;
    if let Some(status) = &mut cluster.status.lock().api_server_managed_load_balancer {
        status.ip.clone_from(&floating);
    }
    Ok(floating.unwrap_or_else(|| load_balancer.vip_address.clone()))
}
