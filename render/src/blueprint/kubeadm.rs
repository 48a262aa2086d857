//! The kubeadm configuration of a blueprint's machines.

use capo_api::blueprint::pool::{LabelRoute, Pool, label_route};
use capo_api::machine::provider_id;
use capo_api::non_empty;
use serde_json::{Value, json};

use super::Renderer;
use super::node::Node;
use crate::text::without_empties;

fn argument(name: &str, value: impl ToString) -> Value {
    json!({"name": name, "value": value.to_string()})
}

/// The kubelet sets the provider id, so a Node finds its Machine before any cloud controller manager runs.
fn registration(pool: &Pool) -> Value {
    let labels = pool.labels.iter().flatten().filter(|(key, _)| label_route(key) == Some(LabelRoute::Kubelet));
    let labels: Vec<String> = labels.map(|(key, value)| format!("{key}={value}")).collect();
    let region = pool.machine.identity_ref.as_ref().and_then(|identity| non_empty(&identity.region));
    let mut arguments =
        vec![argument("cloud-provider", "external"), argument("provider-id", provider_id(region, "{{ instance_id }}"))];
    arguments.extend((!labels.is_empty()).then(|| argument("node-labels", labels.join(","))));
    json!({"name": "{{ local_hostname }}", "kubeletExtraArgs": arguments, "taints": pool.taints})
}

impl Renderer<'_> {
    fn config(&self, node: Node, mut fields: Value) -> Value {
        fields["files"] = node.files.into();
        fields["preKubeadmCommands"] = node.before.into();
        fields["postKubeadmCommands"] = node.after.into();
        if !self.spec.ntp_servers.is_empty() {
            fields["ntp"] = json!({"enabled": true, "servers": self.spec.ntp_servers});
        }
        without_empties(fields)
    }

    pub(super) fn worker_config(&self, pool: &Pool) -> Value {
        self.config(self.node(pool, false), json!({"joinConfiguration": {"nodeRegistration": registration(pool)}}))
    }

    pub(super) fn control_plane_config(&self) -> Value {
        let (spec, pool) = (self.spec, &self.spec.control_plane.pool);
        let mut arguments = vec![argument("cloud-provider", "external")];
        let mask = spec.network.as_ref().and_then(|network| network.node_mask_size).filter(|mask| *mask != 24);
        arguments.extend(mask.map(|mask| argument("node-cidr-mask-size-ipv4", mask)));
        let etcd = spec.external_etcd.as_ref().map(|etcd| {
            json!({
                "endpoints": etcd.endpoints,
                "caFile": "/etc/kubernetes/pki/etcd/ca.crt",
                "certFile": "/etc/kubernetes/pki/apiserver-etcd-client.crt",
                "keyFile": "/etc/kubernetes/pki/apiserver-etcd-client.key",
            })
        });
        // A mirror has CoreDNS one folder down, which kubeadm knows only of the Kubernetes project's own registry.
        let mirror = non_empty(&spec.image_repository).filter(|_| !self.facts.omits_dns_repository);
        let dns = mirror.map(|mirror| format!("{}/coredns", mirror.trim_end_matches('/')));
        let endpoint = json!({"localAPIEndpoint": {"bindPort": self.api_port()}});
        let fields = json!({
            "clusterConfiguration": {
                "apiServer": {"certSANs": spec.control_plane.certificate_sans},
                "controllerManager": {"extraArgs": arguments},
                "etcd": {"external": etcd},
                "dns": {"imageRepository": dns},
                "imageRepository": non_empty(&spec.image_repository),
            },
            "initConfiguration": {"nodeRegistration": registration(pool), "localAPIEndpoint": endpoint["localAPIEndpoint"]},
            "joinConfiguration": {"nodeRegistration": registration(pool), "controlPlane": endpoint},
        });
        let mut config = self.config(self.node(pool, true), fields);
        // Here an empty list says something: no taint, in place of kubeadm's.
        if let Some(taints) = &pool.taints {
            for part in ["initConfiguration", "joinConfiguration"] {
                config[part]["nodeRegistration"]["taints"] = json!(taints);
            }
        }
        config
    }
}
