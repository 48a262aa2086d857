//! A minor upgrade, under a workload.

use std::cell::RefCell;

use futures::future::select;

use super::cluster::*;
use crate::support::kubernetes::BLUEPRINT;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn a_replicated_workload_answers_all_through_a_minor_upgrade() {
    let demo = Demo::apply("upgrade", &[&SMALL[..], &["--kubernetes-version=1.33"]].concat(), |_| ()).await;
    demo.ready(3).await;
    demo.deploy_web().await;
    let (old, versions) = (demo.machines().await, async || {
        let nodes = demo.list(&["nodes"]).await;
        nodes.iter().map(|node| text(&node["status"]["nodeInfo"]["kubeletVersion"])[..5].to_owned()).collect::<Vec<_>>()
    });
    assert_eq!(versions().await, ["v1.33"; 3]);
    let service = demo.kubectl(&["get", "service", "web", "-o", "jsonpath={.spec.clusterIP}"], "").await;

    // The client is one of the Pods.
    let (answers, misses) = (RefCell::new(0), RefCell::new(Vec::new()));
    let serving = async || {
        let pods = demo.list(&["pods"]).await;
        let pods = pods.into_iter().filter(|pod| condition(pod, "Ready")["status"] == "True");
        pods.filter(|pod| pod["metadata"]["deletionTimestamp"].is_null()).collect::<Vec<_>>()
    };
    let ask = async {
        loop {
            let pods = serving().await;
            assert!(!pods.is_empty(), "no Pod is ready");
            let script =
                format!("for i in 1 2 3; do timeout 3 wget -qO- http://{service} || echo missed; sleep 0.5; done");
            // kubectl itself fails while the API moves.
            let said = demo.try_in_pod(&pods[0], &script).await.unwrap_or_else(|said| said);
            *answers.borrow_mut() += said.matches("web-").count();
            misses.borrow_mut().extend(said.contains("missed").then_some(said));
        }
    };
    let upgrade = async {
        let mut spec = demo.t.get(BLUEPRINT, "demo").await["spec"].take();
        spec["version"] = "v1.34.3".into();
        spec["controlPlane"]["machine"]["image"]["filter"]["name"] = "node-v1.34.3".into();
        spec["workers"][0]["machine"]["image"]["filter"]["name"] = "node-v1.34.3".into();
        demo.t.patch(BLUEPRINT, "demo", json!({"spec": spec})).await;
        demo.t.wait(BLUEPRINT, "demo", "to have the version", |it| it["status"]["version"] == "v1.34.3").await;
        demo.ready(3).await;
    };
    select(Box::pin(ask), Box::pin(upgrade)).await;

    assert_eq!(misses.take(), [""; 0]);
    eprintln!("{} answers during the upgrade", answers.borrow());
    assert!(answers.take() >= 30);
    assert_eq!(versions().await, ["v1.34"; 3]);
    assert!(demo.machines().await.iter().all(|name| !old.contains(name)));
    demo.finish().await;
}
