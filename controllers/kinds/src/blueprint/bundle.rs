//! Keeps a copy of the cluster's objects beside its snapshots, from which a new management cluster can take it back.

use std::time::Duration;

use capo_api::annotation::RECORD;
use capo_api::blueprint::backup::key_secret;
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::blueprint::{BlueprintSpec, ManifestKind};
use capo_api::capi::{self, CLUSTER_NAME_LABEL};
use capo_api::identity::IdentityKind;
use capo_api::{GROUP, digest};
use capo_backup::key::Key;
use capo_backup::store::Store;
use capo_render::blueprint::api_version;
use capo_runtime::{NotReady, Step, Timer, objects};
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams};
use kube::{Api, ResourceExt};
use serde_json::{Value, json};

use super::scope::BlueprintScope;
use crate::shared::backup::failed;

/// Lets the many changes of one new machine share a copy.
const PAUSE: Timer = Timer::new("bundle", Duration::from_secs(15));

/// Those that are found by the cluster's label. What the blueprint generates is found by its record.
const LABELLED: [(&str, &str); 8] = [
    ("infrastructure.cluster.x-k8s.io/v1alpha1", "OpenStackServer"),
    ("v1", "Secret"),
    ("cluster.x-k8s.io/v1beta2", "MachineSet"),
    ("cluster.x-k8s.io/v1beta2", "Machine"),
    ("bootstrap.cluster.x-k8s.io/v1beta2", "KubeadmConfig"),
    ("infrastructure.cluster.x-k8s.io/v1beta2", "OpenStackMachine"),
    ("ipam.cluster.x-k8s.io/v1beta2", "IPAddressClaim"),
    ("ipam.cluster.x-k8s.io/v1beta2", "IPAddress"),
];

/// What a copy has to follow. The date brings in what nothing here shows, such as a new password.
fn digest_of(scope: &BlueprintScope<'_>, status: &BlueprintStatus) -> String {
    let live = &scope.live;
    let servers: Value = live.servers.iter().map(|it| json!([it.name_any(), it.spec.provider_id])).collect();
    let sizes: Value = live.deployments.iter().map(|it| json!([it.name_any(), it.metadata.generation])).collect();
    let resources = live.infrastructure.as_ref().and_then(|it| capi::annotation(&it.metadata, RECORD));
    let (own, today) = (
        (scope.object.metadata.generation, &status.encryption, &status.upgrade, &status.etcd),
        scope.reconcile.now().strftime("%F"),
    );
    digest::of(&json!([servers, sizes, resources, own, today.to_string()]))
}

pub fn has_changed(scope: &BlueprintScope<'_>, status: &BlueprintStatus) -> bool {
    let is_behind = scope.state.bundled.get() != Some(digest_of(scope, status));
    if is_behind {
        scope.reconcile.requeue_after(PAUSE.duration);
    }
    is_behind && PAUSE.is_due(scope.reconcile, "")
}

/// The Secrets and ConfigMaps that the spec names.
fn named(name: &str, spec: &BlueprintSpec) -> Vec<(&'static str, String)> {
    let machines = spec.pools().filter_map(|(_, _, pool, _)| pool.machine.identity_ref.as_ref());
    let backup = spec.backup.iter().filter_map(|it| it.identity_ref.as_ref());
    let identities = machines.chain(backup).chain([&spec.infrastructure.identity_ref]);
    let mut secrets: Vec<String> =
        identities.filter(|it| it.kind == IdentityKind::Secret).map(|it| it.name.clone()).collect();
    let files = spec.pools().flat_map(|(_, _, pool, _)| &pool.setup.files).chain(&spec.setup.files);
    let keys = files
        .filter_map(|it| it.base64_from_secret.as_ref())
        .chain(spec.charts().iter().filter_map(|it| it.credentials.as_ref()));
    secrets.extend(keys.map(|it| it.name.clone()).chain(spec.registry_credentials.iter().map(|it| it.name.clone())));
    secrets.extend(spec.backup.iter().filter_map(|it| Some(it.s3.as_ref()?.secret_name.clone())));
    secrets.extend([key_secret(name), format!("{name}-etcd"), format!("{name}-apiserver-etcd-client")]);
    let kind = |kind| if kind == ManifestKind::Secret { "Secret" } else { "ConfigMap" };
    let others = spec.manifests.iter().map(|it| (kind(it.kind), it.name.clone()));
    let channel = spec.channel.iter().map(|it| ("ConfigMap", it.config_map.clone()));
    secrets.into_iter().map(|name| ("Secret", name)).chain(others).chain(channel).collect()
}

pub async fn write(scope: &BlueprintScope<'_>, store: &Store, key: &Key, status: &BlueprintStatus) -> Step {
    let (reconcile, digest, ours) = (scope.reconcile, digest_of(scope, status), format!("{GROUP}/v1alpha1"));
    let mut wanted: Vec<(&str, String, Option<String>)> =
        vec![(&ours, "OpenStackBlueprint".into(), Some(scope.name.clone()))];
    wanted
        .extend(named(&scope.name, &scope.object.spec).into_iter().map(|(kind, name)| ("v1", kind.into(), Some(name))));
    let generated = scope.generated.surplus([].iter()).into_iter();
    wanted.extend(generated.filter_map(|key| Some((api_version(&key.kind)?, key.kind, Some(key.name)))));
    wanted.extend(LABELLED.map(|(version, kind)| (version, kind.into(), None)));
    let mut all: Vec<Value> = Vec::new();
    for (version, kind, name) in wanted.into_iter().filter(|(.., name)| name.as_deref().is_none_or(objects::is_name)) {
        let (group, short) = version.split_once('/').unwrap_or(("", version));
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, short, &kind));
        let api =
            Api::<DynamicObject>::namespaced_with(reconcile.context.client.clone(), &reconcile.namespace, &resource);
        let found = match name {
            Some(name) => api.get_opt(&name).await.map(Vec::from_iter),
            None => api
                .list(&ListParams::default().labels(&format!("{CLUSTER_NAME_LABEL}={}", scope.name)))
                .await
                .map(|it| it.items),
        };
        for object in found.map_err(|error| NotReady::kubernetes(format_args!("read {}", resource.plural), &error))? {
            let mut object = json!(object);
            (object["apiVersion"], object["kind"], object["status"]) =
                (version.into(), kind.as_str().into(), Value::Null);
            if all.iter().all(|other| other["metadata"]["uid"] != object["metadata"]["uid"]) {
                all.push(object);
            }
        }
    }
    capo_backup::bundle::write(store, key, all).await.map_err(failed)?;
    scope.state.bundled.set(&digest);
    Ok(())
}
