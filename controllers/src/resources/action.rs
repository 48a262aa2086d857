//! A write to the cloud, as data.

use std::fmt;

use capo_cloud::Request;

use super::Owned;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Create,
    Adopt,
    Update,
    Restart,
    Delete,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub verb: Verb,
    pub kind: &'static str,
    pub name: String,
    pub request: Request,
}

impl Action {
    pub fn new(verb: Verb, kind: &'static str, name: &str, request: Request) -> Self {
        Self { verb, kind, name: name.into(), request }
    }

    /// An action on a resource that exists.
    pub fn on<T: Owned>(verb: Verb, seen: &T, request: Request) -> Self {
        Self::new(verb, T::KIND, if T::HAS_NAME { seen.name() } else { seen.id() }, request)
    }
}

/// As in "create Network demo".
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", format!("{:?}", self.verb).to_lowercase(), self.kind, self.name)
    }
}
