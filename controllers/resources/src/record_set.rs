//! The address record of a name in Designate.

use std::collections::BTreeSet;

use capo_api::syntax::prefix;
use capo_cloud::designate::{ALL_RECORD_SETS, DESCRIPTION_LIMIT, RECORD_SETS, RecordSet};
use capo_cloud::{Action, Method, Project, Query, Request, ResourceKind, Verb};
use capo_runtime::{Claim, Mark};
use serde_json::{Value, json};

use crate::owned::{Owned, Slot, Wanted};

pub struct WantedRecordSet<'a> {
    /// Its evidence is the addresses that were last reported, with commas between them.
    pub slot: Slot,
    pub zone_id: &'a str,
    /// Of one family.
    pub addresses: &'a [String],
    pub ttl: i32,
    /// `None` for a set of which only the address matters, since someone else keeps it.
    pub mark: Option<&'a Mark>,
}

fn description(mark: &Mark) -> String {
    mark.added_to("").chars().take(DESCRIPTION_LIMIT).collect()
}

fn call(set: &RecordSet, method: Method, verb: &'static str) -> Request {
    RECORD_SETS.call(method, &[&set.zone_id, RECORD_SETS.plural, &set.id], verb)
}

/// The type of the record for `addresses`. A set's type cannot change.
pub fn kind_for(addresses: &[String]) -> &'static str {
    if addresses.iter().any(|it| it.contains(':')) { "AAAA" } else { "A" }
}

fn holds<'a>(set: &RecordSet, addresses: impl Iterator<Item = &'a str>) -> bool {
    BTreeSet::from_iter(set.records.iter().map(|record| prefix(record))) == addresses.map(prefix).collect()
}

impl Owned for RecordSet {
    const KIND: ResourceKind = ResourceKind::RecordSet;

    fn name(&self) -> &str {
        self.name.trim_end_matches('.')
    }

    fn mark_field(&self) -> &str {
        &self.description
    }

    fn tags(&self) -> &[String] {
        &[]
    }

    fn lookup(_: &Project, name: &str) -> Option<Query> {
        Some(ALL_RECORD_SETS.list().filter("name", format!("{}.", name.to_lowercase())))
    }

    fn has_name(&self, name: &str) -> bool {
        self.name().eq_ignore_ascii_case(name) && ["A", "AAAA", "CNAME"].contains(&self.kind.as_str())
    }

    /// Anyone may have pointed a name at the address, so it counts only together with a mark.
    fn matches_evidence(&self, addresses: &str) -> bool {
        holds(self, addresses.split(',')) && Mark::parse(&self.description).is_some()
    }

    fn mark_new(fields: &mut Value, mark: &Mark) {
        fields["description"] = description(mark).into();
    }

    fn deletion(&self) -> Request {
        call(self, Method::DELETE, "delete")
    }

    /// The mark goes in with the address, in one change.
    fn is_editable(&self) -> bool {
        false
    }
}

impl Wanted for WantedRecordSet<'_> {
    type Seen = RecordSet;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        let (name, addresses) = (format!("{}.", self.slot.name), self.addresses);
        let fields = json!({"name": name, "type": kind_for(addresses), "records": addresses, "ttl": self.ttl});
        RECORD_SETS.call(Method::POST, &[self.zone_id, RECORD_SETS.plural], "create").with_body(fields)
    }

    fn changes(&self, seen: &RecordSet) -> Vec<Action> {
        let is_ours = |mark: &Mark| seen.ttl == Some(self.ttl) && mark.claim(&seen.description) == Claim::Ours;
        if holds(seen, self.addresses.iter().map(String::as_str)) && self.mark.is_none_or(is_ours) {
            return Vec::new();
        }
        let fields = json!({"records": self.addresses, "ttl": self.ttl, "description": self.mark.map(description)});
        vec![seen.action(Verb::Update, call(seen, Method::PUT, "update").with_body(fields))]
    }
}
