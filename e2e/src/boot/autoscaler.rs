//! The real cluster autoscaler, from a binary that was built by hand.
//!
//! The lab's management cluster runs no Pods, so the test runs it with its Deployment's flags and its account's token.

use super::cluster::*;
use crate::support::kubernetes::{APPS_DEPLOYMENT, BLUEPRINT, DEPLOYMENT};
use crate::support::*;

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn a_pending_pod_grows_a_pool_from_zero_and_the_pool_shrinks_again() {
    let variable = "OPENSTACK_LAB_AUTOSCALER";
    let Ok(binary) = std::env::var(variable) else {
        return eprintln!("SKIPPED: set {variable} to test the real cluster autoscaler");
    };
    let demo = Demo::apply("scaled", &SMALLEST, |spec| {
        let fixed = spec["workers"][0].clone();
        let taints = json!([{"key": "batch", "effect": "NoSchedule"}]);
        let own = json!({"name": "batch", "replicas": 0, "autoscaling": {"min": 0, "max": 2}, "labels": {"tier": "batch"}, "taints": taints});
        spec["workers"] = json!([fixed, with(fixed.clone(), own)]);
        spec["addons"]["autoscaler"] = json!({"scaleDownUnneededSeconds": 10});
    })
    .await;
    let t = &demo.t;
    let deployment = t.wait(APPS_DEPLOYMENT, "demo-autoscaler", "to exist", Value::is_object).await;
    let token = lab::run(&["kubectl", "create", "token", "demo-autoscaler", "-n", &t.name], "").await;
    let mut own: Value = serde_json::from_str(
        &lab::run(&["kubectl", "config", "view", "--minify", "--flatten", "-o", "json"], "").await,
    )
    .unwrap();
    own["users"][0]["user"] = json!({"token": token.trim()});
    let (path, workload) = (lab::state(&format!("tmp/{}.autoscaler", t.name)), demo.kubeconfig().await);
    std::fs::write(&path, own.to_string()).unwrap();
    let flags = items(&deployment["spec"]["template"]["spec"]["containers"][0]["args"]).iter();
    let mut command = tokio::process::Command::new(binary);
    command.args(
        flags.map(|flag| text(flag).replace("$(NAMESPACE)", &t.name).replace("/etc/kubernetes/value", &workload)),
    );
    command.arg("--cloud-config").arg(path).args([
        "--address",
        &lab::free_address(),
        "--scale-down-delay-after-add=10s",
        "--unremovable-node-recheck-timeout=10s",
    ]);
    let _process = command
        .stderr(std::fs::File::create(lab::state("log/autoscaler.log")).unwrap())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    t.patch_status(
        APPS_DEPLOYMENT,
        "demo-autoscaler",
        json!({"replicas": 1, "readyReplicas": 1, "availableReplicas": 1}),
    )
    .await;
    demo.ready(2).await;

    let container = json!({
        "name": "job",
        "image": format!("{REGISTRY}/busybox:1"),
        "command": ["sleep", "3600"],
        "resources": {"requests": {"ephemeral-storage": "1Gi"}},
    });
    let spec = json!({
        "containers": [container],
        "nodeSelector": {"tier": "batch"},
        "tolerations": [{"key": "batch", "operator": "Exists"}],
        "terminationGracePeriodSeconds": 0,
    });
    demo.kubectl(
        &["apply", "-f", "-"],
        &json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "job"}, "spec": spec}).to_string(),
    )
    .await;
    demo.kubectl(&["wait", "--for=condition=Ready", "pod/job"], "").await;
    t.ready(BLUEPRINT, "demo").await;
    assert_eq!(t.get(DEPLOYMENT, "demo-batch-az1").await["spec"]["replicas"], 1);
    demo.kubectl(&["delete", "pod/job"], "").await;
    t.wait(DEPLOYMENT, "demo-batch-az1", "to shrink", |it| it["spec"]["replicas"] == 0).await;
    demo.ready(2).await;
    assert!(!lab::log("autoscaler").contains("forbidden"));
    demo.finish().await;
}
