//! The servers' TLS settings and certificates.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum_server::tls_rustls::RustlsConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::version::{TLS12, TLS13};
use rustls::{ServerConfig, SupportedCipherSuite};

use crate::options::{Options, TlsVersion};

/// A mounted Secret changes by a swap of links, so the files are compared and not watched.
const RELOAD: Duration = Duration::from_secs(5);

/// A certificate chain and its key, in PEM.
type Pair = (Vec<u8>, Vec<u8>);

fn config(options: &Options, (chain, key): &Pair) -> Result<Arc<ServerConfig>> {
    #[expect(deprecated, reason = "the Kubernetes and OpenStack clients use ring, and one provider is enough")]
    let mut provider = rustls::crypto::ring::default_provider();
    // As in Go, the list does not narrow TLS 1.3.
    let is_allowed = |suite: &SupportedCipherSuite| {
        let listed = options.tls_cipher_suites.iter().any(|name| suite.suite().as_str() == Some(name));
        listed || options.tls_cipher_suites.is_empty() || suite.tls13().is_some()
    };
    provider.cipher_suites.retain(is_allowed);
    let versions: &[_] = if options.tls_min_version == TlsVersion::Tls13 { &[&TLS13] } else { &[&TLS13, &TLS12] };
    let chain = CertificateDer::pem_slice_iter(chain).collect::<Result<_, _>>().context("tls.crt is not PEM")?;
    let key = PrivateKeyDer::from_pem_slice(key).ok().context("tls.key holds no PEM private key")?;
    let builder = ServerConfig::builder_with_provider(provider.into()).with_protocol_versions(versions)?;
    Ok(builder.with_no_client_auth().with_single_cert(chain, key)?.into())
}

pub fn self_signed(options: &Options) -> Result<RustlsConfig> {
    let made = rcgen::generate_simple_self_signed(["localhost".into()])?;
    Ok(RustlsConfig::from_config(config(options, &(made.cert.pem().into(), made.signing_key.serialize_pem().into()))?))
}

/// Serves `tls.crt` and `tls.key`, and follows them when they are replaced.
pub async fn from_files(options: &Options, directory: &Path) -> Result<RustlsConfig> {
    let (options, directory) = (options.clone(), directory.to_owned());
    let mut current = read(&directory).await?;
    let tls = RustlsConfig::from_config(config(&options, &current)?);
    let served = tls.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(RELOAD).await;
            let Some(pair) = read(&directory).await.ok().filter(|pair| *pair != current) else { continue };
            match config(&options, &pair) {
                Ok(config) => {
                    served.reload_from_config(config);
                    tracing::info!("loaded a new webhook certificate");
                }
                Err(error) => tracing::warn!("keeping the old webhook certificate: {error:#}"),
            }
            current = pair;
        }
    });
    Ok(tls)
}

async fn read(directory: &Path) -> Result<Pair> {
    let read = async |name| {
        let path = directory.join(name);
        tokio::fs::read(&path).await.with_context(|| format!("cannot read {}", path.display()))
    };
    Ok((read("tls.crt").await?, read("tls.key").await?))
}
