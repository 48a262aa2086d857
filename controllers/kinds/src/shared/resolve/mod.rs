//! Turns a spec's references into resources. A failure names the field, and the candidates if there are several.

mod orc;

use std::time::Duration;

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::load_balancer::LoadBalancerSpec;
use capo_api::non_empty;
use capo_api::reference::{
    FlavorReference, ImageReference, NameFilter, NeutronFilter, QosPolicyFilter, Reference, SubnetFilter, Tag,
};
use capo_cloud::glance::{self, IMAGES, Image};
use capo_cloud::neutron::{Common, QOS_POLICIES, SECURITY_GROUPS, SUBNETS, SecurityGroup, Subnet};
use capo_cloud::nova::{FLAVORS, Flavor, KEY_PAIRS, KeyPair, SERVER_GROUPS, ServerGroup};
use capo_cloud::{Cause, Collection, Instant, Query, Resource, octavia};
use capo_resources::Scope;
use capo_runtime::{NotReady, Step};
use serde::de::DeserializeOwned;

/// How old an answer may be when a server is about to be made from it.
const RECENT: Duration = Duration::from_secs(60);

pub trait Filter {
    fn narrow(&self, query: Query) -> Query;
}

impl Filter for NeutronFilter {
    fn narrow(&self, query: Query) -> Query {
        let list =
            |tags: &[Tag]| (!tags.is_empty()).then(|| tags.iter().map(|tag| &*tag.0).collect::<Vec<_>>().join(","));
        query
            .filter_if("name", non_empty(&self.name))
            .filter_if("description", non_empty(&self.description))
            .filter_if("project_id", non_empty(&self.project_id))
            .filter_if("tags", list(&self.tags))
            .filter_if("tags-any", list(&self.tags_any))
            .filter_if("not-tags", list(&self.not_tags))
            .filter_if("not-tags-any", list(&self.not_tags_any))
    }
}

impl Filter for SubnetFilter {
    fn narrow(&self, query: Query) -> Query {
        (self.common.narrow(query))
            .filter_if("cidr", non_empty(&self.cidr))
            .filter_if("gateway_ip", non_empty(&self.gateway_ip))
            .filter_if("ip_version", self.ip_version.filter(|version| *version != 0))
            .filter_if("ipv6_address_mode", non_empty(&self.ipv6_address_mode))
            .filter_if("ipv6_ra_mode", non_empty(&self.ipv6_ra_mode))
    }
}

impl Filter for QosPolicyFilter {
    fn narrow(&self, query: Query) -> Query {
        self.common.narrow(query).filter_if("shared", self.shared).filter_if("is_default", self.is_default)
    }
}

/// A filter of empty strings would match everything, so it is refused.
pub fn query(collection: Collection, field: &str, reference: &Reference<impl Filter>) -> Step<Query> {
    let query = collection.list().filter_if("id", non_empty(&reference.id));
    narrowed(field, reference.filter.iter().fold(query, |query, filter| filter.narrow(query)))
}

fn narrowed(field: &str, query: Query) -> Step<Query> {
    if query.filters().is_empty() { Err(empty(field)) } else { Ok(query) }
}

fn empty(field: &str) -> NotReady {
    NotReady::needs_user(Reason::InvalidSpec, Finding::error(field, "the id or filter is empty"))
}

fn describe(query: &Query) -> String {
    query.filters().iter().map(|(key, value)| format!("{key}={value:?}")).collect::<Vec<_>>().join(", ")
}

fn not_found(field: &str, noun: &str, criteria: &str) -> NotReady {
    NotReady::needs_user(
        Reason::ReferenceNotFound,
        Finding::error(field, format!("no {} matches {criteria}", noun.replace('_', " "))),
    )
}

fn only<T>(field: &str, noun: &str, criteria: &str, mut found: Vec<T>, id: impl Fn(&T) -> &str) -> Step<T> {
    if found.len() > 1 {
        let (count, ids) = (found.len(), found.iter().take(5).map(id).collect::<Vec<_>>().join(", "));
        let nouns = noun.strip_suffix('y').map_or(format!("{noun}s"), |stem| format!("{stem}ies"));
        let message =
            Finding::error(field, format!("{count} {nouns} match {criteria} ({ids}); narrow the filter or give an id"));
        return Err(NotReady::needs_user(Reason::ReferenceAmbiguous, message));
    }
    found.pop().ok_or_else(|| not_found(field, noun, criteria))
}

/// The one Neutron resource that `query` matches.
pub async fn one<T: Resource>(scope: &Scope<'_>, field: &str, query: &Query) -> Step<T> {
    let found = scope.lookup(query, |found| found.len() == 1).await?;
    only(field, T::COLLECTION.singular, &describe(query), found, T::id)
}

pub async fn by_reference<T: Resource>(
    scope: &Scope<'_>,
    field: &str,
    collection: Collection,
    reference: &Reference<NeutronFilter>,
) -> Step<T> {
    one(scope, field, &query(collection, field, reference)?).await
}

/// The one subnet that `reference` matches, on the given network if there is one.
pub async fn subnet(
    scope: &Scope<'_>,
    field: &str,
    reference: &Reference<SubnetFilter>,
    network_id: Option<&String>,
) -> Step<Subnet> {
    one(scope, field, &query(SUBNETS, field, reference)?.filter_if("network_id", network_id)).await
}

/// As [`one`], but none is fine.
pub async fn at_most_one<T: Resource>(scope: &Scope<'_>, field: &str, query: &Query) -> Step<Option<T>> {
    let found = scope.lookup(query, |found| found.len() == 1).await?;
    (!found.is_empty()).then(|| only(field, T::COLLECTION.singular, &describe(query), found, T::id)).transpose()
}

/// Everything that `query` matches, which must be something.
pub async fn some<T: Resource>(scope: &Scope<'_>, field: &str, query: &Query) -> Step<Vec<T>> {
    let found: Vec<T> = scope.lookup(query, |found| !found.is_empty()).await?;
    if found.is_empty() { Err(not_found(field, T::COLLECTION.singular, &describe(query))) } else { Ok(found) }
}

/// A filter keeps to our own project unless it names another.
pub async fn security_groups(
    scope: &Scope<'_>,
    field: &str,
    references: &[Reference<NeutronFilter>],
) -> Step<Vec<String>> {
    let mut ids = Vec::new();
    for (index, reference) in references.iter().enumerate() {
        let field = format!("{field}[{index}]");
        let unconfined = reference.filter.as_ref().is_some_and(|filter| non_empty(&filter.project_id).is_none());
        let query =
            query(SECURITY_GROUPS, &field, reference)?.filter_if("project_id", unconfined.then(|| scope.project.id()));
        ids.extend(some::<SecurityGroup>(scope, &field, &query).await?.into_iter().map(|group| group.common.id));
    }
    Ok(ids)
}

/// Done if Neutron has the extension that `field` needs.
pub async fn extension(scope: &Scope<'_>, field: &str, alias: &str, what: &str) -> Step {
    let problem = || Finding::error(field, format!("this cloud's Neutron has no {what}"));
    if scope.has_extension(alias).await? { Ok(()) } else { Err(NotReady::needs_user(Reason::InvalidSpec, problem())) }
}

/// The id of the QoS policy of the port at `path`.
pub async fn qos_policy(
    scope: &Scope<'_>,
    path: &str,
    reference: Option<&Reference<QosPolicyFilter>>,
) -> Step<Option<String>> {
    let (Some(reference), field) = (reference, &format!("{path}.qosPolicy")) else { return Ok(None) };
    extension(scope, field, "qos", "QoS policies").await?;
    let query = query(QOS_POLICIES, field, reference)?;
    let found: Vec<Common> = scope.lookup(&query, |found| found.len() == 1).await?;
    Ok(Some(only(field, QOS_POLICIES.singular, &describe(&query), found, |it| &it.id)?.id))
}

/// Done unless Octavia says that it has no such zone.
pub async fn load_balancer_zone(scope: &Scope<'_>, field: &str, name: &str) -> Step {
    let names = |all: &[octavia::Zone]| {
        Vec::from_iter(all.iter().filter(|it| it.enabled != Some(false)).map(|it| it.name.clone()))
    };
    let known = match scope.lookup(&octavia::ZONES.list(), |all| names(all).iter().any(|it| it == name)).await {
        Err(why) if why.is_forbidden => return Ok(()),
        all => names(&all?),
    };
    let problem = || Finding::error(field, format!("Octavia has no zone {name:?}; it has {known:?}"));
    if known.iter().any(|it| it == name) {
        Ok(())
    } else {
        Err(NotReady::needs_user(Reason::ReferenceNotFound, problem()))
    }
}

/// Checks one of `availabilityZoneSubnets`, and returns the subnet that it names.
pub async fn zone_subnet(
    scope: &Scope<'_>,
    spec: &LoadBalancerSpec,
    index: usize,
    network_id: Option<&String>,
) -> Step<Option<Subnet>> {
    let path = format!("{}.availabilityZoneSubnets[{index}]", capo_api::load_balancer::FIELD);
    let zone = &spec.availability_zone_subnets[index];
    load_balancer_zone(scope, &format!("{path}.availabilityZone"), &zone.availability_zone).await?;
    let Some(reference) = &zone.subnet else { return Ok(None) };
    subnet(scope, &format!("{path}.subnet"), reference, network_id).await.map(Some)
}

/// The items of a recent list that `keep` accepts.
async fn recent<T: DeserializeOwned>(scope: &Scope<'_>, query: &Query, keep: impl Fn(&T) -> bool) -> Step<Vec<T>> {
    let since = Instant::now().checked_sub(RECENT).unwrap_or_else(Instant::now).max(scope.reconcile.lookups_since());
    let found = scope.lookup_since(since, query, |found| found.iter().filter(|item| keep(item)).count() == 1).await?;
    Ok(found.into_iter().filter(keep).collect())
}

/// For lists that have no filters of their own. `names` gives an item's id and name.
async fn listed<T: DeserializeOwned>(
    scope: &Scope<'_>,
    (field, collection): (&str, Collection),
    (id, filter): (&Option<String>, &Option<NameFilter>),
    names: fn(&T) -> (&str, &str),
) -> Step<T> {
    let name = filter.as_ref().and_then(|filter| non_empty(&filter.name));
    let (key, wanted) =
        non_empty(id).map(|id| ("id", id)).or(name.map(|name| ("name", name))).ok_or_else(|| empty(field))?;
    let found =
        recent(scope, &collection.list(), |item| wanted == if key == "id" { names(item).0 } else { names(item).1 })
            .await?;
    only(field, collection.singular, &format!("{key}={wanted:?}"), found, |item| names(item).0)
}

pub async fn flavor(scope: &Scope<'_>, field: &str, reference: &FlavorReference) -> Step<Flavor> {
    listed(scope, (field, FLAVORS), (&reference.id, &reference.filter), |it: &Flavor| (&it.id, &it.name)).await
}

pub async fn server_group(
    scope: &Scope<'_>,
    field: &str,
    reference: Option<&Reference<NameFilter>>,
) -> Step<Option<ServerGroup>> {
    let Some(Reference { id, filter }) = reference else { return Ok(None) };
    Ok(Some(listed(scope, (field, SERVER_GROUPS), (id, filter), |it: &ServerGroup| (&it.id, &it.name)).await?))
}

pub async fn load_balancer_flavor(scope: &Scope<'_>, field: &str, name: Option<&str>) -> Step<Option<String>> {
    let Some(name) = name else { return Ok(None) };
    let filter = Some(NameFilter { name: Some(name.into()) });
    Ok(Some(listed(scope, (field, octavia::FLAVORS), (&None, &filter), |it: &Common| (&it.id, &it.name)).await?.id))
}

pub async fn image(scope: &Scope<'_>, field: &str, reference: &ImageReference) -> Step<Image> {
    let id = match &reference.image_ref {
        Some(object) => Some(orc::image_id(scope.reconcile, &format!("{field}.imageRef"), &object.name).await?),
        None => reference.id.clone(),
    };
    let filter = reference.filter.clone().unwrap_or_default();
    let query =
        IMAGES.list().filter_if("id", non_empty(&id)).filter_if("name", non_empty(&filter.name).map(glance::literal));
    let query = narrowed(field, filter.tags.iter().fold(query, |query, tag| query.filter("tag", tag)))?;
    let is_active = |image: &Image| image.status == "active";
    let mut found = recent(scope, &query, is_active).await?;
    // Community and hidden images can be booted, but are in no list.
    if let (Some(id), true) = (non_empty(&id), found.is_empty()) {
        match scope.project.client.send(&IMAGES.get(id)).await {
            Ok(reply) => found.extend(serde_json::from_value(reply.body).ok().filter(is_active)),
            Err(error) if error.cause == Cause::NotFound => {}
            Err(error) => return Err(NotReady::cloud(format_args!("read image {id}"), &error)),
        }
    }
    only(field, "active image", &describe(&query), found, |image| &image.id)
}

pub async fn key_pair(scope: &Scope<'_>, field: &str, name: Option<&str>) -> Step {
    let Some(name) = name else { return Ok(()) };
    let found = recent(scope, &KEY_PAIRS.list(), |entry: &KeyPair| entry.name == name).await?;
    only(field, "key pair", &format!("name={name:?}"), found, |entry| &entry.name).map(drop)
}
