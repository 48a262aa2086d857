//! Which certificates of a cloud are accepted. Sites have some that OpenSSL and Go take, and rustls by itself does not.

use std::sync::{Arc, LazyLock};

use p521::ecdsa::signature::hazmat::PrehashVerifier;
use ring::digest;
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, ServerName, SignatureVerificationAlgorithm, UnixTime, alg_id,
};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

/// Trusts the certificates in `pem`, or with none the system's.
pub(crate) fn config(pem: Option<&[u8]>) -> Result<ClientConfig, Box<dyn std::error::Error>> {
    let mut roots = RootCertStore::empty();
    let trusted = match pem {
        Some(pem) => CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>()?,
        None => rustls_native_certs::load_native_certs().certs,
    };
    roots.add_parsable_certificates(trusted.iter().cloned());
    let builder = ClientConfig::builder_with_provider(PROVIDER.clone()).with_safe_default_protocol_versions()?;
    // A system without certificates can still reach a cloud over plain HTTP.
    if roots.is_empty() && pem.is_none() {
        return Ok(builder.with_root_certificates(roots).with_no_client_auth());
    }
    let chains = WebPkiServerVerifier::builder_with_provider(roots.into(), PROVIDER.clone()).build()?;
    let verifier = Verifier { chains, trusted: trusted.iter().map(fingerprint).collect() };
    Ok(builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth())
}

fn fingerprint(certificate: &CertificateDer<'_>) -> Vec<u8> {
    digest::digest(&digest::SHA256, certificate).as_ref().into()
}

/// Also accepts a server whose own certificate is among the trusted ones.
#[derive(Debug)]
struct Verifier {
    chains: Arc<WebPkiServerVerifier>,
    trusted: Vec<Vec<u8>>,
}

/// Whether the certificate is within its dates, and only its issuer or its being a CA stands in the way.
fn is_about_the_chain(error: &Error) -> bool {
    match error {
        Error::InvalidCertificate(CertificateError::UnknownIssuer) => true,
        Error::InvalidCertificate(CertificateError::Other(other)) => {
            matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity))
        }
        _ => false,
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.chains.verify_server_cert(own, intermediates, name, ocsp, now) {
            Err(error) if is_about_the_chain(&error) && self.trusted.contains(&fingerprint(own)) => {
                rustls::client::verify_server_name(&own.try_into()?, name).map(|()| ServerCertVerified::assertion())
            }
            Err(error) if is_about_the_chain(&error) => Err(CertificateError::UnknownIssuer.into()),
            verified => verified,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls12_signature(message, certificate, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls13_signature(message, certificate, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}

/// That of `ring`, which has no P-521, with P-521.
static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
    static ADDED: [&dyn SignatureVerificationAlgorithm; 3] = [
        &P521(&digest::SHA512, alg_id::ECDSA_SHA512),
        &P521(&digest::SHA384, alg_id::ECDSA_SHA384),
        &P521(&digest::SHA256, alg_id::ECDSA_SHA256),
    ];
    #[expect(deprecated, reason = "the Kubernetes client uses ring, and one provider is enough")]
    let provider = rustls::crypto::ring::default_provider();
    let WebPkiSupportedAlgorithms { all, mapping } = provider.signature_verification_algorithms;
    let signature_verification_algorithms = WebPkiSupportedAlgorithms {
        all: [all, &ADDED].concat().leak(),
        mapping: [mapping, &[(SignatureScheme::ECDSA_NISTP521_SHA512, &ADDED[..1])]].concat().leak(),
    };
    Arc::new(CryptoProvider { signature_verification_algorithms, ..provider })
});

#[derive(Debug)]
struct P521(&'static digest::Algorithm, AlgorithmIdentifier);

impl SignatureVerificationAlgorithm for P521 {
    fn verify_signature(&self, key: &[u8], message: &[u8], signature: &[u8]) -> Result<(), InvalidSignature> {
        let key = p521::ecdsa::VerifyingKey::from_sec1_bytes(key).map_err(|_| InvalidSignature)?;
        let signature = p521::ecdsa::Signature::from_der(signature).map_err(|_| InvalidSignature)?;
        // The same number, at a length that the curve's code takes.
        let hash = digest::digest(self.0, message);
        let padded = [&vec![0; digest::SHA512_OUTPUT_LEN - hash.as_ref().len()], hash.as_ref()].concat();
        key.verify_prehash(&padded, &signature).map_err(|_| InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        alg_id::ECDSA_P521
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.1
    }
}
