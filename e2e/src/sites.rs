//! Ordinary sites and leftovers, against the real services.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use capo_testkit::with as merged;
use reqwest::Method;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::blueprints::{add_example_entry, example};
use crate::support::cloud::Cloud;
use crate::support::kubernetes::{BLUEPRINT, OSMT};
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn an_unfiltered_network_with_two_subnets_carries_a_cluster_whose_bastion_is_refused() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("site").await);
    let network = t.cloud.make("network", json!({"name": "own", "port_security_enabled": false})).await;
    let mut subnets = Vec::new();
    for cidr in ["10.1.0.0/24", "10.2.0.0/24"] {
        let fields = json!({"network_id": network["id"], "cidr": cidr, "ip_version": 4, "enable_dhcp": false});
        subnets.push(json!({"id": t.cloud.make("subnet", fields).await["id"]}));
    }
    // Only the second is routed.
    t.cloud.make_router(json!({}), &subnets[1]).await;
    let theirs = t.cloud.listing().await;

    let bastion = json!({"spec": {"flavor": {"filter": {"name": "diskless"}}, "image": {"filter": {"name": "tiny"}}}});
    let spec = json!({"managedSubnets": null, "subnets": subnets, "enableExternalNetwork": true, "apiServer": null});
    t.cluster("c", with(spec, json!({"managedSecurityGroups": {}, "bastion": bastion, "tags": ["Prod", "prod"]})))
        .await;
    t.control_plane_machine("m").await;
    t.ready(OSM, "m").await;
    let attached = async || check(t.cloud.only("floatingips").await, |it| it["port_id"].is_string());
    assert!(text(&until("the floating IP", attached).await["fixed_ip_address"]).starts_with("10.2.0."));
    t.wait(OSC, "c", "the bastion's refusal", |it| condition(it, "BastionReady")["status"] == "False").await;
    t.finish(&theirs).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_rejected_load_balancer_s_port_and_a_snapshot_hold_up_no_deletion() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("left").await);
    t.cluster("c", json!({})).await;
    t.machine("m", json!({"rootVolume": {"sizeGiB": 1}})).await;
    t.ready(OSM, "m").await;
    let volume = t.cloud.only("volumes").await;
    let snapshot = t
        .cloud
        .post("block-storage", "/snapshots", json!({"snapshot": {"volume_id": volume["id"], "force": true}}))
        .await;
    let path = format!("/snapshots/{}", text(&snapshot["snapshot"]["id"]));
    t.cloud.settled("block-storage", &path, "snapshot", ("status", "available")).await;

    let member = json!({"address": "10.6.0.9", "protocol_port": 80});
    let pool = json!({"name": "p", "protocol": "TCP", "lb_algorithm": "ROUND_ROBIN", "members": [member, member]});
    let listener = json!({"protocol": "TCP", "protocol_port": 80, "default_pool": pool});
    let body = json!({"loadbalancer": {"vip_subnet_id": t.cloud.only("subnets").await["id"], "listeners": [listener]}});
    let reply =
        t.cloud.request(Method::POST, "load-balancer", "/v2/lbaas/loadbalancers").json(&body).send().await.unwrap();
    assert!(
        !reply.status().is_success() && column(&t.cloud.list("ports").await, "name").concat().contains("octavia-lb-")
    );

    t.delete(CLUSTER, "c").await;
    t.event("Kept", text(&volume["id"])).await;
    assert_eq!([t.cloud.list("ports").await, t.cloud.list("networks").await].concat().len(), 0);
    assert!(t.cli(&["orphans"], "").await.1.contains(text(&volume["id"])));
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn check_and_plan_agree_with_an_apply_and_a_patch_s_pause_ends_with_the_patch() {
    let (_manager, t, admin) = (lab::share_manager().await, Tenant::new("agree").await, Cloud::admin().await);
    add_example_entry(&t).await;
    let hardware = json!({"flavor": {"filter": {"name": "small"}}, "image": {"filter": {"name": "tiny"}}});
    let infrastructure = json!({"apiServer": {"virtualIP": {}}, "cloudProvider": {"enabled": false}});
    let spec = json!({"infrastructure": infrastructure, "addons": null, "controlPlane": {"replicas": 1, "machine": hardware}, "workers": null});
    let blueprint = merged(example("blueprint"), json!({"spec": spec}));
    let run = async |command, spec: Value| {
        let (status, printed, errors) =
            t.cli(&[command, "-f", "-"], &merged(blueprint.clone(), json!({"spec": spec})).to_string()).await;
        (status, printed + &errors)
    };
    let says = |(status, printed): (i32, String), expected: i32, parts: &[&str]| {
        assert!(status == expected && parts.iter().all(|part| printed.contains(part)), "{status} {printed}");
    };

    let quotas = format!("/v2.0/quotas/{}", t.cloud.project_id);
    admin.put("network", &quotas, json!({"quota": {"security_group_rule": 12}})).await;
    admin
        .put(
            "compute",
            &format!("/os-quota-sets/{}", t.cloud.project_id),
            json!({"quota_set": {"server_group_members": 10}}),
        )
        .await;
    let group = json!({"name": "a", "autoscaling": {"min": 1, "max": 11}, "machine": hardware});
    let misspelt = json!({"kind": "KubeadmControlPlane", "merge": {"spec": {"replica": 3}}});
    let findings =
        ["quota security_group_rule", "spec.workers[0].autoscaling.max", ".spec.replica: field not declared"];
    says(run("check", json!({"workers": [group], "patches": [misspelt]})).await, 1, &findings);
    admin.put("network", &quotas, json!({"quota": {"security_group_rule": 100}})).await;

    let reference = json!({"apiGroup": OSC.0, "kind": OSC.2, "name": "other"});
    t.create(CLUSTER, "demo", json!({"spec": {"infrastructureRef": reference}})).await;
    says(run("plan", json!({})).await, 1, &["Cluster demo exists but is not this blueprint's"]);
    t.delete(CLUSTER, "demo").await;

    t.create(BLUEPRINT, "demo", json!({"spec": blueprint["spec"]})).await;
    t.wait(OSC, "demo", "the cluster", |it| condition(it, "Ready")["status"] == "True").await;
    until("the pools", async || check(t.list(OSMT).await, |all| !all.is_empty())).await;
    t.patch(OSC, "demo", json!({"spec": {"tags": ["by-hand"]}})).await;
    until("the tag", async || check(t.cloud.only("networks").await, |it| it["tags"] == json!(["by-hand"]))).await;
    until("an empty plan", async || check(run("plan", json!({})).await, |it| it.0 == 0)).await;

    let pause = json!({"patches": [{"kind": "Cluster", "merge": {"spec": {"paused": true}}}]});
    says(run("plan", pause.clone()).await, 2, &["Cluster demo: update spec.paused"]);
    t.patch(BLUEPRINT, "demo", json!({"spec": pause})).await;
    t.paused(BLUEPRINT, "demo").await;
    t.patch(BLUEPRINT, "demo", json!({"spec": {"patches": null}})).await;
    t.wait(CLUSTER, "demo", "the end of the pause", |it| it["spec"]["paused"] != true).await;
    t.delete(BLUEPRINT, "demo").await;
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn check_holds_a_blueprint_to_its_region() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("offer").await);
    t.region(json!({"namespaceSelector": {"matchLabels": {"tier": "other"}}})).await;
    t.ready(kubernetes::REGION, &t.name).await;
    let identity = json!({"identityRef": {"type": "Region", "name": t.name, "cloudName": null}});
    let spec =
        json!({"infrastructure": identity, "controlPlane": {"machine": {"flavor": {"filter": {"name": "none"}}}}});
    let (status, printed, _) =
        t.cli(&["check", "-f", "-"], &merged(example("blueprint"), json!({"spec": spec})).to_string()).await;
    assert!(
        status == 1 && printed.contains("does not admit") && printed.contains("\"none\" is not in the catalogue"),
        "{printed}"
    );
    t.finish_region().await;
}

/// Its address, and how many tunnels it has opened. Each leads to `target`, whatever was asked for.
async fn tunnel(target: String) -> (String, Arc<AtomicUsize>) {
    let (listener, opened) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::new(AtomicUsize::new(0)));
    let result = (listener.local_addr().unwrap().to_string(), opened.clone());
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let (mut client, mut head) = (BufReader::new(client), String::new());
            while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).await.unwrap() > 0 {}
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            opened.fetch_add(1, Ordering::Relaxed);
            let mut server = TcpStream::connect(&target).await.unwrap();
            tokio::spawn(async move { tokio::io::copy_bidirectional(&mut client, &mut server).await });
        }
    });
    result
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn commands_reach_kubernetes_through_a_proxy_unless_it_is_exempt() {
    let (direct, binary) = (lab::env("KUBECONFIG"), lab::env("CAPO_RS_BINARY"));
    let mut file: Value = serde_saphyr::from_str(&std::fs::read_to_string(&direct).unwrap()).unwrap();
    let cluster = &mut file["clusters"][0]["cluster"];
    let (proxy, opened) = tunnel(text(&cluster["server"]).trim_start_matches("https://").into()).await;
    // Only the proxy knows the way to this name.
    (cluster["server"], cluster["tls-server-name"]) = ("https://api.invalid".into(), "127.0.0.1".into());
    let behind = lab::state("tmp/behind-a-proxy.kubeconfig");
    std::fs::write(&behind, file.to_string()).unwrap();
    for (kubeconfig, is_used) in [(&*direct, false), (behind.to_str().unwrap(), true)] {
        let command = [
            "env",
            "NO_PROXY=",
            "no_proxy=",
            &format!("HTTPS_PROXY={proxy}"),
            &binary,
            "status",
            "none",
            "--kubeconfig",
            kubeconfig,
        ];
        let (_, _, errors) = lab::try_run(&command, "").await;
        assert!(errors.contains("there is no") && (opened.load(Ordering::Relaxed) > 0) == is_used, "{errors}");
    }
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn new_keeps_the_interface_leaves_room_for_the_image_and_refuses_one_of_another_minor() {
    let t = Tenant::new("choose").await;
    let (variables, binary) = (t.variables(), lab::env("CAPO_RS_BINARY"));
    let variables: Vec<&str> = variables.iter().map(String::as_str).collect();
    t.proxy.set_rule(|call| {
        let shrink =
            |body: &mut Value| body["flavors"].as_array_mut().unwrap().iter_mut().for_each(|it| it["disk"] = 10.into());
        call.is("GET", "/flavors/detail").then_some(Fault::Edit(shrink))
    });
    let printed =
        lab::run(&[&["env", "OS_INTERFACE=internal"], &variables[..], &[&binary, "new", "demo"]].concat(), "").await;
    assert!(printed.contains("interface: internal") && printed.contains("sizeGiB: 40"), "{printed}");
    let (status, _, complaint) = t.cli(&["new", "demo", "--image=tiny", "--kubernetes-version=v1.33.1"], "").await;
    assert!(status == 1 && complaint.contains("holds Kubernetes v1.34.3"), "{complaint}");
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn check_warns_of_a_virtual_ip_on_a_network_of_another_project() {
    let (t, owner) = (Tenant::new("borrow").await, Tenant::new("lend").await);
    let (network, _) = owner.cloud.make_network("lent", "10.1.0.0/24").await;
    let policy = json!({"object_type": "network", "object_id": network["id"], "action": "access_as_shared", "target_tenant": t.cloud.project_id});
    owner.cloud.post("network", "/v2.0/rbac-policies", json!({"rbac_policy": policy})).await;
    let manifests = crate::cli::manifests(&json!({"network": {"id": network["id"]}, "apiServer": {"virtualIP": {}}}));
    let (status, printed, _) = t.cli(&["check", "-f", "-"], &manifests).await;
    assert!(status == 0 && printed.contains("needs address pairs"), "{printed}");
}
