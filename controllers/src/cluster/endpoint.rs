//! A cluster's API endpoint: a balancer, a virtual IP, a floating IP, or an address that the user serves, and its name.

use capo_api::balancer::LoadBalancerSpec;
use capo_api::condition::Reason;
use capo_api::lifecycle::Type;
use serde_json::json;

use super::references::{References, Subnetted};
use super::security::Groups;
use super::{Build, balancer, dns, floating, security, vip};
use crate::reconcile::{Halt, Step, all, begun};

/// The other parts of the cluster that the endpoint has to wait for at some point.
pub struct Others<R, B, G> {
    pub router: R,
    pub bastion: B,
    pub groups: G,
}

/// Publishes the endpoint once it can work.
pub async fn ensure(
    build: &Build<'_>,
    references: &References,
    network: &Subnetted,
    others: Others<impl Future<Output = Step>, impl Future<Output = Step>, impl Future<Output = Step<Option<Groups>>>>,
) -> Step {
    let (spec, scope) = (build.spec, build.scope);
    let address = if let Some(options) = spec.load_balancer() {
        scope.managed(Type::LoadBalancer, balanced(build, references, network, options, others)).await?
    } else if spec.has_virtual_ip() {
        scope.managed(Type::LoadBalancer, vip::ensure(build, references, network, others.router)).await?
    } else {
        others.router.await?;
        let floating = scope.managed(Type::FloatingIp, floating::on_control_plane(build, references, network)).await?;
        floating.flatten().or(spec.fixed_ip().map(String::from))
    };
    let no_address = || match spec.lifecycle {
        Some(_) => Halt::waiting(
            Reason::NotManaged,
            "spec.lifecycle: leaves the endpoint out, and controlPlaneEndpoint is not set",
        ),
        None => Halt::needs_user(Reason::OpenStackError, "the endpoint has no address"),
    };
    if let Some(dns) = spec.dns() {
        let point = async {
            dns::point(build, dns, address.as_ref().and_then(|text| text.parse().ok()).ok_or_else(no_address)?).await
        };
        let pointed = scope.managed(Type::DnsRecord, point).await.map(drop);
        if build.in_service() { begun(pointed)? } else { pointed? }
    }

    let published = spec.control_plane_endpoint.as_ref().is_some_and(|endpoint| endpoint.port.is_some());
    if published && spec.endpoint_host().is_some() {
        return Ok(());
    }
    let host = spec.endpoint_host().or(spec.dns().map(|dns| dns.name.as_str())).or(address.as_deref());
    let host = host.filter(|host| !host.is_empty()).ok_or_else(no_address)?;
    build.scope.pass.patch_spec(json!({"controlPlaneEndpoint": {"host": host, "port": spec.api_port()}})).await
}

/// The balancer is created beside the router and the bastion, but its allow-list needs their addresses.
async fn balanced(
    build: &Build<'_>,
    references: &References,
    network: &Subnetted,
    options: &LoadBalancerSpec,
    others: Others<impl Future<Output = Step>, impl Future<Output = Step>, impl Future<Output = Step<Option<Groups>>>>,
) -> Step<String> {
    let (balancer, ()) = all(balancer::ensure(build, options, network), others.router).await?;
    if !options.allowed_cidrs.is_empty() {
        // A bastion in trouble has its own condition, and must not hold up the endpoint.
        _ = others.bastion.await;
    }
    if security::waits_for_balancer(build.spec)
        && let Some(groups) = others.groups.await?
    {
        groups.fill_control_plane(build, references, balancer::left_to_groups(build, options, &balancer)).await?;
    }
    build.scope.managed(Type::LoadBalancer, balancer::ensure_parts(build, options, &balancer)).await?;
    let floating = floating::on_port(build, references, &balancer.vip_port_id).await?;
    if let Some(status) = &mut build.status.lock().api_server_managed_load_balancer {
        status.ip.clone_from(&floating);
    }
    Ok(floating.unwrap_or_else(|| balancer.vip_address.clone()))
}
