//! The effects of writes.

use serde_json::{Value, json};

use super::route::Route;
use super::store::{Model, merge};

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn with(mut item: Value, fields: Value) -> Value {
    merge(&mut item, fields);
    item
}

impl Model {
    /// Carries out a request that the cloud accepts, and returns the body of its reply.
    pub fn write(&mut self, method: &str, route: &Route, body: Value) -> Value {
        let (plural, parent) = (route.plural.as_str(), route.parent.as_deref());
        let mut fields = route.fields(&body).cloned().unwrap_or_else(|| json!({}));
        if let Some(group) = body.pointer("/os:scheduler_hints/group") {
            fields["server_group"] = group.clone();
        }
        let Some(id) = &route.id else {
            return match body[plural].as_array() {
                Some(bulk) => {
                    json!({plural: Value::from_iter(bulk.iter().map(|it| self.create(plural, None, it.clone())))})
                }
                None => route.wrap(self.create(plural, parent, fields)),
            };
        };
        match (method, route.action.as_deref()) {
            ("DELETE", _) => self.delete(plural, id),
            _ if plural == "grants" => self.insert(plural, parent, json!({"id": id})),
            (_, Some("add_router_interface")) => {
                let network = self.get("subnets", text(&body["subnet_id"])).unwrap_or_default();
                let port = json!({"network_id": text(&network["network_id"]), "device_id": id, "device_owner": "network:router_interface", "fixed_ips": [body]});
                self.create("ports", None, port);
            }
            (_, Some("remove_router_interface")) => {
                self.interfaces(id, text(&body["subnet_id"])).iter().for_each(|port| self.delete("ports", port));
            }
            (_, Some("remove_extraroutes")) => {
                let router = self.get(plural, id).unwrap_or_default();
                let kept = items(&router["routes"]).iter().filter(|route| !items(&fields["routes"]).contains(route));
                self.edit(plural, id, json!({"routes": Value::from_iter(kept.cloned())}));
            }
            (_, Some("failover")) => self.edit(plural, id, json!({"provisioning_status": "ACTIVE"})),
            (_, Some("add_subports")) => {
                let trunk = self.get(plural, id).unwrap_or_default();
                self.edit(
                    plural,
                    id,
                    json!({"sub_ports": ([items(&trunk["sub_ports"]), items(&body["sub_ports"])].concat())}),
                );
            }
            (_, Some("action")) if body.get("forceDelete").is_some() => self.delete(plural, id),
            (_, Some("action")) => {
                self.edit(
                    plural,
                    id,
                    json!({"status": if body.get("os-stop").is_some() { "SHUTOFF" } else { "ACTIVE" }}),
                );
            }
            (_, Some(_)) => self.edit(plural, id, body),
            (_, None) => {
                let fields = self.with_gateway(fields);
                self.edit(plural, id, fields);
            }
        }
        Value::Null
    }

    /// The ids of the router's ports on the subnet.
    pub fn interfaces(&self, router_id: &str, subnet_id: &str) -> Vec<String> {
        let mut ports = self.ids_where("ports", "fixed_ips", &format!("subnet_id={subnet_id}"));
        ports.retain(|id| self.get("ports", id).is_some_and(|port| port["device_id"] == router_id));
        ports
    }

    /// Fills in what was left to the cloud.
    fn addresses(&mut self, network_id: &Value, asked: &Value) -> Value {
        let subnet = self.ids_where("subnets", "network_id", text(network_id)).into_iter().next().unwrap_or_default();
        let fill = |asked: Value| {
            let address = asked["ip_address"].as_str().map_or_else(|| self.new_address(), Value::from);
            json!({"subnet_id": asked["subnet_id"].as_str().unwrap_or(&subnet), "ip_address": address})
        };
        asked.as_array().cloned().unwrap_or_else(|| vec![json!({})]).into_iter().map(fill).collect()
    }

    fn with_gateway(&mut self, mut router: Value) -> Value {
        if let Some(gateway) = router.get_mut("external_gateway_info").filter(|gateway| gateway.is_object()) {
            gateway["external_fixed_ips"] = self.addresses(&Value::Null, &gateway["external_fixed_ips"]);
        }
        router
    }

    pub fn create(&mut self, plural: &str, parent: Option<&str>, fields: Value) -> Value {
        let id = self.new_id();
        let mut item = self.with_gateway(with(fields, json!({"id": id})));
        let mut children = Vec::new();
        let more = match plural {
            "ports" => {
                let network = self.get("networks", text(&item["network_id"])).unwrap_or_default();
                let is_filtered = [&item, &network].iter().find_map(|it| it["port_security_enabled"].as_bool());
                json!({"fixed_ips": self.addresses(&item["network_id"], &item["fixed_ips"]), "port_security_enabled": is_filtered})
            }
            "floatingips" if item["floating_ip_address"].is_null() => {
                json!({"floating_ip_address": self.new_address()})
            }
            "security_groups" => {
                let egress = |family| json!({"security_group_id": id, "direction": "egress", "ethertype": family});
                children.extend(["IPv4", "IPv6"].map(|family| ("security_group_rules", egress(family))));
                Value::Null
            }
            "loadbalancers" => {
                let listener = |it: &Value| ("listeners", with(it.clone(), json!({"loadbalancer_id": id})));
                children.extend(items(&item["listeners"].take()).iter().map(listener));
                self.plug_load_balancer(&item)
            }
            "listeners" => {
                let parents = json!({"listener_id": id, "loadbalancer_id": item["loadbalancer_id"]});
                children.push(("pools", with(item["default_pool"].take(), parents)));
                Value::Null
            }
            "pools" => {
                children.push(("healthmonitors", with(item["healthmonitor"].take(), json!({"pool_id": id}))));
                self.edit("listeners", text(&item["listener_id"]), json!({"default_pool_id": id}));
                Value::Null
            }
            "healthmonitors" => {
                self.edit("pools", text(&item["pool_id"]), json!({"healthmonitor_id": id}));
                Value::Null
            }
            "members" => json!({"provisioning_status": "ACTIVE"}),
            "servers" => self.plug_server(&item),
            "volumes" | "snapshots" => json!({"status": "available"}),
            "recordsets" => json!({"status": "ACTIVE", "zone_id": parent}),
            "application_credentials" => json!({"secret": format!("{id}-secret"), "user_id": parent}),
            _ => Value::Null,
        };
        merge(&mut item, more);
        self.insert(plural, parent, item.clone());
        for (kind, child) in children.into_iter().filter(|(_, child)| child.is_object()) {
            self.create(kind, None, child);
        }
        self.get(plural, &id).unwrap_or(item)
    }

    /// Octavia makes the port, unless it is given one.
    fn plug_load_balancer(&mut self, asked: &Value) -> Value {
        let port = self.get("ports", text(&asked["vip_port_id"])).unwrap_or_else(|| {
            let subnet = self.get("subnets", text(&asked["vip_subnet_id"])).unwrap_or_default();
            let port = json!({
                "name": format!("octavia-lb-{}", text(&asked["id"])),
                "network_id": asked.get("vip_network_id").unwrap_or(&subnet["network_id"]),
                "device_id": format!("lb-{}", text(&asked["id"])),
                "fixed_ips": [{"subnet_id": asked["vip_subnet_id"], "ip_address": asked["vip_address"]}],
            });
            self.create("ports", None, port)
        });
        json!({
            "provisioning_status": "ACTIVE",
            "vip_address": port["fixed_ips"][0]["ip_address"],
            "vip_network_id": port["network_id"],
            "vip_port_id": port["id"],
        })
    }

    fn plug_server(&mut self, server: &Value) -> Value {
        let mut addresses = Vec::new();
        for id in items(&server["networks"]).iter().map(|network| text(&network["port"])) {
            self.edit("ports", id, json!({"device_id": server["id"], "device_owner": "compute:nova"}));
            let port = self.get("ports", id).unwrap_or_default();
            let shown = |fixed: &Value| json!({"addr": fixed["ip_address"], "OS-EXT-IPS:type": "fixed"});
            addresses.extend(items(&port["fixed_ips"]).iter().map(shown));
        }
        for device in items(&server["block_device_mapping_v2"]) {
            self.edit("volumes", text(&device["uuid"]), json!({"status": "in-use"}));
        }
        json!({"status": "ACTIVE", "addresses": {"network": addresses}, "user_data": null})
    }

    /// Deletes the resource, and what goes with it.
    pub fn delete(&mut self, plural: &str, id: &str) {
        let item = self.remove(plural, id);
        let naming = |kind: &'static str, key: &str| (kind, self.ids_where(kind, key, id));
        let below = |kind: &'static str| (kind, self.ids_below(kind, |parent| parent.split('/').any(|it| it == id)));
        // What is deleted with it, and what only loses these fields.
        let (parts, (kind, users), cleared) = match plural {
            "networks" => (vec![naming("subnets", "network_id")], Default::default(), Value::Null),
            "ports" => (vec![], naming("floatingips", "port_id"), json!({"port_id": null})),
            "security_groups" => {
                let rules = ["security_group_id", "remote_group_id"].map(|key| naming("security_group_rules", key));
                (rules.into(), Default::default(), Value::Null)
            }
            "loadbalancers" => {
                let port = ("ports", self.ids_where("ports", "device_id", &format!("lb-{id}")));
                let parts = vec![naming("listeners", "loadbalancer_id"), naming("pools", "loadbalancer_id"), port];
                (parts, Default::default(), Value::Null)
            }
            "pools" => (
                vec![naming("healthmonitors", "pool_id"), below("members")],
                naming("listeners", "default_pool_id"),
                json!({"default_pool_id": null}),
            ),
            "healthmonitors" => (vec![], naming("pools", "healthmonitor_id"), json!({"healthmonitor_id": null})),
            "servers" => {
                let devices = items(&item["block_device_mapping_v2"]).iter().filter(|it| it["source_type"] == "volume");
                let volumes = ("volumes", devices.map(|device| text(&device["uuid"]).into()).collect());
                (vec![volumes], naming("ports", "device_id"), json!({"device_id": "", "device_owner": ""}))
            }
            "users" | "projects" => {
                (vec![below("application_credentials"), below("grants")], Default::default(), Value::Null)
            }
            _ => return,
        };
        users.iter().for_each(|user| self.edit(kind, user, cleared.clone()));
        for (kind, ids) in parts {
            ids.iter().for_each(|part| self.delete(kind, part));
        }
    }
}
