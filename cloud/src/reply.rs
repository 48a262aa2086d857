//! What the cloud answers.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};

/// A successful answer.
#[derive(Default)]
pub struct Reply {
    /// Null if there was no JSON.
    pub body: Value,
    pub request_id: Option<String>,
    /// In a dry run, the resource that an update would change.
    pub before: Option<Value>,
    /// Of the body, in bytes.
    pub(crate) size: usize,
    /// The cloud's own clock.
    pub(crate) date: Option<Timestamp>,
}

impl Reply {
    pub(crate) fn field<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        let value =
            self.body.get(key).ok_or_else(|| Error::unreadable("a reply", format_args!("it has no `{key}`")))?;
        T::deserialize(value).map_err(|problem| Error::malformed(&format!("`{key}`"), &problem))
    }
}
