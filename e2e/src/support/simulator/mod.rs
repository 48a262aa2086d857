//! A cloud in memory, for fleets that the lab cannot hold. It has only what a cluster with a balancer and plain machines needs.

mod project;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, Method, Response, Uri};
use parking_lot::Mutex;

pub use self::project::Project;
use super::{Value, json, request_kind, text};

#[derive(Clone, Copy)]
pub struct Pace {
    pub latency: Duration,
    /// For a server or a balancer.
    pub build_time: Duration,
    /// For each project. More get 429.
    pub requests_per_second: usize,
}

#[derive(Clone, Default)]
pub struct Counts {
    /// By [`request_kind`].
    pub requests: BTreeMap<String, usize>,
    pub writes: usize,
    pub throttled: usize,
}

pub struct Simulator {
    origin: String,
    pace: Pace,
    /// By name, each with the times of its last second's requests.
    projects: Mutex<HashMap<String, (Project, VecDeque<Instant>)>>,
    counts: Mutex<Counts>,
}

impl Simulator {
    pub async fn start(pace: Pace) -> Arc<Self> {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let simulator = Arc::new(Self { origin, pace, projects: Mutex::default(), counts: Mutex::default() });
        tokio::spawn(
            axum::serve(listener, axum::Router::new().fallback(handle).with_state(simulator.clone())).into_future(),
        );
        simulator
    }

    /// With the entry `test`. A project exists once someone has logged in to it.
    pub fn clouds_yaml(&self, project: &str) -> String {
        let auth = json!({"auth_url": format!("{}/identity/v3", self.origin), "user_id": "u", "password": "simulated", "project_id": project});
        json!({"clouds": {"test": {"auth": auth}}}).to_string()
    }

    pub fn counts(&self) -> Counts {
        self.counts.lock().clone()
    }

    /// The sum of `measure` over all projects.
    pub fn total(&self, measure: impl Fn(&Project) -> usize) -> usize {
        self.projects.lock().values().map(|(project, _)| measure(project)).sum()
    }

    pub fn port_created(&self, project: &str, name: &str) -> Option<Instant> {
        self.projects.lock().get(project)?.0.created("ports", name)
    }

    fn log_in(&self, project: &str) -> Value {
        self.projects
            .lock()
            .entry(project.into())
            .or_insert_with(|| (Project::new(self.pace.build_time), VecDeque::new()));
        let service = |kind| json!({"type": kind, "endpoints": [{"interface": "public", "url": format!("{}/{kind}", self.origin)}]});
        let (now, catalog) = (jiff::Timestamp::now(), ["compute", "network", "image", "load-balancer"].map(service));
        let expires = now + Duration::from_secs(3600);
        json!({"token": {"issued_at": now, "expires_at": expires, "project": {"id": project}, "user": {"id": "u"}, "catalog": catalog}})
    }

    fn answer(&self, token: &str, method: &Method, url: &reqwest::Url, body: Value) -> (u16, Value) {
        let mut projects = self.projects.lock();
        let Some((project, recent)) = projects.get_mut(token) else { return (401, Value::Null) };
        recent.retain(|time| time.elapsed() < Duration::from_secs(1));
        if recent.len() >= self.pace.requests_per_second {
            self.counts.lock().throttled += 1;
            return (429, Value::Null);
        }
        recent.push_back(Instant::now());
        self.counts.lock().writes += usize::from(method != Method::GET);
        // After the service and its version.
        let path: Vec<&str> =
            url.path().split('/').skip(3).filter(|part| !["", "lbaas", "detail"].contains(part)).collect();
        project.answer(method.as_str(), &path, &url.query_pairs().into_owned().collect(), body)
    }
}

async fn handle(
    State(cloud): State<Arc<Simulator>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response<Body> {
    *cloud.counts.lock().requests.entry(request_kind(&method, uri.path())).or_default() += 1;
    let (body, mut response): (Value, _) = (serde_json::from_slice(&body).unwrap_or_default(), Response::builder());
    let (status, reply) = if uri.path().ends_with("/auth/tokens") {
        let project = text(&body["auth"]["scope"]["project"]["id"]);
        response = response.header("x-subject-token", project);
        (201, cloud.log_in(project))
    } else {
        let url = format!("{}{uri}", cloud.origin).parse().unwrap();
        cloud.answer(headers["x-auth-token"].to_str().unwrap(), &method, &url, body)
    };
    tokio::time::sleep(cloud.pace.latency).await;
    response.status(status).body(reply.to_string().into()).unwrap()
}
