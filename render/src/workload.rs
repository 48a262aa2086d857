//! The pieces that all manifests for a workload cluster share.

use serde_json::{Value, json};

pub const NAMESPACE: &str = "kube-system";
pub const KUBERNETES_REGISTRY: &str = "registry.k8s.io";

/// Of a kind that is generated for an add-on.
pub fn api_version(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "Secret" | "ConfigMap" | "Service" | "ServiceAccount" => "v1",
        "CronJob" => "batch/v1",
        "APIService" => "apiregistration.k8s.io/v1",
        "Deployment" | "DaemonSet" => "apps/v1",
        "ClusterRole" | "ClusterRoleBinding" | "RoleBinding" => "rbac.authorization.k8s.io/v1",
        "CSIDriver" | "StorageClass" => "storage.k8s.io/v1",
        _ => return None,
    })
}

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

/// The security context of a container that needs nothing of its node.
pub fn confined() -> Value {
    json!({
        "runAsNonRoot": true,
        "runAsUser": 1001,
        "readOnlyRootFilesystem": true,
        "allowPrivilegeEscalation": false,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    })
}
