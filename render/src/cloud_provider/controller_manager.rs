//! The cloud controller manager, in the workload cluster or beside its hosted control plane.

use serde_json::{Value, json};

use super::{Provider, SECRET, Size, images, parts};
use crate::workload::{self, Rule};

const NAME: &str = "openstack-cloud-controller-manager";
const READ: &str = "get list watch";
const RULES: [Rule; 9] = [
    ("", "nodes persistentvolumes", "get list watch create update patch delete"),
    ("", "nodes/status services/status", "patch"),
    ("", "services", "get list watch patch update"),
    ("", "events", "create patch update"),
    ("", "serviceaccounts", "get create"),
    ("", "serviceaccounts/token", "create"),
    ("", "endpoints", "get list watch create update"),
    ("", "configmaps secrets", READ),
    ("coordination.k8s.io", "leases", "get create update"),
];

fn container(provider: &Provider<'_>, size: &Size, more: &[&str], mounts: &[Value]) -> Value {
    let (name, config) = (format!("--cluster-name={}", provider.unique_name), parts::config_argument());
    let arguments = [
        &name,
        &config,
        "--cloud-provider=openstack",
        "--use-service-account-credentials=false",
        "--configure-cloud-routes=false",
        "--bind-address=127.0.0.1",
    ];
    let mut container = parts::container(
        provider,
        size,
        NAME,
        &[&arguments, more].concat(),
        &[&[parts::config_mount()], mounts].concat(),
    );
    container["command"] = json!([format!("/bin/{NAME}")]);
    container["resources"]["requests"] = json!({"cpu": "100m", "memory": "64Mi"});
    container["securityContext"] = json!({"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}});
    container
}

pub fn default_image(size: &Size) -> String {
    images::image(&Default::default(), NAME, size.minor_version)
}

fn unprivileged() -> Value {
    json!({"runAsNonRoot": true, "runAsUser": 1001, "seccompProfile": {"type": "RuntimeDefault"}})
}

pub fn in_cluster(provider: &Provider<'_>, size: &Size) -> Vec<Value> {
    let pod = json!({
        "serviceAccountName": NAME,
        "priorityClassName": "system-cluster-critical",
        // It is what lets nodes take Pods at all, so it can count on neither the CNI nor the cluster's DNS.
        "hostNetwork": true,
        "dnsPolicy": "Default",
        "nodeSelector": {"node-role.kubernetes.io/control-plane": ""},
        // The control plane may have any taint of its user's. The first match counts, so it still leaves a lost node.
        "tolerations": [
            {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300},
            {"operator": "Exists"},
        ],
        "securityContext": unprivileged(),
        "containers": [parts::with_proxy(provider, container(provider, size, &[], &[]))],
        "volumes": [{"name": "config", "secret": {"secretName": SECRET}}],
    });
    let mut objects = workload::account(NAME, &RULES);
    objects.push(parts::deployment(provider, size, NAME, pod));
    objects
}

pub fn hosted(provider: &Provider<'_>, size: &Size) -> Vec<Value> {
    let name = provider.name;
    let kubeconfigs = ["kubeconfig", "authentication-kubeconfig", "authorization-kubeconfig"]
        .map(|flag| format!("--{flag}=/etc/kubernetes/value"));
    let mount = json!({"name": "kubeconfig", "mountPath": "/etc/kubernetes", "readOnly": true});
    let sources = json!([{"configMap": {"name": name}}, {"secret": {"name": name, "items": [{"key": "clouds.yaml", "path": "clouds.yaml"}]}}]);
    let pod = json!({
        "serviceAccountName": name,
        "automountServiceAccountToken": false,
        "securityContext": unprivileged(),
        "containers": [container(provider, size, &kubeconfigs.each_ref().map(String::as_str), &[mount])],
        "volumes": [
            {"name": "config", "projected": {"sources": sources}},
            {"name": "kubeconfig", "secret": {"secretName": format!("{}-kubeconfig", provider.cluster)}},
        ],
    });
    let mut spec = parts::pods(provider, NAME, pod);
    for labels in ["/selector/matchLabels", "/template/metadata/labels"] {
        spec.pointer_mut(labels)
            .into_iter()
            .for_each(|labels| labels["app.kubernetes.io/instance"] = provider.cluster.into());
    }
    (spec["replicas"], spec["strategy"]) = (1.into(), json!({"type": "Recreate"}));
    vec![
        workload::object("ServiceAccount", None, name, json!({"automountServiceAccountToken": false})),
        workload::object("Deployment", None, name, json!({"spec": spec})),
    ]
}
