//! The provider's image and Pod, in a cluster that then manages itself.

use super::cluster::*;
use crate::support::kubernetes::BLUEPRINT;
use crate::support::*;

const OURS: [&str; 2] = ["-n", "capo-system"];

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn the_shipped_pod_runs_and_its_cluster_manages_itself_after_a_move() {
    let demo = Demo::apply("self", &["--control-plane-count=1", "--worker-count=1", "--zones=az1"], |_| ()).await;
    lab::run(&["hack/lab", "images", &lab::env("CAPO_RS_BINARY")], "").await;
    demo.ready(2).await;
    let (inside, outside) = (demo.kubeconfig().await, lab::env("KUBECONFIG"));
    demo.kubectl(&["apply", "-f", "hack/lablib/conf/cert-manager-crds.yaml"], "").await;
    lab::run(&["clusterctl", "init", "--kubeconfig", &inside, "--infrastructure", "openstack"], "").await;
    lab::run(&["hack/lab", "certify", &inside], "").await;
    demo.kubectl(&["wait", "deployments", "--all", "--all-namespaces", "--for=condition=Available"], "").await;

    let pod = demo.list(&[&["pods"], &OURS[..]].concat()).await.remove(0);
    let node =
        demo.list(&["nodes", "--field-selector", &format!("metadata.name={}", text(&pod["spec"]["nodeName"]))]).await;
    let process = "cd $(dirname $(grep -lx capo-rs /proc/*/comm)); grep -E '^(Uid|CapEff|NoNewPrivs|Seccomp):' status; \
                   awk '$2 == \"/\" {print substr($4, 1, 2)}' mounts; ls root/bin/sh root/usr/bin/sh 2>/dev/null || true";
    let seen = on_server(server_id(&node[0]), process).await;
    let expected = "Uid: 65532 65532 65532 65532 CapEff: 0000000000000000 NoNewPrivs: 1 Seccomp: 2 ro";
    assert_eq!(seen.split_whitespace().collect::<Vec<_>>().join(" "), expected);

    let (namespace, before) = (demo.t.name.as_str(), demo.t.cloud.listing().await);
    let relocate = async |from: &str, to: &str| {
        lab::run(&["clusterctl", "move", "-n", namespace, "--kubeconfig", from, "--to-kubeconfig", to], "").await
    };
    relocate(&outside, &inside).await;
    assert_eq!(demo.t.list(BLUEPRINT).await.len(), 0);
    let settle = async |workers: usize| {
        let is_settled = |all: &Vec<Value>| {
            condition(&all[0], "Ready")["status"] == "True" && all[0]["status"]["pools"][1]["readyReplicas"] == workers
        };
        until("the blueprint", async || check(demo.list(&["osb", "-n", namespace]).await, is_settled)).await;
    };
    settle(1).await;
    assert_eq!(demo.t.cloud.listing().await, before);

    // The validating and the conversion webhook answer through the Service.
    let edit = async |path: &str, value: Value| {
        let patch = json!([{"op": "replace", "path": path, "value": value}]).to_string();
        demo.try_kubectl(&["patch", "osb", "demo", "-n", namespace, "--type=json", "-p", &patch], "").await
    };
    assert!(edit("/spec/version", "new".into()).await.unwrap_err().contains("spec.version: "));
    let converted = demo.list(&[&format!("openstackclusters.v1beta1.{}", OSC.0), "-n", namespace]).await;
    assert_eq!(converted[0]["spec"]["apiServerLoadBalancer"]["enabled"], true);
    edit("/spec/workers/0/replicas", 2.into()).await.unwrap();
    settle(2).await;
    assert_eq!((demo.list(&["nodes"]).await.len(), demo.t.cloud.list("servers").await.len()), (3, 3));
    let pod = demo.list(&[&["pods"], &OURS[..]].concat()).await.remove(0);
    assert_has(&pod["status"]["containerStatuses"][0], json!({"ready": true, "restartCount": 0}));

    // No edit is refused while its Pods are replaced.
    let ours =
        async || Vec::from_iter(demo.list(&[&["pods"], &OURS[..]].concat()).await.iter().map(|it| name(it).to_owned()));
    let (old, mut edits) = (ours().await, 0);
    assert_eq!((old.len(), demo.list(&[&["poddisruptionbudgets"], &OURS[..]].concat()).await.len()), (2, 1));
    demo.kubectl(&[&["rollout", "restart", "deployment"], &OURS[..]].concat(), "").await;
    while ours().await.iter().any(|it| old.contains(it)) {
        edits += 1;
        let patch = json!({"spec": {"healthCheck": {"unhealthyTimeoutSeconds": 300 + edits}}}).to_string();
        demo.try_kubectl(&["patch", "osb", "demo", "-n", namespace, "--type=merge", "-p", &patch], "").await.unwrap();
    }
    eprintln!("{edits} edits were taken during the rollout");
    settle(2).await;

    relocate(&inside, &outside).await;
    demo.ready(3).await;
    demo.finish().await;
}
