//! `diagnose`, on a cluster that is broken in one way after another. The booted lab has the faults inside a machine.

use super::blueprint::apply;
use crate::blueprints::small;
use crate::support::cloud::Cloud;
use crate::support::kubernetes::BLUEPRINT;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn each_fault_is_named_and_a_healthy_cluster_has_none() {
    let (_manager, t, mut blueprint) = (lab::share_manager().await, Tenant::new("doctor").await, small());
    blueprint["spec"]["preKubeadmCommands"] = json!(["echo words-of-mine"]);
    blueprint["spec"]["healthCheck"] = json!({"enabled": false});
    apply(&t, &blueprint).await;
    t.diagnosed_healthy().await;
    let change = async |spec: Value| t.patch(BLUEPRINT, "demo", json!({"spec": spec})).await;
    let workers = t.get(BLUEPRINT, "demo").await["spec"]["workers"].take();
    let with_group = async |fields: Value| {
        let machine = with(workers[0]["machine"].clone(), fields);
        change(json!({"workers": [workers[0], with(workers[0].clone(), json!({"name": "more", "machine": machine}))]}))
            .await
    };

    let quota = format!("/os-quota-sets/{}", t.cloud.project_id);
    Cloud::admin().await.put("compute", &quota, json!({"quota_set": {"instances": 2}})).await;
    with_group(json!({})).await;
    t.diagnosed("quota", "quota instances: 1 are needed, and 0 of 2 are left").await;
    t.cloud.upload_image(json!({"name": "old", "k8s": "1.31.4"})).await;
    with_group(json!({"image": {"filter": {"name": "old"}}})).await;
    Cloud::admin().await.put("compute", &quota, json!({"quota_set": {"instances": 20}})).await;
    t.diagnosed("images", "holds Kubernetes v1.31.4").await;
    with_group(json!({"flavor": {"filter": {"name": "unschedulable"}}})).await;
    t.diagnosed("servers", "No valid host").await;
    change(json!({"workers": workers})).await;
    t.diagnosed_healthy().await;

    t.patch(CLUSTER, "demo", json!({"spec": {"paused": true}})).await;
    t.diagnosed("provider", "is paused").await;
    t.patch(CLUSTER, "demo", json!({"spec": {"paused": false}})).await;
    let worker = t.cloud.list("servers").await.into_iter().find(|it| text(&it["name"]).contains("general")).unwrap();
    t.cloud.server_action(&worker["id"], json!({"os-stop": null})).await;
    t.diagnosed("servers", "is SHUTOFF").await;
    t.cloud.delete("compute", &format!("/servers/{}", text(&worker["id"]))).await;
    t.diagnosed("servers", "was deleted outside Cluster API").await;

    // Each of these comes before all the others.
    let group = t.cloud.named("security_groups", "-worker").await;
    let rule = items(&group["security_group_rules"]).iter().find(|it| it["port_range_min"] == 10250).unwrap();
    t.cloud.delete("network", &format!("/v2.0/security-group-rules/{}", text(&rule["id"]))).await;
    t.diagnosed("security-groups", "the rule ingress tcp 10250 from group ").await;
    let (router, address) = (t.cloud.only("routers").await, t.cloud.only("floatingips").await);
    t.cloud
        .put(
            "network",
            &format!("/v2.0/floatingips/{}", text(&address["id"])),
            json!({"floatingip": {"port_id": null}}),
        )
        .await;
    t.cloud
        .put(
            "network",
            &format!("/v2.0/routers/{}", text(&router["id"])),
            json!({"router": {"external_gateway_info": {}}}),
        )
        .await;
    t.diagnosed("network", "has no gateway").await;

    let (good, end) =
        (t.secret("cloud", "clouds.yaml").await, jiff::Timestamp::now() + jiff::SignedDuration::from_secs(3));
    let brief = json!({"application_credential": {"name": "brief", "expires_at": end.strftime("%FT%T").to_string()}});
    let brief = t.cloud.post("identity", &format!("/users/{}/application_credentials", t.cloud.user_id), brief).await["application_credential"].take();
    let auth = json!({"auth_url": cloud::auth_url(), "application_credential_id": brief["id"], "application_credential_secret": brief["secret"]});
    let file = json!({"clouds": {"openstack": {"auth": auth}}}).to_string();
    until("it to expire", async || check(Cloud::with_file(&file).await.is_none(), |it| *it)).await;
    t.patch(SECRET, "cloud", json!({"stringData": {"clouds.yaml": file}})).await;
    t.diagnosed("credentials", "401").await;

    let path = lab::state(&format!("tmp/{}.tar.gz", t.name));
    let (status, printed, _) = t.cli(&["diagnose", "demo", "--bundle", path.to_str().unwrap()], "").await;
    assert!(
        status == 2 && printed.contains("The first broken link: credentials") && printed.contains("\nFix: "),
        "{printed}"
    );
    let archive = lab::run(&["tar", "-xzOf", path.to_str().unwrap()], "").await;
    assert!(["KubeadmControlPlane", "SuccessfulCreate", text(&worker["name"])].iter().all(|it| archive.contains(it)));
    for secret in [text(&brief["secret"]), "words-of-mine", "ZWNobyB3b3Jkcy1vZi1taW5l", "PRIVATE KEY"] {
        assert!(!archive.contains(secret), "{secret}");
    }
    t.patch(SECRET, "cloud", json!({"stringData": {"clouds.yaml": good}})).await;
    t.run(&["delete", "demo", "--yes"]).await;
    t.finish(&[]).await;
}
