//! A blueprint's options for security, nodes, add-ons and maintenance.

mod support;

use base64::prelude::*;
use serde_json::{Value, json};

use self::support::*;

fn control_plane(fields: Value) -> Value {
    changed(example("blueprint"), json!({"controlPlane": fields}))
}

fn file(config: &Value, ending: &str) -> String {
    let file = config["files"].as_array().unwrap().iter().find(|it| it["path"].as_str().unwrap().ends_with(ending));
    String::from_utf8(BASE64_STANDARD.decode(file.unwrap()["content"].as_str().unwrap()).unwrap()).unwrap()
}

#[test]
fn the_example_gives_the_same_objects_in_every_release() {
    let mut objects: Vec<Value> = try_render(&example("blueprint-production")).unwrap().objects().cloned().collect();
    objects.iter_mut().for_each(Value::sort_all_objects);
    insta::assert_snapshot!("production", capo_render::text::yaml(&objects).unwrap());
}

#[test]
fn each_mistake_is_refused_with_its_path() {
    let spec = |fields| changed(example("blueprint"), fields);
    let issuer = |fields| {
        control_plane(
            json!({"oidc": {"issuers": [changed(json!({"spec": {"url": "https://a.test", "audiences": ["a"]}}), fields)["spec"]]}}),
        )
    };
    let rule = |rule| control_plane(json!({"audit": {"policy": {"rules": [{"level": "None"}, rule]}}}));
    let window = |fields| {
        spec(
            json!({"maintenance": {"window": changed(json!({"spec": {"start": "1:00", "end": "2:00"}}), fields)["spec"]}}),
        )
    };
    let chart = |fields| {
        spec(
            json!({"addons": {"charts": [changed(json!({"spec": {"name": "a", "repository": "https://a.test", "version": "1.0.0"}}), fields)["spec"]]}}),
        )
    };
    let key = rcgen::KeyPair::generate().unwrap().serialize_pem();
    let emptying =
        json!([{"op": "add", "path": "/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs", "value": []}]);
    for (object, start) in [
        (issuer(json!({"url": "http://a.test"})), "spec.controlPlane.oidc.issuers[0].url: is not an HTTPS URL"),
        (issuer(json!({"url": "https://a:b@a.test"})), "spec.controlPlane.oidc.issuers[0].url: "),
        (issuer(json!({"ca": "text"})), "spec.controlPlane.oidc.issuers[0].ca: has no certificate"),
        (changed(issuer(json!({})), json!({"version": "v1.29.9"})), "spec.controlPlane.oidc: needs Kubernetes 1.30"),
        (
            control_plane(json!({"audit": {"policy": {"rule": []}}})),
            "spec.controlPlane.audit.policy.rule: is not a known",
        ),
        (rule(json!({"level": "None", "namespace": ["a"]})), "spec.controlPlane.audit.policy.rules[1].namespace: "),
        (
            rule(json!({"level": "None", "resources": [{"group": "apps/v1"}]})),
            "spec.controlPlane.audit.policy.rules[1].resources[0].group: ",
        ),
        (
            rule(json!({"level": "None", "nonResourceURLs": ["/a*/b"]})),
            "spec.controlPlane.audit.policy.rules[1].nonResourceURLs[0]: ",
        ),
        (
            control_plane(json!({"extraArgs": {"apiServer": {"--v": "2"}}})),
            "spec.controlPlane.extraArgs.apiServer.--v: ",
        ),
        (
            control_plane(json!({"extraArgs": {"etcd": {"name": HOSTILE}}})),
            "spec.controlPlane.extraArgs.etcd.name: cannot hold",
        ),
        (
            control_plane(json!({"audit": {}, "extraArgs": {"apiServer": {"audit-log-path": "-"}}})),
            "spec.controlPlane.extraArgs.apiServer.audit-log-path: is set through",
        ),
        (
            control_plane(json!({"machine": {"fallback": {"zones": ["az2"]}}})),
            "spec.controlPlane.machine.fallback.zones: ",
        ),
        (
            spec(
                json!({"controlPlane": {"encryption": {}}, "patches": [{"kind": "KubeadmControlPlane", "json": emptying}]}),
            ),
            "spec.patches: the patched KubeadmControlPlane has lost the flag",
        ),
        (spec(json!({"kubelet": {"maxPod": 9}})), "spec.kubelet.maxPod: is not a known field"),
        (
            with_workers(json!({"kubelet": {"kubeReserved": {"memory": "1GB"}}})),
            "spec.workers[0].kubelet.kubeReserved.memory: \"1GB\" is not",
        ),
        (
            with_workers(json!({"kubelet": {"evictionSoft": {"memory.available": "5%"}}})),
            "spec.workers[0].kubelet.evictionSoftGracePeriod: ",
        ),
        (spec(json!({"kubelet": {"cpuManagerPolicy": "static"}})), "spec.kubelet.cpuManagerPolicy: "),
        (spec(json!({"trustedCAs": [key]})), "spec.trustedCAs[0]: has a PEM block that is no certificate"),
        (
            window(json!({"end": "01:00"})),
            "spec.maintenance.window.end: is the same as the start, so the window never opens",
        ),
        (window(json!({"days": []})), "spec.maintenance.window.days: is empty, so the window never opens"),
        (window(json!({"start": "25:00"})), "spec.maintenance.window.start: "),
        (window(json!({"timeZone": "Berlin"})), "spec.maintenance.window.timeZone: "),
        (
            spec(json!({"hibernation": {"schedules": [{"start": "", "end": "1:00"}]}})),
            "spec.hibernation.schedules[0].start: ",
        ),
        (spec(json!({"maintenance": {"autoUpdate": true}})), "spec.maintenance.autoUpdate: needs spec.channel"),
        (
            spec(json!({"maintenance": {"autoUpdate": true}, "channel": {"configMap": "a"}})),
            "spec.controlPlane.machine.image: would stay behind",
        ),
        (spec(json!({"addons": {"autoscaler": {}}})), "spec.addons.autoscaler: needs a group"),
        (spec(json!({"addons": {"cni": {"version": "1.0.0"}}})), "spec.addons.cni: Flannel is no Helm chart"),
        (chart(json!({"values": "a: b"})), "spec.addons.charts[0].values: must be a map"),
        (chart(json!({"version": "latest"})), "spec.addons.charts[0].version: "),
    ] {
        let refusal = try_render(&object).map(drop).unwrap_err();
        assert!(refusal.starts_with(start) && !refusal.contains("PRIVATE"), "{start}: {refusal}");
    }
}

#[test]
fn a_certificate_is_the_same_however_it_was_saved() {
    let clean = rcgen::generate_simple_self_signed(["ca.test".into()]).unwrap().cert.pem();
    let indented: String = clean.lines().map(|line| format!("  {line} \n")).collect();
    for saved in
        [format!("\u{feff}{}", clean.replace('\n', "\r\n")), format!("subject=CN = a\n{}", clean.trim()), indented]
    {
        let rendered = try_render(&changed(example("blueprint"), json!({"trustedCAs": [saved]}))).unwrap();
        assert_eq!(file(&rendered.pools[0].owners[0]["spec"]["kubeadmConfigSpec"], "capo-rs-0.crt"), clean);
    }
}

#[test]
fn a_pool_s_kubelet_settings_lie_over_the_cluster_s_and_keep_the_other_evictions() {
    let own = with_workers(json!({"kubelet": {"maxPods": 9, "kubeReserved": {"cpu": 1}}}));
    let rendered =
        try_render(&changed(own, json!({"kubelet": {"maxPods": 5, "evictionHard": {"memory.available": "1Gi"}}})))
            .unwrap();
    let patch: Value =
        serde_json::from_str(&file(&rendered.pools[1].templates[1]["spec"]["template"]["spec"], "+merge.json"))
            .unwrap();
    let evictions = &patch["evictionHard"];
    assert_eq!(
        json!([
            patch["maxPods"],
            patch["kubeReserved"]["cpu"],
            evictions["memory.available"],
            evictions["nodefs.available"]
        ]),
        json!([9, "1", "1Gi", "10%"])
    );
}

#[test]
fn a_chart_s_values_stay_text_and_a_plugin_s_fit_the_ranges() {
    let values = |addons: Value| {
        let network = json!({"pods": ["100.96.0.0/16", "fd00::/56"]});
        let rendered =
            try_render(&changed(example("blueprint"), json!({"addons": addons, "network": network}))).unwrap();
        let text = rendered.addons[0]["spec"]["valuesTemplate"].as_str().unwrap();
        assert!(!text.contains("{{"));
        serde_saphyr::from_str::<Value>(text).unwrap()
    };
    let given = json!({"a": {"b": [HOSTILE, "{{{"]}});
    assert_eq!(
        values(json!({"charts": [{"name": "a", "repository": "https://a.test", "version": "1.0.0", "values": given}]})),
        given
    );
    let cilium = values(json!({"cni": {"type": "Cilium", "values": {"operator": {"replicas": 3}}}}));
    assert_eq!(
        json!([cilium["ipam"]["mode"], cilium["ipv6"]["enabled"], cilium["operator"]["replicas"]]),
        json!(["kubernetes", true, 3])
    );
    let pools = ["100.96.0.0/16", "fd00::/56"]
        .map(|cidr| json!({"cidr": cidr, "encapsulation": "VXLAN", "natOutgoing": "Enabled"}));
    assert_eq!(values(json!({"cni": {"type": "Calico"}}))["installation"]["calicoNetwork"]["ipPools"], json!(pools));
}
