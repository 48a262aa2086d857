//! The workload cluster's API, its Nodes and its own Pods.

use anyhow::Result;
use capo_kinds::shared::console::{Cause, telling_lines};
use capo_render::workload::NAMESPACE;
use capo_runtime::NotReady;
use k8s_openapi::api::core::v1::{Event, Node, Pod};
use kube::api::ListParams;
use kube::{Api, ResourceExt};

use super::report::{Link, Report};
use super::servers::NAME_SERVERS;
use crate::target::Target;

/// A new Node is not ready until its Pods have started.
const PATIENCE: jiff::SignedDuration = jiff::SignedDuration::from_mins(2);
const FAILURES: [&str; 5] =
    ["CrashLoopBackOff", "ImagePullBackOff", "ErrImagePull", "CreateContainerConfigError", "InvalidImageName"];

pub async fn check(target: &Target, report: &mut Report) -> Result<()> {
    let is_asleep =
        target.blueprint.as_ref().is_some_and(|it| it.status.as_ref().is_some_and(|it| it.hibernation.is_some()));
    if is_asleep || !target.cluster.as_ref().is_some_and(|it| it.control_plane_initialized()) {
        report.unchecked.extend([Link::Api, Link::Nodes, Link::Addons]);
        return Ok(());
    }
    let read = async {
        let client = capo_kinds::shared::workload::connect(&target.reconcile, &target.name).await?;
        let (nodes, pods) = (Api::<Node>::all(client.clone()), Api::<Pod>::namespaced(client.clone(), NAMESPACE));
        let (events, all) = (Api::<Event>::namespaced(client, NAMESPACE), ListParams::default());
        let sandboxes = all.clone().fields("reason=FailedCreatePodSandBox");
        let read = tokio::try_join!(nodes.list(&all), pods.list(&all), events.list(&sandboxes));
        read.map_err(|error| NotReady::kubernetes("list its Nodes and Pods", &error))
    };
    let (nodes, pods, events) = match Box::pin(read).await {
        Ok(all) => all,
        Err(why) => {
            // The management cluster may have a way that this machine lacks.
            let is_down = target.cluster.as_ref().and_then(|it| it.verdict(capo_api::capi::REMOTE_CONNECTION_PROBE))
                != Some(capo_api::condition::Truth::True);
            match is_down {
                true => report.add(
                    Link::Api,
                    why,
                    "Check that allowedCIDRs admits you and the management cluster, and then the API servers.",
                ),
                false => report.unchecked.push(Link::Api),
            }
            report.unchecked.extend([Link::Nodes, Link::Addons]);
            return Ok(());
        }
    };
    let mut failing = Vec::from_iter(pods.iter().filter_map(|pod| {
        let status = pod.status.as_ref()?;
        let all = status.init_container_statuses.iter().chain(&status.container_statuses).flatten();
        let waiting = all
            .filter_map(|it| it.state.as_ref()?.waiting.as_ref())
            .find(|it| it.reason.as_deref().is_some_and(|it| FAILURES.contains(&it)))?;
        Some((
            pod,
            format!(
                "Pod {} is in {}: {}",
                pod.name_any(),
                waiting.reason.as_ref()?,
                waiting.message.as_deref().unwrap_or_default()
            ),
        ))
    }));
    // A Pod's status does not say that its node cannot pull even the first image.
    for pod in pods.iter().filter(|it| it.status.as_ref().is_some_and(|it| it.phase.as_deref() == Some("Pending"))) {
        let mut own =
            events.iter().filter(|it| it.involved_object.uid == pod.metadata.uid).filter_map(|it| it.message.as_ref());
        let said = own.find(|it| !telling_lines(it).is_empty());
        failing.extend(said.map(|it| (pod, format!("Pod {} cannot start: {it}", pod.name_any()))));
    }
    for (pod, evidence) in &failing {
        match telling_lines(evidence).first() {
            Some((Cause::Dns, _)) => report.add(Link::Dns, evidence, NAME_SERVERS),
            _ => report.add(
                Link::Addons,
                evidence,
                format!(
                    "In the cluster, run `kubectl -n kube-system describe pod {}`, and read its logs.",
                    pod.name_any()
                ),
            ),
        }
    }
    for node in &nodes {
        let ready = node.status.iter().flat_map(|it| it.conditions.iter().flatten()).find(|it| it.type_ == "Ready");
        let is_old = node
            .metadata
            .creation_timestamp
            .as_ref()
            .is_some_and(|it| jiff::Timestamp::now().duration_since(it.0) > PATIENCE);
        let mut taints = node.spec.iter().flat_map(|it| it.taints.iter().flatten());
        let said = format!(
            "Node {} is not ready: {}",
            node.name_any(),
            ready.and_then(|it| it.message.as_deref()).unwrap_or_default()
        );
        match ready.map(|it| it.status.as_str()) {
            Some("Unknown") => report.add(
                Link::Nodes,
                said,
                "Its kubelet does not report. Look at it with `capo-rs ssh`, or delete its Machine.",
            ),
            // The failing Pod is the likelier cause.
            _ if !is_old || !failing.is_empty() => {}
            Some("False") if said.contains("NetworkPluginNotReady") => {
                report.add(Link::Addons, said, "Install a CNI plugin, for example with addons.cni.")
            }
            Some("False") => report.add(
                Link::Nodes,
                said,
                "Look at its kubelet and containerd with `capo-rs ssh`, or delete its Machine.",
            ),
            _ if taints.any(|it| it.key == "node.cloudprovider.kubernetes.io/uninitialized") => {
                report.add(
                    Link::Addons,
                    format!("no cloud controller manager has initialised Node {}", node.name_any()),
                    "Install one, or read its logs.",
                );
            }
            _ => {}
        }
    }
    Ok(())
}
