//! Logins, and one domain's projects, users and credentials.

use std::time::Duration;

use capo_cloud::model::{Model, Route};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::refusals::{self, Answer};
use crate::json::{items, text};

const SERVICES: [&str; 6] = ["compute", "network", "image", "load-balancer", "block-storage", "dns"];

#[derive(Clone)]
pub struct Keystone {
    pub model: Model,
}

impl Keystone {
    pub(super) fn new() -> Self {
        let mut model = Model::new(|n| format!("{n:032x}"), |_| String::new());
        for name in ["member", "load-balancer_member", "admin"] {
            model.create("roles", None, json!({"name": name, "is_preset": true}));
        }
        Self { model }
    }

    /// The token and the reply. The user `u` gets in anywhere. A password has every role.
    pub fn log_in(&self, now: Timestamp, origin: &str, auth: &Value) -> Option<(String, Value)> {
        let (user, credential) = (&auth["identity"]["password"]["user"], &auth["identity"]["application_credential"]);
        let (scope, token, user_id) = if credential.is_object() {
            let stored = self.model.get("application_credentials", text(&credential["id"]))?;
            (stored["secret"] == credential["secret"])
                .then(|| ("project", stored["project_id"].clone(), stored["user_id"].clone()))?
        } else {
            let scope = if auth["scope"]["domain"].is_object() { "domain" } else { "project" };
            let id = &auth["scope"][scope]["id"];
            let is_known =
                self.model.get("users", text(&user["id"])).is_some_and(|it| it["password"] == user["password"]);
            let grants = Route {
                plural: "grants".into(),
                parent: Some(format!("{}/{}", text(id), text(&user["id"]))),
                ..Route::default()
            };
            (user["id"] == "u" || (is_known && self.model.list(&grants, &[]).count() > 0))
                .then(|| (scope, id.clone(), user["id"].clone()))?
        };
        let service =
            |kind| json!({"type": kind, "endpoints": [{"interface": "public", "url": format!("{origin}/{kind}")}]});
        let (expires, catalog) = (now + Duration::from_secs(86_400), SERVICES.map(service));
        let stored = self.model.get("application_credentials", text(&credential["id"]));
        let is_held = |role: &&Value| {
            stored.as_ref().is_none_or(|it| items(&it["roles"]).iter().any(|own| own["id"] == role["id"]))
        };
        let roles = Value::from_iter(self.model.all("roles").filter(is_held).cloned());
        let limits = stored.as_ref().map(|it| json!({"restricted": it["unrestricted"] != true}));
        let issued = json!({"roles": roles, "application_credential": limits, "issued_at": now, "expires_at": expires, scope: {"id": token}, "user": {"id": user_id}, "catalog": catalog});
        Some((text(&token).into(), json!({"token": issued})))
    }

    pub fn answer(
        &mut self,
        token: &str,
        method: &str,
        route: &Route,
        query: &[(String, String)],
        mut body: Value,
    ) -> Answer {
        if let Err(refusal) = refusals::check(&self.model, method, route, &body) {
            return refusal;
        }
        if let Some(credential) = body.get_mut("application_credential") {
            credential["project_id"] = token.into();
        }
        let public = |mut item: Value| {
            item.as_object_mut().unwrap().retain(|key, _| key != "secret" && key != "password");
            item
        };
        match (method, &route.id) {
            ("GET", None) => {
                (200, json!({route.list_key(): Value::from_iter(self.model.list(route, query).map(|it| public(it.0)))}))
            }
            ("GET", Some(id)) => (200, route.wrap(public(self.model.get(&route.plural, id).unwrap()))),
            _ => (200, self.model.write(method, route, body)),
        }
    }
}
