//! The two traits behind which the life cycle is written once.

use std::collections::BTreeSet;

use capo_api::{NAME_LIMIT, digest};
use capo_cloud::{Action, Method, Project, Query, Request, Resource, ResourceKind, Verb};
use capo_runtime::Mark;
use serde_json::{Value, json};

/// A kind of resource that carries an owner mark. The defaults suit Neutron.
pub trait Owned: Resource {
    /// As in events: `SuccessfulCreate<KIND>`.
    const KIND: ResourceKind;
    const HAS_NAME: bool = true;
    /// Whether one that was not made for an object of our name can become ours.
    const ADOPTABLE: bool = true;

    fn name(&self) -> &str;
    /// The text in which the mark is, if it has one.
    fn mark_field(&self) -> &str;
    fn tags(&self) -> &[String];

    /// For a kind whose names the cloud keeps unique: a list that shows the one called `name`. A lost answer cannot lead to
    /// a second one, so it is found by that list, and no id is recorded.
    fn lookup(_project: &Project, _name: &str) -> Option<Query> {
        None
    }

    /// Whether it takes the place of the one called `name`.
    fn has_name(&self, name: &str) -> bool {
        self.name() == name
    }

    /// Whether a slot's evidence is about this one.
    fn matches_evidence(&self, evidence: &str) -> bool {
        self.id() == evidence
    }

    fn action(&self, verb: Verb, request: Request) -> Action {
        Action::new(verb, Self::KIND, if Self::HAS_NAME { self.name() } else { self.id() }, request)
    }

    /// Puts the mark into the fields of a create.
    fn mark_new(fields: &mut Value, mark: &Mark) {
        fields["description"] = mark.added_to(fields["description"].as_str().unwrap_or_default()).into();
    }

    fn marking(&self, mark: &Mark) -> Request {
        Self::COLLECTION.update(self.id(), json!({"description": mark.added_to(self.mark_field())}))
    }

    fn tagging(&self, tags: Vec<String>) -> Request {
        Self::COLLECTION.call(Method::PUT, &[self.id(), "tags"], "update").with_body(json!({"tags": tags}))
    }

    fn deletion(&self) -> Request {
        Self::COLLECTION.delete(self.id())
    }

    /// Whether the cloud takes edits now.
    fn is_editable(&self) -> bool {
        true
    }

    /// Whether a deletion has to wait: one is under way, or the cloud would refuse it.
    fn resists_deletion(&self) -> bool {
        false
    }

    /// What the resource looks like while the cloud works on `verb`. `None` if the reply means that it is done.
    fn during(&self, _verb: Verb) -> Option<Self> {
        None
    }
}

/// The three accessors of [`Owned`], for a resource that has a description.
macro_rules! described {
    () => {
        fn name(&self) -> &str {
            &self.name
        }

        fn mark_field(&self) -> &str {
            &self.description
        }

        fn tags(&self) -> &[String] {
            &self.tags
        }
    };
}
pub(crate) use described;

/// The name and the mark of [`Owned`], for a resource that has metadata.
macro_rules! with_metadata {
    () => {
        fn name(&self) -> &str {
            &self.name
        }

        fn mark_field(&self) -> &str {
            self.metadata.get(OWNER_METADATA_KEY).map_or("", String::as_str)
        }

        fn mark_new(fields: &mut serde_json::Value, mark: &capo_runtime::Mark) {
            fields["metadata"][OWNER_METADATA_KEY] = mark.added_to("").into();
        }

        fn marking(&self, mark: &capo_runtime::Mark) -> Request {
            let body = json!({"metadata": {OWNER_METADATA_KEY: mark.added_to("")}});
            Self::COLLECTION.call(capo_cloud::Method::POST, &[&self.id, "metadata"], "update").with_body(body)
        }
    };
}
pub(crate) use with_metadata;

/// The place of one resource among an object's.
#[derive(Clone, Debug)]
pub struct Slot {
    pub name: String,
    pub tags: Vec<String>,
    /// An id from status or spec. It is evidence enough to adopt a resource that has no mark.
    pub evidence: Option<String>,
}

impl Slot {
    pub fn new(name: impl Into<String>, tags: &[String], evidence: Option<&str>) -> Self {
        let mut keys = BTreeSet::new();
        let tags = tags.iter().filter(|tag| keys.insert(tag_key(tag))).cloned().collect();
        Self { name: digest::fitted(name.into(), NAME_LIMIT), tags, evidence: evidence.map(String::from) }
    }
}

/// OpenStack's usual database takes tags with the same key for one, and refuses the second.
pub(crate) fn tag_key(tag: &str) -> String {
    tag.trim_end().to_lowercase()
}

/// One resource as the spec wants it. Planning does no I/O.
pub trait Wanted: Sync {
    type Seen: Owned;

    fn slot(&self) -> &Slot;
    /// The create request, less the mark.
    fn creation(&self) -> Request;

    /// What would bring `seen` in line.
    fn changes(&self, _seen: &Self::Seen) -> Vec<Action> {
        Vec::new()
    }
}
