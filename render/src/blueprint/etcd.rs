//! The servers of a managed etcd.

use capo_api::blueprint::etcd::{ETCD_POOL, client_url, peer_url};
use capo_api::blueprint::pool::Pool;
use capo_api::server::ServerSpec;
use capo_api::{digest, non_empty};
use serde_json::{Value, json};

use super::Renderer;
use super::node::Node;
use crate::text::{shell_variables, without_empties};

const DATA: &str = "/var/lib/etcd";
const UNIT: &str = "[Unit]
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
ExecStart=/usr/local/bin/etcd --config-file /etc/etcd/config.json
Restart=always
RestartSec=3
LimitNOFILE=65536

[Install]
WantedBy=multi-user.target
";

/// What all members' servers are made from.
#[derive(Debug)]
pub struct EtcdServer {
    /// Without what the cluster gives it.
    pub spec: ServerSpec,
    /// Some have `contentFrom`, as in a KubeadmConfig.
    pub files: Vec<Value>,
    commands: Vec<String>,
    ntp_servers: Vec<String>,
    image: String,
    repository: String,
    /// A digest of all that the user has said of them. A release that only changes our own scripts replaces none.
    pub settings: String,
}

/// What is one member's own.
pub struct EtcdMember<'a> {
    pub name: &'a str,
    pub address: &'a str,
    /// The name and the address of each member, this one too.
    pub cluster: &'a [(&'a str, &'a str)],
    pub token: &'a str,
    pub is_initial: bool,
    /// The CA, the member's certificate and its key.
    pub pem: [&'a str; 3],
    pub restore_script: Option<&'a str>,
}

impl Renderer<'_> {
    pub(super) fn etcd(&self) -> Option<EtcdServer> {
        let (all, etcd) = (self.spec, self.spec.etcd.as_ref()?);
        let (machine, node) = (&etcd.machine, self.node(Node::default(), ETCD_POOL, &Pool::default()));
        let spec = ServerSpec {
            flavor: machine.flavor.filter.as_ref().and_then(|it| it.name.clone()),
            flavor_id: machine.flavor.id.clone(),
            options: machine.options.clone(),
            ..ServerSpec::default()
        };
        let pulling =
            json!([all.image_repository, all.registry_mirrors, all.registry_credentials, all.trusted_cas, all.proxy]);
        let said =
            json!([machine, etcd.image, pulling, all.ntp_servers, all.setup.files, all.setup.pre_kubeadm_commands]);
        Some(EtcdServer {
            spec,
            files: node.files,
            commands: node.before,
            ntp_servers: all.ntp_servers.clone(),
            image: non_empty(&etcd.image).unwrap_or_default().into(),
            repository: non_empty(&all.image_repository).unwrap_or_default().into(),
            settings: digest::of(&said)[..8].into(),
        })
    }
}

impl EtcdServer {
    /// `files` are its own, each with its content.
    pub fn user_data(&self, files: Vec<Value>, member: &EtcdMember<'_>) -> String {
        let cluster =
            Vec::from_iter(member.cluster.iter().map(|(name, address)| format!("{name}={}", peer_url(address))));
        let (cluster, peer, client) = (cluster.join(","), peer_url(member.address), client_url(member.address));
        let paths = ["ca.crt", "member.crt", "member.key"].map(|name| format!("/etc/etcd/{name}"));
        let tls =
            json!({"trusted-ca-file": paths[0], "cert-file": paths[1], "key-file": paths[2], "client-cert-auth": true});
        let config = json!({
            "name": member.name,
            "data-dir": DATA,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "listen-client-urls": format!("{client},{}", client_url("127.0.0.1")),
            "advertise-client-urls": client,
            "initial-cluster": cluster,
            "initial-cluster-state": if member.is_initial { "new" } else { "existing" },
            "initial-cluster-token": member.token,
            "client-transport-security": tls,
            "peer-transport-security": tls,
            "enable-grpc-gateway": true,
            "snapshot-count": 10_000,
            // It would refuse a learner while any member is down, so two of five could never be replaced.
            "strict-reconfig-check": false,
        });
        let variables = [
            ("name", member.name),
            ("peer", &peer),
            ("cluster", &cluster),
            ("data", DATA),
            ("etcd", &self.image),
            ("repository", &self.repository),
        ];
        let mut node = Node { files, before: self.commands.clone(), after: Vec::new() };
        paths.iter().zip(member.pem).for_each(|(path, text)| node.write(path, "0600", text));
        node.write("/etc/etcd/config.json", "0644", &format!("{config:#}\n"));
        node.write("/etc/systemd/system/etcd.service", "0644", UNIT);
        member.restore_script.iter().for_each(|script| node.write("/run/capo-rs-restore.sh", "0600", script));
        node.require("etcd", &(shell_variables(variables) + include_str!("scripts/etcd.sh")), "");
        let ntp = (!self.ntp_servers.is_empty()).then(|| json!({"enabled": true, "servers": self.ntp_servers}));
        format!(
            "#cloud-config\n{}\n",
            without_empties(json!({"write_files": node.files, "runcmd": node.before, "ntp": ntp}))
        )
    }
}
