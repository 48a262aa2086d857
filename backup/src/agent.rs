//! What runs on a control-plane machine: it stores a snapshot, or fetches the one to restore.

use std::io::{self, BufWriter, Write};

use capo_api::digest::hex;
use capo_etcd::Etcd;
use futures::{FutureExt, StreamExt};
use reqwest::Url;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

use crate::catalogue::{Description, FORMAT, description_of};
use crate::error::{Error, Result};
use crate::etcd;
use crate::http::{self, TRANSFER};
use crate::key::{OneFile, Opener};
use crate::snapshot::{self, Checked, seal, with_body};
use crate::store::{Place, SNAPSHOTS, Store};

const CHUNK: usize = 256 << 10;

/// Whose certificate a store may have. With neither it is one of the system's CAs.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Trust {
    pub ca: Option<String>,
    pub is_insecure: bool,
}

impl Trust {
    fn client(&self, url: &str) -> Result<reqwest::Client> {
        let url = Url::parse(url).map_err(Error::lasting)?;
        capo_cloud::direct::client(&url, self.ca.as_deref(), self.is_insecure, &[]).map_err(Error::lasting)
    }
}

#[derive(Deserialize, Serialize)]
pub struct Saving {
    pub place: Place,
    pub trust: Trust,
    pub recipient: String,
    pub etcd: Etcd,
    /// As far as it is known beforehand.
    pub description: Description,
}

#[derive(Deserialize, Serialize)]
pub struct Fetching {
    pub url: String,
    pub trust: Trust,
    pub key: OneFile,
}

/// Hands chunks to the upload, and waits while a few are not yet sent.
struct Pipe {
    chunks: mpsc::Sender<Vec<u8>>,
    sent: u64,
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.chunks.blocking_send(bytes.into()).map_err(|_| io::ErrorKind::BrokenPipe)?;
        self.sent += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Saving {
    /// A backup that exists stays as it is: a restore brings back the Job that made it, which then runs again.
    pub async fn save(self, name: &str) -> Result<()> {
        let Self { place, trust, recipient, etcd, description } = self;
        let http = trust.client(match &place {
            Place::S3(folder) => &folder.endpoint,
            Place::TempUrl(url) => url,
            Place::Swift(container) => container.url.as_str(),
        })?;
        let store = Store { http, place };
        if store.size(&description_of(name)).await?.is_some() {
            return Ok(());
        }
        let random = ring::rand::generate::<[u8; 4]>(&ring::rand::SystemRandom::new()).map_err(Error::lasting)?;
        let (object, (chunks, mut received)) =
            (format!("{SNAPSHOTS}{name}.{}.db.gz.age", hex(&random.expose())), mpsc::channel(4));
        let made = with_body(etcd::snapshot(&etcd).await?, move |input| {
            let (summary, pipe) =
                seal(&recipient, BufWriter::with_capacity(CHUNK, Pipe { chunks, sent: 0 }), |plain| {
                    let mut checked = Checked::new(plain);
                    etcd::copy(input, &mut checked).and_then(|()| checked.finish())
                })?;
            Ok((std::sync::Arc::new(summary), pipe.into_inner().map_err(|error| Error::transient(error.error()))?.sent))
        });
        let made = made.boxed().shared();
        // The upload ends well only if the snapshot did.
        let verdict = made.clone().into_stream().filter_map(|made| std::future::ready(made.err().map(Err)));
        let body = futures::stream::poll_fn(move |context| received.poll_recv(context)).map(Ok).chain(verdict);
        let (uploaded, made) = tokio::join!(store.upload(&object, body), made);
        // Either side's failure fails the other too. The upload's has the words of both.
        let (summary, sent) = uploaded.and(made)?;
        if store.size(&object).await? != Some(sent) {
            return Err(Error::transient("the store does not have all that was sent"));
        }
        let description =
            Description { format: FORMAT, object, size: summary.size, sha256: summary.sha256.clone(), ..description };
        store.put(&description_of(name), serde_json::json!(description).to_string().into()).await
    }
}

impl Fetching {
    pub async fn fetch(self, output: impl Write + Send + 'static) -> Result<()> {
        let response =
            http::send("read the snapshot", self.trust.client(&self.url)?.get(&self.url).timeout(TRANSFER)).await?;
        snapshot::open(response, Opener::One(self.key), output).await.map(drop)
    }
}
