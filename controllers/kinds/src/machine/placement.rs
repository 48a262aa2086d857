//! Shows which of its choices a machine got. Cluster API passes these labels on from the Machine to its Node.

use capo_api::capi::{self, Machine};
use capo_api::syntax::is_label_value;
use capo_runtime::{Reconcile, Step, objects};
use serde_json::json;

use crate::shared::server::Choice;

const DOMAIN: &str = "capo-rs.node.cluster.x-k8s.io";

fn as_label(text: &str) -> String {
    let plain: String =
        text.chars().map(|c| if is_label_value(&format!("a{c}a")) { c } else { '-' }).take(63).collect();
    plain.trim_matches(|c: char| !c.is_ascii_alphanumeric()).into()
}

pub async fn show(reconcile: &Reconcile, machine: &Machine, choice: &Choice<'_>) -> Step {
    let all = [
        ("flavor", Some(as_label(choice.flavor_name()))),
        ("zone", choice.zone.map(as_label)),
        ("fallback", Some((choice.rank > 0).to_string())),
    ];
    let all = all.map(|(name, value)| (format!("{DOMAIN}/{name}"), value));
    if all.iter().all(|(key, value)| capi::label(&machine.metadata, key) == value.as_deref()) {
        return Ok(());
    }
    let patch = json!({"metadata": {"labels": serde_json::Value::from_iter(all)}});
    objects::update(&reconcile.api::<Machine>(), &machine.metadata, patch).await
}
