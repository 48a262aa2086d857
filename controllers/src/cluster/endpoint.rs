//! A cluster's API endpoint: a balancer, a floating IP, both, or an address that the user serves.

use capo_api::condition::Reason;
use serde_json::json;

use super::references::{References, Subnetted};
use super::{Build, balancer, floating};
use crate::reconcile::{Halt, Step, all};

/// Publishes the endpoint once it can work. The balancer is created beside the router and the bastion, but its
/// allow-list needs their addresses.
pub async fn ensure(
    build: &Build<'_>,
    references: &References,
    network: &Subnetted,
    router: impl Future<Output = Step>,
    bastion: impl Future<Output = Step>,
) -> Step {
    let spec = build.spec;
    let host = if let Some(options) = spec.load_balancer() {
        let (balancer, ()) = all(balancer::ensure(build, options, network), router).await?;
        if !options.allowed_cidrs.is_empty() {
            // A bastion in trouble has its own condition, and must not hold up the endpoint.
            _ = bastion.await;
        }
        balancer::ensure_parts(build, options, &balancer).await?;
        let floating = floating::on_balancer(build, references, &balancer).await?;
        if let Some(status) = &mut build.status.lock().api_server_managed_load_balancer {
            status.ip.clone_from(&floating);
        }
        Some(floating.unwrap_or_else(|| balancer.vip_address.clone()))
    } else {
        router.await?;
        floating::on_control_plane(build, references, network).await?.or(spec.fixed_ip().map(String::from))
    };

    let published = spec.control_plane_endpoint.as_ref().is_some_and(|endpoint| endpoint.port.is_some());
    if published && spec.endpoint_host().is_some() {
        return Ok(());
    }
    let host = spec.endpoint_host().or(host.as_deref()).filter(|host| !host.is_empty());
    let host = host.ok_or_else(|| Halt::needs_user(Reason::OpenStackError, "the endpoint has no address"))?;
    build.scope.pass.patch_spec(json!({"controlPlaneEndpoint": {"host": host, "port": spec.api_port()}})).await
}
