//! The testkit's cloud behind a socket, for fleets that the lab cannot hold.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, Method, Response, Uri};
use capo_testkit::cloud::Cloud;
use jiff::Timestamp;
use parking_lot::Mutex;

use super::{Value, request_kind};

#[derive(Clone, Copy)]
pub struct Pace {
    pub latency: Duration,
    /// For a server or a load balancer.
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
    pub origin: String,
    pace: Pace,
    cloud: Mutex<Cloud>,
    /// The times of each project's last second's requests.
    recent: Mutex<HashMap<String, VecDeque<Instant>>>,
    /// When each was created, by project and name.
    ports: Mutex<HashMap<(String, String), Instant>>,
    counts: Mutex<Counts>,
}

impl Simulator {
    pub async fn start(pace: Pace) -> Arc<Self> {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let simulator = Arc::new(Self {
            origin,
            pace,
            cloud: Cloud::new(pace.build_time).into(),
            recent: Mutex::default(),
            ports: Mutex::default(),
            counts: Mutex::default(),
        });
        tokio::spawn(
            axum::serve(listener, axum::Router::new().fallback(handle).with_state(simulator.clone())).into_future(),
        );
        simulator
    }

    /// With the entry `test`. A project exists once someone has logged in to it.
    pub fn clouds_yaml(&self, project: &str) -> String {
        Cloud::clouds_yaml(&self.origin, project)
    }

    pub fn counts(&self) -> Counts {
        self.counts.lock().clone()
    }

    pub fn count(&self, plural: &str) -> usize {
        self.cloud.lock().projects.values().map(|project| project.model.all(plural).count()).sum()
    }

    pub fn is_settled(&self) -> bool {
        self.cloud.lock().is_settled(Timestamp::now())
    }

    pub fn port_created(&self, project: &str, name: &str) -> Option<Instant> {
        self.ports.lock().get(&(project.into(), name.into())).copied()
    }

    /// Whether the project may send a request now.
    fn admit(&self, project: &str) -> bool {
        let mut all = self.recent.lock();
        let recent = all.entry(project.into()).or_default();
        recent.retain(|time| time.elapsed() < Duration::from_secs(1));
        let has_room = recent.len() < self.pace.requests_per_second;
        recent.extend(has_room.then(Instant::now));
        has_room
    }
}

async fn handle(
    State(this): State<Arc<Simulator>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response<String> {
    *this.counts.lock().requests.entry(request_kind(&method, uri.path())).or_default() += 1;
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    let project = headers.get("x-auth-token").map(|token| token.to_str().unwrap());
    let response = if project.is_some_and(|project| !this.admit(project)) {
        this.counts.lock().throttled += 1;
        Response::builder().status(429).body(String::new()).unwrap()
    } else {
        this.counts.lock().writes += usize::from(project.is_some() && method != Method::GET);
        let port = project.zip(body["port"]["name"].as_str());
        this.ports.lock().extend(port.map(|(project, name)| ((project.into(), name.into()), Instant::now())));
        let url = format!("{}{uri}", this.origin).parse().unwrap();
        this.cloud.lock().answer(Timestamp::now(), project.unwrap_or_default(), method.as_str(), &url, body)
    };
    tokio::time::sleep(this.pace.latency).await;
    response
}
