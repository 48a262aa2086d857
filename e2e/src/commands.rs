//! The commands that need no running cluster: with no rights, with only a region, and before a migration.

use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_user_with_no_rights_or_no_cluster_is_told_what_to_do() {
    let t = Tenant::new("rights").await;
    lab::run(&["kubectl", "create", "serviceaccount", "nobody", "-n", &t.name], "").await;
    let token = lab::run(&["kubectl", "create", "token", "nobody", "-n", &t.name], "").await;
    let printed = lab::run(&["kubectl", "config", "view", "--flatten", "--minify", "-o", "json"], "").await;
    let mut file: Value = serde_json::from_str(&printed).unwrap();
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
