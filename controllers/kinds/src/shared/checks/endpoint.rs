//! Whether the cloud can give a new cluster its endpoint.

use capo_api::cluster::ClusterSpec;
use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::lifecycle::Type;
use capo_api::load_balancer::FIELD;
use capo_api::load_balancer::LoadBalancerSpec;
use capo_api::{non_empty, validate};
use capo_resources::Scope;
use capo_runtime::{NotReady, Step, each};

use crate::shared::references::References;
use crate::shared::resolve;

pub async fn require(scope: &Scope<'_>, spec: &ClusterSpec, references: &References) -> Step {
    let refuse = |field: &str, problem| Err(NotReady::needs_user(Reason::InvalidSpec, Finding::error(field, problem)));
    let existing = references.network.iter().flat_map(|it| &it.subnets).map(|it| !it.cidr.contains(':'));
    let has_ipv4 = existing.chain(references.ranges.iter().map(|it| it.addr().is_ipv4())).any(|is_ipv4| is_ipv4);
    let is_elsewhere = spec.load_balancer().is_some_and(LoadBalancerSpec::names_its_subnet);
    let attaches = spec.wants_floating_ip() && (spec.has_endpoint_port() || spec.endpoint_host().is_none());
    if attaches && !has_ipv4 && !is_elsewhere {
        return refuse("spec.apiServer.enableFloatingIP", validate::FLOATING_NEEDS_IPV4);
    }
    let Some(options) = spec.load_balancer().filter(|_| spec.policy(Type::LoadBalancer).writes()) else {
        return Ok(());
    };
    if let Some(zone) = non_empty(&options.availability_zone) {
        resolve::load_balancer_zone(scope, &format!("{FIELD}.availabilityZone"), zone).await?;
    }
    let subnets =
        each((0..options.zones().len()).map(|index| resolve::zone_subnet(scope, options, index, None))).await?;
    let has = |is_ipv6| subnets.iter().flatten().any(|it| it.cidr.contains(':') == is_ipv6);
    if has(true) && (has(false) || spec.wants_floating_ip()) {
        return refuse(
            &format!("{FIELD}.availabilityZoneSubnets"),
            "needs subnets of one family, and IPv4 for floating IPs",
        );
    }
    Ok(())
}
