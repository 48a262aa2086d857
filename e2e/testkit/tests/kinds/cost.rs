//! What clusters and machines ask of the cloud and of Kubernetes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::blueprint::{KINDS, blueprint};
use crate::objects::*;

/// With events, since `earlier` were counted.
fn writes(kit: &Kit, earlier: usize) -> usize {
    let all = Vec::from_iter(kit.writes().into_iter().filter(|it| !it.is_to_cloud() && !it.path.contains("/secrets")));
    all.len() + kit.event_count() - earlier
}

#[test]
fn a_new_cluster_and_a_new_machine_take_few_writes_to_kubernetes() {
    let mut kit = running(CORE, &cluster("c", public()));
    let for_cluster = writes(&kit, 0);
    kit.apply(&machine("m", json!({})));
    kit.settle();
    assert_eq!((for_cluster, writes(&kit, for_cluster)), (15, 7));
    for created in ["Port m-0", "Server m"] {
        assert_reports(&kit, "SuccessfulCreateServer", created);
    }
}

fn requests_in_a_quiet_hour(mut kit: Kit) -> usize {
    let requests = Arc::new(AtomicUsize::new(0));
    let counted = requests.clone();
    kit.set_rule(move |call| {
        counted.fetch_add(call.is_to_cloud().into(), Ordering::Relaxed);
        None
    });
    kit.run_for(Duration::from_secs(3600));
    requests.load(Ordering::Relaxed)
}

#[test]
fn a_quiet_blueprint_with_add_ons_asks_no_more_of_the_cloud_than_a_plain_cluster() {
    let api = json!({"enableFloatingIP": null, "virtualIP": null, "managedLoadBalancer": {}});
    let infrastructure = json!({"enableExternalNetwork": true, "apiServer": api});
    let whole = with(blueprint("c"), json!({"spec": {"infrastructure": infrastructure}}));
    let plain = requests_in_a_quiet_hour(running(KINDS, &cluster("c", public())));
    assert!(plain > 0 && requests_in_a_quiet_hour(running(KINDS, &[whole])) <= plain + 1, "{plain}");
}
