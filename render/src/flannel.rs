//! Flannel, with VXLAN between all nodes, since Neutron's port security drops a packet from a Pod's own address.
//!
//! It takes its MTU from the node's interface, which has the Neutron network's.

use capo_api::blueprint::addons::CniAddon;
use capo_api::{digest, non_empty};
use serde_json::{Value, json};

use crate::text::without_empties;
use crate::workload::{self, NAMESPACE, Rule};

/// Of the DaemonSet and of all that goes with it.
pub const NAME: &str = "capo-rs-flannel";
const REPOSITORY: &str = "ghcr.io/flannel-io";
const DAEMON: &str = "flannel:v0.28.9";
const PLUGIN: &str = "flannel-cni-plugin:v1.9.1-flannel3";
/// Where flanneld looks for `net-conf.json`.
const CONFIG: &str = "/etc/kube-flannel";
/// On the node's loopback, and away from the ports that Pods on the host's network tend to take.
const HEALTH_PORT: u16 = 10267;
const RULES: [Rule; 3] = [("", "pods", "get"), ("", "nodes", "get list watch"), ("", "nodes/status", "patch")];

/// `pods` has a range for each address family.
pub fn objects(addon: &CniAddon, pods: &[String]) -> Vec<Value> {
    let (files, labels) = (files(pods), json!({"app.kubernetes.io/name": NAME}));
    let spec = json!({
        "selector": {"matchLabels": labels},
        "updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": "10%"}},
        "template": {
            "metadata": {"labels": labels, "annotations": {"capo-rs.cluster.x-k8s.io/checksum": digest::of(&files)}},
            "spec": pod(non_empty(&addon.image_repository).unwrap_or(REPOSITORY).trim_end_matches('/')),
        },
    });
    let mut objects = workload::account(NAME, &RULES);
    objects.push(workload::object("ConfigMap", Some(NAMESPACE), NAME, json!({"data": files})));
    objects.push(workload::object("DaemonSet", Some(NAMESPACE), NAME, json!({"spec": spec})));
    objects
}

fn files(pods: &[String]) -> Value {
    let range = |is_ipv6| pods.iter().find(|range| range.contains(':') == is_ipv6);
    let network = json!({
        "EnableIPv4": range(false).is_some(),
        "Network": range(false),
        "EnableIPv6": range(true).is_some(),
        "IPv6Network": range(true),
        "Backend": {"Type": "vxlan", "Port": 8472},
    });
    let plugins = json!([
        {"type": "flannel", "delegate": {"isDefaultGateway": true, "hairpinMode": true}},
        {"type": "portmap", "capabilities": {"portMappings": true}},
    ]);
    json!({
        "net-conf.json": without_empties(network).to_string(),
        "cni-conf.json": json!({"cniVersion": "0.3.1", "name": "cbr0", "plugins": plugins}).to_string(),
    })
}

fn pod(repository: &str) -> Value {
    let (daemon, plugin) = (format!("{repository}/{DAEMON}"), format!("{repository}/{PLUGIN}"));
    let host_paths = [
        ("plugins", "/opt/cni/bin", "DirectoryOrCreate"),
        ("networks", "/etc/cni/net.d", "DirectoryOrCreate"),
        ("run", "/run/flannel", "DirectoryOrCreate"),
        ("iptables-lock", "/run/xtables.lock", "FileOrCreate"),
    ];
    let [plugins, networks, run, lock] = host_paths.map(|(name, path, _)| json!({"name": name, "mountPath": path}));
    let config = json!({"name": "config", "mountPath": CONFIG, "readOnly": true});
    let volumes = host_paths.map(|(name, path, kind)| json!({"name": name, "hostPath": {"path": path, "type": kind}}));
    let field = |name, path| json!({"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}});
    let probe = |path| json!({"host": "127.0.0.1", "port": HEALTH_PORT, "path": path});
    let flanneld = json!({
        "name": "flanneld",
        "image": daemon,
        "command": ["/opt/bin/flanneld"],
        "args": ["--kube-subnet-mgr", "--ip-masq", "--healthz-ip=127.0.0.1", format!("--healthz-port={HEALTH_PORT}")],
        "env": [field("POD_NAME", "metadata.name"), field("POD_NAMESPACE", "metadata.namespace")],
        "readinessProbe": {"httpGet": probe("/readyz"), "periodSeconds": 5},
        "resources": {"requests": {"cpu": "50m", "memory": "48Mi"}},
        "securityContext": {"capabilities": {"add": ["NET_ADMIN", "NET_RAW"]}},
        "volumeMounts": [config, run, lock],
    });
    json!({
        "serviceAccountName": NAME,
        "priorityClassName": "system-node-critical",
        "hostNetwork": true,
        "nodeSelector": {"kubernetes.io/os": "linux"},
        // No node can run Pods without it, whatever its taints.
        "tolerations": [{"operator": "Exists"}],
        "initContainers": [
            {
                "name": "plugin",
                "image": plugin,
                "command": ["cp", "-f", "/flannel", "/opt/cni/bin/flannel"],
                "volumeMounts": [plugins],
            },
            {
                "name": "network",
                "image": daemon,
                "command": ["/opt/bin/install-conf", format!("{CONFIG}/cni-conf.json"), "/etc/cni/net.d/10-flannel.conflist"],
                "volumeMounts": [config, networks],
            },
        ],
        "containers": [flanneld],
        "volumes": ([&volumes[..], &[json!({"name": "config", "configMap": {"name": NAME}})]].concat()),
    })
}
