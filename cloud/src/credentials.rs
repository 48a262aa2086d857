//! What it takes to log in to one project.

use reqwest::Url;
use ring::digest;
use secrecy::{ExposeSecret, SecretString};

/// One entry of a clouds.yaml, checked and ready for use. `Debug` shows no secret.
#[derive(Clone, Debug)]
pub struct Credentials {
    /// Keystone's v3 root.
    pub(crate) auth_url: Url,
    /// The body of the login request.
    pub(crate) login: SecretString,
    /// The password or credential secret inside `login`, to keep out of messages.
    pub(crate) secret: SecretString,
    pub(crate) region: Option<String>,
    pub(crate) interface: Interface,
    pub(crate) trust: Trust,
}

/// Which of a service's endpoints to use.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Interface {
    pub name: &'static str,
    /// CAPO ignores `interface`, so working Secrets name endpoints that no pod can reach.
    pub or_public: bool,
}

/// Whose TLS certificates to accept.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Trust {
    System,
    Only(Vec<u8>),
    Anyone,
}

impl Credentials {
    /// Equal for credentials that can share a login.
    pub(crate) fn fingerprint(&self) -> Vec<u8> {
        let Self { auth_url, login, secret: _, region, interface, trust } = self;
        let all = format!("{:?}", (auth_url.as_str(), login.expose_secret(), region, interface, trust));
        digest::digest(&digest::SHA256, all.as_bytes()).as_ref().to_vec()
    }
}
