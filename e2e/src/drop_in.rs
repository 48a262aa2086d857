//! A running cluster as CAPO 0.14 leaves it: no marks, objects stored as v1beta1, and an OpenStackServer for each server.

use crate::support::kubernetes::{Kind, OSS, v1beta1};
use crate::support::*;

const STORED: [&str; 2] =
    ["openstackclusters.infrastructure.cluster.x-k8s.io", "openstackmachines.infrastructure.cluster.x-k8s.io"];

async fn store_as_v1beta1(old: bool) {
    let patch = json!([{"op": "add", "path": "/spec/versions/0/storage", "value": old}, {"op": "add", "path": "/spec/versions/1/storage", "value": !old}]);
    lab::run(&["kubectl", "patch", "crd", STORED[0], STORED[1], "--type=json", "-p", &patch.to_string()], "").await;
}

fn metadata(kind: &str, owner: Option<&Value>) -> Value {
    let owners: Vec<Value> = owner
        .iter()
        .map(|it| json!({"apiVersion": it["apiVersion"], "kind": it["kind"], "name": it["metadata"]["name"], "uid": it["metadata"]["uid"]}))
        .collect();
    let finalizer = format!("{}.infrastructure.cluster.x-k8s.io", kind.to_lowercase());
    json!({"finalizers": [finalizer], "labels": {"cluster.x-k8s.io/cluster-name": "c"}, "ownerReferences": owners})
}

/// The cluster's resources. Returns its status.
async fn build_cluster(t: &Tenant) -> Value {
    let (cloud, name) = (&t.cloud, format!("k8s-clusterapi-cluster-{}-c", t.name));
    let description = format!("Created by cluster-api-provider-openstack cluster {}-c", t.name);
    let named = |fields| with(json!({"name": name, "description": description}), fields);
    let public = cloud.public_network().await;
    let network = cloud.make("network", json!({"name": name})).await;
    // Neutron picks at random for the ports that Octavia makes, so it gets a range apart from this test's addresses.
    let pools = json!([{"start": "10.6.0.100", "end": "10.6.0.199"}]);
    let fields =
        json!({"network_id": network["id"], "cidr": "10.6.0.0/24", "ip_version": 4, "allocation_pools": pools});
    let subnet = cloud.make("subnet", named(fields)).await;
    let router = cloud.make_router(named(json!({})), &subnet).await;
    let mut groups = Vec::new();
    for role in ["controlplane", "worker", "bastion"] {
        let name = format!("k8s-cluster-{}-c-secgroup-{role}", t.name);
        groups.push(json!({"id": cloud.make("security_group", json!({"name": name, "description": "Cluster API managed group"})).await["id"], "name": name}));
    }

    let part = format!("{name}-kubeapi-6443");
    let monitor =
        json!({"name": part, "type": "TCP", "delay": 10, "timeout": 5, "max_retries": 5, "max_retries_down": 3});
    let member = json!({"name": format!("{part}-m"), "address": "10.6.0.50", "protocol_port": 6443});
    let pool = json!({"name": part, "protocol": "TCP", "lb_algorithm": "ROUND_ROBIN", "healthmonitor": monitor, "members": [member]});
    let listener = json!({"name": part, "protocol": "TCP", "protocol_port": 6443, "default_pool": pool});
    let fields = json!({"name": format!("{name}-kubeapi"), "vip_subnet_id": subnet["id"], "vip_address": "10.6.0.49", "listeners": [listener]});
    cloud.post("load-balancer", "/v2/lbaas/loadbalancers", json!({"loadbalancer": named(fields)})).await;
    let balancer = until("the balancer", async || {
        check(cloud.only("loadbalancers").await, |it| it["provisioning_status"] == "ACTIVE")
    })
    .await;
    json!({
        "ready": true,
        "network": {"id": network["id"], "name": name, "subnets": [{"id": subnet["id"], "name": name, "cidr": "10.6.0.0/24"}]},
        "externalNetwork": {"id": public, "name": "public"},
        "router": {"id": router["id"], "name": name},
        "controlPlaneSecurityGroup": groups[0],
        "workerSecurityGroup": groups[1],
        "bastionSecurityGroup": groups[2],
        "apiServerLoadBalancer": {"id": balancer["id"], "name": balancer["name"], "ip": floating_ip(t, &balancer["vip_port_id"]).await, "internalIP": "10.6.0.49"},
        "failureDomains": {"az1": {"controlPlane": true}},
        "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "2026-01-01T00:00:00Z"}],
    })
}

async fn floating_ip(t: &Tenant, port_id: &Value) -> Value {
    let description = format!("Created by cluster-api-provider-openstack cluster {}-c", t.name);
    let fields =
        json!({"floating_network_id": t.cloud.public_network().await, "port_id": port_id, "description": description});
    t.cloud.make("floatingip", fields).await["floating_ip_address"].take()
}

/// A server with its port. Returns the status of its OpenStackServer.
async fn build_server(t: &Tenant, name: &str, address: &str, cluster: &Value, group: &str) -> Value {
    let fields = json!({"name": format!("{name}-0"), "network_id": cluster["network"]["id"], "fixed_ips": [{"ip_address": address}], "security_groups": [cluster[group]["id"]]});
    let port = t.cloud.make("port", fields).await;
    let flavors = t.cloud.get("compute", "/flavors").await;
    let flavor = items(&flavors["flavors"]).iter().find(|flavor| flavor["name"] == "tiny").unwrap();
    let server = json!({"name": name, "flavorRef": flavor["id"], "imageRef": t.cloud.tiny_image().await, "networks": [{"port": port["id"]}]});
    t.cloud.post("compute", "/servers", json!({"server": server})).await;
    let server = until("the server", async || {
        check(t.cloud.named("servers", name).await, |server| server["status"] == "ACTIVE")
    })
    .await;
    json!({"ready": true, "instanceID": server["id"], "resources": {"ports": [{"id": port["id"]}]}})
}

async fn leave(t: &Tenant, kind: Kind, name: &str, owner: Option<&Value>, spec: Value, status: &Value) -> Value {
    let object = t.create(kind, name, json!({"metadata": metadata(kind.2, owner), "spec": spec})).await;
    t.patch_status(kind, name, status.clone()).await;
    object
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_cluster_that_capo_made_is_taken_over_with_nothing_recreated() {
    let t = Tenant::new("takeover").await;
    let mut cluster = build_cluster(&t).await;
    let (control_plane, worker, bastion) = tokio::join!(
        build_server(&t, "m", "10.6.0.50", &cluster, "controlPlaneSecurityGroup"),
        build_server(&t, "young", "10.6.0.51", &cluster, "workerSecurityGroup"),
        build_server(&t, "c-bastion", "10.6.0.52", &cluster, "bastionSecurityGroup"),
    );
    cluster["bastion"] = json!({"id": bastion["instanceID"], "floatingIP": floating_ip(&t, &bastion["resources"]["ports"][0]["id"]).await});
    let before = t.cloud.listing().await;

    let manager = lab::own_manager().await;
    store_as_v1beta1(true).await;
    let reference = |kind: Kind, name| json!({"apiGroup": kind.0, "kind": kind.2, "name": name});
    let owner =
        t.create(CLUSTER, "c", json!({"spec": {"paused": true, "infrastructureRef": reference(OSC, "c")}})).await;
    // The image is gone by now, which must not matter.
    let (identity, server) = (
        json!({"name": "cloud", "cloudName": "test"}),
        json!({"flavor": "tiny", "image": {"filter": {"name": "gone"}}}),
    );
    let spec = json!({
        "identityRef": identity,
        "managedSubnets": [{"cidr": "10.6.0.0/24"}],
        "managedSecurityGroups": {},
        "apiServerLoadBalancer": {"enabled": true},
        "bastion": {"spec": server},
        "controlPlaneEndpoint": {"host": cluster["apiServerLoadBalancer"]["ip"], "port": 6443},
    });
    let infrastructure = leave(&t, v1beta1(OSC), "c", Some(&owner), spec, &cluster).await;
    let delegate = with(
        server.clone(),
        json!({"identityRef": identity, "sshKeyName": "", "ports": [{"network": {"id": cluster["network"]["id"]}}]}),
    );
    leave(&t, OSS, "c-bastion", Some(&infrastructure), delegate.clone(), &bastion).await;
    let mut machines = Vec::new();
    // CAPO had not yet published the worker's server.
    let published = json!({"providerID": format!("openstack:///{}", text(&control_plane["instanceID"]))});
    for (name, labels, more, status) in [
        ("m", json!({"cluster.x-k8s.io/control-plane": ""}), published, &control_plane),
        ("young", json!({}), json!({}), &worker),
    ] {
        let machine = leave(&t, v1beta1(OSM), name, None, with(server.clone(), more), &json!({"ready": false})).await;
        leave(&t, OSS, name, Some(&machine), delegate.clone(), status).await;
        let spec = json!({"clusterName": "c", "bootstrap": {"dataSecretName": "bootstrap"}, "infrastructureRef": reference(OSM, name)});
        machines.push((name, json!({"metadata": {"labels": labels}, "spec": spec})));
    }
    store_as_v1beta1(false).await;
    let stored = async || {
        lab::run(
            &["kubectl", "get", "crd", STORED[0], STORED[1], "-o", "jsonpath={.items[*].status.storedVersions[*]}"],
            "",
        )
        .await
    };
    assert!(stored().await.contains("v1beta1"));
    lab::crash_manager().await;
    let _manager = manager.downgrade();
    until("the migration", async || check(stored().await, |versions| versions == "v1beta2 v1beta2")).await;

    t.patch(CLUSTER, "c", json!({"spec": {"paused": false}})).await;
    // Cluster API does not come back to a Machine that was created paused, in a cluster with no control plane.
    for (name, machine) in machines {
        t.create(MACHINE, name, machine).await;
    }
    t.ready(OSM, "m").await;
    assert_eq!(t.ready(OSM, "young").await["status"]["instanceID"], worker["instanceID"]);
    t.wait(OSC, "c", "to have its bastion", |cluster| condition(cluster, "BastionReady")["status"] == "True").await;
    until("the OpenStackServers to go", async || check(t.list(OSS).await, Vec::is_empty)).await;
    assert_eq!(t.cloud.listing().await, before);
    let made_or_deleted = |write: &String| {
        !write.starts_with("PUT") && !write.ends_with("/metadata") && !write.contains("/security-group-rules")
    };
    assert_eq!(t.proxy.writes().into_iter().filter(made_or_deleted).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(t.get(v1beta1(OSM), "m").await["status"]["ready"], true);
    t.finish(&[]).await;
}
