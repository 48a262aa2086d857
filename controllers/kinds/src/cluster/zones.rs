//! A cluster's failure domains: Nova's available zones.

use capo_api::cluster_status::FailureDomain;
use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_cloud::nova::{ZONES, Zone};
use capo_runtime::{NotReady, Step};

use super::scope::ClusterScope;

pub async fn report(cluster: &ClusterScope<'_>) -> Step {
    let (spec, chosen) = (cluster.spec, &cluster.spec.control_plane_availability_zones);
    let subnets = spec.managed_subnets.iter().enumerate();
    let mut named: Vec<(String, &String)> = subnets
        .filter_map(|(index, it)| Some((format!("managedSubnets[{index}].failureDomain"), it.failure_domain.as_ref()?)))
        .collect();
    let has_subnet = |name: &String| {
        spec.managed_subnets.is_empty()
            || spec.managed_subnets.iter().any(|it| it.failure_domain.as_ref().is_none_or(|zone| zone == name))
    };
    named.extend(chosen.iter().map(|name| ("controlPlaneAvailabilityZones".into(), name)));
    let unknown = |zones: &[Zone]| named.iter().find(|(_, name)| zones.iter().all(|zone| zone.zone_name != **name));
    let zones = cluster.scope.lookup(&ZONES.list(), |zones| unknown(zones).is_none()).await?;
    let has_moved = spec.endpoint_host().is_some() && cluster.scope.reconcile.has_resources();
    // A zone that is retired later must not stop a running cluster.
    if let Some((field, name)) = unknown(&zones).filter(|_| !cluster.in_service() && !has_moved) {
        let known: Vec<&String> = zones.iter().map(|zone| &zone.zone_name).collect();
        let message = Finding::error(format!("spec.{field}"), format!("Nova has no zone {name:?}; it has {known:?}"));
        return Err(NotReady::needs_user(Reason::ReferenceNotFound, message));
    }
    let for_control_plane = |name: &String| match chosen.is_empty() {
        true => spec.control_plane_omit_availability_zone != Some(true),
        false => chosen.contains(name),
    };
    let domain = |zone: Zone| FailureDomain {
        control_plane: Some(for_control_plane(&zone.zone_name) && has_subnet(&zone.zone_name)),
        name: zone.zone_name,
        attributes: None,
    };
    let mut domains: Vec<FailureDomain> =
        zones.into_iter().filter(|zone| zone.zone_state.available).map(domain).collect();
    domains.sort_by(|a, b| a.name.cmp(&b.name));
    domains.dedup();
    cluster.status.lock().failure_domains = domains;
    Ok(())
}
