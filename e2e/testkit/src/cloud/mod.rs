//! A cloud in memory. What a write leaves behind is `capo_cloud::model`; this adds logins, time and refusals.

mod keystone;
mod project;
mod refusals;

use std::collections::BTreeMap;
use std::time::Duration;

use capo_cloud::model::Route;
use jiff::Timestamp;
use reqwest::Url;
use serde_json::{Value, json};

use self::keystone::Keystone;
pub use self::project::Project;
pub(crate) use self::refusals::error_body;
use crate::json::text;

#[derive(Clone)]
pub struct Cloud {
    /// For a server or a load balancer.
    build_time: Duration,
    pub keystone: Keystone,
    /// By id. A project exists once someone has logged in to it.
    pub projects: BTreeMap<String, Project>,
}

impl Cloud {
    pub fn new(build_time: Duration) -> Self {
        Self { build_time, keystone: Keystone::new(), projects: BTreeMap::new() }
    }

    /// With the entry `test`. `origin` is where requests reach this cloud.
    pub fn clouds_yaml(origin: &str, project: &str) -> String {
        let auth = json!({"auth_url": format!("{origin}/identity/v3"), "user_id": "u", "password": "simulated", "project_id": project});
        json!({"clouds": {"test": {"auth": auth, "verify": false}}}).to_string()
    }

    pub fn project(&mut self, id: &str) -> &mut Project {
        self.projects.entry(id.into()).or_insert_with(|| Project::new(self.build_time))
    }

    /// A token is its project's id.
    pub fn answer(
        &mut self,
        now: Timestamp,
        token: &str,
        method: &str,
        url: &Url,
        body: Value,
    ) -> http::Response<String> {
        // After the service and its version.
        let route = Route::parse(&url.path().split('/').skip(3).collect::<Vec<_>>());
        let query: Vec<(String, String)> = url.query_pairs().into_owned().collect();
        let mut response = http::Response::builder().header("date", now.strftime("%a, %d %b %Y %T GMT").to_string());
        let (status, reply) = if url.path().ends_with("/auth/tokens") {
            match self.keystone.log_in(now, &url.origin().ascii_serialization(), &body["auth"]) {
                Some((token, issued)) => {
                    response = response.header("x-subject-token", token);
                    (201, issued)
                }
                None => refusals::refuse(401, "The request you have made requires authentication."),
            }
        } else if url.path().starts_with("/block-storage/") && route.plural == "availability_zone" {
            (200, json!({"availabilityZoneInfo": [{"zoneName": "nova", "zoneState": {"available": true}}]}))
        } else if url.path().starts_with("/identity/") {
            self.keystone.answer(token, method, &route, &query, body)
        } else {
            let project = self.project(token);
            let from_down_cell = project.is_cell_down.then(|| project.answer_for_down_cell(method, url, &route));
            from_down_cell.flatten().unwrap_or_else(|| project.answer(now, method, &route, &query, body))
        };
        let reply = if status < 400 { reply } else { error_body(url.path(), status, text(&reply)) };
        response.status(status).body(reply.to_string()).unwrap()
    }

    /// Whether nothing will change by itself after `now`.
    pub fn is_settled(&mut self, now: Timestamp) -> bool {
        self.projects.values_mut().all(|project| project.advance(now))
    }

    /// How many resources there are of each kind that has any, but for those that a project starts with.
    pub fn counts(&self) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        for model in self.projects.values().map(|project| &project.model).chain([&self.keystone.model]) {
            for plural in model.plurals() {
                for _ in model.all(plural).filter(|item| item["is_preset"] != true) {
                    *counts.entry(plural.into()).or_default() += 1;
                }
            }
        }
        counts
    }
}
