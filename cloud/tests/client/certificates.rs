//! Certificates as `openssl` makes them.

use std::path::Path;
use std::process::Command;

use axum_server::tls_rustls::RustlsConfig;

use crate::mock::*;

/// Writes `<name>.crt` and `<name>.key`, and returns both.
fn certificate(folder: &Path, name: &str, options: &str) -> (String, String) {
    let arguments = format!("req -x509 -nodes -subj /CN={name} -out {name}.crt -keyout {name}.key {options}");
    let output = Command::new("openssl").args(arguments.split_whitespace()).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    ["crt", "key"].map(|ending| std::fs::read_to_string(folder.join(format!("{name}.{ending}"))).unwrap()).into()
}

async fn connect((certificate, key): &(String, String), cacert: &str) -> Result<(), String> {
    let tls = RustlsConfig::from_pem(certificate.clone().into(), key.clone().into()).await.unwrap();
    let mock = Mock::serve(Some(tls), |_| None).await;
    clouds().connect(&mock.credentials("hunter2", "", cacert)).await.map(drop).map_err(|error| error.message)
}

#[tokio::test]
async fn a_self_signed_certificate_is_trusted_for_its_own_names_and_dates() {
    let folder = tempfile::tempdir().unwrap();
    let made = |name, address| {
        certificate(folder.path(), name, &format!("-newkey rsa:2048 -addext subjectAltName=IP:{address}"))
    };
    let (ours, twin, elsewhere) = (made("a", "127.0.0.1"), made("a", "127.0.0.1"), made("b", "127.0.0.2"));
    connect(&ours, &ours.0).await.unwrap();
    assert!(connect(&twin, &ours.0).await.unwrap_err().contains("UnknownIssuer"));
    assert!(connect(&elsewhere, &elsewhere.0).await.unwrap_err().contains("not valid for name"));

    let (mut old, key) =
        (rcgen::CertificateParams::new(["127.0.0.1".into()]).unwrap(), rcgen::KeyPair::generate().unwrap());
    (old.is_ca, old.not_after) =
        (rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained), rcgen::date_time_ymd(2001, 1, 1));
    let old = (old.self_signed(&key).unwrap().pem(), key.serialize_pem());
    let refusal = connect(&old, &old.0).await.unwrap_err();
    assert!(refusal.contains("expired"), "{refusal}");
}

#[tokio::test]
async fn a_ca_may_have_a_p521_key() {
    let folder = tempfile::tempdir().unwrap();
    let [stranger, ca] =
        [(); 2].map(|()| certificate(folder.path(), "ca", "-newkey ec -pkeyopt ec_paramgen_curve:P-521").0);
    for hash in ["sha256", "sha384", "sha512"] {
        let extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        let server = certificate(
            folder.path(),
            "server",
            &format!("-newkey rsa:2048 -{hash} -CA ca.crt -CAkey ca.key {extensions}"),
        );
        connect(&server, &ca).await.unwrap();
        assert!(connect(&server, &stranger).await.unwrap_err().contains("BadSignature"));
    }
}
