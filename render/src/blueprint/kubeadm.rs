//! The kubeadm configuration of a blueprint's machines.

use std::collections::BTreeMap;

use capo_api::blueprint::CONTROL_PLANE;
use capo_api::blueprint::pool::{LabelRoute, Pool, label_route};
use capo_api::machine::provider_id;
use capo_api::non_empty;
use serde_json::{Value, json};

use super::api_server::ApiServer;
use super::node::Node;
use super::{Renderer, kubelet};
use crate::encryption::Keys;
use crate::text::without_empties;

fn argument(name: &str, value: impl ToString) -> Value {
    json!({"name": name, "value": value.to_string()})
}

fn listed(flags: &BTreeMap<String, String>) -> Vec<Value> {
    flags.iter().map(|(name, value)| argument(name, value)).collect()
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

    pub(super) fn worker_config(&self, name: &str, pool: &Pool) -> Value {
        let mut node = Node::default();
        let join =
            json!({"nodeRegistration": registration(pool), "patches": kubelet::configure(&mut node, self.spec, pool)});
        self.config(self.node(node, name, pool), json!({"joinConfiguration": join}))
    }

    fn api_server(&self, node: &mut Node) -> ApiServer {
        let (mut server, wanted) = (ApiServer::default(), &self.spec.control_plane);
        wanted.oidc.iter().for_each(|oidc| server.add_oidc(node, oidc, &self.spec.version));
        wanted.audit.iter().for_each(|audit| server.add_audit(node, audit));
        let first = wanted.encryption.as_ref().map(|_| Keys::new(&[1]));
        self.facts.keys.clone().or(first).iter().for_each(|keys| server.add_encryption(node, self.name, keys));
        server
    }

    pub(super) fn control_plane_config(&self) -> Value {
        let (spec, pool) = (self.spec, &self.spec.control_plane.pool);
        let mut arguments = vec![argument("cloud-provider", "external")];
        let mask = spec.network.as_ref().and_then(|network| network.node_mask_size).filter(|mask| *mask != 24);
        arguments.extend(mask.map(|mask| argument("node-cidr-mask-size-ipv4", mask)));
        let mut node = Node::default();
        let (server, patches) = (self.api_server(&mut node), kubelet::configure(&mut node, spec, pool));
        let extra = spec.control_plane.extra_args.clone().unwrap_or_default();
        let gates: Vec<String> =
            spec.control_plane.feature_gates.iter().map(|(name, on)| format!("{name}={on}")).collect();
        let gates = (!gates.is_empty()).then(|| argument("feature-gates", gates.join(",")));
        let all = |own: Vec<Value>, given| [own, Vec::from_iter(gates.clone()), listed(given)].concat();
        let own = server.flags.iter().map(|(name, value)| argument(name, value)).collect();
        let endpoints = spec.etcd_endpoints(&self.facts.etcd_addresses);
        if let Some(endpoints) = endpoints.as_ref().filter(|_| spec.etcd.is_some()) {
            node.require(
                "wait-for-etcd",
                include_str!("scripts/wait-for-etcd.sh"),
                &format!("'{}'", endpoints.join("' '")),
            );
        }
        let etcd = endpoints.map(|endpoints| {
            json!({
                "endpoints": endpoints,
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
                "apiServer": {
                    "certSANs": spec.control_plane.certificate_sans,
                    "extraArgs": all(own, &extra.api_server),
                    "extraVolumes": server.volumes(),
                },
                "controllerManager": {"extraArgs": all(arguments, &extra.controller_manager)},
                "scheduler": {"extraArgs": all(Vec::new(), &extra.scheduler)},
                "etcd": {"external": etcd, "local": {"extraArgs": listed(&extra.etcd)}},
                "dns": {"imageRepository": dns},
                "imageRepository": non_empty(&spec.image_repository),
            },
            "initConfiguration": {"nodeRegistration": registration(pool), "localAPIEndpoint": endpoint["localAPIEndpoint"], "patches": patches},
            "joinConfiguration": {"nodeRegistration": registration(pool), "controlPlane": endpoint, "patches": patches},
        });
        let mut config = self.config(self.node(node, CONTROL_PLANE, pool), fields);
        for part in ["initConfiguration", "joinConfiguration"] {
            // Here an empty list says something: no taint, in place of kubeadm's.
            if let Some(taints) = &pool.taints {
                config[part]["nodeRegistration"]["taints"] = json!(taints);
            }
            // kubeadm would want every member to answer, and one may be between two servers.
            if spec.etcd.is_some() {
                config[part]["nodeRegistration"]["ignorePreflightErrors"] = json!(["ExternalEtcdVersion"]);
            }
        }
        config
    }
}
