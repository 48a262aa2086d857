//! Stands between the provider and the lab's services: records every call, and causes the faults that a test asks for.

use std::collections::HashSet;
use std::convert::Infallible;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, Method, Response, StatusCode, Uri, header};
use axum_server::tls_rustls::RustlsConfig;
use futures::stream;
use parking_lot::Mutex;

use super::{Value, json};

#[derive(Clone, Debug)]
pub struct Call {
    pub method: Method,
    /// With the query.
    pub path: String,
    pub body: Value,
}

pub enum Fault {
    /// Answer this, and pass nothing on.
    Refuse(u16, Value),
    /// Pass the call on, and answer 504.
    LoseReply,
    /// Pass the call on, and never answer.
    Hang,
    /// Pass the call on, and break the connection in the middle of the answer.
    Cut,
    /// Answer 200, with a body that never ends.
    Endless,
    /// Have the service give a list one item at a time.
    Page,
    /// Pass the call on, and change the answer.
    Edit(fn(&mut Value)),
    /// Pass the call on to this port, in place of the service's own.
    Divert(u16),
}

type Rule = Box<dyn FnMut(&Call) -> Option<Fault> + Send>;

pub struct Proxy {
    origin: Mutex<String>,
    /// The only places that it forwards to.
    ports: HashSet<String>,
    http: reqwest::Client,
    calls: Mutex<Vec<Call>>,
    rule: Mutex<Rule>,
    /// How many calls the service has answered and the proxy has not.
    hung: Mutex<usize>,
    /// When the services were working on each write.
    pub write_times: Mutex<Vec<Range<Instant>>>,
}

impl Call {
    pub fn is(&self, method: &str, ending: &str) -> bool {
        self.method == method && self.path.split('?').next().unwrap().ends_with(ending)
    }

    pub fn is_write(&self) -> bool {
        ![Method::GET, Method::HEAD].contains(&self.method) && !self.is("POST", "/auth/tokens")
    }
}

/// Returns its origin, and the certificate of its private CA.
pub async fn serve_tls(router: axum::Router) -> (String, String) {
    let mut authority = rcgen::CertificateParams::new([]).unwrap();
    authority.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    authority.distinguished_name.push(rcgen::DnType::CommonName, "private CA");
    let authority = rcgen::CertifiedIssuer::self_signed(authority, rcgen::KeyPair::generate().unwrap()).unwrap();
    let key = rcgen::KeyPair::generate().unwrap();
    let leaf = rcgen::CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &authority).unwrap();
    let tls = RustlsConfig::from_pem(leaf.pem().into(), key.serialize_pem().into()).await.unwrap();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap().into_std().unwrap();
    let origin = format!("https://{}", listener.local_addr().unwrap());
    tokio::spawn(axum_server::from_tcp_rustls(listener, tls).unwrap().serve(router.into_make_service()));
    (origin, authority.pem())
}

impl Proxy {
    pub async fn start(endpoints: impl Iterator<Item = &String>) -> Arc<Self> {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy = Arc::new(Self {
            origin: format!("http://{}", listener.local_addr().unwrap()).into(),
            hung: Mutex::default(),
            write_times: Mutex::default(),
            ports: endpoints.map(|url| reqwest::Url::parse(url).unwrap().port().unwrap().to_string()).collect(),
            http: reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).build().unwrap(),
            calls: Mutex::default(),
            rule: Mutex::new(Box::new(|_| None)),
        });
        tokio::spawn(axum::serve(listener, proxy.router()).into_future());
        proxy
    }

    fn router(self: &Arc<Self>) -> axum::Router {
        axum::Router::new().fallback(handle).with_state(self.clone())
    }

    /// Moves to an address with TLS, and returns the certificate of its private CA.
    pub async fn use_tls(self: &Arc<Self>) -> String {
        let (origin, authority) = serve_tls(self.router()).await;
        *self.origin.lock() = origin;
        authority
    }

    pub fn origin(&self) -> String {
        self.origin.lock().clone()
    }

    pub fn hung(&self) -> usize {
        *self.hung.lock()
    }

    /// `text` with the lab's URLs leading through the proxy, where the port becomes a path prefix. CAPO would take a
    /// bare number there for a version.
    pub fn reroute(&self, text: &str) -> String {
        text.replace("http://127.0.0.1:", &format!("{}/port", self.origin()))
    }

    pub fn set_rule(&self, rule: impl FnMut(&Call) -> Option<Fault> + Send + 'static) {
        *self.rule.lock() = Box::new(rule);
    }

    /// Loses the reply to each write, the first time that it is sent.
    pub fn lose_first_replies(&self) {
        self.lose_first_replies_to("");
    }

    /// The same, for the paths that hold `part`.
    pub fn lose_first_replies_to(&self, part: &'static str) {
        self.on_first_writes(move |call| call.path.contains(part).then_some(Fault::LoseReply));
    }

    /// Asks `rule` about each write, the first time that it is sent.
    pub fn on_first_writes(&self, mut rule: impl FnMut(&Call) -> Option<Fault> + Send + 'static) {
        let mut seen = HashSet::new();
        self.set_rule(move |call| {
            // Each new application credential has another name.
            let key = if call.is("POST", "/application_credentials") { call.path.clone() } else { format!("{call:?}") };
            if call.is_write() && seen.insert(key) { rule(call) } else { None }
        });
    }

    pub fn heal(&self) {
        self.set_rule(|_| None);
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().clone()
    }

    pub fn forget_calls(&self) {
        self.calls.lock().clear();
    }

    pub fn count(&self, method: &str, ending: &str) -> usize {
        self.calls.lock().iter().filter(|call| call.is(method, ending)).count()
    }

    pub fn writes(&self) -> Vec<String> {
        self.calls()
            .iter()
            .filter(|call| call.is_write())
            .map(|call| format!("{} {}", call.method, call.path))
            .collect()
    }
}

async fn handle(
    State(proxy): State<Arc<Proxy>>,
    method: Method,
    uri: Uri,
    mut headers: HeaderMap,
    body: Bytes,
) -> Response<Body> {
    let answer = |status, body: String| Response::builder().status(status).body(body.into()).unwrap();
    let target = uri.path_and_query().unwrap().as_str();
    let split = target.strip_prefix("/port").and_then(|rest| rest.split_once('/'));
    let Some((port, path)) = split.filter(|(port, _)| proxy.ports.contains(*port)) else {
        return answer(StatusCode::BAD_GATEWAY, String::new());
    };
    let call = Call {
        method: method.clone(),
        path: format!("/{path}"),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    };
    proxy.calls.lock().push(call.clone());
    let fault = (proxy.rule.lock())(&call);
    let (mut port, mut path) = (port.to_owned(), path.to_owned());
    match &fault {
        Some(Fault::Refuse(status, body)) => return answer(StatusCode::from_u16(*status).unwrap(), body.to_string()),
        Some(Fault::Endless) => {
            let chunk = Ok::<_, Infallible>(Bytes::from(vec![b' '; 1 << 20]));
            return Response::new(Body::from_stream(stream::repeat(chunk)));
        }
        Some(Fault::Divert(other)) => port = other.to_string(),
        Some(Fault::Page) if !path.contains("limit=") => {
            path += if path.contains('?') { "&limit=1" } else { "?limit=1" }
        }
        _ => {}
    }

    headers.remove(header::HOST);
    headers.remove(header::CONTENT_LENGTH);
    let request = proxy.http.request(method, format!("http://127.0.0.1:{port}/{path}")).headers(headers).body(body);
    let sent = Instant::now();
    // In its own task, so that the service finishes the call even if the caller is killed.
    let forwarded = tokio::spawn(async {
        let reply = request.send().await?;
        Ok::<_, reqwest::Error>((reply.status(), reply.headers().clone(), reply.bytes().await?))
    });
    let Ok((status, mut headers, mut bytes)) = forwarded.await.unwrap() else {
        return answer(StatusCode::BAD_GATEWAY, String::new());
    };
    proxy.write_times.lock().extend(call.is_write().then(|| sent..Instant::now()));
    match fault {
        Some(Fault::LoseReply) => return answer(StatusCode::GATEWAY_TIMEOUT, String::new()),
        Some(Fault::Hang) => {
            *proxy.hung.lock() += 1;
            std::future::pending().await
        }
        Some(Fault::Cut) => return Response::new(Body::from_stream(stream::iter([Ok("{"), Err("cut")]))),
        Some(Fault::Edit(edit)) => {
            let mut body = serde_json::from_slice(&bytes).unwrap_or(json!({}));
            edit(&mut body);
            bytes = body.to_string().into();
        }
        _ => {}
    }
    if call.is("POST", "/auth/tokens") {
        bytes = proxy.reroute(&String::from_utf8_lossy(&bytes)).into();
    }
    if call.method != Method::HEAD {
        headers.remove(header::CONTENT_LENGTH);
    }
    headers.remove(header::TRANSFER_ENCODING);
    let mut response = Response::builder().status(status).body(bytes.into()).unwrap();
    *response.headers_mut() = headers;
    response
}
