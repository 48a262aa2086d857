//! Passes an edit of a template's tags and address pairs on to the machines that were cloned from it.

use capo_api::machine::MachineSpec;
use capo_api::{OpenStackMachine, capi};
use serde_json::{Value, json};

use crate::reconcile::{Halt, Pass, Step};
use crate::store::neighbour;

const KEY: &str = "template";

fn editable(spec: &MachineSpec) -> Value {
    let ports = spec
        .ports
        .iter()
        .enumerate()
        .filter(|(_, port)| !port.tags.is_empty() || !port.allowed_address_pairs.is_empty());
    json!([
        spec.tags,
        ports.map(|(index, port)| json!([index, port.tags, port.allowed_address_pairs])).collect::<Value>()
    ])
}

pub async fn follow(pass: &Pass, object: &OpenStackMachine) -> Step {
    let name = capi::annotation(&object.metadata, capi::CLONED_FROM_ANNOTATION);
    let Some(template) = name.and_then(|name| neighbour(&pass.context.stores.templates, object, name)) else {
        return Ok(());
    };
    let source = &template.spec.template.spec;
    if !pass.record.lock().has_changed(KEY, &editable(source)) {
        return Ok(());
    }
    let mut ports = object.spec.ports.clone();
    ports.resize_with(ports.len().max(source.ports.len().min(1)), Default::default);
    for (index, port) in ports.iter_mut().enumerate() {
        let from = source.ports.get(index).cloned().unwrap_or_default();
        (port.tags, port.allowed_address_pairs) = (from.tags, from.allowed_address_pairs);
    }
    pass.patch_spec(json!({"tags": source.tags, "ports": ports})).await?;
    pass.record.lock().acted_on(KEY, &editable(source));
    Err(Halt::outdated())
}
