//! One namespace of the management cluster, with objects as JSON.

use kube::api::{
    ApiResource, DeleteParams, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams, PostParams,
};
use kube::config::Kubeconfig;
use kube::{Api, Client, Config};

use super::{Value, check, items, json, until, with};

/// A group, version and kind.
pub type Kind = (&'static str, &'static str, &'static str);

pub const OSC: Kind = ("infrastructure.cluster.x-k8s.io", "v1beta2", "OpenStackCluster");
pub const OSM: Kind = ("infrastructure.cluster.x-k8s.io", "v1beta2", "OpenStackMachine");
pub const OSMT: Kind = ("infrastructure.cluster.x-k8s.io", "v1beta2", "OpenStackMachineTemplate");
pub const OSS: Kind = ("infrastructure.cluster.x-k8s.io", "v1alpha1", "OpenStackServer");
pub const BLUEPRINT: Kind = ("infrastructure.cluster.x-k8s.io", "v1alpha1", "OpenStackBlueprint");
pub const RESTORE: Kind = ("infrastructure.cluster.x-k8s.io", "v1alpha1", "OpenStackRestore");
pub const REMEDIATION: Kind = ("infrastructure.cluster.x-k8s.io", "v1alpha1", "OpenStackRemediation");
pub const CONFIG_TEMPLATE: Kind = ("bootstrap.cluster.x-k8s.io", "v1beta2", "KubeadmConfigTemplate");
pub const HEALTH_CHECK: Kind = ("cluster.x-k8s.io", "v1beta2", "MachineHealthCheck");
pub const CONFIG_MAP: Kind = ("", "v1", "ConfigMap");
pub const APPS_DEPLOYMENT: Kind = ("apps", "v1", "Deployment");
pub const REGION: Kind = ("infrastructure.cluster.x-k8s.io", "v1alpha1", "OpenStackRegion");
pub const IP_POOL: Kind = ("infrastructure.cluster.x-k8s.io", "v1alpha1", "OpenStackIPPool");
pub const FLOATING_POOL: Kind = ("infrastructure.cluster.x-k8s.io", "v1alpha1", "OpenStackFloatingIPPool");
pub const CLAIM: Kind = ("ipam.cluster.x-k8s.io", "v1beta2", "IPAddressClaim");
pub const ADDRESS: Kind = ("ipam.cluster.x-k8s.io", "v1beta2", "IPAddress");
pub const ORC_IMAGE: Kind = ("openstack.k-orc.cloud", "v1alpha1", "Image");
pub const CLUSTER: Kind = ("cluster.x-k8s.io", "v1beta2", "Cluster");
pub const MACHINE: Kind = ("cluster.x-k8s.io", "v1beta2", "Machine");
pub const DEPLOYMENT: Kind = ("cluster.x-k8s.io", "v1beta2", "MachineDeployment");
pub const CONTROL_PLANE: Kind = ("controlplane.cluster.x-k8s.io", "v1beta2", "KubeadmControlPlane");
pub const SERVICE: Kind = ("", "v1", "Service");
pub const VOLUME: Kind = ("", "v1", "PersistentVolume");
pub const SNAPSHOT: Kind = ("snapshot.storage.k8s.io", "v1", "VolumeSnapshotContent");
pub const SECRET: Kind = ("", "v1", "Secret");
pub const EVENT: Kind = ("events.k8s.io", "v1", "Event");
pub const LEASE: Kind = ("coordination.k8s.io", "v1", "Lease");
const NAMESPACE: Kind = ("", "v1", "Namespace");

pub struct Namespace {
    client: Client,
    pub name: String,
}

pub fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    items(&object["status"]["conditions"]).iter().find(|condition| condition["type"] == kind).unwrap_or(&Value::Null)
}

pub fn v1beta1((group, _, kind): Kind) -> Kind {
    (group, "v1beta1", kind)
}

fn resource((group, version, kind): Kind) -> ApiResource {
    ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind))
}

fn is_cluster_scoped(kind: Kind) -> bool {
    [REGION, VOLUME, SNAPSHOT].contains(&kind) || kind.2 == "StorageClass"
}

impl Namespace {
    pub async fn existing(name: &str) -> Self {
        Self::through("kubeconfig", name).await
    }

    /// With one of the lab's kubeconfigs, and never the user's own.
    pub async fn through(kubeconfig: &str, name: &str) -> Self {
        Self::with_file(Kubeconfig::read_from(super::lab::state(kubeconfig)).unwrap(), name).await
    }

    /// `kube-system` in one of this namespace's clusters.
    pub async fn workload(&self, cluster: &str) -> Self {
        Self::with_file(
            Kubeconfig::from_yaml(&self.secret(&format!("{cluster}-kubeconfig"), "value").await).unwrap(),
            "kube-system",
        )
        .await
    }

    async fn with_file(file: Kubeconfig, name: &str) -> Self {
        let config = Config::from_custom_kubeconfig(file, &Default::default()).await.unwrap();
        Self { client: config.try_into().unwrap(), name: name.into() }
    }

    /// Creates an object of a program whose part the tests play. Its CRD is installed if need be.
    pub async fn create_with_crd(&self, kind: Kind, name: &str, fields: Value) {
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let version =
            json!({"name": kind.1, "served": true, "storage": true, "schema": schema, "subresources": {"status": {}}});
        let (plural, scope) = (resource(kind).plural, if is_cluster_scoped(kind) { "Cluster" } else { "Namespaced" });
        let spec = json!({"group": kind.0, "scope": scope, "names": {"kind": kind.2, "plural": plural}, "versions": [version]});
        let (definitions, full) =
            (resource(("apiextensions.k8s.io", "v1", "CustomResourceDefinition")), format!("{plural}.{}", kind.0));
        let metadata = json!({"name": full, "annotations": {"api-approved.kubernetes.io": "unapproved, for tests"}});
        let crd = json!({"apiVersion": definitions.api_version, "kind": definitions.kind, "metadata": metadata, "spec": spec});
        let api = Api::<DynamicObject>::all_with(self.client.clone(), &definitions);
        api.patch(&full, &PatchParams::apply("e2e"), &Patch::Apply(crd)).await.unwrap();
        until("its CRD", async || self.try_create(kind, name, fields.clone()).await).await;
    }

    /// An Image of the OpenStack Resource Controller.
    pub async fn orc_image(&self, name: &str) {
        self.create_with_crd(ORC_IMAGE, name, json!({})).await;
    }

    pub async fn make_orc_image_available(&self, name: &str, id: &Value) {
        self.patch_status(ORC_IMAGE, name, json!({"id": id, "conditions": [{"type": "Available", "status": "True"}]}))
            .await;
    }

    pub async fn new(prefix: &str) -> Self {
        Self::existing("").await.sibling(&format!("{prefix}-{:04x}", fastrand::u16(..))).await
    }

    /// One key of a Secret.
    pub async fn secret(&self, name: &str, key: &str) -> String {
        use base64::prelude::*;
        String::from_utf8(BASE64_STANDARD.decode(super::text(&self.get(SECRET, name).await["data"][key])).unwrap())
            .unwrap()
    }

    /// Another namespace of the same cluster, which is created.
    pub async fn sibling(&self, name: &str) -> Self {
        let api = Api::<DynamicObject>::all_with(self.client.clone(), &resource(NAMESPACE));
        api.create(&PostParams::default(), &DynamicObject::new(name, &resource(NAMESPACE))).await.unwrap();
        Self { client: self.client.clone(), name: name.into() }
    }

    pub fn client(&self) -> Client {
        self.client.clone()
    }

    fn api(&self, kind: Kind) -> Api<DynamicObject> {
        if is_cluster_scoped(kind) {
            return Api::all_with(self.client.clone(), &resource(kind));
        }
        Api::namespaced_with(self.client.clone(), &self.name, &resource(kind))
    }

    pub async fn try_create(&self, kind: Kind, name: &str, fields: Value) -> Result<Value, String> {
        let mut object = with(json!({"apiVersion": resource(kind).api_version, "kind": kind.2}), fields);
        object["metadata"]["name"] = name.into();
        let created = self.api(kind).create(&PostParams::default(), &serde_json::from_value(object).unwrap()).await;
        created.map(|object| json!(object)).map_err(|error| error.to_string())
    }

    pub async fn create(&self, kind: Kind, name: &str, fields: Value) -> Value {
        self.try_create(kind, name, fields).await.unwrap()
    }

    /// Null if there is none.
    pub async fn get(&self, kind: Kind, name: &str) -> Value {
        json!(self.api(kind).get_opt(name).await.unwrap())
    }

    pub async fn list(&self, kind: Kind) -> Vec<Value> {
        self.api(kind).list(&ListParams::default()).await.unwrap().iter().map(|object| json!(object)).collect()
    }

    pub async fn try_patch(&self, kind: Kind, name: &str, patch: Value) -> Result<Value, String> {
        let patched = self.api(kind).patch(name, &PatchParams::default(), &Patch::Merge(patch)).await;
        patched.map(|object| json!(object)).map_err(|error| error.to_string())
    }

    pub async fn patch(&self, kind: Kind, name: &str, patch: Value) -> Value {
        self.try_patch(kind, name, patch).await.unwrap()
    }

    /// Null removes the annotation.
    pub async fn annotate(&self, kind: Kind, name: &str, key: &str, value: Value) {
        self.patch(kind, name, json!({"metadata": {"annotations": {key: value}}})).await;
    }

    pub async fn patch_status(&self, kind: Kind, name: &str, status: Value) {
        self.api(kind)
            .patch_status(name, &PatchParams::default(), &Patch::Merge(json!({"status": status})))
            .await
            .unwrap();
    }

    pub async fn try_delete(&self, kind: Kind, name: &str) -> Result<(), String> {
        self.api(kind).delete(name, &DeleteParams::default()).await.map(drop).map_err(|error| error.to_string())
    }

    pub async fn start_deleting(&self, kind: Kind, name: &str) {
        self.try_delete(kind, name).await.unwrap();
    }

    pub async fn delete(&self, kind: Kind, name: &str) {
        self.start_deleting(kind, name).await;
        self.wait(kind, name, "to go", Value::is_null).await;
    }

    pub async fn wait(&self, kind: Kind, name: &str, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        until(&format!("{} {}/{name} {what}", kind.2, self.name), async || check(self.get(kind, name).await, &holds))
            .await
    }

    /// Waits until `Ready` gives `reason` for the current spec, with all of `words` in its message.
    pub async fn reason(&self, kind: Kind, name: &str, reason: &str, words: &[&str]) -> Value {
        let holds = |object: &Value| {
            let ready = condition(object, "Ready");
            let says = |word: &&str| ready["message"].as_str().unwrap_or_default().contains(word);
            ready["reason"] == reason
                && ready["observedGeneration"] == object["metadata"]["generation"]
                && words.iter().all(says)
        };
        self.wait(kind, name, &format!("to say {reason} {words:?}"), holds).await
    }

    pub async fn ready(&self, kind: Kind, name: &str) -> Value {
        self.reason(kind, name, "Ready", &[]).await
    }

    /// Waits for an event with `reason` whose note holds `word`.
    pub async fn event(&self, reason: &str, word: &str) {
        let is_it = |event: &Value| event["reason"] == reason && super::text(&event["note"]).contains(word);
        until(reason, async || check(self.list(EVENT).await, |events| events.iter().any(is_it))).await;
    }

    pub async fn paused(&self, kind: Kind, name: &str) {
        self.wait(kind, name, "to pause", |object| condition(object, "Paused")["status"] == "True").await;
    }
}
