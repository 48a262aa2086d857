//! The example blueprints, with real control planes.

use std::collections::BTreeSet;

use crate::blueprints::{add_example_entry, example};
use crate::support::kubernetes::{
    APPS_DEPLOYMENT, BLUEPRINT, CONFIG_MAP, CONFIG_TEMPLATE, DEPLOYMENT, HEALTH_CHECK, Kind, Namespace, OSMT,
};
use crate::support::*;

const MANAGER: &str = "openstack-cloud-controller-manager";
const HOSTILE: &str = "a\"b'c\n$(false) {{ x }} {% y %} %h \\";

/// Does to user data what cloud-init would, and prints the files and the commands.
const CLOUD_INIT: &str = "
import base64, json, sys, tomllib, jinja2, yaml
template = jinja2.Template(base64.b64decode(sys.stdin.read()).decode(), undefined=jinja2.StrictUndefined)
config = yaml.safe_load(template.render(local_hostname='node', instance_id='1'))
decode = lambda it: base64.b64decode(it['content']).decode() if it.get('encoding') == 'base64' else it['content']
files = {it['path']: decode(it) for it in config['write_files']}
files |= {path: tomllib.loads(text) for path, text in files.items() if path.endswith('.toml')}
json.dump({'files': files, 'commands': config['runcmd'], 'ntp': config.get('ntp')}, sys.stdout)
";

pub async fn apply(t: &Tenant, blueprint: &Value) {
    add_example_entry(t).await;
    for name in ["ubuntu-k8s", "ubuntu-k8s-1.33"] {
        t.cloud.upload_image(json!({"name": name})).await;
    }
    let manifests = lab::run(&["hack/lab", "external-etcd"], &blueprint.to_string()).await;
    lab::run(&["kubectl", "apply", "-n", &t.name, "-f", "-"], &manifests).await;
}

pub async fn names(namespace: &Namespace, kind: Kind) -> BTreeSet<String> {
    namespace.list(kind).await.iter().map(|object| text(&object["metadata"]["name"]).into()).collect()
}

/// What each server that was created would have on it. Its kubeadm configuration has passed kubeadm's own check.
async fn booted(t: &Tenant) -> Vec<Value> {
    let mut all = Vec::new();
    for call in t.proxy.calls().iter().filter(|call| call.is("POST", "/servers")) {
        let printed =
            lab::run(&[&lab::env("OPENSTACK_LAB_PYTHON"), "-c", CLOUD_INIT], text(&call.body["server"]["user_data"]))
                .await;
        let node = with(serde_json::from_str(&printed).unwrap(), json!({"name": call.body["server"]["name"]}));
        let paths = ["/run/kubeadm/kubeadm.yaml", "/run/kubeadm/kubeadm-join-config.yaml"];
        let configuration = paths.iter().find_map(|path| node["files"][path].as_str()).unwrap();
        // With no address given, kubeadm looks for a default route, which the lab may not have.
        let mut documents: Vec<Value> = serde_saphyr::from_str_multiple(configuration).unwrap();
        for document in &mut documents {
            let parent =
                if document["kind"] == "InitConfiguration" { Some(document) } else { document.get_mut("controlPlane") };
            parent.into_iter().for_each(|it| it["localAPIEndpoint"]["advertiseAddress"] = "10.6.0.5".into());
        }
        let configuration: Vec<String> = documents.iter().map(Value::to_string).collect();
        lab::run(&["kubeadm", "config", "validate", "--config", "/dev/stdin"], &configuration.join("\n---\n")).await;
        all.push(node);
    }
    all
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn the_example_is_created_rolls_one_pool_upgrades_in_order_and_is_deleted() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("blueprint").await);
    let mut blueprint = example("blueprint");
    apply(&t, &blueprint).await;
    let status = t.ready(BLUEPRINT, "demo").await["status"].take();
    assert_eq!(condition(&t.get(CLUSTER, "demo").await, "Available")["status"], "True");
    assert_has(&status["pools"][1], json!({"name": "general", "version": "v1.34.3", "readyReplicas": 2}));
    assert_eq!((booted(&t).await.len(), t.cloud.list("server_groups").await.len()), (5, 2));
    let workload = t.workload("demo").await;
    assert_eq!(workload.get(APPS_DEPLOYMENT, MANAGER).await["spec"]["replicas"], 2);
    assert!(!workload.secret("openstack-cloud-provider", "clouds.yaml").await.contains("another-cloud"));

    let (before, workers) = (names(&t, MACHINE).await, &mut blueprint["spec"]["workers"]);
    workers[0]["machine"]["flavor"]["filter"]["name"] = "small".into();
    t.patch(BLUEPRINT, "demo", json!({"spec": {"workers": workers}})).await;
    t.ready(BLUEPRINT, "demo").await;
    let kept: Vec<String> = names(&t, MACHINE).await.intersection(&before).cloned().collect();
    assert!(kept.len() == 3 && kept.iter().all(|name| name.contains("control-plane")), "{kept:?}");
    assert!(t.cloud.list("servers").await.iter().all(|server| server["flavor"]["original_name"] == "small"));
    until("the old template to go", async || check(names(&t, OSMT).await, |names| names.len() == 2)).await;

    let refusal = t.try_patch(BLUEPRINT, "demo", json!({"spec": {"version": "v1.34.2"}})).await.unwrap_err();
    assert!(refusal.contains("downgrade"), "{refusal}");
    t.proxy.forget_calls();
    t.patch(BLUEPRINT, "demo", json!({"spec": {"version": "v1.34.4"}})).await;
    t.reason(BLUEPRINT, "demo", "RollingOut", &["general waits to go to v1.34.4"]).await;
    t.wait(BLUEPRINT, "demo", "to have its control plane", |it| it["status"]["version"] == "v1.34.4").await;
    t.ready(BLUEPRINT, "demo").await;
    let order: Vec<bool> = booted(&t).await.iter().map(|node| text(&node["name"]).contains("control-plane")).collect();
    assert_eq!(order, [true, true, true, false, false]);

    t.delete(BLUEPRINT, "demo").await;
    for kind in [CLUSTER, OSC, OSMT, CONFIG_TEMPLATE, DEPLOYMENT, HEALTH_CHECK] {
        until("the objects to go", async || check(t.list(kind).await, Vec::is_empty)).await;
    }
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn every_option_reaches_the_machines_and_the_cluster_and_a_move_rolls_nothing() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("options").await);
    let mut blueprint = example("blueprint-options");
    let spec = &mut blueprint["spec"];
    // The cloud chooses the virtual IP, so the machines' settings have to wait for it.
    spec["infrastructure"]["apiServer"] = json!({"virtualIP": {}});
    spec["workers"][0]["replicas"] = 2.into();
    (spec["files"][0]["content"], spec["postKubeadmCommands"]) = (HOSTILE.into(), json!([HOSTILE]));
    spec["registryMirrors"][0]["ca"] = HOSTILE.into();
    t.create(CONFIG_MAP, "channel", example("channel")).await;
    let cni = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "cni", "namespace": "kube-system"}});
    t.create(CONFIG_MAP, "cni", json!({"data": {"cni.yaml": cni.to_string()}})).await;
    apply(&t, &blueprint).await;
    let endpoint = t.ready(BLUEPRINT, "options").await["status"]["endpoint"].take();

    let (nodes, address) = (booted(&t).await, t.get(OSC, "options").await["status"]["virtualIP"]["address"].take());
    for node in &nodes {
        let files = &node["files"];
        assert_has(files, json!({"/etc/motd": HOSTILE, "/etc/capo-rs/post-kubeadm-0.sh": format!("{HOSTILE}\n")}));
        assert!(
            files["/etc/containerd/certs.d/_default/hosts.toml"]["host"]["https://mirror.example.com"]["ca"]
                .is_string()
        );
        let unit = text(&files["/etc/systemd/system/containerd.service.d/http-proxy.conf"]);
        assert!(
            unit.contains(&format!("10.6.0.0/24,{},.example.com", text(&endpoint).trim_end_matches(":6443"))),
            "{unit}"
        );
        assert_eq!(node["ntp"]["servers"], json!(["time.example.com"]));
        assert!(items(&node["commands"]).contains(&json!("/bin/sh /etc/capo-rs/pre-kubeadm-0.sh")));
    }
    let pod: Value = serde_json::from_str(text(&nodes[0]["files"]["/etc/kubernetes/manifests/kube-vip.yaml"])).unwrap();
    assert_eq!(pod["spec"]["containers"][0]["env"][0], json!({"name": "address", "value": address}));
    assert!(
        ["tier=general", "max-pods"]
            .iter()
            .all(|word| text(&nodes[1]["files"]["/run/kubeadm/kubeadm-join-config.yaml"]).contains(word))
    );
    let mut servers = t.cloud.list("servers").await;
    servers.retain(|server| text(&server["name"]).contains("general"));
    assert_eq!(column(&servers, "OS-EXT-AZ:availability_zone"), ["az1", "az2"]);
    let rules = t.cloud.named("security_groups", "-worker").await["security_group_rules"].take();
    assert!(items(&rules).iter().any(|rule| rule["port_range_min"] == 8472));

    // The workload's API server has taken the add-ons, and kube-vip's Pod passes too.
    let (workload, class) = (t.workload("options").await, ("storage.k8s.io", "v1", "StorageClass"));
    workload.wait(CONFIG_MAP, "cni", "to arrive", Value::is_object).await;
    assert_eq!(workload.get(class, "cinder").await["parameters"], json!({"type": "fast"}));
    assert!(workload.get(("apps", "v1", "DaemonSet"), "cinder-csi-node").await.is_object());
    workload.create(("", "v1", "ServiceAccount"), "default", json!({})).await;
    workload.create(("", "v1", "Pod"), "kube-vip", pod).await;
    let template = workload.get(APPS_DEPLOYMENT, MANAGER).await["spec"]["template"].take();
    assert!(
        text(&template["spec"]["containers"][0]["image"]).starts_with("images.example.com/kubernetes/provider-os/")
    );
    t.patch(
        SECRET,
        "cloud",
        json!({"stringData": {"cacert": rcgen::generate_simple_self_signed(["ca.test".into()]).unwrap().cert.pem()}}),
    )
    .await;
    workload
        .wait(APPS_DEPLOYMENT, MANAGER, "to restart", |it| it["spec"]["template"]["metadata"] != template["metadata"])
        .await;
    assert!(workload.secret("openstack-cloud-provider", "cloud.conf").await.contains("ca-file"));
    t.patch(
        BLUEPRINT,
        "options",
        json!({"spec": {"infrastructure": {"cloudProvider": {"csi": {"volumeType": null}}}}}),
    )
    .await;
    workload.wait(class, "cinder", "to be replaced", |it| it.is_object() && it["parameters"].is_null()).await;

    // The autoscaler's count stays through a move, in which a new manager applies the blueprint afresh.
    t.patch(DEPLOYMENT, "options-gpu", json!({"spec": {"replicas": 1}})).await;
    t.wait(BLUEPRINT, "options", "to count it", |it| it["status"]["pools"][2]["readyReplicas"] == 1).await;
    t.ready(BLUEPRINT, "options").await;
    t.patch(SECRET, "cloud", json!({"metadata": {"labels": {"clusterctl.cluster.x-k8s.io/move": ""}}})).await;
    let _second = lab::second_cluster().await;
    let before = [names(&t, MACHINE).await, names(&t, OSMT).await, names(&t, CONFIG_TEMPLATE).await];
    t.proxy.forget_calls();
    let target = t.move_to_second().await;
    target.ready(BLUEPRINT, "options").await;
    assert_eq!(
        [names(&target, MACHINE).await, names(&target, OSMT).await, names(&target, CONFIG_TEMPLATE).await],
        before
    );
    assert_eq!(
        (t.proxy.writes(), t.list(CLUSTER).await, t.list(BLUEPRINT).await),
        (Vec::new(), Vec::new(), Vec::new())
    );

    // A removed group goes with its templates, its check and its server group. What is not the blueprint's stays.
    let mine = target.list(OSMT).await[0]["spec"].clone();
    target.create(OSMT, "options-mine", json!({"spec": mine})).await;
    let workers = json!([blueprint["spec"]["workers"][0]]);
    target
        .patch(
            BLUEPRINT,
            "options",
            json!({"spec": {"workers": workers, "infrastructure": {"cloudProvider": {"csi": null}}}}),
        )
        .await;
    for kind in [DEPLOYMENT, HEALTH_CHECK, OSMT, CONFIG_TEMPLATE] {
        until("the group to go", async || {
            check(names(&target, kind).await, |all| all.iter().all(|name| !name.contains("gpu")))
        })
        .await;
    }
    until("its server group to go", async || check(t.cloud.list("server_groups").await, |all| all.len() == 3)).await;
    workload.wait(APPS_DEPLOYMENT, "cinder-csi-controller", "to go", Value::is_null).await;
    target.delete(BLUEPRINT, "options").await;
    assert!(target.get(OSMT, "options-mine").await.is_object());
    t.finish(&[]).await;
}
