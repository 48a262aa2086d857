//! Whether the cloud can give a new cluster its network and its endpoint.

use capo_api::cluster::ClusterSpec;
use capo_api::given;
use capo_api::validate::prefix;
use capo_cloud::neutron::{FloatingIp, PORTS, Port};
use capo_cloud::{Instant, Service};
use ipnet::IpNet;

use super::Report;
use super::machine::{self, Wanted};
use crate::cluster::{References, Survey, dns_zone};
use crate::reconcile::{Halt, Step};
use crate::resolve;
use crate::resources::Scope;

pub async fn check(scope: &Scope<'_>, path: &str, spec: &ClusterSpec, report: &mut Report) -> Step<Vec<IpNet>> {
    let references =
        report.take(path, References::resolve(&Survey { scope, spec, before: &Default::default() }).await)?;
    machine::zones(
        scope,
        &format!("{path}.controlPlaneAvailabilityZones"),
        &spec.control_plane_availability_zones,
        report,
    )
    .await?;
    for (index, subnet) in spec.managed_subnets.iter().enumerate() {
        machine::zones(
            scope,
            &format!("{path}.managedSubnets[{index}].failureDomain"),
            subnet.failure_domain.as_slice(),
            report,
        )
        .await?;
    }
    if let Some(balancer) = spec.load_balancer() {
        let field = "spec.apiServer.managedLoadBalancer";
        if scope.project.has(Service::LoadBalancer).await.map_err(|error| Halt::cloud("read the catalog", &error))? {
            report.take(
                path,
                resolve::balancer_flavor(scope, &format!("{field}.flavor"), given(&balancer.flavor)).await,
            )?;
        } else {
            report
                .found
                .refuse(&field.replacen("spec", path, 1), Some("the cloud has no Octavia, so use virtualIP".into()));
        }
    }
    if let Some(dns) = spec.dns() {
        report.take(path, dns_zone(scope, dns).await)?;
    }
    if let Some((_, bastion)) = spec.bastion() {
        let wanted =
            Wanted { spec: bastion, count: 1, is_control_plane: false, architecture: None, region: spec.region() };
        wanted.check(scope, &format!("{path}.bastion.spec"), report).await?;
    }
    if let Some(address) = spec.floating_ip().filter(|_| spec.wants_floating_ip()) {
        let found = scope.select_since(Instant::now(), |it: &FloatingIp| it.floating_ip_address == address).await?;
        let holder = found.first().and_then(|floating| floating.port_id.as_ref());
        report.found.refuse(
            &format!("{path}.apiServer.floatingIP"),
            holder.map(|port| format!("{address} is in use by port {port}")),
        );
    }
    let existing = references.as_ref().and_then(|references| references.network.as_ref());
    if let Some((address, existing)) = spec.fixed_ip().filter(|_| spec.has_endpoint_port()).zip(existing) {
        let query = PORTS
            .list()
            .filter("network_id", &existing.network.id)
            .filter("fixed_ips", format!("ip_address={address}"));
        let ports: Vec<Port> = scope.lookup(&query, |_| false).await?;
        report.found.refuse(
            &format!("{path}.apiServer.fixedIP"),
            ports.first().map(|port| format!("{address} is in use by port {}", port.id)),
        );
    }
    report
        .demand
        .add_cluster(spec, references.as_ref().is_some_and(|references| references.external_network.is_some()));
    Ok(existing.iter().flat_map(|existing| &existing.subnets).filter_map(|subnet| prefix(&subnet.cidr)).collect())
}
