//! Decides which resource fills a slot, and what upkeep it needs. No I/O.

use std::collections::BTreeSet;
use std::sync::Arc;

use capo_api::annotation::ADOPT;
use capo_api::condition::Reason;
use capo_cloud::{Action, Verb};
use capo_runtime::{Claim, Mark, NotReady, Step};

use crate::owned::{Owned, Slot, tag_key};

/// Whether an id that we hold makes `seen` ours. It does not if the mark names a different object, as after a copy.
pub fn accepts_evidence<T: Owned>(seen: &T, mark: &Mark) -> bool {
    match mark.claim(seen.mark_field()) {
        Claim::Ours => true,
        Claim::Namesake | Claim::Unmarked => T::ADOPTABLE,
        Claim::Foreign => false,
    }
}

/// Whether `seen` has any bearing on the slot called `name`.
pub fn is_candidate<T: Owned>(seen: &T, name: &str, mark: &Mark) -> bool {
    let is_ours = || mark.claim(seen.mark_field()) == Claim::Ours;
    seen.has_name(name) && ((T::HAS_NAME && T::ADOPTABLE) || is_ours())
}

/// Chooses among the resources that have the slot's name. `None` leaves the way free to create one.
pub fn choose<T: Owned>(candidates: &[Arc<T>], mark: &Mark, may_adopt: bool) -> Step<Option<Arc<T>>> {
    let claim = |seen: &Arc<T>| mark.claim(seen.mark_field());
    if let Some(ours) = candidates.iter().find(|seen| claim(seen) == Claim::Ours) {
        return Ok(Some(ours.clone()));
    }
    // Server names hold no namespace, so a resource that is plainly another object's is not in the way.
    let in_the_way: Vec<&Arc<T>> =
        candidates.iter().filter(|seen| may_adopt || claim(seen) != Claim::Foreign).collect();
    let Some(first) = in_the_way.first() else { return Ok(None) };
    let (kind, name) = (T::KIND, first.name());
    let ids = in_the_way.iter().map(|seen| seen.id()).collect::<Vec<_>>().join(", ");
    match (in_the_way.len(), may_adopt) {
        (1, true) => Ok(Some(Arc::clone(first))),
        (1, false) => Err(not_owned(&***first)),
        _ => {
            let message = format!(
                "more than one {kind} is called {name} ({ids}) and none is this object's; delete or rename them"
            );
            Err(NotReady::needs_user(Reason::NotOwned, message))
        }
    }
}

pub fn not_owned<T: Owned>(seen: &T) -> NotReady {
    let (kind, name, id) = (T::KIND, seen.name(), seen.id());
    let message = format!(
        "{kind} {name} exists ({id}) but is not this object's; delete or rename it, or set the annotation {ADOPT} to take it over"
    );
    NotReady::needs_user(Reason::NotOwned, message)
}

pub fn marking<T: Owned>(seen: &T, mark: &Mark) -> Option<Action> {
    (mark.claim(seen.mark_field()) != Claim::Ours).then(|| seen.action(Verb::Adopt, seen.marking(mark)))
}

/// Tags that others have set stay. `once_ours` go, unless they are still wanted.
pub fn tagging<T: Owned>(seen: &T, slot: &Slot, once_ours: &BTreeSet<String>) -> Option<Action> {
    let now: BTreeSet<&String> = seen.tags().iter().collect();
    let has = |tags: &[String], tag: &str| tags.iter().any(|other| tag_key(other) == tag_key(tag));
    let staying = now.iter().copied().filter(|tag| !once_ours.contains(*tag) || has(&slot.tags, tag));
    let wanted: BTreeSet<&String> = staying.chain(slot.tags.iter().filter(|tag| !has(seen.tags(), tag))).collect();
    (wanted != now).then(|| seen.action(Verb::Update, seen.tagging(wanted.into_iter().cloned().collect())))
}

#[cfg(test)]
mod tests {
    use capo_cloud::neutron::{Common, Network};
    use serde_json::json;

    use super::*;

    fn mark(id: &str, name: &str) -> Mark {
        Mark::new(&id.repeat(16), "Owner", "ns", name)
    }

    fn network(id: &str, mark: Option<Mark>) -> Arc<Network> {
        let description = mark.map(|mark| mark.added_to("")).unwrap_or_default();
        Arc::new(Network {
            common: Common {
                id: id.into(),
                name: "net".into(),
                description,
                tags: vec!["old".into(), "theirs".into()],
            },
            ..Network::default()
        })
    }

    #[test]
    fn only_the_mark_or_the_user_makes_a_name_ours() {
        let (ours, bare) = (network("ours", Some(mark("a", "c"))), network("bare", None));
        let (namesake, foreign) = (network("namesake", Some(mark("b", "c"))), network("foreign", Some(mark("b", "d"))));
        let chosen = |candidates: &[&Arc<Network>], may_adopt| {
            let candidates: Vec<_> = candidates.iter().copied().cloned().collect();
            choose(&candidates, &mark("a", "c"), may_adopt)
                .map(|seen| seen.map(|seen| seen.id.clone()))
                .map_err(|why| why.reason)
        };
        assert_eq!(chosen(&[&bare, &ours], false), Ok(Some("ours".into())));
        assert_eq!(chosen(&[&foreign], false), Ok(None));
        assert_eq!(chosen(&[&bare], false), Err(Reason::NotOwned));
        assert_eq!(chosen(&[&namesake], false), Err(Reason::NotOwned));
        assert_eq!(chosen(&[&bare], true), Ok(Some("bare".into())));
        assert_eq!(chosen(&[&bare, &namesake], true), Err(Reason::NotOwned));
    }

    #[test]
    fn only_our_own_tags_are_removed() {
        let (seen, slot) = (network("n", None), |tag: &str| Slot::new("net", &[tag.into()], None));
        let action = tagging(&*seen, &slot("new"), &["old".into()].into()).unwrap();
        assert_eq!(action.request.body, Some(json!({"tags": ["new", "theirs"]})));
        assert_eq!(tagging(&*seen, &slot("old"), &["old".into()].into()), None);
    }
}
