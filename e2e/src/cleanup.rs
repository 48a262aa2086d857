//! What a workload leaves behind. The tests play the cloud controller manager and the CSI driver.

use crate::support::*;

/// A Service's load balancer on `subnet` and its security group. Returns the load balancer.
pub async fn service(t: &Tenant, cluster: &str, name: &str, subnet: &Value) -> Value {
    let description = format!("Security Group for ns/{name} Service LoadBalancer in cluster {cluster}");
    t.cloud
        .make("security_group", json!({"name": format!("lb-sg-{cluster}-ns-{name}"), "description": description}))
        .await;
    let (full, description) = (
        format!("kube_service_{cluster}_ns_{name}"),
        format!("Kubernetes external service ns/{name} from cluster {cluster}"),
    );
    let fields = json!({"name": full, "tags": [full], "description": description, "vip_subnet_id": subnet});
    let made = t.cloud.post("load-balancer", "/v2/lbaas/loadbalancers", json!({"loadbalancer": fields})).await;
    t.cloud.active_balancer(&made["loadbalancer"]["id"]).await
}

/// A claim's volume with a snapshot.
pub async fn volume(t: &Tenant, cluster: &str) {
    let mut fields = json!({"name": cluster, "metadata": {"cinder.csi.openstack.org/cluster": cluster}});
    for (kind, more) in [("volume", json!({"size": 1})), ("snapshot", json!({}))] {
        let made = t.cloud.post("block-storage", &format!("/{kind}s"), json!({kind: with(fields.clone(), more)})).await;
        let path = format!("/{kind}s/{}", text(&made[kind]["id"]));
        fields["volume_id"] = t.cloud.settled("block-storage", &path, kind, ("status", "available")).await["id"].take();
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
    for (name, description) in [("web", own), ("mail", "the user's")] {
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
        format!("security_groups {}", text(&kept[1]["name"])),
        "security_groups lb-sg-kubernetes-ns-mail".into(),
        format!("snapshots {name}"),
        format!("volumes {name}"),
    ];
    assert_eq!(kinds_and_names(&t).await, left);
    assert_eq!(t.cloud.only("floatingips").await["description"], "the user's");
    t.finish(&t.cloud.listing().await).await;
}
