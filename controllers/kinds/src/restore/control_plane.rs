//! Takes a KubeadmControlPlane back to before its first machine. That edits status that Cluster API owns.

use std::time::Duration;

use capo_api::capi::{self, Cluster, Machine, PAUSED_ANNOTATION};
use capo_api::condition::{self, Condition, PAUSED, READY, Reason, Truth};
use capo_api::kind::Kind;
use capo_render::blueprint::api_version;
use capo_runtime::{NotReady, Reconcile, Step, Timer, objects};
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams, Patch};
use kube::{Api, ResourceExt};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::shared::related;

const KIND: &str = "KubeadmControlPlane";
/// Tells our pause from a user's.
const OURS: &str = "capo-rs-restore";
const INITIALIZED: &str = "ControlPlaneInitialized";
/// The Cluster's controller may still have the old status in its cache, and would copy it back.
const SETTLED: Timer = Timer::new("reset", Duration::from_secs(3));

/// A restore depends on objects that nothing watches, and on the workload cluster.
pub fn waiting(what: &str) -> NotReady {
    NotReady::waiting_for(Duration::from_secs(2), Reason::Restoring, format!("waiting for {what}"))
}

pub struct ControlPlane<'a> {
    pub reconcile: &'a Reconcile,
    pub cluster: &'a Cluster,
}

impl ControlPlane<'_> {
    fn api(&self, kind: &str) -> Api<DynamicObject> {
        let (group, version) = api_version(kind).and_then(|it| it.split_once('/')).unwrap_or_default();
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind));
        Api::namespaced_with(self.reconcile.context.client.clone(), &self.reconcile.namespace, &resource)
    }

    async fn all(&self, kind: &str) -> Step<Vec<DynamicObject>> {
        let selector =
            ListParams::default().labels(&format!("{}={}", capi::CLUSTER_NAME_LABEL, self.cluster.name_any()));
        let listed = self.api(kind).list(&selector).await;
        Ok(listed.map_err(|error| NotReady::kubernetes(format_args!("list {kind}s"), &error))?.items)
    }

    pub async fn read(&self) -> Step<DynamicObject> {
        let own =
            self.all(KIND).await?.into_iter().find(|it| it.name_any() == self.cluster.spec.control_plane_ref.name);
        own.ok_or_else(|| waiting("the KubeadmControlPlane"))
    }

    pub fn machines(&self) -> Vec<std::sync::Arc<Machine>> {
        self.reconcile.context.stores.in_cluster(&self.reconcile.namespace, &self.cluster.name_any())
    }

    async fn pause(&self, kind: &str, is_paused: bool) -> Step {
        for object in self.all(kind).await? {
            if capi::annotation(&object.metadata, PAUSED_ANNOTATION) == (!is_paused).then_some(OURS) {
                let patch =
                    Patch::Merge(json!({"metadata": {"annotations": {PAUSED_ANNOTATION: is_paused.then_some(OURS)}}}));
                let patched = self.api(kind).patch(&object.name_any(), &objects::patch_params(), &patch).await;
                patched.map_err(|error| {
                    NotReady::kubernetes(format_args!("pause or resume {kind} {}", object.name_any()), &error)
                })?;
            }
        }
        Ok(())
    }

    async fn set_status(&self, kind: &str, object: &DynamicObject, status: Value) -> Step {
        let patch = Patch::Merge(json!({"metadata": {"resourceVersion": object.resource_version()}, "status": status}));
        match self.api(kind).patch_status(&object.name_any(), &objects::patch_params(), &patch).await {
            Err(kube::Error::Api(status)) if status.code == 409 => Err(NotReady::outdated()),
            patched => patched
                .map(drop)
                .map_err(|error| NotReady::kubernetes(format_args!("reset the status of the {kind}"), &error)),
        }
    }

    /// Done when it has no machine, and would start the next with `kubeadm init`.
    pub async fn stop(&self) -> Step {
        self.pause("MachineHealthCheck", true).await?;
        self.pause(KIND, true).await?;
        let own = self.read().await?;
        let conditions = Vec::<Condition>::deserialize(&own.data["status"]["conditions"]).unwrap_or_default();
        if condition::get(&conditions, PAUSED).is_none_or(|it| it.status != Truth::True) {
            return Err(waiting("the KubeadmControlPlane to pause"));
        }
        self.delete_machines().await?;
        if own.data["status"]["initialization"]["controlPlaneInitialized"] == true {
            self.set_status(KIND, &own, json!({"initialization": {"controlPlaneInitialized": false}})).await?;
            SETTLED.reset(self.reconcile, "");
        }
        let cluster = self.all("Cluster").await?.pop().ok_or_else(|| waiting("the Cluster"))?;
        let mut conditions = cluster.data["status"]["conditions"].as_array().cloned().unwrap_or_default();
        if let Some(latch) = conditions.iter_mut().find(|it| it["type"] == INITIALIZED && it["status"] == "True") {
            (latch["status"], latch["reason"]) = ("False".into(), "NotInitialized".into());
            self.set_status("Cluster", &cluster, json!({"conditions": conditions})).await?;
            SETTLED.reset(self.reconcile, "");
        }
        if SETTLED.has_expired(self.reconcile, "") { Ok(()) } else { Err(waiting("Cluster API to take up the reset")) }
    }

    /// Nothing can be drained or taken out of etcd, and the hook for that would wait for ever.
    async fn delete_machines(&self) -> Step {
        let (api, mut left) = (self.reconcile.api::<Machine>(), Vec::new());
        let selector =
            format!("{}={},{}", capi::CLUSTER_NAME_LABEL, self.cluster.name_any(), capi::CONTROL_PLANE_LABEL);
        let listed = api.list(&ListParams::default().labels(&selector)).await;
        for machine in listed.map_err(|error| NotReady::kubernetes("list Machines", &error))? {
            let annotations = json!({
                "machine.cluster.x-k8s.io/exclude-node-draining": "",
                "machine.cluster.x-k8s.io/exclude-wait-for-node-volume-detach": "",
                "pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup": null,
            });
            if !capo_runtime::generated::covers(&json!(machine.annotations()), &annotations) {
                objects::update(&api, &machine.metadata, json!({"metadata": {"annotations": annotations}})).await?;
            }
            objects::delete(&api, &machine.metadata).await?;
            left.push(machine.name_any());
        }
        if left.is_empty() { Ok(()) } else { Err(waiting(&format!("the old machines to go: {}", left.join(", ")))) }
    }

    /// Done when the first new machine has its Node.
    pub async fn start(&self) -> Step {
        self.pause(KIND, false).await?;
        let mut all =
            self.machines().into_iter().filter(|it| it.is_control_plane() && it.metadata.deletion_timestamp.is_none());
        let Some(first) = all.next() else { return Err(waiting("a new control-plane machine")) };
        if first.has_joined() || all.any(|it| it.has_joined()) {
            return Ok(());
        }
        let server = related::openstack_machine(&self.reconcile.context.stores, &first);
        let ready =
            server.as_ref().and_then(|it| condition::get(it.conditions(), READY)).filter(|it| it.status != Truth::True);
        let state =
            ready.and_then(|it| it.message.clone()).unwrap_or("its server's console log says how far it is".into());
        Err(waiting(&format!("{} to restore etcd and start; {state}", first.name_any())))
    }

    pub async fn release(&self) -> Step {
        self.pause(KIND, false).await?;
        self.pause("MachineHealthCheck", false).await
    }
}
