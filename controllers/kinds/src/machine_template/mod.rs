//! The OpenStackMachineTemplate controller: what a node would offer, so that the autoscaler can scale up from zero.

use std::collections::BTreeMap;
use std::time::Duration;

use capo_api::capi::Cluster;
use capo_api::condition::{self, Condition, READY, Reason, Truth};
use capo_api::machine::MachineSpec;
use capo_api::template::{MachineTemplateStatus, NodeInfo};
use capo_api::{OpenStackCluster, OpenStackMachineTemplate};
use capo_cloud::glance::Image;
use capo_cloud::nova::{self, Flavor};
use capo_runtime::{Controllers, NotReady, Reconcile, Reconciler, Step, all};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use crate::shared::gpus::gpus;
use crate::shared::{identity, related, resolve};

pub fn setup(controllers: &mut Controllers) {
    controllers.validate::<OpenStackMachineTemplate>(|review| review.decide());
    controllers
        .add::<TemplateReconciler>()
        .with(identity::watches)
        .watches(related::wake_parts)
        .reads::<OpenStackCluster>();
}

pub struct TemplateReconciler;

impl Reconciler for TemplateReconciler {
    type Object = OpenStackMachineTemplate;

    const FEATURE_GATE: Option<&str> = Some("AutoScaleFromZero");

    fn is_owned(_: &OpenStackMachineTemplate, _: &Reconcile, cluster: Option<&Cluster>) -> bool {
        cluster.is_some()
    }

    async fn apply(
        object: &OpenStackMachineTemplate,
        reconcile: &Reconcile,
        cluster: Option<&Cluster>,
        status: &mut MachineTemplateStatus,
    ) -> Step {
        // Neither the template nor a flavor can be resized, so once is enough.
        let known =
            |ready: &Condition| ready.status == Truth::True && ready.observed_generation == object.metadata.generation;
        if status.capacity.is_some() && condition::get(&status.conditions, READY).is_some_and(known) {
            return Ok(());
        }
        let spec = &object.spec.template.spec;
        let infrastructure = cluster.and_then(|cluster| related::openstack_cluster(&reconcile.context.stores, cluster));
        let identity = spec.identity_ref.clone().or_else(|| {
            // A region's Secret is written as the cluster is provisioned.
            let has_secret =
                |cluster: &OpenStackCluster| cluster.status.as_ref().is_some_and(|it| it.credentials.is_some());
            infrastructure
                .filter(|cluster| cluster.spec.region().is_none() || has_secret(cluster))
                .map(|cluster| cluster.identity())
        });
        let waiting = || {
            NotReady::waiting_for(
                Duration::from_secs(10),
                Reason::WaitingForClusterInfrastructure,
                "waiting for the OpenStackCluster",
            )
        };
        let scope = &identity::connect(reconcile, &identity.ok_or_else(waiting)?).await?;

        let size = async {
            let flavor = resolve::flavor(scope, "spec.template.spec.flavor", &spec.flavor).await?;
            let extra = nova::extra_specs(&scope.project.client, &flavor.id).await;
            status.capacity = Some(capacity(
                spec,
                &flavor,
                &extra.map_err(|error| NotReady::cloud("read the flavor's extra specs", &error))?,
            ));
            Ok(())
        };
        let ((), image) = all!(size, resolve::image(scope, "spec.template.spec.image", &spec.image))?;
        status.node_info = Some(node_info(&image)).filter(|info| *info != NodeInfo::default());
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
