//! A spec with its spelling taken out: no defaults, no empty values, and sets in order.

use serde_json::{Value, json};

use crate::cluster::ClusterSpec;
use crate::convert::tree::{get, take, visit};
use crate::machine::MachineSpec;

/// What a running server can take on.
pub const LIVE_SERVER_FIELDS: [&str; 3] = ["tags", "ports.*.tags", "ports.*.allowedAddressPairs"];

/// Lists whose order means nothing.
const SETS: [&str; 10] = [
    "tags",
    "tagsAny",
    "notTags",
    "notTagsAny",
    "securityGroups",
    "serverMetadata",
    "valueSpecs",
    "schedulerHintAdditionalProperties",
    "allowedCIDRs",
    "additionalPorts",
];

pub fn of_machine(spec: &MachineSpec) -> Value {
    plain(json!(spec), [("configDrive", json!(false)), ("trunk", json!(false)), ("ports", json!([{}]))])
}

/// The settings that a running server cannot take on. Stored names and digests are made from this.
pub fn fixed_of_machine(spec: &MachineSpec) -> Value {
    let mut value = of_machine(spec);
    set_aside(&mut value, &LIVE_SERVER_FIELDS);
    value
}

pub fn set_aside(value: &mut Value, paths: &[&str]) {
    for path in paths {
        let (parent, key) = path.rsplit_once('.').unwrap_or(("", path));
        visit(value, parent, &mut |parent| _ = take(parent, key));
    }
    tidy(value);
    if value.get("ports") == Some(&json!([{}])) {
        take(value, "ports");
    }
}

pub fn of_cluster(spec: &ClusterSpec) -> Value {
    let mut value = json!(spec);
    if spec.load_balancer().is_none() {
        take(&mut value, "apiServer.managedLoadBalancer");
    }
    if !spec.has_virtual_ip() {
        take(&mut value, "apiServer.virtualIP");
    }
    let defaults = [
        ("enableExternalNetwork", json!(true)),
        ("controlPlaneOmitAvailabilityZone", json!(false)),
        ("managedNetwork.enablePortSecurity", json!(true)),
        ("managedNetwork.mtu", json!(0)),
        ("apiServer.enableFloatingIP", json!(true)),
        ("apiServer.port", json!(0)),
        ("apiServer.port", json!(crate::cluster::DEFAULT_API_PORT)),
    ];
    plain(value, defaults)
}

fn plain(mut value: Value, defaults: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    tidy(&mut value);
    for (path, default) in defaults {
        if get(&value, path) == Some(&default) {
            take(&mut value, path);
        }
    }
    tidy(&mut value);
    value
}

pub fn tidy(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.retain(|key, field| {
            tidy(field);
            if let (Value::Array(items), true) = (&mut *field, SETS.contains(&key.as_str())) {
                items.sort_by_cached_key(Value::to_string);
            }
            ![json!(null), json!(""), json!([]), json!({})].contains(field)
        }),
        Value::Array(items) => items.iter_mut().for_each(tidy),
        _ => {}
    }
}
