//! What the cloud controller manager is given, and where it may run.

use std::time::Duration;

use base64::prelude::*;

use crate::objects::*;

/// That of the Secret `cloud`.
const PASSWORD: &str = "simulated";

fn in_cluster(more: Value) -> Vec<Value> {
    cluster("c", json!({"cloudProvider": with(json!({"kubernetesVersion": "v1.34.3"}), more)}))
}

/// The contents of the workload cluster's Secrets, and of those that are there for it to read.
pub fn handed_out(kit: &Kit) -> String {
    let (mut secrets, beside) = kit.world(|world| (world.workload.all("Secret"), world.management.all("Secret")));
    secrets.extend(beside.into_iter().filter(|it| text(&it["metadata"]["name"]).ends_with("-cloud-provider")));
    let values = secrets.iter().flat_map(|it| it["data"].as_object().unwrap().values());
    values.map(|it| String::from_utf8(BASE64_STANDARD.decode(text(it)).unwrap()).unwrap()).collect()
}

pub fn has_password(kit: &Kit) -> bool {
    handed_out(kit).contains(PASSWORD)
}

fn credentials(kit: &Kit) -> Vec<Value> {
    kit.world(|world| world.cloud.keystone.model.all("application_credentials").cloned().collect())
}

fn roles(kit: &Kit, credential: &Value) -> Vec<Value> {
    let name = |role: &Value| {
        kit.world(|world| world.cloud.keystone.model.get("roles", text(&role["id"]))).unwrap()["name"].take()
    };
    items(&credential["roles"]).iter().map(name).collect()
}

fn refuse_credentials(kit: &Kit) {
    kit.set_rule(|call| call.is("POST", "/application_credentials").then_some(Fault::Refuse(403)));
}

standing_checks!(|| Scenario {
    kinds: CORE,
    given: namespace,
    objects: in_cluster(json!({})),
    verify: |kit| {
        let [own] = &credentials(kit)[..] else { panic!("{:?}", credentials(kit)) };
        assert!(handed_out(kit).contains(text(&own["secret"])) && !has_password(kit));
        assert!(text(&own["description"]).starts_with("capo-rs:") && own["unrestricted"] != true);
        assert_eq!(roles(kit, own), ["member", "load-balancer_member"]);
    },
});

#[test]
fn a_refused_credential_sends_no_password_unless_the_spec_asks_and_one_is_sent_in_its_place_later() {
    let mut kit = running(CORE, &[]);
    refuse_credentials(&kit);
    kit.apply(&in_cluster(json!({})));
    kit.run_for(Duration::from_secs(120));
    assert_complains(&kit, &["spec.cloudProvider.allowPassword"]);
    assert_eq!(handed_out(&kit), "");

    kit.apply(&in_cluster(json!({"allowPassword": true})));
    kit.until(has_password);
    // It is now as a cluster from before there were such credentials, and keeps what it works with.
    edit(&kit, "OpenStackCluster", "c", json!({"spec": {"cloudProvider": {"allowPassword": null}}}));
    kit.restart();
    refuse_credentials(&kit);
    kit.settle();
    assert!(has_password(&kit) && kit.complaints().is_empty() && kit.events("CredentialRefused").len() == 1);

    kit.set_rule(|_| None);
    kit.run_for(Duration::from_secs(3700));
    assert!(!has_password(&kit) && credentials(&kit).len() == 1);
}

#[test]
fn other_roles_give_a_new_credential_and_the_old_one_is_revoked_later() {
    let mut kit = running(CORE, &in_cluster(json!({})));
    kit.apply(&in_cluster(json!({"roles": ["member"]})));
    kit.settle();
    let [_, new] = &credentials(&kit)[..] else { panic!("{:?}", credentials(&kit)) };
    assert!(roles(&kit, new) == ["member"] && handed_out(&kit).contains(text(&new["secret"])));
    kit.run_for(Duration::from_secs(3600));
    assert_eq!(credentials(&kit), std::slice::from_ref(new));

    kit.apply(&in_cluster(json!({"roles": ["none"]})));
    kit.settle();
    assert_complains(&kit, &["spec.cloudProvider.roles", "no role \"none\""]);
    edit(&kit, "OpenStackCluster", "c", json!({"spec": {"cloudProvider": null}}));
    kit.settle();
    assert!(credentials(&kit).is_empty() && handed_out(&kit).is_empty());
}

#[test]
fn only_a_default_image_is_started_in_the_management_cluster_and_one_that_runs_is_left() {
    let image = |kit: &Kit| {
        let all = kit.world(|world| world.management.all("Deployment"));
        all.first().map(|it| text(&it["spec"]["template"]["spec"]["containers"][0]["image"]).to_owned())
    };
    let mut kit = running(CORE, &[]);
    kit.apply(&in_cluster(json!({"mode": "Hosted", "imageRepository": "tenant.test"})));
    kit.settle();
    assert_complains(&kit, &["spec.cloudProvider.imageRepository", "--allowed-hosted-images"]);
    assert_eq!(image(&kit), None);

    edit(&kit, "OpenStackCluster", "c", json!({"spec": {"cloudProvider": {"imageRepository": null}}}));
    kit.settle();
    let default = image(&kit).unwrap();
    let own = format!("tenant.test/{}", default.rsplit('/').next().unwrap());
    let mut deployment = Value::clone(&kit.world(|world| world.management.all("Deployment"))[0]);
    deployment["spec"]["template"]["spec"]["containers"][0]["image"] = own.clone().into();
    kit.apply(&[deployment]);
    kit.apply(&in_cluster(json!({"images": {"openstack-cloud-controller-manager": own}})));
    kit.settle();
    assert_eq!((image(&kit), kit.complaints()), (Some(own), Vec::new()));
}

#[test]
fn cloud_conf_and_the_storage_class_follow_octavia_s_providers_and_cinder_s_zones() {
    let mut kit = running(CORE, &[]);
    kit.world(|world| {
        let model = &mut world.cloud.project("p").model;
        let amphora = text(&model.all("providers").next().unwrap()["id"]).to_owned();
        model.edit("providers", &amphora, json!({"name": "ovn"}));
    });
    kit.apply(&in_cluster(json!({"csi": {}})));
    kit.settle();
    for line in [r#"lb-provider = "ovn""#, r#"lb-method = "SOURCE_IP_PORT""#, r#"ignore-volume-az = "true""#] {
        assert!(handed_out(&kit).contains(line), "{line}: {:?}", kit.complaints());
    }
    assert_eq!(kit.world(|world| world.workload.all("StorageClass"))[0]["parameters"]["availability"], "nova");
}
