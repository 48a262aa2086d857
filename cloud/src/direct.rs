//! The way to an object store. Its bodies are streams and not JSON, so they do not take the one send path.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Url;
use reqwest::header::HeaderValue;

use crate::allow_list::{self, Allowed};
use crate::catalog::Service;
use crate::credentials::Trust;
use crate::error::{Cause, Error, Result};
use crate::project::Project;
use crate::transport::http_client;

const TIMEOUT: Duration = Duration::from_secs(60);

/// A project's account in Swift.
pub struct Account {
    pub url: Url,
    pub token: HeaderValue,
    pub http: reqwest::Client,
}

/// `None` if the catalog has no object store.
pub async fn swift_account(project: &Project) -> Result<Option<Account>> {
    if !project.has(Service::ObjectStore).await? {
        return Ok(None);
    }
    let login = project.client.login.token().await?;
    let (url, mut token) = (login.transport.root(Service::ObjectStore).await?, login.value.clone());
    token.set_sensitive(true);
    Ok(Some(Account { url, token, http: login.transport.http().clone() }))
}

/// For a store that a tenant names. It is held to the same rules as a cloud.
pub fn client(url: &Url, ca: Option<&str>, is_insecure: bool, allowed: &[Allowed]) -> Result<reqwest::Client> {
    allow_list::check(allowed, url.clone()).map_err(|cause| Error::new(Cause::Unsupported, cause))?;
    let trust = if is_insecure { Trust::Anyone } else { ca.map_or(Trust::System, |pem| Trust::Only(pem.into())) };
    http_client(&trust, TIMEOUT, Arc::from(allowed))
}
