//! The one send path: login, budget, metrics and retries.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::budget::{Budget, LONGEST_WAIT};
use crate::error::{Cause, Error, Result};
use crate::login::{Login, Token};
use crate::metrics::Metrics;
use crate::request::{Collection, Request};

const RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(200);

/// Sends requests with one set of credentials.
#[derive(Clone)]
pub struct Client {
    pub(crate) login: Arc<Login>,
    pub(crate) budget: Arc<Budget>,
    pub(crate) metrics: Metrics,
    pub(crate) project_id: Arc<str>,
    pub(crate) rehearsal: Option<Arc<crate::rehearsal::Rehearsal>>,
}

/// A successful answer.
pub struct Reply {
    /// Null if there was no JSON.
    pub body: Value,
    pub request_id: Option<String>,
    /// In a rehearsal, the resource that an update would change.
    pub before: Option<Value>,
    /// Of the body, in bytes.
    pub(crate) size: usize,
    /// The cloud's own clock.
    pub(crate) date: Option<Timestamp>,
}

impl Client {
    /// Sends `request`, with a few quick retries where they are safe. Longer waits are the caller's.
    pub async fn send(&self, request: &Request) -> Result<Reply> {
        match &self.rehearsal {
            Some(rehearsal) => Box::pin(rehearsal.send(self, request)).await,
            None => self.send_now(request).await,
        }
    }

    pub(crate) async fn send_now(&self, request: &Request) -> Result<Reply> {
        let (mut retries, mut logged_in_again) = (0, false);
        loop {
            let token = self.login.token().await?;
            let error = match self.attempt(&token, request).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            let repeatable = match error.cause {
                Cause::Unauthorized if !logged_in_again => {
                    logged_in_again = true;
                    self.login.discard(&token).await;
                    continue;
                }
                Cause::Unreachable => {
                    self.login.unreachable(&token).await;
                    true
                }
                Cause::Throttled(pause) => pause <= LONGEST_WAIT,
                // A write that failed halfway needs a look at the cloud first.
                Cause::ServerError => request.method == Method::GET,
                _ => false,
            };
            if !repeatable || retries == RETRIES {
                return Err(error);
            }
            tokio::time::sleep((FIRST_BACKOFF * 3u32.pow(retries)).mul_f32(0.5 + fastrand::f32())).await;
            retries += 1;
        }
    }

    async fn attempt(&self, token: &Token, request: &Request) -> Result<Reply> {
        let _turn = self.budget.turn().await?;
        let result = self.metrics.measure(request.label, token.transport.send(request)).await;
        let secrets = [token.value.to_str().unwrap_or_default(), request.secret().unwrap_or_default()];
        let result = result.map_err(|error| error.without(&secrets));
        match &result {
            Ok(reply) => tracing::debug!(?request, request_id = reply.request_id, "OpenStack request"),
            Err(error) => {
                tracing::debug!(?request, %error, "OpenStack request failed");
                if let Cause::Throttled(pause) = error.cause {
                    self.budget.pause(error, pause);
                }
            }
        }
        result
    }

    /// One resource by id, or `None` if the cloud says that there is none.
    pub async fn get<T: DeserializeOwned>(&self, collection: Collection, id: &str) -> Result<Option<T>> {
        match self.send(&collection.get(id)).await {
            Ok(reply) => reply.field(collection.singular).map(Some),
            Err(error) if error.cause == Cause::NotFound => Ok(None),
            // What is gone is in no domain, so Keystone refuses a domain manager before it looks.
            Err(error) if collection.service == crate::Service::Identity && error.status == Some(403) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Reply {
    pub(crate) fn field<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        let value =
            self.body.get(key).ok_or_else(|| Error::unreadable("a reply", format_args!("it has no `{key}`")))?;
        T::deserialize(value).map_err(|problem| Error::unreadable(&format!("`{key}`"), problem))
    }
}
