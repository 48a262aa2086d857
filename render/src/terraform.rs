//! A cluster's static infrastructure as HCL for the OpenStack Terraform provider.

use std::collections::BTreeMap;

use hcl::expr::{Expression, FuncCall, TemplateExpr, Traversal, Variable};
use hcl::format::{Format, Formatter};
use serde_json::Value;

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

/// A resource's type and name in the configuration.
#[derive(Clone, PartialEq)]
struct Address(String, String);

impl Address {
    /// A reference to the resource, or to an attribute of it. A number in `path` is an index.
    fn reference(&self, path: &[&str]) -> Expression {
        let resource = Traversal::builder(Variable::sanitized(&self.0)).attr(self.1.as_str());
        let path = path.iter().fold(resource, |path, step| match step.parse::<u64>() {
            Ok(index) => path.index(index),
            Err(_) => path.attr(*step),
        });
        path.build().into()
    }
}

type Arguments<'a> = Vec<(&'a str, Expression)>;

struct Export<'a> {
    /// The resource and the attribute that stand for each made-up id and address.
    references: BTreeMap<&'a str, (Address, &'static [&'static str])>,
    is_planned: fn(&str) -> bool,
}

impl Export<'_> {
    /// `None` for what is unset, or left to the cloud.
    fn expression(&self, value: &Value, own: &Address) -> Option<Expression> {
        match value {
            Value::String(text) if (self.is_planned)(text) => {
                let (made_up, length) =
                    text.split_once('/').map_or((&**text, None), |(address, length)| (address, Some(length)));
                let (resource, path) = self.references.get(made_up).filter(|(resource, _)| resource != own)?;
                let reference = resource.reference(path);
                let range = |length| TemplateExpr::QuotedString(format!("${{{reference}}}/{length}")).into();
                Some(length.map_or(reference.clone(), range))
            }
            Value::String(text) => (!text.is_empty()).then(|| text.as_str().into()),
            Value::Array(items) if !items.is_empty() => {
                Some(items.iter().filter_map(|item| self.expression(item, own)).collect())
            }
            Value::Bool(value) => Some((*value).into()),
            Value::Number(number) => number.as_i64().map(Expression::from),
            _ => None,
        }
    }

    fn nested(&self, block: &str, items: &Value, keys: [&str; 2], own: &Address) -> hcl::Result<String> {
        let mut text = String::new();
        for item in items.as_array().into_iter().flatten() {
            let arguments: Arguments =
                keys.iter().filter_map(|key| Some((*key, self.expression(&item[key], own)?))).collect();
            if !arguments.is_empty() {
                text += &format!("\n  {block} {{\n{}  }}\n", aligned("    ", &arguments)?);
            }
        }
        Ok(text)
    }
}

/// `terraform fmt` lines the values up, which the `hcl` crate's own blocks do not.
fn aligned(indent: &str, arguments: &Arguments) -> hcl::Result<String> {
    let width = arguments.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let line = |(name, value): &(&str, Expression)| {
        let mut formatter = Formatter::builder().compact(true).build_vec();
        Ok(format!("{indent}{name:width$} = {}\n", value.format_string(&mut formatter)?))
    };
    arguments.iter().map(line).collect()
}

/// `resources` are those that a dry run created, each with its kind in the plural.
pub fn export(resources: &[(String, Value)], is_planned: fn(&str) -> bool) -> hcl::Result<String> {
    let (mut export, mut named, mut counts) =
        (Export { references: BTreeMap::new(), is_planned }, Vec::new(), BTreeMap::new());
    // Older versions of the provider cannot give a load balancer a port, so Octavia makes it.
    let is_own = |(_, item): &&(String, Value)| resources.iter().all(|(_, other)| other["vip_port_id"] != item["id"]);
    for (item, (kind, arguments)) in
        resources.iter().filter(is_own).filter_map(|(plural, item)| Some((item, form(plural, item)?)))
    {
        let count = counts.entry(kind).and_modify(|count| *count += 1).or_insert(1);
        let short = kind.split_once('_').map_or(kind, |(_, short)| short);
        let address = Address(format!("openstack_{kind}_v2"), format!("{short}_{count}"));
        let pointers: [(&str, &[&str]); 4] = [
            ("/id", &["id"]),
            ("/vip_port_id", &["vip_port_id"]),
            ("/floating_ip_address", &["address"]),
            ("/external_gateway_info/external_fixed_ips/0/ip_address", &["external_fixed_ip", "0", "ip_address"]),
        ];
        for (pointer, path) in pointers {
            let made_up = item.pointer(pointer).and_then(Value::as_str);
            export.references.extend(made_up.map(|text| (text, (address.clone(), path))));
        }
        named.push((kind, address, arguments, item));
    }
    let all = |wanted: &str, path: &[&str]| -> Vec<Expression> {
        named.iter().filter(|it| it.0 == wanted).map(|it| it.1.reference(path)).collect()
    };

    let mut text = HEAD.to_owned();
    for (kind, address, arguments, item) in &named {
        let field = |name: &str, pointer: &str| {
            if pointer.is_empty() { &item[name] } else { item.pointer(pointer).unwrap_or(&Value::Null) }
        };
        let mut lines: Arguments = arguments
            .iter()
            .filter_map(|(name, pointer)| Some((*name, export.expression(field(name, pointer), address)?)))
            .collect();
        match *kind {
            "networking_secgroup" => lines.push(("delete_default_rules", true.into())),
            // A floating IP cannot be attached until a router leads to its port.
            "networking_floatingip" => lines.push(("depends_on", all("networking_router_interface", &[]).into())),
            _ => {}
        }
        let (gateway, fixed) = (&item["external_gateway_info"]["external_fixed_ips"], ["subnet_id", "ip_address"]);
        let own = if *kind == "networking_port" { &item["fixed_ips"] } else { &Value::Null };
        let body = [
            aligned("  ", &lines)?,
            export.nested("allocation_pool", &item["allocation_pools"], ["start", "end"], address)?,
            export.nested("external_fixed_ip", gateway, fixed, address)?,
            export.nested("fixed_ip", own, fixed, address)?,
        ];
        text += &format!("\nresource \"{}\" \"{}\" {{\n{}}}\n", address.0, address.1, body.concat());
    }

    let ids = [
        ("network_ids", "networking_network"),
        ("subnet_ids", "networking_subnet"),
        ("router_ids", "networking_router"),
        ("security_group_ids", "networking_secgroup"),
        ("load_balancer_ids", "lb_loadbalancer"),
    ];
    let spec = ("cluster_spec", cluster_spec(all("networking_floatingip", &["address"]).pop()));
    for (name, value) in ids.map(|(name, kind)| (name, all(kind, &["id"]).into())).into_iter().chain([spec]) {
        text += &format!("\noutput \"{name}\" {{\n{}}}\n", aligned("  ", &vec![("value", value)])?);
    }
    Ok(text)
}

/// The fields that make an OpenStackCluster use what Terraform made, as JSON.
fn cluster_spec(floating_ip: Option<Expression>) -> Expression {
    let types = ["network", "subnet", "router", "securityGroup", "loadBalancer"];
    let mut spec = vec![("lifecycle", types.map(|key| (key, "ExistsAndWarnIfChanges")).into_iter().collect())];
    spec.extend(floating_ip.map(|address| ("apiServer", Expression::from_iter([("floatingIP", address)]))));
    FuncCall::builder("jsonencode").arg(Expression::from_iter(spec)).build().into()
}
