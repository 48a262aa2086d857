//! The blueprint that comes closest to a cluster's objects, and what it lacks of them. No I/O.

use anyhow::{Result, ensure};
use base64::prelude::*;
use capo_api::blueprint::CONTROL_PLANE;
use capo_api::blueprint::pool::{LabelRoute, label_route};
use capo_api::capi::{CLUSTER_NAME_LABEL, DEPLOYMENT_LABEL};
use capo_api::cluster::ClusterSpec;
use capo_render::blueprint::{AUTOSCALER_MAX, AUTOSCALER_MIN};
use capo_render::text::without_empties;
use serde::Deserialize;
use serde_json::{Value, json};

/// A KubeadmControlPlane or a MachineDeployment, with what its templates say.
pub struct Pool {
    pub owner: Value,
    pub machine: Value,
    /// A KubeadmConfig's spec.
    pub config: Value,
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A blueprint's text does not pass through cloud-init's templates.
fn is_literal(text: &str) -> bool {
    !text.contains("{{") && !text.contains("{%")
}

fn file(given: &Value) -> Option<Value> {
    let content = match (given["content"].as_str(), given["encoding"].as_str()) {
        (Some(plain), None) if is_literal(plain) => Some(plain.to_owned()),
        (Some(encoded), Some("base64")) => Some(String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?),
        (None, Some("base64")) => None,
        _ => return None,
    };
    let fields = json!({"path": given["path"], "owner": given["owner"], "permissions": given["permissions"]});
    let mut fields = Some(fields).filter(|_| given["append"] != true)?;
    (fields["content"], fields["base64FromSecret"]) = (content.into(), given["contentFrom"]["secret"].clone());
    Some(fields)
}

/// As one script, since the lines shared a shell.
fn script(commands: &Value) -> Option<Vec<String>> {
    let all = Vec::from_iter(items(commands).map(text)).join("\n");
    (!all.is_empty() && is_literal(&all)).then(|| vec![all])
}

fn arguments(list: &Value) -> Value {
    items(list).filter(|it| it["name"] != "cloud-provider").map(|it| (text(&it["name"]), it["value"].clone())).collect()
}

impl Pool {
    fn fields(&self, template: &Value) -> Value {
        let (config, spec) = (&self.config, &self.owner["spec"]);
        let registration = &config["joinConfiguration"]["nodeRegistration"];
        let listed = arguments(&registration["kubeletExtraArgs"]);
        let of_kubelet =
            text(&listed["node-labels"]).split(',').filter_map(|it| it.split_once('=')).filter(|it| is_literal(it.1));
        let of_machine =
            template["metadata"]["labels"].as_object().into_iter().flatten().map(|(key, value)| (&**key, text(value)));
        let of_machine = of_machine.filter(|it| label_route(it.0) == Some(LabelRoute::Machine));
        let mut fields = without_empties(json!({
            "replicas": spec["replicas"],
            "labels": Value::from_iter(of_kubelet.chain(of_machine)),
            "drainTimeoutSeconds": template["spec"]["deletion"]["nodeDrainTimeoutSeconds"],
            "volumeDetachTimeoutSeconds": template["spec"]["deletion"]["nodeVolumeDetachTimeoutSeconds"],
            "files": Value::from_iter(items(&config["files"]).filter_map(file)),
            "preKubeadmCommands": script(&config["preKubeadmCommands"]),
            "postKubeadmCommands": script(&config["postKubeadmCommands"]),
        }));
        (fields["machine"], fields["taints"]) = (self.machine.clone(), registration["taints"].clone());
        fields
    }

    /// The fields of its kubeadm configuration that `generated` has in no form.
    pub fn lost(&self, generated: &Value) -> Vec<String> {
        fn below(path: &str, running: &Value, generated: &Value) -> Vec<String> {
            // YAML drops the quotes that CAPO's templates put around the id.
            let plain = |value: &Value| value.to_string().replace('\'', "");
            match running {
                Value::Object(fields) => {
                    fields.iter().flat_map(|(key, it)| below(&format!("{path}.{key}"), it, &generated[key])).collect()
                }
                Value::Array(all) => {
                    let absent = all
                        .iter()
                        .enumerate()
                        .filter(|(_, it)| items(generated).all(|other| plain(other) != plain(it)));
                    absent
                        .map(|(index, it)| {
                            format!("{path}[{}]", it["name"].as_str().map_or(index.to_string(), String::from))
                        })
                        .collect()
                }
                _ => Vec::from_iter(
                    (running != generated && running != "IfNotPresent" && running != "cloud-config")
                        .then(|| path.into()),
                ),
            }
        }
        let mut rest = self.config.clone();
        let files = items(&self.config["files"])
            .filter(|it| file(it).is_none())
            .map(|it| format!(".files[{}]", text(&it["path"])));
        rest["files"] = json!([]);
        for key in ["preKubeadmCommands", "postKubeadmCommands"]
            .into_iter()
            .filter(|key| items(&self.config[key]).all(|it| is_literal(text(it))))
        {
            rest[key] = json!([]);
        }
        files.chain(below("", &rest, generated)).map(|path| path[1..].into()).collect()
    }
}

/// The infrastructure as it is, with the patch that takes out what a blueprint would add.
fn infrastructure(running: &Value) -> Result<(Value, Option<Value>)> {
    let (typed, mut spec) = (ClusterSpec::deserialize(running)?, running.clone());
    if typed.has_endpoint_port() || typed.wants_floating_ip() {
        spec["controlPlaneEndpoint"] = Value::Null;
    }
    if typed.load_balancer().is_none() && !typed.has_virtual_ip() {
        spec["apiServer"]["managedLoadBalancer"]["enabled"] = false.into();
    }
    // The cluster has its own.
    if spec["cloudProvider"].is_null() {
        spec["cloudProvider"] = json!({"enabled": false});
    }
    let lacks_groups = typed.managed_security_groups.is_none() && typed.has_port_security();
    Ok((
        spec,
        lacks_groups.then(
            || json!({"kind": "OpenStackCluster", "json": [{"op": "remove", "path": "/spec/managedSecurityGroups"}]}),
        ),
    ))
}

pub fn spec(cluster: &Value, running: &Value, control_plane: &Pool, groups: &[Pool]) -> Result<Value> {
    let (name, (infrastructure, patch)) = (text(&cluster["metadata"]["name"]), infrastructure(&running["spec"])?);
    let (settings, version) = (&control_plane.config["clusterConfiguration"], &control_plane.owner["spec"]["version"]);
    let mut own = control_plane.fields(&control_plane.owner["spec"]["machineTemplate"]);
    let flags = |part: &Value| arguments(&part["extraArgs"]);
    let extra = json!({
        "apiServer": flags(&settings["apiServer"]),
        "controllerManager": flags(&settings["controllerManager"]),
        "scheduler": flags(&settings["scheduler"]),
        "etcd": flags(&settings["etcd"]["local"]),
    });
    own["extraArgs"] = Some(without_empties(extra)).filter(|it| *it != json!({})).into();
    own["certificateSANs"] = settings["apiServer"]["certSANs"].clone();
    own["maxSurge"] = Some(&control_plane.owner["spec"]["rollout"]["strategy"]["rollingUpdate"]["maxSurge"])
        .filter(|it| **it == 0)
        .cloned()
        .into();

    let (mut patches, mut workers) = (Vec::from_iter(patch), Vec::new());
    for group in groups {
        let (meta, spec) = (&group.owner["metadata"], &group.owner["spec"]);
        let short = text(&meta["name"]).strip_prefix(&format!("{name}-")).filter(|it| *it != CONTROL_PLANE);
        ensure!(
            short.is_some(),
            "MachineDeployment {} cannot be adopted, since its name does not start with {name}-",
            text(&meta["name"])
        );
        let (mut fields, strategy) = (group.fields(&spec["template"]), &spec["rollout"]["strategy"]);
        fields["name"] = short.into();
        fields["version"] = Some(&spec["template"]["spec"]["version"]).filter(|it| *it != version).cloned().into();
        let rollout = json!({"type": strategy["type"], "maxSurge": strategy["rollingUpdate"]["maxSurge"], "maxUnavailable": strategy["rollingUpdate"]["maxUnavailable"]});
        fields["rollout"] = Some(rollout)
            .filter(|it| {
                strategy.is_object() && *it != json!({"type": "RollingUpdate", "maxSurge": 1, "maxUnavailable": 0})
            })
            .into();
        if let [Ok(min), Ok(max)] =
            [AUTOSCALER_MIN, AUTOSCALER_MAX].map(|key| text(&meta["annotations"][key]).parse::<i32>())
        {
            (fields["autoscaling"], fields["replicas"]) = (json!({"min": min, "max": max}), Value::Null);
        }
        // `zones` would rename it, and its selector cannot change.
        let labels = spec["selector"]["matchLabels"].as_object().into_iter().flatten();
        let labels = Value::from_iter(
            labels
                .filter(|it| ![CLUSTER_NAME_LABEL, DEPLOYMENT_LABEL].contains(&&**it.0))
                .map(|(key, it)| (key, it.clone())),
        );
        let template = json!({"metadata": {"labels": labels}, "spec": {"failureDomain": spec["template"]["spec"]["failureDomain"]}});
        let merge = without_empties(json!({"spec": {"selector": {"matchLabels": labels}, "template": template}}));
        patches
            .extend((merge != json!({})).then(|| json!({"kind": "MachineDeployment", "pool": short, "merge": merge})));
        workers.push(fields);
    }
    let network = &cluster["spec"]["clusterNetwork"];
    let mut spec = without_empties(json!({
        "version": version,
        // It has its own plugin, and the rules for it.
        "network": {"pods": network["pods"]["cidrBlocks"], "services": network["services"]["cidrBlocks"], "serviceDomain": network["serviceDomain"], "cni": "None"},
        "externalEtcd": {"endpoints": settings["etcd"]["external"]["endpoints"]},
        "imageRepository": settings["imageRepository"],
        "ntpServers": control_plane.config["ntp"]["servers"],
        "serverGroups": false,
        "healthCheck": {"enabled": false},
        "patches": patches,
    }));
    (spec["infrastructure"], spec["controlPlane"], spec["workers"]) = (infrastructure, own, workers.into());
    Ok(crate::manifests::without_nulls(spec))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_carried_over_is_named() {
        let flag = |name, value| json!({"name": name, "value": value});
        let config = json!({
            "users": [{"name": "ops"}],
            "files": [{"path": "/a", "content": "plain"}, {"path": "/b", "content": "{{ ds.meta_data.name }}"}],
            "preKubeadmCommands": ["cd /tmp", "ls"],
            "joinConfiguration": {"nodeRegistration": {"kubeletExtraArgs": [flag("provider-id", "a/'id'"), flag("v", "4")]}},
        });
        let pool = Pool { owner: Value::Null, machine: Value::Null, config };
        let generated =
            json!({"joinConfiguration": {"nodeRegistration": {"kubeletExtraArgs": [flag("provider-id", "a/id")]}}});
        let mut lost = pool.lost(&generated);
        lost.sort();
        assert_eq!(lost, ["files[/b]", "joinConfiguration.nodeRegistration.kubeletExtraArgs[v]", "users[ops]"]);
        assert_eq!(pool.fields(&Value::Null)["preKubeadmCommands"], json!(["cd /tmp\nls"]));
    }
}
