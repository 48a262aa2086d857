//! A cloud in which writes only seem to happen. Reads go to the real one, and show what the writes would have left.

mod effects;

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};

use crate::catalog::Service;
use crate::client::{Client, Reply};
use crate::error::{Cause, Error, Result};
use crate::request::Request;

/// Starts the id of a resource that does not exist yet.
const PLANNED_ID: &str = "planned-";
/// Starts an address that the cloud has yet to choose. The range is reserved for documentation.
const PLANNED_ADDRESS: &str = "198.51.100.";

/// Whether the text holds an id or an address that a rehearsal made up.
pub fn is_planned(text: &str) -> bool {
    text.strip_prefix(PLANNED_ID)
        .or(text.strip_prefix(PLANNED_ADDRESS))
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

#[derive(Debug, Default)]
pub struct Rehearsal {
    /// Hides what the project has, so that everything is planned from nothing.
    blank: bool,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// Each with its kind in the plural, in order.
    created: Vec<(String, Value)>,
    /// The fields that were set on real resources, by id.
    edited: BTreeMap<String, Value>,
    deleted: BTreeSet<String>,
    count: usize,
}

impl State {
    fn shown(&self, mut item: Value) -> Option<Value> {
        let id = item["id"].as_str().or(item["keypair"]["name"].as_str()).unwrap_or_default().to_owned();
        effects::merge(&mut item, self.edited.get(&id));
        // A change that is under way would hide those that are still to come.
        if let Some(status) = item.get_mut("provisioning_status").filter(|status| **status == "PENDING_UPDATE") {
            *status = "ACTIVE".into();
        }
        if let Some(rules) = item.get_mut("security_group_rules").and_then(Value::as_array_mut) {
            rules.retain(|rule| !self.deleted.contains(rule["id"].as_str().unwrap_or_default()));
            rules.extend(
                self.all("security_group_rules").filter(|rule| rule["security_group_id"] == id.as_str()).cloned(),
            );
        }
        let detached = item["fixed_ips"][0]["subnet_id"]
            .as_str()
            .is_some_and(|subnet| self.deleted.contains(&format!("{}/{subnet}", item["device_id"])));
        (!self.deleted.contains(&id) && !detached).then_some(item)
    }

    fn all(&self, plural: &str) -> impl Iterator<Item = &Value> {
        self.created.iter().filter(move |(kind, _)| kind == plural).map(|(_, item)| item)
    }
}

fn reply(body: Value) -> Reply {
    Reply { body, request_id: None, date: None, size: 0, before: None }
}

/// The key around a list of what the path leads to.
fn plural(request: &Request, skip: usize) -> String {
    let segment = request.path.iter().rev().filter(|segment| *segment != "detail").nth(skip).map_or("", String::as_str);
    segment.trim_start_matches("os-").replace('-', "_")
}

impl Rehearsal {
    pub fn new(blank: bool) -> Self {
        Self { blank, state: Mutex::default() }
    }

    /// What would have been created, each with its kind in the plural.
    pub fn created(&self) -> Vec<(String, Value)> {
        let state = self.state.lock();
        state.created.iter().filter_map(|(kind, item)| Some((kind.clone(), state.shown(item.clone())?))).collect()
    }

    pub(crate) async fn send(&self, client: &Client, request: &Request) -> Result<Reply> {
        match (&request.method, request.label.1) {
            (&Method::GET, "list") => self.list(client, request).await,
            (&Method::GET, _) => self.get(client, request).await,
            _ => self.write(client, request).await,
        }
    }

    async fn list(&self, client: &Client, request: &Request) -> Result<Reply> {
        let (plural, filters) = (plural(request, 0), &request.query);
        let is_new = request.path.iter().chain(filters.iter().map(|(_, value)| value)).any(|text| is_planned(text));
        let is_table = filters.iter().all(|(key, _)| key == "project_id" || key == "changes-since")
            && (!filters.is_empty() || plural == "servers");
        let mut found = if is_new || (self.blank && is_table) {
            reply(json!({&plural: []}))
        } else {
            client.send_now(request).await?
        };
        let state = self.state.lock();
        let matches = |item: &&Value| {
            let ignored = |key: &str| ["project_id", "domain_id", "changes-since"].contains(&key);
            filters
                .iter()
                .all(|(key, value)| ignored(key) || item[key.replace("load_balancer", "loadbalancer")] == **value)
                && item.get("below").is_none_or(|path| *path == json!(request.path))
        };
        if let Some(items) = found.body.get_mut(&plural).and_then(Value::as_array_mut) {
            let all = std::mem::take(items).into_iter().chain(state.all(&plural).filter(matches).cloned());
            items.extend(all.filter_map(|item| state.shown(item)));
        }
        Ok(found)
    }

    async fn get(&self, client: &Client, request: &Request) -> Result<Reply> {
        let (singular, id) = (request.label.0, request.path.last().map_or("", String::as_str));
        let planned = self.state.lock().created.iter().find(|(_, item)| item["id"] == id).map(|(_, item)| item.clone());
        let mut found = match planned {
            Some(item) => reply(json!({singular: item})),
            None => client.send_now(request).await?,
        };
        if let Some(item) = found.body.get_mut(singular) {
            *item = self
                .state
                .lock()
                .shown(item.take())
                .ok_or_else(|| Error::new(Cause::NotFound, "it would be deleted"))?;
        }
        Ok(found)
    }

    async fn write(&self, client: &Client, request: &Request) -> Result<Reply> {
        let (singular, body) = (request.label.0, request.body.clone().unwrap_or_default());
        // Designate's bodies have no key around them.
        let fields = if request.service == Service::Dns { body.clone() } else { body[singular].clone() };
        let last = request.path.last().map_or("", String::as_str);
        match (request.label.1, singular) {
            (verb, "router_interface") => {
                effects::interface(&mut self.state.lock(), verb, &request.path[1], &body["subnet_id"])
            }
            ("create", "role_grant") => effects::grant(&mut self.state.lock(), &request.path),
            ("create", "security_group_rule") => {
                let mut state = self.state.lock();
                body["security_group_rules"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .for_each(|rule| _ = effects::create(&mut state, "security_group_rules", rule.clone()));
            }
            ("create", _) => {
                let mut state = self.state.lock();
                let created = effects::create(&mut state, &plural(request, 0), fields);
                let mut created = state.shown(created).unwrap_or_default();
                // As in the real cloud, a balancer takes no change in the pass that creates it.
                created.get_mut("provisioning_status").into_iter().for_each(|status| *status = "PENDING_CREATE".into());
                return Ok(reply(json!({singular: created})));
            }
            ("delete", _) => _ = self.state.lock().deleted.insert(last.into()),
            _ => {
                let (path, fields) = if ["tags", "metadata"].contains(&last) {
                    (&request.path[..request.path.len() - 1], body)
                } else {
                    (&request.path[..], fields)
                };
                let get = Request {
                    method: Method::GET,
                    path: path.to_vec(),
                    body: None,
                    label: (singular, "get"),
                    ..request.clone()
                };
                let before = self.get(client, &get).await?.body;
                let before = before.get(singular).cloned().unwrap_or(before);
                effects::edit(&mut self.state.lock(), path.last().map_or("", String::as_str), fields);
                return Ok(Reply { before: Some(before), ..reply(Value::Null) });
            }
        }
        Ok(reply(Value::Null))
    }
}
