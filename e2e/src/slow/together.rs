//! What the provider manages for its user, all in one cluster with a real control plane, and then moved.

use super::regions::ROTATE;
use crate::lifecycle::settle;
use crate::pools::{pool_ref, ranges};
use crate::support::cloud::Cloud;
use crate::support::kubernetes::{ADDRESS, CLAIM, DEPLOYMENT, FLOATING_POOL, IP_POOL, Namespace, OSMT, REGION};
use crate::support::region::in_domain;
use crate::support::*;

/// The kube-vip template, with a region, a managed key, and workers in a group and in both pools.
async fn manifests(t: &Tenant) -> String {
    let counts = ["--flavor", "kube-vip", "--control-plane-machine-count", "1", "--worker-machine-count", "1"];
    let template = t.template(&["OPENSTACK_SSH_KEY_NAME="], &counts).await;
    let mut objects: Vec<Value> = serde_saphyr::from_str_multiple(&template).unwrap();
    for object in &mut objects {
        if object["kind"] == OSC.2 {
            object["spec"] = with(with(object["spec"].take(), t.region_identity()), json!({"managedSSHKey": {}}));
        } else if object["kind"] == OSMT.2 && object["metadata"]["name"] == "demo-md-0" {
            let more = json!({
                "managedServerGroup": {},
                "floatingIPPoolRef": pool_ref(FLOATING_POOL, "floating"),
                "ports": [{"ipPoolRef": pool_ref(IP_POOL, "fixed")}],
            });
            object["spec"]["template"]["spec"] = with(object["spec"]["template"]["spec"].take(), more);
        }
    }
    json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()
}

/// Each worker has the addresses that its claims were given, the managed key and its pool's group.
async fn assert_workers(namespace: &Namespace, project: &Cloud, count: usize) -> Value {
    let mut servers = project.list("servers").await;
    assert_eq!(column(&servers, "key_name"), vec![text(&project.key_pairs().await[0]["name"]); count + 1]);
    servers.retain(|server| text(&server["name"]).contains("-md-0-"));
    let mut groups = project.list("server_groups").await;
    groups.sort_by_key(|group| group["name"].to_string());
    assert_eq!((groups.len(), sorted(&groups[1]["members"])), (2, column(&servers, "id")));
    let floating = project.list("floatingips").await;
    for name in column(&servers, "name") {
        let given = async |claim: &str| {
            namespace.get(ADDRESS, &format!("{name}-{claim}-address")).await["spec"]["address"].take()
        };
        let (fixed, outside) = (given("0-ip").await, given("floating-ip").await);
        assert_eq!(project.named("ports", &format!("{name}-0")).await["fixed_ips"][0]["ip_address"], fixed);
        assert!(floating.iter().any(|it| it["floating_ip_address"] == outside && it["fixed_ip_address"] == fixed));
    }
    groups[1]["id"].take()
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_region_groups_pools_and_a_key_serve_one_cluster_through_a_rotation_a_crash_and_a_move() {
    let (_manager, t) = (lab::own_manager().await, Tenant::new("together").await);
    t.region(json!({"rotation": {"overlap": "45s"}})).await;
    t.create(IP_POOL, "fixed", json!({"spec": ranges("10.6.0.11", "10.6.0.19")})).await;
    let identity = json!({"name": "demo-credentials", "cloudName": "openstack"});
    t.create(FLOATING_POOL, "floating", json!({"spec": {"identityRef": identity, "reclaimPolicy": "Retain"}})).await;
    t.proxy.set_rule(|call| call.is("POST", "/application_credentials").then_some(Fault::Hang));
    lab::run(&["kubectl", "apply", "-f", "-"], &manifests(&t).await).await;
    until("the credential's create", async || {
        check(t.proxy.count("POST", "/application_credentials"), |count| *count > 0)
    })
    .await;
    t.proxy.heal();
    lab::crash_manager().await;
    settle(&t, 1, 1, "v1.34.2").await;
    let group = assert_workers(&t, &t.project_of("demo").await, 1).await;

    let old_file = t.secret("demo-credentials", "clouds.yaml").await;
    t.patch(DEPLOYMENT, "demo-md-0", json!({"spec": {"replicas": 3}})).await;
    until("the new claims", async || check(t.list(CLAIM).await, |claims| claims.len() > 2)).await;
    t.annotate(OSC, "demo", ROTATE, "now".into()).await;
    until("the new credential", async || {
        check(t.secret("demo-credentials", "clouds.yaml").await, |file| *file != old_file)
    })
    .await;
    lab::crash_manager().await;
    let _manager = _manager.downgrade();
    settle(&t, 1, 3, "v1.34.2").await;
    until("the revocation", async || check(Cloud::with_file(&old_file).await.is_some(), |works| !works)).await;
    let project = t.project_of("demo").await;
    assert_workers(&t, &project, 3).await;

    let _second = lab::second_cluster().await;
    t.patch(SECRET, "manager", json!({"metadata": {"labels": {"clusterctl.cluster.x-k8s.io/move": ""}}})).await;
    let resources = project.listing().await;
    t.proxy.forget_calls();
    let target = t.move_to_second().await;
    settle(&target, 1, 3, "v1.34.2").await;
    target.ready(OSC, "demo").await;
    assert_eq!((t.proxy.writes(), project.listing().await), (Vec::new(), resources));

    // A new template rolls the workers, in the same group.
    let spec = target.get(OSMT, "demo-md-0").await["spec"].take();
    target.create(OSMT, "next", json!({"spec": spec})).await;
    let old = target.list(MACHINE).await;
    target
        .patch(
            DEPLOYMENT,
            "demo-md-0",
            json!({"spec": {"replicas": 1, "template": {"spec": {"infrastructureRef": {"name": "next"}}}}}),
        )
        .await;
    let is_new = |machine: &Value| old.iter().all(|it| it["metadata"]["name"] != machine["metadata"]["name"]);
    until("the roll", async || check(target.list(MACHINE).await, |all| all.len() == 2 && all.iter().any(is_new))).await;
    settle(&target, 1, 1, "v1.34.2").await;
    assert_eq!(assert_workers(&target, &project, 1).await, group);

    // The project goes only once it is empty. An administrator confirms that nothing has outlived it.
    target.delete(CLUSTER, "demo").await;
    assert_eq!(in_domain(&format!("{}-demo", t.name)).await.len(), 0);
    let (admin, id) = (Cloud::admin().await, &project.project_id);
    let groups = admin.get("compute", "/os-server-groups?all_projects=1").await;
    assert!(items(&groups["server_groups"]).iter().all(|group| group["project_id"] != *id));
    assert_eq!(admin.get("compute", &format!("/os-keypairs?user_id={}", project.user_id)).await["keypairs"], json!([]));
    for kind in ["floatingips", "ports", "networks", "routers"] {
        assert_eq!(admin.get("network", &format!("/v2.0/{kind}?project_id={id}")).await[kind], json!([]));
    }
    target.delete(FLOATING_POOL, "floating").await;
    target.delete(IP_POOL, "fixed").await;
    assert_eq!([target.list(CLAIM).await, target.list(ADDRESS).await].concat().len(), 0);
    target.delete(REGION, &t.name).await;
    // The move copied the region and took its Secret away.
    t.create(SECRET, "manager", json!({"data": target.get(SECRET, "manager").await["data"]})).await;
    t.finish_region().await;
    t.finish(&[]).await;
}
