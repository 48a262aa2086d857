//! The manager as a process: flags, probes, metrics, certificates, leadership and exit.

use crate::support::kubernetes::{LEASE, Namespace};
use crate::support::manager::Manager;
use crate::support::*;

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
    let is_warm =
        async || check(second.metric("capo_watch_synced{resource=\"openstackmachines\"}").await, |it| *it == 1.0);
    until("the standby's caches", is_warm).await;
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
        let review = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "ConversionReview"});
        client.post(format!("https://{webhook}/convert")).json(&review).send().await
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
