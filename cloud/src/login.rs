//! One Keystone login, shared by everyone with the same credentials.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::allow_list::{self, Allowed};
use crate::catalog;
use crate::catalog::Service;
use crate::credentials::{Credentials, Interface};
use crate::error::{Cause, Error, Result};
use crate::metrics::Metrics;
use crate::neutron::Common;
use crate::transport::{self, Http, Transport};

/// A failed login answers for everyone this long, so that many machines with a bad password lock no account.
const FAILURE_HOLDS: Duration = Duration::from_secs(5);
/// After this, endpoints that could not be reached are tried again.
const FALLBACK: Duration = Duration::from_secs(600);
const LONGEST_LIFE: Duration = Duration::from_secs(24 * 3600);

pub(crate) struct Login {
    pub credentials: Credentials,
    http: Http,
    metrics: Metrics,
    allowed: Arc<[Allowed]>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    token: Option<Arc<Token>>,
    /// The last failure, and when it stops answering for a new attempt.
    failure: Option<(Error, Instant)>,
    /// Until when the public endpoints take the place of the preferred ones.
    fallback: Option<Instant>,
}

pub(crate) struct Token {
    pub transport: Transport,
    /// Or the domain's, for a domain manager.
    pub project_id: String,
    pub user_id: String,
    /// Those that the catalog has.
    pub services: Vec<Service>,
    pub has_volumev3: bool,
    /// Those that a workload cluster calls.
    pub public_roots: Vec<reqwest::Url>,
    /// Whether its endpoints are the public ones, in place of those that could not be reached.
    is_fallback: bool,
    pub rights: Rights,
    pub value: HeaderValue,
    renew_at: Instant,
    expires_at: Instant,
}

/// What a login may do.
#[derive(Clone, Debug)]
pub struct Rights {
    pub roles: Vec<Common>,
    /// A password may, and an application credential only if it is unrestricted.
    pub may_create_credentials: bool,
}

// Everything comes from the login's reply: access rules may forbid validating one's own token.
#[derive(Deserialize)]
struct Issued {
    project: Option<Id>,
    domain: Option<Id>,
    user: Id,
    issued_at: Option<Timestamp>,
    expires_at: Timestamp,
    #[serde(default)]
    catalog: Vec<catalog::Entry>,
    #[serde(default)]
    roles: Vec<Common>,
    application_credential: Option<Value>,
}

#[derive(Deserialize)]
struct Id {
    id: String,
}

impl Login {
    pub fn new(credentials: Credentials, http: Http, metrics: Metrics, allowed: Arc<[Allowed]>) -> Self {
        Self { credentials, http, metrics, allowed, state: Mutex::default() }
    }

    /// The current token, renewed when four fifths of its life are over.
    pub async fn token(&self) -> Result<Arc<Token>> {
        let mut state = self.state.lock().await;
        if let Some(token) = state.token.as_ref().filter(|token| Instant::now() < token.renew_at) {
            return Ok(token.clone());
        }
        let error = match state.failure.as_ref().filter(|(_, until)| Instant::now() < *until) {
            Some((error, _)) => error.clone(),
            None => match self.metrics.measure(("token", "create"), self.log_in(state.fallback)).await {
                Ok(token) => {
                    state.failure = None;
                    return Ok(state.token.insert(Arc::new(token)).clone());
                }
                Err(error) => {
                    let asked = if let Cause::Throttled(pause) = error.cause { pause } else { Duration::ZERO };
                    state.failure = Some((error.clone(), Instant::now() + FAILURE_HOLDS.max(asked)));
                    error
                }
            },
        };
        // An early renewal may fail without harm.
        state.token.clone().filter(|token| Instant::now() < token.expires_at).ok_or(error)
    }

    /// Drops `refused`, unless someone has replaced it already.
    pub async fn discard(&self, refused: &Arc<Token>) {
        self.state.lock().await.token.take_if(|token| Arc::ptr_eq(token, refused));
    }

    /// Switches a preferred interface that cannot be reached to the public one.
    pub async fn unreachable(&self, token: &Arc<Token>) {
        let mut state = self.state.lock().await;
        if self.credentials.interface.or_public
            && !token.is_fallback
            && state.token.take_if(|it| Arc::ptr_eq(it, token)).is_some()
        {
            tracing::warn!(
                interface = self.credentials.interface.name,
                "endpoints unreachable; using the public ones for a while"
            );
            state.fallback = Some(Instant::now() + FALLBACK);
        }
    }

    async fn log_in(&self, fallback: Option<Instant>) -> Result<Token> {
        let Credentials { auth_url, login, secret, region, interface, .. } = &self.credentials;
        allow_list::check(&self.allowed, auth_url.clone())
            .map_err(|cause| Error::new(Cause::Unauthorized, format!("auth_url: {cause}")))?;
        let began = Instant::now();
        let request = self.http.client.post(format!("{auth_url}/auth/tokens")).header(CONTENT_TYPE, "application/json");
        let (mut reply, mut headers) =
            transport::exchange(&self.http, Service::Identity, request.body(login.expose_secret().to_owned()))
                .await
                .map_err(|error| refusal(error.without(&[secret.expose_secret()])))?;

        let not_keystone = || refusal(Error::new(Cause::Refused, "auth_url did not answer with a Keystone v3 token"));
        let value = headers.remove("x-subject-token").ok_or_else(not_keystone)?;
        let issued = reply.body.get_mut("token").and_then(|token| Issued::deserialize(token.take()).ok());
        let issued = issued.ok_or_else(not_keystone)?;
        let project = issued
            .project
            .or(issued.domain)
            .ok_or_else(|| refusal(Error::new(Cause::Refused, "the token has no project")))?;
        // Measured on Keystone's clock alone, in case ours differs.
        let life = issued.expires_at.duration_since(issued.issued_at.or(reply.date).unwrap_or_else(Timestamp::now));
        let life = Duration::try_from(life).unwrap_or_default().min(LONGEST_LIFE);

        let public = Interface { name: "public", or_public: false };
        let fallback = fallback.filter(|until| began < *until);
        let (is_fallback, renew_at) = (fallback.is_some(), began + life * 4 / 5);
        let interface = if is_fallback { &public } else { interface };
        let root = |service| match service {
            Service::Identity => Ok(auth_url.clone()),
            _ => catalog::find(&issued.catalog, service, region.as_deref(), interface)
                .and_then(|url| allow_list::check(&self.allowed, url)),
        };
        let public = Interface { name: "public", or_public: false };
        let public = |service| catalog::find(&issued.catalog, service, region.as_deref(), &public).ok();
        let public_roots = Service::CALLED.into_iter().filter_map(public).chain([auth_url.clone()]);
        Ok(Token {
            transport: Transport::new(self.http.clone(), value.clone(), root).await?,
            project_id: project.id,
            user_id: issued.user.id,
            services: Service::CALLED
                .into_iter()
                .filter(|it| catalog::lists(&issued.catalog, *it, region.as_deref()))
                .collect(),
            has_volumev3: catalog::has_type(&issued.catalog, "volumev3"),
            public_roots: public_roots.collect(),
            is_fallback,
            rights: Rights {
                roles: issued.roles,
                may_create_credentials: issued.application_credential.is_none_or(|it| it["restricted"] == false),
            },
            value,
            renew_at: fallback.map_or(renew_at, |until| until.min(renew_at)),
            expires_at: began + life,
        })
    }
}

/// A login's failure must not pass for the outcome of the call that needed it, which was never sent.
fn refusal(error: Error) -> Error {
    let cause = match error.cause {
        Cause::Throttled(_) => error.cause,
        _ if error.is_transient() => Cause::Unreachable,
        _ => Cause::Unauthorized,
    };
    Error { cause, message: format!("Keystone login failed: {}", error.message), ..error }
}
