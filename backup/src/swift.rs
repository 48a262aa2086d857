//! A container in Swift. Machines reach it by temporary URLs, and so hold no credential of Keystone's.

use capo_api::digest::hex;
use capo_cloud::direct::Account;
use reqwest::header::HeaderValue;
use reqwest::{Client, Method, RequestBuilder, Url};
use ring::hmac;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::http;

const OWNER: &str = "x-container-meta-capo-rs-owner";
const KEY: &str = "x-container-meta-temp-url-key";
/// In 2100. A machine's URL has to outlast any outage of the management cluster.
const NEVER: i64 = 4_102_444_800;
const MOST_PAGES: usize = 100;

#[derive(Clone)]
pub struct Container {
    pub(crate) url: Url,
    token: HeaderValue,
    /// The owner mark.
    pub mark: String,
    key: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    bytes: u64,
}

pub(crate) fn below(url: &Url, path: &str) -> Url {
    let mut url = url.clone();
    url.path_segments_mut().iter_mut().for_each(|segments| _ = segments.pop_if_empty().extend(path.split('/')));
    url
}

/// Names and sizes, of a container's objects or of an account's containers.
async fn list(http: &Client, url: &Url, token: &HeaderValue, prefix: &str) -> Result<Vec<(String, u64)>> {
    let (mut all, attempt) = (Vec::<(String, u64)>::new(), "list the container");
    for _ in 0..MOST_PAGES {
        let query = [("format", "json"), ("prefix", prefix), ("marker", all.last().map_or("", |(name, _)| name))];
        let request = http.get(url.clone()).header("x-auth-token", token).query(&query);
        let text = http::bytes(attempt, http::send(attempt, request).await?).await?;
        let page: Vec<Entry> = if text.is_empty() {
            Vec::new()
        } else {
            serde_json::from_slice(&text).map_err(|_| http::unreadable(attempt))?
        };
        if page.is_empty() {
            return Ok(all);
        }
        all.extend(page.into_iter().map(|entry| (entry.name, entry.bytes)));
    }
    Err(http::unreadable(attempt))
}

pub async fn containers(account: &Account, prefix: &str) -> Result<Vec<(String, u64)>> {
    list(&account.http, &account.url, &account.token, prefix).await
}

impl Container {
    pub async fn find(account: &Account, name: &str) -> Result<Option<Self>> {
        let (url, token) = (below(&account.url, name), account.token.clone());
        let request = account.http.head(url.clone()).header("x-auth-token", &token);
        let Some(found) = http::send_unless(&format!("read container {name}"), request, 404).await? else {
            return Ok(None);
        };
        let header = |name| found.headers().get(name).and_then(|value| value.to_str().ok()).map(String::from);
        Ok(Some(Self { url, token, mark: header(OWNER).unwrap_or_default(), key: header(KEY) }))
    }

    /// Also gives one that has lost its key a new one.
    pub async fn create(account: &Account, name: &str, mark: &str, key: String) -> Result<Self> {
        let (url, token) = (below(&account.url, name), account.token.clone());
        let request =
            account.http.put(url.clone()).header("x-auth-token", &token).header(OWNER, mark).header(KEY, &key);
        http::send(&format!("create container {name}"), request.header("content-length", 0)).await?;
        Ok(Self { url, token, mark: mark.into(), key: Some(key) })
    }

    pub fn has_key(&self) -> bool {
        self.key.is_some()
    }

    /// With no name it is about the container itself.
    pub(crate) fn request(&self, http: &Client, method: Method, name: Option<&str>) -> RequestBuilder {
        http.request(method, name.map_or(self.url.clone(), |name| below(&self.url, name)))
            .header("x-auth-token", &self.token)
    }

    pub(crate) async fn list(&self, http: &Client) -> Result<Vec<(String, u64)>> {
        list(http, &self.url, &self.token, "").await
    }

    /// The query that allows `method` on one object, or for ever on all whose names start with a prefix that ends in `/`.
    pub(crate) fn signed(&self, method: &Method, name: &str, expires: Option<i64>) -> Result<String> {
        let key = self.key.as_ref().ok_or_else(|| Error::lasting("the container has no key for temporary URLs"))?;
        let (path, expires) = (self.url.path(), expires.unwrap_or(NEVER));
        let (path, prefix) = (&path[path.find("/v1/").unwrap_or(0)..], name.ends_with('/').then_some(name));
        let text = format!("{method}\n{expires}\n{}{path}/{name}", prefix.map_or("", |_| "prefix:"));
        let signature = hex(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes()), text.as_bytes()).as_ref());
        let prefix = prefix.map(|prefix| format!("&temp_url_prefix={prefix}")).unwrap_or_default();
        Ok(format!("temp_url_sig={signature}&temp_url_expires={expires}{prefix}"))
    }
}
