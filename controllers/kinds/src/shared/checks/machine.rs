//! Whether the cloud can build a machine.

use std::collections::BTreeMap;

use capo_api::blueprint::pool::Architecture;
use capo_api::machine::MachineSpec;
use capo_api::port::{self, Placed};
use capo_api::{non_empty, version};
use capo_cloud::glance::{Image, kubernetes_architecture};
use capo_cloud::neutron::{NETWORKS, Network};
use capo_cloud::nova::{self, Flavor, ZONES, Zone};
use capo_resources::Scope;
use capo_runtime::{NotReady, Step};

use super::report::Report;
use crate::shared::{identity, region, resolve};

/// kubeadm's own limits.
const CONTROL_PLANE_CPUS: u64 = 2;
const CONTROL_PLANE_MEMORY_MIB: u64 = 1700;

pub struct Wanted<'a> {
    pub spec: &'a MachineSpec,
    /// How many count against the quotas.
    pub count: u64,
    pub is_control_plane: bool,
    pub architecture: Option<Architecture>,
    pub region: Option<&'a str>,
    /// Of Kubernetes, which the image has to bring.
    pub version: Option<&'a str>,
}

pub async fn zones(scope: &Scope<'_>, field: &str, wanted: &[String], report: &mut Report) -> Step {
    if wanted.is_empty() {
        return Ok(());
    }
    let has =
        |zones: &[Zone], name: &String| zones.iter().any(|zone| zone.zone_name == *name && zone.zone_state.available);
    let zones: Vec<Zone> = scope.lookup(&ZONES.list(), |zones| wanted.iter().all(|name| has(zones, name))).await?;
    let known: Vec<&String> = zones.iter().map(|zone| &zone.zone_name).filter(|name| has(&zones, name)).collect();
    for name in wanted {
        report.found.require(
            has(&zones, name),
            field,
            format_args!("Nova has no available zone {name:?}, only {known:?}"),
        );
    }
    Ok(())
}

/// The architecture that a flavor asks the scheduler for.
fn architecture_of(extra: &BTreeMap<String, String>) -> Option<&str> {
    let stated = ["capabilities:cpu_info:arch", "hw:cpu_arch"].into_iter().find_map(|key| extra.get(key));
    let required = |name: &str| extra.get(&format!("trait:HW_ARCH_{name}")).is_some_and(|value| value == "required");
    let by_trait = [("X86_64", "amd64"), ("AARCH64", "arm64")].into_iter().find(|(name, _)| required(name));
    stated.and_then(|text| kubernetes_architecture(text.split_whitespace().last()?)).or(by_trait.map(|(_, name)| name))
}

impl Wanted<'_> {
    pub async fn check(&self, cluster_scope: &Scope<'_>, path: &str, report: &mut Report) -> Step {
        let spec = self.spec;
        let scope = &match &spec.identity_ref {
            Some(identity) => identity::visit(cluster_scope.reconcile, identity).await?,
            None => cluster_scope.clone(),
        };
        let flavor = report.take(path, resolve::flavor(scope, "spec.flavor", &spec.flavor).await)?;
        let image = report.take(path, resolve::image(scope, "spec.image", &spec.image).await)?;
        report.take(path, resolve::key_pair(scope, "spec.sshKeyName", non_empty(&spec.ssh_key_name)).await)?;
        report.take(path, resolve::server_group(scope, "spec.serverGroup", spec.server_group.as_ref()).await)?;
        report.take(path, resolve::security_groups(scope, "spec.securityGroups", &spec.security_groups).await)?;
        for placed in port::all(&spec.ports, "") {
            Self::port(scope, path, placed, report).await?;
        }
        let on_port = spec.ports.iter().position(|port| port.trunk.or(spec.trunk) == Some(true));
        let trunk = on_port.map(|index| format!("spec.ports[{index}].trunk"));
        if let Some(field) = trunk.or((spec.ports.is_empty() && spec.trunk == Some(true)).then(|| "spec.trunk".into()))
        {
            report.take(path, resolve::extension(scope, &field, "trunk", "trunks").await)?;
        }
        if let Some((name, image)) = self.region.zip(image.as_ref()) {
            report.take(path, region::require_signed(&scope.reconcile.context.stores, name, image))?;
        }
        let mut flavors = vec![("flavor".to_owned(), flavor.clone())];
        if let Some(fallback) = &spec.fallback {
            zones(scope, &format!("{path}.fallback.zones"), &fallback.zones, report).await?;
            for (index, other) in fallback.flavors.iter().enumerate() {
                let field = format!("fallback.flavors[{index}]");
                let other = report.take(path, resolve::flavor(scope, &format!("spec.{field}"), other).await)?;
                flavors.push((field, other));
            }
        }
        for (field, flavor) in flavors {
            let Some(flavor) = flavor else { continue };
            let extra = nova::extra_specs(&scope.project.client, &flavor.id).await;
            let extra =
                report.take(path, extra.map_err(|error| NotReady::cloud("read the flavor's extra specs", &error)))?;
            self.fit((path, &field), &flavor, architecture_of(&extra.unwrap_or_default()), image.as_ref(), report);
        }
        if scope.project.id() == cluster_scope.project.id() {
            report.demand.add_servers(spec, flavor.as_ref(), self.count);
        }
        Ok(())
    }

    async fn port(scope: &Scope<'_>, path: &str, placed: Placed<'_>, report: &mut Report) -> Step {
        let Placed { field, options: port, .. } = placed;
        report.take(path, resolve::qos_policy(scope, &field, port.qos_policy.as_ref()).await)?;
        let mut network: Option<Network> = None;
        if let Some(reference) = &port.network {
            network = report
                .take(path, resolve::by_reference(scope, &format!("{field}.network"), NETWORKS, reference).await)?;
        }
        for (index, fixed) in port.fixed_ips.iter().enumerate() {
            if let Some(reference) = &fixed.subnet {
                let (field, on) =
                    (format!("{field}.fixedIPs[{index}].subnet"), network.as_ref().map(|network| &network.id));
                report.take(path, resolve::subnet(scope, &field, reference, on).await)?;
            }
        }
        report
            .take(
                path,
                resolve::security_groups(scope, &format!("{field}.securityGroups"), &port.security_groups).await,
            )
            .map(drop)
    }

    fn fit(
        &self,
        (path, field): (&str, &str),
        flavor: &Flavor,
        architecture: Option<&str>,
        image: Option<&Image>,
        report: &mut Report,
    ) {
        let (found, field, name) = (&mut report.found, format!("{path}.{field}"), &flavor.name);
        let enough = flavor.vcpus >= CONTROL_PLANE_CPUS && flavor.ram >= CONTROL_PLANE_MEMORY_MIB;
        let cause = format_args!(
            "{name} has {} vCPUs and {} MiB, and kubeadm needs {CONTROL_PLANE_CPUS} and {CONTROL_PLANE_MEMORY_MIB}",
            flavor.vcpus, flavor.ram
        );
        found.require(enough || !self.is_control_plane, &field, cause);
        let disk = self.spec.root_volume.as_ref().map_or(flavor.disk, |volume| volume.size_gib.unsigned_abs().into());
        found.require(disk > 0, &field, format_args!("{name} has no disk, so it needs a rootVolume"));
        let Some(image) = image else { return };
        let least = |key: &str| image.properties.get(key).and_then(|value| value.as_u64()).unwrap_or(0);
        let least_disk = least("min_disk").max(least("virtual_size").div_ceil(1 << 30));
        found.require(
            disk == 0 || disk >= least_disk,
            &field,
            format_args!("gives {disk} GiB of disk, and the image needs {least_disk}"),
        );
        found.require(
            flavor.ram >= least("min_ram"),
            &field,
            format_args!("{name} has {} MiB, and the image needs {}", flavor.ram, least("min_ram")),
        );
        let held = image.kubernetes_version();
        found.refuse(
            &format!("{path}.image"),
            held.zip(self.version).and_then(|(held, wanted)| version::bad_image(&held, wanted)),
        );
        let Some(built_for) = image.kubernetes_architecture() else { return };
        let differs = |other: &&str| *other != built_for;
        found.refuse(
            &field,
            architecture.filter(differs).map(|other| format!("{name} is for {other}, and the image for {built_for}")),
        );
        let stated = self.architecture.map(Architecture::name).filter(differs);
        found.refuse(
            &format!("{path}.image"),
            stated.map(|other| format!("is for {built_for}, and the pool's architecture is {other}")),
        );
    }
}
