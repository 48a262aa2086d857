//! What a blueprint gives. A change to a snapshot's templates or kubeadm settings rolls every cluster that exists.

use base64::prelude::*;
use capo_api::OpenStackBlueprint;
use capo_api::admission::Review;
use capo_render::blueprint::{Facts, Rendered, render};
use capo_render::channel::Channel;
use serde_json::{Value, json};

const HOSTILE: &str = "a\"b'c\n$(reboot) {{ x }} {% y %} %h \\";

fn example(name: &str) -> Value {
    let path = format!("{}/../examples/{name}.yaml", env!("CARGO_MANIFEST_DIR"));
    serde_saphyr::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn changed(mut object: Value, spec: Value) -> Value {
    json_patch::merge(&mut object["spec"], &spec);
    object
}

/// The small example, with `fields` merged into its worker group.
fn with_workers(fields: Value) -> Value {
    let mut object = example("blueprint");
    json_patch::merge(&mut object["spec"]["workers"][0], &fields);
    object
}

fn try_render(object: &Value) -> Result<Rendered, String> {
    let blueprint: OpenStackBlueprint = serde_json::from_value(object.clone()).unwrap();
    let channel = Channel::parse(example("channel")["data"]["channel.yaml"].as_str().unwrap()).unwrap();
    let facts = Facts { endpoint: Some("192.0.2.1".into()), ..Facts::new(&blueprint.spec.cluster_spec(), None) };
    render(object["metadata"]["name"].as_str().unwrap(), &blueprint.spec, &facts, Some(&channel))
        .map_err(|found| found.to_string())
}

/// The names that decide whether each pool rolls.
fn templates(object: &Value) -> Vec<String> {
    let rendered = try_render(object).unwrap();
    rendered.pools.iter().flat_map(|pool| &pool.templates).map(|it| it["metadata"]["name"].to_string()).collect()
}

#[test]
fn the_examples_give_the_same_objects_in_every_release() {
    for name in ["blueprint", "blueprint-options"] {
        let mut objects: Vec<Value> = try_render(&example(name)).unwrap().objects().cloned().collect();
        objects.iter_mut().for_each(Value::sort_all_objects);
        insta::assert_snapshot!(name, capo_render::text::yaml(&objects).unwrap());
    }
}

#[test]
fn only_a_change_that_a_machine_cannot_take_on_makes_a_new_template() {
    let before = templates(&example("blueprint"));
    let which =
        |object: Value| templates(&object).iter().zip(&before).map(|(a, b)| u8::from(a != b)).collect::<Vec<_>>();
    let spelled_out = json!({"configDrive": false, "sshKeyName": "", "ports": [{}], "managedServerGroup": {"policy": "soft-anti-affinity"}});
    for (object, changes) in [
        (with_workers(json!({"machine": spelled_out, "labels": {}, "taints": []})), [0, 0, 0]),
        (with_workers(json!({"replicas": 9, "zones": ["az1"], "machine": {"tags": ["live"]}})), [0, 0, 0]),
        (with_workers(json!({"labels": {"node-role.kubernetes.io/worker": ""}})), [0, 0, 0]),
        (with_workers(json!({"machine": {"flavor": {"filter": {"name": "small"}}}})), [0, 1, 0]),
        (with_workers(json!({"labels": {"tier": "a"}})), [0, 0, 1]),
        (changed(example("blueprint"), json!({"serverGroups": false})), [1, 1, 0]),
        (
            changed(
                example("blueprint"),
                json!({"patches": [{"kind": "KubeadmConfigTemplate", "merge": {"spec": {"template": {"spec": {"verbosity": 2}}}}}]}),
            ),
            [0, 0, 1],
        ),
    ] {
        assert_eq!(which(object.clone()), changes, "{object}");
    }
    let groups = |names: &[&str]| {
        with_workers(
            json!({"machine": {"securityGroups": names.iter().map(|id| json!({"id": id})).collect::<Value>()}}),
        )
    };
    assert_ne!(templates(&groups(&["a", "b"])), templates(&groups(&["a"])), "dropping a list's tail is a change");
}

#[test]
fn free_text_reaches_user_data_only_in_base64() {
    let fields = json!({
        "files": [{"path": "/etc/note", "content": HOSTILE}],
        "postKubeadmCommands": [HOSTILE],
        "proxy": {"http": format!("http://{HOSTILE}"), "noProxy": [HOSTILE]},
        "registryMirrors": [{"registry": "a.test:5000", "endpoint": "https://m.test/v2/a", "ca": HOSTILE}],
    });
    let rendered = try_render(&changed(example("blueprint"), fields)).unwrap();
    assert!(rendered.objects().all(|object| !object.to_string().contains("reboot")));
    let files = &rendered.pools[1].templates[1]["spec"]["template"]["spec"]["files"];
    let file = |ending: &str| {
        let file =
            files.as_array().unwrap().iter().find(|file| file["path"].as_str().unwrap().ends_with(ending)).unwrap();
        String::from_utf8(BASE64_STANDARD.decode(file["content"].as_str().unwrap()).unwrap()).unwrap()
    };
    assert_eq!([file("note"), file("ca.pem"), file("post-kubeadm-0.sh")], [HOSTILE, HOSTILE, &format!("{HOSTILE}\n")]);
    assert_eq!(file("http-proxy.conf").lines().count(), 3);
    assert!(
        file("http-proxy.conf").contains(".svc,.cluster.local,192.168.0.0/16,10.96.0.0/12,10.6.0.0/20,192.0.2.1,a")
    );
    assert!(file("hosts.toml").ends_with("override_path = true\n"));
}

#[test]
fn text_that_would_reach_user_data_as_it_is_must_be_plain() {
    let file = |key: &str| json!({"files": [with(json!({"path": "/a", "content": ""}), key)]});
    fn with(mut fields: Value, key: &str) -> Value {
        fields[key] = format!("/{HOSTILE}").into();
        fields
    }
    for (fields, field) in [
        (json!({"version": HOSTILE}), "spec.version"),
        (json!({"ntpServers": [HOSTILE]}), "spec.ntpServers[0]"),
        (json!({"imageRepository": HOSTILE}), "spec.imageRepository"),
        (json!({"network": {"serviceDomain": HOSTILE}}), "spec.network.serviceDomain"),
        (json!({"externalEtcd": {"endpoints": [format!("https://{HOSTILE}")]}}), "spec.externalEtcd.endpoints[0]"),
        (
            json!({"registryMirrors": [{"registry": "../a", "endpoint": "https://a"}]}),
            "spec.registryMirrors[0].registry",
        ),
        (json!({"controlPlane": {"certificateSANs": [HOSTILE]}}), "spec.controlPlane.certificateSANs[0]"),
        (json!({"controlPlane": {"labels": {"a": HOSTILE}}}), "spec.controlPlane.labels"),
        (
            json!({"controlPlane": {"taints": [{"key": HOSTILE, "effect": "NoSchedule"}]}}),
            "spec.controlPlane.taints[0]",
        ),
        (
            json!({"infrastructure": {"controlPlaneEndpoint": {"host": HOSTILE}}}),
            "spec.infrastructure.controlPlaneEndpoint.host",
        ),
        (file("path"), "spec.files[0].path"),
        (file("owner"), "spec.files[0].owner"),
        (file("permissions"), "spec.files[0].permissions"),
    ] {
        let error = try_render(&changed(example("blueprint"), fields)).unwrap_err();
        assert!(error.contains(&format!("{field}: ")), "{error}");
    }
}

#[test]
fn mistakes_are_refused_by_field() {
    let base = |fields| changed(example("blueprint"), fields);
    let patch = |patch| base(json!({"patches": [patch]}));
    for (object, message) in [
        (base(json!({"controlPlane": {"replicas": 2}})), "spec.controlPlane.replicas: must be odd"),
        (base(json!({"controlPlane": {"replicas": 1, "maxSurge": 0}})), "spec.controlPlane.maxSurge:"),
        (base(json!({"controlPlane": {"machine": {"image": null}}})), "spec.controlPlane.machine.image: is needed"),
        (base(json!({"network": {"services": ["192.168.4.0/24"]}})), "overlaps the pod range"),
        (base(json!({"network": {"pods": ["10.6.0.0/16"]}})), "spec.network.pods: 10.6.0.0/16 overlaps 10.6.0.0/20"),
        (base(json!({"network": {"pods": ["172.16.0.0/24"]}})), "a node's /24 must be longer"),
        (base(json!({"network": {"pods": ["172.16.0.0/16", "172.17.0.0/16"]}})), "one CIDR for each address family"),
        (base(json!({"infrastructure": {"apiServer": {"floatingIP": "192.168.0.9"}}})), "the endpoint use"),
        (base(json!({"infrastructure": {"tags": ["a,b"]}})), "spec.infrastructure.tags[0]:"),
        (
            with_workers(json!({"version": "v1.30.9"})),
            "spec.workers[0].version: v1.30.9 is more than 3 minor versions behind",
        ),
        (with_workers(json!({"version": "v1.35.0"})), "is newer than the control plane's"),
        (with_workers(json!({"autoscaling": {"min": 3, "max": 5}})), "spec.workers[0].replicas: is outside"),
        (with_workers(json!({"rollout": {"maxSurge": "0%"}})), "cannot both be 0"),
        (with_workers(json!({"zones": ["a_b", "A.b"]})), "spec.workers[0].name: gives the name \"demo-general-a-b\""),
        (with_workers(json!({"name": "control-plane"})), "spec.workers[0].name:"),
        (with_workers(json!({"labels": {"kubernetes.io/role": "a"}})), "is reserved for Kubernetes"),
        (with_workers(json!({"taints": [{"key": "a", "effect": "NoExecute"}]})), "could run nowhere"),
        (
            changed(example("blueprint-options"), json!({"version": "v1.34.9"})),
            "the channel has none for v1.34.9 on amd64",
        ),
        (
            patch(json!({"kind": "MachineDeployment", "pool": "other", "merge": {}})),
            "spec.patches[0]: no generated object",
        ),
        (patch(json!({"kind": "Cluster", "merge": {"metadata": {"name": "other"}}})), "may change only the spec"),
        (patch(json!({"kind": "Cluster", "merge": 1})), "may change only the spec"),
        (patch(json!({"kind": "OpenStackMachineTemplate", "merge": {"spec": {"template": 1}}})), "cannot be read"),
        (patch(json!({"kind": "Cluster", "json": [{"op": "remove", "path": "/spec/none"}]})), "spec.patches[0].json:"),
    ] {
        let error = try_render(&object).unwrap_err();
        assert!(error.contains(message), "{error} lacks {message}");
    }
    try_render(&base(json!({"controlPlane": {"replicas": 2}, "externalEtcd": {"endpoints": ["https://etcd:2379"]}})))
        .unwrap();
}

#[test]
fn an_edit_is_measured_from_the_versions_that_were_applied() {
    let mut before = changed(example("blueprint"), json!({"version": "v1.35.0"}));
    before["metadata"]["annotations"] = json!({capo_api::annotation::GENERATED: "true"});
    let pool = |name| json!({"name": name, "version": "v1.34.3", "desiredReplicas": 1, "replicas": 1, "readyReplicas": 1, "upToDateReplicas": 1});
    before["status"] = json!({"pools": [pool("control-plane"), pool("general")]});
    let decide = |fields| {
        let review = Review {
            kind: "OpenStackBlueprint",
            object: &changed(before.clone(), fields),
            before: Some(&before),
            dry_run: false,
        };
        review.decide().err().unwrap_or_default().to_string()
    };
    assert_eq!(decide(json!({"version": "v1.34.3", "network": {"cni": "Cilium"}})), "");
    for (fields, message) in [
        (json!({"version": "v1.34.2"}), "spec.version: v1.34.2 would be a downgrade from v1.34.3"),
        (json!({"version": "v1.36.0"}), "spec.version: v1.36.0 skips a minor version"),
        (
            json!({"workers": with_workers(json!({"version": "v1.33.0"}))["spec"]["workers"]}),
            "spec.workers[0].version: v1.33.0 would be",
        ),
        (json!({"network": {"pods": ["172.16.0.0/16"]}}), "spec.network.pods: cannot be changed"),
        (json!({"externalEtcd": {"endpoints": ["https://a"]}}), "spec.externalEtcd: cannot be added"),
        (
            json!({"infrastructure": {"apiServer": {"port": 443}}}),
            "spec.infrastructure.apiServer.port: cannot be changed",
        ),
    ] {
        assert!(decide(fields.clone()).starts_with(message), "{}", decide(fields));
    }
}
