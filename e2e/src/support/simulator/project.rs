//! One simulated project's resources, as JSON.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::support::{Value, items, json, text, with};

/// Nova's default.
const PAGE: usize = 1000;

struct Item {
    fields: Value,
    created: Instant,
    updated: Timestamp,
}

pub struct Project {
    build_time: Duration,
    /// By plural, then by id. Ids rise.
    kinds: HashMap<String, BTreeMap<String, Item>>,
    /// What will change by itself: when, which resource, and to what. Null is that it goes.
    due: Vec<(Instant, &'static str, String, Value)>,
    count: u32,
}

impl Project {
    pub fn new(build_time: Duration) -> Self {
        let mut project = Self { build_time, kinds: HashMap::new(), due: Vec::new(), count: 0 };
        project.create("networks", json!({"name": "public", "router:external": true}));
        project.create("flavors", json!({"name": "tiny", "vcpus": 1, "ram": 512, "disk": 1}));
        project.create("images", json!({"name": "tiny", "status": "active"}));
        project.create("providers", json!({"name": "amphora"}));
        project
    }

    pub fn count(&self, kind: &str) -> usize {
        self.kinds.get(kind).map_or(0, BTreeMap::len)
    }

    pub fn is_settled(&self) -> bool {
        self.due.is_empty()
    }

    pub fn created(&self, kind: &str, name: &str) -> Option<Instant> {
        Some(self.kinds.get(kind)?.values().rfind(|item| item.fields["name"] == name)?.created)
    }

    fn item(&mut self, kind: &str, id: &str) -> Option<&mut Item> {
        self.kinds.get_mut(kind)?.get_mut(id)
    }

    fn edit(&mut self, kind: &str, id: &str, fields: Value) {
        if fields.is_null() {
            self.kinds.entry(kind.into()).or_default().remove(id);
        } else if let Some(item) = self.item(kind, id) {
            (item.fields, item.updated) = (with(item.fields.take(), fields), Timestamp::now());
        }
    }

    pub fn answer(
        &mut self,
        method: &str,
        path: &[&str],
        query: &HashMap<String, String>,
        mut body: Value,
    ) -> (u16, Value) {
        let now = Instant::now();
        for (_, kind, id, fields) in self.due.extract_if(.., |change| change.0 <= now).collect::<Vec<_>>() {
            self.edit(kind, &id, fields);
        }
        let kind = &path.first().unwrap_or(&"").replace('-', "_");
        let one = kind.strip_suffix('s').unwrap_or_default();
        match (method, path) {
            ("GET", ["os-availability-zone"]) => {
                (200, json!({"availabilityZoneInfo": [{"zoneName": "az1", "zoneState": {"available": true}}]}))
            }
            ("GET", [_]) => (200, self.list(kind, query)),
            ("POST", ["security-group-rules"]) => {
                let made: Vec<Value> = items(&body[kind]).iter().map(|rule| self.create(kind, rule.clone())).collect();
                (201, json!({kind: made}))
            }
            ("POST", [_]) => (201, json!({one: self.create(kind, body[one].take())})),
            (_, [_, id, ..]) if self.item(kind, id).is_none_or(|item| item.fields["status"] == "DELETED") => {
                (404, Value::Null)
            }
            ("GET", [_, id]) => (200, json!({one: self.item(kind, id).unwrap().fields})),
            ("DELETE", [_, id]) => (self.delete(kind, id), Value::Null),
            ("PUT", ["routers", id, "add_router_interface"]) => {
                let network = self.item("subnets", text(&body["subnet_id"])).unwrap().fields["network_id"].clone();
                let port = json!({"network_id": network, "device_id": id, "device_owner": "network:router_interface", "fixed_ips": [body]});
                (200, self.create("ports", port))
            }
            _ => (501, json!({"message": format!("the simulator has no {method} {path:?}")})),
        }
    }

    fn list(&mut self, kind: &str, query: &HashMap<String, String>) -> Value {
        let since = query.get("changes-since").map(|text| text.parse::<Timestamp>().unwrap());
        let matches = |item: &Item, (key, wanted): (&String, &String)| match (key.as_str(), &item.fields[key]) {
            ("project_id" | "changes-since" | "limit", _) => true,
            ("marker", _) => text(&item.fields["id"]) > wanted.as_str(),
            (_, Value::Bool(value)) => wanted.parse() == Ok(*value),
            // Glance takes `in:"name"`.
            (_, value) => value == wanted.trim_start_matches("in:").trim_matches('"'),
        };
        let is_shown = |item: &&Item| since.map_or(item.fields["status"] != "DELETED", |since| item.updated >= since);
        let limit = query.get("limit").map_or(PAGE, |text| text.parse().unwrap());
        let all = self.kinds.entry(kind.into()).or_default().values().filter(is_shown);
        let page: Vec<&Value> =
            all.filter(|item| query.iter().all(|it| matches(item, it))).take(limit).map(|it| &it.fields).collect();
        let next =
            page.get(limit - 1).map(|last| json!({"rel": "next", "href": format!("?marker={}", text(&last["id"]))}));
        json!({kind: page, format!("{kind}_links"): Vec::from_iter(next)})
    }

    fn create(&mut self, kind: &str, mut fields: Value) -> Value {
        self.count += 1;
        let (id, [.., high, low]) = (format!("00000000-0000-4000-8000-{:012x}", self.count), self.count.to_be_bytes());
        let built = Instant::now() + self.build_time;
        let mut child = |kind, mut fields: Value, parent| {
            fields = with(fields, parent);
            self.create(kind, fields)
        };
        let more = match kind {
            "ports" => {
                let fixed = json!({"subnet_id": fields["fixed_ips"][0]["subnet_id"].as_str().unwrap_or_default(), "ip_address": format!("10.6.{high}.{low}")});
                json!({"fixed_ips": [fixed]})
            }
            "floatingips" => json!({"floating_ip_address": format!("127.79.{high}.{low}")}),
            "security_groups" => {
                let egress =
                    |family| json!({"id": format!("{id}-{family}"), "direction": "egress", "ethertype": family});
                json!({"security_group_rules": (["IPv4", "IPv6"].map(egress))})
            }
            "security_group_rules" => {
                let rule = with(fields.clone(), json!({"id": id}));
                let group = self.item("security_groups", text(&fields["security_group_id"])).unwrap();
                group.fields[kind].as_array_mut().unwrap().push(rule);
                json!({})
            }
            "servers" => {
                let port_id = text(&fields["networks"][0]["port"]);
                self.edit("ports", port_id, json!({"device_id": id, "device_owner": "compute:az1"}));
                let address = self.item("ports", port_id).unwrap().fields["fixed_ips"][0]["ip_address"].clone();
                let addresses = json!({"network": [{"addr": address, "OS-EXT-IPS:type": "fixed"}]});
                let running =
                    json!({"status": "ACTIVE", "addresses": addresses, "OS-SRV-USG:launched_at": Timestamp::now()});
                self.due.push((built, "servers", id.clone(), running));
                json!({"status": "BUILD", "user_data": null})
            }
            "loadbalancers" => {
                for listener in items(&fields["listeners"].take()) {
                    let monitor = child("healthmonitors", listener["default_pool"]["healthmonitor"].clone(), json!({}));
                    let pool = child(
                        "pools",
                        listener["default_pool"].clone(),
                        json!({"loadbalancer_id": id, "healthmonitor_id": monitor["id"]}),
                    );
                    child(
                        "listeners",
                        listener.clone(),
                        json!({"load_balancer_id": id, "default_pool_id": pool["id"]}),
                    );
                }
                self.due.push((built, "loadbalancers", id.clone(), json!({"provisioning_status": "ACTIVE"})));
                let port = &self.item("ports", text(&fields["vip_port_id"])).unwrap().fields;
                json!({"provisioning_status": "PENDING_CREATE", "provider": "amphora", "vip_network_id": port["network_id"], "vip_address": port["fixed_ips"][0]["ip_address"]})
            }
            _ => json!({}),
        };
        let fields = with(with(fields, more), json!({"id": id}));
        let item = Item { fields: fields.clone(), created: Instant::now(), updated: Timestamp::now() };
        self.kinds.entry(kind.into()).or_default().insert(id, item);
        fields
    }

    fn delete(&mut self, kind: &str, id: &str) -> u16 {
        let gone = Instant::now() + self.build_time / 2;
        match kind {
            "servers" => {
                self.edit(kind, id, json!({"OS-EXT-STS:task_state": "deleting"}));
                self.due.push((
                    gone,
                    "servers",
                    id.into(),
                    json!({"status": "DELETED", "OS-EXT-STS:task_state": null}),
                ));
            }
            "loadbalancers" if self.item(kind, id).unwrap().fields["provisioning_status"] != "ACTIVE" => return 409,
            "loadbalancers" => {
                self.edit(kind, id, json!({"provisioning_status": "PENDING_DELETE"}));
                self.due.push((gone, "loadbalancers", id.into(), Value::Null));
            }
            "networks"
                if self.kinds.get("ports").is_some_and(|all| all.values().any(|it| it.fields["network_id"] == id)) =>
            {
                return 409;
            }
            _ => self.edit(kind, id, Value::Null),
        }
        204
    }
}
