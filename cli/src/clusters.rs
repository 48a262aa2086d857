//! `clusters`: the fleet. It reads no machines and asks no cloud, so that it is quick at any size.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::capi::CLUSTER_NAME_LABEL;
use capo_api::condition::{self, Condition, READY, Truth};
use capo_render::blueprint::api_version;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::access::Common;
use crate::output::{table, working};
use crate::session::{Session, refusal};

#[derive(clap::Args)]
pub struct Args {
    /// In every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    namespace: String,
    name: String,
    version: Option<String>,
    health: String,
    machines: u64,
    ready_machines: u64,
    cores: u64,
    #[serde(rename = "memoryMiB")]
    memory_mib: u64,
    certificates_expire_at: Option<String>,
    last_backup: Option<String>,
    upgrade: Option<String>,
}

/// Only the fields that are needed are kept, since to parse the rest would take most of the time.
#[derive(Deserialize)]
struct Object<Spec, Status> {
    metadata: Meta,
    #[serde(default = "none")]
    spec: Option<Spec>,
    #[serde(default = "none")]
    status: Option<Status>,
}

fn none<T>() -> Option<T> {
    None
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Meta {
    namespace: String,
    name: String,
    labels: HashMap<String, String>,
}

/// The spec of a Cluster, a control plane or a MachineDeployment, or a level within it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    version: Option<String>,
    infrastructure_ref: Option<capo_api::capi::ObjectReference>,
    #[serde(alias = "machineTemplate", alias = "spec")]
    template: Option<Box<Spec>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    conditions: Vec<Condition>,
    replicas: u64,
    ready_replicas: u64,
    capacity: HashMap<String, IntOrString>,
}

async fn list<T: DeserializeOwned>(session: &Session, is_all: bool, version: &str, plural: &str) -> Result<Vec<T>> {
    #[derive(Deserialize)]
    struct List<T> {
        items: Vec<T>,
    }
    anyhow::ensure!(
        capo_api::syntax::is_object_name(session.namespace()),
        "{:?} is no name for a namespace",
        session.namespace()
    );
    let place = if is_all { String::new() } else { format!("namespaces/{}/", session.namespace()) };
    let request = kube::core::Request::new(format!("/apis/{version}/{place}{plural}"))
        .list(&kube::api::ListParams::default().match_any())?;
    match session.kubernetes()?.request::<List<T>>(request).await {
        // Another provider may make the control planes.
        Err(kube::Error::Api(status)) if status.code == 404 && plural == "kubeadmcontrolplanes" => Ok(Vec::new()),
        listed => Ok(listed.map_err(|error| refusal(format_args!("list {plural}"), &error))?.items),
    }
}

fn health(conditions: &[Condition], kind: &str) -> String {
    match condition::get(conditions, kind) {
        Some(it) if it.status == Truth::True => READY.into(),
        open => open.and_then(|it| it.reason.clone()).unwrap_or("Unknown".into()),
    }
}

/// A number of CPUs, or of MiB, as the provider writes it.
fn amount(given: Option<&IntOrString>) -> u64 {
    let (number, unit) = match given {
        Some(IntOrString::String(text)) => text.split_at(text.trim_end_matches(char::is_alphabetic).len()),
        Some(IntOrString::Int(number)) => return number.unsigned_abs().into(),
        None => return 0,
    };
    let shift = ["Mi", "Gi", "Ti"].iter().position(|it| *it == unit).unwrap_or(0);
    number.parse::<u64>().unwrap_or(0).saturating_mul(1 << (10 * shift))
}

async fn read(session: &Session, is_all: bool) -> Result<Vec<Row>> {
    let of = |kind: &str, plural| {
        list::<Object<Spec, Status>>(session, is_all, api_version(kind).unwrap_or_default(), plural)
    };
    let ours = format!("{}/v1alpha1", capo_api::GROUP);
    let (clusters, control_planes, deployments, templates, blueprints) = tokio::try_join!(
        of("Cluster", "clusters"),
        of("KubeadmControlPlane", "kubeadmcontrolplanes"),
        of("MachineDeployment", "machinedeployments"),
        of("OpenStackMachineTemplate", "openstackmachinetemplates"),
        list::<Object<serde::de::IgnoredAny, BlueprintStatus>>(session, is_all, &ours, "openstackblueprints"),
    )?;
    let mut rows = BTreeMap::<(String, String), Row>::new();
    let is_ours = |it: &Object<Spec, Status>| {
        it.spec.as_ref().and_then(|spec| spec.infrastructure_ref.as_ref()?.to("OpenStackCluster")).is_some()
    };
    for Object { metadata, status, .. } in clusters.into_iter().filter(is_ours) {
        rows.entry((metadata.namespace, metadata.name)).or_default().health =
            health(&status.unwrap_or_default().conditions, "Available");
    }
    for Object { metadata, status, .. } in blueprints {
        let (row, status) = (rows.entry((metadata.namespace, metadata.name)).or_default(), status.unwrap_or_default());
        row.health = status.hibernation.map_or_else(|| health(&status.conditions, READY), |phase| format!("{phase:?}"));
        (row.version, row.upgrade, row.certificates_expire_at) =
            (status.version, status.recommended_version, status.certificates_expire_at);
        row.last_backup = status.backup.and_then(|it| it.last_time);
    }
    let sizes: HashMap<_, _> = templates
        .iter()
        .filter_map(|it| Some(((&it.metadata.namespace, &it.metadata.name), &it.status.as_ref()?.capacity)))
        .collect();
    for Object { metadata, spec, status } in control_planes.into_iter().chain(deployments) {
        let cluster = metadata.labels.get(CLUSTER_NAME_LABEL).cloned().unwrap_or_default();
        let (Some(row), Some(spec), Some(status)) =
            (rows.get_mut(&(metadata.namespace.clone(), cluster)), spec, status)
        else {
            continue;
        };
        let reference = spec.template.as_ref().and_then(|it| it.template.as_ref()?.infrastructure_ref.as_ref());
        let size = |key: &str| {
            amount(reference.and_then(|it| sizes.get(&(&metadata.namespace, &it.name))?.get(key)))
                .saturating_mul(status.replicas)
        };
        (row.cores, row.memory_mib) =
            (row.cores.saturating_add(size("cpu")), row.memory_mib.saturating_add(size("memory")));
        (row.machines, row.ready_machines) =
            (row.machines + status.replicas, row.ready_machines + status.ready_replicas);
        row.version = row.version.take().or(spec.version);
    }
    Ok(rows.into_iter().map(|((namespace, name), row)| Row { namespace, name, ..row }).collect())
}

pub async fn run(Args { all_namespaces, common }: Args) -> Result<()> {
    let session = Session::open(common.access).await?;
    let rows = working("listing", Box::pin(read(&session, all_namespaces))).await?;
    let shown = |text: &Option<String>, length| {
        text.as_ref().map_or("-".into(), |it| String::from_iter(it.chars().take(length)))
    };
    let cells = |it: &Row| {
        let (machines, memory) =
            (format!("{}/{}", it.ready_machines, it.machines), format!("{} GiB", it.memory_mib / 1024));
        let (expiry, backup) = (shown(&it.certificates_expire_at, 10), shown(&it.last_backup, 16));
        [
            it.namespace.clone(),
            it.name.clone(),
            shown(&it.version, 30),
            it.health.clone(),
            machines,
            it.cores.to_string(),
            memory,
            expiry,
            backup,
            shown(&it.upgrade, 30),
        ]
    };
    let header = [
        "NAMESPACE",
        "NAME",
        "VERSION",
        "HEALTH",
        "MACHINES",
        "CORES",
        "MEMORY",
        "CERTIFICATES",
        "LAST BACKUP",
        "UPGRADE",
    ];
    common.output.output.print(&rows, |all| table(header, all.iter().map(cells)))
}
