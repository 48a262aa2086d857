//! v1beta1's schema, made from v1beta2's by the table that converts objects.

use serde_json::{Value, json};

use super::tree::{put, take, visit};
use super::{Kind, Move};

const RULES: &str = "x-kubernetes-validations";

/// The path of a field's schema.
fn of(path: &str) -> String {
    let step = |key| if key == "*" { "items".into() } else { format!("properties.{key}") };
    path.split('.').map(step).collect::<Vec<String>>().join(".")
}

fn old_status() -> Value {
    json!({
        "ready": {"type": "boolean", "description": "Whether the `Ready` condition is True."},
        "failureReason": {"type": "string", "description": "A final failure. capo-rs reports none."},
        "failureMessage": {"type": "string", "description": "The details of `failureReason`."},
    })
}

/// Gives v1beta2 a place for the fields that only v1beta1's status has.
pub fn add_leftovers(kind: Kind, schema: &mut Value) {
    let wrap =
        |description, properties| json!({"type": "object", "description": description, "properties": properties});
    if kind.has_old_status() {
        let old = wrap("What was last written through v1beta1.", old_status());
        put(schema, &of("status.deprecated"), wrap("Fields of older API versions.", json!({"v1beta1": old})));
    }
}

pub fn down(kind: Kind, schema: &mut Value) {
    for group in kind.moves().chunk_by(|a, b| a.within == b.within) {
        visit(schema, &of(&group[0].within), &mut |parent| move_fields(parent, group));
    }
    take(schema, &of("spec.template.metadata"));
    visit(schema, &of(kind.machine_spec()), &mut |spec| {
        put(spec, "required", json!(["image"]));
        put(
            spec,
            RULES,
            json!([{"rule": "has(self.flavor) || has(self.flavorID)", "message": "set flavor or flavorID"}]),
        );
    });
    if let Some(root) = kind.cluster_spec() {
        visit(schema, &of(root), &mut cluster_spec);
    }
    if kind.has_old_status() {
        visit(schema, &of("status"), &mut status);
    }
}

fn move_fields(parent: &mut Value, moves: &[Move]) {
    let fields: Vec<Option<Value>> = moves.iter().map(|it| take(parent, &of(it.new))).collect();
    for (wrapper, _) in moves.iter().filter_map(|it| it.new.split_once('.')) {
        take(parent, &of(wrapper));
    }
    for (it, mut field) in moves.iter().zip(fields.into_iter().flatten()) {
        let relation = if it.negated { "The opposite of" } else { "The same as" };
        put(&mut field, "description", format!("{relation} `{}` in v1beta2.", it.new).into());
        take(&mut field, "minItems");
        put(parent, &of(it.old), field);
    }
}

fn cluster_spec(spec: &mut Value) {
    let rule = |then: &str, message: &str| {
        let rule = format!("!has(self.disableExternalNetwork) || !self.disableExternalNetwork || ({then})");
        json!({"rule": rule, "message": format!("with disableExternalNetwork, {message}")})
    };
    let rules = json!([
        rule(
            "has(self.disableAPIServerFloatingIP) && self.disableAPIServerFloatingIP",
            "set disableAPIServerFloatingIP too"
        ),
        rule("!has(self.bastion) || !has(self.bastion.floatingIP)", "the bastion can have no floatingIP"),
    ]);
    put(spec, RULES, rules);
    for list in ["allNodes", "controlPlaneNodes", "workerNodes"] {
        let remotes = of(&format!("managedSecurityGroups.{list}SecurityGroupRules.*.remoteManagedGroups"));
        take(spec, &format!("{remotes}.x-kubernetes-list-type"));
    }
    // Go clients of v1beta1 send an empty endpoint as "" and 0.
    for bound in ["minProperties", "properties.host.minLength", "properties.port.minimum"] {
        take(spec, &format!("properties.controlPlaneEndpoint.{bound}"));
    }
}

fn status(status: &mut Value) {
    for (name, field) in old_status().as_object().into_iter().flatten() {
        put(status, &of(name), field.clone());
    }
    if let Some(mut domain) = take(status, &of("failureDomains.*")) {
        take(&mut domain, "properties.name");
        take(&mut domain, "required");
        let map = json!({"type": "object", "description": "Nova's available zones, by name.", "additionalProperties": domain});
        put(status, &of("failureDomains"), map);
    }
}
