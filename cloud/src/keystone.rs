//! A domain's projects and users, their roles, and application credentials.

use secrecy::SecretString;
use serde::Deserialize;

use crate::catalog::Service::Identity;
use crate::neutron::{Common, has_common};
use crate::request::{Collection, Query};
use crate::resource::{Resource, resource};

pub const PROJECTS: Collection = Collection::new(Identity, "projects", "project", "projects");
pub const USERS: Collection = Collection::new(Identity, "users", "user", "users");
pub const ROLES: Collection = Collection::new(Identity, "roles", "role", "roles");
/// Below it: a project's id, `users`, a user's id, `roles`.
pub const GRANTS: Collection = Collection::new(Identity, "projects", "role_grant", "roles");
/// Below it: a user's id, then the plural.
pub const APPLICATION_CREDENTIALS: Collection =
    Collection::new(Identity, "users", "application_credential", "application_credentials");

has_common!(Project, User, ApplicationCredential);
resource!(ApplicationCredential, APPLICATION_CREDENTIALS);

#[derive(Clone, Debug, Deserialize)]
pub struct ApplicationCredential {
    #[serde(flatten)]
    pub common: Common,
    #[serde(default)]
    pub user_id: String,
    /// Only the reply to its create has it.
    pub secret: Option<SecretString>,
}

impl PartialEq for ApplicationCredential {
    fn eq(&self, other: &Self) -> bool {
        self.common == other.common
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Project {
    #[serde(flatten)]
    pub common: Common,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct User {
    #[serde(flatten)]
    pub common: Common,
}

/// These are listed with a domain's token, whose scope stands where a project's id would.
macro_rules! in_domain {
    ($name:ty, $collection:expr) => {
        impl Resource for $name {
            const COLLECTION: Collection = $collection;

            fn id(&self) -> &str {
                &self.id
            }

            fn in_project(domain_id: &str) -> Query {
                Self::COLLECTION.list().filter("domain_id", domain_id)
            }
        }
    };
}

in_domain!(Project, PROJECTS);
in_domain!(User, USERS);
