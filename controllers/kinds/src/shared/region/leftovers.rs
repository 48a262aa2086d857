//! What is still in a project.

use capo_api::condition::Reason;
use capo_cloud::{Query, cinder, designate, glance, neutron, nova, octavia};
use capo_resources::Scope;
use capo_runtime::{NotReady, Step, each};
use serde_json::Value;

pub async fn require_none(scope: &Scope<'_>) -> Step {
    let id = scope.project.id();
    let unfiltered =
        [nova::SERVERS, nova::SERVER_GROUPS, nova::KEY_PAIRS, cinder::VOLUMES, cinder::SNAPSHOTS, designate::ZONES];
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
    let left = each(queries.iter().map(|query| list(scope, query))).await?.concat();
    if left.is_empty() {
        return Ok(());
    }
    let (count, some) = (left.len(), left[..left.len().min(10)].join(", "));
    Err(NotReady::needs_user(
        Reason::DeletionBlocked,
        format!("project {id} is deleted once it is empty; it holds {count}: {some}"),
    ))
}

async fn list(scope: &Scope<'_>, query: &Query) -> Step<Vec<String>> {
    let collection = query.collection;
    let items = scope.project.client.list_if_offered(query).await;
    let items = items.map_err(|error| NotReady::cloud(format_args!("list {}", collection.plural), &error))?;
    // Neutron makes this group unasked, and lets only an administrator delete it.
    let counts = |item: &&Value| collection != neutron::SECURITY_GROUPS || item["name"] != "default";
    let describe = |item: &Value| {
        let item = item.get(collection.singular).unwrap_or(item);
        let words = [&item["id"], &item["name"], &item["floating_ip_address"]].map(Value::as_str);
        let words: Vec<&str> = words.into_iter().flatten().filter(|word| !word.is_empty()).collect();
        format!("{} {}", collection.singular, words.join(" "))
    };
    Ok(items.iter().filter(counts).map(describe).collect())
}
