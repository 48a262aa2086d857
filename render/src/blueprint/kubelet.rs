//! The kubelet's settings, as patches that kubeadm applies to each machine's KubeletConfiguration.

use capo_api::blueprint::BlueprintSpec;
use capo_api::blueprint::kubelet::Kubelet;
use capo_api::blueprint::pool::Pool;
use serde_json::{Value, json};

use super::node::Node;
use crate::text::without_empties;

const FOLDER: &str = "/etc/kubernetes/patches";
/// The kubelet drops all of these when it is given one.
const EVICTION: [(&str, &str); 5] = [
    ("memory.available", "100Mi"),
    ("nodefs.available", "10%"),
    ("nodefs.inodesFree", "5%"),
    ("imagefs.available", "15%"),
    ("imagefs.inodesFree", "5%"),
];

fn patch(spec: &BlueprintSpec, mut kubelet: Kubelet) -> Value {
    for (signal, threshold) in EVICTION {
        kubelet.eviction_hard.iter_mut().for_each(|all| _ = all.entry(signal.into()).or_insert(threshold.into()));
    }
    if kubelet.max_parallel_image_pulls > Some(1) {
        kubelet.serialize_image_pulls = Some(false);
    }
    let mut fields = json!(Kubelet { auto_reserve: None, ..kubelet });
    for name in ["kubeReserved", "systemReserved"] {
        let amounts = fields[name].as_object_mut().into_iter().flat_map(|all| all.values_mut());
        amounts.filter(|it| it.is_number()).for_each(|it| *it = it.to_string().into());
    }
    fields["serverTLSBootstrap"] = spec.metrics_server().map(|_| true).into();
    fields.sort_all_objects();
    without_empties(fields)
}

/// Returns kubeadm's `patches`, which is null if there are none.
pub fn configure(node: &mut Node, spec: &BlueprintSpec, pool: &Pool) -> Value {
    let kubelet = spec.kubelet_of(pool);
    let (is_computed, patch) = (kubelet.auto_reserve == Some(true), patch(spec, kubelet));
    if patch != json!({}) {
        node.write(&format!("{FOLDER}/kubeletconfiguration0+merge.json"), "0644", &format!("{patch}\n"));
    }
    // On the machine, which may have another flavor than the first choice.
    if is_computed {
        node.require("reserve", include_str!("scripts/reserve.sh"), "");
    }
    (is_computed || patch != json!({})).then(|| json!({"directory": FOLDER})).into()
}
