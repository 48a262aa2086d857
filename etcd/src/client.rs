//! The way to etcd's JSON gateway, which spares us a gRPC client.

use std::path::PathBuf;
use std::time::Duration;

use reqwest::{Certificate, Client, Identity};
use serde::{Deserialize, Serialize};

#[derive(Clone, Deserialize, Serialize)]
pub struct Etcd {
    /// The first that answers is taken.
    pub endpoints: Vec<String>,
    pub ca: PathBuf,
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl Etcd {
    pub fn client(&self) -> Result<Client, String> {
        let read =
            |path: &PathBuf| std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()));
        let unusable = |error| format!("etcd's certificates are not usable: {error}");
        let identity = Identity::from_pem(&[read(&self.certificate)?, b"\n".into(), read(&self.key)?].concat());
        Client::builder()
            .no_proxy()
            .http1_only()
            .tls_built_in_root_certs(false)
            .add_root_certificate(Certificate::from_pem(&read(&self.ca)?).map_err(unusable)?)
            .identity(identity.map_err(unusable)?)
            .connect_timeout(Duration::from_secs(3))
            .read_timeout(Duration::from_secs(60))
            .build()
            .map_err(unusable)
    }
}
