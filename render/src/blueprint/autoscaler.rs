//! The cluster autoscaler. It runs in the management cluster, so the workload holds no credential for that.

use capo_api::blueprint::addons::Autoscaler;
use capo_api::{non_empty, version};
use serde_json::{Value, json};

use super::Renderer;
use crate::text::without_empties;
use crate::workload::KUBERNETES_REGISTRY;

/// The patch release for each minor version. The first ones of those before 1.34 cannot read Cluster API's v1beta2.
const PATCHES: [(u64, u64); 7] = [(30, 7), (31, 5), (32, 7), (33, 6), (34, 5), (35, 2), (36, 1)];

pub fn autoscaler_name(blueprint: &str) -> String {
    format!("{blueprint}-autoscaler")
}

/// From the Kubernetes project's own registry, unless `repository` is given.
pub fn autoscaler_image(repository: Option<&str>, kubernetes: &str) -> String {
    let minor = version::parse(kubernetes).map_or(0, |it| it.minor).max(PATCHES[0].0);
    let patch = PATCHES.iter().find(|(it, _)| *it == minor).map_or(0, |(_, patch)| *patch);
    let repository = repository.unwrap_or(KUBERNETES_REGISTRY).trim_end_matches('/');
    format!("{repository}/autoscaling/cluster-autoscaler:v1.{minor}.{patch}")
}

impl Renderer<'_> {
    pub(super) fn autoscaler(&self) -> Vec<Value> {
        let Some(wanted) = self.spec.autoscaler() else { return Vec::new() };
        let (name, labels) = (
            autoscaler_name(self.name),
            json!({"app.kubernetes.io/name": "cluster-autoscaler", "app.kubernetes.io/instance": self.name}),
        );
        let object = |kind, fields: Value| {
            let mut object = self.bare(kind, &name, Value::Null);
            json_patch::merge(&mut object, &fields);
            without_empties(object)
        };
        let binding = json!({
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": name},
            "subjects": [{"kind": "ServiceAccount", "name": name}],
        });
        let spec = json!({
            "replicas": 1,
            "strategy": {"type": "Recreate"},
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": self.autoscaler_pod(wanted, &name)},
        });
        vec![
            object("ServiceAccount", json!({})),
            object("Role", json!({"rules": self.autoscaler_rules()})),
            object("RoleBinding", binding),
            object("Deployment", json!({"spec": spec})),
        ]
    }

    /// It may change only this cluster's objects. RBAC cannot narrow its lists to less than the namespace.
    fn autoscaler_rules(&self) -> Vec<Value> {
        let scaled = self.spec.workers.iter().filter(|group| group.autoscaling.is_some());
        let deployments: Vec<String> = scaled.flat_map(|group| group.shares(self.name)).map(|it| it.name).collect();
        let (group, watched) =
            ([capo_api::capi::GROUP], ["machinedeployments", "machinesets", "machines", "machinepools"]);
        let mut rules = vec![
            json!({"apiGroups": group, "resources": watched, "verbs": ["list", "watch"]}),
            json!({"apiGroups": [capo_api::GROUP], "resources": ["openstackmachinetemplates"], "verbs": ["list", "watch"]}),
        ];
        for (resource, names, verbs) in [
            ("machinedeployments/scale", &deployments, &["get", "patch", "update"][..]),
            ("machines", &self.facts.scaled_machines, &["get", "update"]),
        ] {
            // With no names a rule is for all.
            let rule = json!({"apiGroups": group, "resources": [resource], "resourceNames": names, "verbs": verbs});
            rules.extend((!names.is_empty()).then_some(rule));
        }
        rules
    }

    fn autoscaler_pod(&self, wanted: &Autoscaler, name: &str) -> Value {
        let threshold = |percent| format!("--scale-down-utilization-threshold={}", f64::from(percent) / 100.0);
        let arguments = [
            Some("--cloud-provider=clusterapi".into()),
            Some("--kubeconfig=/etc/kubernetes/value".into()),
            // With no --cloud-config, this makes it use the Pod's own account for Cluster API.
            Some("--clusterapi-cloud-config-authoritative".into()),
            Some(format!("--node-group-auto-discovery=clusterapi:namespace=$(NAMESPACE),clusterName={}", self.name)),
            Some("--balance-similar-node-groups".into()),
            Some(format!("--expander={}", json!(wanted.expander).as_str().unwrap_or("least-waste"))),
            wanted.scale_down_unneeded_seconds.map(|seconds| format!("--scale-down-unneeded-time={seconds}s")),
            wanted.scale_down_utilization_percent.map(threshold),
        ];
        let running = self.facts.running_version.as_ref().unwrap_or(&self.spec.version);
        let default = autoscaler_image(non_empty(&self.spec.image_repository), running);
        let container = json!({
            "name": "cluster-autoscaler",
            "image": non_empty(&wanted.image).unwrap_or(&default),
            "command": ["/cluster-autoscaler"],
            "args": Value::from_iter(arguments.into_iter().flatten()),
            "env": [{"name": "NAMESPACE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}}],
            "livenessProbe": {"httpGet": {"path": "/health-check", "port": 8085}},
            "resources": {"requests": {"cpu": "50m", "memory": "128Mi"}},
            "securityContext": crate::workload::confined(),
            "volumeMounts": [{"name": "kubeconfig", "mountPath": "/etc/kubernetes", "readOnly": true}],
        });
        json!({
            "serviceAccountName": name,
            "containers": [container],
            "volumes": [{"name": "kubeconfig", "secret": {"secretName": format!("{}-kubeconfig", self.name)}}],
        })
    }
}
