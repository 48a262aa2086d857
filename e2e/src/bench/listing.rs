//! How long `capo-rs clusters` takes. The fleet is only objects in a real API server, and no controller runs.

use std::time::Instant;

use futures::{StreamExt, stream};

use crate::figures::{Figures, runs};
use crate::provider::Provider;
use crate::support::kubernetes::{BLUEPRINT, CONTROL_PLANE, DEPLOYMENT, Namespace, OSMT};
use crate::support::*;

/// As many as Cluster API and the provider put on each.
const CONDITIONS: usize = 10;

pub async fn run(configuration: &str, binary: &str, size: usize) {
    let _provider = Provider::deploy(configuration, binary).await;
    for process in ["capo", "capi", "capi-bootstrap", "capi-control-plane", "kube-controller-manager"] {
        lab::run(&["hack/lab", "stop", &format!("second-{process}")], "").await;
    }
    lab::second_kubectl("delete mutatingwebhookconfigurations,validatingwebhookconfigurations --all", "").await;
    let namespace = Namespace::through("second-kubeconfig", "default").await;
    let blueprint = std::fs::read_to_string(lab::root().join("examples/blueprint.yaml")).unwrap();
    let example = lab::run(&[binary, "render", "-f", "-"], &blueprint).await + "---\n" + &blueprint;
    let condition = |index| json!({"type": format!("C{index}"), "status": "True", "reason": "Ready", "message": "", "lastTransitionTime": "2027-01-01T00:00:00Z"});
    let status = json!({"conditions": Value::from_iter((0..CONDITIONS).map(condition)), "replicas": 3, "readyReplicas": 3, "capacity": {"cpu": "4", "memory": "8192Mi"}});
    let create = async |index| {
        for object in serde_saphyr::from_multiple::<Value>(&example.replace("demo", &format!("c{index}"))).unwrap() {
            let Some(kind) =
                [BLUEPRINT, CLUSTER, CONTROL_PLANE, DEPLOYMENT, OSMT].into_iter().find(|it| object["kind"] == it.2)
            else {
                continue;
            };
            namespace.create(kind, text(&object["metadata"]["name"]), object.clone()).await;
            namespace.patch_status(kind, text(&object["metadata"]["name"]), status.clone()).await;
        }
    };
    stream::iter(0..size).for_each_concurrent(8, create).await;

    let (kubeconfig, figures) = (lab::state("second-kubeconfig"), Figures::default());
    for _ in runs() {
        let began = Instant::now();
        let printed =
            lab::run(&[binary, "clusters", "--all-namespaces", "--kubeconfig", kubeconfig.to_str().unwrap()], "").await;
        figures.add("Listing", [(began.elapsed().as_secs_f64(), "s")]);
        assert_eq!(printed.matches(" 48 GiB ").count(), size, "{printed}");
    }
    figures.print(&format!("{size} clusters"));
}
