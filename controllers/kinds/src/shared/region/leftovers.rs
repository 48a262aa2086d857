//! What is still in a project.

use std::collections::BTreeSet;

use capo_api::condition::Reason;
use capo_cloud::{Query, cinder, designate, glance, neutron, nova, octavia};
use capo_resources::Scope;
use capo_runtime::{NotReady, Step, each};
use serde_json::Value;

/// `kept` are the ids of those that may stay.
pub async fn require_none(scope: &Scope<'_>, kept: &BTreeSet<String>) -> Step {
    let id = scope.project.id();
    let unfiltered = [
        nova::SERVERS,
        nova::SERVER_GROUPS,
        nova::KEY_PAIRS,
        cinder::VOLUMES,
        cinder::SNAPSHOTS,
        cinder::BACKUPS,
        designate::ZONES,
    ];
    let filtered = [
        neutron::NETWORKS,
        neutron::SUBNETS,
        neutron::ROUTERS,
        neutron::PORTS,
        neutron::FLOATING_IPS,
        neutron::SECURITY_GROUPS,
        octavia::LOAD_BALANCERS,
    ];
    let mut queries = unfiltered.map(|collection| collection.list()).to_vec();
    queries.extend(filtered.map(|collection| collection.list().filter("project_id", id)));
    queries.push(glance::IMAGES.list().filter("owner", id));
    let left = each(queries.iter().map(|query| list(scope, query, kept))).await?.concat();
    if left.is_empty() {
        let listed = scope.project.relist::<nova::Server>().await;
        listed.map_err(|error| NotReady::cloud("list servers", &error))?;
        return if scope.select(|_: &nova::Server| true).await?.is_empty() {
            Ok(())
        } else {
            Err(NotReady::outdated())
        };
    }
    let (count, some) = (left.len(), left[..left.len().min(10)].join(", "));
    Err(NotReady::needs_user(
        Reason::DeletionBlocked,
        format!("project {id} is deleted once it is empty; it holds {count}: {some}"),
    ))
}

async fn list(scope: &Scope<'_>, query: &Query, kept: &BTreeSet<String>) -> Step<Vec<String>> {
    let collection = query.collection;
    let items = scope.project.list_if_offered(query).await;
    let items = items.map_err(|error| {
        let why = NotReady::cloud(format_args!("list {}", collection.plural), &error);
        let advice = if why.is_forbidden { "; add a role that may to the region's spec.roles" } else { "" };
        let message = format!("project {} is deleted once it is known to be empty: {why}{advice}", scope.project.id());
        why.with_message(message)
    })?;
    // Neutron makes this group unasked, and lets only an administrator delete it.
    let counts = |item: &&Value| collection != neutron::SECURITY_GROUPS || item["name"] != "default";
    let describe = |item: &Value| {
        let item = item.get(collection.singular).unwrap_or(item);
        let words = [&item["id"], &item["name"], &item["floating_ip_address"]].map(Value::as_str);
        let words: Vec<&str> = words.into_iter().flatten().filter(|word| !word.is_empty()).collect();
        format!("{} {}", collection.singular, words.join(" "))
    };
    let is_kept = |item: &&Value| item["id"].as_str().is_some_and(|id| kept.contains(id));
    Ok(items.iter().filter(counts).filter(|item| !is_kept(item)).map(describe).collect())
}
