//! An exhausted quota names its cause, and the work goes on once it is raised.

use crate::support::cloud::Cloud;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn each_refusal_is_named_and_leaves_nothing_behind() {
    let (_manager, t, admin) = (lab::share_manager().await, Tenant::new("quota").await, Cloud::admin().await);
    let project = &t.cloud.project_id;
    let set_quotas = async |subnets: i32, pools: i32, servers: i32| {
        admin.put("network", &format!("/v2.0/quotas/{project}"), json!({"quota": {"subnet": subnets}})).await;
        admin.put("load-balancer", &format!("/v2/lbaas/quotas/{project}"), json!({"quota": {"pool": pools}})).await;
        admin.put("compute", &format!("/os-quota-sets/{project}"), json!({"quota_set": {"instances": servers}})).await;
    };
    set_quotas(0, 0, 0).await;
    t.cluster("doomed", tenant::full()).await;
    t.reason(OSC, "doomed", "QuotaExceeded", &["cannot create Subnet", "HTTP 409, request id req-"]).await;
    t.finish(&[]).await;

    // Octavia refuses the populated create halfway. That must not leave a port behind on each attempt.
    set_quotas(9, 0, 0).await;
    t.cluster("c", tenant::full()).await;
    t.reason(OSC, "c", "QuotaExceeded", &["cannot create LoadBalancer", "HTTP 403"]).await;
    until("a second attempt", async || check(t.proxy.count("POST", "/loadbalancers"), |count| *count > 1)).await;
    set_quotas(9, 9, 0).await;
    t.ready(OSC, "c").await;

    for name in ["m", "doomed"] {
        t.machine(name, json!({})).await;
        t.reason(OSM, name, "QuotaExceeded", &["cannot create Server", "Quota exceeded for instances"]).await;
    }
    t.delete(MACHINE, "doomed").await;
    assert!(!column(&t.cloud.list("ports").await, "name").contains(&"doomed-0".into()));
    set_quotas(9, 9, 9).await;
    t.ready(OSM, "m").await;
    t.cloud.named("ports", "m-0").await;
    t.finish(&[]).await;
}
