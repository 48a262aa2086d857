//! One request to a store.

use std::time::Duration;

use reqwest::{RequestBuilder, Response};

use crate::error::{Error, Result};

/// For a snapshot. Other requests have their client's timeout.
pub const TRANSFER: Duration = Duration::from_secs(3600);
const TEXT_LIMIT: usize = 64 << 20;

/// `None` if the answer has the status `unless`. `attempt` completes "cannot ...".
pub async fn send_unless(attempt: &str, request: RequestBuilder, unless: u16) -> Result<Option<Response>> {
    let response = request.send().await.map_err(|error| Error::unanswered(attempt, &error))?;
    match response.status() {
        status if status == unless => Ok(None),
        status if status.is_success() => Ok(Some(response)),
        _ => Err(Error::refused(attempt, &response)),
    }
}

pub async fn send(attempt: &str, request: RequestBuilder) -> Result<Response> {
    send_unless(attempt, request, 0).await?.ok_or_else(|| Error::transient(format!("cannot {attempt}")))
}

pub async fn bytes(attempt: &str, mut response: Response) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| Error::unanswered(attempt, &error))? {
        all.extend_from_slice(&chunk);
        if all.len() > TEXT_LIMIT {
            return Err(Error::lasting(format!("cannot {attempt}: the answer is over {} MiB", TEXT_LIMIT >> 20)));
        }
    }
    Ok(all)
}

pub fn unreadable(attempt: &str) -> Error {
    Error::transient(format!("cannot {attempt}: the answer is not an object store's"))
}
