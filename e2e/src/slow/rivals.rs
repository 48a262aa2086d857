//! Other managers: a standby, and one in another management cluster.

use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

use crate::support::manager::Manager;
use crate::support::*;

/// A kubeconfig that leads through a task. Aborting the task cuts its connections.
async fn severable_kubeconfig(name: &str) -> (String, JoinHandle<()>) {
    let file = std::fs::read_to_string(lab::state("management/capo.kubeconfig")).unwrap();
    let parsed: Value = serde_saphyr::from_str(&file).unwrap();
    let target = text(&parsed["clusters"][0]["cluster"]["server"]).trim_start_matches("https://").to_owned();
    let (listener, path) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), lab::state(&format!("{name}.kubeconfig")));
    std::fs::write(&path, file.replace(&target, &listener.local_addr().unwrap().to_string())).unwrap();
    let relay = tokio::spawn(async move {
        let mut connections = JoinSet::new();
        while let Ok((mut near, _)) = listener.accept().await {
            let mut far = TcpStream::connect(&target).await.unwrap();
            connections.spawn(async move { tokio::io::copy_bidirectional(&mut near, &mut far).await });
        }
    });
    (path.to_str().unwrap().into(), relay)
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_leader_that_is_cut_off_or_killed_in_mid_create_leaves_nothing_twice() {
    let (_manager, t) = (lab::own_manager().await, Tenant::new("leaders").await);
    let webhooks = lab::webhook_arguments();
    let _stopped = lab::stop_manager().await;
    let idle: Vec<&str> = webhooks.iter().map(String::as_str).chain(["--namespace=default"]).collect();
    let _webhooks = Manager::start(&idle).await;
    let args = ["--leader-elect", "--leader-election-id", &t.name, "--namespace", &t.name];
    let (kubeconfig, relay) = severable_kubeconfig(&t.name).await;
    let first = Manager::start(&[&args[..], &["--kubeconfig", &kubeconfig]].concat()).await;
    first.leads().await;
    let second = Manager::start(&args).await;

    // The first gets its answer and goes on working, but can record nothing.
    let cut = relay.abort_handle();
    t.proxy.on_first_writes(move |call| {
        if call.is("POST", "/subnets") {
            cut.abort();
        }
        call.is("POST", "/servers").then_some(Fault::Hang)
    });
    t.cluster("c", tenant::full()).await;
    t.control_plane_machine("m").await;
    assert_eq!(first.exit().await.0, Some(1));
    second.leads().await;
    let third = Manager::start(&args).await;
    until("the server's create", async || check(t.proxy.hung(), |count| *count > 0)).await;
    second.kill().await;
    third.leads().await;
    t.ready(OSM, "m").await;
    crate::faults::assert_one_of_each(&t).await;
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_cluster_of_the_same_name_in_another_management_cluster_touches_nothing() {
    let (_manager, _second, t) = (lab::share_manager().await, lab::second_cluster().await, Tenant::new("twin").await);
    let (network, subnet) = t.cloud.make_network("shared", "10.9.0.0/24").await;
    let shared =
        json!({"managedSubnets": null, "network": {"id": network["id"]}, "cloudProvider": {"mode": "ConfigOnly"}});
    let twin = t.namesake().await;
    t.cluster("c", shared.clone()).await;
    t.cluster("full", tenant::full()).await;
    t.machine("m", json!({})).await;
    t.ready(OSM, "m").await;
    t.ready(OSC, "full").await;
    let name = t.ready(OSC, "c").await["status"]["cloudProviderName"].take();
    crate::cleanup::service(&t, text(&name), "web", &subnet["id"]).await;
    let before = t.cloud.listing().await;

    let credentials = until("the credential", async || check(t.issued_credentials().await, |all| all.len() == 1)).await;
    twin.cluster("c", shared).await;
    twin.cluster("full", tenant::full()).await;
    twin.machine("m", json!({})).await;
    twin.machine("n", json!({})).await;
    twin.reason(OSC, "full", "NotOwned", &["is not this object's"]).await;
    twin.reason(OSM, "m", "NotOwned", &["is not this object's"]).await;
    twin.ready(OSM, "n").await;
    twin.finish_beside(&before, &credentials).await;
    let ids: Vec<&str> = before.iter().map(|line| line.rsplit('"').nth(1).unwrap()).collect();
    assert!(twin.proxy.writes().iter().all(|write| ids.iter().all(|id| !write.contains(id))));
    t.finish(&before.into_iter().filter(|line| line.contains("\"shared\"")).collect::<Vec<_>>()).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn an_allow_list_holds_for_the_secret_and_for_the_catalog() {
    let (_manager, t, other) = (lab::own_manager().await, Tenant::new("allowed").await, Tenant::new("barred").await);
    let (webhooks, allowed) = (lab::webhook_arguments(), format!("--allowed-endpoints={}", t.proxy.origin()));
    let _stopped = lab::stop_manager().await;
    let args: Vec<&str> = webhooks.iter().map(String::as_str).chain([&*allowed, "--namespace", &t.name]).collect();
    let _manager = Manager::start(&args).await;
    t.patch(SECRET, "cloud", other.credentials(json!({}))).await;
    t.cluster("c", json!({})).await;
    t.reason(OSC, "c", "OpenStackAuthenticationFailed", &[&other.proxy.origin(), "--allowed-endpoints"]).await;
    assert_eq!(other.proxy.calls().len(), 0);

    // The proxy does not reroute this spelling, so the catalog leads straight to the lab's Neutron.
    let bypass = |body: &mut Value| {
        for service in body["token"]["catalog"].as_array_mut().unwrap().iter_mut().filter(|it| it["type"] == "network")
        {
            *service = serde_json::from_str(&service.to_string().replace("http://", "HTTP://")).unwrap();
        }
    };
    t.proxy.set_rule(move |call| call.is("POST", "/auth/tokens").then_some(Fault::Edit(bypass)));
    t.patch(SECRET, "cloud", t.credentials(json!({}))).await;
    t.reason(OSC, "c", "OpenStackError", &[&t.cloud.endpoints["network"], "--allowed-endpoints"]).await;
    t.proxy.heal();
    t.patch(SECRET, "cloud", t.credentials(json!({"project_id": t.cloud.project_id}))).await;
    t.ready(OSC, "c").await;
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn managers_that_are_split_by_namespace_or_by_label_share_a_fleet_without_overlap() {
    let (_manager, t) = (lab::own_manager().await, Tenant::new("split").await);
    let (apart, webhooks) = (t.in_same_project("apart").await, lab::webhook_arguments());
    let _stopped = lab::stop_manager().await;
    let mut managers = Vec::new();
    for (index, share) in
        ["--watch-filter=a", "--watch-filter=b", &format!("--namespace={}", apart.name)].into_iter().enumerate()
    {
        let lease = format!("--leader-election-id={}-{index}", t.name);
        let serves = webhooks.iter().map(String::as_str).filter(|_| index == 0);
        managers.push(
            Manager::start(&["--leader-elect", &lease, share].into_iter().chain(serves).collect::<Vec<_>>()).await,
        );
    }
    for name in ["a", "b"] {
        t.cluster_with(name, json!({"labels": {"cluster.x-k8s.io/watch-filter": name}}), json!({})).await;
    }
    apart.cluster("c", json!({})).await;
    for (tenant, name) in [(&t, "a"), (&t, "b"), (&apart, "c")] {
        tenant.ready(OSC, name).await;
    }
    assert_eq!(t.cloud.list("networks").await.len(), 3);
    apart.delete(CLUSTER, "c").await;
    t.finish(&[]).await;
    for manager in &managers {
        manager.leads().await;
        for request in ["network_create", "network_delete"] {
            assert_eq!(
                manager.metric(&format!("capo_openstack_api_requests_total{{request=\"{request}\"}}")).await,
                1.0
            );
        }
    }
}
