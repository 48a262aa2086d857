//! `new`, `status`, `orphans`, a blueprint's plan, and the export to Terraform.

use crate::cli::{apply, manifests, plan};
use crate::support::kubernetes::{BLUEPRINT, CONTROL_PLANE};
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn new_gives_a_cluster_that_status_and_plan_then_describe() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("new").await);
    let newer = t.cloud.upload_image(json!({"name": "tiny", "k8s": "v1.34.3"})).await;
    for (flags, message) in [
        (["--image", "tiny"], &*newer),
        (["--zones", "az9"], "choose among az1, az2, az3"),
        (["--kubernetes-version", "v1.20"], "tiny (v1.34.3)"),
    ] {
        let (status, _, complaint) = t.cli(&[&["new", "demo"], &flags[..]].concat(), "").await;
        assert!(status == 1 && complaint.contains(message), "{complaint}");
    }
    t.proxy.set_rule(|call| {
        let hide = |body: &mut Value| {
            body["token"]["catalog"].as_array_mut().unwrap().retain(|it| it["type"] != "load-balancer")
        };
        call.is("POST", "/auth/tokens").then_some(Fault::Edit(hide))
    });
    let private =
        t.cli(&["new", "demo", "--topology", "private", "--bastion", "--ssh-access", "127.2.0.0/16"], "").await.1;
    assert!(private.contains("virtualIP") && private.contains("enableFloatingIP: false"), "{private}");
    assert_eq!(t.cli(&["check", "-f", "-"], &private).await.1, "No findings.\n");
    t.proxy.heal();

    let printed = t.cli(&["new", "demo"], "").await.1;
    assert_eq!(items(&plan(&t, &printed, &[]).await.1["pools"]).len(), 4);
    apply(&t, &printed).await;
    let server = until("a first server", async || {
        check(t.cloud.list("servers").await, |all| all.iter().any(|it| it["status"] == "ACTIVE"))
    })
    .await
    .remove(0);
    assert!(text(&server["name"]).starts_with("demo-control-plane-"));
    assert_eq!((&server["flavor"]["original_name"], &server["image"]["id"]), (&json!("small"), &json!(newer)));
    assert_eq!(t.get(OSC, "demo").await["status"]["initialization"]["provisioned"], true);
    let tree = t.cli(&["status", "demo"], "").await.1;
    for id in [&server["id"], &t.cloud.only("loadbalancers").await["id"]] {
        assert!(
            tree.lines().any(|line| line.contains(text(id))
                && ["ACTIVE", "PENDING_UPDATE"].iter().any(|state| line.ends_with(state))),
            "{tree}"
        );
    }
    assert!(tree.contains("RollingOut") && !tree.contains('\x1b'), "{tree}");

    assert_eq!(plan(&t, &printed, &[]).await.1["pools"], json!([]));
    let edited =
        printed.replace("version: v1.34.3", "version: v1.34.4\n  ntpServers: [a.test]").replace("    - az3\n", "");
    let pools = plan(&t, &edited, &[]).await.1["pools"].take();
    assert_eq!(
        pools[0]["changes"],
        json!(["upgrade from v1.34.3 to v1.34.4", "roll, because of spec.ntpServers, spec.version"])
    );
    assert!(
        pools[1]["changes"][0] == "scale from 1 to 2"
            && text(&pools[1]["changes"][2]).starts_with("roll, because of spec.ntpServers")
    );
    assert_has(&pools[3], json!({"name": "demo-general-az3", "changes": ["remove, with its machines"]}));

    t.delete(BLUEPRINT, "demo").await;
    assert_eq!(t.list(CONTROL_PLANE).await.len(), 0);
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn orphans_are_listed_and_deleted_only_by_name_and_with_consent() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("orphans").await);
    let other = t.in_same_project("living").await;
    other.cluster("c", json!({})).await;
    other.ready(OSC, "c").await;
    t.cloud.make_network("unmarked", "10.9.0.0/24").await;
    let staying = t.cloud.listing().await;
    t.cluster("c", tenant::full()).await;
    t.machine("m", json!({"managedServerGroup": {}})).await;
    let (status, followed, _) = t.cli(&["status", "c", "--watch"], "").await;
    let last = followed.rsplit("\n\n").next().unwrap();
    assert!(status == 0 && followed.contains("WaitingFor") && last.contains("server  m"), "{followed}");
    assert_eq!(t.cli(&["orphans"], "").await.1, "No orphans.\n");

    // As when a management cluster is lost.
    for (kind, name) in [(OSM, "m"), (OSC, "c")] {
        t.annotate(kind, name, PAUSED, "".into()).await;
        t.paused(kind, name).await;
        t.patch(kind, name, json!({"metadata": {"finalizers": null}})).await;
        t.delete(kind, name).await;
    }
    let (before, owners) = (t.cloud.listing().await, ["c", "m"].map(|name| format!("{}/{name}", t.name)));
    let listed: Vec<Value> = serde_json::from_str(&t.cli(&["orphans", "-o", "json"], "").await.1).unwrap();
    let kinds =
        "floatingip loadbalancer network port port router security_group security_group server server_group subnet";
    assert_eq!(column(&listed, "kind").join(" "), kinds);
    assert!(column(&listed, "owner").iter().all(|owner| owners.contains(owner)));
    for (arguments, message) in [
        (&["--delete", &owners[0]][..], "confirm with --yes"),
        (&["--delete", &format!("{}/c", other.name), "--yes"], "no orphan has"),
    ] {
        let (status, _, complaint) = t.cli(&[&["orphans"], arguments].concat(), "").await;
        assert!(status == 1 && complaint.contains(message), "{complaint}");
    }
    assert_eq!(t.cloud.listing().await, before);
    let (status, _, complaint) = t.cli(&["orphans", "--delete", &owners[0], "--delete", &owners[1], "--yes"], "").await;
    assert_eq!((status, t.cloud.listing().await), (0, staying), "{complaint}");
    other.delete(CLUSTER, "c").await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn an_export_is_applied_by_opentofu_and_a_cluster_runs_on_it_unchanged() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("tofu").await);
    let rule = json!({"name": "a", "description": "${var.x} %{ \"y\"\n", "direction": "ingress", "protocol": "udp"});
    let spec = json!({
        "managedSubnets": [{"cidr": "10.6.0.0/24", "allocationPools": [{"start": "10.6.0.9", "end": "10.6.0.99"}]}],
        "managedSecurityGroups": {"workerNodesSecurityGroupRules": [rule]},
        "apiServer": {"managedLoadBalancer": {"allowedCIDRs": ["127.5.0.0/16"]}},
    });
    let (folder, (status, hcl, complaint)) =
        (lab::state(&t.name), t.cli(&["plan", "-f", "-", "-o", "terraform"], &manifests(&spec)).await);
    assert_eq!((status, t.proxy.writes()), (0, Vec::new()), "{complaint}");
    // The provider is put where OpenTofu would have fetched it to, so that it asks no registry.
    let plugins = folder.join("plugins/registry.opentofu.org/terraform-provider-openstack");
    std::fs::create_dir_all(&plugins).unwrap();
    lab::run(&["cp", "-rs", &lab::env("OPENSTACK_LAB_TERRAFORM_PROVIDER"), plugins.to_str().unwrap()], "").await;
    std::fs::write(folder.join("main.tf"), hcl).unwrap();
    let (variables, chdir) = (t.variables(), format!("-chdir={}", folder.display()));
    let tofu = async |arguments: &[&str]| {
        let variables: Vec<&str> = variables.iter().map(String::as_str).collect();
        lab::run(
            &[
                &["env"],
                &variables[..],
                &["OS_USE_OCTAVIA=true", "TF_CLI_CONFIG_FILE=/dev/null", "tofu", &chdir],
                arguments,
            ]
            .concat(),
            "",
        )
        .await
    };
    for arguments in
        [&["fmt", "-check"][..], &["init", "-plugin-dir=plugins"], &["validate"], &["apply", "-auto-approve"]]
    {
        tofu(arguments).await;
    }
    let (theirs, output) = (t.cloud.listing().await, tofu(&["output", "-raw", "cluster_spec"]).await);
    let group = t.cloud.named("security_groups", "-worker").await;
    assert!(items(&group["security_group_rules"]).iter().any(|it| it["description"] == rule["description"]));

    let output: Value = serde_json::from_str(&output).unwrap();
    let mut spec = with(spec, json!({"lifecycle": output["lifecycle"]}));
    spec["apiServer"]["floatingIP"] = output["apiServer"]["floatingIP"].clone();
    assert_has(&plan(&t, &manifests(&spec), &[]).await.1, json!({"actions": [], "warnings": []}));
    t.proxy.forget_calls();
    apply(&t, &manifests(&spec)).await;
    assert_eq!(t.ready(OSC, "c").await["spec"]["controlPlaneEndpoint"]["host"], output["apiServer"]["floatingIP"]);
    assert_eq!(t.proxy.writes(), [""; 0]);
    t.control_plane_machine("m").await;
    t.ready(OSM, "m").await;
    t.finish(&theirs).await;
    assert_eq!(t.cloud.members(&t.cloud.only("pools").await).await.len(), 0);
    tofu(&["destroy", "-auto-approve"]).await;
}
