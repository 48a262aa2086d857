//! The pieces that the add-ons' manifests share.

use serde_json::{Value, json};

use super::{FOLDER, NAMESPACE, Provider, Size, api_version, images};

/// An API group, resources and verbs. Both lists are apart by spaces.
pub type Rule = (&'static str, &'static str, &'static str);

pub fn object(kind: &str, namespace: Option<&str>, name: &str, mut fields: Value) -> Value {
    (fields["apiVersion"], fields["kind"]) = (api_version(kind).into(), kind.into());
    fields["metadata"]["name"] = name.into();
    if let Some(namespace) = namespace {
        fields["metadata"]["namespace"] = namespace.into();
    }
    fields
}

/// A ServiceAccount with a ClusterRole of its own.
pub fn account(name: &str, rules: &[Rule]) -> Vec<Value> {
    let words = |text: &'static str| text.split(' ').collect::<Vec<_>>();
    let rules: Value = rules
        .iter()
        .map(|(group, kinds, verbs)| json!({"apiGroups": [group], "resources": words(kinds), "verbs": words(verbs)}))
        .collect();
    let binding = json!({
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": name},
        "subjects": [{"kind": "ServiceAccount", "namespace": NAMESPACE, "name": name}],
    });
    vec![
        object("ServiceAccount", Some(NAMESPACE), name, json!({})),
        object("ClusterRole", None, name, json!({"rules": rules})),
        object("ClusterRoleBinding", None, name, binding),
    ]
}

pub fn container(provider: &Provider<'_>, size: &Size, name: &str, arguments: &[&str], mounts: &[Value]) -> Value {
    json!({
        "name": name,
        "image": images::image(provider.spec, name, size.minor_version),
        "args": arguments,
        "resources": {"requests": {"cpu": "10m", "memory": "32Mi"}},
        "volumeMounts": mounts,
    })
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
