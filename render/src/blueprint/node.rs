//! The files and commands of a blueprint's machines.
//!
//! Cloud-init runs user data through Jinja and then YAML, so free text travels only in base64.

use base64::prelude::*;
use capo_api::blueprint::node::{File, Mirror, SecretKey};
use capo_api::blueprint::pool::Pool;
use capo_api::blueprint::{BlueprintSpec, CONTAINERD_DISK, CONTROL_PLANE};
use capo_api::proxy::Proxy;
use capo_api::{non_empty, pem, version};
use serde_json::{Value, json};

use super::Renderer;
use crate::registry_login;
use crate::text::{systemd, toml};

const KUBE_VIP_IMAGE: &str = "ghcr.io/kube-vip/kube-vip:v0.8.9";
const KUBE_VIP_PATH: &str = "/etc/kubernetes/manifests/kube-vip.yaml";
pub const KUBE_VIP_HOSTS: &str = "/etc/kube-vip.hosts";

/// These kubelets leave `hostAliases` out until the node has an address, which only the cloud provider gives it:
/// https://github.com/kubernetes/kubernetes/issues/126460
pub fn needs_hosts_file(spec: &BlueprintSpec) -> bool {
    spec.infrastructure.has_virtual_ip()
        && version::parse(&spec.version).is_some_and(|it| (29..=31).contains(&it.minor))
}

#[derive(Default)]
pub struct Node {
    pub files: Vec<Value>,
    pub before: Vec<String>,
    pub after: Vec<String>,
}

impl Node {
    /// A later file takes the place of an earlier one, because Cluster API refuses two with one path.
    fn add(&mut self, file: Value) {
        self.files.retain(|other| other["path"] != file["path"]);
        self.files.push(file);
    }

    /// From a Secret that holds it in base64.
    pub fn copy(&mut self, path: &str, secret: &str, key: &str) {
        let source = SecretKey { name: secret.into(), key: key.into() };
        self.add_users(&File { path: path.into(), base64_from_secret: Some(source), ..File::default() });
    }

    /// A failure keeps kubeadm from running, or the machine would join without what was asked for.
    pub fn require(&mut self, name: &str, script: &str, argument: &str) {
        let path = format!("/etc/capo-rs/{name}.sh");
        self.write(&path, "0700", script);
        self.before.push(format!("{} || exit 1", format!("/bin/sh {path} {argument}").trim_end()));
    }

    fn mount(&mut self, disk: &str) {
        self.before.extend((disk == CONTAINERD_DISK).then(|| "systemctl stop containerd".into()));
        self.require("mount", include_str!("scripts/mount.sh"), disk);
    }

    fn trust(&mut self, authorities: &[String]) {
        for (index, text) in authorities.iter().enumerate() {
            let path = format!("/etc/capo-rs/trusted/capo-rs-{index}.crt");
            self.write(&path, "0644", &pem::certificates(text).unwrap_or_default());
        }
        self.require("trust", include_str!("scripts/trust.sh"), "");
    }

    pub fn write(&mut self, path: &str, permissions: &str, text: &str) {
        self.add_users(&File {
            path: path.into(),
            content: Some(text.into()),
            permissions: Some(permissions.into()),
            ..File::default()
        });
    }

    fn add_users(&mut self, file: &File) {
        let secret = file.base64_from_secret.as_ref();
        self.add(json!({
            "path": file.path,
            "owner": non_empty(&file.owner),
            "permissions": non_empty(&file.permissions).unwrap_or(if secret.is_some() { "0600" } else { "0644" }),
            "encoding": "base64",
            "content": non_empty(&file.content).map(|text| BASE64_STANDARD.encode(text)),
            "contentFrom": {"secret": secret},
        }));
    }

    /// The commands that run `scripts`.
    fn scripts<'a>(&mut self, stage: &str, scripts: impl Iterator<Item = &'a String>) -> Vec<String> {
        let run = |(index, script): (usize, &String)| {
            let path = format!("/etc/capo-rs/{stage}-kubeadm-{index}.sh");
            self.write(&path, "0700", &format!("{script}\n"));
            format!("/bin/sh {path}")
        };
        scripts.enumerate().map(run).collect()
    }

    fn mirror(&mut self, mirror: &Mirror) {
        let (folder, endpoint) =
            (format!("/etc/containerd/certs.d/{}", mirror.registry), mirror.endpoint.trim_end_matches('/'));
        let mut text = format!("[host.{}]\ncapabilities = [\"pull\", \"resolve\"]\n", toml(endpoint));
        if let Some(pem) = non_empty(&mirror.ca) {
            self.write(&format!("{folder}/ca.pem"), "0644", pem);
            text += &format!("ca = {}\n", toml(&format!("{folder}/ca.pem")));
        }
        text.extend((mirror.insecure_skip_verify == Some(true)).then_some("skip_verify = true\n"));
        text.extend((endpoint.matches('/').count() > 2).then_some("override_path = true\n"));
        self.write(&format!("{folder}/hosts.toml"), "0644", &text);
    }
}

impl Renderer<'_> {
    /// Adds to `node`, with the user's own files and commands last.
    pub(super) fn node(&self, mut node: Node, name: &str, pool: &Pool) -> Node {
        let spec = self.spec;
        spec.disks(name, pool).iter().for_each(|disk| node.mount(&disk.name));
        if !spec.trusted_cas.is_empty() {
            node.trust(&spec.trusted_cas);
        }
        if let Some(source) = &spec.registry_credentials {
            node.copy("/etc/capo-rs/registry-logins.toml", &registry_login::secret_name(self.name), &source.name);
            node.require("log-in", include_str!("scripts/log-in.sh"), "");
        }
        spec.registry_mirrors.iter().for_each(|mirror| node.mirror(mirror));
        if let Some(proxy) = &spec.proxy {
            node.write("/etc/systemd/system/containerd.service.d/http-proxy.conf", "0600", &self.proxy_unit(proxy));
        }
        let is_set = [spec.proxy.is_some(), spec.registry_credentials.is_some(), pool.containerd_volume.is_some()];
        if is_set.contains(&true) || !spec.trusted_cas.is_empty() {
            node.before.push("systemctl daemon-reload && systemctl restart containerd".into());
        }
        if name == CONTROL_PLANE && self.infrastructure.has_virtual_ip() {
            let has_hosts_file = needs_hosts_file(spec) && !self.facts.omits_hosts_file;
            if has_hosts_file {
                node.write(KUBE_VIP_HOSTS, "0644", "127.0.0.1 localhost kubernetes\n");
            }
            node.write(KUBE_VIP_PATH, "0644", &format!("{:#}\n", self.kube_vip(has_hosts_file)));
            // On the first machine admin.conf has no rights until kubeadm has reached the API, which needs kube-vip.
            let switch = |from, to| format!("sed -i '/\"path\"/s|/{from}.conf|/{to}.conf|' {KUBE_VIP_PATH}");
            node.before.push(format!("test ! -f /run/kubeadm/kubeadm.yaml || {}", switch("admin", "super-admin")));
            node.after.push(switch("super-admin", "admin"));
        }
        let setups = [&spec.setup, &pool.setup];
        setups.iter().flat_map(|setup| &setup.files).for_each(|file| node.add_users(file));
        let before = node.scripts("pre", setups.iter().flat_map(|setup| &setup.pre_kubeadm_commands));
        let after = node.scripts("post", setups.iter().flat_map(|setup| &setup.post_kubeadm_commands));
        node.before.extend(before);
        node.after.extend(after);
        node
    }

    fn proxy_unit(&self, proxy: &Proxy) -> String {
        let spec = self.spec;
        let local = ["localhost", "127.0.0.1", "169.254.169.254", ".svc", &format!(".{}", spec.service_domain())]
            .map(String::from);
        let own =
            [spec.pods(), spec.services(), self.facts.subnets.clone(), self.facts.endpoint.iter().cloned().collect()];
        let direct = [&local[..], &own.concat(), &proxy.no_proxy].concat().join(",");
        let variables = [
            ("HTTP_PROXY", non_empty(&proxy.http)),
            ("HTTPS_PROXY", non_empty(&proxy.https)),
            ("NO_PROXY", Some(&direct)),
        ];
        let line = |(name, value): (&str, Option<&str>)| {
            Some(format!("Environment={}\n", systemd(&format!("{name}={}", value?))))
        };
        format!("[Service]\n{}", variables.into_iter().filter_map(line).collect::<String>())
    }

    fn kube_vip(&self, has_hosts_file: bool) -> Value {
        let (address, port) =
            (self.facts.virtual_ip.as_deref().unwrap_or_default(), self.infrastructure.api_port().to_string());
        let settings = [
            ("address", address),
            ("port", &port),
            ("cp_enable", "true"),
            ("cp_namespace", "kube-system"),
            ("vip_arp", "true"),
            ("vip_cidr", if address.contains(':') { "128" } else { "32" }),
            ("vip_leaderelection", "true"),
            ("vip_leaseduration", "15"),
            ("vip_renewdeadline", "10"),
            ("vip_retryperiod", "2"),
        ];
        let admin = "/etc/kubernetes/admin.conf";
        let mut mounts = vec![json!({"name": "kubeconfig", "mountPath": admin})];
        let mut volumes = vec![json!({"name": "kubeconfig", "hostPath": {"path": admin, "type": "FileOrCreate"}})];
        if has_hosts_file {
            mounts.push(json!({"name": "hosts", "mountPath": "/etc/hosts"}));
            volumes.push(json!({"name": "hosts", "hostPath": {"path": KUBE_VIP_HOSTS, "type": "File"}}));
        }
        let container = json!({
            "name": "kube-vip",
            "image": non_empty(&self.spec.kube_vip_image).unwrap_or(KUBE_VIP_IMAGE),
            "args": ["manager"],
            "env": settings.map(|(name, value)| json!({"name": name, "value": value})),
            "securityContext": {"capabilities": {"add": ["NET_ADMIN", "NET_RAW"]}},
            "volumeMounts": mounts,
        });
        let mut pod = json!({
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": "kube-vip", "namespace": "kube-system"},
            "spec": {
                "hostNetwork": true,
                "hostAliases": [{"ip": "127.0.0.1", "hostnames": ["kubernetes"]}],
                "containers": [container],
                "volumes": volumes,
            },
        });
        pod.sort_all_objects();
        pod
    }
}
