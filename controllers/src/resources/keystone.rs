//! A project and a user in a region's domain. Adopting one would hand it to whoever can annotate a cluster, so none is.

use capo_cloud::keystone::{PROJECTS, Project, USERS, User};
use capo_cloud::{Collection, DomainManager, ExposeSecret, Method, Request};
use serde_json::{Value, json};

use super::{Owned, Slot, Wanted, described};
use crate::reconcile::Mark;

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
            const KIND: &str = stringify!($name);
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
