//! The OpenStackMachineTemplate controller: what a node would offer, so that the autoscaler can scale up from zero.

use std::collections::BTreeMap;
use std::time::Duration;

use capo_api::capi::{self, Cluster};
use capo_api::condition::{self, Condition, READY, Reason, Truth};
use capo_api::machine::MachineSpec;
use capo_api::template::{MachineTemplateStatus, NodeInfo};
use capo_api::{OpenStackCluster, OpenStackMachineTemplate};
use capo_cloud::glance::Image;
use capo_cloud::nova::{self, Flavor};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use crate::gpus::gpus;
use crate::reconcile::{Halt, Kind, Pass, Status, Step, all};
use crate::resolve;
use crate::resources::Scope;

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
        let identity = spec.identity_ref.clone().or_else(|| {
            // A region's Secret is written as the cluster is provisioned.
            let has_secret =
                |cluster: &OpenStackCluster| cluster.status.as_ref().is_some_and(|it| it.credentials.is_some());
            infrastructure
                .filter(|cluster| cluster.spec.region().is_none() || has_secret(cluster))
                .map(|cluster| cluster.identity())
        });
        let waiting = || {
            Halt::waiting_for(
                Duration::from_secs(10),
                Reason::WaitingForClusterInfrastructure,
                "waiting for the OpenStackCluster",
            )
        };
        let scope = &Scope::connect(pass, &identity.ok_or_else(waiting)?).await?;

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

fn node_info(image: &Image) -> NodeInfo {
    NodeInfo {
        architecture: image.kubernetes_architecture().map(String::from),
        operating_system: image.os_type.as_deref().map(str::to_lowercase),
    }
}
