//! What it takes to log in to one project.

use reqwest::Url;
use ring::digest;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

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
    /// A clouds.yaml with these credentials alone, for programs that run in the cluster.
    pub fn clouds_yaml(&self, entry: &str, project_id: &str) -> String {
        // Machines are seldom where the management cluster's internal endpoints are.
        self.with_interface(entry, project_id, "public")
    }

    /// The same for the manager, with the interface that they came with.
    pub fn own_clouds_yaml(&self, entry: &str, project_id: &str) -> String {
        self.with_interface(entry, project_id, self.interface.name)
    }

    fn with_interface(&self, entry: &str, project_id: &str, interface: &str) -> String {
        let login: Value = serde_json::from_str(self.login.expose_secret()).unwrap_or_default();
        let identity = &login["auth"]["identity"];
        let credential = &identity["application_credential"];
        let user = if credential.is_null() { &identity["password"]["user"] } else { &credential["user"] };
        let fields = [
            ("application_credential_id", credential["id"].as_str()),
            ("application_credential_name", credential["name"].as_str()),
            ("application_credential_secret", credential["secret"].as_str()),
            ("user_id", user["id"].as_str()),
            ("username", user["name"].as_str()),
            ("user_domain_id", user["domain"]["id"].as_str()),
            ("user_domain_name", user["domain"]["name"].as_str()),
            ("password", user["password"].as_str()),
            ("project_id", credential.is_null().then_some(project_id)),
        ];
        let auth: Vec<(&str, &str)> = fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        self.file(entry, if credential.is_null() { "password" } else { "v3applicationcredential" }, &auth, interface)
    }

    pub fn is_password(&self) -> bool {
        let login: Value = serde_json::from_str(self.login.expose_secret()).unwrap_or_default();
        login["auth"]["identity"]["password"].is_object()
    }

    /// An application credential's login to the same cloud.
    pub fn with_application_credential(&self, id: &str, secret: &str) -> Self {
        let identity =
            json!({"methods": ["application_credential"], "application_credential": {"id": id, "secret": secret}});
        Self {
            login: json!({"auth": {"identity": identity}}).to_string().into(),
            secret: secret.into(),
            ..self.clone()
        }
    }

    pub(crate) fn file(&self, entry: &str, kind: &str, auth: &[(&str, &str)], interface: &str) -> String {
        // A JSON string is a YAML one, but for characters that YAML takes as line breaks or forbids.
        let escape = |c: char| {
            if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}') {
                format!("\\u{:04x}", u32::from(c))
            } else {
                c.into()
            }
        };
        let quoted = |text: &str| Value::from(text).to_string().chars().map(escape).collect::<String>();
        let mut text = format!("clouds:\n  {}:\n    auth_type: {kind}\n    auth:\n", quoted(entry));
        let auth = [("auth_url", self.auth_url.as_str())].into_iter().chain(auth.iter().copied());
        text.extend(auth.map(|(key, value)| format!("      {key}: {}\n", quoted(value))));
        text += &format!("    interface: {interface}\n");
        text.extend(self.region.as_deref().map(|region| format!("    region_name: {}\n", quoted(region))));
        text.extend(self.is_insecure().then_some("    verify: false\n"));
        text
    }

    pub fn is_insecure(&self) -> bool {
        self.trust == Trust::Anyone
    }

    /// The PEM certificates that take the place of the system's.
    pub fn ca(&self) -> Option<&str> {
        if let Trust::Only(pem) = &self.trust { str::from_utf8(pem).ok() } else { None }
    }

    /// Equal for credentials that can share a login.
    pub(crate) fn fingerprint(&self) -> Vec<u8> {
        let Self { auth_url, login, secret: _, region, interface, trust } = self;
        let all = format!("{:?}", (auth_url.as_str(), login.expose_secret(), region, interface, trust));
        digest::digest(&digest::SHA256, all.as_bytes()).as_ref().to_vec()
    }
}
