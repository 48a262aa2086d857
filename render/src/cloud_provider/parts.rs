//! The pieces that the cloud controller manager and the CSI driver share.

use serde_json::{Value, json};

use super::{FOLDER, Provider, Size, images};
use crate::workload::{NAMESPACE, object};

pub fn container(provider: &Provider<'_>, size: &Size, name: &str, arguments: &[&str], mounts: &[Value]) -> Value {
    json!({
        "name": name,
        "image": images::image(provider.spec, name, size.minor_version),
        "args": arguments,
        "resources": {"requests": {"cpu": "10m", "memory": "32Mi"}},
        "volumeMounts": mounts,
    })
}

/// Makes a container in the cluster reach OpenStack through the proxy, if there is one.
pub fn with_proxy(provider: &Provider<'_>, mut container: Value) -> Value {
    let from_secret =
        |(name, _)| json!({"name": name, "valueFrom": {"secretKeyRef": {"name": super::SECRET, "key": name}}});
    let mut variables: Vec<Value> = provider.proxies().map(from_secret).collect();
    if let Some(proxy) = provider.spec.proxy.as_ref().filter(|_| !variables.is_empty()) {
        let given = proxy.no_proxy.iter().map(|entry| format!(",{}", entry.replace('$', "$$")));
        let direct =
            format!("localhost,127.0.0.1,169.254.169.254,$(KUBERNETES_SERVICE_HOST){}", given.collect::<String>());
        variables.push(json!({"name": "NO_PROXY", "value": direct}));
        container["env"] = variables.into();
    }
    container
}

pub fn config_mount() -> Value {
    json!({"name": "config", "mountPath": FOLDER, "readOnly": true})
}

pub fn config_argument() -> String {
    format!("--cloud-config={FOLDER}/cloud.conf")
}

/// The selector and the template of a Deployment or a DaemonSet.
pub fn pods(provider: &Provider<'_>, name: &str, pod: Value) -> Value {
    let labels = json!({"app.kubernetes.io/name": name});
    json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels, "annotations": provider.checksum()}, "spec": pod}})
}

/// One Pod, or two on different nodes if the control plane has several machines.
pub fn deployment(provider: &Provider<'_>, size: &Size, name: &str, mut pod: Value) -> Value {
    let term = json!({"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app.kubernetes.io/name": name}}});
    pod["affinity"] = json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}});
    let mut spec = pods(provider, name, pod);
    spec["replicas"] = size.control_plane_machines.clamp(1, 2).into();
    // With one node for it, a new Pod finds no place until the old one has gone.
    spec["strategy"] = json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}});
    object("Deployment", Some(NAMESPACE), name, json!({"spec": spec}))
}
