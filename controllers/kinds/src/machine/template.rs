//! Passes an edit of a template's tags and address pairs on to the machines that were cloned from it.

use capo_api::kind::namespace_of;
use capo_api::machine::MachineSpec;
use capo_api::{OpenStackMachine, OpenStackMachineTemplate, capi};
use capo_runtime::{NotReady, Reconcile, Step};
use serde_json::{Value, json};

use super::state::State;

fn editable(spec: &MachineSpec) -> Value {
    let ports = spec
        .ports
        .iter()
        .enumerate()
        .filter(|(_, port)| !port.options.tags.is_empty() || !port.options.allowed_address_pairs.is_empty());
    json!([
        spec.tags,
        ports
            .map(|(index, port)| json!([index, port.options.tags, port.options.allowed_address_pairs]))
            .collect::<Value>()
    ])
}

pub async fn follow(reconcile: &Reconcile, object: &OpenStackMachine) -> Step {
    let name = capi::annotation(&object.metadata, capi::CLONED_FROM_ANNOTATION);
    let Some(template) =
        name.and_then(|name| reconcile.context.stores.get::<OpenStackMachineTemplate>(namespace_of(object), name))
    else {
        return Ok(());
    };
    let (source, state) = (&template.spec.template.spec, State::of(&reconcile.record));
    if !state.template.differs_from(&editable(source)) {
        return Ok(());
    }
    let mut ports = object.spec.ports.clone();
    ports.resize_with(ports.len().max(source.ports.len().min(1)), Default::default);
    for (index, port) in ports.iter_mut().enumerate() {
        let from = source.ports.get(index).cloned().unwrap_or_default();
        (port.options.tags, port.options.allowed_address_pairs) =
            (from.options.tags, from.options.allowed_address_pairs);
    }
    reconcile.patch_spec(json!({"tags": source.tags, "ports": ports})).await?;
    state.template.set(&editable(source));
    Err(NotReady::outdated())
}
