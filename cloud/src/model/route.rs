//! What a request's path names.

use serde_json::{Value, json};

/// Collections that lie below a resource of another.
const NESTED: [&str; 3] = ["members", "application_credentials", "recordsets"];

#[derive(Clone, Debug, Default)]
pub struct Route {
    /// The collection, as its service spells it in a body.
    pub plural: String,
    /// What the collection lies below.
    pub parent: Option<String>,
    pub id: Option<String>,
    /// The word after the id, such as `tags`.
    pub action: Option<String>,
}

impl Route {
    /// `path` is below the service's root.
    pub fn parse(path: &[impl AsRef<str>]) -> Self {
        let words: Vec<&str> =
            path.iter().map(AsRef::as_ref).filter(|word| !["", "lbaas", "qos", "detail"].contains(word)).collect();
        let (plural, parent, rest) = match words[..] {
            ["projects", project, "users", user, "roles", ..] => {
                ("grants", Some(format!("{project}/{user}")), &words[5..])
            }
            [_, parent, plural, ..] if NESTED.contains(&plural) => (plural, Some(parent.into()), &words[3..]),
            [plural, ..] => (plural, None, &words[1..]),
            [] => return Self::default(),
        };
        let (plural, word) =
            (plural.trim_start_matches("os-").replace('-', "_"), |at| rest.get(at).copied().map(String::from));
        Self { plural, parent, id: word(0_usize), action: word(1) }
    }

    /// The key around a list.
    pub fn list_key(&self) -> &str {
        match self.plural.as_str() {
            "grants" => "roles",
            "availabilityzones" => "availability_zones",
            plural => plural,
        }
    }

    /// The key around one resource. Designate and Glance have none.
    fn key(&self) -> Option<&str> {
        self.plural.strip_suffix('s').filter(|singular| !["recordset", "zone", "image"].contains(singular))
    }

    pub fn wrap(&self, fields: Value) -> Value {
        match self.key() {
            Some(key) => json!({key: fields}),
            None => fields,
        }
    }

    /// The one resource in `body`.
    pub fn fields<'a>(&self, body: &'a Value) -> Option<&'a Value> {
        self.key().map_or(Some(body), |key| body.get(key)).filter(|fields| fields.is_object())
    }
}
