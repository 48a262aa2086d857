//! Why a call failed, in the cloud's own words.

use std::fmt;
use std::time::Duration;

use serde_json::Value;

use crate::catalog::Service;
use crate::error_body;

const MESSAGE_LIMIT: usize = 800;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Cause {
    /// The request did not reach the service: no connection was made, or a gateway turned it away.
    Unreachable,
    /// The request may have arrived, but no usable answer came back.
    NoAnswer,
    /// The cloud asked us to stay away for this long.
    Throttled(Duration),
    /// The credentials do not work. Keystone's 404 is this too, and never means that a resource is gone.
    Unauthorized,
    Quota,
    /// The service itself says that the resource does not exist.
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

    /// A parser's message quotes what it read, which may be any server's answer. Only what it expected is passed on.
    pub(crate) fn malformed(what: &str, problem: &serde_json::Error) -> Self {
        let text = problem.to_string();
        match text.rsplit_once(", expected ") {
            Some((_, expected)) => Self::unreadable(what, format_args!("a value is not {expected}")),
            None if text.starts_with("missing field") => Self::unreadable(what, text),
            None => Self::unreadable(what, "it has another form"),
        }
    }

    /// Classifies a reply to a call of `service` that is not a success.
    pub(crate) fn from_reply(
        service: Service,
        status: reqwest::StatusCode,
        body: &Value,
        retry_after: Option<Duration>,
    ) -> Self {
        let own = error_body::message(body);
        let message =
            own.filter(|text| !text.is_empty()).or(status.canonical_reason()).unwrap_or("no reason given").trim();
        let lower = message.to_lowercase();
        let quota = lower.contains("quota") || lower.contains("maximum number of") || lower.contains("limitexceeded");
        let cause = match status.as_u16() {
            401 => Cause::Unauthorized,
            403 | 409 | 413 if quota => Cause::Quota,
            403 | 404 if own.is_none() => {
                let message = format!("{message}, from something in front of the {} service", service.official_type());
                return Self { status: Some(status.as_u16()), ..Self::new(Cause::Unreachable, message) };
            }
            404 if error_body::says_gone(service, body) => Cause::NotFound,
            404 | 406 | 501 => Cause::Unsupported,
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

    /// Whether the service's policy refused it.
    pub fn is_forbidden(&self) -> bool {
        self.cause == Cause::Refused && self.status == Some(403)
    }

    /// Whether time alone is likely to mend it.
    pub fn is_transient(&self) -> bool {
        self.may_have_happened() || matches!(self.cause, Cause::Unreachable | Cause::Throttled(_))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_service_s_errors_are_understood() {
        use Service::*;
        let neutron = |kind, message| json!({"NeutronError": {"type": kind, "message": message}});
        let (keystone, webob) =
            (json!({"error": {"title": "", "message": "no"}}), json!({"code": "404", "title": "", "message": "no"}));
        let gateway = "Not Found, from something in front of the network service";
        for (service, status, body, cause, message) in [
            (Compute, 403, json!({"forbidden": {"message": "Quota exceeded"}}), Cause::Quota, "Quota exceeded"),
            (Network, 409, neutron("OverQuota", "Quota exceeded"), Cause::Quota, "Quota exceeded"),
            (LoadBalancer, 403, json!({"faultstring": "Quota has been met"}), Cause::Quota, "Quota has been met"),
            (Network, 409, neutron("PortInUse", "in use"), Cause::Conflict, "in use"),
            (Identity, 403, keystone.clone(), Cause::Refused, "no"),
            (Identity, 404, keystone.clone(), Cause::NotFound, "no"),
            (Image, 404, webob.clone(), Cause::NotFound, "no"),
            (Dns, 404, json!({"code": 404, "type": "zone_not_found"}), Cause::NotFound, "zone_not_found"),
            (Network, 404, neutron("PortNotFound", "no"), Cause::NotFound, "no"),
            // A path that the service does not have, or another service's answer.
            (Network, 404, neutron("HTTPNotFound", "no"), Cause::Unsupported, "no"),
            (Compute, 404, webob, Cause::Unsupported, "no"),
            (Network, 404, keystone, Cause::Unsupported, "no"),
            // Not OpenStack's.
            (Network, 404, Value::Null, Cause::Unreachable, gateway),
            (Network, 404, json!({"message": "no route"}), Cause::Unreachable, gateway),
            (Network, 400, json!({"error": {"code": 400, "message": "private"}}), Cause::Refused, "Bad Request"),
            (Network, 502, json!({"page": {"message": "private"}}), Cause::ServerError, "Bad Gateway"),
        ] {
            let error = Error::from_reply(service, status.try_into().unwrap(), &body, None);
            assert_eq!((error.cause, error.message.as_str()), (cause, message));
        }
    }

    #[test]
    fn an_answer_of_another_form_is_not_quoted() {
        let problem = serde_json::from_value::<Vec<String>>(json!("private, expected nothing")).unwrap_err();
        assert_eq!(
            Error::malformed("`a`", &problem).message,
            "the cloud sent `a` that cannot be read: a value is not a sequence"
        );
    }

    #[test]
    fn messages_are_bounded_and_hold_no_secret() {
        let error = Error::new(Cause::Refused, format!("bad value hunter2 {}", "é".repeat(900))).without(&["hunter2"]);
        assert!(error.message.starts_with("bad value [hidden] é") && error.message.len() < 810);
    }
}
