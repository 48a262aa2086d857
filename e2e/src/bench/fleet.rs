//! A fleet's setting: the simulator, and a real API server for which the benchmark plays Cluster API's part.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};

use crate::figures::Figures;
use crate::provider::Provider;
use crate::support::kubernetes::{Kind, Namespace};
use crate::support::simulator::{Pace, Simulator};
use crate::support::*;

pub const PACE: Pace =
    Pace { latency: Duration::from_millis(20), build_time: Duration::from_secs(10), requests_per_second: 20 };
/// Of clusters in a namespace and its project, and of machines in a cluster.
pub const EACH: usize = 10;
const AT_ONCE: usize = 8;
const PATIENCE: Duration = Duration::from_secs(3600);
pub const QUIET: Duration = Duration::from_secs(60);

pub fn owned_by(owner: &Value, cluster: &str) -> Value {
    let (kind, meta) = (&owner["kind"], &owner["metadata"]);
    let reference = json!({"apiVersion": owner["apiVersion"], "kind": kind, "name": meta["name"], "uid": meta["uid"]});
    json!({"labels": {"cluster.x-k8s.io/cluster-name": cluster}, "ownerReferences": [reference]})
}

pub fn pointing_at(kind: Kind, name: &str) -> Value {
    json!({"apiGroup": kind.0, "kind": kind.2, "name": name})
}

pub fn machine_of(cluster: &str, name: &str) -> Value {
    let spec = json!({
        "clusterName": cluster,
        "version": "v1.34.3",
        "bootstrap": {"dataSecretName": "bootstrap"},
        "infrastructureRef": pointing_at(OSM, name),
    });
    json!({"metadata": {"labels": {"cluster.x-k8s.io/cluster-name": cluster}}, "spec": spec})
}

pub async fn for_all<T>(all: impl Iterator<Item = T>, work: impl AsyncFn(T)) {
    stream::iter(all).for_each_concurrent(AT_ONCE, |item| work(item)).await;
}

/// Asks the simulator first, because that costs the API server nothing.
pub async fn ready(cloud: &Simulator, namespaces: &[Namespace], kind: Kind, (plural, count): (&str, usize)) {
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
pub struct Meter<'a> {
    cloud: &'a Simulator,
    pub start: (Instant, simulator::Counts, usize, f64),
}

impl<'a> Meter<'a> {
    pub fn new(cloud: &'a Simulator, provider: &Provider) -> Self {
        let writes = provider.kubernetes_writes();
        Self { cloud, start: (Instant::now(), cloud.counts(), writes, provider.cpu_seconds()) }
    }

    pub fn stop(self, name: &str, provider: &Provider, figures: &Figures) {
        let ((began, before, writes, cpu), now) = (self.start, self.cloud.counts());
        let more = now.requests.iter().map(|(kind, count)| (kind, count - before.requests.get(kind).unwrap_or(&0)));
        let kinds: BTreeMap<_, _> = more.filter(|(_, count)| *count > 0).collect();
        let spent = [
            (began.elapsed().as_secs_f64(), "s"),
            (kinds.values().sum::<usize>() as f64, "requests"),
            ((now.writes - before.writes) as f64, "writes"),
            ((now.throttled - before.throttled) as f64, "throttled"),
            ((provider.kubernetes_writes() - writes) as f64, "Kubernetes writes"),
            (provider.cpu_seconds() - cpu, "s of CPU"),
        ];
        figures.add(name, spent);
        figures.add(name, provider.memory());
        eprintln!("    {kinds:?}\n    {:?}", provider.kinds_of_writes(writes));
    }
}

pub async fn stand_in_for_cluster_api(cloud: &Simulator, projects: usize) -> Vec<Namespace> {
    for process in ["capi", "capi-bootstrap", "capi-control-plane", "kube-controller-manager"] {
        lab::run(&["hack/lab", "stop", &format!("second-{process}")], "").await;
    }
    lab::second_kubectl("delete mutatingwebhookconfigurations,validatingwebhookconfigurations --selector cluster.x-k8s.io/provider!=infrastructure-openstack", "").await;
    // The API server would list all objects again and again, for a version that nothing is left to convert them to.
    let crds = "--selector=cluster.x-k8s.io/provider,cluster.x-k8s.io/provider!=infrastructure-openstack";
    let mut list: Value =
        serde_json::from_str(&lab::second_kubectl(&format!("get crds {crds} -o json"), "").await).unwrap();
    for crd in list["items"].as_array_mut().unwrap() {
        crd["spec"]["versions"].as_array_mut().unwrap().retain(|version| version["storage"] == true);
    }
    lab::second_kubectl("replace --validate=false -f -", &list.to_string()).await;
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
