//! Whether the cloud can give a new cluster its network and its endpoint.

use capo_api::cluster::ClusterSpec;
use capo_api::load_balancer;
use capo_api::non_empty;
use capo_api::syntax::prefix;
use capo_cloud::neutron::{FloatingIp, Network, PORTS, Port};
use capo_cloud::{Instant, Service};
use capo_resources::Scope;
use capo_runtime::{NotReady, Step};
use ipnet::IpNet;

use super::endpoint;
use super::machine::{self, Wanted};
use super::report::Report;
use crate::shared::references::{References, Resolver};
use crate::shared::{dns_zone, egress, resolve};

/// Checks a cluster that has yet to be made. Returns the ranges of the existing subnets that it would use.
pub async fn check(scope: &Scope<'_>, path: &str, spec: &ClusterSpec, report: &mut Report) -> Step<Vec<IpNet>> {
    let references = report.take(
        path,
        References::resolve(&Resolver { scope, spec, before: &Default::default(), carved: Vec::new() }).await,
    )?;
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
    let has_octavia =
        scope.project.has(Service::LoadBalancer).await.map_err(|error| NotReady::cloud("read the catalog", &error))?;
    if let Some(load_balancer) = spec.load_balancer() {
        let field = load_balancer::FIELD;
        if has_octavia {
            report.take(
                path,
                resolve::load_balancer_flavor(scope, &format!("{field}.flavor"), non_empty(&load_balancer.flavor))
                    .await,
            )?;
        } else {
            report
                .found
                .refuse(&field.replacen("spec", path, 1), Some("the cloud has no Octavia, so use virtualIP".into()));
        }
    }
    for line in egress::shut_out(spec, &scope.project).await? {
        report.found.warn(format_args!("{path}.managedSecurityGroups"), line);
    }
    if let Some(dns) = spec.dns() {
        report.take(path, dns_zone::find(scope, dns).await)?;
    }
    if let Some((_, bastion)) = spec.bastion() {
        let wanted = Wanted {
            spec: bastion,
            count: 1,
            is_control_plane: false,
            architecture: None,
            region: spec.region(),
            version: None,
        };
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
    let is_lent = |it: &Network| {
        it.project_id.as_ref().is_some_and(|id| id != scope.project.id()) && it.port_security_enabled != Some(false)
    };
    if spec.has_virtual_ip() && existing.is_some_and(|it| is_lent(&it.network)) {
        let problem = "needs address pairs, which Neutron by default allows only on the project's own networks";
        report.found.warn(format_args!("{path}.apiServer.virtualIP"), problem);
    }
    if let Some(references) = &references {
        report.demand.add_rules(spec, references);
        if spec.load_balancer().is_none() || has_octavia {
            report.take(path, endpoint::require(scope, spec, references).await)?;
        }
    }
    report
        .demand
        .add_cluster(spec, references.as_ref().is_some_and(|references| references.external_network.is_some()));
    Ok(existing.iter().flat_map(|existing| &existing.subnets).filter_map(|subnet| prefix(&subnet.cidr)).collect())
}
