//! The owner mark: `capo-rs:<owner id>:<digest of kind, namespace and name> <namespace>/<name>`.

use capo_api::digest;
use ring::rand::{SecureRandom, SystemRandom};

const PREFIX: &str = "capo-rs:";
/// For descriptions in Neutron and Octavia, and for metadata values in Nova.
const FIELD_LIMIT: usize = 255;

#[derive(Clone, Debug)]
pub struct Mark {
    owner_id: String,
    digest: String,
    /// For people only.
    label: String,
}

/// What a resource's mark says about it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    Ours,
    Unmarked,
    /// Made for an object of our kind and name with another id: in another management cluster, or before a restore.
    Namesake,
    /// Made for an object of another name.
    Foreign,
}

pub fn random_id() -> String {
    let mut bytes = [0; 8];
    if SystemRandom::new().fill(&mut bytes).is_err() {
        fastrand::fill(&mut bytes);
    }
    digest::hex(&bytes)
}

pub fn is_owner_id(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(crate) fn name_digest(kind: &str, namespace: &str, name: &str) -> String {
    digest::of_text(&format!("{kind}/{namespace}/{name}"))
}

impl Mark {
    pub fn new(owner_id: &str, kind: &str, namespace: &str, name: &str) -> Self {
        let digest = name_digest(kind, namespace, name);
        Self { owner_id: owner_id.into(), digest, label: format!("{namespace}/{name}") }
    }

    /// The first mark in `text`.
    pub fn parse(text: &str) -> Option<Self> {
        let (at, owner_id, digest) = find(text)?;
        Some(Self {
            owner_id: owner_id.into(),
            digest: digest.into(),
            label: text[at..].split(' ').nth(1).unwrap_or_default().into(),
        })
    }

    /// `<namespace>/<name>`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The mark for a part of the object that comes and goes by itself.
    pub fn for_part(&self, part: &str) -> Self {
        let (namespace, name) = self.label.split_once('/').unwrap_or_default();
        Self::new(&self.owner_id, part, namespace, name)
    }

    pub fn owner_id(&self) -> &str {
        &self.owner_id
    }

    /// What comes before any mark.
    pub fn text_of(marked: &str) -> &str {
        find(marked).map_or(marked, |(at, ..)| &marked[..at]).trim_end()
    }

    /// `text` followed by the mark, in place of any earlier one. The text and the label give way if room is short.
    pub fn added_to(&self, text: &str) -> String {
        let token = format!("{PREFIX}{}:{}", self.owner_id, self.digest);
        let text: String = Self::text_of(text).chars().take(FIELD_LIMIT - token.len() - 1).collect();
        let all = format!("{text} {token} {}", self.label);
        all.trim_start().chars().take(FIELD_LIMIT).collect::<String>().trim_end().into()
    }

    pub fn claim(&self, text: &str) -> Claim {
        match find(text) {
            None => Claim::Unmarked,
            Some((_, _, digest)) if digest != self.digest => Claim::Foreign,
            Some((_, owner_id, _)) if owner_id != self.owner_id => Claim::Namesake,
            Some(_) => Claim::Ours,
        }
    }
}

/// The first mark's place, owner id and digest.
fn find(text: &str) -> Option<(usize, &str, &str)> {
    text.match_indices(PREFIX).find_map(|(at, _)| {
        let (owner_id, digest) = text[at + PREFIX.len()..].split(' ').next()?.split_once(':')?;
        (is_owner_id(owner_id) && is_owner_id(digest)).then_some((at, owner_id, digest))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn mark(id: char, namespace: &str, name: &str) -> Mark {
        Mark::new(&id.to_string().repeat(16), "OpenStackCluster", namespace, name)
    }

    // Resources in the field carry this text, so it must never change.
    #[test]
    fn the_format_is_fixed() {
        assert_eq!(mark('a', "ns", "demo").added_to(""), "capo-rs:aaaaaaaaaaaaaaaa:bb9a96bcf08ef73f ns/demo");
    }

    #[test]
    fn claims_tell_owners_apart() {
        let ours = mark('a', "a-b", "c");
        assert_eq!(ours.claim(&ours.added_to("note")), Claim::Ours);
        assert_eq!(ours.claim("capo-rs: a note"), Claim::Unmarked);
        assert_eq!(ours.claim(&mark('b', "a-b", "c").added_to("")), Claim::Namesake);
        assert_eq!(ours.claim(&mark('a', "a", "b-c").added_to("")), Claim::Foreign);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_mark_fits_and_replaces_the_last(text in "\\PC{0,300}", name in "[a-z]{1,253}") {
            let ours = mark('a', "ns", &name);
            let marked = ours.added_to(&mark('b', "ns", "other").added_to(&text));
            prop_assert!(marked.chars().count() <= FIELD_LIMIT);
            prop_assert_eq!(ours.claim(&marked), Claim::Ours);
            prop_assert_eq!(&ours.added_to(&marked), &marked);
        }
    }
}
