//! What each service makes of a write, as far as the controllers look at it.

use serde_json::{Value, json};

use super::{PLANNED_ADDRESS, PLANNED_ID, State};

/// Sets `fields` on `item`. Metadata is added to, and all else replaced.
pub fn merge(item: &mut Value, fields: Option<&Value>) {
    for (key, value) in fields.and_then(Value::as_object).into_iter().flatten() {
        match item.as_object_mut().map(|item| item.entry(key).or_insert(Value::Null)) {
            Some(own) if key == "metadata" && own.is_object() => merge(own, Some(value)),
            Some(own) => own.clone_from(value),
            None => {}
        }
    }
}

fn address(state: &mut State) -> Value {
    state.count += 1;
    format!("{PLANNED_ADDRESS}{}", state.count % 256).into()
}

/// Fills in the addresses that were left to the cloud.
fn addresses(state: &mut State, given: &Value) -> Value {
    let given = given.as_array().cloned().unwrap_or_else(|| vec![json!({})]);
    let mut fill = |it: Value| json!({"subnet_id": it.get("subnet_id").unwrap_or(&json!("")), "ip_address": it.get("ip_address").cloned().unwrap_or_else(|| address(state))});
    given.into_iter().map(&mut fill).collect()
}

fn fill_gateway(state: &mut State, router: &mut Value) {
    if let Some(gateway) = router.get_mut("external_gateway_info").filter(|gateway| gateway.is_object()) {
        gateway["external_fixed_ips"] = addresses(state, &gateway["external_fixed_ips"]);
    }
}

pub fn edit(state: &mut State, id: &str, mut fields: Value) {
    fill_gateway(state, &mut fields);
    merge(state.edited.entry(id.into()).or_insert(json!({})), Some(&fields));
}

pub fn create(state: &mut State, plural: &str, mut item: Value) -> Value {
    state.count += 1;
    let id = json!(format!("{PLANNED_ID}{}", state.count));
    merge(&mut item, Some(&json!({"id": id})));
    let mut children = Vec::new();
    let mut child = |kind, mut child: Value, parent: Value| {
        merge(&mut child, Some(&parent));
        children.extend(child.is_object().then_some((kind, child)));
    };
    let more = match plural {
        "ports" => json!({"fixed_ips": addresses(state, &item["fixed_ips"])}),
        "floatingips" => {
            json!({"floating_ip_address": item.get("floating_ip_address").cloned().unwrap_or_else(|| address(state))})
        }
        "routers" => {
            fill_gateway(state, &mut item);
            Value::Null
        }
        "security_groups" => {
            for family in ["IPv4", "IPv6"] {
                child(
                    "security_group_rules",
                    json!({"direction": "egress", "ethertype": family}),
                    json!({"security_group_id": id}),
                );
            }
            json!({"security_group_rules": []})
        }
        "loadbalancers" => {
            for listener in item["listeners"].take().as_array().into_iter().flatten() {
                child("listeners", listener.clone(), json!({"loadbalancer_id": id}));
            }
            let port = state.all("ports").find(|port| port["id"] == item["vip_port_id"]).cloned().unwrap_or_default();
            let vip = port["fixed_ips"][0].get("ip_address").or(item.get("vip_address")).cloned();
            json!({
                "provisioning_status": "ACTIVE",
                "vip_address": vip.unwrap_or_else(|| address(state)),
                "vip_network_id": port.get("network_id").or(item.get("vip_network_id")),
                "vip_port_id": item.get("vip_port_id").cloned().unwrap_or_else(|| format!("{PLANNED_ID}{}-port", state.count).into()),
            })
        }
        "listeners" => {
            child(
                "pools",
                item["default_pool"].take(),
                json!({"listener_id": id, "loadbalancer_id": item["loadbalancer_id"]}),
            );
            Value::Null
        }
        "pools" => {
            child("healthmonitors", item["healthmonitor"].take(), json!({"pool_id": id}));
            edit(state, item["listener_id"].as_str().unwrap_or_default(), json!({"default_pool_id": id}));
            Value::Null
        }
        "healthmonitors" => {
            edit(state, item["pool_id"].as_str().unwrap_or_default(), json!({"healthmonitor_id": id}));
            Value::Null
        }
        "keypairs" => {
            state.deleted.remove(item["name"].as_str().unwrap_or_default());
            json!({"keypair": item})
        }
        "servers" => json!({"status": "ACTIVE"}),
        "volumes" => json!({"status": "available"}),
        "recordsets" => json!({"status": "ACTIVE", "zone_id": id}),
        "application_credentials" => json!({"secret": id}),
        _ => Value::Null,
    };
    merge(&mut item, Some(&more));
    state.created.push((plural.into(), item.clone()));
    children.into_iter().for_each(|(kind, child)| _ = create(state, kind, child));
    item
}

pub fn interface(state: &mut State, verb: &str, router_id: &str, subnet_id: &Value) {
    if verb == "delete" {
        state.deleted.insert(format!("{}/{}", json!(router_id), subnet_id.as_str().unwrap_or_default()));
    } else {
        let fixed = json!([{"subnet_id": subnet_id}]);
        create(
            state,
            "ports",
            json!({"network_id": "", "device_id": router_id, "device_owner": "network:router_interface", "fixed_ips": fixed}),
        );
    }
}

/// The path is that of the list of grants, and then the role's id.
pub fn grant(state: &mut State, path: &[String]) {
    if let Some((role_id, below)) = path.split_last() {
        state.created.push(("roles".into(), json!({"id": role_id, "below": below})));
    }
}
