//! The manager as a process: probes, metrics, filters, leadership and exit.

use std::path::PathBuf;

use tokio::process::{Child, Command};

use crate::support::kubernetes::{LEASE, Namespace};
use crate::support::*;

/// A manager beside the lab's, with the shipped ServiceAccount.
struct Manager {
    process: Child,
    health: String,
    metrics: String,
    log: PathBuf,
}

impl Manager {
    async fn start(args: &[&str]) -> Self {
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

    async fn metric(&self, name: &str) -> f64 {
        let text = lab::fetch(&self.metrics, "/metrics").await.unwrap();
        text.lines()
            .filter(|line| line.starts_with(name))
            .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
            .sum()
    }

    async fn leads(&self) {
        until("leadership", async || check(self.metric("leader_election_master_status").await, |value| *value == 1.0))
            .await;
    }

    /// The exit code and the log.
    async fn exit(mut self) -> (Option<i32>, Vec<Value>) {
        let status = until("the exit", async || self.process.try_wait().unwrap().ok_or(())).await;
        let log = std::fs::read_to_string(&self.log).unwrap();
        (status.code(), log.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    }

    async fn terminate(self) -> (Option<i32>, Vec<Value>) {
        lab::run(&["sh", "-c", "kill -TERM \"$0\"", &self.process.id().unwrap().to_string()], "").await;
        self.exit().await
    }
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn one_manager_leads_hands_over_on_sigterm_and_stops_when_it_cannot_renew() {
    let (_manager, system) = (lab::share_manager().await, Namespace::existing("capo-system").await);
    let lease = Namespace::new("lease").await.name;
    let args =
        ["--leader-elect", "--leader-election-id", &lease, "--namespace", &lease, "--leader-elect-lease-duration=1h"];
    let first = Manager::start(&args).await;
    first.leads().await;
    let second = Manager::start(&args).await;
    assert_eq!(second.metric("leader_election_master_status").await, 0.0);
    assert_eq!(lab::fetch(&second.health, "/healthz").await.unwrap(), "ok");

    // The Lease would run for an hour, so only a release lets the second one lead.
    assert_eq!(first.terminate().await.0, Some(0));
    second.leads().await;

    let rules = json!([{"apiGroups": [LEASE.0], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["leases"], "resourceNames": [lease]}]);
    let admission = |kind: &str, spec| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": lease}, "spec": spec});
    let policy = admission(
        "ValidatingAdmissionPolicy",
        json!({"matchConstraints": {"resourceRules": rules}, "validations": [{"expression": "false"}]}),
    );
    let binding =
        admission("ValidatingAdmissionPolicyBinding", json!({"policyName": lease, "validationActions": ["Deny"]}));
    lab::run(&["kubectl", "create", "-f", "-"], &format!("{policy}{binding}")).await;
    let (code, log) = second.exit().await;
    lab::run(&["kubectl", "delete", "-f", "-"], &format!("{policy}{binding}")).await;
    assert_eq!(code, Some(1));
    assert!(
        text(&log.last().unwrap()["message"]).contains("leadership lost: the Lease could not be renewed"),
        "{log:#?}"
    );
    system.delete(LEASE, &lease).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn filters_hold_drift_is_mended_and_idle_passes_write_nothing() {
    let (_manager, t) = (lab::own_manager().await, Tenant::new("filter").await);
    let webhooks = lab::webhook_arguments();
    let _restart = Restart;
    lab::run(&["hack/lab", "stop", "capo"], "").await;
    let (elsewhere, labels) = (t.neighbour("elsewhere").await, json!({"cluster.x-k8s.io/watch-filter": "mine"}));
    let mut args = vec!["--namespace", &t.name, "--watch-filter=mine", "--sync-period=5s", "--v=9"];
    args.extend(webhooks.iter().map(String::as_str));
    let manager = Manager::start(&args).await;
    t.cluster("unlabelled", json!({})).await;
    elsewhere.cluster_with("c", json!({"labels": labels}), json!({})).await;
    t.cluster_with("c", json!({"labels": labels}), tenant::full()).await;
    t.machine_with("m", with(labels, json!({"cluster.x-k8s.io/control-plane": ""})), json!({}), json!({})).await;
    t.ready(OSM, "m").await;

    let group = t.cloud.named("security_groups", "-worker").await;
    t.cloud
        .delete("network", &format!("/v2.0/security-group-rules/{}", text(&group["security_group_rules"][0]["id"])))
        .await;
    t.cloud
        .delete(
            "load-balancer",
            &format!("/v2/lbaas/healthmonitors/{}", text(&t.cloud.only("healthmonitors").await["id"])),
        )
        .await;
    until("the rule and the monitor", async || {
        let rules = items(&t.cloud.named("security_groups", "-worker").await["security_group_rules"]).len();
        let state = (
            rules,
            t.proxy.count("POST", "/healthmonitors"),
            t.cloud.only("loadbalancers").await["provisioning_status"].take(),
        );
        check(state, |state| *state == (items(&group["security_group_rules"]).len(), 1, json!("ACTIVE")))
    })
    .await;

    let more_passes = async || {
        for kind in ["openstackcluster", "openstackmachine"] {
            let name = format!("controller_runtime_reconcile_total{{controller=\"{kind}\",result=\"success\"}}");
            let before = manager.metric(&name).await;
            until("two more passes", async || check(manager.metric(&name).await, |now| *now >= before + 2.0)).await;
        }
    };
    more_passes().await;
    let writes = (t.proxy.writes(), lab::audit(&t.name).len());
    more_passes().await;
    assert_eq!((t.proxy.writes(), lab::audit(&t.name).len()), writes);
    assert_eq!(
        (t.get(OSC, "unlabelled").await.get("status"), elsewhere.get(OSC, "c").await.get("status")),
        (None, None)
    );
    assert_eq!(manager.metric("capo_openstack_api_requests_total{request=\"server_create\"}").await, 1.0);
    assert_eq!(
        manager.metric("capo_openstack_api_request_duration_seconds_count{request=\"server_create\"}").await,
        1.0
    );
    assert_eq!(manager.metric("capo_openstack_api_request_errors_total{request=\"server_create\"}").await, 0.0);
    assert!(manager.metric("controller_runtime_reconcile_time_seconds_count").await > 0.0);

    t.delete(CLUSTER, "unlabelled").await;
    elsewhere.delete(CLUSTER, "c").await;
    t.finish(&[]).await;
    let (code, log) = manager.terminate().await;
    let log = json!(log).to_string();
    assert!(code == Some(0) && log.contains("OpenStack request"));
    assert!([tenant::PASSWORD, "gAAAAA", "IyEvYmluL3No"].iter().all(|secret| !log.contains(secret)));
}

/// Starts the lab's manager again, however the test ends.
struct Restart;

impl Drop for Restart {
    fn drop(&mut self) {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../hack/lab");
        assert!(std::process::Command::new(script).args(["start", "capo"]).status().unwrap().success());
    }
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn capo_s_flags_work_metrics_need_permission_and_certificates_are_reloaded() {
    let (_manager, namespace) = (lab::share_manager().await, Namespace::new("flags").await);
    let (directory, webhook) = (lab::state(&namespace.name), lab::free_address());
    std::fs::create_dir(&directory).unwrap();
    let issue = || {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        std::fs::write(directory.join("tls.crt"), made.cert.pem()).unwrap();
        std::fs::write(directory.join("tls.key"), made.signing_key.serialize_pem()).unwrap();
        let trusted = reqwest::Certificate::from_pem(made.cert.pem().as_bytes()).unwrap();
        reqwest::Client::builder().no_proxy().add_root_certificate(trusted).build().unwrap()
    };
    let first = issue();
    let own = [
        "--namespace",
        &namespace.name,
        "--webhook-cert-dir",
        directory.to_str().unwrap(),
        "--webhook-port",
        webhook.rsplit(':').next().unwrap(),
    ];
    let capo = "--v=2 --insecure-diagnostics=false --feature-gates=PriorityQueue=true,AutoScaleFromZero=false \
        --openstackcluster-concurrency=5 --kube-api-qps 50 --scope-cache-max-size=10 --lb-provider=amphora \
        --tls-min-version=VersionTLS13 --skip-crd-migration-phases=CleanupManagedFields --leader-elect=false";
    let manager = Manager::start(&own.into_iter().chain(capo.split_whitespace()).collect::<Vec<_>>()).await;

    let convert = async |client: &reqwest::Client| {
        client.post(format!("https://{webhook}/convert")).json(&json!({})).send().await
    };
    assert_eq!(convert(&first).await.unwrap().status(), 200);
    let second = issue();
    until("the new certificate", async || convert(&second).await).await;

    let anyone = reqwest::Client::builder().no_proxy().danger_accept_invalid_certs(true).build().unwrap();
    let scrape = async |token: &str| {
        anyone
            .get(format!("https://{}/metrics", manager.metrics))
            .bearer_auth(token.trim())
            .send()
            .await
            .unwrap()
            .status()
    };
    let kubectl =
        async |line: String| lab::run(&["kubectl"].into_iter().chain(line.split(' ')).collect::<Vec<_>>(), "").await;
    let name = &namespace.name;
    kubectl(format!("create serviceaccount scraper -n {name}")).await;
    let token = kubectl(format!("create token scraper -n {name}")).await;
    assert_eq!((scrape("nonsense").await.as_u16(), scrape(&token).await.as_u16()), (401, 403));
    kubectl(format!(
        "create clusterrolebinding {name} --clusterrole system:monitoring --serviceaccount {name}:scraper"
    ))
    .await;
    until("permission", async || check(scrape(&token).await, |status| *status == 200)).await;
    assert!(json!(manager.terminate().await.1).to_string().contains("--kube-api-qps has no effect"));
}
