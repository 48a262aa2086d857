//! A fleet on the simulator and a real API server. The benchmark plays Cluster API's part.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};

use crate::provider::{Provider, kubectl};
use crate::support::kubernetes::{EVENT, Kind, Namespace};
use crate::support::simulator::{Pace, Simulator};
use crate::support::*;

const PACE: Pace =
    Pace { latency: Duration::from_millis(20), build_time: Duration::from_secs(10), requests_per_second: 20 };
/// Of clusters in a namespace and its project, and of machines in a cluster.
const EACH: usize = 10;
const AT_ONCE: usize = 8;
const PATIENCE: Duration = Duration::from_secs(3600);
const QUIET: Duration = Duration::from_secs(60);
const SAMPLES: usize = 200;

fn owned_by(owner: &Value, cluster: &str) -> Value {
    let (kind, meta) = (&owner["kind"], &owner["metadata"]);
    let reference = json!({"apiVersion": owner["apiVersion"], "kind": kind, "name": meta["name"], "uid": meta["uid"]});
    json!({"labels": {"cluster.x-k8s.io/cluster-name": cluster}, "ownerReferences": [reference]})
}

fn pointing_at(kind: Kind, name: &str) -> Value {
    json!({"apiGroup": kind.0, "kind": kind.2, "name": name})
}

async fn create_cluster(namespace: &Namespace, name: &str) {
    let cluster = namespace.create(CLUSTER, name, json!({"spec": {"infrastructureRef": pointing_at(OSC, name)}})).await;
    let spec =
        json!({"identityRef": {"name": "cloud", "cloudName": "test"}, "managedSubnets": [{"cidr": "10.6.0.0/16"}]});
    namespace
        .create(OSC, name, json!({"metadata": owned_by(&cluster, name), "spec": with(tenant::full(), spec)}))
        .await;
}

/// Returns when the OpenStackMachine was sent.
async fn create_machine(namespace: &Namespace, cluster: &str, name: &str) -> Instant {
    let spec = json!({"clusterName": cluster, "bootstrap": {"dataSecretName": "bootstrap"}, "infrastructureRef": pointing_at(OSM, name)});
    let labels = json!({"cluster.x-k8s.io/cluster-name": cluster});
    let machine = namespace.create(MACHINE, name, json!({"metadata": {"labels": labels}, "spec": spec})).await;
    let (spec, sent) =
        (json!({"flavor": {"filter": {"name": "tiny"}}, "image": {"filter": {"name": "tiny"}}}), Instant::now());
    namespace.create(OSM, name, json!({"metadata": owned_by(&machine, cluster), "spec": spec})).await;
    sent
}

async fn for_all<T>(all: impl Iterator<Item = T>, work: impl AsyncFn(T)) {
    stream::iter(all).for_each_concurrent(AT_ONCE, |item| work(item)).await;
}

/// Asks the simulator first, because that costs the API server nothing.
async fn ready(cloud: &Simulator, namespaces: &[Namespace], kind: Kind, (plural, count): (&str, usize)) {
    let began = Instant::now();
    while cloud.count(plural) < count || !cloud.is_settled() {
        assert!(began.elapsed() < PATIENCE, "the cloud has too few {plural}");
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    for namespace in namespaces {
        let unready =
            async || namespace.list(kind).await.into_iter().find(|it| condition(it, "Ready")["status"] != "True");
        until("readiness", async || check(unready().await, Option::is_none)).await;
    }
    assert_eq!(cloud.count(plural), count);
}

/// What has been spent since it was made.
struct Meter<'a> {
    cloud: &'a Simulator,
    start: (Instant, simulator::Counts, usize, f64),
}

impl<'a> Meter<'a> {
    fn new(cloud: &'a Simulator, provider: &Provider) -> Self {
        let writes = provider.kubernetes_writes();
        Self { cloud, start: (Instant::now(), cloud.counts(), writes, provider.cpu_seconds()) }
    }

    fn print(self, name: &str, provider: &Provider) {
        let ((began, before, writes, cpu), now) = (self.start, self.cloud.counts());
        let more = now.requests.iter().map(|(kind, count)| (kind, count - before.requests.get(kind).unwrap_or(&0)));
        let kinds: BTreeMap<_, _> = more.filter(|(_, count)| *count > 0).collect();
        println!(
            "{name:<22}{:>6.1} s; cloud: {} requests, {} writes, {} throttled; {} Kubernetes writes; CPU {:.2} s; {}",
            began.elapsed().as_secs_f32(),
            kinds.values().sum::<usize>(),
            now.writes - before.writes,
            now.throttled - before.throttled,
            provider.kubernetes_writes() - writes,
            provider.cpu_seconds() - cpu,
            provider.memory(),
        );
        eprintln!("  {kinds:?}");
    }
}

async fn stand_in_for_cluster_api(cloud: &Simulator, projects: usize) -> Vec<Namespace> {
    for process in ["capi", "capi-bootstrap", "capi-control-plane", "kube-controller-manager"] {
        lab::run(&["hack/lab", "stop", &format!("second-{process}")], "").await;
    }
    kubectl("delete mutatingwebhookconfigurations,validatingwebhookconfigurations --selector cluster.x-k8s.io/provider=cluster-api").await;
    let (second, mut namespaces) = (Namespace::through("second-kubeconfig", "").await, Vec::new());
    for index in 0..projects {
        let namespace = second.sibling(&format!("p{index}")).await;
        namespace
            .create(SECRET, "cloud", json!({"stringData": {"clouds.yaml": cloud.clouds_yaml(&namespace.name)}}))
            .await;
        namespace.create(SECRET, "bootstrap", json!({"stringData": {"value": tenant::USER_DATA}})).await;
        namespaces.push(namespace);
    }
    namespaces
}

pub async fn run(configuration: &str, binary: &str, size: usize) {
    let (mut provider, cloud) = (Provider::deploy(configuration, binary).await, &*Simulator::start(PACE).await);
    let namespaces = &stand_in_for_cluster_api(cloud, size.div_ceil(EACH)).await;
    // A fleet grows in ten projects at a time, so that each project sees the same load at any size.
    let clusters: Vec<(&Namespace, String)> = namespaces
        .chunks(EACH)
        .flat_map(|group| (0..EACH).flat_map(move |index| group.iter().map(move |it| (it, format!("c{index}")))))
        .collect();
    let (size, mut machines) = (clusters.len(), clusters.len() * EACH);
    println!("{size} clusters and {machines} machines in {} projects", namespaces.len());

    let meter = Meter::new(cloud, &provider);
    for_all(clusters.iter(), async |(namespace, name)| create_cluster(namespace, name).await).await;
    ready(cloud, namespaces, OSC, ("floatingips", size)).await;
    let done = json!({"initialization": {"infrastructureProvisioned": true}});
    for_all(clusters.iter(), async |(namespace, name)| namespace.patch_status(CLUSTER, name, done.clone()).await).await;
    meter.print("Clusters", &provider);

    let meter = Meter::new(cloud, &provider);
    let places = clusters.chunks(EACH * EACH).flat_map(|group| std::iter::repeat_n(group, EACH).flatten());
    for_all(places.enumerate(), async |(index, (namespace, cluster))| {
        create_machine(namespace, cluster, &format!("m{index}")).await;
    })
    .await;
    ready(cloud, namespaces, OSM, ("servers", machines)).await;
    meter.print("Machines", &provider);

    let mut meter = Meter::new(cloud, &provider);
    meter.start.0 = provider.restart(size, machines).await;
    meter.print("Restart", &provider);
    let meter = Meter::new(cloud, &provider);
    tokio::time::sleep(QUIET).await;
    meter.print("A quiet minute", &provider);

    let mut delays = Vec::new();
    for (index, (namespace, cluster)) in clusters.iter().cycle().take(SAMPLES).enumerate() {
        let sent = create_machine(namespace, cluster, &format!("new{index}")).await;
        let port =
            until("the port", async || cloud.port_created(&namespace.name, &format!("new{index}-0")).ok_or(())).await;
        delays.push(port - sent);
    }
    machines += SAMPLES;
    delays.sort();
    println!(
        "From a new machine to its port: median {:.0?}, 99th percentile {:.0?}",
        delays[SAMPLES / 2],
        delays[SAMPLES * 99 / 100 - 1]
    );
    ready(cloud, namespaces, OSM, ("servers", machines)).await;

    let (meter, first) = (Meter::new(cloud, &provider), &namespaces[..1]);
    for_all(0..SAMPLES, async |index| _ = create_machine(&first[0], "c0", &format!("more{index}")).await).await;
    ready(cloud, first, OSM, ("servers", machines + SAMPLES)).await;
    meter.print("200 more in a cluster", &provider);
    println!(
        "Warnings in its namespace: {}",
        first[0].list(EVENT).await.iter().filter(|it| it["type"] == "Warning").count()
    );

    let (meter, large) = (Meter::new(cloud, &provider), json!({"stringData": {"a": "a".repeat(512 << 10)}}));
    for_all(0..SAMPLES, async |index| _ = first[0].create(SECRET, &format!("unrelated{index}"), large.clone()).await)
        .await;
    meter.print("100 MiB of Secrets", &provider);
}
