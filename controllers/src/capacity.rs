//! The OpenStackMachineTemplate controller: what a node would offer, so that the autoscaler can scale up from zero.

use std::collections::BTreeMap;
use std::time::Duration;

use capo_api::OpenStackMachineTemplate;
use capo_api::capi::{self, Cluster};
use capo_api::condition::{self, Condition, READY, Reason, Truth};
use capo_api::machine::MachineSpec;
use capo_api::template::{MachineTemplateStatus, NodeInfo};
use capo_cloud::glance::Image;
use capo_cloud::nova::{self, Flavor};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use crate::reconcile::{Halt, Kind, Pass, Status, Step, all};
use crate::resolve;
use crate::resources::Scope;

/// Nova does not say what a PCI alias is, so a GPU is known by a word in the alias.
const GPU_WORDS: [(&str, &[&str]); 2] = [
    ("amd.com/gpu", &["amd", "radeon", "instinct", "mi100", "mi210", "mi250", "mi300", "mi300x"]),
    (
        "nvidia.com/gpu",
        &[
            "gpu", "vgpu", "pgpu", "nvidia", "tesla", "quadro", "geforce", "rtx", "p100", "v100", "t4", "a2", "a10",
            "a16", "a30", "a40", "a100", "l4", "l40", "l40s", "h100", "h200", "b200",
        ],
    ),
];

impl Status for MachineTemplateStatus {
    fn conditions(&mut self) -> &mut Vec<Condition> {
        &mut self.conditions
    }

    fn is_provisioned(&self) -> bool {
        self.capacity.is_some()
    }
}

impl Kind for OpenStackMachineTemplate {
    const FINALIZER: Option<&str> = None;
    const LOOKBACK: Duration = Duration::from_secs(30);
    type Status = MachineTemplateStatus;

    fn current_status(&self) -> Option<&MachineTemplateStatus> {
        self.status.as_ref()
    }

    fn cluster_name(&self) -> Option<&str> {
        capi::owner(&self.metadata, "Cluster")
    }

    fn is_owned(&self, cluster: Option<&Cluster>) -> bool {
        cluster.is_some()
    }

    fn has_evidence(&self) -> bool {
        false
    }

    /// One that no Cluster uses, as in a ClusterClass, may be incomplete.
    fn is_externally_managed(&self) -> bool {
        self.cluster_name().is_none()
    }

    async fn apply(&self, pass: &Pass, cluster: Option<&Cluster>, status: &mut MachineTemplateStatus) -> Step {
        // Neither the template nor a flavor can be resized, so once is enough.
        let known =
            |ready: &Condition| ready.status == Truth::True && ready.observed_generation == self.metadata.generation;
        if status.capacity.is_some() && condition::get(&status.conditions, READY).is_some_and(known) {
            return Ok(());
        }
        let spec = &self.spec.template.spec;
        let infrastructure = cluster.and_then(|cluster| pass.context.stores.openstack_cluster(cluster));
        let identity = spec.identity_ref.as_ref().or(infrastructure.as_ref().map(|cluster| &cluster.spec.identity_ref));
        let waiting = || {
            Halt::waiting_for(
                Duration::from_secs(10),
                Reason::WaitingForClusterInfrastructure,
                "waiting for the OpenStackCluster",
            )
        };
        let scope = &Scope::connect(pass, identity.ok_or_else(waiting)?).await?;

        let size = async {
            let flavor = resolve::flavor(scope, "spec.template.spec.flavor", &spec.flavor).await?;
            let extra = nova::extra_specs(&scope.project.client, &flavor.id).await;
            status.capacity = Some(capacity(
                spec,
                &flavor,
                &extra.map_err(|error| Halt::cloud("read the flavor's extra specs", &error))?,
            ));
            Ok(())
        };
        let ((), image) = all(size, resolve::image(scope, "spec.template.spec.image", &spec.image)).await?;
        status.node_info = Some(node_info(&image)).filter(|info| *info != NodeInfo::default());
        Ok(())
    }

    async fn delete(&self, _: &Pass, _: Option<&Cluster>) -> Step {
        Ok(())
    }
}

fn capacity(spec: &MachineSpec, flavor: &Flavor, extra: &BTreeMap<String, String>) -> BTreeMap<String, IntOrString> {
    let root = spec.root_volume.as_ref().map_or(flavor.disk, |volume| volume.size_gib.unsigned_abs().into());
    let sizes = [
        ("cpu", flavor.vcpus, ""),
        ("memory", flavor.ram, "Mi"),
        ("storage", root, "Gi"),
        ("ephemeral-storage", flavor.ephemeral, "Gi"),
    ];
    let all = sizes.into_iter().chain(gpus(extra).into_iter().map(|(name, count)| (name, count, "")));
    all.filter(|(_, amount, _)| *amount > 0)
        .map(|(name, amount, unit)| (name.into(), IntOrString::String(format!("{amount}{unit}"))))
        .collect()
}

/// From `pci_passthrough:alias=NAME:COUNT,...` and `resources:NAME=COUNT`.
fn gpus(extra: &BTreeMap<String, String>) -> BTreeMap<&'static str, u64> {
    let aliases = extra.get("pci_passthrough:alias").into_iter().flat_map(|list| list.split(','));
    let resources = extra.iter().filter(|(key, _)| key.starts_with("resources"));
    let devices = aliases
        .filter_map(|alias| alias.rsplit_once(':'))
        .chain(resources.filter_map(|(key, count)| Some((key.split_once(':')?.1, count.as_str()))));
    let mut found = BTreeMap::<_, u64>::new();
    for (name, count) in devices {
        let name = name.to_lowercase();
        let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).collect();
        // A card's sound function and a vGPU's display heads are requested beside it.
        let is_extra = words.iter().any(|word| ["audio", "head"].contains(word));
        if let Some((resource, _)) =
            GPU_WORDS.iter().find(|(_, known)| !is_extra && words.iter().any(|word| known.contains(word)))
        {
            let total = found.entry(*resource).or_default();
            *total = total.saturating_add(count.trim().parse().unwrap_or(0));
        }
    }
    found
}

fn node_info(image: &Image) -> NodeInfo {
    let architecture = match image.hw_architecture.as_deref().or(image.architecture.as_deref()) {
        Some("x86_64" | "amd64") => Some("amd64"),
        Some("aarch64" | "arm64") => Some("arm64"),
        other => other.filter(|name| ["s390x", "ppc64le"].contains(name)),
    };
    NodeInfo {
        architecture: architecture.map(String::from),
        operating_system: image.os_type.as_deref().map(str::to_lowercase),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gpus_are_counted_and_other_devices_are_not() {
        let count = |key: &str, value: &str| gpus(&[(key.into(), value.into())].into()).into_iter().collect::<Vec<_>>();
        assert_eq!(count("pci_passthrough:alias", "A100-80G:2, connectx6:1,gpu-audio:2"), [("nvidia.com/gpu", 2)]);
        assert_eq!(count("pci_passthrough:alias", "amd_gpu:1"), [("amd.com/gpu", 1)]);
        assert_eq!(count("resources1:VGPU", "1"), [("nvidia.com/gpu", 1)]);
        assert_eq!(count("resources:PCPU", "4"), []);
    }
}
