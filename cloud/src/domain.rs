//! A domain manager's credentials, and those that are made from them.

use ring::hmac;
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;

use crate::clouds_yaml::{self, ConfigError, Wanted};
use crate::credentials::Credentials;

/// Logs in to a domain, to manage its projects and users.
#[derive(Clone, Debug)]
pub struct DomainManager(Credentials);

/// Where a manager's Secret and an OpenStackRegion say that the cloud is.
pub struct Place<'a> {
    pub endpoint: &'a str,
    pub region: Option<&'a str>,
    pub cacert: &'a [u8],
}

impl DomainManager {
    /// Reads the entry `cloud`, or the only one.
    pub fn parse(yaml: &[u8], cloud: Option<&str>, place: &Place<'_>) -> Result<Self, ConfigError> {
        let wanted = Wanted { cloud, region: place.region, domain_at: Some(place.endpoint) };
        clouds_yaml::parse(yaml, &wanted, place.cacert).map(Self)
    }

    pub fn new(domain_id: &str, user_id: &str, password: &str, place: &Place<'_>) -> Result<Self, ConfigError> {
        let auth = json!({"domain_id": domain_id, "user_id": user_id, "password": password});
        Self::parse(json!({"clouds": {"manager": {"auth": auth}}}).to_string().as_bytes(), None, place)
    }

    pub fn credentials(&self) -> &Credentials {
        &self.0
    }

    /// The password of a user that this manager creates. It is worked out when needed, so it is stored nowhere.
    pub fn password_for(&self, user_name: &str) -> SecretString {
        let key = hmac::Key::new(hmac::HMAC_SHA256, self.0.secret.expose_secret().as_bytes());
        let hex: String =
            hmac::sign(&key, user_name.as_bytes()).as_ref()[..24].iter().map(|it| format!("{it:02x}")).collect();
        // The prefix meets rules that want several kinds of character.
        format!("Aa1!{hex}").into()
    }

    /// The login of such a user.
    pub fn user(&self, user_name: &str, user_id: &str, project_id: &str) -> Credentials {
        let secret = self.password_for(user_name);
        let user = json!({"id": user_id, "password": secret.expose_secret()});
        let identity = json!({"methods": ["password"], "password": {"user": user}});
        let login = json!({"auth": {"identity": identity, "scope": {"project": {"id": project_id}}}});
        Credentials { login: login.to_string().into(), secret, ..self.0.clone() }
    }

    /// A clouds.yaml for an application credential in this cloud, with one entry.
    pub fn clouds_yaml(&self, entry: &str, id: &str, secret: &str) -> String {
        let auth = [("application_credential_id", id), ("application_credential_secret", secret)];
        self.0.file(entry, "v3applicationcredential", &auth, self.0.interface.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLACE: Place = Place { endpoint: "https://keystone.test", region: Some("R"), cacert: b"" };

    fn login(credentials: &Credentials) -> serde_json::Value {
        serde_json::from_str(credentials.login.expose_secret()).unwrap()
    }

    #[test]
    fn both_forms_log_in_to_the_domain() {
        let file =
            b"clouds: {a: {auth: {auth_url: old, username: u, password: p, user_domain_name: D, domain_name: T}}}";
        let (from_file, from_keys) =
            (DomainManager::parse(file, None, &PLACE).unwrap(), DomainManager::new("d", "u", "p", &PLACE).unwrap());
        assert_eq!(login(&from_file.0)["auth"]["scope"], json!({"domain": {"name": "T"}}));
        assert_eq!(login(&from_keys.0)["auth"]["scope"], json!({"domain": {"id": "d"}}));
        assert_eq!(from_file.0.auth_url.as_str(), "https://keystone.test/v3");
    }

    #[test]
    fn a_file_that_cannot_manage_a_domain_says_why() {
        for (file, cause) in [
            ("clouds: {a: {auth: {user_id: u, password: p, project_id: x}}}", "auth.domain_id: is missing"),
            (
                "clouds: {a: {auth: {application_credential_id: a, application_credential_secret: s}}}",
                "needs a password",
            ),
            ("clouds: {a: {}, b: {}}", "choose one of [\"a\", \"b\"] with cloudName"),
        ] {
            let error = DomainManager::parse(file.as_bytes(), None, &PLACE).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn a_written_file_reads_back_whatever_its_text() {
        let (manager, odd) = (DomainManager::new("d", "u", "p", &PLACE).unwrap(), "a: \"b\"\n#{x} 'é\\");
        let read = Credentials::parse(manager.clouds_yaml(odd, "007", odd).as_bytes(), odd, None, b"").unwrap();
        assert_eq!(login(&read)["auth"]["identity"]["application_credential"], json!({"id": "007", "secret": odd}));
        assert_eq!(read.region.as_deref(), Some("R"));
    }

    #[test]
    fn passwords_differ_by_user_and_by_manager() {
        let password = |manager, user| {
            DomainManager::new("d", "u", manager, &PLACE).unwrap().password_for(user).expose_secret().to_owned()
        };
        assert_eq!(password("p", "a"), password("p", "a"));
        assert!(password("p", "a") != password("p", "b") && password("p", "a") != password("q", "a"));
    }
}
