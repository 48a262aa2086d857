//! An OpenID Connect issuer and a private registry, beyond the external network, with a CA of their own.

use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use axum_server::tls_rustls::RustlsConfig;
use base64::prelude::*;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair as _};

use super::cluster::REGISTRY;
use crate::support::*;

const ADDRESS: &str = "192.0.2.1";
pub const LOGIN: (&str, &str) = ("puller", "it's {{ secret }}");

pub struct Outside {
    pub host: String,
    pub ca: String,
    key: EcdsaKeyPair,
}

async fn registry(request: Request) -> axum::response::Response {
    let expected = format!("Basic {}", BASE64_STANDARD.encode(format!("{}:{}", LOGIN.0, LOGIN.1)));
    if request.headers().get(header::AUTHORIZATION).is_none_or(|given| *given != expected) {
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Basic realm=\"lab\"")]).into_response();
    }
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let reply = client.get(format!("http://{ADDRESS}{}?ns={REGISTRY}", request.uri().path())).send().await.unwrap();
    (reply.status(), reply.headers().clone(), reply.bytes().await.unwrap()).into_response()
}

impl Outside {
    pub async fn serve() -> Self {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "outside");
        let (authority, own) = (
            CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap(),
            KeyPair::generate().unwrap(),
        );
        let certificate = CertificateParams::new([ADDRESS.into()]).unwrap().signed_by(&own, &authority).unwrap();
        let tls = RustlsConfig::from_pem(certificate.pem().into(), own.serialize_pem().into()).await.unwrap();
        let signing = EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &SystemRandom::new()).unwrap();
        let key =
            EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, signing.as_ref(), &SystemRandom::new()).unwrap();

        let listener = std::net::TcpListener::bind((ADDRESS, 0)).unwrap();
        listener.set_nonblocking(true).unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let [x, y] = [1, 33].map(|start| BASE64_URL_SAFE_NO_PAD.encode(&key.public_key().as_ref()[start..start + 32]));
        let keys = json!({"keys": [{"kty": "EC", "crv": "P-256", "alg": "ES256", "use": "sig", "x": x, "y": y}]});
        let discovery = json!({"issuer": format!("https://{host}"), "jwks_uri": format!("https://{host}/keys")});
        let routes = Router::new()
            .route("/.well-known/openid-configuration", get(async || Json(discovery)))
            .route("/keys", get(async || Json(keys)))
            .fallback(registry);
        tokio::spawn(axum_server::from_tcp_rustls(listener, tls).unwrap().serve(routes.into_make_service()));
        Self { host, ca: authority.pem(), key }
    }

    pub fn token(&self, claims: Value) -> String {
        let usual = json!({"iss": format!("https://{}", self.host), "exp": jiff::Timestamp::now().as_second() + 3600});
        let parts =
            [json!({"alg": "ES256"}), with(usual, claims)].map(|it| BASE64_URL_SAFE_NO_PAD.encode(it.to_string()));
        let signature = self.key.sign(&SystemRandom::new(), parts.join(".").as_bytes()).unwrap();
        format!("{}.{}", parts.join("."), BASE64_URL_SAFE_NO_PAD.encode(signature))
    }
}
