//! Why a call failed, in the cloud's own words.

use std::fmt;
use std::time::Duration;

use serde_json::Value;

const MESSAGE_LIMIT: usize = 800;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Cause {
    /// No connection was made, so nothing was sent.
    Unreachable,
    /// The request may have arrived, but no usable answer came back.
    NoAnswer,
    /// The cloud asked us to stay away for this long.
    Throttled(Duration),
    /// The credentials do not work. Keystone's 404 is this too, and never means that a resource is gone.
    Unauthorized,
    Quota,
    NotFound,
    Conflict,
    /// Any other 5xx. A write may have happened.
    ServerError,
    /// The cloud has no such service, version or feature.
    Unsupported,
    Refused,
}

#[derive(Clone, Debug, thiserror::Error)]
pub struct Error {
    pub cause: Cause,
    pub status: Option<u16>,
    pub message: String,
    pub request_id: Option<String>,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.message, self.reference())
    }
}

impl Error {
    /// The reply's status and request id, as they follow the message.
    pub fn reference(&self) -> String {
        match (self.status, &self.request_id) {
            (Some(status), Some(id)) => format!(" (HTTP {status}, request id {id})"),
            (Some(status), None) => format!(" (HTTP {status})"),
            (None, _) => String::new(),
        }
    }

    pub(crate) fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, status: None, message: message.into(), request_id: None }
    }

    pub(crate) fn unreadable(what: &str, problem: impl fmt::Display) -> Self {
        Self::new(Cause::NoAnswer, format!("the cloud sent {what} that cannot be read: {problem}")).without(&[])
    }

    /// Classifies a reply that is not a success.
    pub(crate) fn from_reply(status: reqwest::StatusCode, body: &Value, retry_after: Option<Duration>) -> Self {
        let message = cloud_message(body).or(status.canonical_reason()).unwrap_or("no reason given").trim();
        let lower = message.to_lowercase();
        let quota = lower.contains("quota") || lower.contains("maximum number of") || lower.contains("limitexceeded");
        let cause = match status.as_u16() {
            401 => Cause::Unauthorized,
            403 | 409 | 413 if quota => Cause::Quota,
            404 => Cause::NotFound,
            406 | 501 => Cause::Unsupported,
            409 => Cause::Conflict,
            429 => Cause::Throttled(retry_after.unwrap_or(Duration::from_secs(1))),
            500.. => Cause::ServerError,
            _ => Cause::Refused,
        };
        let message =
            if status.is_redirection() { "the cloud answered with a redirect, and none is followed" } else { message };
        Self { status: Some(status.as_u16()), ..Self::new(cause, message) }
    }

    /// Removes secrets that the cloud echoed, and bounds the message.
    pub(crate) fn without(mut self, secrets: &[&str]) -> Self {
        for secret in secrets.iter().filter(|secret| !secret.is_empty()) {
            self.message = self.message.replace(secret, "[hidden]");
        }
        if self.message.len() > MESSAGE_LIMIT {
            self.message.truncate(self.message.floor_char_boundary(MESSAGE_LIMIT));
            self.message.push_str("...");
        }
        self
    }

    /// Whether a write that failed like this may still have taken effect.
    pub fn may_have_happened(&self) -> bool {
        matches!(self.cause, Cause::NoAnswer | Cause::ServerError)
    }

    /// Whether time alone is likely to mend it.
    pub fn is_transient(&self) -> bool {
        self.may_have_happened() || matches!(self.cause, Cause::Unreachable | Cause::Throttled(_))
    }
}

/// Only OpenStack's error shapes are read, so a Secret cannot be used to read some other server's pages.
fn cloud_message(body: &Value) -> Option<&str> {
    let wrapped = || body.as_object()?.values().find_map(|inner| inner.get("message"));
    let found = body.get("faultstring").or_else(wrapped).or_else(|| body.get("title").and(body.get("message")));
    found.or_else(|| body.get("NeutronError"))?.as_str().filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_service_s_errors_are_understood() {
        for (status, body, cause, message) in [
            (
                403,
                json!({"forbidden": {"message": "Quota exceeded for cores"}}),
                Cause::Quota,
                "Quota exceeded for cores",
            ),
            (409, json!({"NeutronError": {"message": "Quota exceeded"}}), Cause::Quota, "Quota exceeded"),
            (403, json!({"faultstring": "Quota has been met"}), Cause::Quota, "Quota has been met"),
            (409, json!({"NeutronError": {"message": "in use"}}), Cause::Conflict, "in use"),
            (403, json!({"error": {"message": "policy"}}), Cause::Refused, "policy"),
            (404, json!({"title": "Not Found", "message": "No image"}), Cause::NotFound, "No image"),
            (502, json!({"page": "of some other server"}), Cause::ServerError, "Bad Gateway"),
        ] {
            let error = Error::from_reply(status.try_into().unwrap(), &body, None);
            assert_eq!((error.cause, error.message.as_str()), (cause, message));
        }
    }

    #[test]
    fn messages_are_bounded_and_hold_no_secret() {
        let error = Error::new(Cause::Refused, format!("bad value hunter2 {}", "é".repeat(900))).without(&["hunter2"]);
        assert!(error.message.starts_with("bad value [hidden] é") && error.message.len() < 810);
    }
}
