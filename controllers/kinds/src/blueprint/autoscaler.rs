//! What the cluster autoscaler may do, and what it is told of a group that has no Node.

use capo_api::OpenStackMachineTemplate;
use capo_render::blueprint::{AUTOSCALER_MIN, Rendered};
use capo_runtime::generated::Key;
use kube::ResourceExt;
use serde_json::json;

use super::scope::BlueprintScope;

const DISK: &str = "capacity.cluster-autoscaler.kubernetes.io/ephemeral-disk";

/// Those that it may mark for removal.
pub fn machines(scope: &BlueprintScope<'_>) -> Vec<String> {
    let groups = scope.object.spec.workers.iter().filter(|group| group.autoscaling.is_some());
    groups.flat_map(|group| scope.live.machines_of(&group.name)).map(|machine| machine.name_any()).collect()
}

/// Leaves the size of an autoscaled MachineDeployment alone once that exists.
pub fn adjust(scope: &BlueprintScope<'_>, rendered: &mut Rendered) {
    for deployment in rendered.deployments_mut().filter(|it| it["metadata"]["annotations"][AUTOSCALER_MIN].is_string())
    {
        let key = Key::of(deployment);
        if scope.live.deployment(&key.name).is_some() || scope.generated.has(&key) {
            deployment["spec"].as_object_mut().and_then(|spec| spec.remove("replicas"));
        }
        // A Pod's ephemeral storage is on the root disk. The template gives that name to the flavor's second disk.
        let name = deployment["spec"]["template"]["spec"]["infrastructureRef"]["name"].as_str().unwrap_or_default();
        let template = scope.reconcile.context.stores.get::<OpenStackMachineTemplate>(&scope.reconcile.namespace, name);
        let size = template.and_then(|it| it.status.as_ref()?.capacity.as_ref()?.get("storage").cloned());
        if let Some(size) = size.filter(|_| deployment["metadata"]["annotations"][DISK].is_null()) {
            deployment["metadata"]["annotations"][DISK] = json!(size);
        }
    }
}
