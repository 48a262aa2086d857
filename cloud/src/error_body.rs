//! The forms that OpenStack's errors take. Nothing else is read, so a Secret cannot be used to read another server's pages.

use serde_json::Value;

use crate::catalog::Service;

/// The keys around Nova's and Cinder's errors.
const FAULTS: [&str; 12] = [
    "badRequest",
    "unauthorized",
    "forbidden",
    "itemNotFound",
    "badMethod",
    "conflict",
    "conflictingRequest",
    "overLimit",
    "badMediaType",
    "notImplemented",
    "serviceUnavailable",
    "computeFault",
];

fn keystone(body: &Value) -> Option<&str> {
    body["error"].get("title").and(body["error"]["message"].as_str())
}

/// Glance's, and any service's for a path that it does not have.
fn webob(body: &Value) -> Option<&str> {
    body["title"].as_str().and(body["code"].as_str()).and(body["message"].as_str())
}

/// Octavia's, for a mistake in the query.
fn pecan(body: &Value) -> Option<&str> {
    body["title"].as_str().and(body["code"].as_u64()).and(body["description"].as_str())
}

fn designate(body: &Value) -> Option<&str> {
    let kind = body["code"].as_u64().and(body["type"].as_str())?;
    Some(body["message"].as_str().unwrap_or(kind))
}

/// `None` if the body is no error of OpenStack's.
pub fn message(body: &Value) -> Option<&str> {
    let neutron = body["NeutronError"]["message"].as_str().or(body["NeutronError"].as_str());
    let nova = FAULTS.iter().find_map(|key| body[key]["message"].as_str());
    neutron
        .or(nova)
        .or(body["faultstring"].as_str())
        .or(keystone(body))
        .or(webob(body))
        .or(pecan(body))
        .or(designate(body))
}

/// Whether a 404 is this service's word on a resource.
pub fn says_gone(service: Service, body: &Value) -> bool {
    let neutron = body["NeutronError"]["type"].as_str().is_some_and(|kind| kind != "HTTPNotFound");
    match service {
        Service::Identity => keystone(body).is_some(),
        Service::Compute | Service::BlockStorage => body["itemNotFound"].is_object(),
        Service::Network => neutron,
        Service::LoadBalancer => body["faultstring"].is_string() || neutron,
        Service::Image => webob(body).is_some(),
        // Its errors are no JSON, and only `direct` calls it.
        Service::ObjectStore => false,
        Service::Dns => designate(body).is_some(),
    }
}
