//! The Pods in which capo-rs works on etcd, from the control plane's machines.

use capo_api::blueprint::BlueprintSpec;
use capo_api::non_empty;
use serde_json::{Value, json};

use crate::text::without_empties;
use crate::workload::{self, NAMESPACE};

/// Of the Deployment that adds and removes the members of a managed etcd.
pub const MEMBERS: &str = "capo-rs-etcd";

/// The paths of etcd's CA, of a client's certificate and of that one's key.
pub fn etcd_files(spec: &BlueprintSpec) -> [String; 3] {
    let client = if spec.has_stacked_etcd() { "etcd/healthcheck-client" } else { "apiserver-etcd-client" };
    ["etcd/ca.crt", &format!("{client}.crt"), &format!("{client}.key")].map(|it| format!("/etc/kubernetes/pki/{it}"))
}

pub(crate) fn proxy(spec: &BlueprintSpec) -> Vec<(&'static str, String)> {
    let Some(proxy) = &spec.proxy else { return Vec::new() };
    let given = [("HTTP_PROXY", non_empty(&proxy.http)), ("HTTPS_PROXY", non_empty(&proxy.https))];
    let given = given.into_iter().filter_map(|(name, url)| Some((name, url?.to_owned())));
    given.chain([("NO_PROXY", proxy.no_proxy.join(","))]).collect()
}

/// A Pod's template.
pub(crate) fn template(spec: &BlueprintSpec, name: &str, image: &str, arguments: &[&str]) -> Value {
    let files = || etcd_files(spec).into_iter().enumerate().map(|(index, path)| (format!("etcd-{index}"), path));
    // etcd's keys are root's.
    let mut security = workload::confined();
    (security["runAsNonRoot"], security["runAsUser"]) = (false.into(), 0.into());
    let container = json!({
        "name": "agent",
        "image": image,
        "args": Value::from_iter(["agent"].iter().chain(arguments).copied()),
        "resources": {"requests": {"cpu": "10m", "memory": "32Mi"}},
        "securityContext": security,
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "volumeMounts": Value::from_iter(files().map(|(name, path)| json!({"name": name, "mountPath": path, "readOnly": true}))),
    });
    let usual = [
        "node-role.kubernetes.io/control-plane",
        "node.kubernetes.io/not-ready",
        "node.cloudprovider.kubernetes.io/uninitialized",
    ];
    let taints = spec.control_plane.pool.taints.iter().flatten().map(|taint| taint.key.as_str()).chain(usual);
    let lost = json!({"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 30});
    let pod = json!({
        // It needs neither the CNI plugin nor the cluster's DNS.
        "hostNetwork": true,
        "dnsPolicy": "Default",
        "automountServiceAccountToken": false,
        "priorityClassName": "system-cluster-critical",
        "nodeSelector": {"node-role.kubernetes.io/control-plane": ""},
        "terminationGracePeriodSeconds": 1,
        "tolerations": Value::from_iter(taints.map(|key| json!({"key": key, "operator": "Exists"})).chain([lost])),
        "containers": [container],
        "volumes": Value::from_iter(files().map(|(name, path)| json!({"name": name, "hostPath": {"path": path, "type": "File"}}))),
    });
    json!({"metadata": {"labels": {"app.kubernetes.io/name": name}}, "spec": pod})
}

/// `settings` hold no secret. As an argument they start a new Pod whenever they change.
pub fn members(spec: &BlueprintSpec, image: &str, settings: &Value) -> Value {
    let template = template(spec, MEMBERS, image, &["members", &settings.to_string()]);
    let fields = json!({"revisionHistoryLimit": 0, "selector": {"matchLabels": template["metadata"]["labels"]}, "template": template});
    workload::object("Deployment", Some(NAMESPACE), MEMBERS, without_empties(json!({"spec": fields})))
}
