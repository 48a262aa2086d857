//! A cloud in which writes only seem to happen. Reads go to the real one, and show what the writes would have left.

use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};

use crate::error::{Cause, Error, Result};
use crate::model::{Model, Route};
use crate::reply::Reply;
use crate::request::Request;

/// Starts the id of a resource that does not exist yet.
const PLANNED_ID: &str = "planned-";
/// Starts an address that the cloud has yet to choose. The range is reserved for documentation.
const PLANNED_ADDRESS: &str = "198.51.100.";

/// Whether the text holds an id or an address that a dry run made up.
pub fn is_planned(text: &str) -> bool {
    text.strip_prefix(PLANNED_ID)
        .or(text.strip_prefix(PLANNED_ADDRESS))
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

#[derive(Debug)]
pub struct DryRun {
    /// Hides what the project has, so that everything is planned from nothing.
    blank: bool,
    /// It holds what was read from the cloud, and what was written.
    model: Mutex<Model>,
}

impl DryRun {
    pub fn new(blank: bool) -> Self {
        let model = Model::new(|n| format!("{PLANNED_ID}{n}"), |n| format!("{PLANNED_ADDRESS}{}", n % 256));
        Self { blank, model: Mutex::new(model) }
    }

    /// What would have been created, in order, each with its kind in the plural.
    pub fn created(&self) -> Vec<(String, Value)> {
        self.model.lock().created()
    }

    /// The read of the real cloud that [`Self::answer`] needs for `request`, if any.
    pub(crate) fn read_for(&self, request: &Request) -> Option<Request> {
        let (route, filters) = (Route::parse(&request.path), &request.query);
        let is_new = request.path.iter().chain(filters.iter().map(|(_, value)| value)).any(|text| is_planned(text));
        let is_whole_project = filters.iter().all(|(key, _)| key == "project_id" || key == "changes-since")
            && (!filters.is_empty() || route.plural == "servers");
        match request.label.1 {
            _ if is_new => None,
            "list" if self.blank && is_whole_project => None,
            "list" | "get" => Some(request.clone()),
            // To show what it would change.
            "update" => {
                let path = request.path[..request.path.len() - usize::from(route.action.is_some())].to_vec();
                let label = (request.label.0, "get");
                Some(Request { method: Method::GET, path, body: None, label, ..request.clone() })
            }
            _ => None,
        }
    }

    pub(crate) fn answer(&self, request: &Request, read: Option<Reply>) -> Result<Reply> {
        let (route, mut model, mut reply) = (Route::parse(&request.path), self.model.lock(), read.unwrap_or_default());
        if request.label.1 == "list" {
            let planned = model.list(&route, &request.query).filter(|(_, is_new)| *is_new).map(|(item, _)| item);
            let planned: Vec<Value> = planned.collect();
            if reply.body.is_null() {
                reply.body = json!({route.list_key(): []});
            }
            if let Some(items) = reply.body.get_mut(route.list_key()).and_then(Value::as_array_mut) {
                let real = std::mem::take(items).into_iter().filter_map(|item| model.import(&route, settled(item)));
                items.extend(real.chain(planned));
            }
            return Ok(reply);
        }
        route.fields(&reply.body).and_then(|item| model.import(&route, settled(item.clone())));
        let before = route.id.as_ref().and_then(|id| model.get(&route.plural, id));
        if request.method != Method::GET {
            let mut body = model.write(request.method.as_str(), &route, request.body.clone().unwrap_or_default());
            // As in the real cloud, a load balancer takes no change in the reconcile that creates it.
            if let Some(status) = body.pointer_mut("/loadbalancer/provisioning_status") {
                *status = "PENDING_CREATE".into();
            }
            return Ok(Reply { body, before: before.filter(|_| request.label.1 == "update"), ..Reply::default() });
        }
        match before.filter(|_| route.action.is_none()) {
            Some(item) => Ok(Reply { body: route.wrap(item), ..reply }),
            None if reply.body.is_null() || route.id.is_some_and(|id| model.is_deleted(&id)) => {
                Err(Error::new(Cause::NotFound, "it would be deleted"))
            }
            None => Ok(reply),
        }
    }
}

/// A change that is under way would hide those that are still to come.
fn settled(mut item: Value) -> Value {
    if let Some(status) = item.get_mut("provisioning_status").filter(|status| **status == "PENDING_UPDATE") {
        *status = "ACTIVE".into();
    }
    item
}
