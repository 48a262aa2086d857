//! The dashboard's queries.

use std::collections::BTreeSet;

use regex::Regex;

use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn each_query_of_the_dashboard_names_metrics_and_labels_that_are_exported() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("dashboard").await);
    t.cluster("c", json!({})).await;
    t.machine("m", json!({})).await;
    t.ready(OSM, "m").await;
    let polled = format!("capo_openstack_last_poll_timestamp_seconds{{project=\"{}\"", t.cloud.project_id);
    let metrics = until("a poll", async || check(lab::metrics().await, |it| it.contains(&polled))).await;
    assert!((jiff::Timestamp::now().as_second() as f64 - lab::metric(&metrics, &polled)).abs() < 600.0);
    assert!(lab::metric(&metrics, "capo_time_to_ready_seconds_count{kind=\"OpenStackMachine\"}") >= 1.0);
    assert_eq!(lab::metric(&metrics, "capo_watch_synced{resource=\"openstackmachines\"}"), 1.0);

    let dashboard: Value = serde_json::from_str(include_str!("../../docs/dashboard.json")).unwrap();
    let targets = Vec::from_iter(items(&dashboard["panels"]).iter().flat_map(|panel| items(&panel["targets"])));
    let [selector, grouping, legend] =
        [r"(\w+)\{job=", r"by \(([^)]*)\)", r"\{\{(\w+)\}\}"].map(|it| Regex::new(it).unwrap());
    assert!(targets.len() > 10);
    for target in targets {
        let (query, format) = (text(&target["expr"]), text(&target["legendFormat"]));
        let name = &selector.captures(query).unwrap()[1];
        let series = metrics.lines().find(|line| line.split(['{', ' ']).next() == Some(name));
        let series = series.unwrap_or_else(|| panic!("{name} is not exported"));
        let lists =
            grouping.captures_iter(query).chain(legend.captures_iter(format)).map(|it| it.get(1).unwrap().as_str());
        // Prometheus adds `instance`.
        for label in
            BTreeSet::from_iter(lists.flat_map(|list| list.split(", "))).into_iter().filter(|it| *it != "instance")
        {
            assert!(series.contains(&format!("{label}=\"")), "{query}: {series} has no {label}");
        }
    }
    t.finish(&[]).await;
    until("the series to go", async || check(lab::metrics().await.contains(&polled), |is_shown| !is_shown)).await;
}
