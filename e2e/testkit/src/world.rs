//! All that outlives a manager, and the way from the controllers to it. Faults are injected here.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::api_server::{ApiServer, Key};
use crate::cloud::{Cloud, error_body};
use crate::cluster_api;
use crate::json::{items, with};

/// Each way. Without any, a list could not be told from one that began before a write.
const LATENCY: Duration = Duration::from_millis(2);
const BUILD_TIME: Duration = Duration::from_secs(8);
const REFUSAL: &str = "refused by the test";
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

/// A request of the controllers.
#[derive(Clone, Debug)]
pub struct Call {
    pub method: String,
    /// A cloud's starts with the service, and Kubernetes' with `/api`.
    pub path: String,
    /// For a cloud.
    pub project: String,
}

impl Call {
    /// Logins and events change nothing that counts.
    pub fn is_write(&self) -> bool {
        self.method != "GET" && !self.path.ends_with("/auth/tokens") && !self.path.contains("/events")
    }

    pub fn is(&self, method: &str, ending: &str) -> bool {
        self.method == method && self.path.ends_with(ending)
    }

    pub fn is_to_cloud(&self) -> bool {
        !self.path.starts_with("/api")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// It takes effect, and no answer comes.
    LoseReply,
    /// It has no effect, and gets this status.
    Refuse(u16),
    /// It has no effect, and gets this status and a web page from something in front of the service.
    Gateway(u16),
    /// It has no effect, and times out.
    Hang,
}

/// The cloud and the clusters at one moment.
#[derive(Clone)]
pub struct Snapshot {
    pub cloud: Cloud,
    pub management: ApiServer,
    /// It stands for every workload cluster.
    pub workload: ApiServer,
    /// Whether a MachineDeployment's new machines fail to become ready.
    pub is_boot_stalled: bool,
    pub now: Timestamp,
}

impl Default for Snapshot {
    fn default() -> Self {
        let now = Timestamp::from_second(1_800_000_000).unwrap();
        Self {
            cloud: Cloud::new(BUILD_TIME),
            management: ApiServer::default(),
            workload: ApiServer::default(),
            is_boot_stalled: false,
            now,
        }
    }
}

impl Snapshot {
    pub fn copy(&self) -> Self {
        Self {
            cloud: self.cloud.clone(),
            management: self.management.unwatched(),
            workload: self.workload.unwatched(),
            ..*self
        }
    }

    /// Plays a managed etcd's agent: a wanted member is healthy while its server runs.
    fn etcd_members(&self) -> Value {
        let agent = self.workload.objects.get(&Key::new("Deployment", "kube-system", "capo-rs-etcd"));
        let settings = agent.and_then(|it| it.pointer("/spec/template/spec/containers/0/args/2")?.as_str());
        let settings: Value = serde_json::from_str(settings.unwrap_or_default()).unwrap_or_default();
        let servers = Vec::from_iter(self.cloud.projects.values().flat_map(|it| it.model.all("servers")));
        let runs = |name: &Value| servers.iter().any(|it| it["name"] == *name && it["status"] == "ACTIVE");
        items(&settings["wanted"]).iter().map(|it| json!({"name": it[0], "isHealthy": runs(&it[0])})).collect()
    }

    /// As after a restore from a backup, or a move: the objects are new ones, with no status.
    pub fn restored(&self) -> Self {
        let mut management = ApiServer::default();
        (management.version, management.now) = (self.management.version, self.now);
        for (key, object) in &self.management.objects {
            management.put(key, with(Value::clone(object), json!({"status": null})));
        }
        Self { management, ..self.copy() }
    }
}

pub type Rule = Box<dyn FnMut(&Call) -> Option<Fault> + Send>;

pub struct State {
    pub current: Snapshot,
    pub rule: Rule,
    pub calls: Vec<Call>,
    pub events: Vec<Value>,
    pub last_write: Instant,
    /// If set, it gains one after each write.
    pub snapshots: Option<Vec<Snapshot>>,
}

#[derive(Clone)]
pub struct World {
    state: Arc<Mutex<State>>,
    start: (Timestamp, Instant),
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("World")
    }
}

impl World {
    /// Call this, and all else, in the runtime whose clock is to count.
    pub fn new(current: Snapshot) -> Self {
        let start = (current.now, Instant::now());
        let state = State {
            current,
            rule: Box::new(|_| None),
            calls: Vec::new(),
            events: Vec::new(),
            last_write: start.1,
            snapshots: None,
        };
        Self { state: Arc::new(Mutex::new(state)), start }
    }

    pub fn now(&self) -> Timestamp {
        self.start.0 + self.start.1.elapsed()
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        let (mut state, now) = (self.state.lock(), self.now());
        (state.current.now, state.current.management.now, state.current.workload.now) = (now, now, now);
        state
    }

    /// `None` is that no answer comes.
    async fn exchange<T: From<String>>(
        &self,
        call: Call,
        answer: impl FnOnce(&mut Snapshot) -> http::Response<T>,
    ) -> Option<http::Response<T>> {
        sleep(LATENCY).await;
        let fault = {
            let mut state = self.lock();
            state.last_write = if call.is_write() { Instant::now() } else { state.last_write };
            state.calls.push(call.clone());
            (state.rule)(&call)
        };
        let response = match fault {
            Some(Fault::Hang) => {
                sleep(REQUEST_TIMEOUT).await;
                return None;
            }
            Some(Fault::Refuse(code)) => {
                let body = match call.is_to_cloud() {
                    true => error_body(&call.path, code, REFUSAL),
                    false => json!({"kind": "Status", "status": "Failure", "code": code, "message": REFUSAL}),
                };
                http::Response::builder().status(code).body(body.to_string().into()).unwrap()
            }
            Some(Fault::Gateway(code)) => {
                http::Response::builder().status(code).body(String::from("<html>a private page</html>").into()).unwrap()
            }
            None | Some(Fault::LoseReply) => {
                let state = &mut *self.lock();
                let response = answer(&mut state.current);
                if call.is_write() && !call.is_to_cloud() {
                    cluster_api::play(&mut state.current.management, state.current.is_boot_stalled);
                }
                state.snapshots.iter_mut().filter(|_| call.is_write()).for_each(|all| all.push(state.current.copy()));
                response
            }
        };
        sleep(LATENCY).await;
        (fault != Some(Fault::LoseReply)).then_some(response)
    }

    /// `cluster` picks the API server. Events are kept apart from it.
    pub fn client(&self, cluster: fn(&mut Snapshot) -> &mut ApiServer) -> kube::Client {
        let world = self.clone();
        let answer = move |request: http::Request<kube::client::Body>| {
            let world = world.clone();
            async move {
                let (head, body) = request.into_parts();
                let (body, path) = (body.collect_bytes().await.unwrap(), head.uri.path().to_owned());
                if path.contains("/events") {
                    world.lock().events.extend(serde_json::from_slice(&body).ok());
                    return Ok(http::Response::new(Body::from(body)));
                }
                let call = Call { method: head.method.to_string(), path, project: String::new() };
                let answer = |now: &mut Snapshot| match head.uri.path().ends_with("/log") {
                    true => http::Response::new(now.etcd_members().to_string().into()),
                    false => cluster(now).answer(&head, &body),
                };
                let response = world.exchange(call, answer).await;
                response.ok_or_else(|| std::io::Error::other("the connection broke"))
            }
        };
        kube::Client::new(tower::service_fn(answer), "default")
    }
}

#[async_trait::async_trait]
impl capo_cloud::Network for World {
    async fn execute(&self, request: reqwest::Request) -> Option<reqwest::Response> {
        let bytes = request.body().and_then(reqwest::Body::as_bytes).unwrap_or_default();
        let body: Value = serde_json::from_slice(bytes).unwrap_or_default();
        let token = request.headers().get("x-auth-token").and_then(|it| it.to_str().ok());
        let project = token.or(body["auth"]["scope"]["project"]["id"].as_str()).unwrap_or_default().to_owned();
        let (method, url) = (request.method().as_str(), request.url());
        let call = Call { method: method.into(), path: url.path().into(), project: project.clone() };
        self.exchange(call, |it| it.cloud.answer(it.now, &project, method, url, body)).await.map(Into::into)
    }
}

/// A client of a new, empty API server, on the caller's runtime.
pub fn api_server_client() -> kube::Client {
    World::new(Snapshot::default()).client(|it| &mut it.workload)
}
