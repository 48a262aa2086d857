//! What a workload leaves behind. The tests play the cloud controller manager and the CSI driver, and the
//! management cluster stands in for the workload's API.

use crate::support::kubernetes::{SERVICE, SNAPSHOT, VOLUME};
use crate::support::*;

/// Lets the provider ask the workload of the cluster `c`.
pub async fn serve_workload(t: &Tenant) {
    let file = std::fs::read_to_string(lab::state("kubeconfig")).unwrap();
    t.create(SECRET, "c-kubeconfig", json!({"stringData": {"value": file}})).await;
}

/// A Service's load balancer on `subnet` and its security group. Returns the load balancer.
pub async fn service(t: &Tenant, cluster: &str, name: &str, subnet: &Value) -> Value {
    let namespace = &t.name;
    let description = format!("Security Group for {namespace}/{name} Service LoadBalancer in cluster {cluster}");
    t.cloud
        .make("security_group", json!({"name": format!("lb-sg-{cluster}-ns-{name}"), "description": description}))
        .await;
    let (full, description) = (
        format!("kube_service_{cluster}_{namespace}_{name}"),
        format!("Kubernetes external service {namespace}/{name} from cluster {cluster}"),
    );
    let fields = json!({"name": full, "tags": [full], "description": description, "vip_subnet_id": subnet});
    let made = t.cloud.post("load-balancer", "/v2/lbaas/loadbalancers", json!({"loadbalancer": fields})).await;
    t.cloud.active_balancer(&made["loadbalancer"]["id"]).await
}

/// A claim's volume with a snapshot. The workload wants neither kept.
pub async fn volume(t: &Tenant, cluster: &str) {
    let mut fields = json!({"name": cluster, "metadata": {"cinder.csi.openstack.org/cluster": cluster}});
    for (kind, more) in [("volume", json!({"size": 1})), ("snapshot", json!({}))] {
        let made = t.cloud.post("block-storage", &format!("/{kind}s"), json!({kind: with(fields.clone(), more)})).await;
        let path = format!("/{kind}s/{}", text(&made[kind]["id"]));
        let id = t.cloud.settled("block-storage", &path, kind, ("status", "available")).await["id"].take();
        if kind == "volume" {
            let csi = json!({"driver": "cinder.csi.openstack.org", "volumeHandle": id});
            let spec = json!({"csi": csi, "capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "persistentVolumeReclaimPolicy": "Delete"});
            t.create(VOLUME, text(&id), json!({"spec": spec})).await;
        } else {
            t.create_with_crd(SNAPSHOT, text(&id), json!({"spec": {"deletionPolicy": "Delete"}})).await;
            t.patch_status(SNAPSHOT, text(&id), json!({"snapshotHandle": id})).await;
        }
        fields["volume_id"] = id;
    }
}

async fn kinds_and_names(t: &Tenant) -> Vec<String> {
    t.cloud.listing().await.iter().map(|line| line.rsplit_once(' ').unwrap().0.replace('"', "")).collect()
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn on_our_own_network_the_services_go_with_the_cluster_and_the_volumes_stay() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("services").await);
    let private =
        json!({"enableExternalNetwork": true, "managedSecurityGroups": {}, "cloudProvider": {"mode": "ConfigOnly"}});
    t.cluster("c", private).await;
    let status = t.ready(OSC, "c").await["status"].take();
    let (subnet, public) = (&status["network"]["subnets"][0]["id"], t.cloud.public_network().await);
    let own = "Floating IP for Kubernetes external service ns/web from cluster kubernetes";
    serve_workload(&t).await;
    for (name, description) in [("web", own), ("shop", own), ("mail", "the user's")] {
        let annotations = json!({"loadbalancer.openstack.org/keep-floatingip": (name == "shop").to_string()});
        let spec = json!({"type": "LoadBalancer", "ports": [{"port": 80}]});
        t.create(SERVICE, name, json!({"metadata": {"annotations": annotations}, "spec": spec})).await;
        let port = service(&t, "kubernetes", name, subnet).await["vip_port_id"].take();
        t.cloud
            .make("floatingip", json!({"floating_network_id": public, "port_id": port, "description": description}))
            .await;
    }
    let routes = json!({"router": {"routes": [{"destination": "192.168.1.0/24", "nexthop": "10.6.0.250"}]}});
    t.cloud.put("network", &format!("/v2.0/routers/{}", text(&status["router"]["id"])), routes).await;
    volume(&t, text(&status["cloudProviderName"])).await;

    // Policy forbids one step of the clean-up, and one of the cluster's own.
    let kept = [t.cloud.named("security_groups", "-mail").await, t.cloud.named("security_groups", "-worker").await];
    let ids = column(&kept, "id");
    let refusal = json!({"NeutronError": {"message": "disallowed by policy"}});
    t.proxy
        .set_rule(move |call| ids.iter().any(|id| call.is("DELETE", id)).then(|| Fault::Refuse(403, refusal.clone())));
    t.start_deleting(CLUSTER, "c").await;
    t.event("CleanupForbidden", "lb-sg-kubernetes-ns-mail").await;
    until("the network to go", async || check(t.cloud.list("networks").await, Vec::is_empty)).await;
    t.reason(OSC, "c", "OpenStackError", &["secgroup-worker", "disallowed by policy"]).await;
    t.patch(OSC, "c", json!({"spec": {"lifecycle": {"securityGroup": "WarnIfInsufficientAccess"}}})).await;
    t.wait(CLUSTER, "c", "to go", Value::is_null).await;

    let name = text(&status["cloudProviderName"]);
    let left = [
        "floatingips null".into(),
        "floatingips null".into(),
        format!("security_groups {}", text(&kept[1]["name"])),
        "security_groups lb-sg-kubernetes-ns-mail".into(),
        format!("snapshots {name}"),
        format!("volumes {name}"),
    ];
    assert_eq!(kinds_and_names(&t).await, left);
    assert_eq!(column(&t.cloud.list("floatingips").await, "description"), [own, "the user's"]);
    t.event("Kept", "had not let go of it").await;
    t.finish(&t.cloud.listing().await).await;
}
