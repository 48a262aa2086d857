//! A pool at its limit, on the real API server.

use std::collections::BTreeSet;

use futures::{StreamExt, stream};

use crate::pools::pool_ref;
use crate::support::kubernetes::{ADDRESS, CLAIM, IP_POOL, Namespace};
use crate::support::*;

/// In a management cluster that goes with the test, since to delete them all would take as long again.
#[tokio::test]
#[ignore = "needs the lab"]
async fn twenty_thousand_claims_get_an_address_each() {
    const CLAIMS: usize = 20_000;
    let _second = lab::second_cluster().await;
    let namespace = Namespace::through("second-kubeconfig", "default").await;
    let range = json!({"start": "10.9.0.1", "end": "10.9.255.254", "subnet": "10.9.0.0/16"});
    namespace.create(IP_POOL, "p", json!({"spec": {"ranges": [range]}})).await;
    let claim = async |index: usize| {
        let name = format!("a-cluster-with-a-long-name-general-az1-5f7c9d-{index}-0-ip-address");
        namespace.create(CLAIM, &name, json!({"spec": {"poolRef": pool_ref(IP_POOL, "p")}})).await;
    };
    for end in (2000..=CLAIMS).step_by(2000) {
        stream::iter(end - 2000..end).for_each_concurrent(16, &claim).await;
        namespace.wait(IP_POOL, "p", "the claims", |pool| pool["status"]["used"] == end).await;
    }
    let all =
        until("the addresses", async || check(namespace.list(ADDRESS).await.len(), |count| *count == CLAIMS)).await;
    let distinct =
        BTreeSet::from_iter(namespace.list(ADDRESS).await.iter().map(|it| it["spec"]["address"].to_string()));
    assert_eq!(distinct.len(), all);
    claim(CLAIMS).await;
    namespace.reason(IP_POOL, "p", "PoolExhausted", &["at most 20000 claims"]).await;
}
