//! A project, a user and its credentials in a domain. Adopting one would hand it to whoever can annotate a cluster, so none is.

use capo_cloud::keystone::{APPLICATION_CREDENTIALS, ApplicationCredential, PROJECTS, Project, USERS, User};
use capo_cloud::{Collection, DomainManager, ExposeSecret, Method, Query, Request, ResourceKind};
use capo_runtime::Mark;
use serde_json::{Value, json};

use crate::owned::{Owned, Slot, Wanted, described};

pub struct WantedProject<'a> {
    pub slot: Slot,
    pub domain_id: &'a str,
}

pub struct WantedUser<'a> {
    pub slot: Slot,
    pub domain_id: &'a str,
    pub manager: &'a DomainManager,
}

fn patch(collection: Collection, id: &str, fields: Value) -> Request {
    Request { method: Method::PATCH, ..collection.update(id, fields) }
}

macro_rules! in_keystone {
    ($name:ident, $collection:expr) => {
        impl Owned for $name {
            const KIND: ResourceKind = ResourceKind::$name;
            const ADOPTABLE: bool = false;
            described!();

            fn marking(&self, mark: &Mark) -> Request {
                patch($collection, &self.id, json!({"description": mark.added_to(&self.description)}))
            }
        }
    };
}

in_keystone!(Project, PROJECTS);
in_keystone!(User, USERS);

impl Wanted for WantedProject<'_> {
    type Seen = Project;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        PROJECTS.create(json!({"name": self.slot.name, "domain_id": self.domain_id, "tags": self.slot.tags}))
    }
}

impl Wanted for WantedUser<'_> {
    type Seen = User;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        USERS.create(json!({
            "name": self.slot.name,
            "domain_id": self.domain_id,
            "password": self.manager.password_for(&self.slot.name).expose_secret(),
            // Nobody is there to change it.
            "options": {"ignore_change_password_upon_first_use": true, "ignore_password_expiry": true},
        }))
    }
}

pub fn password_reset(user: &User, manager: &DomainManager) -> Request {
    patch(USERS, &user.id, json!({"password": manager.password_for(&user.name).expose_secret()}))
}

pub struct WantedCredential<'a> {
    pub slot: Slot,
    pub user_id: &'a str,
    pub role_ids: &'a [String],
}

impl Owned for ApplicationCredential {
    const KIND: ResourceKind = ResourceKind::ApplicationCredential;
    const ADOPTABLE: bool = false;
    described!();

    /// Only its own user can list it.
    fn lookup(project: &capo_cloud::Project, _: &str) -> Option<Query> {
        Some(APPLICATION_CREDENTIALS.list_below(&[project.user_id(), APPLICATION_CREDENTIALS.plural]))
    }

    fn deletion(&self) -> Request {
        APPLICATION_CREDENTIALS.call(
            Method::DELETE,
            &[&self.user_id, APPLICATION_CREDENTIALS.plural, &self.id],
            "delete",
        )
    }

    fn is_editable(&self) -> bool {
        false
    }
}

impl Wanted for WantedCredential<'_> {
    type Seen = ApplicationCredential;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        let (collection, roles) =
            (APPLICATION_CREDENTIALS, Value::from_iter(self.role_ids.iter().map(|id| json!({"id": id}))));
        let request = collection.call(Method::POST, &[self.user_id, collection.plural], "create");
        request.with_body(json!({collection.singular: {"name": self.slot.name, "roles": roles}}))
    }
}
