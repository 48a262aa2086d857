//! HTTP, and the only module that knows the `openstack` crate.

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use openstack::auth::AuthType;
use openstack::session::{ServiceType, Session};
use openstack::{EndpointFilters, ErrorKind};
use reqwest::header::{ACCEPT, DATE, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{RequestBuilder, Url, redirect, tls};
use serde_json::Value;

use crate::allow_list::Allowed;
use crate::catalog::{self, Service};
use crate::credentials::Trust;
use crate::error::{Cause, Error, Result};
use crate::link_local::Resolver;
use crate::reply::Reply;
use crate::request::Request;

const USER_AGENT: &str = concat!("capo-rs/", env!("CARGO_PKG_VERSION"));
/// Nova's, unless a request needs more. It is the oldest that CAPO accepts.
const BASE_MICROVERSION: u16 = 38;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REPLY_LIMIT: usize = 32 << 20;
const RETRY_AFTER_LIMIT: Duration = Duration::from_secs(300);

/// Takes the place of the network, for a cloud in the same process.
#[async_trait]
pub trait Network: Debug + Send + Sync {
    /// `None` is that no answer came.
    async fn execute(&self, request: reqwest::Request) -> Option<reqwest::Response>;
}

/// An HTTP client, and where its requests go.
#[derive(Clone)]
pub(crate) struct Http {
    pub client: reqwest::Client,
    pub network: Option<Arc<dyn Network>>,
}

impl Http {
    async fn execute(&self, builder: RequestBuilder) -> Result<reqwest::Response> {
        let Some(network) = &self.network else { return builder.send().await.map_err(failed) };
        let response = network.execute(builder.build().map_err(failed)?).await;
        response.ok_or_else(|| Error::new(Cause::NoAnswer, "no answer from the cloud"))
    }
}

pub(crate) fn http_client(trust: &Trust, timeout: Duration, allowed: Arc<[Allowed]>) -> Result<reqwest::Client> {
    let builder = reqwest::Client::builder()
        .user_agent(USER_AGENT)
        .dns_resolver(Arc::new(Resolver(allowed)))
        .min_tls_version(tls::Version::TLS_1_2)
        // A redirect would carry the token to another host.
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT.min(timeout))
        // Shorter than common servers' keep-alive, so that a write rarely meets a connection as it closes.
        .pool_idle_timeout(Duration::from_secs(4))
        .timeout(timeout);
    let unusable = |error: &dyn std::error::Error| {
        Error::new(Cause::Unauthorized, format!("cacert is not usable: {}", root_cause(error)))
    };
    let checked = |pem| crate::tls::config(pem).map_err(|error| unusable(&*error));
    let builder = match trust {
        Trust::Anyone => builder.tls_built_in_root_certs(false).danger_accept_invalid_certs(true),
        Trust::System => builder.use_preconfigured_tls(checked(None)?),
        Trust::Only(pem) => builder.use_preconfigured_tls(checked(Some(pem))?),
    };
    builder.build().map_err(|error| unusable(&error))
}

/// One token and the endpoints that came with it.
pub(crate) struct Transport(Session, Http);

#[derive(Debug)]
struct TokenAuth {
    token: HeaderValue,
    roots: HashMap<&'static str, std::result::Result<Url, String>>,
}

#[async_trait]
impl AuthType for TokenAuth {
    async fn authenticate(&self, _: &reqwest::Client, request: RequestBuilder) -> openstack::Result<RequestBuilder> {
        Ok(request.header("x-auth-token", self.token.clone()))
    }

    async fn get_endpoint(&self, _: &reqwest::Client, kind: &str, _: &EndpointFilters) -> openstack::Result<Url> {
        let root = self.roots.get(kind).cloned().unwrap_or_else(|| Err(format!("{kind} is not a known service")));
        root.map_err(|cause| openstack::Error::new(ErrorKind::EndpointNotFound, cause))
    }

    /// A new login makes a new session, which also drops the endpoints that this one has cached.
    async fn refresh(&self, _: &reqwest::Client) -> openstack::Result<()> {
        Ok(())
    }
}

impl ServiceType for Service {
    fn catalog_type(&self) -> &'static str {
        self.official_type()
    }

    fn version_discovery_supported(&self) -> bool {
        false
    }
}

impl Transport {
    pub async fn new(
        http: Http,
        mut token: HeaderValue,
        root: impl Fn(Service) -> std::result::Result<Url, String>,
    ) -> Result<Self> {
        token.set_sensitive(true);
        let roots = Service::CALLED.map(|service| (service.official_type(), root(service))).into();
        let session = Session::new_with_client(http.client.clone(), TokenAuth { token, roots }).await;
        Ok(Self(session.map_err(unsupported)?, http))
    }

    pub async fn root(&self, service: Service) -> Result<Url> {
        self.0.get_endpoint(service, &[] as &[&str]).await.map_err(unsupported)
    }

    pub fn http(&self) -> &reqwest::Client {
        &self.1.client
    }

    pub async fn send(&self, request: &Request) -> Result<Reply> {
        // URL handling drops these segments, which would turn a call on one resource into one on its collection.
        if request.path.iter().any(|segment| matches!(segment.as_str(), "" | "." | "..")) {
            return Err(Error::new(Cause::NotFound, "an id cannot be empty or only dots"));
        }
        let mut url = self.0.get_endpoint(request.service, &request.path).await.map_err(unsupported)?;
        if request.path.is_empty() {
            let through_version = url.path().split('/').position(catalog::is_version).map_or(0, |at| at + 1);
            url.set_path(&(url.path().split('/').take(through_version).collect::<Vec<_>>().join("/") + "/"));
        }
        let http = self.0.client().inner();
        let mut builder = http.request(request.method.clone(), url).query(&request.query);
        let microversion = match (request.service, request.microversion) {
            _ if request.path.is_empty() => None,
            (Service::Compute, minor) => Some(format!("compute 2.{}", minor.unwrap_or(BASE_MICROVERSION))),
            (Service::BlockStorage, Some(minor)) => Some(format!("volume 3.{minor}")),
            _ => None,
        };
        if let Some(microversion) = microversion {
            builder = builder.header("openstack-api-version", microversion);
        }
        if let Some(body) = &request.body {
            builder = builder.json(body);
        }
        // The session's own send flattens errors to text, which loses whether the request ever left.
        let builder = self.0.auth_type().authenticate(http, builder).await.map_err(unsupported)?;
        Ok(exchange(&self.1, request.service, builder).await?.0)
    }
}

fn unsupported(error: openstack::Error) -> Error {
    Error::new(Cause::Unsupported, error.to_string())
}

/// Sends one request. The error's message is not yet cleared of secrets.
pub(crate) async fn exchange(http: &Http, service: Service, builder: RequestBuilder) -> Result<(Reply, HeaderMap)> {
    let mut response = http.execute(builder.header(ACCEPT, "application/json")).await?;
    let headers = std::mem::take(response.headers_mut());
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > REPLY_LIMIT {
            return Err(Error::unreadable("a reply", format_args!("it is over {} MiB", REPLY_LIMIT >> 20)));
        }
    }
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    let http_date = |text| jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok();
    let date = header(DATE.as_str()).and_then(http_date);
    let request_id = header("x-openstack-request-id").or(header("x-compute-request-id"));
    let request_id = request_id.filter(|id| is_request_id(id)).map(String::from);
    let body = serde_json::from_slice(&bytes).unwrap_or(Value::Null);
    // Such as a gateway's maintenance page, which would pass for a finished deletion.
    if response.status() == reqwest::StatusCode::OK && body.is_null() && bytes.trim_ascii_start().starts_with(b"<") {
        return Err(Error::unreadable("a reply", "it is a web page"));
    }
    if response.status().is_success() {
        return Ok((Reply { body, request_id, date, size: bytes.len(), before: None }, headers));
    }
    let retry_after = header(RETRY_AFTER.as_str()).and_then(|text| {
        let until = || http_date(text)?.duration_since(date.unwrap_or_else(Timestamp::now)).try_into().ok();
        Some(text.parse().ok().map(Duration::from_secs).or_else(until)?.min(RETRY_AFTER_LIMIT))
    });
    Err(Error { request_id, ..Error::from_reply(service, response.status(), &body, retry_after) })
}

fn is_request_id(text: &str) -> bool {
    text.len() <= 64 && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

fn failed(error: reqwest::Error) -> Error {
    let origin = error.url().map_or("the cloud".into(), |url| url.origin().ascii_serialization());
    let why = if error.is_timeout() { "timed out".into() } else { root_cause(&error) };
    if error.is_connect() || error.is_builder() {
        Error::new(Cause::Unreachable, format!("cannot reach {origin}: {why}"))
    } else {
        Error::new(Cause::NoAnswer, format!("no answer from {origin}: {why}"))
    }
}

fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
