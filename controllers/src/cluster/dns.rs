//! The endpoint's record in Designate. A name has one set of each type, so a lost answer cannot lead to a second.

use std::net::IpAddr;
use std::time::Duration;

use capo_api::annotation::ADOPT;
use capo_api::cluster::ClusterSpec;
use capo_api::condition::Reason;
use capo_api::endpoint::Dns;
use capo_api::given;
use capo_api::lifecycle::Type;
use capo_api::validate::prefix;
use capo_cloud::designate::{ALL_RECORD_SETS, DESCRIPTION_LIMIT, RECORD_SETS, RecordSet, ZONES, Zone};
use capo_cloud::{Method, Query};
use serde_json::{Value, json};

use super::Build;
use crate::reconcile::{Claim, Entry, Halt, Step};
use crate::resources::{Action, Scope, Verb};

const FIELD: &str = "spec.apiServer.dns";
const KIND: &str = "RecordSet";
/// Reserved for documentation, so it leads nowhere.
const PLACEHOLDER: &str = "203.0.113.123";
const PLACEHOLDER_TTL: i32 = 10;
const DEFAULT_TTL: i32 = 60;
const LOOK_AGAIN: Duration = Duration::from_secs(3);

fn query(dns: &Dns) -> Query {
    ALL_RECORD_SETS.list().filter("name", format!("{}.", dns.name))
}

fn kind_for(address: &str) -> &'static str {
    if address.contains(':') { "AAAA" } else { "A" }
}

fn action(verb: Verb, dns: &Dns, set: &RecordSet, fields: Option<Value>) -> Action {
    let (method, label) = if verb == Verb::Delete { (Method::DELETE, "delete") } else { (Method::PUT, "update") };
    let request = RECORD_SETS.call(method, &[&set.zone_id, RECORD_SETS.plural, &set.id], label);
    Action::new(verb, KIND, &dns.name, fields.into_iter().fold(request, |request, fields| request.with_body(fields)))
}

/// The longest zone that the name is in, among those that `dns.zone` allows.
fn choose<'a>(zones: &'a [Zone], dns: &Dns) -> Step<&'a Zone> {
    let (name, chosen) = (format!(".{}.", dns.name), given(&dns.zone).map(|zone| zone.trim_end_matches('.')));
    let is_chosen =
        |zone: &Zone| chosen.is_none_or(|it| it == zone.id || it.eq_ignore_ascii_case(zone.name.trim_end_matches('.')));
    let mut found: Vec<&Zone> = zones
        .iter()
        .filter(|zone| is_chosen(zone) && name.ends_with(&format!(".{}", zone.name.to_lowercase())))
        .collect();
    found.sort_by_key(|zone| std::cmp::Reverse(zone.name.len()));
    match found[..] {
        [first, second, ..] if first.name.len() == second.name.len() => {
            let message =
                format!("{FIELD}.zone: two zones are called {} ({}, {}); give an id", first.name, first.id, second.id);
            Err(Halt::needs_user(Reason::ReferenceAmbiguous, message))
        }
        [first, ..] => Ok(first),
        [] => {
            let known: Vec<&String> = zones.iter().take(10).map(|zone| &zone.name).collect();
            let which = chosen.map_or("zone".into(), |zone| format!("zone {zone:?}"));
            let message = format!("{FIELD}: the project has no {which} that {} is in; it has {known:?}", dns.name);
            Err(Halt::needs_user(Reason::ReferenceNotFound, message))
        }
    }
}

/// Our record set, if there is one. `enough` says whether a cached one will do.
async fn find(build: &Build<'_>, dns: &Dns, enough: impl Fn(&RecordSet) -> bool) -> Step<Option<RecordSet>> {
    let scope = build.scope;
    let claim = |set: &RecordSet| scope.mark.claim(&set.description);
    let is_ours = |set: &RecordSet| claim(set) == Claim::Ours && set.action != "DELETE";
    let mut sets: Vec<RecordSet> =
        scope.lookup(&query(dns), |sets| sets.iter().any(|set| is_ours(set) && enough(set))).await?;
    sets.retain(|set| ["A", "AAAA", "CNAME"].contains(&set.kind.as_str()) && set.action != "DELETE");
    sets.sort_by_key(|set| !is_ours(set));
    let Some(set) = sets.into_iter().next() else { return Ok(None) };
    let reported = claim(&set) == Claim::Namesake && build.before.dns_address.iter().eq(&set.records);
    if is_ours(&set) || reported || scope.pass.may_adopt || !build.spec.policy(Type::DnsRecord).writes() {
        return Ok(Some(set));
    }
    let message = format!(
        "{FIELD}.name: {} has a {} record ({}) that is not this object's; delete it, or set the annotation {ADOPT} to take it over",
        dns.name, set.kind, set.id
    );
    Err(Halt::needs_user(Reason::NotOwned, message))
}

/// Gives the name a placeholder, unless it has a record.
pub async fn reserve(build: &Build<'_>, dns: &Dns) -> Step {
    if find(build, dns, |_| true).await?.is_none() {
        let placeholder = given(&dns.placeholder).unwrap_or(PLACEHOLDER);
        create(build.scope, dns, placeholder, PLACEHOLDER_TTL).await?;
    }
    Ok(())
}

/// Done when the name servers answer with `address`.
pub async fn point(build: &Build<'_>, dns: &Dns, address: IpAddr) -> Step {
    let (scope, address, ttl) = (build.scope, address.to_string(), dns.ttl.unwrap_or(DEFAULT_TTL));
    let is_right = |set: &RecordSet| {
        set.records.iter().map(|record| prefix(record)).eq([prefix(&address)])
            && (!build.spec.policy(Type::DnsRecord).writes()
                || (set.ttl == Some(ttl) && scope.mark.claim(&set.description) == Claim::Ours))
    };
    note(scope, dns);
    match find(build, dns, |set| is_right(set) && set.status == "ACTIVE").await? {
        None => create(scope, dns, &address, ttl).await?,
        // A set's type cannot change.
        Some(set) if set.kind != kind_for(&address) => scope.act(&action(Verb::Delete, dns, &set, None)).await?,
        Some(set) if !is_right(&set) => {
            let fields = json!({"records": [address], "ttl": ttl, "description": description(scope)});
            scope.act(&action(Verb::Update, dns, &set, Some(fields))).await?;
        }
        Some(set) if set.status == "ACTIVE" => {
            build.status.lock().dns_address = Some(address);
            return Ok(());
        }
        Some(set) if set.status == "ERROR" => {
            let message =
                format!("{KIND} {} ({}) is in ERROR: Designate cannot reach its name servers", dns.name, set.id);
            return Err(Halt::needs_user(Reason::OpenStackError, message));
        }
        Some(_) => {}
    }
    scope.project.forget(&query(dns));
    Err(Halt::waiting_for(LOOK_AGAIN, Reason::WaitingForDNS, format!("waiting for Designate to publish {}", dns.name)))
}

fn description(scope: &Scope<'_>) -> String {
    scope.mark.added_to("").chars().take(DESCRIPTION_LIMIT).collect()
}

fn note(scope: &Scope<'_>, dns: &Dns) {
    scope.pass.record.lock().set(RECORD_SETS.singular, "kubeapi", Entry::Id(dns.name.clone()));
}

/// The id of the zone for the record.
pub async fn zone(scope: &Scope<'_>, dns: &Dns) -> Step<String> {
    Ok(choose(&scope.lookup(&ZONES.list(), |_| false).await?, dns)?.id.clone())
}

async fn create(scope: &Scope<'_>, dns: &Dns, address: &str, ttl: i32) -> Step {
    let request = RECORD_SETS.call(Method::POST, &[&zone(scope, dns).await?, RECORD_SETS.plural], "create");
    let fields = json!({"name": format!("{}.", dns.name), "type": kind_for(address), "records": [address], "ttl": ttl, "description": description(scope)});
    note(scope, dns);
    scope.act(&Action::new(Verb::Create, KIND, &dns.name, request.with_body(fields))).await
}

pub async fn delete(scope: &Scope<'_>, spec: &ClusterSpec) -> Step {
    let recorded = scope.pass.record.lock().get(RECORD_SETS.singular, "kubeapi") != Entry::Absent;
    let Some(dns) =
        spec.dns().filter(|_| (recorded || scope.pass.must_search) && spec.policy(Type::DnsRecord).writes())
    else {
        return Ok(());
    };
    for set in scope.lookup::<RecordSet>(&query(dns), |_| false).await? {
        if scope.mark.claim(&set.description) == Claim::Ours && set.action != "DELETE" {
            scope.act(&action(Verb::Delete, dns, &set, None)).await?;
        }
    }
    scope.project.forget(&query(dns));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_zone_of_whole_labels_is_chosen() {
        let zones = [
            ("1", "example.com."),
            ("2", "K8s.example.com."),
            ("3", "pi.k8s.example.com."),
            ("4", "twice."),
            ("5", "twice."),
        ];
        let zones = zones.map(|(id, name)| Zone { id: id.into(), name: name.into() });
        let chosen = |name: &str, zone: Option<&str>| {
            let dns = Dns { name: name.into(), zone: zone.map(String::from), ..Default::default() };
            choose(&zones, &dns).map(|zone| zone.id.as_str()).map_err(|halt| halt.reason)
        };
        assert_eq!(chosen("api.k8s.example.com", None), Ok("2"));
        assert_eq!(chosen("api.k8s.example.com", Some("example.com")), Ok("1"));
        assert_eq!(chosen("api.notexample.com", None), Err(Reason::ReferenceNotFound));
        assert_eq!(chosen("api.twice", None), Err(Reason::ReferenceAmbiguous));
        assert_eq!(chosen("api.twice", Some("5")), Ok("5"));
    }
}
