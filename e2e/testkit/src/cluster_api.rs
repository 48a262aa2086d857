//! Plays Cluster API and the garbage collector, as far as an infrastructure provider can tell.
//!
//! A control plane or a MachineDeployment only reports its replicas as ready. It makes Machines only in a
//! namespace with the label [`machines::MAKES_MACHINES`].

use serde_json::{Value, json};

use crate::api_server::{ApiServer, Key};
use crate::json::{items, text};
use crate::machines;

const CLUSTER_NAME: &str = "cluster.x-k8s.io/cluster-name";

/// Acts until there is nothing more to do.
pub fn play(api: &mut ApiServer, is_boot_stalled: bool) {
    loop {
        let version = api.version;
        api.all("Cluster").iter().for_each(|it| cluster(api, it, is_boot_stalled));
        for machine in api.all("Machine") {
            own_infrastructure(api, &machine, text(&machine["spec"]["clusterName"]), true);
        }
        for deployment in api.all("MachineDeployment") {
            // Its webhook keeps the size when an apply leaves that out.
            if deployment["spec"]["replicas"].is_null() {
                let size = deployment["status"]["desiredReplicas"].as_u64().unwrap_or(0);
                api.patch(&Key::of(&deployment), json!({"spec": {"replicas": size}}));
                continue;
            }
            let played = machines::play(api, &deployment, is_boot_stalled);
            let mut status = played.clone().unwrap_or_else(|| replicas(&deployment));
            if is_boot_stalled && played.is_none() {
                let ready = deployment["status"]["readyReplicas"].as_u64().unwrap_or(0);
                status["readyReplicas"] = status["replicas"].as_u64().min(Some(ready)).into();
            }
            status["observedGeneration"] = deployment["metadata"]["generation"].clone();
            api.patch(&Key::of(&deployment), json!({"status": status}));
        }
        orphan_dependents(api);
        collect_garbage(api);
        if api.version == version {
            return;
        }
    }
}

fn is_going(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

fn referenced(object: &Value, field: &str) -> Key {
    let reference = &object["spec"][field];
    Key::new(text(&reference["kind"]), text(&object["metadata"]["namespace"]), text(&reference["name"]))
}

fn replicas(pool: &Value) -> Value {
    let count = pool["spec"]["replicas"].as_u64().unwrap_or(0);
    json!({"desiredReplicas": count, "replicas": count, "readyReplicas": count, "upToDateReplicas": count})
}

fn own(api: &mut ApiServer, key: &Key, owner: &Value, cluster: &str) {
    let meta = &owner["metadata"];
    let reference =
        json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": meta["name"], "uid": meta["uid"]});
    api.patch(key, json!({"metadata": {"labels": {CLUSTER_NAME: cluster}, "ownerReferences": [reference]}}));
}

/// A Cluster or a Machine outlasts its infrastructure, which it deletes once it `may_go`.
fn own_infrastructure(api: &mut ApiServer, owner: &Value, cluster: &str, may_go: bool) {
    let infrastructure = referenced(owner, "infrastructureRef");
    own(api, &infrastructure, owner, cluster);
    if is_going(owner) && may_go {
        api.delete(&infrastructure);
    }
    let is_done = is_going(owner) && may_go && !api.objects.contains_key(&infrastructure);
    let finalizers = Vec::from_iter((!is_done).then_some("cluster.x-k8s.io"));
    api.patch(&Key::of(owner), json!({"metadata": {"finalizers": finalizers, "labels": {CLUSTER_NAME: cluster}}}));
}

fn cluster(api: &mut ApiServer, cluster: &Value, is_boot_stalled: bool) {
    let (key, control_plane) = (Key::of(cluster), referenced(cluster, "controlPlaneRef"));
    let mut parts: Vec<_> = ["Machine", "MachineDeployment"].iter().flat_map(|kind| api.all(kind)).collect();
    parts.retain(|it| it["metadata"]["namespace"] == *key.1 && it["spec"]["clusterName"] == *key.2);
    parts.extend(api.objects.get(&control_plane).cloned());
    parts.iter().filter(|_| is_going(cluster)).for_each(|part| api.delete(&Key::of(part)));
    own_infrastructure(api, cluster, &key.2, parts.is_empty());

    let infrastructure = api.objects.get(&referenced(cluster, "infrastructureRef"));
    if infrastructure.is_some_and(|it| it["status"]["initialization"]["provisioned"] == true) {
        // A pool that makes no Machines stands for some that have joined.
        let is_joined = |it: &Value| match it["kind"] == "Machine" {
            true => it["status"]["nodeRef"].is_object(),
            false => !machines::are_made(api, &key.1),
        };
        let has_node = parts.iter().any(|it| is_joined(it));
        let initialization =
            json!({"infrastructureProvisioned": true, "controlPlaneInitialized": has_node || !is_boot_stalled});
        let mut conditions = vec![json!({"type": "Available", "status": "True"})];
        // Those that a test has set stay.
        conditions
            .extend(items(&cluster["status"]["conditions"]).iter().filter(|it| it["type"] != "Available").cloned());
        let mut status = json!({"initialization": initialization, "conditions": conditions});
        if let Some(it) = api.objects.get(&control_plane).cloned() {
            status["controlPlane"] = machines::play(api, &it, is_boot_stalled).unwrap_or_else(|| replicas(&it));
        }
        api.patch(&key, json!({"status": status}));
    }
}

fn orphan_dependents(api: &mut ApiServer) {
    let without = |list: &Value, is_dropped: &dyn Fn(&Value) -> bool| {
        Value::from_iter(items(list).iter().filter(|it| !is_dropped(it)).cloned())
    };
    let is_orphaning = |it: &Value| is_going(it) && items(&it["metadata"]["finalizers"]).contains(&"orphan".into());
    let Some(owner) = api.objects.values().find(|it| is_orphaning(it)).cloned() else { return };
    let is_owner = |it: &Value| it["kind"] == owner["kind"] && it["name"] == owner["metadata"]["name"];
    for (key, object) in api.objects.clone() {
        let owners = &object["metadata"]["ownerReferences"];
        if items(owners).iter().any(is_owner) {
            api.patch(&key, json!({"metadata": {"ownerReferences": without(owners, &is_owner)}}));
        }
    }
    let finalizers = without(&owner["metadata"]["finalizers"], &|it| it == "orphan");
    api.patch(&Key::of(&owner), json!({"metadata": {"finalizers": finalizers}}));
}

fn collect_garbage(api: &mut ApiServer) {
    let exists = |owner: &Value| {
        api.objects.values().any(|it| it["kind"] == owner["kind"] && it["metadata"]["name"] == owner["name"])
    };
    let is_orphan = |owners: &[Value]| !owners.is_empty() && !owners.iter().any(exists);
    let orphans = api.objects.iter().filter(|(_, it)| is_orphan(items(&it["metadata"]["ownerReferences"])));
    orphans.map(|(key, _)| key.clone()).collect::<Vec<_>>().iter().for_each(|key| api.delete(key));
}
