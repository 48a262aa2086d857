//! The main job: clusterctl's templates, with Cluster API's real control plane and workers.

use crate::support::cloud::{Cloud, PASSWORD};
use crate::support::kubernetes::{CONTROL_PLANE, DEPLOYMENT, Namespace};
use crate::support::*;

/// Waits until exactly these machines exist, all Ready and up to date, and the Cluster is Available.
pub async fn settle(namespace: &Namespace, control_plane: u32, workers: u32, version: &str) {
    let has = |pool: &Value, count: u32| {
        ["replicas", "readyReplicas", "upToDateReplicas"]
            .iter()
            .all(|key| pool[key].as_u64().unwrap_or(0) == u64::from(count))
    };
    until("the machines", async || {
        let (cluster, machines) = (namespace.get(CLUSTER, "demo").await, namespace.list(MACHINE).await);
        let is_control_plane =
            |machine: &&Value| machine["metadata"]["labels"]["cluster.x-k8s.io/control-plane"].is_string();
        let done = has(&cluster["status"]["controlPlane"], control_plane)
            && has(&cluster["status"]["workers"], workers)
            && condition(&cluster, "Available")["status"] == "True"
            && machines.len() == (control_plane + workers) as usize
            && machines.iter().all(|machine| condition(machine, "Ready")["status"] == "True")
            && machines.iter().filter(is_control_plane).all(|machine| machine["spec"]["version"] == version);
        check(cluster["status"].clone(), |_| done)
    })
    .await;
}

/// Each machine has one server with one port, and nothing else is on the network. Returns the control plane's addresses.
pub async fn assert_servers_match_machines(namespace: &Namespace, cloud: &Cloud) -> Vec<String> {
    let network = namespace.get(OSC, "demo").await["status"]["network"].take();
    let mut servers = cloud.list("servers").await;
    servers.retain(|server| text(&server["metadata"]["capo-rs-owner"]).contains(&format!(" {}/", namespace.name)));
    let mut ports = cloud.list("ports").await;
    ports.retain(|port| port["network_id"] == network["id"] && text(&port["name"]).starts_with("demo-"));
    let machines = namespace.list(MACHINE).await;
    assert_eq!((servers.len(), ports.len()), (machines.len(), machines.len()));

    let mut control_plane = Vec::new();
    for machine in machines {
        let name = text(&machine["metadata"]["name"]);
        let server = servers.iter().find(|server| server["name"] == name).unwrap();
        assert_eq!(machine["spec"]["providerID"], format!("openstack:///{}", text(&server["id"])));
        assert_eq!(machine["status"]["nodeRef"]["name"], name);
        assert_eq!((&server["status"], &server["key_name"]), (&json!("ACTIVE"), &json!("lab")));
        let zone = &machine["spec"]["failureDomain"];
        assert!(zone.is_null() || *zone == server["OS-EXT-AZ:availability_zone"]);
        let port = ports.iter().find(|port| port["device_id"] == server["id"]).unwrap();
        let role = if name.contains("control-plane") { "controlplane" } else { "worker" };
        let group = cloud.named("security_groups", &format!("{}-demo-secgroup-{role}", namespace.name)).await;
        assert_eq!(port["security_groups"], json!([group["id"]]));
        assert_eq!(
            machine["status"]["addresses"][0],
            json!({"type": "InternalIP", "address": port["fixed_ips"][0]["ip_address"]})
        );
        control_plane.extend((role == "controlplane").then(|| text(&port["fixed_ips"][0]["ip_address"]).to_owned()));
    }
    control_plane.sort();
    control_plane
}

async fn assert_members(namespace: &Namespace, cloud: &Cloud) {
    let members = cloud.members(&cloud.named("pools", &format!("{}-demo-kubeapi-6443", namespace.name)).await).await;
    assert_eq!(column(&members, "address"), assert_servers_match_machines(namespace, cloud).await);
    assert_eq!(column(&members, "provisioning_status"), ["ACTIVE"; 3]);
}

/// Kills the manager as soon as the record shows that it is creating something of this kind.
async fn crash_during(namespace: &Namespace, kind: kubernetes::Kind, resource: &str) {
    let recorded = |object: &Value| {
        let record = object["metadata"]["annotations"]["capo-rs.cluster.x-k8s.io/record"].as_str();
        record.is_some_and(|record| record.contains(&format!("\"{resource}/")))
    };
    until(resource, async || check(namespace.list(kind).await, |objects| objects.iter().any(recorded))).await;
    lab::crash_manager().await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn the_default_template_is_created_scaled_rolled_and_deleted() {
    let manager = lab::own_manager().await;
    let (namespace, cloud) = (Namespace::new("main").await, Cloud::log_in("lab", PASSWORD).await);
    let provider = lab::run(&["kubectl", "get", "providers", "-n", "capo-system", "-o", "name"], "").await;
    assert!(provider.contains("infrastructure-openstack"), "clusterctl has not installed us: {provider}");
    let before = lab::run(&["hack/lab", "resources"], "").await;

    let manifests = lab::run(&["hack/lab-template", "demo", "--target-namespace", &namespace.name], "").await;
    lab::run(&["kubectl", "apply", "-f", "-"], &manifests).await;
    crash_during(&namespace, OSC, "loadbalancer").await;
    crash_during(&namespace, OSM, "server").await;
    let _manager = manager.downgrade();
    settle(&namespace, 3, 2, "v1.34.2").await;
    assert_members(&namespace, &cloud).await;
    let prefix = format!("{}-demo", namespace.name);
    for kind in ["networks", "subnets", "routers"] {
        cloud.named(kind, &prefix).await;
    }
    let balancer = cloud.named("loadbalancers", &format!("{prefix}-kubeapi")).await;
    let mut addresses = cloud.list("floatingips").await;
    addresses.retain(|address| text(&address["description"]).ends_with(&format!(" {}/demo", namespace.name)));
    assert_eq!(column(&addresses, "port_id"), [text(&balancer["vip_port_id"])]);
    let endpoint = json!({"host": addresses[0]["floating_ip_address"], "port": 6443});
    assert_eq!(namespace.get(CLUSTER, "demo").await["spec"]["controlPlaneEndpoint"], endpoint);
    let zones: Vec<Value> = namespace.list(MACHINE).await.iter().map(|machine| machine["spec"].clone()).collect();
    assert_eq!(column(&zones, "failureDomain"), ["az1", "az1", "az1", "az2", "az3"]);

    for workers in [3, 1] {
        namespace.patch(DEPLOYMENT, "demo-md-0", json!({"spec": {"replicas": workers}})).await;
        settle(&namespace, 3, workers, "v1.34.2").await;
        assert_servers_match_machines(&namespace, &cloud).await;
    }
    namespace.patch(CONTROL_PLANE, "demo-control-plane", json!({"spec": {"version": "v1.34.3"}})).await;
    settle(&namespace, 3, 1, "v1.34.3").await;
    assert_members(&namespace, &cloud).await;

    namespace.delete(CLUSTER, "demo").await;
    assert_eq!(lab::run(&["hack/lab", "resources"], "").await, before);
    assert!(lab::audit(&namespace.name).iter().all(|event| event["responseStatus"]["code"] != 403));
    assert!(lab::log("nova-api").contains(concat!(" capo-rs/", env!("CARGO_PKG_VERSION"), " POST /v2.1/servers")));
}
