//! Brings a restored cluster into line with the machines that it has now.

use capo_api::capi::Machine;
use capo_render::encryption::file_of;
use capo_runtime::{EventType, NotReady, Reconcile, Step, objects};
use k8s_openapi::api::core::v1::Node;
use kube::{Api, ResourceExt};

use super::control_plane::ControlPlane;
use crate::shared::{related, rewrite, workload};

pub async fn workload(reconcile: &Reconcile, control_plane: &ControlPlane<'_>) -> Step {
    let cluster = control_plane.cluster.name_any();
    // Only the first machine has the retired keys. The others come once the old Nodes are gone.
    if file_of(&control_plane.read().await?.data["spec"]["kubeadmConfigSpec"]).is_some() {
        let mut page = rewrite::secrets(reconcile, &cluster, None).await?;
        while let Some(next) = page {
            page = rewrite::secrets(reconcile, &cluster, Some(&next)).await?;
        }
    }
    let api = Api::<Node>::all(workload::client(reconcile, &cluster).await?);
    let nodes = api
        .list(&Default::default())
        .await
        .map_err(|error| workload::locate(NotReady::kubernetes("list Nodes", &error)))?;
    let machines = control_plane.machines();
    let is_of = |node: &Node, machine: &Machine| {
        let own =
            related::openstack_machine(&reconcile.context.stores, machine).and_then(|it| it.spec.provider_id.clone());
        own.is_some() && own.as_ref() == node.spec.as_ref().and_then(|spec| spec.provider_id.as_ref())
    };
    // Workers that are gone are the cloud controller manager's to remove, and some Nodes may not be ours at all.
    let of_control_plane = nodes.iter().filter(|it| it.labels().contains_key("node-role.kubernetes.io/control-plane"));
    for node in of_control_plane.filter(|node| !machines.iter().any(|it| is_of(node, it))).collect::<Vec<_>>() {
        objects::delete(&api, &node.metadata).await.map_err(workload::locate)?;
    }
    // A kubelet registers only as it starts.
    let is_newer = |it: &&std::sync::Arc<Machine>| {
        it.has_joined() && !it.is_control_plane() && !nodes.iter().any(|node| is_of(node, it))
    };
    for machine in machines.iter().filter(is_newer).collect::<Vec<_>>() {
        objects::delete(&reconcile.api::<Machine>(), &machine.metadata).await?;
        reconcile.event(
            EventType::Warning,
            "Replacing".into(),
            format!("Machine {} is newer than the backup, and is replaced", machine.name_any()),
        );
    }
    Ok(())
}
