//! A support archive. It has what the objects report and how they are wired, and none of the text that users gave them.

use std::path::Path;

use anyhow::Result;
use capo_api::GROUP;
use capo_api::capi::CLUSTER_NAME_LABEL;
use capo_kinds::shared::console::without_secrets;
use flate2::Compression;
use flate2::write::GzEncoder;
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use serde_json::{Value, json};

use super::report::Report;
use crate::session::Session;
use crate::target::Target;
use crate::{private, status};

const KINDS: [(&str, &str, &str); 11] = [
    (GROUP, "v1alpha1", "OpenStackBlueprint"),
    (GROUP, "v1beta2", "OpenStackCluster"),
    (GROUP, "v1beta2", "OpenStackMachine"),
    (GROUP, "v1alpha1", "OpenStackServer"),
    (GROUP, "v1alpha1", "OpenStackRestore"),
    ("cluster.x-k8s.io", "v1beta2", "Cluster"),
    ("cluster.x-k8s.io", "v1beta2", "Machine"),
    ("cluster.x-k8s.io", "v1beta2", "MachineDeployment"),
    ("cluster.x-k8s.io", "v1beta2", "MachineHealthCheck"),
    ("controlplane.cluster.x-k8s.io", "v1beta2", "KubeadmControlPlane"),
    ("", "v1", "Event"),
];
/// The fields in which people put anything.
const FREE: [&str; 13] = [
    "annotations",
    "managedFields",
    "kubeadmConfigSpec",
    "files",
    "preKubeadmCommands",
    "postKubeadmCommands",
    "patches",
    "values",
    "config",
    "extraArgs",
    "serverMetadata",
    "valueSpecs",
    "variables",
];

fn cleaned(value: Value) -> Value {
    match value {
        Value::String(text) => without_secrets(&text).into(),
        Value::Array(items) => items.into_iter().map(cleaned).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, it)| if FREE.contains(&&*key) { (key, "(left out)".into()) } else { (key, cleaned(it)) })
            .collect(),
        other => other,
    }
}

pub async fn write(session: &Session, target: &Target, report: &Report, path: &Path) -> Result<()> {
    let tree =
        Box::pin(status::tree(session, target)).await.map_or_else(|error| json!(error.to_string()), |it| json!(it));
    let mut files = vec![
        ("diagnosis".to_owned(), json!({"version": env!("CARGO_PKG_VERSION"), "report": report})),
        ("status".into(), tree),
    ];
    let mut names = vec![json!(target.name)];
    for (group, version, kind) in KINDS {
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind));
        let api = Api::<DynamicObject>::namespaced_with(session.kubernetes()?.clone(), session.namespace(), &resource);
        let is_its = |it: &Value| {
            [&it["metadata"]["labels"][CLUSTER_NAME_LABEL], &it["spec"]["clusterName"], &it["metadata"]["name"]]
                .contains(&&names[0])
                || names.contains(&it["involvedObject"]["name"])
        };
        // What may not be read is left out, and the file says so.
        let listed = api
            .list(&Default::default())
            .await
            .map(|all| Vec::from_iter(all.iter().map(|it| json!(it)).filter(is_its)));
        names.extend(listed.iter().flatten().map(|it| it["metadata"]["name"].clone()));
        files.push((resource.plural, listed.map_or_else(|error| error.to_string().into(), Value::from)));
    }
    let mut archive = tar::Builder::new(GzEncoder::new(private::create(path)?, Compression::default()));
    for (name, content) in files {
        let (text, mut header) = (format!("{:#}\n", cleaned(content)), tar::Header::new_gnu());
        header.set_size(text.len() as u64);
        header.set_mode(0o644);
        header.set_mtime(jiff::Timestamp::now().as_second().unsigned_abs());
        archive.append_data(&mut header, format!("{}/{name}.json", target.name), text.as_bytes())?;
    }
    Ok(archive.into_inner()?.finish().map(drop)?)
}
