//! A blueprint's objects, with what only the controller knows.

use capo_api::annotation::{ADOPT, REPAIR, ROTATE};
use capo_api::blueprint::BlueprintSpec;
use capo_api::capi;
use capo_render::blueprint::{EtcdServer, Facts, KUBE_VIP_HOSTS, Rendered, needs_hosts_file, render};
use capo_render::channel::Channel;
use capo_render::encryption::Keys;
use capo_runtime::Step;
use capo_runtime::generated::Key;
use serde_json::{Value, json};

use super::hibernation::Hibernation;
use super::scope::BlueprintScope;
use super::{autoscaler, cni, running};

/// Such a control plane gets the file with its next version, which rolls it anyway.
fn lacks_hosts_file(running: &Value, spec: &BlueprintSpec) -> bool {
    let mut files = running["kubeadmConfigSpec"]["files"].as_array().into_iter().flatten();
    running["version"] == spec.version && files.all(|file| file["path"] != KUBE_VIP_HOSTS)
}

fn lacks_dns_repository(running: &Value) -> bool {
    let settings = &running["kubeadmConfigSpec"]["clusterConfiguration"];
    settings["imageRepository"].is_string() && settings["dns"]["imageRepository"].is_null()
}

/// `spec` is the blueprint's, at the version that it is to have next.
pub async fn objects(
    scope: &BlueprintScope<'_>,
    spec: &BlueprintSpec,
    channel: Option<&Channel>,
    keys: Option<Keys>,
    hibernation: &Hibernation<'_>,
) -> Step<(Rendered, Facts)> {
    let depends = needs_hosts_file(spec) || spec.image_repository.is_some();
    let running = if depends { scope.control_plane().await? } else { None };
    let facts = Facts {
        omits_hosts_file: running.is_some_and(|it| lacks_hosts_file(it, spec)),
        omits_dns_repository: running.is_some_and(lacks_dns_repository),
        without_cni: cni::pools_without(scope.object, &scope.live),
        keys,
        scaled_machines: autoscaler::machines(scope),
        running_version: scope.live.control_plane_version().map(|it| format!("v{it}")),
        ..Facts::new(&spec.cluster_spec(), scope.live.infrastructure.as_deref())
    };
    let mut rendered = render(&scope.name, spec, &facts, channel)?;
    pass_on_metadata(scope, &mut rendered);
    autoscaler::adjust(scope, &mut rendered);
    hibernation.adjust(&mut rendered);
    running::keep_adopted(scope, &mut rendered).await?;
    look_again_at_drift(scope, &rendered);
    Ok((rendered, facts))
}

/// For a restore, which needs nothing else, and must not wait for a channel or for keys.
pub fn etcd(scope: &BlueprintScope<'_>) -> Option<Box<EtcdServer>> {
    let spec = &scope.object.spec;
    render(&scope.name, spec, &Facts::new(&spec.cluster_spec(), scope.live.infrastructure.as_deref()), None).ok()?.etcd
}

fn pass_on_metadata(scope: &BlueprintScope<'_>, rendered: &mut Rendered) {
    // So that a move takes them all, and a Cluster outlives no blueprint.
    rendered.cluster["metadata"]["ownerReferences"] = json!([scope.reconcile.owner_reference()]);
    for addon in &mut rendered.addons {
        addon["metadata"]["ownerReferences"] = json!(scope.reconcile.child("").owner_references);
    }
    for (key, is_of_cluster) in [(ROTATE, false), (ADOPT, false), (REPAIR, true)] {
        if let Some(value) = scope.annotation(key) {
            let reader = if is_of_cluster { &mut rendered.cluster } else { &mut rendered.infrastructure };
            reader["metadata"]["annotations"][key] = value.into();
        }
    }
    if let Some(filter) = capi::label(&scope.object.metadata, capi::WATCH_FILTER_LABEL) {
        rendered
            .objects_mut()
            .for_each(|object| object["metadata"]["labels"][capi::WATCH_FILTER_LABEL] = filter.into());
    }
}

/// What the watches show to be gone or resized is not left until the next sync period.
fn look_again_at_drift(scope: &BlueprintScope<'_>, rendered: &Rendered) {
    let BlueprintScope { generated, live, .. } = scope;
    if live.cluster.is_none() {
        generated.surplus([].iter()).iter().for_each(|key| generated.invalidate(key));
    }
    for deployment in rendered.deployments() {
        let (key, wanted) = (Key::of(deployment), &deployment["spec"]["replicas"]);
        if live.deployment(&key.name).is_none_or(|live| !wanted.is_null() && json!(live.spec.replicas) != *wanted) {
            generated.invalidate(&key);
        }
    }
}
