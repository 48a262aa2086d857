//! Plays a control plane or a MachineDeployment that makes Machines: one at a time, and the new before the old goes.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use serde_json::{Value, json};

use crate::api_server::{ApiServer, Key};
use crate::json::{text, with};

/// The label of a namespace in which that happens. Its machines boot with the Secret `bootstrap`.
pub const MAKES_MACHINES: &str = "makes-machines";

pub fn are_made(api: &ApiServer, namespace: &str) -> bool {
    let namespace = api.objects.get(&Key::new("Namespace", "", namespace));
    namespace.is_some_and(|it| it["metadata"]["labels"].get(MAKES_MACHINES).is_some())
}

/// What a pool's Machines are made from.
fn template(pool: &Value) -> Value {
    let spec = &pool["spec"];
    let own = spec.get("template").map_or(&spec["machineTemplate"]["spec"], |template| &template["spec"]);
    let version = spec.get("version").unwrap_or(&own["version"]);
    json!([
        version,
        own["infrastructureRef"]["name"],
        own["failureDomain"],
        spec["kubeadmConfigSpec"],
        own["bootstrap"]
    ])
}

fn digest(pool: &Value) -> String {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(template(pool).to_string()).to_string()
}

/// Returns the pool's status, unless it makes no Machines.
pub fn play(api: &mut ApiServer, pool: &Value, is_boot_stalled: bool) -> Option<Value> {
    let (key, digest) = (Key::of(pool), digest(pool));
    if !are_made(api, &key.1) {
        return None;
    }
    let owner = json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "name": pool["spec"]["clusterName"], "uid": ""});
    if owner["name"].is_string() {
        let source = Key::new("OpenStackMachineTemplate", &key.1, text(&template(pool)[1]));
        api.patch(&source, json!({"metadata": {"ownerReferences": [owner]}}));
    }
    let mut all = api.all("Machine");
    all.retain(|it| it["metadata"]["labels"]["pool"] == *key.2);
    for machine in &all {
        let own = Key::of(machine);
        let server = api.objects.get(&Key::new("OpenStackMachine", &own.1, &own.2));
        if !is_boot_stalled && server.is_some_and(|it| it["status"]["initialization"]["provisioned"] == true) {
            api.patch(&own, json!({"status": {"nodeRef": {"name": own.2}}}));
        }
        let skip = "cluster.x-k8s.io/skip-remediation";
        let value = &pool["spec"]["machineTemplate"]["metadata"]["annotations"][skip];
        api.patch(&own, json!({"metadata": {"annotations": {skip: value}}}));
    }
    let is_current = |it: &Arc<Value>| it["metadata"]["labels"]["digest"] == *digest;
    let has_joined = |it: &Arc<Value>| it["status"]["nodeRef"].is_object();
    let count = |holds: &dyn Fn(&Arc<Value>) -> bool| all.iter().filter(|it| holds(it)).count();
    let size = pool["spec"]["replicas"].as_u64().unwrap_or(0) as usize;
    if count(&|it| it["metadata"]["deletionTimestamp"].is_string()) == 0 {
        if all.len() <= size && count(&is_current) < size {
            create(api, pool);
        } else if all.len() > size && (size == 0 || count(&|it| is_current(it) && !has_joined(it)) == 0) {
            api.delete(&Key::of(all.iter().min_by_key(|it| (is_current(it), has_joined(it)))?));
        }
    }
    Some(
        json!({"desiredReplicas": size, "replicas": all.len(), "readyReplicas": count(&has_joined), "upToDateReplicas": count(&is_current)}),
    )
}

fn create(api: &mut ApiServer, pool: &Value) {
    let (Key(_, namespace, owner), made_from) = (Key::of(pool), template(pool));
    let Some(source) = api.objects.get(&Key::new("OpenStackMachineTemplate", &namespace, text(&made_from[1]))).cloned()
    else {
        return;
    };
    let (name, cluster) =
        (format!("{owner}-{}", api.version), &pool["metadata"]["labels"]["cluster.x-k8s.io/cluster-name"]);
    let control_plane = json!({"cluster.x-k8s.io/control-plane": "", "cluster.x-k8s.io/cluster-name": cluster});
    let labels = pool["spec"].get("template").map_or(control_plane, |it| it["metadata"]["labels"].clone());
    let labels = with(labels, json!({"pool": owner, "digest": digest(pool)}));
    let mut put = |version: &str, kind: &str, metadata: Value, spec: &Value| {
        let metadata = with(json!({"name": name, "namespace": namespace, "labels": labels}), metadata);
        let object = json!({"apiVersion": format!("{version}cluster.x-k8s.io/v1beta2"), "kind": kind, "metadata": metadata, "spec": spec});
        api.put(&Key::of(&object), object);
    };
    let spec = json!({
        "clusterName": cluster,
        "version": made_from[0],
        "failureDomain": made_from[2],
        "bootstrap": {"dataSecretName": "bootstrap", "configRef": {"name": name}},
        "infrastructureRef": {"kind": "OpenStackMachine", "name": name},
    });
    put("", "Machine", json!({}), &spec);
    put("bootstrap.", "KubeadmConfig", json!({"ownerReferences": [{"kind": "Machine", "name": name}]}), &made_from[3]);
    let origin = json!({"annotations": {"cluster.x-k8s.io/cloned-from-name": made_from[1]}});
    put("infrastructure.", "OpenStackMachine", origin, &source["spec"]["template"]["spec"]);
}
