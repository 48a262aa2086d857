//! The provider's process, seen from outside.

use std::collections::BTreeMap;
use std::time::Instant;

use crate::support::kubernetes::Namespace;
use crate::support::{Value, lab, until};

const PROCESS: &str = "second-capo";

pub struct Provider {
    /// The CPU seconds of its earlier processes.
    spent: f64,
    _cluster: lab::SecondCluster,
}

impl Provider {
    pub async fn deploy(configuration: &str, binary: &str) -> Self {
        Self { spent: 0.0, _cluster: lab::second_cluster_with(configuration, binary).await }
    }

    /// It may be CAPO, which does not start without ORC's kind.
    pub async fn deploy_any(configuration: &str, binary: &str) -> Self {
        let mut provider = Self::deploy(configuration, binary).await;
        Namespace::through("second-kubeconfig", "default").await.orc_image("unused").await;
        provider.restart(&[]).await;
        provider
    }

    pub fn cpu_seconds(&self) -> f64 {
        let stat = lab::process_file(PROCESS, "stat");
        let ticks = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
        self.spent + ticks.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0
    }

    pub fn memory(&self) -> [(f64, &'static str); 3] {
        let status = lab::process_file(PROCESS, "status");
        [("VmRSS", "MiB resident"), ("RssFile", "MiB of code in that"), ("VmHWM", "MiB at the peak")].map(
            |(key, unit)| {
                let line = status.lines().find(|line| line.starts_with(key)).unwrap();
                (line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0, unit)
            },
        )
    }

    /// Its writes to Kubernetes so far, apart from the Lease.
    pub fn kubernetes_writes(&self) -> usize {
        lab::log("second-audit").lines().filter(|line| !line.contains("\"leases\"")).count()
    }

    /// Its writes since there were `earlier` ones, by their resource.
    pub fn kinds_of_writes(&self, earlier: usize) -> BTreeMap<String, usize> {
        let mut kinds = BTreeMap::new();
        for line in lab::log("second-audit").lines().filter(|line| !line.contains("\"leases\"")).skip(earlier) {
            let target = &serde_json::from_str::<Value>(line).unwrap_or_default()["objectRef"];
            let parts = ["resource", "subresource"].iter().filter_map(|key| target[key].as_str());
            *kinds.entry(Vec::from_iter(parts).join("/")).or_default() += 1;
        }
        kinds
    }

    /// Kills it, and waits until a new one has checked so many objects of each kind. Returns when that one was started.
    pub async fn restart(&mut self, objects: &[(&str, usize)]) -> Instant {
        self.spent = self.cpu_seconds();
        lab::run(&["hack/lab", "stop", PROCESS], "").await;
        lab::delete_leases("second-kubeconfig").await;
        let began = Instant::now();
        lab::run(&["hack/lab", "start", PROCESS], "").await;
        let command = lab::process_file(PROCESS, "cmdline");
        let address =
            command.split('\0').filter_map(|it| it.strip_prefix("--diagnostics-address=")).next_back().unwrap();
        until("a pass over everything", async || {
            let metrics = lab::fetch(address, "/metrics").await.unwrap_or_default();
            let passes = |kind| {
                let labels = format!("controller=\"openstack{kind}\",result=\"success\"");
                lab::metric(&metrics, &format!("controller_runtime_reconcile_total{{{labels}}}")) as usize
            };
            objects.iter().find(|(kind, count)| passes(kind) < *count).map_or(Ok(()), Err)
        })
        .await;
        began
    }
}
