//! Blueprints and the cloud provider, as far as they go without a control plane.

use crate::support::cloud::Cloud;
use crate::support::kubernetes::{APPS_DEPLOYMENT, BLUEPRINT, CONFIG_MAP, CONTROL_PLANE};
use crate::support::*;

/// The example, with one machine in each pool.
pub fn small() -> Value {
    let mut blueprint = example("blueprint");
    (blueprint["spec"]["controlPlane"]["replicas"], blueprint["spec"]["workers"][0]["replicas"]) = (1.into(), 1.into());
    blueprint
}

pub fn example(name: &str) -> Value {
    let path = format!("{}/../examples/{name}.yaml", env!("CARGO_MANIFEST_DIR"));
    serde_saphyr::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// Gives the tenant's Secret the entry that the examples name, beside its own.
pub async fn add_example_entry(t: &Tenant) {
    let mut file: Value = serde_json::from_str(&t.secret("cloud", "clouds.yaml").await).unwrap();
    file["clouds"]["openstack"] = file["clouds"]["test"].clone();
    file["clouds"]["other"] = json!({"auth": {"password": "another-cloud-s-secret"}});
    t.patch(SECRET, "cloud", json!({"stringData": {"clouds.yaml": file.to_string()}})).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn every_finding_is_reported_at_once_and_nothing_is_created() {
    let (_manager, t, admin) = (lab::share_manager().await, Tenant::new("checks").await, Cloud::admin().await);
    add_example_entry(&t).await;
    admin.put("compute", &format!("/os-quota-sets/{}", t.cloud.project_id), json!({"quota_set": {"cores": 18}})).await;
    admin
        .put("network", &format!("/v2.0/quotas/{}", t.cloud.project_id), json!({"quota": {"security_group": 1}}))
        .await;
    t.cloud.upload_image(json!({"name": "arm", "architecture": "aarch64", "min_disk": 90})).await;
    let (network, _) = t.cloud.make_network("theirs", "192.168.7.0/24").await;
    let port = t.cloud.make("port", json!({"network_id": network["id"]})).await;
    let theirs = t.cloud.listing().await;

    let mut spec = example("blueprint")["spec"].take();
    let refusal =
        t.try_create(BLUEPRINT, "demo", json!({"spec": with(spec.clone(), json!({"version": "1.34"}))})).await;
    assert!(refusal.unwrap_err().contains("spec.version: "));
    spec["infrastructure"]["network"] = json!({"id": network["id"]});
    spec["infrastructure"]["apiServer"] = json!({"fixedIP": port["fixed_ips"][0]["ip_address"]});
    spec["network"] = json!({"pods": ["172.16.0.0/16"]});
    spec["manifests"] = json!([{"kind": "Secret", "name": "cloud"}]);
    spec["controlPlane"]["machine"]["flavor"]["filter"]["name"] = "tiny".into();
    spec["controlPlane"]["machine"]["sshKeyName"] = "none".into();
    spec["workers"][0] = with(spec["workers"][0].take(), json!({"zones": ["az1", "az9"], "architecture": "amd64"}));
    spec["workers"][0]["machine"]["image"]["filter"]["name"] = "arm".into();
    let older = json!({"capo-rs.cluster.x-k8s.io/applied-by": "99.0.0"});
    t.create(BLUEPRINT, "demo", json!({"metadata": {"annotations": older}, "spec": spec})).await;
    t.reason(BLUEPRINT, "demo", "ProviderTooOld", &["99.0.0"]).await;
    t.annotate(BLUEPRINT, "demo", "capo-rs.cluster.x-k8s.io/allow-older-provider", "true".into()).await;
    let findings = [
        "spec.infrastructure.apiServer.fixedIP: 192.168.7.",
        "spec.controlPlane.machine.image: no active image matches",
        "spec.controlPlane.machine.sshKeyName: no key pair",
        "spec.controlPlane.machine.flavor: tiny has 1 vCPUs",
        "spec.workers[0].zones: Nova has no available zone \"az9\"",
        "spec.workers[0].machine.flavor: gives 80 GiB of disk, and the image needs 90",
        "spec.workers[0].machine.image: is for arm64",
        "spec.manifests[0]: there is no Secret cloud of type",
        "quota cores: 19 are needed, and 18 of 18 are left",
        "quota security_group: 2 are needed",
    ];
    let blueprint = t.reason(BLUEPRINT, "demo", "ChecksFailed", &findings).await;
    assert_eq!(condition(&blueprint, "ChecksPassed")["status"], "False");
    assert_eq!([t.list(CLUSTER).await, t.list(OSC).await, t.list(CONTROL_PLANE).await].concat().len(), 0);
    assert_eq!(t.proxy.writes(), [""; 0]);
    t.delete(BLUEPRINT, "demo").await;
    t.finish(&theirs).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_hosted_manager_gets_the_real_state_and_follows_the_credentials() {
    let (_manager, t) = (lab::share_manager().await, Tenant::with_roles("hosted", &["member", "manager"]).await);
    add_example_entry(&t).await;
    let provider =
        json!({"mode": "Hosted", "kubernetesVersion": "v1.33.2", "config": {"Metadata": {"search-order": "a\"b"}}});
    t.cluster("c", json!({"enableExternalNetwork": true, "cloudProvider": provider})).await;
    let is_ready = |cluster: &Value| condition(cluster, "CloudProviderReady")["status"] == "True";
    let name = t.wait(OSC, "c", "to have its cloud provider", is_ready).await["status"]["cloudProviderName"].take();

    let (public, file) =
        (t.get(CONFIG_MAP, "c-cloud-provider").await["data"].take(), t.secret("c-cloud-provider", "clouds.yaml").await);
    assert_eq!(public, json!({"cloud.conf": t.secret("c-cloud-provider", "cloud.conf").await}));
    let lines = [
        format!("floating-network-id = {}", t.cloud.public_network().await),
        format!("subnet-id = {}", t.cloud.only("subnets").await["id"]),
        "address-sort-order = \"10.6.0.0/24\"".into(),
        r#"search-order = "a\"b""#.into(),
    ];
    assert!(lines.iter().all(|line| text(&public["cloud.conf"]).lines().any(|it| it == line)), "{public}");
    assert!(!public.to_string().contains(tenant::PASSWORD) && !file.contains("another-cloud"));
    let issued = t.issued_credentials().await.remove(0);
    assert!(file.contains(text(&issued["id"])) && !file.contains(tenant::PASSWORD) && issued["unrestricted"] != true);
    // Keystone adds the role that `member` implies.
    assert_eq!(column(items(&issued["roles"]), "name"), ["member", "reader"]);
    // Another client logs in with the file.
    let script = "import sys, yaml, openstack; entry, = yaml.safe_load(sys.stdin)['clouds'].values(); \
                  print(openstack.connect(load_yaml_config=False, load_envvars=False, **entry).current_project_id, end='')";
    assert_eq!(lab::run(&[&lab::env("OPENSTACK_LAB_PYTHON"), "-c", script], &file).await, t.cloud.project_id);

    let pod = t.get(APPS_DEPLOYMENT, "c-cloud-provider").await["spec"]["template"].take();
    assert!(text(&pod["spec"]["containers"][0]["image"]).ends_with("/openstack-cloud-controller-manager:v1.33.1"));
    assert_eq!(pod["spec"]["containers"][0]["args"][0], format!("--cluster-name={}", text(&name)));
    let ca = rcgen::generate_simple_self_signed(["ca.test".into()]).unwrap().cert.pem();
    t.patch(SECRET, "cloud", json!({"stringData": {"cacert": ca}})).await;
    t.wait(APPS_DEPLOYMENT, "c-cloud-provider", "to restart", |it| {
        it["spec"]["template"]["metadata"] != pod["metadata"]
    })
    .await;
    assert_eq!(t.get(CONFIG_MAP, "c-cloud-provider").await["data"]["ca.pem"], ca);

    t.patch(OSC, "c", json!({"spec": {"cloudProvider": {"enabled": false}}})).await;
    for kind in [APPS_DEPLOYMENT, CONFIG_MAP, SECRET] {
        t.wait(kind, "c-cloud-provider", "to go", Value::is_null).await;
    }
    until("its credential to go", async || check(t.issued_credentials().await, Vec::is_empty)).await;
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_control_plane_without_kube_vip_s_hosts_file_gets_it_only_with_a_new_version() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("hosts").await);
    add_example_entry(&t).await;
    t.cloud.upload_image(json!({"name": "ubuntu-k8s"})).await;
    // The router is refused, so no machine is made.
    t.proxy.set_rule(|call| call.is("POST", "/routers").then(|| Fault::Refuse(400, json!({}))));
    let mut spec = with(example("blueprint")["spec"].take(), json!({"version": "v1.30.3", "workers": []}));
    spec["infrastructure"]["apiServer"] = json!({"virtualIP": {}, "fixedIP": "10.6.0.10"});
    t.create(BLUEPRINT, "demo", json!({"spec": spec})).await;
    let files = |it: &Value| items(&it["spec"]["kubeadmConfigSpec"]["files"]).to_vec();
    let made = t.wait(CONTROL_PLANE, "demo-control-plane", "to have both files", |it| files(it).len() == 2).await;

    // As an earlier release left it.
    t.annotate(BLUEPRINT, "demo", PAUSED, "true".into()).await;
    t.paused(BLUEPRINT, "demo").await;
    t.patch(CONTROL_PLANE, "demo-control-plane", json!({"spec": {"kubeadmConfigSpec": {"files": files(&made)[1..]}}}))
        .await;
    t.annotate(BLUEPRINT, "demo", PAUSED, Value::Null).await;
    t.patch(BLUEPRINT, "demo", json!({"spec": {"controlPlane": {"replicas": 5}}})).await;
    let grown = t.wait(CONTROL_PLANE, "demo-control-plane", "to grow", |it| it["spec"]["replicas"] == 5).await;
    assert_eq!(files(&grown).len(), 1);
    t.patch(BLUEPRINT, "demo", json!({"spec": {"version": "v1.31.4"}})).await;
    let newer =
        t.wait(CONTROL_PLANE, "demo-control-plane", "to be upgraded", |it| it["spec"]["version"] == "v1.31.4").await;
    assert_eq!(files(&newer), files(&made));

    // With the real garbage collector, an orphaning delete leaves all that the blueprint made.
    lab::run(&["kubectl", "delete", "osb", "demo", "-n", &t.name, "--cascade=orphan"], "").await;
    for (kind, name) in [(CLUSTER, "demo"), (OSC, "demo"), (CONTROL_PLANE, "demo-control-plane")] {
        assert_has(&t.get(kind, name).await["metadata"], json!({"name": name, "deletionTimestamp": null}));
    }
    t.finish(&[]).await;
}
