//! metrics-server. It verifies each kubelet's certificate against the cluster's CA.

use capo_api::blueprint::BlueprintSpec;
use capo_api::{non_empty, version};
use serde_json::{Value, json};

use crate::workload::{self, KUBERNETES_REGISTRY, NAMESPACE, Rule};

/// Of the Deployment and of all that goes with it.
pub const NAME: &str = "capo-rs-metrics-server";
pub const API: &str = "v1beta1.metrics.k8s.io";
const RBAC: &str = "rbac.authorization.k8s.io";
const PORT: u16 = 10250;
const RULES: [Rule; 4] = [
    ("", "nodes/metrics", "get"),
    ("", "nodes pods", "get list watch"),
    ("authentication.k8s.io", "tokenreviews", "create"),
    ("authorization.k8s.io", "subjectaccessreviews", "create"),
];

/// None unless the blueprint asks for it. `running` is the version of the oldest control-plane machine.
pub fn objects(spec: &BlueprintSpec, running: &str) -> Vec<Value> {
    let Some(addon) = spec.metrics_server() else { return Vec::new() };
    let tag = if version::parse(running).is_some_and(|it| it.minor < 31) { "v0.7.2" } else { "v0.8.1" };
    let repository = non_empty(&spec.image_repository).unwrap_or(KUBERNETES_REGISTRY).trim_end_matches('/');
    let image =
        non_empty(&addon.image).map_or(format!("{repository}/metrics-server/metrics-server:{tag}"), String::from);
    let labels = json!({"app.kubernetes.io/name": NAME});
    let deployment =
        json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod(&image)}});
    let reads_settings = json!({
        "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": "extension-apiserver-authentication-reader"},
        "subjects": [{"kind": "ServiceAccount", "namespace": NAMESPACE, "name": NAME}],
    });
    let for_viewers = json!({
        "metadata": {"labels": {format!("{RBAC}/aggregate-to-view"): "true"}},
        "rules": [{"apiGroups": ["metrics.k8s.io"], "resources": ["nodes", "pods"], "verbs": ["get", "list", "watch"]}],
    });
    let api = json!({
        "group": "metrics.k8s.io",
        "version": "v1beta1",
        "service": {"namespace": NAMESPACE, "name": NAME},
        // Its own certificate is made anew at each start.
        "insecureSkipTLSVerify": true,
        "groupPriorityMinimum": 100,
        "versionPriority": 100,
    });
    let service = json!({"selector": labels, "ports": [{"port": 443, "targetPort": PORT}]});
    let own = |kind, fields| workload::object(kind, Some(NAMESPACE), NAME, fields);
    let mut objects = workload::account(NAME, &RULES);
    objects.extend([
        own("RoleBinding", reads_settings),
        workload::object("ClusterRole", None, &format!("{NAME}-view"), for_viewers),
        own("Deployment", json!({"spec": deployment})),
        own("Service", json!({"spec": service})),
        workload::object("APIService", None, API, json!({"spec": api})),
    ]);
    objects
}

fn pod(image: &str) -> Value {
    let probe = |path| json!({"httpGet": {"scheme": "HTTPS", "port": PORT, "path": path}, "periodSeconds": 10});
    let container = json!({
        "name": "metrics-server",
        "image": image,
        "args": [
            format!("--secure-port={PORT}"),
            "--cert-dir=/tmp",
            "--kubelet-preferred-address-types=InternalIP",
            "--kubelet-use-node-status-port",
            "--metric-resolution=15s",
        ],
        "readinessProbe": probe("/readyz"),
        "livenessProbe": probe("/livez"),
        "resources": {"requests": {"cpu": "50m", "memory": "128Mi"}},
        "securityContext": workload::confined(),
        "volumeMounts": [{"name": "certificate", "mountPath": "/tmp"}],
    });
    json!({
        "serviceAccountName": NAME,
        "priorityClassName": "system-cluster-critical",
        // While it runs nowhere, no namespace can be deleted, and there may be no worker.
        "tolerations": [{"key": "node-role.kubernetes.io/control-plane", "operator": "Exists", "effect": "NoSchedule"}],
        "containers": [container],
        "volumes": [{"name": "certificate", "emptyDir": {}}],
    })
}
