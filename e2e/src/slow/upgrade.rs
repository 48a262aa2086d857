//! From the latest release to this code, under running clusters.

use crate::blueprints::add_example_entry;
use crate::pools::{pool_ref, ranges};
use crate::support::kubernetes::{BLUEPRINT, CONTROL_PLANE, DEPLOYMENT, FLOATING_POOL, IP_POOL, Kind, OSS, REGION};
use crate::support::*;

const KINDS: [Kind; 6] = [BLUEPRINT, OSC, OSM, OSS, IP_POOL, FLOATING_POOL];

/// Something of every kind and of every part of the record.
async fn create_fleet(t: &Tenant, released: &str) {
    add_example_entry(t).await;
    t.cloud.upload_image(json!({"name": "ubuntu-k8s"})).await;
    let example = std::fs::read_to_string(format!("{released}/examples/blueprint.yaml")).unwrap();
    let mut blueprint: Value = serde_saphyr::from_str(&example).unwrap();
    blueprint["spec"]["controlPlane"]["replicas"] = 1.into();
    let manifests = lab::run(&["hack/lab", "external-etcd"], &blueprint.to_string()).await;
    lab::second_kubectl(&format!("apply -n {} -f -", t.name), &manifests).await;

    let zone = format!("{}.test", t.name);
    t.cloud.post("dns", "/v2/zones", json!({"name": format!("{zone}."), "email": "dns@lab.test"})).await;
    let hardware = json!({"flavor": {"filter": {"name": "tiny"}}, "image": {"filter": {"name": "tiny"}}});
    let more = json!({
        "apiServer": {"virtualIP": {}, "dns": {"name": format!("api.{zone}"), "placeholder": "127.0.0.99"}},
        "networkCIDR": "10.6.0.0/23",
        "managedSubnets": [{"failureDomain": "az1"}, {"failureDomain": "az2"}],
        "bastion": {"spec": hardware},
        "managedSSHKey": {},
        "tags": ["fleet"],
    });
    t.cluster("c", with(tenant::full(), more)).await;
    let identity = json!({"name": "cloud", "cloudName": "test"});
    t.create(IP_POOL, "fixed", json!({"spec": ranges("10.6.0.11", "10.6.0.19")})).await;
    t.create(FLOATING_POOL, "floating", json!({"spec": {"identityRef": identity, "reclaimPolicy": "Delete"}})).await;
    let port = json!({"ipPoolRef": pool_ref(IP_POOL, "fixed"), "allowedAddressPairs": [{"ipAddress": "10.9.0.0/24"}]});
    let machine = json!({
        "rootVolume": {"sizeGiB": 1},
        "trunk": true,
        "managedServerGroup": {},
        "floatingIPPoolRef": pool_ref(FLOATING_POOL, "floating"),
        "ports": [port],
    });
    t.machine("m", machine).await;
    let ports = json!([{"network": {"id": t.ready(OSC, "c").await["status"]["network"]["id"]}}]);
    let server = json!({"identityRef": identity, "flavor": "tiny", "image": hardware["image"], "ports": ports});
    t.create(OSS, "s", json!({"spec": server})).await;
    t.region(json!({})).await;
    t.cluster("regional", t.region_identity()).await;
}

/// Each object is reconciled, by whichever provider runs now, and is then ready.
async fn reconcile_all(t: &Tenant) {
    for kind in KINDS.into_iter().chain([REGION]) {
        for object in t.list(kind).await {
            let name = text(&object["metadata"]["name"]);
            t.ready(kind, name).await;
            t.annotate(kind, name, PAUSED, "".into()).await;
            t.paused(kind, name).await;
            t.annotate(kind, name, PAUSED, Value::Null).await;
            t.wait(kind, name, "to resume", |it| condition(it, "Paused")["status"] == "False").await;
            t.ready(kind, name).await;
        }
    }
}

/// A roll would show in these. A control plane only gains the renewal of its certificates.
async fn generations(t: &Tenant) -> Vec<Value> {
    let mut control_planes = t.list(CONTROL_PLANE).await;
    control_planes.iter_mut().for_each(|it| it["spec"]["rollout"]["before"] = Value::Null);
    let others = [t.list(DEPLOYMENT).await, t.list(MACHINE).await].concat();
    let others = others.iter().map(|it| json!([it["metadata"]["uid"], it["metadata"]["generation"]]));
    control_planes.iter().map(|it| json!([it["metadata"]["uid"], it["spec"]])).chain(others).collect()
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn an_upgrade_and_a_rollback_roll_nothing_and_write_only_a_credential_in_place_of_the_password() {
    let released = lab::run(&["hack/released"], "").await.trim().to_owned();
    let old = [format!("{released}/out/clusterctl.yaml"), format!("{released}/capo-rs")];
    let new = ["out/clusterctl.yaml".into(), lab::env("CAPO_RS_BINARY")];
    let (_manager, _second) = (lab::share_manager().await, lab::second_cluster_with(&old[0], &old[1]).await);
    let t = Tenant::new("upgrade").await.namesake().await;
    create_fleet(&t, &released).await;
    t.ready(BLUEPRINT, "demo").await;
    reconcile_all(&t).await;
    let before = (generations(&t).await, t.cloud.listing().await);
    t.proxy.forget_calls();
    for [configuration, binary] in [&new, &old, &new] {
        lab::run(&["hack/lab", "second", "deploy", configuration, binary], "").await;
        reconcile_all(&t).await;
        let writes = t.proxy.writes();
        assert!(writes.len() == 1 && writes[0].ends_with("/application_credentials"), "{writes:?}");
        assert_eq!((generations(&t).await, t.cloud.listing().await), before);
    }

    let workload = t.workload("demo").await;
    assert!(!workload.secret("openstack-cloud-provider", "clouds.yaml").await.contains(tenant::PASSWORD));
    t.delete(OSS, "s").await;
    t.delete(BLUEPRINT, "demo").await;
    t.finish(&[]).await;
    t.finish_region().await;
}
