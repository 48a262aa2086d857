//! `adopt`, on a cluster from CAPO's default template.

use crate::support::kubernetes::{BLUEPRINT, CONTROL_PLANE, DEPLOYMENT};
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn no_server_is_replaced_until_the_version_changes() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("adopt").await);
    let theirs = lab::capo_fixtures().map(|folder| format!("--from={folder}/templates/cluster-template.yaml"));
    let arguments = Vec::from_iter(
        ["--control-plane-machine-count=1", "--worker-machine-count=1"].into_iter().chain(theirs.as_deref()),
    );
    let manifests = t.template(&[], &arguments).await;
    // Something that a blueprint cannot say, and that has to go at the first roll.
    let manifests = manifests.replacen("kubeadmConfigSpec:\n", "kubeadmConfigSpec:\n    verbosity: 3\n", 1);
    t.cloud.make_key_pair("lab").await;
    lab::run(&["kubectl", "apply", "-f", "-"], &manifests).await;
    t.wait(DEPLOYMENT, "demo-md-0", "to have a Node", |it| it["status"]["readyReplicas"] == 1).await;
    t.run(&["status", "demo", "--wait"]).await;
    let before = t.cloud.listing().await;
    t.proxy.forget_calls();

    let (status, blueprint, complaint) = t.cli(&["adopt", "demo", "--yes"], "").await;
    let lost = Vec::from_iter(complaint.lines().filter(|it| it.contains("cannot say")));
    assert_eq!(
        (status, lost),
        (0, vec!["capo-rs: control-plane: the blueprint cannot say verbosity"]),
        "{blueprint}{complaint}"
    );
    assert_eq!(t.cli(&["plan", "-f", "-"], &blueprint).await.1, "Nothing to do.\n");
    lab::run(&["kubectl", "apply", "-f", "-"], &blueprint).await;
    let ready = t.rebuild_status(BLUEPRINT, "demo").await;
    assert_eq!(condition(&ready, "UpToDate")["status"], "True");
    assert_eq!((t.cloud.listing().await, t.proxy.writes()), (before, Vec::new()));

    let image = t.cloud.upload_image(json!({"name": "newer", "k8s": "1.34.3"})).await;
    t.run(&["upgrade", "demo", "--to=v1.34.3", "--image=newer", "--yes"]).await;
    let servers = t.cloud.list("servers").await;
    assert!(servers.len() == 2 && servers.iter().all(|it| it["image"]["id"] == image), "{servers:?}");
    assert_eq!(t.get(CONTROL_PLANE, "demo-control-plane").await["spec"]["kubeadmConfigSpec"]["verbosity"], Value::Null);
    assert_eq!(t.get(DEPLOYMENT, "demo-md-0").await["spec"]["template"]["spec"]["failureDomain"], "az1");
    assert_eq!(
        t.get(BLUEPRINT, "demo").await["metadata"]["annotations"]["capo-rs.cluster.x-k8s.io/adopted"],
        Value::Null
    );
    t.run(&["delete", "demo", "--yes"]).await;
    t.finish(&[]).await;
}
