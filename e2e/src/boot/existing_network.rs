//! On the user's own network, the machines get through the API's allow-list.

use super::cluster::*;
use crate::support::kubernetes::BLUEPRINT;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn machines_reach_a_floating_endpoint_through_a_router_that_the_spec_does_not_name() {
    let t = Tenant::new("own-network").await;
    let network = t.cloud.make("network", json!({"name": "own"})).await;
    let fields =
        json!({"network_id": network["id"], "cidr": "10.1.0.0/24", "ip_version": 4, "dns_nameservers": ["192.0.2.1"]});
    let subnet = t.cloud.make("subnet", fields).await;
    let router = t.cloud.make_router(json!({}), &subnet).await;
    let theirs = t.cloud.listing().await;

    // Where the management cluster's packets come from.
    let outside = "--api-access=192.0.2.1,198.51.100.1,203.0.113.1";
    let flags = ["--network=own", outside, "--control-plane-count=1", "--worker-count=1", "--zones=az1"];
    let demo = Demo::apply_as(t, &flags, |_| ()).await;
    demo.ready(2).await;
    let address = column(items(&router["external_gateway_info"]["external_fixed_ips"]), "ip_address");
    let address = address.iter().find(|it| !it.contains(':')).unwrap();
    assert!(sorted(&demo.t.cloud.only("listeners").await["allowed_cidrs"]).contains(&format!("{address}/32")));
    demo.t.delete(BLUEPRINT, "demo").await;
    demo.t.finish(&theirs).await;
}
