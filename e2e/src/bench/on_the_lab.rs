//! Three clusters and thirty workers on the real services. Each provider gets the API version that it stores.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures::future::join_all;

use crate::figures::{Figures, runs};
use crate::provider::Provider;
use crate::support::kubernetes::{Kind, v1beta1};
use crate::support::*;

const CLUSTERS: [&str; 3] = ["a", "b", "c"];
const WORKERS: usize = 10;
/// What a provider sends this soon after it has reported success counts too.
const AFTERMATH: Duration = Duration::from_secs(12);

async fn provisioned(t: &Tenant, kind: Kind, count: usize) {
    let is_done = |it: &&Value| it["status"]["initialization"]["infrastructureProvisioned"] == true;
    until("provisioning", async || check(t.list(kind).await.iter().filter(is_done).count(), |done| *done == count))
        .await;
}

async fn stores_v1beta1() -> bool {
    let crd = format!("openstackclusters.{}", OSC.0);
    lab::second_kubectl(&format!("get crd {crd} --output jsonpath={{.status.storedVersions[0]}}"), "").await
        == "v1beta1"
}

async fn create_cluster(t: &Tenant, name: &str, old: bool) {
    let spec = json!({
        "identityRef": {"name": "cloud", "cloudName": "test"},
        "managedSubnets": [{"cidr": "10.6.0.0/24"}],
        "externalNetwork": {"filter": {"name": "public"}},
        "managedSecurityGroups": {},
    });
    let (kind, balancer) = match old {
        true => (v1beta1(OSC), json!({"apiServerLoadBalancer": {"enabled": true}})),
        false => (OSC, json!({"apiServer": {"managedLoadBalancer": {"enabled": true}}})),
    };
    t.create(kind, name, json!({"spec": with(spec, balancer)})).await;
    t.create(CLUSTER, name, json!({"spec": {"infrastructureRef": {"apiGroup": OSC.0, "kind": OSC.2, "name": name}}}))
        .await;
}

async fn create_worker(t: &Tenant, cluster: &str, index: usize, old: bool) {
    let name = format!("{cluster}-{index}");
    let tiny = json!({"filter": {"name": "tiny"}});
    let (kind, flavor) = if old { (v1beta1(OSM), json!("tiny")) } else { (OSM, tiny.clone()) };
    t.create(kind, &name, json!({"spec": {"flavor": flavor, "image": tiny}})).await;
    let reference = json!({"apiGroup": OSM.0, "kind": OSM.2, "name": name});
    let spec =
        json!({"clusterName": cluster, "bootstrap": {"dataSecretName": "bootstrap"}, "infrastructureRef": reference});
    t.create(MACHINE, &name, json!({"spec": spec})).await;
}

/// Notes the time of `work`, and the requests until `aftermath` later, whose number it returns.
async fn phase(
    (t, figures): (&Tenant, &Figures),
    name: &str,
    aftermath: Duration,
    work: impl Future<Output = ()>,
) -> usize {
    let began = Instant::now();
    work.await;
    let took = began.elapsed().as_secs_f64();
    tokio::time::sleep(aftermath).await;
    let (calls, mut kinds) = (t.proxy.calls(), BTreeMap::<String, usize>::new());
    t.proxy.forget_calls();
    for call in &calls {
        *kinds.entry(request_kind(&call.method, &call.path)).or_default() += 1;
    }
    let writes = calls.iter().filter(|call| call.is_write()).count();
    figures.add(name, [(calls.len() as f64, "requests"), (writes as f64, "writes"), (took, "s")]);
    eprintln!("    {kinds:?}");
    calls.len()
}

pub async fn run(configuration: &str, binary: &str) {
    let figures = Figures::default();
    for _ in runs() {
        once(configuration, binary, &figures).await;
    }
    figures.print(binary);
}

async fn once(configuration: &str, binary: &str, figures: &Figures) {
    let mut provider = Provider::deploy_any(configuration, binary).await;
    let t = &Tenant::new("bench").await.namesake().await;
    let old = stores_v1beta1().await;
    let (idle, machines) = (provider.cpu_seconds(), CLUSTERS.len() * WORKERS);

    let mut requests = phase((t, figures), "3 clusters", AFTERMATH, async {
        join_all(CLUSTERS.map(|name| create_cluster(t, name, old))).await;
        provisioned(t, CLUSTER, CLUSTERS.len()).await;
    })
    .await;
    requests += phase((t, figures), "30 workers", AFTERMATH, async {
        join_all(CLUSTERS.iter().flat_map(|name| (0..WORKERS).map(|index| create_worker(t, name, index, old)))).await;
        provisioned(t, MACHINE, machines).await;
    })
    .await;
    assert_eq!(t.cloud.list("servers").await.iter().filter(|it| it["status"] == "ACTIVE").count(), machines);
    requests += phase((t, figures), "Restart", AFTERMATH, async {
        _ = provider.restart(&[("cluster", CLUSTERS.len()), ("machine", machines)]).await
    })
    .await;
    requests += phase((t, figures), "Deletion", Duration::ZERO, async {
        _ = join_all(CLUSTERS.map(|name| t.delete(CLUSTER, name))).await
    })
    .await;
    assert_eq!(t.cloud.listing().await, [""; 0]);
    figures.add("All phases", [(requests as f64, "requests"), (provider.cpu_seconds() - idle, "s of CPU")]);
    figures.add("Memory", provider.memory());
}
