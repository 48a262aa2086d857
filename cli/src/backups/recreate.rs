//! Creates a cluster's objects in a new management cluster, as `clusterctl move` would: owners first, and paused.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use capo_api::annotation::OWNER_ID;
use capo_runtime::generated::Key;
use capo_runtime::{NotReady, objects};
use k8s_openapi::api::core::v1::Namespace;
use kube::api::{ObjectMeta, Patch};
use kube::{Api, Client};
use serde_json::{Value, json};

use crate::applied;
use crate::output::{confirm, progress};
use crate::session::Session;

fn owners(object: &Value) -> &[Value] {
    object["metadata"]["ownerReferences"].as_array().map_or(&[], Vec::as_slice)
}

/// It can be run again after a failure: what exists is left as it is.
pub async fn run(session: &Session, cluster: &str, mut all: Vec<Value>, yes: bool) -> Result<()> {
    let client = session.kubernetes()?;
    let find = |kind: &str| {
        all.iter().find(|it| it["kind"] == kind).cloned().with_context(|| format!("the backup has no {kind}"))
    };
    let (blueprint, own) = (find("OpenStackBlueprint")?, find("Cluster")?);
    let (name, namespace) = (Key::of(&blueprint).name, blueprint["metadata"]["namespace"].as_str().unwrap_or_default());
    ensure!(name == cluster, "these are the backups of {name}, not of {cluster}");
    // The marks on its resources hold that name.
    ensure!(
        session.access.namespace.as_deref().is_none_or(|it| it == namespace),
        "{name} can only come back in namespace {namespace}"
    );
    let owner_id = |it: &Value| it["metadata"]["annotations"][OWNER_ID].clone();
    let existing = applied::api(client, namespace, &blueprint)?.get_opt(&name).await;
    let existing =
        existing.map_err(|error| NotReady::kubernetes("look for the blueprint; is capo-rs installed", &error))?;
    ensure!(
        existing.is_none_or(|it| owner_id(&json!(it)) == owner_id(&blueprint)),
        "namespace {namespace} has another blueprint called {name}"
    );
    let warning = format!(
        "This management cluster takes {namespace}/{name} over. The old one must be gone, or the two would fight."
    );
    confirm(yes, &warning, "restore", "nothing was restored")?;

    let metadata = ObjectMeta { name: Some(namespace.into()), ..ObjectMeta::default() };
    let namespaces = Api::<Namespace>::all(client.clone());
    if objects::get(&namespaces, namespace).await?.is_none() {
        objects::create(&namespaces, &Namespace { metadata, ..Namespace::default() }).await?;
    }
    // Without their Cluster, the others would not know that they are paused.
    all.sort_by_key(|it| !["OpenStackBlueprint", "Cluster"].iter().any(|kind| it["kind"] == *kind));
    let (count, mut uids) = (all.len(), BTreeMap::new());
    while !all.is_empty() {
        let is_pending = |owner: &Value| all.iter().any(|it| it["metadata"]["uid"] == owner["uid"]);
        let next = all.iter().position(|it| !owners(it).iter().any(is_pending)).unwrap_or(0);
        let object = all.remove(next);
        progress(&format!("creating {} of {count} objects", count - all.len()));
        let uid = create(client, namespace, &object, &uids).await?;
        uids.insert(object["metadata"]["uid"].to_string(), uid);
    }
    progress("");
    let resume = Patch::Merge(json!({"spec": {"paused": own["spec"]["paused"]}}));
    let resumed = applied::api(client, namespace, &own)?.patch(&name, &objects::patch_params(), &resume).await;
    resumed.map_err(|error| NotReady::kubernetes("resume the Cluster", &error))?;
    eprintln!("Restored {count} objects. `capo-rs status {name} -n {namespace} --watch` shows the cluster.");
    Ok(())
}

/// Returns its UID. `uids` has the new one for each old one.
async fn create(
    client: &Client,
    namespace: &str,
    saved: &Value,
    uids: &BTreeMap<String, Option<String>>,
) -> Result<Option<String>> {
    let (api, Key { kind, name, .. }, meta) =
        (applied::api(client, namespace, saved)?, Key::of(saved), &saved["metadata"]);
    let fail = |error| NotReady::kubernetes(format_args!("create {kind} {name}"), &error);
    if let Some(existing) = api.get_opt(&name).await.map_err(fail)? {
        return Ok(existing.metadata.uid);
    }
    let renewed = |owner: &Value| {
        let mut owner = owner.clone();
        owner["uid"] = json!(uids.get(&owner["uid"].to_string())?);
        Some(owner)
    };
    let mut object = saved.clone();
    object["metadata"] = json!({
        "name": name,
        "labels": meta["labels"],
        "annotations": meta["annotations"],
        "finalizers": meta["finalizers"],
        "ownerReferences": Value::from_iter(owners(saved).iter().filter_map(renewed)),
    });
    object.as_object_mut().and_then(|fields| fields.remove("status"));
    if kind == "Cluster" {
        object["spec"]["paused"] = true.into();
    }
    let created = api.create(&Default::default(), &serde_json::from_value(object)?).await.map_err(fail)?;
    // A create makes every field ours, and a server-side apply could then remove none.
    if meta["managedFields"].is_array() {
        let managers = Patch::Merge(json!({"metadata": {"managedFields": meta["managedFields"]}}));
        api.patch(&name, &objects::patch_params(), &managers).await.map_err(fail)?;
    }
    Ok(created.metadata.uid)
}
