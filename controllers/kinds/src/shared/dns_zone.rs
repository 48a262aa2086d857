//! The zone in Designate that an endpoint's name is in.

use capo_api::condition::Reason;
use capo_api::endpoint::Dns;
use capo_api::finding::Finding;
use capo_api::non_empty;
use capo_cloud::designate::{ZONES, Zone};
use capo_resources::Scope;
use capo_runtime::{NotReady, Step};

const FIELD: &str = "spec.apiServer.dns";

/// Its id.
pub async fn find(scope: &Scope<'_>, dns: &Dns) -> Step<String> {
    Ok(choose(&scope.lookup(&ZONES.list(), |_| false).await?, dns)?.id.clone())
}

/// The longest zone that the name is in, among those that `dns.zone` allows.
fn choose<'a>(zones: &'a [Zone], dns: &Dns) -> Step<&'a Zone> {
    let (name, chosen) = (format!(".{}.", dns.name), non_empty(&dns.zone).map(|zone| zone.trim_end_matches('.')));
    let is_chosen =
        |zone: &Zone| chosen.is_none_or(|it| it == zone.id || it.eq_ignore_ascii_case(zone.name.trim_end_matches('.')));
    let mut found: Vec<&Zone> = zones
        .iter()
        .filter(|zone| is_chosen(zone) && name.ends_with(&format!(".{}", zone.name.to_lowercase())))
        .collect();
    found.sort_by_key(|zone| std::cmp::Reverse(zone.name.len()));
    match found[..] {
        [first, second, ..] if first.name.len() == second.name.len() => {
            let message = Finding::error(
                format!("{FIELD}.zone"),
                format!("two zones are called {} ({}, {}); give an id", first.name, first.id, second.id),
            );
            Err(NotReady::needs_user(Reason::ReferenceAmbiguous, message))
        }
        [first, ..] => Ok(first),
        [] => {
            let known: Vec<&String> = zones.iter().take(10).map(|zone| &zone.name).collect();
            let which = chosen.map_or("zone".into(), |zone| format!("zone {zone:?}"));
            let message =
                Finding::error(FIELD, format!("the project has no {which} that {} is in; it has {known:?}", dns.name));
            Err(NotReady::needs_user(Reason::ReferenceNotFound, message))
        }
    }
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
            choose(&zones, &dns).map(|zone| zone.id.as_str()).map_err(|why| why.reason)
        };
        assert_eq!(chosen("api.k8s.example.com", None), Ok("2"));
        assert_eq!(chosen("api.k8s.example.com", Some("example.com")), Ok("1"));
        assert_eq!(chosen("api.notexample.com", None), Err(Reason::ReferenceNotFound));
        assert_eq!(chosen("api.twice", None), Err(Reason::ReferenceAmbiguous));
        assert_eq!(chosen("api.twice", Some("5")), Ok("5"));
    }
}
