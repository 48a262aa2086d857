//! Address pools, as an IPAM provider and as a consumer.

use crate::support::kubernetes::{ADDRESS, CLAIM, FLOATING_POOL, IP_POOL, Kind, OSS};
use crate::support::*;

pub fn pool_ref(kind: Kind, name: &str) -> Value {
    json!({"apiGroup": kind.0, "kind": kind.2, "name": name})
}

pub fn ranges(start: &str, end: &str) -> Value {
    json!({"ranges": [{"start": start, "end": end, "subnet": "10.6.0.0/24", "gateway": "10.6.0.1"}]})
}

fn routed() -> Value {
    json!({"enableExternalNetwork": true})
}

async fn addresses(t: &Tenant, count: usize) -> Vec<String> {
    let all = until("the addresses", async || check(t.list(ADDRESS).await, |all| all.len() == count)).await;
    column(&all.iter().map(|address| address["spec"].clone()).collect::<Vec<_>>(), "address")
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn concurrent_claims_get_one_address_each_and_an_exhausted_pool_resumes() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("ipam").await);
    let refusal = t.try_create(IP_POOL, "p", json!({"spec": ranges("10.6.0.9", "10.6.0.2")})).await.unwrap_err();
    assert!(refusal.contains("spec.ranges[0]: ends before it starts"), "{refusal}");
    let spec = json!({"ranges": [{"start": "fd00::", "end": "fd00::15", "subnet": "fd00::/64", "gateway": "fd00::1"}], "exclusions": ["fd00::10/126"]});
    t.create(IP_POOL, "p", json!({"spec": spec})).await;
    let names: Vec<String> = (0..18).map(|index| format!("claim-{index}")).collect();
    futures::future::join_all(
        names.iter().map(|name| t.create(CLAIM, name, json!({"spec": {"poolRef": pool_ref(IP_POOL, "p")}}))),
    )
    .await;
    let full = t.reason(IP_POOL, "p", "PoolExhausted", &["16 are in use"]).await;
    assert_has(&full["status"], json!({"used": 16, "free": 0}));
    let mut all = addresses(&t, 16).await;
    all.dedup();
    assert_eq!(all.len(), 16);
    let address = t.list(ADDRESS).await.remove(0);
    assert_has(&address["spec"], json!({"prefix": 64, "gateway": "fd00::1"}));
    assert_eq!(column(items(&address["metadata"]["ownerReferences"]), "kind"), ["IPAddressClaim", "OpenStackIPPool"]);

    // A returned address goes to a waiting claim, and a wider pool serves the last.
    t.delete(CLAIM, text(&address["metadata"]["name"])).await;
    until("its reuse", async || check(addresses(&t, 16).await, |now| *now == all)).await;
    t.patch(IP_POOL, "p", json!({"spec": {"exclusions": null}})).await;
    assert_has(&t.ready(IP_POOL, "p").await["status"], json!({"used": 17, "free": 3}));

    t.start_deleting(IP_POOL, "p").await;
    t.reason(IP_POOL, "p", "InUse", &["17 IPAddressClaims"]).await;
    lab::run(&["kubectl", "delete", "ipaddressclaims", "--all", "-n", &t.name], "").await;
    t.wait(IP_POOL, "p", "to go", Value::is_null).await;
    addresses(&t, 0).await;
    t.finish(&[]).await;
}

/// `clusterctl move` brings a pool before its claims, and a claim without its status.
#[tokio::test]
#[ignore = "needs the lab"]
async fn a_pool_that_arrives_before_its_claims_keeps_their_addresses() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("source").await);
    let claim = json!({"spec": {"poolRef": pool_ref(IP_POOL, "p")}});
    t.create(IP_POOL, "p", json!({"spec": ranges("10.6.0.2", "10.6.0.9")})).await;
    t.create(CLAIM, "old", claim.clone()).await;
    t.ready(CLAIM, "old").await;
    let pool = t.get(IP_POOL, "p").await;
    t.delete(CLAIM, "old").await;
    t.delete(IP_POOL, "p").await;
    t.create(IP_POOL, "p", json!({"metadata": {"annotations": pool["metadata"]["annotations"]}, "spec": pool["spec"]}))
        .await;
    for (name, address) in [("new", "10.6.0.3"), ("old", "10.6.0.2")] {
        t.create(CLAIM, name, claim.clone()).await;
        t.ready(CLAIM, name).await;
        assert_eq!(t.get(ADDRESS, name).await["spec"]["address"], address);
    }
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn machines_take_fixed_and_floating_addresses_and_give_them_back() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("consumer").await);
    let own = t.cloud.make("floatingip", json!({"floating_network_id": t.cloud.public_network().await})).await;
    let (theirs, own) = (t.cloud.listing().await, &own["floating_ip_address"]);
    t.cluster("c", routed()).await;
    t.ready(OSC, "c").await;
    t.proxy.lose_first_replies_to("/floatingips");
    t.create(IP_POOL, "fixed", json!({"spec": ranges("10.6.0.240", "10.6.0.249")})).await;
    let identity = json!({"name": "cloud", "cloudName": "test"});
    let spec = json!({"identityRef": identity, "reclaimPolicy": "Retain", "maxIPs": 2, "preAllocatedFloatingIPs": [own, "127.77.9.9"]});
    t.create(FLOATING_POOL, "floating", json!({"spec": spec})).await;
    let spec = json!({"floatingIPPoolRef": pool_ref(FLOATING_POOL, "floating"), "ports": [{"ipPoolRef": pool_ref(IP_POOL, "fixed")}]});
    let mut held = Vec::new();
    for (name, fixed) in [("a", "10.6.0.240"), ("b", "10.6.0.241")] {
        t.machine(name, spec.clone()).await;
        let machine = t.ready(OSM, name).await;
        let floating =
            t.cloud.list("floatingips").await.into_iter().find(|it| it["fixed_ip_address"] == fixed).unwrap();
        assert_eq!(
            column(items(&machine["status"]["addresses"]), "address"),
            [fixed, text(&floating["floating_ip_address"]), name]
        );
        held.push(floating["floating_ip_address"].clone());
    }
    assert_eq!((&held[0], t.cloud.list("floatingips").await.len()), (own, 2));
    t.proxy.heal();

    t.machine("third", spec).await;
    t.reason(OSM, "third", "WaitingForIPAMProvider", &["spec.floatingIPPoolRef", "spec.maxIPs (2)"]).await;
    assert_eq!(
        t.reason(FLOATING_POOL, "floating", "PoolExhausted", &[]).await["status"]["failedIPs"],
        json!(["127.77.9.9"])
    );
    t.delete(MACHINE, "b").await;
    assert!(items(&t.ready(OSM, "third").await["status"]["addresses"]).iter().any(|it| it["address"] == held[1]));

    t.patch(FLOATING_POOL, "floating", json!({"spec": {"reclaimPolicy": "Delete"}})).await;
    t.delete(CLUSTER, "c").await;
    until("the address to be freed", async || check(t.cloud.listing().await, |now| *now == theirs)).await;
    t.delete(FLOATING_POOL, "floating").await;
    t.delete(IP_POOL, "fixed").await;
    assert_eq!([t.list(CLAIM).await, t.list(ADDRESS).await].concat().len(), 0);
    t.finish(&theirs).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_port_takes_its_address_from_another_provider() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("provider").await);
    let pool = json!({"apiGroup": "ipam.example.test", "kind": "Pool", "name": "p"});
    t.cluster("c", json!({})).await;
    t.machine("m", json!({"ports": [{"ipPoolRef": pool}]})).await;
    t.reason(OSM, "m", "WaitingForIPAMProvider", &["spec.ports[0].ipPoolRef", "no provider has answered"]).await;
    assert_has(&t.get(CLAIM, "m-0-ip-address").await["spec"], json!({"clusterName": "c", "poolRef": pool}));
    let spec = json!({"address": "10.6.0.77", "prefix": 24, "claimRef": {"name": "m-0-ip-address"}, "poolRef": pool});
    t.create(ADDRESS, "theirs", json!({"spec": spec})).await;
    t.patch_status(CLAIM, "m-0-ip-address", json!({"addressRef": {"name": "theirs"}})).await;
    t.ready(OSM, "m").await;
    assert_eq!(t.cloud.named("ports", "m-0").await["fixed_ips"][0]["ip_address"], "10.6.0.77");
    t.finish(&[]).await;
    assert_eq!(t.list(CLAIM).await.len(), 0);
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_pool_of_capo_s_is_adopted_with_its_claims() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("capopool").await);
    let description = "Created by cluster-api-provider-openstack OpenStackFloatingIPPool p";
    let fields = json!({"floating_network_id": t.cloud.public_network().await, "description": description});
    // Another namespace's pool of the same name made this one.
    t.cloud.make("floatingip", fields.clone()).await;
    let theirs = t.cloud.listing().await;
    let claimed = t.cloud.make("floatingip", fields.clone()).await["floating_ip_address"].take();
    let available = t.cloud.make("floatingip", fields).await["floating_ip_address"].take();

    let pool = pool_ref(FLOATING_POOL, "p");
    let identity = json!({"name": "cloud", "cloudName": "test"});
    let spec = json!({"identityRef": identity, "reclaimPolicy": "Retain"});
    t.create(FLOATING_POOL, "p", json!({"metadata": {"annotations": {PAUSED: ""}}, "spec": spec})).await;
    t.paused(FLOATING_POOL, "p").await;
    t.patch_status(FLOATING_POOL, "p", json!({"claimedIPs": [claimed], "availableIPs": [available]})).await;
    let spec = json!({"flavor": {"filter": {"name": "tiny"}}, "image": {"filter": {"name": "tiny"}}, "floatingIPPoolRef": pool});
    let owned_by = |owner: &Value, finalizer: &str| {
        let reference = json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"]});
        json!({"ownerReferences": [reference], "finalizers": [finalizer]})
    };
    let machine = t.create(OSM, "m", json!({"spec": spec})).await;
    let spec = with(spec, json!({"flavor": "tiny", "identityRef": identity}));
    let server = t
        .create(
            OSS,
            "m",
            json!({"metadata": owned_by(&machine, "openstackserver.infrastructure.cluster.x-k8s.io"), "spec": spec}),
        )
        .await;
    let (name, metadata) =
        ("m-floating-ip-address", owned_by(&server, "openstackmachine.infrastructure.cluster.x-k8s.io/ip-claim"));
    let claim = t.create(CLAIM, name, json!({"metadata": metadata, "spec": {"poolRef": pool}})).await;
    let metadata = owned_by(&claim, "openstackfloatingippool.infrastructure.cluster.x-k8s.io/delete-floating-ip");
    let spec = json!({"address": claimed, "prefix": 32, "claimRef": {"name": name}, "poolRef": pool});
    t.create(ADDRESS, name, json!({"metadata": metadata, "spec": spec})).await;

    t.annotate(FLOATING_POOL, "p", PAUSED, Value::Null).await;
    assert_has(
        &t.ready(FLOATING_POOL, "p").await["status"],
        json!({"claimedIPs": [claimed], "availableIPs": [available]}),
    );
    t.cluster("c", routed()).await;
    let spec = json!({"clusterName": "c", "bootstrap": {"dataSecretName": "bootstrap"}, "infrastructureRef": pool_ref(OSM, "m")});
    t.create(MACHINE, "m", json!({"spec": spec})).await;
    assert!(items(&t.ready(OSM, "m").await["status"]["addresses"]).iter().any(|it| it["address"] == claimed));
    t.wait(OSS, "m", "to go", Value::is_null).await;
    assert_eq!(t.get(CLAIM, name).await["metadata"]["uid"], claim["metadata"]["uid"]);
    assert_eq!(t.proxy.count("POST", "/floatingips"), 0);
    t.delete(CLUSTER, "c").await;
    t.delete(FLOATING_POOL, "p").await;
    t.finish(&theirs).await;
}
