use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::Response;
use axum_server::tls_rustls::RustlsConfig;
use capo_cloud::{Clouds, Credentials, Project, Settings};
use parking_lot::Mutex;
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Call {
    pub method: String,
    /// With the query.
    pub path: String,
    pub headers: axum::http::HeaderMap,
}

/// `None` never answers.
pub type Answer = Option<Response<Body>>;
type Script = Box<dyn FnMut(&Call) -> Answer + Send>;

pub struct Mock {
    pub origin: String,
    pub calls: Mutex<Vec<Call>>,
    pub keystone: Mutex<Keystone>,
    script: Mutex<Script>,
}

pub struct Keystone {
    pub logins: usize,
    pub status: u16,
    pub expires_at: &'static str,
}

pub fn reply(status: u16, body: Value) -> Answer {
    reply_with(status, ("x-openstack-request-id", "req-1"), body)
}

pub fn reply_with(status: u16, (header, value): (&str, &str), body: Value) -> Answer {
    Response::builder().status(status).header(header, value).body(body.to_string().into()).ok()
}

pub fn clouds() -> Clouds {
    clouds_with_timeout(Duration::from_secs(60))
}

pub fn clouds_with_timeout(request_timeout: Duration) -> Clouds {
    let settings = Settings { requests_per_second: 1000, request_timeout, ..Settings::default() };
    Clouds::new(settings, &prometheus::Registry::new()).unwrap()
}

impl Mock {
    pub async fn start(script: impl FnMut(&Call) -> Answer + Send + 'static) -> Arc<Self> {
        Self::serve(None, script).await
    }

    pub async fn serve(tls: Option<RustlsConfig>, script: impl FnMut(&Call) -> Answer + Send + 'static) -> Arc<Self> {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let mock = Arc::new(Self {
            origin: format!("{}://{}", if tls.is_some() { "https" } else { "http" }, listener.local_addr().unwrap()),
            calls: Mutex::default(),
            keystone: Mutex::new(Keystone { logins: 0, status: 201, expires_at: "2020-01-01T01:00:00.000000Z" }),
            script: Mutex::new(Box::new(script)),
        });
        let service = Router::new().fallback(handle).with_state(mock.clone()).into_make_service();
        match tls {
            Some(tls) => _ = tokio::spawn(axum_server::from_tcp_rustls(listener, tls).unwrap().serve(service)),
            None => _ = tokio::spawn(axum_server::from_tcp(listener).unwrap().serve(service)),
        }
        mock
    }

    pub fn credentials(&self, password: &str, rest: &str, cacert: &str) -> Credentials {
        let auth = format!("{{auth_url: '{}', user_id: u, password: {password}, project_id: p}}", self.origin);
        Credentials::parse(format!("clouds: {{c: {{auth: {auth}, {rest}}}}}").as_bytes(), "c", None, cacert.as_bytes())
            .unwrap()
    }

    pub async fn project(&self) -> Project {
        clouds().connect(&self.credentials("hunter2", "", "")).await.unwrap()
    }

    pub fn logins(&self) -> usize {
        self.keystone.lock().logins
    }

    pub fn paths(&self) -> Vec<String> {
        self.calls.lock().iter().map(|call| call.path.clone()).collect()
    }

    fn log_in(&self) -> Answer {
        let mut keystone = self.keystone.lock();
        keystone.logins += 1;
        let closed = format!("http://{}", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
        let service = |kind, path| {
            let public = json!({"interface": "public", "url": format!("{}{path}", self.origin)});
            json!({"type": kind, "endpoints": [public, {"interface": "internal", "url": closed}]})
        };
        let token = json!({
            "issued_at": "2020-01-01T00:00:00.000000Z",
            "expires_at": keystone.expires_at,
            "project": {"id": "p"},
            "user": {"id": "u"},
            "catalog": [service("compute", "/nova/v2.1/p"), service("network", "/"), service("image", "/glance")],
        });
        let body = json!({"token": token, "error": {"title": "Not Found", "message": "hunter2 is not right"}});
        reply_with(keystone.status, ("x-subject-token", &format!("token-{}", keystone.logins)), body)
    }
}

async fn handle(State(mock): State<Arc<Mock>>, request: Request) -> Response<Body> {
    let path = request.uri().path_and_query().unwrap().to_string();
    let call = Call { method: request.method().to_string(), path, headers: request.headers().clone() };
    axum::body::to_bytes(request.into_body(), usize::MAX).await.unwrap();
    let answer = if call.path == "/v3/auth/tokens" {
        mock.log_in()
    } else {
        mock.calls.lock().push(call.clone());
        (mock.script.lock())(&call)
    };
    match answer {
        Some(response) => response,
        None => std::future::pending().await,
    }
}
