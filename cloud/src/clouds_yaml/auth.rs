//! An entry's `auth`, and the login request that it stands for.

use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{either, non_empty};

const NO_RENEWAL: &str = "a controller cannot renew this kind of login; use a password or an application credential";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Auth {
    pub auth_url: Option<String>,
    username: Option<String>,
    user_id: Option<String>,
    password: Option<SecretString>,
    token: Option<IgnoredAny>,
    application_credential_id: Option<String>,
    application_credential_name: Option<String>,
    application_credential_secret: Option<SecretString>,
    project_id: Option<String>,
    project_name: Option<String>,
    tenant_id: Option<String>,
    tenant_name: Option<String>,
    user_domain_id: Option<String>,
    user_domain_name: Option<String>,
    project_domain_id: Option<String>,
    project_domain_name: Option<String>,
    domain_id: Option<String>,
    domain_name: Option<String>,
    default_domain: Option<String>,
}

impl Auth {
    pub fn or(self, other: Self) -> Self {
        either!(self, other; auth_url username user_id password token application_credential_id application_credential_name
            application_credential_secret project_id project_name tenant_id tenant_name user_domain_id user_domain_name
            project_domain_id project_domain_name domain_id domain_name default_domain)
    }

    /// The `auth` of a login request, and the secret in it. `kind` is the entry's `auth_type`.
    pub fn login(&self, kind: Option<&str>, to_domain: bool) -> Result<(Value, SecretString), String> {
        match kind {
            _ if to_domain && self.is_application_credential() => {
                Err("auth: a domain manager needs a password; an application credential is for one project".into())
            }
            _ if to_domain => self.password(Self::domain_scope),
            Some("token" | "v3token" | "v3multifactor" | "v3totp") => Err(format!("auth_type: {NO_RENEWAL}")),
            Some("v3applicationcredential" | "applicationcredential") => self.application_credential(),
            None | Some("password" | "v3password") if self.is_application_credential() => self.application_credential(),
            None if self.token.is_some() && self.password.is_none() => Err(format!("auth.token: {NO_RENEWAL}")),
            None | Some("password" | "v3password") => self.password(Self::project_scope),
            Some(_) => Err("auth_type: only password and v3applicationcredential are supported".into()),
        }
    }

    fn is_application_credential(&self) -> bool {
        let named = non_empty(&self.application_credential_id).or(non_empty(&self.application_credential_name));
        named.is_some() && secret(&self.password, "password").is_err()
    }

    fn password(&self, scope: fn(&Self) -> Result<Value, String>) -> Result<(Value, SecretString), String> {
        let mut user = self.user()?;
        let password = secret(&self.password, "password")?;
        user["password"] = password.expose_secret().into();
        let identity = json!({"methods": ["password"], "password": {"user": user}});
        Ok((json!({"identity": identity, "scope": scope(self)?}), password))
    }

    fn project_scope(&self) -> Result<Value, String> {
        Ok(json!({"project": self.project()?}))
    }

    fn domain_scope(&self) -> Result<Value, String> {
        Ok(json!({"domain": self.domain(&None, &None).ok_or("auth.domain_id: is missing, and so is domain_name")?}))
    }

    /// Keystone refuses a scope here: the credential carries its own.
    fn application_credential(&self) -> Result<(Value, SecretString), String> {
        let mut credential =
            match (non_empty(&self.application_credential_id), non_empty(&self.application_credential_name)) {
                (Some(id), _) => json!({"id": id}),
                (None, Some(name)) => json!({"name": name, "user": self.user()?}),
                (None, None) => return Err("auth.application_credential_id: is missing".into()),
            };
        let secret = secret(&self.application_credential_secret, "application_credential_secret")?;
        credential["secret"] = secret.expose_secret().into();
        Ok((json!({"identity": {"methods": ["application_credential"], "application_credential": credential}}), secret))
    }

    fn user(&self) -> Result<Value, String> {
        if let Some(id) = non_empty(&self.user_id) {
            return Ok(json!({"id": id}));
        }
        let name = non_empty(&self.username).ok_or("auth.username: is missing")?;
        let domain = self.domain(&self.user_domain_id, &self.user_domain_name);
        Ok(json!({"name": name, "domain": domain.ok_or("auth.user_domain_name: is missing")?}))
    }

    fn project(&self) -> Result<Value, String> {
        if let Some(id) = non_empty(&self.project_id).or(non_empty(&self.tenant_id)) {
            return Ok(json!({"id": id}));
        }
        let name = non_empty(&self.project_name).or(non_empty(&self.tenant_name));
        let name = name.ok_or("auth.project_id: is missing, and so is project_name")?;
        let domain = self.domain(&self.project_domain_id, &self.project_domain_name);
        let domain = domain.or_else(|| self.domain(&self.user_domain_id, &self.user_domain_name));
        Ok(json!({"name": name, "domain": domain.ok_or("auth.project_domain_name: is missing")?}))
    }

    /// The specific keys win over the general ones, and an id over a name.
    fn domain(&self, id: &Option<String>, name: &Option<String>) -> Option<Value> {
        [("id", id), ("name", name), ("id", &self.domain_id), ("name", &self.domain_name), ("id", &self.default_domain)]
            .into_iter()
            .find_map(|(key, value)| Some(json!({key: non_empty(value)?})))
    }
}

fn secret(field: &Option<SecretString>, name: &str) -> Result<SecretString, String> {
    field.clone().filter(|text| !text.expose_secret().is_empty()).ok_or_else(|| format!("auth.{name}: is missing"))
}
