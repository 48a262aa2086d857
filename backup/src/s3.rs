//! A folder in an S3 bucket.

use std::time::Duration;

use futures::{Stream, StreamExt};
use reqwest::{Client, Method, Url};
use rusty_s3::actions::{CreateMultipartUpload, ListObjectsV2};
use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::http::{self, TRANSFER};

const VALID: Duration = Duration::from_secs(12 * 3600);
/// With S3's 10,000 parts this is more than etcd can hold.
const PART: usize = 8 << 20;
const MOST_PAGES: usize = 100;

#[derive(Clone, Deserialize, Serialize)]
pub struct Folder {
    pub endpoint: String,
    pub bucket: String,
    pub region: String,
    /// Without a slash at either end.
    pub prefix: String,
    pub access_key: String,
    pub secret_key: String,
}

impl Folder {
    fn parts(&self) -> Result<(Bucket, Credentials)> {
        let endpoint = Url::parse(&format!("{}/", self.endpoint.trim_end_matches('/'))).map_err(Error::lasting)?;
        let bucket = Bucket::new(endpoint, UrlStyle::Path, self.bucket.clone(), self.region.clone());
        Ok((bucket.map_err(Error::lasting)?, Credentials::new(&self.access_key, &self.secret_key)))
    }

    pub(crate) fn link(&self, method: &Method, name: &str) -> Result<Url> {
        let ((bucket, login), key) = (self.parts()?, format!("{}/{name}", self.prefix));
        Ok(match *method {
            Method::HEAD => bucket.head_object(Some(&login), &key).sign(VALID),
            Method::PUT => bucket.put_object(Some(&login), &key).sign(VALID),
            Method::DELETE => bucket.delete_object(Some(&login), &key).sign(VALID),
            _ => bucket.get_object(Some(&login), &key).sign(VALID),
        })
    }

    pub(crate) async fn list(&self, http: &Client) -> Result<Vec<(String, u64)>> {
        let ((bucket, login), prefix, attempt) = (self.parts()?, format!("{}/", self.prefix), "list the bucket");
        let (mut all, mut next) = (Vec::new(), None::<String>);
        for _ in 0..MOST_PAGES {
            let mut action = bucket.list_objects_v2(Some(&login));
            action.with_prefix(prefix.as_str());
            next.into_iter().for_each(|token| action.with_continuation_token(token));
            let text = http::bytes(attempt, http::send(attempt, http.get(action.sign(VALID))).await?).await?;
            let page = ListObjectsV2::parse_response(&String::from_utf8_lossy(&text))
                .map_err(|_| http::unreadable(attempt))?;
            all.extend(
                page.contents
                    .iter()
                    .filter_map(|it| Some((it.key.strip_prefix(&prefix)?.into(), it.size.unwrap_or(0)))),
            );
            next = page.next_continuation_token.filter(|token| !token.is_empty());
            if next.is_none() {
                return Ok(all);
            }
        }
        Err(http::unreadable(attempt))
    }

    /// S3 wants each body's length first, so it goes in parts.
    pub(crate) async fn upload(
        &self,
        http: &Client,
        name: &str,
        mut chunks: impl Stream<Item = Result<Vec<u8>>> + Unpin,
    ) -> Result<()> {
        let ((bucket, login), key, attempt) = (self.parts()?, format!("{}/{name}", self.prefix), "store the snapshot");
        let login = Some(&login);
        let begun = http::send(attempt, http.post(bucket.create_multipart_upload(login, &key).sign(VALID))).await?;
        let begun =
            CreateMultipartUpload::parse_response(&String::from_utf8_lossy(&http::bytes(attempt, begun).await?));
        let id = begun.map_err(|_| http::unreadable(attempt))?.upload_id().to_owned();
        let parts = async {
            let (mut tags, mut is_over) = (Vec::<String>::new(), false);
            for number in 1..=u16::MAX {
                let mut part = Vec::with_capacity(PART);
                while part.len() < PART && !is_over {
                    match chunks.next().await {
                        Some(chunk) => part.extend(chunk?),
                        None => is_over = true,
                    }
                }
                if part.is_empty() {
                    break;
                }
                let request =
                    http.put(bucket.upload_part(login, &key, number, &id).sign(VALID)).timeout(TRANSFER).body(part);
                let stored = http::send(attempt, request).await?;
                let tag = stored.headers().get("etag").and_then(|tag| tag.to_str().ok());
                tags.push(tag.ok_or_else(|| http::unreadable(attempt))?.into());
            }
            let action = bucket.complete_multipart_upload(login, &key, &id, tags.iter().map(String::as_str));
            http::bytes(attempt, http::send(attempt, http.post(action.sign(VALID)).body(action.body())).await?).await
        };
        let stored = parts.await;
        // Its parts would be kept, and billed, where no list shows them.
        if stored.is_err() {
            _ = http.delete(bucket.abort_multipart_upload(login, &key, &id).sign(VALID)).send().await;
        }
        stored.map(drop)
    }
}
