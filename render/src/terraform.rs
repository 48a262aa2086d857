//! A cluster's static infrastructure as HCL for the OpenStack Terraform provider.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::text::hcl;

const HEAD: &str = "terraform {\n  required_providers {\n    openstack = {\n      source = \"terraform-provider-openstack/openstack\"\n    }\n  }\n}\n";

/// A resource's type less `openstack_` and `_v2`, and each of its arguments with a pointer to the API's field.
fn form(plural: &str, item: &Value) -> Option<(&'static str, &'static [(&'static str, &'static str)])> {
    Some(match plural {
        "networks" => ("networking_network", &[("name", ""), ("mtu", ""), ("port_security_enabled", ""), ("tags", "")]),
        "subnets" => (
            "networking_subnet",
            &[
                ("name", ""),
                ("network_id", ""),
                ("cidr", ""),
                ("ip_version", ""),
                ("ipv6_address_mode", ""),
                ("ipv6_ra_mode", ""),
                ("dns_nameservers", ""),
                ("tags", ""),
            ],
        ),
        "routers" => (
            "networking_router",
            &[("name", ""), ("external_network_id", "/external_gateway_info/network_id"), ("tags", "")],
        ),
        "ports" if item["device_owner"].is_string() => {
            ("networking_router_interface", &[("router_id", "/device_id"), ("subnet_id", "/fixed_ips/0/subnet_id")])
        }
        "ports" => ("networking_port", &[("name", ""), ("network_id", ""), ("tags", "")]),
        "security_groups" => ("networking_secgroup", &[("name", ""), ("tags", "")]),
        "security_group_rules" => (
            "networking_secgroup_rule",
            &[
                ("security_group_id", ""),
                ("description", ""),
                ("direction", ""),
                ("ethertype", ""),
                ("protocol", ""),
                ("port_range_min", ""),
                ("port_range_max", ""),
                ("remote_group_id", ""),
                ("remote_ip_prefix", ""),
            ],
        ),
        "loadbalancers" => (
            "lb_loadbalancer",
            &[
                ("name", ""),
                ("vip_address", ""),
                ("vip_subnet_id", ""),
                ("loadbalancer_provider", "/provider"),
                ("flavor_id", ""),
                ("availability_zone", ""),
                ("tags", ""),
            ],
        ),
        "listeners" => (
            "lb_listener",
            &[("name", ""), ("loadbalancer_id", ""), ("protocol", ""), ("protocol_port", ""), ("allowed_cidrs", "")],
        ),
        "pools" => ("lb_pool", &[("name", ""), ("listener_id", ""), ("protocol", ""), ("lb_method", "/lb_algorithm")]),
        "healthmonitors" => (
            "lb_monitor",
            &[
                ("name", ""),
                ("pool_id", ""),
                ("type", ""),
                ("delay", ""),
                ("timeout", ""),
                ("max_retries", ""),
                ("max_retries_down", ""),
            ],
        ),
        "floatingips" => (
            "networking_floatingip",
            &[("pool", "/floating_network_name"), ("port_id", ""), ("address", "/floating_ip_address"), ("tags", "")],
        ),
        _ => return None,
    })
}

struct Export<'a> {
    /// What stands in HCL for each made-up id and address.
    references: BTreeMap<&'a str, String>,
    is_planned: fn(&str) -> bool,
}

impl Export<'_> {
    /// `None` for what is unset, or left to the cloud.
    fn expression(&self, value: &Value, own: &str) -> Option<String> {
        match value {
            Value::String(text) if (self.is_planned)(text) => {
                let (made_up, length) =
                    text.split_once('/').map_or((&**text, None), |(address, length)| (address, Some(length)));
                let reference = self.references.get(made_up).filter(|it| !it.starts_with(&format!("{own}.")))?;
                Some(length.map_or(reference.clone(), |length| format!("\"${{{reference}}}/{length}\"")))
            }
            Value::String(text) => (!text.is_empty()).then(|| hcl(text)),
            Value::Array(items) if !items.is_empty() => Some(format!(
                "[{}]",
                items.iter().filter_map(|item| self.expression(item, own)).collect::<Vec<_>>().join(", ")
            )),
            Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
            _ => None,
        }
    }

    fn nested(&self, block: &str, items: &Value, keys: [&str; 2], own: &str) -> String {
        let one = |item: &Value| {
            let arguments: Vec<_> =
                keys.iter().filter_map(|key| Some((*key, self.expression(&item[key], own)?))).collect();
            if arguments.is_empty() {
                String::new()
            } else {
                format!("\n  {block} {{\n{}  }}\n", aligned("    ", &arguments))
            }
        };
        items.as_array().into_iter().flatten().map(one).collect()
    }
}

fn aligned(indent: &str, arguments: &[(&str, String)]) -> String {
    let width = arguments.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    arguments.iter().map(|(name, value)| format!("{indent}{name:width$} = {value}\n")).collect()
}

/// `resources` are those that a rehearsal created, each with its kind in the plural.
pub fn export(resources: &[(String, Value)], is_planned: fn(&str) -> bool) -> String {
    let (mut export, mut named, mut counts) =
        (Export { references: BTreeMap::new(), is_planned }, Vec::new(), BTreeMap::new());
    // Older versions of the provider cannot give a balancer a port, so Octavia makes it.
    let is_own = |(_, item): &&(String, Value)| resources.iter().all(|(_, other)| other["vip_port_id"] != item["id"]);
    for (item, (kind, arguments)) in
        resources.iter().filter(is_own).filter_map(|(plural, item)| Some((item, form(plural, item)?)))
    {
        let count = counts.entry(kind).and_modify(|count| *count += 1).or_insert(1);
        let address = format!("openstack_{kind}_v2.{}_{count}", kind.split_once('_').map_or(kind, |(_, short)| short));
        let pointers = [
            ("/id", "id"),
            ("/vip_port_id", "vip_port_id"),
            ("/floating_ip_address", "address"),
            ("/external_gateway_info/external_fixed_ips/0/ip_address", "external_fixed_ip[0].ip_address"),
        ];
        for (pointer, attribute) in pointers {
            export.references.extend(
                item.pointer(pointer).and_then(Value::as_str).map(|text| (text, format!("{address}.{attribute}"))),
            );
        }
        named.push((kind, address, arguments, item));
    }
    let all = |wanted: &str, attribute: &str| -> Vec<String> {
        named.iter().filter(|it| it.0 == wanted).map(|it| format!("{}{attribute}", it.1)).collect()
    };

    let mut text = HEAD.to_owned();
    for (kind, address, arguments, item) in &named {
        let field = |name: &str, pointer: &str| {
            if pointer.is_empty() { &item[name] } else { item.pointer(pointer).unwrap_or(&Value::Null) }
        };
        let mut lines: Vec<_> = arguments
            .iter()
            .filter_map(|(name, pointer)| Some((*name, export.expression(field(name, pointer), address)?)))
            .collect();
        lines.extend((*kind == "networking_secgroup").then(|| ("delete_default_rules", "true".into())));
        // A floating IP cannot be attached until a router leads to its port.
        lines.extend(
            (*kind == "networking_floatingip")
                .then(|| ("depends_on", format!("[{}]", all("networking_router_interface", "").join(", ")))),
        );
        let blocks = [
            export.nested("allocation_pool", &item["allocation_pools"], ["start", "end"], address),
            export.nested(
                "external_fixed_ip",
                &item["external_gateway_info"]["external_fixed_ips"],
                ["subnet_id", "ip_address"],
                address,
            ),
            export.nested(
                "fixed_ip",
                if *kind == "networking_port" { &item["fixed_ips"] } else { &Value::Null },
                ["subnet_id", "ip_address"],
                address,
            ),
        ];
        text += &format!(
            "\nresource \"{}\" {{\n{}{}}}\n",
            address.replace('.', "\" \""),
            aligned("  ", &lines),
            blocks.concat()
        );
    }

    let mut patch = json!({"lifecycle": {}});
    for key in ["network", "subnet", "router", "securityGroup", "loadBalancer"] {
        patch["lifecycle"][key] = "ExistsAndWarnIfChanges".into();
    }
    let floating = all("networking_floatingip", ".address").pop();
    let endpoint =
        floating.map(|address| format!(", {{ apiServer = {{ floatingIP = {address} }} }}")).unwrap_or_default();
    let ids = [
        ("network_ids", "networking_network"),
        ("subnet_ids", "networking_subnet"),
        ("router_ids", "networking_router"),
        ("security_group_ids", "networking_secgroup"),
        ("load_balancer_ids", "lb_loadbalancer"),
    ];
    let outputs = ids.map(|(name, kind)| (name, format!("[{}]", all(kind, ".id").join(", "))));
    for (name, value) in outputs
        .into_iter()
        .chain([("cluster_spec", format!("jsonencode(merge(jsondecode({}){endpoint}))", hcl(&patch.to_string())))])
    {
        text += &format!("\noutput \"{name}\" {{\n  value = {value}\n}}\n");
    }
    text
}
