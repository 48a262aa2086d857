//! What a workload lets go of when its cluster is deleted. Its API is gone by then, so it is asked first.
//!
//! Only what may go is recorded, so whatever could not be learned is kept.

use std::collections::BTreeSet;
use std::time::Duration;

use capo_api::capi::{self, Cluster};
use capo_api::condition::Reason;
use capo_api::kind::Kind;
use capo_api::{OpenStackCluster, digest};
use capo_runtime::record::Field;
use capo_runtime::{NotReady, Reconcile, Record, Step, Timer};
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams};
use kube::{Api, Client};
use serde_json::Value;

use crate::shared::workload;

const KEEP_FLOATING_IP: &str = "loadbalancer.openstack.org/keep-floatingip";
/// More would not fit into the record.
const LIMIT: usize = 5000;
const PAGE: u32 = 500;
/// How long a control-plane machine waits for its cluster to ask.
const PATIENCE: Timer = Timer::new("workload not asked", Duration::from_secs(60));

pub struct Disposable {
    asked: Field,
    /// Digests of names and ids, with spaces between them.
    answer: Field,
}

impl Disposable {
    pub fn of(record: &Record) -> Self {
        Self { asked: record.field("disposable", "asked"), answer: record.field("disposable", "answer") }
    }

    pub fn was_asked(&self) -> bool {
        self.asked.get().is_some()
    }

    pub fn is_known(&self) -> bool {
        self.answer.get().is_some()
    }

    /// `name` is a volume's or a snapshot's id, or `<namespace>_<name>` for a Service's floating IP.
    pub fn has(&self, name: &str) -> bool {
        self.answer.get().is_some_and(|all| all.contains(&digest::of_text(name)))
    }

    /// A failure holds nothing up.
    pub async fn ask(&self, reconcile: &Reconcile, cluster: &str) -> Step {
        match read(reconcile, cluster).await {
            Ok(names) => {
                self.answer.set(&Vec::from_iter(names.iter().take(LIMIT).map(|it| digest::of_text(it))).join(" "))
            }
            Err(why) => tracing::info!("cannot ask the workload what it wants kept: {why}"),
        }
        self.asked.set("true");
        reconcile.save_record().await
    }
}

/// Whether the cluster's deletion would remove anything of its workload's.
pub fn has_cleanup(object: &OpenStackCluster) -> bool {
    let cleanup = object.spec.cleanup.clone().unwrap_or_default();
    cleanup.deletes_load_balancers() || cleanup.deletes_volumes()
}

/// For a control-plane machine that is about to go.
pub fn wait_until_asked(reconcile: &Reconcile, cluster: &Cluster, infrastructure: &OpenStackCluster) -> Step {
    let will_ask = cluster.metadata.deletion_timestamp.is_some()
        && has_cleanup(infrastructure)
        && !infrastructure.is_externally_managed()
        && !capi::is_paused(&infrastructure.metadata);
    let was_asked = Record::of(infrastructure).is_ok_and(|record| Disposable::of(&record).was_asked());
    if !will_ask || was_asked || PATIENCE.has_expired(reconcile, "") {
        return Ok(());
    }
    let message = "waiting for the OpenStackCluster to ask the workload what it wants kept";
    Err(NotReady::waiting_for(Duration::from_millis(500), Reason::Deleting, message))
}

async fn read(reconcile: &Reconcile, cluster: &str) -> Step<BTreeSet<String>> {
    let client = workload::client(reconcile, cluster).await?;
    let text = |value: &Value| value.as_str().map(String::from);
    let mut names = list(&client, ("", "Service"), |it| {
        let is_kept = capi::annotation(&it.metadata, KEEP_FLOATING_IP).is_some_and(|value| value != "false");
        let name = format!("{}_{}", it.metadata.namespace.as_ref()?, it.metadata.name.as_ref()?);
        (it.data["spec"]["type"] == "LoadBalancer" && !is_kept).then_some(name)
    })
    .await?;
    let volume = |it: &DynamicObject| {
        let spec = &it.data["spec"];
        text(&spec["csi"]["volumeHandle"]).filter(|_| spec["persistentVolumeReclaimPolicy"] == "Delete")
    };
    names.extend(list(&client, ("", "PersistentVolume"), volume).await?);
    let snapshot = |it: &DynamicObject| {
        text(&it.data["status"]["snapshotHandle"]).filter(|_| it.data["spec"]["deletionPolicy"] == "Delete")
    };
    names.extend(list(&client, ("snapshot.storage.k8s.io", "VolumeSnapshotContent"), snapshot).await?);
    Ok(names)
}

async fn list(
    client: &Client,
    (group, kind): (&str, &str),
    name: impl Fn(&DynamicObject) -> Option<String>,
) -> Step<BTreeSet<String>> {
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, "v1", kind));
    let api = Api::<DynamicObject>::all_with(client.clone(), &resource);
    let (mut names, mut params) = (BTreeSet::new(), ListParams::default().limit(PAGE));
    // The bound is for a server whose pages never end.
    for _ in 0..100 {
        let page = match api.list(&params).await {
            Err(kube::Error::Api(status)) if status.code == 404 && !group.is_empty() => break,
            page => page.map_err(|error| NotReady::kubernetes(format_args!("list {}", resource.plural), &error))?,
        };
        names.extend(page.items.iter().filter_map(&name));
        let Some(token) = page.metadata.continue_.filter(|it| !it.is_empty()) else { break };
        params = params.continue_token(&token);
    }
    Ok(names)
}
