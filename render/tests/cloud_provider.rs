//! `cloud.conf` and the add-ons.

use capo_api::cloud_provider::CloudProvider;
use capo_render::cloud_provider::{Cloud, Provider, Size};
use serde_json::{Value, json};

const SIZE: Size = Size { minor_version: 34, control_plane_machines: 3 };

fn spec(fields: Value) -> CloudProvider {
    serde_json::from_value(fields).unwrap()
}

fn provider(spec: &CloudProvider) -> Provider<'_> {
    let cloud = Cloud {
        clouds_yaml: "password",
        external_network_id: Some("public"),
        subnets: vec![("six", "fd00::/64"), ("four", "10.6.0.0/20")],
        has_load_balancers: true,
        load_balancer_provider: Some("ovn"),
        has_security_groups: true,
        ..Default::default()
    };
    Provider { spec, name: "c-cloud-provider", cluster: "c", unique_name: "ns-c-1", cloud, salt: "salt" }
}

fn pods(objects: &[Value]) -> Vec<&Value> {
    objects.iter().map(|object| &object["spec"]["template"]).filter(|template| template.is_object()).collect()
}

#[test]
fn overrides_replace_repeat_and_drop_keys_and_stay_text() {
    let config = json!({
        "loadbalancer": {"LB-Method": "x\"\n[Global]\ncloud = ;#\\", "subnet-id": [], "max-shared-lb": 1},
        "Networking": {"internal-network-name": ["a", "b"]},
        "LoadBalancerClass in\"ternal": {"floating-network-id": "n"},
    });
    let spec = spec(json!({"config": config}));
    let expected = r#"[Global]
use-clouds = "true"
clouds-file = "/etc/config/clouds.yaml"
cloud = "openstack"

[LoadBalancer]
floating-network-id = "public"
lb-provider = "ovn"
manage-security-groups = "true"
LB-Method = "x\"\n[Global]\ncloud = ;#\\"
max-shared-lb = "1"

[Networking]
address-sort-order = "fd00::/64,10.6.0.0/20"
internal-network-name = "a"
internal-network-name = "b"

[LoadBalancerClass "in\"ternal"]
floating-network-id = "n"
"#;
    assert_eq!(provider(&spec).configuration()[1]["data"], json!({"cloud.conf": expected}));
}

#[test]
fn images_follow_the_version_unless_they_are_overridden() {
    let spec = spec(
        json!({"csi": {}, "imageRepository": "m.test/", "images": {"livenessprobe": "mine:1"}, "imageTags": {"1.41": "v1.41.2"}}),
    );
    let images = |minor_version| json!(provider(&spec).workload(&Size { minor_version, ..SIZE })).to_string();
    for (minor, image) in [
        (31, "m.test/provider-os/openstack-cloud-controller-manager:v1.31.4"),
        (33, "m.test/sig-storage/csi-attacher:v4.7.0"),
        (40, "m.test/provider-os/cinder-csi-plugin:v1.36.0"),
        (41, "m.test/provider-os/cinder-csi-plugin:v1.41.2"),
        (34, "\"mine:1\""),
    ] {
        assert!(images(minor).contains(image), "{image}");
    }
}

#[test]
fn a_new_credential_or_ca_restarts_every_pod() {
    let spec = spec(json!({"csi": {}, "mode": "Hosted"}));
    let (before, mut rotated, mut trusting) = (provider(&spec), provider(&spec), provider(&spec));
    (rotated.cloud.clouds_yaml, trusting.cloud.ca) = ("other", Some("pem"));
    let all = |provider: &Provider| [provider.hosted(&SIZE), provider.workload(&SIZE)].concat();
    for after in [rotated, trusting] {
        assert_eq!(pods(&all(&before)).iter().zip(pods(&all(&after))).filter(|(a, b)| **a != *b).count(), 3);
    }
}

#[test]
fn older_csi_programs_get_the_topology_gate_and_a_plugin_that_finds_cinder() {
    let spec = spec(json!({"csi": {}}));
    let mut provider = provider(&spec);
    let has = |provider: &Provider, minor_version, text| {
        json!(provider.workload(&Size { minor_version, ..SIZE })).to_string().contains(text)
    };
    assert!(
        has(&provider, 31, "Topology=true")
            && !has(&provider, 32, "Topology=true")
            && has(&provider, 33, "cinder-csi-plugin:v1.33")
    );
    provider.cloud.lacks_volumev3 = true;
    assert!(has(&provider, 33, "cinder-csi-plugin:v1.34") && has(&provider, 33, "controller-manager:v1.33"));
}

#[test]
fn with_ovn_only_the_nodes_that_get_a_service_s_group_are_its_members() {
    let spec = spec(json!({}));
    let mut provider = provider(&spec);
    provider.cloud.subnets.push(("second", "10.6.16.0/20"));
    provider.cloud.subnet_zones = vec![("four", "az1"), ("second", "az2")];
    let conf = provider.configuration()[1]["data"]["cloud.conf"].take();
    assert!(conf.as_str().unwrap().contains("node-selector = \"topology.kubernetes.io/zone=az1\""), "{conf}");
}

#[test]
fn the_programs_that_call_openstack_get_the_proxy_and_only_the_secret_has_its_password() {
    let spec = spec(json!({"csi": {}, "proxy": {"https": "http://u:hunter2@p.test", "noProxy": ["$(x)"]}}));
    let objects = provider(&spec).workload(&SIZE);
    assert!(objects[0]["data"]["HTTPS_PROXY"].is_string() && !json!(objects).to_string().contains("hunter2"));
    for pod in pods(&objects) {
        let variables = &pod["spec"]["containers"][0]["env"];
        assert_eq!(variables[0]["valueFrom"]["secretKeyRef"]["key"], "HTTPS_PROXY");
        assert_eq!(variables[1]["value"], "localhost,127.0.0.1,169.254.169.254,$(KUBERNETES_SERVICE_HOST),$$(x)");
    }
}
