//! The objects of one cluster's backups, wherever they are.

use futures::Stream;
use jiff::Timestamp;
use reqwest::{Body, Client, Method, RequestBuilder, Response, Url};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::http::{self, TRANSFER};
use crate::s3::Folder;
use crate::swift::{self, Container};

/// All that machines may write lies below this.
pub(crate) const SNAPSHOTS: &str = "snapshots/";
const LINK_SECONDS: i64 = 12 * 3600;

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Place {
    #[serde(skip)]
    Swift(Container),
    /// A container's URL, with the query that lets a machine add snapshots, and neither read nor delete any.
    TempUrl(String),
    S3(Folder),
}

#[derive(Clone)]
pub struct Store {
    pub http: Client,
    pub place: Place,
}

impl Store {
    fn request(&self, method: Method, name: &str) -> Result<RequestBuilder> {
        Ok(match &self.place {
            Place::Swift(container) => container.request(&self.http, method, Some(name)),
            Place::TempUrl(url) => {
                self.http.request(method, swift::below(&Url::parse(url).map_err(Error::lasting)?, name))
            }
            Place::S3(folder) => self.http.request(method.clone(), folder.link(&method, name)?),
        })
    }

    /// What the machines are given.
    pub fn for_machines(&self) -> Result<Place> {
        let Place::Swift(container) = &self.place else { return Ok(self.place.clone()) };
        Ok(Place::TempUrl(format!("{}?{}", container.url, container.signed(&Method::PUT, SNAPSHOTS, None)?)))
    }

    /// A URL from which anyone can read one object, for some hours.
    pub fn link(&self, name: &str, now: Timestamp) -> Result<String> {
        match &self.place {
            Place::Swift(container) => {
                let query = container.signed(&Method::GET, name, Some(now.as_second() + LINK_SECONDS))?;
                Ok(format!("{}?{query}", swift::below(&container.url, name)))
            }
            Place::S3(folder) => Ok(folder.link(&Method::GET, name)?.into()),
            Place::TempUrl(_) => Err(Error::lasting("a machine may only write")),
        }
    }

    /// Names and sizes.
    pub async fn list(&self) -> Result<Vec<(String, u64)>> {
        match &self.place {
            Place::Swift(container) => container.list(&self.http).await,
            Place::S3(folder) => folder.list(&self.http).await,
            Place::TempUrl(_) => Err(Error::lasting("a machine may only write")),
        }
    }

    pub async fn get(&self, name: &str) -> Result<Option<Response>> {
        http::send_unless(&format!("read {name}"), self.request(Method::GET, name)?.timeout(TRANSFER), 404).await
    }

    pub async fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let attempt = format!("read {name}");
        let Some(response) = http::send_unless(&attempt, self.request(Method::GET, name)?, 404).await? else {
            return Ok(None);
        };
        http::bytes(&attempt, response).await.map(Some)
    }

    pub async fn size(&self, name: &str) -> Result<Option<u64>> {
        let found = http::send_unless(&format!("read {name}"), self.request(Method::HEAD, name)?, 404).await?;
        Ok(found.and_then(|it| it.headers().get("content-length")?.to_str().ok()?.parse().ok()))
    }

    pub async fn put(&self, name: &str, bytes: Vec<u8>) -> Result<()> {
        http::send(&format!("store {name}"), self.request(Method::PUT, name)?.body(bytes)).await.map(drop)
    }

    /// A chunk that is an error leaves no object.
    pub(crate) async fn upload(
        &self,
        name: &str,
        chunks: impl Stream<Item = Result<Vec<u8>>> + Send + Unpin + 'static,
    ) -> Result<()> {
        if let Place::S3(folder) = &self.place {
            return folder.upload(&self.http, name, chunks).await;
        }
        let request = self.request(Method::PUT, name)?.timeout(TRANSFER).body(Body::wrap_stream(chunks));
        http::send("store the snapshot", request).await.map(drop)
    }

    pub async fn delete(&self, name: &str) -> Result<()> {
        http::send_unless(&format!("delete {name}"), self.request(Method::DELETE, name)?, 404).await.map(drop)
    }

    /// Every object, and then a container itself. A bucket is not ours.
    pub async fn destroy(&self) -> Result<()> {
        for (name, _) in self.list().await? {
            self.delete(&name).await?;
        }
        let Place::Swift(container) = &self.place else { return Ok(()) };
        http::send_unless("delete the container", container.request(&self.http, Method::DELETE, None), 404)
            .await
            .map(drop)
    }

    /// Done if a machine could store a snapshot. Not every cloud has temporary URLs.
    pub async fn try_as_machine(&self) -> Result<()> {
        let name = format!("{SNAPSHOTS}probe");
        Self { http: self.http.clone(), place: self.for_machines()? }.put(&name, b"probe".into()).await?;
        self.delete(&name).await
    }
}
