//! An etcd and an S3 server of a test's own.

use std::path::Path;
use std::process::Stdio;

use base64::prelude::*;
use capo_etcd::{Etcd, certificates};
use serde_json::json;
use tokio::process::{Child, Command};

use super::{cloud, lab, until};

pub struct OwnEtcd {
    pub access: Etcd,
    http: reqwest::Client,
    _process: Child,
}

impl OwnEtcd {
    /// It makes `folder`.
    pub fn start(folder: &Path) -> Self {
        let now = jiff::Timestamp::now();
        let authority = certificates::authority(now).unwrap();
        let own = certificates::issue(&authority, "etcd", &["127.0.0.1"], now).unwrap();
        std::fs::create_dir(folder).unwrap();
        let [ca, certificate, key] =
            [("ca", authority.certificate), ("crt", own.certificate), ("key", own.key)].map(|(name, pem)| {
                std::fs::write(folder.join(name), pem).unwrap();
                folder.join(name)
            });
        let (url, peer) = (format!("https://{}", lab::free_address()), format!("http://{}", lab::free_address()));
        let mut command = Command::new(lab::env("OPENSTACK_LAB_ETCD"));
        command.args([
            "--cert-file=crt",
            "--key-file=key",
            "--trusted-ca-file=ca",
            "--client-cert-auth",
            "--quota-backend-bytes=4294967296",
        ]);
        command.args(["--listen-client-urls", &url, "--advertise-client-urls", &url, "--listen-peer-urls", &peer]);
        let _process = command.current_dir(folder).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
        let access = Etcd { endpoints: vec![url], ca, certificate, key };
        Self { http: access.client().unwrap(), access, _process }
    }

    pub async fn put(&self, key: &str, value: &[u8]) {
        let body = json!({"key": BASE64_STANDARD.encode(key), "value": BASE64_STANDARD.encode(value)});
        let request = self.http.post(format!("{}/v3/kv/put", self.access.endpoints[0])).json(&body);
        until("etcd", async || request.try_clone().unwrap().send().await?.error_for_status()).await;
    }

    /// Adds MiB that cannot be compressed.
    pub async fn fill(&self, mebibytes: std::ops::Range<u64>) {
        let mut value = vec![0; 1 << 20];
        for index in mebibytes {
            fastrand::Rng::with_seed(index).fill(&mut value);
            self.put(&index.to_string(), &value).await;
        }
    }
}

/// Its URL, and the process. There can be one at a time.
pub fn start_s3() -> (String, Child) {
    let port = (reqwest::Url::parse(&cloud::auth_url()).unwrap().port().unwrap() + 100).to_string();
    let mut command = Command::new(lab::root().join("hack/lab"));
    command.args(["s3", &port]).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
    (format!("http://127.0.0.1:{port}"), command.spawn().unwrap())
}
