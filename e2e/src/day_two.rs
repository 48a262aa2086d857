//! The commands that work on a running cluster.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use crate::blueprints::small;
use crate::slow::blueprint::{apply, names};
use crate::support::kubernetes::BLUEPRINT;
use crate::support::*;

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).expect(text)
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_cluster_is_listed_entered_scaled_rolled_upgraded_and_deleted() {
    let (_manager, t, mut blueprint) = (lab::share_manager().await, Tenant::new("day").await, small());
    blueprint["spec"]["version"] = "v1.34.2".into();
    apply(&t, &blueprint).await;
    assert_eq!(t.cli(&["status", "demo", "--check"], "").await.0, 2);
    t.run(&["status", "demo", "--wait"]).await;
    let refusal = async |arguments: &[&str], code: i32, words: &str| {
        let (status, _, complaint) = t.cli(arguments, "").await;
        assert!(
            status == code && complaint.contains(words) && complaint.lines().count() == 1,
            "{arguments:?}: {status} {complaint}"
        );
    };
    refusal(&["diagnose", "dem"], 1, "choose one of demo").await;
    refusal(&["console", "demo-"], 1, "fits several machines; choose one of demo-control-plane-").await;
    refusal(&["scale", "demo", "none", "2"], 1, "choose one of control-plane, general").await;
    refusal(&["ssh", "demo"], 1, "has no bastion; add one").await;
    refusal(&["roll", "demo"], 1, "confirm with --yes").await;
    refusal(&["scale", "demo", "control-plane", "0"], 1, "spec.controlPlane.replicas").await;
    let completed = [
        "env",
        "CAPO_RS_COMPLETE=fish",
        &lab::env("CAPO_RS_BINARY"),
        "--",
        "capo-rs",
        "ssh",
        "-n",
        &t.name,
        "demo",
        "demo-g",
    ];
    assert!(lab::run(&completed, "").await.starts_with("demo-general-"));
    let listed = parsed(&t.run(&["clusters", "-o", "json"]).await);
    assert_has(
        &listed[0],
        json!({"name": "demo", "version": "v1.34.2", "health": "Ready", "machines": 2, "readyMachines": 2}),
    );
    let flavors = t.cloud.list("servers").await.iter().map(|it| it["flavor"]["ram"].as_u64().unwrap()).sum::<u64>();
    assert_eq!(listed[0]["memoryMiB"], flavors);

    // A token joins the user's own file, which keeps its context.
    let own = lab::state(&format!("tmp/{}.own", t.name));
    std::fs::copy(lab::env("KUBECONFIG"), &own).unwrap();
    let (own, context) = (own.to_str().unwrap(), format!("{}-demo", t.name));
    t.run(&["kubeconfig", "demo", "--merge", "--ttl", "20m", "--kubeconfig", own]).await;
    let who = lab::run(&["kubectl", "--kubeconfig", own, "--context", &context, "auth", "whoami"], "").await;
    assert!(who.contains("system:serviceaccount:kube-system:capo-rs-admin"), "{who}");
    lab::run(&["kubectl", "--kubeconfig", own, "get", "osb", "demo", "-n", &t.name], "").await;
    assert!(t.run(&["kubeconfig", "demo", "--credential", "admin"]).await.contains("client-key-data"));

    t.patch(BLUEPRINT, "demo", json!({"metadata": {"labels": {"kustomize.toolkit.fluxcd.io/name": "fleet"}}})).await;
    let (status, printed, _) = t.cli(&["scale", "demo", "general", "2"], "").await;
    assert!(status == 3 && printed.contains("spec.workers[0].replicas: 2"), "{printed}");
    refusal(&["delete", "demo", "--yes"], 3, "Flux manages demo").await;
    let unmanaged = t.patch(BLUEPRINT, "demo", json!({"metadata": {"labels": null}})).await;
    assert_eq!(unmanaged["spec"]["workers"][0]["replicas"], 1);

    // Ctrl-C ends the waiting, and not the work.
    let mut command = tokio::process::Command::new(lab::env("CAPO_RS_BINARY"));
    let mut scaling = command
        .args(["scale", "demo", "general", "2", "-n", &t.name])
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut said, mut text) = (BufReader::new(scaling.stderr.take().unwrap()), String::new());
    while !text.contains("general has") {
        assert!(said.read_line(&mut text).await.unwrap() > 0, "{text}");
    }
    lab::run(&["bash", "-c", &format!("kill -INT {}", scaling.id().unwrap())], "").await;
    said.read_to_string(&mut text).await.unwrap();
    assert!(scaling.wait().await.unwrap().code() == Some(130) && text.contains("--watch` follows it"), "{text}");
    t.run(&["status", "demo", "--wait"]).await;
    assert_eq!(t.cloud.list("servers").await.len(), 3);
    t.run(&["scale", "demo", "general", "1", "--yes"]).await;

    let before = names(&t, MACHINE).await;
    let plan = parsed(&t.run(&["roll", "demo", "general", "--yes", "-o", "json"]).await)["plan"]["pools"].take();
    assert_has(
        &plan[0],
        json!({"changes": ["roll, because of spec.workers[0].rolloutAfter"], "machines": [before.last()]}),
    );
    assert_eq!(Vec::from_iter(names(&t, MACHINE).await.intersection(&before)), [before.first().unwrap()]);
    refusal(&["upgrade", "demo", "--to", "v1.35"], 1, "no image has v1.35").await;
    let image = t.cloud.upload_image(json!({"name": "newer", "k8s": "1.34.9"})).await;
    let shown = t.run(&["upgrade", "demo", "--yes"]).await;
    assert!(
        shown.contains("upgrade from v1.34.2 to v1.34.9")
            && shown.contains("because of spec.controlPlane.machine.image"),
        "{shown}"
    );
    assert_eq!(
        Vec::from_iter(t.cloud.list("servers").await.iter().map(|it| it["image"]["id"].clone())),
        [json!(image), json!(image)]
    );

    let (status, printed, complaint) = t.cli(&["delete", "demo", "--yes"], "").await;
    assert!(
        status == 0 && printed.contains("loadbalancer ") && printed.contains("Stays: its credentials"),
        "{printed}{complaint}"
    );
    assert!(complaint.contains("OpenStack has none of its"), "{complaint}");
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_user_with_no_rights_or_no_cluster_is_told_what_to_do() {
    let t = Tenant::new("rights").await;
    lab::run(&["kubectl", "create", "serviceaccount", "nobody", "-n", &t.name], "").await;
    let token = lab::run(&["kubectl", "create", "token", "nobody", "-n", &t.name], "").await;
    let mut file = parsed(&lab::run(&["kubectl", "config", "view", "--flatten", "--minify", "-o", "json"], "").await);
    let path = lab::state(&format!("tmp/{}.json", t.name));
    file["users"][0]["user"] = json!({"token": token.trim()});
    for (server, words) in [(None, "you may not list"), (Some(lab::free_address()), "check KUBECONFIG")] {
        server.inspect(|it| file["clusters"][0]["cluster"]["server"] = format!("https://{it}").into());
        std::fs::write(&path, file.to_string()).unwrap();
        for command in [&["clusters"][..], &["diagnose", "demo"]] {
            let (status, _, complaint) =
                t.cli(&[command, &["--kubeconfig", path.to_str().unwrap()]].concat(), "").await;
            assert!(status == 1 && complaint.contains(words) && complaint.lines().count() == 1, "{complaint}");
        }
    }
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn migrate_names_what_would_stop_or_change_and_writes_nothing() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("migrate").await);
    t.cluster("a", json!({"managedSecurityGroups": {}, "cleanup": {}})).await;
    t.ready(OSC, "a").await;
    assert_eq!(t.run(&["migrate", "--check"]).await, "No findings.");
    t.patch(CLUSTER, "a", json!({"spec": {"paused": true}})).await;
    t.paused(OSC, "a").await;
    t.machine("m", json!({})).await;
    let group = t.cloud.named("security_groups", "-worker").await;
    let rule = json!({"security_group_id": group["id"], "direction": "ingress", "protocol": "tcp", "port_range_min": 23, "port_range_max": 23});
    t.cloud.post("network", "/v2.0/security-group-rules", json!({"security_group_rule": rule})).await;
    t.proxy.forget_calls();
    let (status, printed, _) = t.cli(&["migrate", "--check"], "").await;
    assert!(
        status == 2
            && printed.contains("spec.providerID")
            && printed.contains("(ingress tcp 23 from any IPv4 address)"),
        "{printed}"
    );
    assert_eq!(t.proxy.writes(), [""; 0]);
    t.patch(CLUSTER, "a", json!({"spec": {"paused": false}})).await;
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_tenant_who_has_only_a_region_gets_a_catalogue_and_a_blueprint() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("onlyregion").await);
    t.region(json!({})).await;
    t.ready(kubernetes::REGION, &t.name).await;
    let without_cloud = async |arguments: &[&str]| {
        let command =
            ["env", "-u", "OS_CLOUD", "-u", "OS_CLIENT_CONFIG_FILE", "HOME=/nonexistent", &lab::env("CAPO_RS_BINARY")];
        lab::try_run(&[&command[..], arguments, &["-n", &t.name]].concat(), "").await
    };
    assert!(without_cloud(&["flavors"]).await.2.contains("give --region"));
    assert!(without_cloud(&["flavors", "--region", "none"]).await.2.contains(&t.name));
    assert!(without_cloud(&["flavors", "--region", &t.name]).await.1.contains("small"));
    let (status, blueprint, complaint) = without_cloud(&["new", "demo", "--region", &t.name]).await;
    assert!(
        status == 0 && blueprint.starts_with("# Anyone may reach the API") && !blueprint.contains("Secret"),
        "{blueprint}{complaint}"
    );
    assert_eq!(t.cli(&["check", "-f", "-"], &blueprint).await.0, 0);
    lab::run(&["kubectl", "apply", "--dry-run=server", "-f", "-"], &blueprint).await;
    t.finish_region().await;
}
