//! What the services refuse.

use std::collections::BTreeSet;

use capo_cloud::model::{Model, Route};
use serde_json::{Value, json};

use crate::json::{items, text};

/// A status and a body.
pub type Answer = (u16, Value);

/// The body is only the message, until [`error_body`] gives it its service's form.
pub fn refuse(status: u16, message: &str) -> Answer {
    (status, message.into())
}

/// `path` starts with the service.
pub fn error_body(path: &str, status: u16, message: &str) -> Value {
    match path.split('/').nth(1).unwrap_or_default() {
        "identity" => json!({"error": {"code": status, "title": "Refused", "message": message}}),
        "network" => json!({"NeutronError": {"type": "Refused", "message": message}}),
        "load-balancer" => json!({"faultstring": message}),
        "image" => json!({"code": status.to_string(), "title": "Refused", "message": message}),
        "dns" => json!({"code": status, "type": "refused", "message": message}),
        _ => json!({if status == 404 { "itemNotFound" } else { "badRequest" }: {"message": message}}),
    }
}

/// The fields of a create or an update that name another resource, and that one's kind.
const REFERENCES: [(&str, &str); 9] = [
    ("network_id", "networks"),
    ("subnet_id", "subnets"),
    ("port_id", "ports"),
    ("vip_port_id", "ports"),
    ("security_group_id", "security_groups"),
    ("remote_group_id", "security_groups"),
    ("loadbalancer_id", "loadbalancers"),
    ("listener_id", "listeners"),
    ("pool_id", "pools"),
];

/// The fields in which no two resources of a kind, below one parent, may agree.
const UNIQUE: [(&str, &[&str]); 9] = [
    ("keypairs", &["name"]),
    ("projects", &["name"]),
    ("users", &["name"]),
    ("recordsets", &["name", "type"]),
    ("members", &["address", "protocol_port"]),
    ("listeners", &["loadbalancer_id", "protocol_port"]),
    ("healthmonitors", &["pool_id"]),
    ("trunks", &["port_id"]),
    (
        "security_group_rules",
        &[
            "security_group_id",
            "direction",
            "ethertype",
            "protocol",
            "port_range_min",
            "port_range_max",
            "remote_group_id",
            "remote_ip_prefix",
        ],
    ),
];

pub fn check(model: &Model, method: &str, route: &Route, body: &Value) -> Result<(), Answer> {
    let require = |holds: bool, status, message: &str| if holds { Ok(()) } else { Err(refuse(status, message)) };
    let exists = |plural: &str, id: &str| {
        require(model.get(plural, id).is_some(), 404, &format!("{id} is not among the {plural}"))
    };
    if let Some(id) = route.id.as_ref().filter(|_| route.plural != "grants") {
        exists(&route.plural, id)?;
    }
    let (id, subnet) = (route.id.as_deref().unwrap_or_default(), text(&body["subnet_id"]));
    let tags = items(route.fields(body).map_or(&body["tags"], |fields| &fields["tags"]));
    let distinct: BTreeSet<String> = tags.iter().map(|tag| text(tag).to_lowercase()).collect();
    require(distinct.len() == tags.len(), 500, "DBDuplicateEntry")?;
    let pool = model.get("pools", route.parent.as_deref().unwrap_or_default()).unwrap_or_default();
    require(
        method == "GET" || pool["provisioning_status"] != "ERROR",
        409,
        "Pool is immutable and cannot be updated.",
    )?;
    match (method, route.action.as_deref()) {
        ("GET", _) => return Ok(()),
        ("DELETE", _) => return require(!is_in_use(model, &route.plural, id), 409, &format!("{id} is in use")),
        (_, Some("add_router_interface")) => {
            require(model.interfaces(id, subnet).is_empty(), 400, "Router already has a port on the subnet")?
        }
        (_, Some("remove_router_interface")) => {
            require(!model.interfaces(id, subnet).is_empty(), 404, "Router has no interface on the subnet")?
        }
        _ => {}
    }
    for fields in route.fields(body).into_iter().chain(items(&body[&route.plural])) {
        for (key, plural) in REFERENCES {
            fields[key].as_str().map_or(Ok(()), |id| exists(plural, id))?;
        }
        for (_, keys) in UNIQUE.iter().filter(|(plural, _)| *plural == route.plural && route.id.is_none()) {
            let is_twin = |other: &Value| keys.iter().all(|key| other[key] == fields[key]);
            let is_taken = match route.parent {
                Some(_) => model.list(route, &[]).any(|(other, _)| is_twin(&other)),
                None => model.all(&route.plural).any(is_twin),
            };
            require(!is_taken, 409, "it exists already")?;
        }
        let network = model.get("networks", text(&fields["network_id"])).unwrap_or_default();
        let is_filtered =
            fields["port_security_enabled"].as_bool().or(network["port_security_enabled"].as_bool()) != Some(false);
        let filters = ["security_groups", "allowed_address_pairs"].iter().any(|key| !items(&fields[key]).is_empty());
        require(is_filtered || !filters, 400, "Port security must be enabled")?;
        let port =
            model.get("ports", text(&fields["port_id"])).filter(|_| route.plural == "floatingips").unwrap_or_default();
        require(
            items(&port["fixed_ips"]).len() < 2 || fields["fixed_ip_address"].is_string(),
            400,
            "Port has multiple fixed IPv4 addresses",
        )?;
        require(text(&fields["name"]).chars().count() <= 255, 400, "the name is too long")?;
        for port in items(&fields["networks"]).iter().map(|network| model.get("ports", text(&network["port"]))) {
            require(
                text(&port.ok_or_else(|| refuse(400, "no such port"))?["device_id"]).is_empty(),
                409,
                "Port is still in use",
            )?;
        }
        for device in items(&fields["block_device_mapping_v2"]).iter().filter(|it| it["source_type"] == "volume") {
            let volume = model.get("volumes", text(&device["uuid"])).unwrap_or_default();
            require(volume["status"] == "available", 400, "Invalid volume")?;
        }
    }
    Ok(())
}

fn is_in_use(model: &Model, plural: &str, id: &str) -> bool {
    let any = |kind, key, wanted: &str| !model.ids_where(kind, key, wanted).is_empty();
    match plural {
        "networks" => any("ports", "network_id", id),
        "subnets" => any("ports", "fixed_ips", &format!("subnet_id={id}")),
        "routers" => any("ports", "device_id", id),
        "security_groups" => any("ports", "security_groups", id),
        "ports" => any("trunks", "port_id", id) || any("trunks", "sub_ports", &format!("port_id={id}")),
        "trunks" => model
            .get(plural, id)
            .and_then(|it| model.get("ports", text(&it["port_id"])))
            .is_some_and(|port| !text(&port["device_id"]).is_empty()),
        "volumes" => {
            any("snapshots", "volume_id", id) || model.get(plural, id).is_some_and(|it| it["status"] != "available")
        }
        _ => false,
    }
}
