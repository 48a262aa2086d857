//! The objects of the control plane and of the worker groups.

use std::collections::BTreeMap;

use capo_api::blueprint::pool::{self, LabelRoute, RolloutKind, Share, Workers, label_route};
use capo_api::blueprint::{BlueprintSpec, CONTROL_PLANE, GROUP_LABEL};
use capo_api::capi::{CLUSTER_NAME_LABEL, CONTROL_PLANE_LABEL, DEPLOYMENT_LABEL};
use capo_api::machine::MachineSpec;
use capo_api::reference::ImageReference;
use capo_api::syntax::is_label_value;
use capo_api::{admission, digest, non_empty, version};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Pool, Renderer, api_server, reference};
use crate::text::without_empties;

pub const AUTOSCALER_MIN: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
pub const AUTOSCALER_MAX: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";

/// How long before its certificates expire a control-plane machine is replaced.
pub const RENEWAL_DAYS: i64 = 30;

const SKIP_PREFLIGHT: &str = "machineset.cluster.x-k8s.io/skip-preflight-checks";

/// The labels that Cluster API passes from a Machine to its Node.
fn machine_labels(pool: &pool::Pool) -> BTreeMap<&str, &str> {
    let labels = pool.labels.iter().flatten().filter(|(key, _)| label_route(key) == Some(LabelRoute::Machine));
    labels.map(|(key, value)| (key.as_str(), value.as_str())).collect()
}

fn deletion(pool: &pool::Pool) -> Value {
    json!({
        "nodeDrainTimeoutSeconds": pool.drain_timeout_seconds,
        "nodeVolumeDetachTimeoutSeconds": pool.volume_detach_timeout_seconds,
    })
}

/// What the autoscaler needs to know of a Node before there is one.
fn autoscaler_annotations(
    spec: &BlueprintSpec,
    pool: &pool::Pool,
    zone: Option<&str>,
    (min, max): (i32, i32),
) -> Value {
    let has_csi = spec.infrastructure.cloud_provider().is_some_and(|it| it.csi.is_some());
    let keys =
        ["topology.kubernetes.io/zone"].into_iter().chain(has_csi.then_some("topology.cinder.csi.openstack.org/zone"));
    let zones = keys.filter_map(|key| Some(format!("{key}={}", zone.filter(|it| is_label_value(it))?)));
    let list = |items: Vec<String>| (!items.is_empty()).then(|| items.join(","));
    let labels = pool.labels.iter().flatten().map(|(key, value)| format!("{key}={value}"));
    let taints = pool
        .taints
        .iter()
        .flatten()
        .map(|it| format!("{}={}:{:?}", it.key, non_empty(&it.value).unwrap_or_default(), it.effect));
    json!({
        AUTOSCALER_MIN: min.to_string(),
        AUTOSCALER_MAX: max.to_string(),
        "capacity.cluster-autoscaler.kubernetes.io/labels": list(labels.chain(zones).collect()),
        "capacity.cluster-autoscaler.kubernetes.io/maxPods": spec.kubelet_of(pool).max_pods.map(|it| it.to_string()),
        "capacity.cluster-autoscaler.kubernetes.io/taints": list(taints.collect()),
    })
}

impl Renderer<'_> {
    /// Named by a digest of what its machines cannot take on in place, so that any such change makes a new one.
    fn template(
        &mut self,
        kind: &str,
        pool: &str,
        contents: Value,
        meaning: impl FnOnce(&Value) -> Result<Value, String>,
    ) -> Value {
        let prefix = format!("{}-{pool}", self.name);
        let mut template = self.object(kind, &prefix, Some(pool), json!({"template": {"spec": contents}}));
        let meaning = meaning(&template["spec"]["template"]["spec"]);
        let meaning =
            meaning.inspect_err(|cause| self.patcher.found.add("spec.patches", format!("the patched {kind} {cause}")));
        template["metadata"]["name"] = format!("{prefix}-{}", &digest::of(&meaning.unwrap_or_default())[..8]).into();
        template
    }

    fn machine_template(&mut self, name: &str, path: &str, pool: &pool::Pool, version: &str) -> Value {
        let mut spec = self.spec.machine_spec(name, pool);
        if let Some(channel) = self.channel.filter(|_| spec.image == ImageReference::default()) {
            let architecture = pool.architecture.unwrap_or_default();
            match version::parse(version).and_then(|version| channel.image(&version, architecture)) {
                Some(image) => spec.options.image = image.clone(),
                None => self.patcher.found.add(
                    format!("{path}.machine.image"),
                    format!("the channel has none for {version} on {}", architecture.name()),
                ),
            }
        }
        let meaning = |spec: &Value| {
            let spec = MachineSpec::deserialize(spec).map_err(|error| format!("cannot be read: {error}"))?;
            Ok(admission::fixed_machine_meaning(&spec))
        };
        self.template("OpenStackMachineTemplate", name, json!(spec), meaning)
    }

    /// `limit` is how many may be unhealthy before none is replaced.
    fn health_check(&mut self, pool: &str, selector: Value, limit: Value) -> Option<Value> {
        let options = self.spec.health_check.as_ref();
        let timeout = options.and_then(|it| it.unhealthy_timeout_seconds).unwrap_or(300);
        // A new machine would have no CNI either. A Node that stops reporting is Unknown, and is still replaced.
        let states = if self.facts.without_cni.contains(pool) { &["Unknown"][..] } else { &["False", "Unknown"] };
        let unhealthy =
            states.iter().map(|status| json!({"type": "Ready", "status": status, "timeoutSeconds": timeout}));
        let checks = json!({
            "nodeStartupTimeoutSeconds": options.and_then(|it| it.node_startup_timeout_seconds).unwrap_or(600),
            "unhealthyNodeConditions": Value::from_iter(unhealthy),
        });
        let mut remediation = json!({"triggerIf": {"unhealthyLessThanOrEqualTo": limit}});
        if let Some(it) = self.repair() {
            remediation["templateRef"] =
                json!({"apiVersion": it["apiVersion"], "kind": it["kind"], "name": it["metadata"]["name"]});
        }
        let fields = json!({"clusterName": self.name, "selector": {"matchLabels": selector}, "checks": checks, "remediation": remediation});
        options
            .is_none_or(|it| it.enabled)
            .then(|| self.object("MachineHealthCheck", &format!("{}-{pool}", self.name), Some(pool), fields))
    }

    pub(super) fn control_plane(&mut self) -> Pool {
        let (spec, path) = (self.spec, "spec.controlPlane".to_owned());
        let pool = &spec.control_plane.pool;
        let machine = self.machine_template(CONTROL_PLANE, &path, pool, &spec.version);
        let strategy = |surge| json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": surge}});
        let mut fields = without_empties(json!({
            "version": spec.version,
            "replicas": spec.control_plane_replicas(),
            "machineTemplate": {
                "metadata": {"labels": machine_labels(pool)},
                "spec": {
                    "infrastructureRef": reference("OpenStackMachineTemplate", machine["metadata"]["name"].clone()),
                    "deletion": deletion(pool),
                },
            },
            "rollout": {
                "strategy": spec.control_plane.max_surge.map(strategy),
                "after": pool.rollout_after,
                "before": {"certificatesExpiryDays": RENEWAL_DAYS},
            },
        }));
        fields["kubeadmConfigSpec"] = self.control_plane_config();
        let (name, needed) = (format!("{}-{CONTROL_PLANE}", self.name), api_server::settings(&fields));
        let owner = self.object("KubeadmControlPlane", &name, Some(CONTROL_PLANE), fields);
        for lost in needed.difference(&api_server::settings(&owner["spec"])) {
            self.patcher.found.add("spec.patches", format_args!("the patched KubeadmControlPlane has lost {lost}"));
        }
        Pool {
            owners: vec![owner],
            templates: vec![machine],
            health_check: self.health_check(CONTROL_PLANE, json!({CONTROL_PLANE_LABEL: ""}), "100%".into()),
            name: CONTROL_PLANE.into(),
            path,
        }
    }

    pub(super) fn workers(&mut self, index: usize, group: &Workers) -> Pool {
        let (name, path) = (&group.name, format!("spec.workers[{index}]"));
        let machine = self.machine_template(name, &path, &group.pool, self.spec.version_of(group));
        let config = self
            .template("KubeadmConfigTemplate", name, self.worker_config(name, &group.pool), |spec| Ok(spec.clone()));
        // Two fifths of a small group round down to none.
        let size = group.autoscaling.as_ref().map(|bounds| bounds.min).or(group.pool.replicas).unwrap_or(1);
        let limit = if size < 3 { json!(1) } else { json!("40%") };
        Pool {
            owners: group
                .shares(self.name)
                .iter()
                .map(|share| self.deployment(group, share, &machine, &config))
                .collect(),
            templates: vec![machine, config],
            health_check: self.health_check(name, json!({GROUP_LABEL: name}), limit),
            name: name.clone(),
            path,
        }
    }

    fn deployment(&mut self, group: &Workers, share: &Share<'_>, machine: &Value, config: &Value) -> Value {
        let mut labels = machine_labels(&group.pool);
        let selector = BTreeMap::from([(CLUSTER_NAME_LABEL, self.name), (DEPLOYMENT_LABEL, &share.name)]);
        labels.extend(selector.clone());
        labels.insert(GROUP_LABEL, &group.name);
        let strategy = group.rollout.as_ref().map(|it| {
            json!({"type": it.kind.unwrap_or(RolloutKind::RollingUpdate), "rollingUpdate": {"maxSurge": it.max_surge, "maxUnavailable": it.max_unavailable}})
        });
        let fields = json!({
            "clusterName": self.name,
            "replicas": share.replicas,
            "selector": {"matchLabels": selector},
            "rollout": {"strategy": strategy, "after": group.pool.rollout_after},
            "template": {
                "metadata": {"labels": labels},
                "spec": {
                    "clusterName": self.name,
                    "version": self.spec.version_of(group),
                    "failureDomain": share.zone,
                    "deletion": deletion(&group.pool),
                    "bootstrap": {"configRef": reference("KubeadmConfigTemplate", config["metadata"]["name"].clone())},
                    "infrastructureRef": reference("OpenStackMachineTemplate", machine["metadata"]["name"].clone()),
                },
            },
        });
        let mut deployment = self.bare("MachineDeployment", &share.name, fields);
        deployment["metadata"]["labels"][GROUP_LABEL] = group.name.as_str().into();
        deployment["metadata"]["annotations"] =
            share.bounds.map(|bounds| autoscaler_annotations(self.spec, &group.pool, share.zone, bounds)).into();
        // Cluster API would otherwise neither grow nor mend a group that is a minor version behind.
        if group.version.is_some() {
            deployment["metadata"]["annotations"][SKIP_PREFLIGHT] = "KubeadmVersionSkew".into();
        }
        self.patcher.apply(without_empties(deployment), Some(&group.name))
    }
}
