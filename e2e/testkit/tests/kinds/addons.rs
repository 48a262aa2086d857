use std::time::Duration;

use base64::prelude::*;
use capo_testkit::api_server::Key;

use crate::managed::*;

#[test]
fn charts_need_their_provider_and_one_condition_has_the_health_of_all() {
    let charts = json!([{"name": "web", "repository": "oci://charts.test/all", "version": "1.0.0"}]);
    let mut kit = start(json!({"addons": {"cni": {"type": "Cilium"}, "charts": charts}}), |kit| {
        kit.set_rule(|call| call.path.contains("helmchartproxies").then_some(Fault::Gateway(404)));
    });
    assert_complains(&kit, &["HelmProviderMissing", "clusterctl init --addon helm"]);
    assert_eq!(condition(&kit, "CNIReady")["reason"], "HelmProviderMissing");
    kit.set_rule(|_| None);
    kit.until(|kit| condition(kit, "AddonsReady")["reason"] == "WaitingForAddons");

    let report = |kit: &Kit, name: &str, status: &str| {
        let conditions = json!([{"type": "Ready", "status": status, "message": "no such chart"}]);
        edit(
            kit,
            "HelmChartProxy",
            name,
            json!({"status": {"observedGeneration": 1, "matchingClusters": [{"name": "c"}], "conditions": conditions}}),
        );
    };
    report(&kit, "c.cilium", "True");
    report(&kit, "c.web", "False");
    kit.until(|kit| condition(kit, "Stalled")["reason"] == "AddonFailed");
    assert_eq!(
        (&condition(&kit, "AddonsReady")["message"], &condition(&kit, "CNIReady")["status"]),
        (&json!("chart web: no such chart"), &json!("True"))
    );
    change_spec(&kit, json!({"addons": {"charts": null}}));
    kit.settle();
    assert_eq!((stored(&kit, "HelmChartProxy", "c.web"), kit.complaints()), (Value::Null, vec![]));
}

#[test]
fn the_autoscaler_may_change_only_its_own_groups_and_knows_a_node_before_there_is_one() {
    let scaled =
        json!({"replicas": 0, "autoscaling": {"min": 0, "max": 2}, "zones": ["az1"], "kubelet": {"maxPods": 9}});
    let mut kit = start(
        json!({"addons": {"autoscaler": {}}, "workers": [group("fixed", json!({})), group("scaled", scaled)]}),
        |_| (),
    );
    assert_complains(&kit, &["WaitingForAddons", "Deployment c-autoscaler"]);
    let annotations = stored(&kit, "MachineDeployment", "c-scaled-az1")["metadata"]["annotations"].take();
    let known = ["labels", "ephemeral-disk", "maxPods"]
        .map(|it| annotations[format!("capacity.cluster-autoscaler.kubernetes.io/{it}")].clone());
    assert_eq!(known, ["topology.kubernetes.io/zone=az1", "20Gi", "9"]);
    let writable = |kit: &Kit| {
        let rules = stored(kit, "Role", "c-autoscaler")["rules"].take();
        Value::from_iter(
            items(&rules)
                .iter()
                .filter(|it| it["verbs"] != json!(["list", "watch"]))
                .map(|it| it["resourceNames"].clone()),
        )
    };
    assert_eq!(writable(&kit), json!([["c-scaled-az1"]]));
    edit(&kit, "Deployment", "c-autoscaler", json!({"status": {"availableReplicas": 1}}));
    edit(&kit, "MachineDeployment", "c-scaled-az1", json!({"spec": {"replicas": 1}}));
    kit.settle();
    assert_eq!((writable(&kit), kit.complaints()), (json!([["c-scaled-az1"], [machines(&kit).pop()]]), vec![]));

    change_spec(&kit, json!({"addons": {"autoscaler": {"image": "images.test/other"}}}));
    kit.settle();
    assert_complains(&kit, &["spec.addons.autoscaler.image", "--allowed-hosted-images"]);
    change_spec(&kit, json!({"addons": {"autoscaler": null}}));
    kit.settle();
    assert!(
        ["Deployment", "Role", "RoleBinding", "ServiceAccount"]
            .iter()
            .all(|kind| stored(&kit, kind, "c-autoscaler").is_null())
    );
}

#[test]
fn a_kubelet_gets_a_certificate_only_for_its_own_name_and_addresses() {
    let mut kit = start(json!({"addons": {"metricsServer": {}}}), |_| ());
    let all = machines(&kit);
    let address = |name| text(&stored(&kit, "OpenStackMachine", name)["status"]["addresses"][0]["address"]).to_owned();
    let (node, other, own, foreign) = (&*all[0], &*all[1], address(&all[0]), address(&all[1]));
    let requests = [
        ("good", node, node, [node, &own]),
        ("address", node, node, [node, &foreign]),
        ("name", node, node, ["kubernetes", &own]),
        ("subject", node, other, [node, &own]),
        ("stranger", "none", "none", ["none", &own]),
    ];
    for (name, user, subject, names) in requests {
        let mut params = rcgen::CertificateParams::new(names.map(String::from)).unwrap();
        params.distinguished_name.push(rcgen::DnType::CommonName, format!("system:node:{subject}"));
        let pem = params.serialize_request(&rcgen::KeyPair::generate().unwrap()).unwrap().pem().unwrap();
        let spec = json!({"signerName": "kubernetes.io/kubelet-serving", "username": format!("system:node:{user}"), "request": BASE64_STANDARD.encode(pem)});
        let object = json!({"apiVersion": "certificates.k8s.io/v1", "kind": "CertificateSigningRequest", "metadata": {"name": name}, "spec": spec});
        kit.world(|world| world.workload.put(&Key::of(&object), object));
    }
    kit.run_for(Duration::from_secs(30));
    let approved: Vec<String> =
        kit.writes().into_iter().map(|call| call.path).filter(|path| path.ends_with("/approval")).collect();
    assert_eq!(approved, ["/apis/certificates.k8s.io/v1/certificatesigningrequests/good/approval"]);
    assert_reports(&kit, "CertificateNotApproved", "kubernetes");
}

#[test]
fn new_registry_credentials_roll_nothing_and_missing_ones_make_nothing() {
    let mut kit = start(json!({"registryCredentials": {"name": "logins"}}), |_| ());
    assert_complains(&kit, &["spec.registryCredentials: Secret logins does not exist"]);
    assert_eq!(inventory(&kit).len(), 0);
    let mut seen = Vec::new();
    for password in ["a", "b"] {
        let logins = json!({"auths": {"r.test": {"username": "u", "password": password}}});
        kit.apply(&[object("Secret", "logins", json!({"stringData": {".dockerconfigjson": logins.to_string()}}))]);
        kit.settle();
        seen.push((machines(&kit), stored(&kit, "Secret", "c-registry-logins")["data"]["logins"].take()));
    }
    assert!(seen[0].0 == seen[1].0 && seen[0].1 != seen[1].1 && kit.complaints().is_empty());
}
