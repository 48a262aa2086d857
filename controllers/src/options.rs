//! The manager's flags. Those that CAPO has too keep its names.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use capo_runtime::RunOptions;
use clap::{ArgAction, Args, ValueEnum};

use crate::retired::Retired;

const CERTIFICATES: &str = "/tmp/k8s-webhook-server/serving-certs";

#[derive(Args, Clone, Debug)]
pub struct Options {
    /// Kubernetes credentials. The default is $KUBECONFIG, ~/.kube/config or the pod's service account
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// Watch only this namespace
    #[arg(long)]
    pub namespace: Option<String>,
    /// Work only on objects whose label cluster.x-k8s.io/watch-filter has this value
    #[arg(long, value_name = "VALUE")]
    pub watch_filter: Option<String>,
    /// How often every object is checked against fresh lists from the cloud
    #[arg(long, default_value = "10m", value_parser = duration, value_name = "DURATION")]
    pub sync_period: Duration,

    /// Work only while holding the Lease
    #[arg(long, num_args = 0..=1, require_equals = true, default_value = "false", default_missing_value = "true", action = ArgAction::Set, value_name = "BOOL")]
    pub leader_elect: bool,
    /// The Lease's name. Managers that split a fleet each need their own
    #[arg(long, default_value = "controller-leader-election-capo", value_name = "NAME")]
    pub leader_election_id: String,
    /// How long a Lease must go unrenewed before another manager takes it
    #[arg(long, default_value = "15s", value_parser = duration, value_name = "DURATION")]
    pub leader_elect_lease_duration: Duration,
    /// How long the leader may fail to renew before it stops
    #[arg(long, default_value = "10s", value_parser = duration, value_name = "DURATION")]
    pub leader_elect_renew_deadline: Duration,
    /// The time between attempts to take or renew the Lease
    #[arg(long, default_value = "2s", value_parser = duration, value_name = "DURATION")]
    pub leader_elect_retry_period: Duration,

    /// Where /healthz and /readyz are served; 0 turns them off
    #[arg(long, default_value = ":9440", value_parser = listen, value_name = "ADDRESS")]
    pub health_addr: Listen,
    /// Where /metrics is served; 0 turns it off
    #[arg(long, default_value = "127.0.0.1:8080", value_parser = listen, value_name = "ADDRESS")]
    pub diagnostics_address: Listen,
    /// Serve /metrics over plain HTTP to anyone, not over TLS to those whom RBAC allows. The default is true on loopback
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    pub insecure_diagnostics: Option<bool>,
    /// The webhooks' port; 0 turns them off
    #[arg(long, default_value_t = 9443, value_name = "PORT")]
    pub webhook_port: u16,
    /// The webhooks' address
    #[arg(long, default_value = "::", value_name = "IP")]
    pub webhook_host: IpAddr,
    /// Holds tls.crt and tls.key, which are reloaded when they change [default: /tmp/k8s-webhook-server/serving-certs]
    #[arg(long, value_name = "DIRECTORY")]
    pub webhook_cert_dir: Option<PathBuf>,
    /// The oldest TLS version for webhooks and metrics
    #[arg(long, value_enum, default_value_t = TlsVersion::Tls12, value_name = "VERSION")]
    pub tls_min_version: TlsVersion,
    /// The TLS 1.2 cipher suites to offer, by their IANA names, with commas between
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    pub tls_cipher_suites: Vec<String>,

    /// AutoScaleFromZero=false stops templates from reporting their capacity. PriorityQueue changes nothing
    #[arg(long, value_delimiter = ',', value_parser = gate, value_name = "NAME=BOOL")]
    pub feature_gates: Vec<(String, bool)>,
    /// StorageVersionMigration leaves stored objects in the version that they have
    #[arg(long, value_delimiter = ',', value_parser = ["StorageVersionMigration", "CleanupManagedFields"], value_name = "PHASES")]
    pub skip_crd_migration_phases: Vec<String>,
    /// The CAs for OpenStack, in PEM, where a Secret has no cacert key
    #[arg(long, value_name = "FILE")]
    pub ca_certs: Option<PathBuf>,

    /// The only places that Secrets and their catalogs may lead to, as in https://*.example.com; by default any that is not link-local
    #[arg(long, value_delimiter = ',', value_name = "ORIGIN,...")]
    pub allowed_endpoints: Vec<capo_cloud::Allowed>,

    /// Images, beside the default ones, that a hosted cloud controller manager may run; a final * stands for any ending
    #[arg(long, value_delimiter = ',', value_name = "IMAGE,...")]
    pub allowed_hosted_images: Vec<String>,

    /// The image of capo-rs that runs in workload clusters for backups and a managed etcd, unless their blueprint names one
    #[arg(long, value_name = "IMAGE")]
    pub agent_image: Option<String>,

    /// The most requests a second to one OpenStack project
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..), value_name = "RATE")]
    pub openstack_qps: u32,
    /// How long one request to OpenStack may take
    #[arg(long, default_value = "60s", value_parser = duration, value_name = "DURATION")]
    pub openstack_timeout: Duration,

    #[command(flatten)]
    pub retired: Retired,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum TlsVersion {
    #[value(name = "VersionTLS12", alias = "TLS12")]
    Tls12,
    #[value(name = "VersionTLS13", alias = "TLS13")]
    Tls13,
}

/// An address to listen on, or none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Listen(pub Option<SocketAddr>);

impl Options {
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            self.leader_elect_retry_period < self.leader_elect_renew_deadline
                && self.leader_elect_renew_deadline < self.leader_elect_lease_duration,
            "--leader-elect-retry-period, --leader-elect-renew-deadline and --leader-elect-lease-duration must each be \
             shorter than the next"
        );
        Ok(())
    }

    pub(crate) fn namespace(&self) -> Option<&str> {
        capo_api::non_empty(&self.namespace)
    }

    /// `None` if there are to be no webhooks. Only a missing default directory is taken to mean that.
    pub(crate) fn webhook_certificates(&self) -> Option<&Path> {
        let directory =
            self.webhook_cert_dir.as_deref().or(Some(Path::new(CERTIFICATES)).filter(|default| default.exists()));
        if directory.is_none() && self.webhook_port != 0 {
            tracing::warn!("not serving webhooks, because {CERTIFICATES} does not exist");
        }
        directory.filter(|_| self.webhook_port != 0)
    }

    pub(crate) fn for_controllers(&self) -> RunOptions {
        // The last mention of a gate counts.
        let gates: BTreeMap<_, _> = self.feature_gates.iter().cloned().collect();
        RunOptions {
            namespace: self.namespace().map(String::from),
            watch_filter: capo_api::non_empty(&self.watch_filter).map(String::from),
            disabled_feature_gates: gates.into_iter().filter(|(_, is_on)| !is_on).map(|(name, _)| name).collect(),
            ..RunOptions::default()
        }
    }

    /// A manager that sees one namespace cannot vouch for all objects.
    pub(crate) fn migrates(&self) -> bool {
        self.namespace().is_none()
            && !self.skip_crd_migration_phases.iter().any(|phase| phase == "StorageVersionMigration")
    }
}

fn duration(text: &str) -> Result<Duration, String> {
    let parsed = text.parse::<kube::core::Duration>().ok().filter(|parsed| !parsed.is_negative()).map(Duration::from);
    let in_range = |parsed: &Duration| (Duration::from_millis(1)..=Duration::from_secs(366 * 86_400)).contains(parsed);
    parsed
        .filter(in_range)
        .ok_or_else(|| "expected a duration such as 30s or 1h30m, above zero and at most a year".into())
}

fn gate(text: &str) -> Result<(String, bool), String> {
    let known = text.trim().split_once('=').filter(|(name, _)| ["AutoScaleFromZero", "PriorityQueue"].contains(name));
    let gate = known.and_then(|(name, on)| Some((name.into(), on.parse().ok()?)));
    gate.ok_or_else(|| "expected AutoScaleFromZero or PriorityQueue, then =true or =false".into())
}

fn listen(text: &str) -> Result<Listen, String> {
    let text = match text {
        "" | "0" => return Ok(Listen(None)),
        port if port.starts_with(':') => format!("[::]{port}"),
        address => address.into(),
    };
    let address = text.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    address.map(|address| Listen(Some(address))).ok_or_else(|| "expected HOST:PORT, :PORT or 0".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_go_programs_take_them() {
        assert_eq!(duration("1m30s"), Ok(Duration::from_secs(90)));
        assert!(["0s", "-1s", "10", "soon"].iter().all(|text| duration(text).is_err()));
        assert_eq!(listen(":9440").unwrap().0.unwrap().to_string(), "[::]:9440");
        assert_eq!(listen("0"), Ok(Listen(None)));
        assert!(listen("9440").is_err());
    }
}
