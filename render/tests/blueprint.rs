//! What a blueprint gives. A change to a snapshot's templates or kubeadm settings rolls every cluster that exists.

mod support;

use base64::prelude::*;
use capo_api::admission::Review;
use capo_render::blueprint::{Facts, Pool, Rendered, render};
use capo_render::channel::Channel;
use capo_render::flannel;
use serde_json::{Value, json};

use self::support::*;

/// The names that decide whether each pool rolls.
fn templates(object: &Value) -> Vec<String> {
    let rendered = try_render(object).unwrap();
    rendered.pools.iter().flat_map(|pool| &pool.templates).map(|it| it["metadata"]["name"].to_string()).collect()
}

#[test]
fn the_examples_give_the_same_objects_in_every_release() {
    // As they were before `addons`, which changes nothing when absent.
    for (name, network) in [("blueprint", Value::Null), ("blueprint-options", json!({"cni": "Cilium"}))] {
        let blueprint = changed(example(name), json!({"addons": null, "network": network}));
        let running = Facts { omits_dns_repository: true, ..Facts::default() };
        let mut objects: Vec<Value> = render_with(&blueprint, running).unwrap().objects().cloned().collect();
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
    assert!(rendered.pools.iter().flat_map(Pool::objects).all(|object| !object.to_string().contains("reboot")));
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
        (base(json!({"network": {"cni": "Calico"}})), "spec.network.cni: is Calico, but addons.cni installs Flannel"),
        (base(json!({"addons": {"cni": {"imageRepository": "a b"}}})), "spec.addons.cni.imageRepository:"),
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
    assert_eq!(decide(json!({"version": "v1.34.3", "addons": null, "network": {"cni": "Cilium"}})), "");
    assert_eq!(decide(json!({"version": "v1.37.0"})), "");
    for (fields, message) in [
        (json!({"version": "v1.34.2"}), "spec.version: v1.34.2 would be a downgrade from v1.34.3"),
        (json!({"addons": {"cni": {"type": "Cilium"}}}), "spec.addons.cni.type: a change takes"),
        (
            json!({"workers": with_workers(json!({"version": "v1.33.0"}))["spec"]["workers"]}),
            "spec.workers[0].version: v1.33.0 would be",
        ),
        (json!({"network": {"pods": ["172.16.0.0/16"]}}), "spec.network.pods: cannot be changed"),
        (json!({"addons": null}), "spec.addons.cni: removing it"),
        (json!({"externalEtcd": {"endpoints": ["https://a"]}}), "spec.externalEtcd: cannot be added"),
        (
            json!({"infrastructure": {"apiServer": {"port": 443}}}),
            "spec.infrastructure.apiServer.port: cannot be changed",
        ),
    ] {
        assert!(decide(fields.clone()).starts_with(message), "{}", decide(fields));
    }
}

#[test]
fn the_cni_add_on_opens_its_port_and_rolls_nothing() {
    let (with, without) = (example("blueprint"), changed(example("blueprint"), json!({"addons": null})));
    let (new, old) = (try_render(&with).unwrap(), try_render(&without).unwrap());
    let rules = &new.infrastructure["spec"]["managedSecurityGroups"]["clusterNodesSecurityGroupRules"];
    assert_eq!(
        (rules.as_array().unwrap().len(), &rules[0]["protocol"], &rules[0]["portRangeMin"]),
        (1, &json!("udp"), &json!(8472))
    );
    let pools = |it: &Rendered| it.pools.iter().flat_map(|pool| pool.objects()).cloned().collect::<Vec<_>>();
    assert_eq!(pools(&new), pools(&old));
}

#[test]
fn flannel_takes_the_pod_ranges_and_restarts_when_they_differ() {
    let objects = |pods: &[&str]| {
        flannel::objects(&Default::default(), &pods.iter().map(|it| it.to_string()).collect::<Vec<_>>())
    };
    let (single, dual) = (objects(&["100.96.0.0/11"]), objects(&["fd00::/56", "100.96.0.0/11"]));
    let config = |objects: &[Value]| {
        serde_json::from_str::<Value>(objects[3]["data"]["net-conf.json"].as_str().unwrap()).unwrap()
    };
    let backend = json!({"Type": "vxlan", "Port": 8472});
    assert_eq!(
        config(&single),
        json!({"EnableIPv4": true, "Network": "100.96.0.0/11", "EnableIPv6": false, "Backend": backend})
    );
    assert_eq!((&config(&dual)["IPv6Network"], &config(&dual)["EnableIPv6"]), (&json!("fd00::/56"), &json!(true)));
    assert_ne!(single[4]["spec"]["template"]["metadata"], dual[4]["spec"]["template"]["metadata"]);
}

#[test]
fn a_pool_without_a_cni_is_checked_only_for_nodes_that_stop_reporting() {
    let running = Facts { without_cni: ["general".to_owned()].into(), ..Facts::default() };
    let states = |pool: &Pool| {
        let checks = &pool.health_check.as_ref().unwrap()["spec"]["checks"]["unhealthyNodeConditions"];
        checks.as_array().unwrap().iter().map(|it| it["status"].clone()).collect::<Value>()
    };
    let pools = render_with(&example("blueprint"), running).unwrap().pools;
    assert_eq!(pools.iter().map(states).collect::<Value>(), json!([["False", "Unknown"], ["Unknown"]]));
}

#[test]
fn kube_vip_gets_a_hosts_file_from_1_29_to_1_31_unless_that_would_roll_it() {
    let files = |version: &str, omits_hosts_file| {
        let api = json!({"virtualIP": {}, "fixedIP": "10.6.0.10"});
        let object = changed(example("blueprint"), json!({"version": version, "infrastructure": {"apiServer": api}}));
        let rendered = render_with(&object, Facts { omits_hosts_file, ..Facts::default() }).unwrap();
        rendered.pools[0].owners[0]["spec"]["kubeadmConfigSpec"]["files"].clone()
    };
    let plain = files("v1.32.0", false);
    assert_eq!((plain.as_array().unwrap().len(), &plain), (1, &files("v1.28.9", false)));
    for version in ["v1.29.0", "v1.30.3", "v1.31.14"] {
        assert_eq!(files(version, true), plain);
        let [hosts, pod] = [0, 1].map(|index| files(version, false)[index].clone());
        let decode = |file: &Value| BASE64_STANDARD.decode(file["content"].as_str().unwrap()).unwrap();
        assert_eq!(decode(&hosts), b"127.0.0.1 localhost kubernetes\n");
        let pod = serde_json::from_slice::<Value>(&decode(&pod)).unwrap()["spec"].take();
        assert_eq!(pod["volumes"][1]["hostPath"]["path"], hosts["path"]);
        assert_eq!(pod["containers"][0]["volumeMounts"][1], json!({"name": "hosts", "mountPath": "/etc/hosts"}));
    }
}

#[test]
fn the_kubelet_s_provider_id_has_the_machine_s_region() {
    let object = with_workers(json!({"machine": {"identityRef": {"name": "s", "cloudName": "c", "region": "Two"}}}));
    let config = try_render(&object).unwrap().pools[1].templates[1].to_string();
    assert!(config.contains("openstack://Two/{{ instance_id }}"), "{config}");
}

#[test]
fn the_cloud_provider_gets_the_blueprint_s_proxy_and_the_channel_s_tags() {
    let object = changed(example("blueprint"), json!({"proxy": {"https": "http://p.test"}}));
    let provider = try_render(&object).unwrap().infrastructure["spec"]["cloudProvider"].take();
    assert_eq!(provider["proxy"], object["spec"]["proxy"]);
    let (spec, channel) = (
        serde_json::from_value(object["spec"].clone()).unwrap(),
        Channel::parse("cloudProviderTags: {1.40: v1.40.2}").unwrap(),
    );
    let rendered = render("demo", &spec, &Facts::assumed(), Some(&channel)).unwrap();
    assert_eq!(rendered.infrastructure["spec"]["cloudProvider"]["imageTags"], json!({"1.40": "v1.40.2"}));
}
