//! A fleet of plain clusters and their machines.

use std::time::Instant;

use crate::figures::{Figures, runs};
use crate::fleet::*;
use crate::provider::Provider;
use crate::support::kubernetes::{EVENT, Namespace};
use crate::support::simulator::Simulator;
use crate::support::*;

const SAMPLES: usize = 200;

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
    let machine = namespace.create(MACHINE, name, machine_of(cluster, name)).await;
    let (spec, sent) =
        (json!({"flavor": {"filter": {"name": "tiny"}}, "image": {"filter": {"name": "tiny"}}}), Instant::now());
    namespace.create(OSM, name, json!({"metadata": owned_by(&machine, cluster), "spec": spec})).await;
    sent
}

pub async fn run(configuration: &str, binary: &str, size: usize) {
    let (figures, size) = (Figures::default(), size.next_multiple_of(EACH));
    for _ in runs() {
        once(configuration, binary, size, &figures).await;
    }
    figures.print(&format!("{size} clusters and {} machines", size * EACH));
}

async fn once(configuration: &str, binary: &str, size: usize, figures: &Figures) {
    let (mut provider, cloud) = (Provider::deploy(configuration, binary).await, &*Simulator::start(PACE).await);
    let namespaces = &stand_in_for_cluster_api(cloud, size / EACH).await;
    // A fleet grows in ten projects at a time, so that each project sees the same load at any size.
    let clusters: Vec<(&Namespace, String)> = namespaces
        .chunks(EACH)
        .flat_map(|group| (0..EACH).flat_map(move |index| group.iter().map(move |it| (it, format!("c{index}")))))
        .collect();
    let mut machines = size * EACH;

    let meter = Meter::new(cloud, &provider);
    for_all(clusters.iter(), async |(namespace, name)| create_cluster(namespace, name).await).await;
    ready(cloud, namespaces, OSC, ("floatingips", size)).await;
    let done = json!({"initialization": {"infrastructureProvisioned": true}});
    for_all(clusters.iter(), async |(namespace, name)| namespace.patch_status(CLUSTER, name, done.clone()).await).await;
    meter.stop("Clusters", &provider, figures);

    let meter = Meter::new(cloud, &provider);
    let places = clusters.chunks(EACH * EACH).flat_map(|group| std::iter::repeat_n(group, EACH).flatten());
    for_all(places.enumerate(), async |(index, (namespace, cluster))| {
        create_machine(namespace, cluster, &format!("m{index}")).await;
    })
    .await;
    ready(cloud, namespaces, OSM, ("servers", machines)).await;
    meter.stop("Machines", &provider, figures);

    let mut meter = Meter::new(cloud, &provider);
    meter.start.0 = provider.restart(&[("cluster", size), ("machine", machines)]).await;
    meter.stop("Restart", &provider, figures);
    let meter = Meter::new(cloud, &provider);
    tokio::time::sleep(QUIET).await;
    meter.stop("A quiet minute", &provider, figures);

    let mut delays = Vec::new();
    for (index, (namespace, cluster)) in clusters.iter().cycle().take(SAMPLES).enumerate() {
        let sent = create_machine(namespace, cluster, &format!("new{index}")).await;
        let port =
            until("the port", async || cloud.port_created(&namespace.name, &format!("new{index}-0")).ok_or(())).await;
        delays.push(port - sent);
    }
    machines += SAMPLES;
    delays.sort();
    let [median, slow] = [SAMPLES / 2, SAMPLES * 99 / 100 - 1].map(|index| delays[index].as_secs_f64() * 1000.0);
    figures.add("A new machine's port", [(median, "ms at the median"), (slow, "ms at the 99th percentile")]);
    ready(cloud, namespaces, OSM, ("servers", machines)).await;

    let (meter, first) = (Meter::new(cloud, &provider), &namespaces[..1]);
    for_all(0..SAMPLES, async |index| _ = create_machine(&first[0], "c0", &format!("more{index}")).await).await;
    ready(cloud, first, OSM, ("servers", machines + SAMPLES)).await;
    meter.stop("200 more in a cluster", &provider, figures);
    let warnings = first[0].list(EVENT).await.iter().filter(|it| it["type"] == "Warning").count();
    figures.add("200 more in a cluster", [(warnings as f64, "warnings")]);

    let (meter, large) = (Meter::new(cloud, &provider), json!({"stringData": {"a": "a".repeat(512 << 10)}}));
    for_all(0..SAMPLES, async |index| _ = first[0].create(SECRET, &format!("unrelated{index}"), large.clone()).await)
        .await;
    meter.stop("100 MiB of Secrets", &provider, figures);
}
