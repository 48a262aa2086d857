//! Everything in a project that can carry a mark.

use anyhow::{Result, anyhow};
use capo_api::validate::OWNER_METADATA_KEY;
use capo_backup::swift::{self, Container};
use capo_cloud::{Project, Query, Resource, Service, cinder, designate, direct, neutron, nova, octavia};
use capo_kinds::shared::backup::PREFIX;
use capo_runtime::Mark;
use serde_json::Value;

pub const CONTAINER: &str = "container";

pub struct Item {
    /// As in the record.
    pub kind: &'static str,
    pub id: String,
    pub name: String,
    pub state: String,
    pub mark: Option<Mark>,
    /// For a DNS record.
    pub zone_id: Option<String>,
}

pub async fn read(project: &Project) -> Result<Vec<Item>> {
    let id = project.id();
    let queries = [
        neutron::Network::in_project(id),
        neutron::Subnet::in_project(id),
        neutron::Router::in_project(id),
        neutron::SecurityGroup::in_project(id),
        octavia::LoadBalancer::in_project(id),
        neutron::FloatingIp::in_project(id),
        designate::ALL_RECORD_SETS.list(),
        nova::ServerGroup::in_project(id),
        nova::Server::in_project(id),
        neutron::Port::in_project(id),
        neutron::Trunk::in_project(id),
        cinder::Volume::in_project(id),
    ];
    let lists = futures::future::try_join_all(queries.iter().map(|query| list(project, query))).await?;
    Ok(lists.into_iter().flatten().collect())
}

/// Those that may hold a cluster's backups.
pub async fn containers(project: &Project) -> Result<Vec<Item>> {
    let Some(account) = direct::swift_account(project).await? else { return Ok(Vec::new()) };
    let names = swift::containers(&account, PREFIX).await.unwrap_or_else(|error| {
        eprintln!("capo-rs: containers are left out: {error}");
        Vec::new()
    });
    let mut all = Vec::new();
    for (name, _) in names {
        let mark = Container::find(&account, &name).await?.and_then(|it| Mark::parse(&it.mark));
        all.push(Item { kind: CONTAINER, id: name.clone(), name, state: String::new(), mark, zone_id: None });
    }
    Ok(all)
}

async fn list(project: &Project, query: &Query) -> Result<Vec<Item>> {
    let all = match project.list_if_offered(query).await {
        // Many clouds give some services to few users. Nothing is decided from what this leaves out.
        Err(error) if error.is_forbidden() && query.collection.service != Service::Network => {
            eprintln!("capo-rs: {} are left out, since they cannot be listed: {error}", query.collection.plural);
            Vec::new()
        }
        all => all.map_err(|error| anyhow!("cannot list {}: {error}", query.collection.plural))?,
    };
    let item = |fields: Value| {
        let first = |keys: &[&str]| keys.iter().find_map(|key| fields[key].as_str()).unwrap_or_default();
        let marked = [
            fields["metadata"][OWNER_METADATA_KEY].as_str().unwrap_or_default(),
            first(&["description"]),
            first(&["name"]),
        ];
        Item {
            kind: query.collection.singular,
            id: first(&["id"]).into(),
            name: Mark::text_of(first(&["floating_ip_address", "name"])).into(),
            state: first(&["provisioning_status", "status"]).into(),
            mark: marked.into_iter().find_map(Mark::parse),
            zone_id: fields["zone_id"].as_str().map(String::from),
        }
    };
    Ok(all.into_iter().map(item).collect())
}
