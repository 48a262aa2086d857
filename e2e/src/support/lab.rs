//! The lab's processes and files.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::{Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::Value;

/// Tests share the manager, except those that stop it or count what it does.
static MANAGER: RwLock<()> = RwLock::const_new(());

pub async fn share_manager() -> RwLockReadGuard<'static, ()> {
    MANAGER.read().await
}

pub async fn own_manager() -> RwLockWriteGuard<'static, ()> {
    MANAGER.write().await
}

/// A new second management cluster with the provider, for one test at a time.
pub async fn second_cluster() -> SecondCluster {
    second_cluster_with("out/clusterctl.yaml", &env("CAPO_RS_BINARY")).await
}

/// With the provider of a clusterctl configuration.
pub async fn second_cluster_with(configuration: &str, binary: &str) -> SecondCluster {
    static SECOND: Mutex<()> = Mutex::const_new(());
    let second = SecondCluster { _turn: SECOND.lock().await };
    run(&["hack/lab", "second", "up"], "").await;
    run(&["hack/lab", "second", "deploy", configuration, binary], "").await;
    second
}

/// Runs `kubectl` against the second cluster.
pub async fn second_kubectl(line: &str, input: &str) -> String {
    let kubeconfig = format!("--kubeconfig={}", state("second-kubeconfig").display());
    run(&Vec::from_iter(["kubectl", &kubeconfig].into_iter().chain(line.split(' '))), input).await
}

pub struct SecondCluster {
    _turn: MutexGuard<'static, ()>,
}

impl Drop for SecondCluster {
    fn drop(&mut self) {
        _ = std::process::Command::new(root().join("hack/lab")).args(["second", "down"]).output();
    }
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn env(key: &str) -> String {
    std::env::var(key).unwrap_or_else(|_| panic!("{key} is not set; run these tests through hack/test"))
}

pub fn state(path: &str) -> PathBuf {
    Path::new(&env("OPENSTACK_LAB_STATE")).join(path)
}

pub fn log(name: &str) -> String {
    String::from_utf8_lossy(&std::fs::read(state(&format!("log/{name}.log"))).unwrap()).into()
}

/// The provider's Kubernetes writes in one namespace.
pub fn audit(namespace: &str) -> Vec<Value> {
    let events = log("audit");
    let events = events.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    events.filter(|event| event["objectRef"]["namespace"] == namespace).collect()
}

/// Runs a command in the checkout's root and returns what it printed.
pub async fn run(argv: &[&str], input: &str) -> String {
    let (status, printed, complaint) = try_run(argv, input).await;
    assert_eq!(status, 0, "{argv:?} failed: {complaint}");
    printed
}

/// Its exit status, its output and its error output.
pub async fn try_run(argv: &[&str], input: &str) -> (i32, String, String) {
    let root = root();
    let program = if argv[0].starts_with("hack/") { root.join(argv[0]) } else { argv[0].into() };
    let mut command = Command::new(program);
    command.args(&argv[1..]).current_dir(root).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).await.unwrap();
    let output = child.wait_with_output().await.unwrap();
    (
        output.status.code().unwrap_or(-1),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8_lossy(&output.stderr).into(),
    )
}

/// The folder with CAPO's `crds`, `templates` and `templates-v0.14`. Without it, this says that the test is skipped.
pub fn capo_fixtures() -> Option<String> {
    let skip = |_: &_| eprintln!("SKIPPED: set CAPO_FIXTURES to test CAPO's templates");
    std::env::var("CAPO_FIXTURES").inspect_err(skip).ok()
}

/// A file in `/proc` of one of the lab's processes.
pub fn process_file(process: &str, file: &str) -> String {
    let pid = std::fs::read_to_string(state(&format!("pids/{process}"))).unwrap();
    std::fs::read_to_string(format!("/proc/{}/{file}", pid.split(' ').next().unwrap())).unwrap()
}

/// The arguments with which the lab runs the manager's webhooks.
pub fn webhook_arguments() -> Vec<String> {
    let command = process_file("capo", "cmdline");
    command.split('\0').filter(|argument| argument.starts_with("--webhook")).map(String::from).collect()
}

/// Stops the lab's manager, and starts it again however the test ends.
pub async fn stop_manager() -> StoppedManager {
    run(&["hack/lab", "stop", "capo"], "").await;
    StoppedManager
}

/// The next manager would wait for a killed one's to run out. `kubeconfig` is a file of the lab.
pub async fn delete_leases(kubeconfig: &str) {
    let kubeconfig = format!("--kubeconfig={}", state(kubeconfig).display());
    run(&["kubectl", &kubeconfig, "delete", "leases", "--all", "--namespace=capo-system"], "").await;
}

pub struct StoppedManager;

impl Drop for StoppedManager {
    fn drop(&mut self) {
        assert!(
            std::process::Command::new(root().join("hack/lab")).args(["start", "capo"]).status().unwrap().success()
        );
    }
}

/// Empty while the lab's manager is down.
pub async fn metrics() -> String {
    fetch(&env("CAPO_LAB_METRICS_ADDR"), "/metrics").await.unwrap_or_default()
}

/// SIGKILL, and a new process.
pub async fn crash_manager() {
    run(&["hack/lab", "restart", "capo"], "").await;
}

/// The sum of the series whose lines start with `name`.
pub fn metric(metrics: &str, name: &str) -> f64 {
    let lines = metrics.lines().filter(|line| line.starts_with(name));
    lines.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
}

pub async fn fetch(address: &str, path: &str) -> Option<String> {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    client.get(format!("http://{address}{path}")).send().await.ok()?.error_for_status().ok()?.text().await.ok()
}

/// A loopback address on which nothing listens.
pub fn free_address() -> String {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

/// Leaves it as Octavia does when it has lost the amphora and cannot replace it. In the booted lab it stops forwarding.
pub async fn fail_load_balancer(load_balancer: &Value) {
    let tables = "octavia.load_balancer b JOIN octavia.amphora a ON a.load_balancer_id = b.id";
    let changes = "b.provisioning_status = 'ERROR', a.status = 'ERROR'";
    run(&["hack/lab", "sql", &format!("UPDATE {tables} SET {changes} WHERE b.id = {}", load_balancer["id"])], "").await;
}
