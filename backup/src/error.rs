//! Why a backup cannot be made or read. No message holds a URL's query, since that is a credential.

use reqwest::{Response, StatusCode};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    /// Whether a store or etcd did not answer as it should, which may pass.
    pub is_transient: bool,
}

impl Error {
    pub(crate) fn lasting(message: impl ToString) -> Self {
        Self { message: message.to_string(), is_transient: false }
    }

    pub(crate) fn transient(message: impl ToString) -> Self {
        Self { message: message.to_string(), is_transient: true }
    }

    pub(crate) fn unanswered(attempt: &str, error: &reqwest::Error) -> Self {
        let mut cause: &dyn std::error::Error = error;
        while let Some(source) = cause.source() {
            cause = source;
        }
        let origin = error.url().map_or("the server".into(), |url| url.origin().ascii_serialization());
        let cause = if std::error::Error::source(error).is_some() { cause.to_string() } else { "it timed out".into() };
        Self::transient(format!("cannot {attempt}: no answer from {origin}: {cause}"))
    }

    /// The answer's own words are left out, since a tenant chooses who answers.
    pub(crate) fn refused(attempt: &str, response: &Response) -> Self {
        let status = response.status();
        let meaning = match status {
            StatusCode::PAYLOAD_TOO_LARGE | StatusCode::INSUFFICIENT_STORAGE => {
                ": the store is full, or over its quota"
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => ": the store does not accept the credential",
            StatusCode::NOT_FOUND => ": the container, the bucket or the object does not exist",
            _ => "",
        };
        let is_transient = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
        Self { message: format!("cannot {attempt}{meaning} (HTTP {})", status.as_u16()), is_transient }
    }
}
