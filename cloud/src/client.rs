//! The one send path: login, budget, metrics and retries.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use serde::de::DeserializeOwned;
use tracing::Instrument;
use tracing::field::Empty;

use crate::budget::{Budget, LONGEST_WAIT};
use crate::dry_run::DryRun;
use crate::error::{Cause, Result};
use crate::login::{Login, Token};
use crate::metrics::Metrics;
use crate::reply::Reply;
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
    pub(crate) dry_run: Option<Arc<DryRun>>,
}

impl Client {
    /// Sends `request`, with a few quick retries where they are safe. Longer waits are the caller's.
    pub async fn send(&self, request: &Request) -> Result<Reply> {
        let Some(dry_run) = &self.dry_run else { return Box::pin(self.send_now(request)).await };
        let read = match dry_run.read_for(request) {
            Some(read) => Some(Box::pin(self.send_now(&read)).await?),
            None => None,
        };
        dry_run.answer(request, read)
    }

    async fn send_now(&self, request: &Request) -> Result<Reply> {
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
        let (resource, verb) = request.label;
        let span = tracing::debug_span!(
            "request",
            otel.name = format!("{resource}_{verb}"),
            otel.kind = "client",
            request_id = Empty,
            otel.status_code = Empty
        );
        let result = self.metrics.measure(request.label, token.transport.send(request)).instrument(span.clone()).await;
        span.record("request_id", result.as_ref().map_or_else(|error| &error.request_id, |reply| &reply.request_id));
        span.record("otel.status_code", result.is_err().then_some("error"));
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
            Err(error) => Err(error),
        }
    }
}
