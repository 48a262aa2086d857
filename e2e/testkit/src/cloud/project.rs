//! One project's resources, and the time that their changes take.

use std::time::Duration;

use capo_cloud::model::{Model, Route};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::refusals::{self, Answer, refuse};
use crate::json::{text, with};

/// Nova's default.
const PAGE: usize = 1000;

#[derive(Clone)]
pub struct Project {
    pub model: Model,
    /// The kinds whose builds end in ERROR.
    pub failing: Vec<&'static str>,
    /// The flavors and zones, by name, for which Nova has no host.
    pub full: Vec<&'static str>,
    /// Whether Nova has lost touch with the cell that has all of the project's servers.
    pub is_cell_down: bool,
    /// Designate's `min_ttl`.
    pub least_ttl: u64,
    build_time: Duration,
    /// What will change by itself: when, which resource, and to what. Null is that it goes.
    due: Vec<(Timestamp, String, String, Value)>,
    /// Nova tells of these in a list of changes.
    deleted_servers: Vec<Value>,
}

impl Project {
    pub(super) fn new(build_time: Duration) -> Self {
        let mut model =
            Model::new(|n| format!("00000000-0000-4000-8000-{n:012x}"), |n| format!("127.79.{}.{}", n / 256, n % 256));
        for (plural, fields) in [
            ("networks", json!({"name": "public", "router:external": true})),
            ("flavors", json!({"name": "tiny", "vcpus": 1, "ram": 512, "disk": 1})),
            ("flavors", json!({"name": "small", "vcpus": 2, "ram": 4096, "disk": 20})),
            ("images", json!({"name": "tiny", "status": "active"})),
            ("providers", json!({"name": "amphora"})),
            ("extensions", json!({"alias": "standard-attr-tag"})),
            ("extensions", json!({"alias": "trunk"})),
            ("extensions", json!({"alias": "qos"})),
            ("availabilityzones", json!({"name": "az1"})),
            ("availabilityzones", json!({"name": "az2"})),
        ] {
            model.create(plural, None, with(fields, json!({"is_preset": true})));
        }
        Self {
            model,
            failing: Vec::new(),
            full: Vec::new(),
            is_cell_down: false,
            least_ttl: 0,
            build_time,
            due: Vec::new(),
            deleted_servers: Vec::new(),
        }
    }

    /// Makes the changes that are due, and says whether that was all of them.
    pub fn advance(&mut self, now: Timestamp) -> bool {
        for (_, plural, id, fields) in self.due.extract_if(.., |change| change.0 <= now).collect::<Vec<_>>() {
            if fields.is_null() {
                self.deleted_servers
                    .extend((plural == "servers").then(|| json!({"id": id, "status": "DELETED", "updated_at": now})));
                self.model.delete(&plural, &id);
            } else {
                self.model.edit(&plural, &id, with(fields, json!({"updated_at": now})));
            }
        }
        self.due.is_empty()
    }

    pub fn answer(
        &mut self,
        now: Timestamp,
        method: &str,
        route: &Route,
        query: &[(String, String)],
        body: Value,
    ) -> Answer {
        self.advance(now);
        match route.plural.as_str() {
            "" => return (200, json!({"version": {"version": "2.96"}})),
            "availability_zone" => {
                let zones = ["az1", "az2"].map(|name| json!({"zoneName": name, "zoneState": {"available": true}}));
                return (200, json!({"availabilityZoneInfo": zones}));
            }

            "recordsets" if body["ttl"].as_u64().is_some_and(|ttl| ttl < self.least_ttl) => {
                return refuse(400, &format!("TTL is below the minimum: {}", self.least_ttl));
            }
            "limits" | "quotas" => return refuse(501, "there are no quotas"),
            _ => {}
        }
        if let Err(refusal) = refusals::check(&self.model, method, route, &body) {
            return refusal;
        }
        match (method, &route.id) {
            ("GET", None) => (200, self.list(route, query)),
            ("GET", _) if route.action.is_some() => (200, json!({"extra_specs": {}})),
            ("GET", Some(id)) => (200, route.wrap(self.model.get(&route.plural, id).unwrap())),
            _ => self.write(now, method, route, body),
        }
    }

    /// Only a plain list of names has those servers, and that is asked for in a microversion that shows them.
    pub fn answer_for_down_cell(&self, method: &str, url: &reqwest::Url, route: &Route) -> Option<Answer> {
        let is_shown = url.path().ends_with("/servers") && url.query().is_none();
        let partial =
            self.model.all("servers").filter(|_| is_shown).map(|it| json!({"id": it["id"], "status": "UNKNOWN"}));
        match (&*route.plural, method, &route.id) {
            ("servers", _, Some(_)) => Some(refuse(500, "Unexpected API Error.")),
            ("servers", "GET", None) => Some((200, json!({"servers": Value::from_iter(partial)}))),
            _ => None,
        }
    }

    fn list(&self, route: &Route, query: &[(String, String)]) -> Value {
        let get = |name: &str| query.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str());
        let since = get("changes-since").map(|text| text.parse::<Timestamp>().unwrap());
        let is_recent =
            |item: &Value| since.is_none_or(|since| text(&item["updated_at"]).parse::<Timestamp>().unwrap() >= since);
        let is_later = |item: &Value| get("marker").is_none_or(|marker| text(&item["id"]) > marker);
        let mut all: Vec<Value> = self.model.list(route, query).map(|(item, _)| item).collect();
        all.extend(self.deleted_servers.iter().filter(|_| since.is_some()).cloned());
        // What a project starts with is shared with it.
        let is_in_project = |item: &Value| item["is_preset"] != true || get("project_id").or(get("owner")).is_none();
        all.retain(|item| is_recent(item) && is_later(item) && is_in_project(item));
        all.sort_by(|a, b| text(&a["id"]).cmp(text(&b["id"])));
        let limit = get("limit").map_or(PAGE, |text| text.parse().unwrap());
        all.truncate(limit);
        let next =
            all.get(limit - 1).map(|last| json!({"rel": "next", "href": format!("?marker={}", text(&last["id"]))}));
        json!({route.list_key(): all, format!("{}_links", route.plural): Vec::from_iter(next)})
    }

    /// The load balancer that a write is about, or about a part of.
    fn load_balancer(&self, route: &Route, body: &Value) -> Option<Value> {
        let stored = route.id.as_ref().and_then(|id| self.model.get(&route.plural, id));
        let fields = stored.as_ref().or(route.fields(body))?;
        let part = match route.plural.as_str() {
            "loadbalancers" => return stored,
            "listeners" | "pools" => fields.clone(),
            "healthmonitors" | "members" => {
                self.model.get("pools", route.parent.as_deref().unwrap_or(text(&fields["pool_id"])))?
            }
            _ => return None,
        };
        self.model.get("loadbalancers", text(&part["loadbalancer_id"]))
    }

    /// Shows `during` for a while, and then `after`.
    fn begin(&mut self, now: Timestamp, (plural, id): (&str, &str), during: Value, after: Value, time: Duration) {
        self.due.retain(|change| change.2 != id);
        self.due.push((now + time, plural.into(), id.into(), after));
        self.model.edit(plural, id, during);
        self.model.edit(plural, id, json!({"updated_at": now}));
    }

    fn write(&mut self, now: Timestamp, method: &str, route: &Route, body: Value) -> Answer {
        let (plural, short) = (route.plural.as_str(), self.build_time / 4);
        let load_balancer = self.load_balancer(route, &body);
        let state = load_balancer.as_ref().map_or("ACTIVE", |it| text(&it["provisioning_status"]));
        let is_failover = route.action.as_deref() == Some("failover");
        if state != "ACTIVE" && ((state, plural) != ("ERROR", "loadbalancers") || !(is_failover || method == "DELETE"))
        {
            return refuse(409, "Load Balancer is immutable and cannot be updated.");
        }
        let going = match plural {
            "servers" => Some(json!({"OS-EXT-STS:task_state": "deleting"})),
            "loadbalancers" => Some(json!({"provisioning_status": "PENDING_DELETE"})),
            "volumes" | "snapshots" => Some(json!({"status": "deleting"})),
            "recordsets" => Some(json!({"status": "PENDING", "action": "DELETE"})),
            _ => None,
        };
        if let (Some(id), Some(going), "DELETE") = (&route.id, going, method) {
            self.begin(now, (plural, id), going, Value::Null, short);
            return (202, Value::Null);
        }
        for (call, status) in [("shelve", "SHELVED_OFFLOADED"), ("unshelve", "ACTIVE")] {
            if let Some(id) = route.id.as_ref().filter(|_| body.get(call).is_some()) {
                let after = json!({"status": status, "OS-EXT-STS:task_state": null});
                self.begin(now, (plural, id), json!({"OS-EXT-STS:task_state": call}), after, self.build_time);
                return (202, Value::Null);
            }
        }
        let flavor = self.model.get("flavors", text(&body["server"]["flavorRef"])).unwrap_or_default();
        let is_full =
            [&flavor["name"], &body["server"]["availability_zone"]].iter().any(|it| self.full.contains(&text(it)));
        let reply = self.model.write(method, route, body);
        let made = route.fields(&reply).cloned().unwrap_or_default();
        let id = route.id.as_deref().unwrap_or(text(&made["id"]));
        let built = if self.failing.contains(&plural) || is_full { "ERROR" } else { "ACTIVE" };
        if plural == "pools" {
            self.model.edit(plural, id, json!({"provisioning_status": built}));
        }
        if let Some(it) = load_balancer {
            let [during, after] = ["PENDING_UPDATE", if is_failover { built } else { "ACTIVE" }]
                .map(|state| json!({"provisioning_status": state}));
            self.begin(now, ("loadbalancers", text(&it["id"])), during, after, short);
            return (200, reply);
        }
        let (during, after, time) = match (plural, &route.id) {
            ("servers", None) => {
                let launched = (built == "ACTIVE").then_some(now);
                let fault = is_full.then(|| json!({"message": "No valid host was found. "}));
                let running = json!({"status": built, "addresses": made["addresses"], "OS-SRV-USG:launched_at": launched, "fault": fault});
                (json!({"status": "BUILD", "addresses": {}}), running, self.build_time)
            }
            ("servers", _) => (json!({}), json!({}), Duration::ZERO),
            ("loadbalancers", _) => (
                json!({"provisioning_status": "PENDING_CREATE", "provider": "amphora"}),
                json!({"provisioning_status": built}),
                self.build_time,
            ),
            ("volumes" | "snapshots", None) => (json!({"status": "creating"}), json!({"status": "available"}), short),
            ("recordsets", _) => (json!({"status": "PENDING"}), json!({"status": built}), short),
            _ => return (200, reply),
        };
        self.begin(now, (plural, id), during, after, time);
        (202, if made.is_null() { reply } else { route.wrap(self.model.get(plural, id).unwrap()) })
    }
}
