//! All that can go wrong with a backup is found here, before a machine is touched.

use capo_api::annotation::HIBERNATION;
use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::restore::Progress;
use capo_api::{OpenStackBlueprint, OpenStackRestore, capi, non_empty, version};
use capo_backup::agent::Fetching;
use capo_backup::catalogue::{Catalogue, Description};
use capo_render::encryption::{Keys, file_of, secret_name};
use capo_render::restore::{control_plane_script, member_script};
use capo_runtime::{NotReady, Reconcile, Step};
use jiff::Timestamp;
use k8s_openapi::ByteString;
use kube::ResourceExt;
use serde_json::{Value, json};

use super::control_plane::ControlPlane;
use crate::shared::agent;
use crate::shared::backup::{Access, failed, restores};

fn require(holds: bool, field: &str, problem: impl std::fmt::Display) -> Step {
    if holds { Ok(()) } else { Err(NotReady::needs_user(Reason::RestoreRefused, Finding::error(field, problem))) }
}

/// Reads the whole backup, and leaves the script for the first machine. Returns the backup's name.
pub async fn prepare(
    object: &OpenStackRestore,
    reconcile: &Reconcile,
    control_plane: &ControlPlane<'_>,
    state: &Progress,
) -> Step<String> {
    let (name, context, field) = (&object.spec.cluster_name, &reconcile.context, "spec.clusterName");
    let is_in_time = object.spec.start_by.parse::<Timestamp>().is_ok_and(|time| reconcile.now() <= time);
    require(is_in_time || state.has_begun, "spec.startBy", "has passed; make a new request")?;
    let first = restores(&context.stores, &reconcile.namespace, name).first().map(|it| it.name_any());
    require(
        first.as_ref().is_none_or(|it| *it == object.name_any()),
        field,
        format_args!("{} is restoring it", first.clone().unwrap_or_default()),
    )?;
    let blueprint = context.stores.get::<OpenStackBlueprint>(&reconcile.namespace, name);
    let blueprint = blueprint
        .ok_or_else(|| NotReady::needs_user(Reason::RestoreRefused, Finding::error(field, "is no blueprint")))?;
    let problem = "has externalEtcd, which its owner restores; `capo-rs backup download` gives the snapshot";
    require(object.keeps_etcd() || blueprint.spec.external_etcd.is_none(), field, problem)?;
    require(
        !object.keeps_etcd() || !blueprint.spec.has_stacked_etcd(),
        "spec.keepEtcd",
        "needs etcd or externalEtcd in the blueprint",
    )?;
    require(!object.keeps_etcd() || object.spec.backup.is_none(), "spec.backup", "has no use with keepEtcd")?;
    require(capi::annotation(&blueprint.metadata, HIBERNATION).is_none(), field, "hibernates; wake it first")?;
    let spec = control_plane.read().await?.data["spec"].take();
    require(
        spec["kubeadmConfigSpec"]["format"] != "ignition",
        field,
        "boots by Ignition, and a restore needs cloud-init",
    )?;
    // A control plane that starts anew makes any that is missing, which the workers would not trust.
    for secret in ["ca", "etcd", "sa", "proxy"].map(|purpose| format!("{name}-{purpose}")) {
        let exists = context.secrets.get(&reconcile.namespace, &secret).await?.is_some();
        require(exists, field, format_args!("has lost Secret {secret}; `capo-rs backup download --objects` has it"))?;
    }

    let store = async |scripts: &[(&str, &str)]| {
        let data = scripts.iter().map(|(key, text)| (key.to_string(), ByteString(text.as_bytes().into())));
        reconcile.write_secret(&object.script_secret(), "Opaque", data.collect()).await
    };
    if object.keeps_etcd() {
        return store(&[("script", &control_plane_script(None, None))]).await.map(|()| String::new());
    }
    let access = Access::new(reconcile, &blueprint)?;
    let (opened, key) = (access.require_store().await?, access.require_key().await?);
    let all = Catalogue::read(&opened.store, reconcile.now()).await.map_err(failed)?;
    let backup = all
        .find(non_empty(&object.spec.backup).or(Some(&*state.backup).filter(|it| !it.is_empty())))
        .map_err(failed)?;
    let description = backup.describe(&opened.store).await.map_err(failed)?;
    require(
        access.cluster_id().await?.as_ref() == Some(&description.cluster),
        "spec.backup",
        format_args!("{} is another cluster's", backup.name),
    )?;
    require_version(&description, spec["version"].as_str().unwrap_or_default())?;
    let encryption = encryption(reconcile, name, &spec, &description).await?;
    let key = description.open(&opened.store, &key, std::io::sink()).await.map_err(failed)?;

    let url = opened.store.link(&description.object, reconcile.now()).map_err(failed)?;
    let (image, settings) =
        (agent::image(reconcile, &blueprint.spec)?, json!(Fetching { url, trust: opened.trust, key }));
    let member = member_script(&blueprint.spec, image, &settings, reconcile.now().as_second());
    let script = control_plane_script(blueprint.spec.has_stacked_etcd().then_some(&member), encryption.as_deref());
    store(&[("script", &script), ("member", &member)]).await?;
    Ok(backup.name.clone())
}

/// An API server reads what the minor version before it wrote, as in an upgrade.
fn require_version(description: &Description, running: &str) -> Step {
    let minor = |text| version::parse(text).map(|it| it.minor);
    let (held, now) = (minor(&description.kubernetes_version), minor(running));
    let taken = held.map_or("an unknown version".into(), |minor| format!("v1.{minor}"));
    let problem = format_args!(
        "is of {taken}, and a control plane of {running} can take only its own minor version or the one before"
    );
    require(held.zip(now).is_some_and(|(held, now)| (held..=held + 1).contains(&now)), "spec.backup", problem)
}

/// The API server's file, with the retired keys that the backup may need.
async fn encryption(
    reconcile: &Reconcile,
    cluster: &str,
    spec: &Value,
    description: &Description,
) -> Step<Option<String>> {
    let Some(file) = file_of(&spec["kubeadmConfigSpec"]) else {
        let problem = "has encrypted Secrets; turn controlPlane.encryption on again first";
        return require(!description.has_encrypted_secrets, "spec.backup", problem).map(|()| None);
    };
    let data = reconcile.context.secrets.read(&reconcile.namespace, &secret_name(cluster)).await?.unwrap_or_default();
    let file =
        Keys::with_retired(file, |name| data.contains_key(name)).file(|name| str::from_utf8(&data.get(name)?.0).ok());
    require(file.is_some(), "spec.clusterName", format_args!("has lost the keys in Secret {}", secret_name(cluster)))?;
    Ok(file)
}
