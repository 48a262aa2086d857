//! A manager process of a test's own.

use std::path::PathBuf;

use tokio::process::{Child, Command};

use super::{Value, check, lab, until};

/// A manager beside the lab's, with the shipped ServiceAccount.
pub struct Manager {
    process: Child,
    pub health: String,
    pub metrics: String,
    log: PathBuf,
}

impl Manager {
    pub async fn start(args: &[&str]) -> Self {
        let (health, metrics) = (lab::free_address(), lab::free_address());
        let mut command = Command::new(lab::env("CAPO_RS_BINARY"));
        command.args(["manager", "--logging-format=json", "--health-addr", &health, "--diagnostics-address", &metrics]);
        let log = lab::state(&format!("log/manager-{health}.log"));
        command
            .args(["--webhook-port=0", "--webhook-host=127.0.0.1"])
            .args(args)
            .stderr(std::fs::File::create(&log).unwrap());
        command.env("KUBECONFIG", lab::state("management/capo.kubeconfig")).kill_on_drop(true);
        let manager = Self { process: command.spawn().unwrap(), health, metrics, log };
        until("readiness", async || lab::fetch(&manager.health, "/readyz").await.ok_or(())).await;
        manager
    }

    pub async fn metric(&self, name: &str) -> f64 {
        lab::metric(&lab::fetch(&self.metrics, "/metrics").await.unwrap(), name)
    }

    pub async fn leads(&self) {
        until("leadership", async || check(self.metric("leader_election_master_status").await, |value| *value == 1.0))
            .await;
    }

    /// The exit code and the log.
    pub async fn exit(mut self) -> (Option<i32>, Vec<Value>) {
        let status = until("the exit", async || self.process.try_wait().unwrap().ok_or(())).await;
        let log = std::fs::read_to_string(&self.log).unwrap();
        (status.code(), log.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    }

    pub async fn kill(mut self) {
        self.process.kill().await.unwrap();
    }

    pub async fn terminate(self) -> (Option<i32>, Vec<Value>) {
        lab::run(&["sh", "-c", "kill -TERM \"$0\"", &self.process.id().unwrap().to_string()], "").await;
        self.exit().await
    }
}
