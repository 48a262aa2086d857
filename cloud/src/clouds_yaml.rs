//! Reads a clouds.yaml. It is a tenant's input: no path in it is followed, and no error quotes a secret.

mod auth;

use std::collections::BTreeMap;

use reqwest::{Certificate, Url};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;
use serde_saphyr::DuplicateKeyPolicy;

use self::auth::Auth;
use crate::catalog::Service;
use crate::credentials::{Credentials, Interface, Trust};

pub(crate) const SIZE_LIMIT: usize = 256 * 1024;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(pub(crate) String);

pub(crate) type Entries = BTreeMap<String, Option<Entry>>;

#[derive(Deserialize)]
struct File {
    clouds: Option<Entries>,
}

// Fields are text even where they look like numbers, so that `007` stays `007`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Entry {
    auth: Option<Auth>,
    cacert: Option<String>,
    auth_type: Option<String>,
    identity_api_version: Option<String>,
    region_name: Option<String>,
    regions: Option<Vec<Region>>,
    endpoint_type: Option<String>,
    interface: Option<String>,
    verify: Option<String>,
    insecure: Option<String>,
    profile: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Region {
    Name(String),
    Number(u64),
    Detailed { name: String },
}

impl Credentials {
    /// Reads the entry `cloud`. `region` overrides the entry's. A `cacert` that is not blank replaces the system's CAs.
    pub fn parse(yaml: &[u8], cloud: &str, region: Option<&str>, cacert: &[u8]) -> Result<Self, ConfigError> {
        parse(yaml, &Wanted { cloud: Some(cloud), region, domain_at: None }, cacert)
    }
}

pub(crate) struct Wanted<'a> {
    /// `None` takes the only entry.
    pub cloud: Option<&'a str>,
    pub region: Option<&'a str>,
    /// Log in to a domain, at this endpoint, and not to a project.
    pub domain_at: Option<&'a str>,
}

pub(crate) fn parse(yaml: &[u8], wanted: &Wanted<'_>, cacert: &[u8]) -> Result<Credentials, ConfigError> {
    let clouds = read(yaml).map_err(|cause| ConfigError(format!("clouds.yaml {cause}")))?;
    let (cloud, entry) =
        choose(clouds, wanted.cloud, "cloudName").map_err(|cause| ConfigError(format!("clouds.yaml{cause}")))?;
    let trust = entry.trust(cacert).map_err(ConfigError)?;
    entry.credentials(wanted, trust).map_err(|cause| ConfigError(format!("clouds.yaml: clouds.{cloud}.{cause}")))
}

/// The entry `cloud`, or the only one. The error follows the file's name, and `how` is the way to choose.
pub(crate) fn choose(mut clouds: Entries, cloud: Option<&str>, how: &str) -> Result<(String, Entry), String> {
    let known: Vec<String> = clouds.keys().take(10).cloned().collect();
    let name = match (cloud, known.as_slice()) {
        (Some(cloud), _) => cloud,
        (None, [only]) => only,
        (None, _) => return Err(format!(": choose one of {known:?} with {how}")),
    };
    let entry = clouds.remove(name).ok_or_else(|| format!(" has no entry clouds.{name}; it has {known:?}"))?;
    Ok((name.into(), entry.unwrap_or_default()))
}

pub(crate) fn read(bytes: &[u8]) -> Result<Entries, String> {
    if bytes.len() > SIZE_LIMIT {
        return Err(format!("is too large: the limit is {SIZE_LIMIT} bytes"));
    }
    let text = crate::text::decode(bytes).ok_or("is not UTF-8 or UTF-16 text")?;
    documents::<IgnoredAny>(&text).map_err(|place| {
        format!("is not valid YAML{place}; check the indentation, and quote values with special characters")
    })?;
    let files = documents::<File>(&text).map_err(|place| format!("has a value of the wrong type{place}"))?;
    let mut sections = files.into_iter().filter_map(|file| file.clouds);
    match (sections.next(), sections.next()) {
        (Some(clouds), None) => Ok(clouds),
        (None, _) => Err("has no top-level key `clouds`".into()),
        (Some(_), Some(_)) => Err("holds several YAML documents with `clouds`; keep one".into()),
    }
}

/// The parser's own messages can quote the input, so only their position is passed on.
fn documents<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, String> {
    let options = serde_saphyr::options! { with_snippet: false, duplicate_keys: DuplicateKeyPolicy::LastWins };
    serde_saphyr::from_str_multiple_with_options(text, options).map_err(|error| {
        error.location().map(|at| format!(" at line {}, column {}", at.line(), at.column())).unwrap_or_default()
    })
}

fn non_empty(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.is_empty())
}

fn is_any(field: &Option<String>, words: &[&str]) -> bool {
    non_empty(field).is_some_and(|text| words.iter().any(|word| text.eq_ignore_ascii_case(word)))
}

/// `Self` with each field of `$first`, or else of `$second`.
macro_rules! either {
    ($first:ident, $second:ident; $($field:ident)*) => { Self { $($field: $first.$field.or($second.$field),)* } };
}
use either;

impl Entry {
    /// Takes what it lacks from `other`.
    pub(crate) fn or(mut self, mut other: Self) -> Self {
        self.auth = Some(self.auth.take().unwrap_or_default().or(other.auth.take().unwrap_or_default()));
        either!(self, other; auth cacert auth_type identity_api_version region_name regions endpoint_type interface verify insecure profile)
    }

    /// A path. Only a user's own file may have it followed.
    pub(crate) fn cacert(&self) -> Option<&str> {
        non_empty(&self.cacert)
    }

    pub(crate) fn credentials(mut self, wanted: &Wanted<'_>, trust: Trust) -> Result<Credentials, String> {
        let mut auth = self.auth.take().unwrap_or_default();
        auth.auth_url = wanted.domain_at.map(String::from).or(auth.auth_url);
        let region = self.region(wanted.region)?;
        let auth_url = self.auth_url(&auth, region.as_deref())?;
        let (login, secret) = auth.login(non_empty(&self.auth_type), wanted.domain_at.is_some())?;
        let login = json!({"auth": login}).to_string().into();
        Ok(Credentials { auth_url, login, secret, region, interface: self.interface()?, trust })
    }

    fn region(&self, chosen: Option<&str>) -> Result<Option<String>, String> {
        if let Some(region) = chosen.or(non_empty(&self.region_name)) {
            return Ok(Some(region.into()));
        }
        let name = |region: &Region| match region {
            Region::Name(name) | Region::Detailed { name } => name.clone(),
            Region::Number(number) => number.to_string(),
        };
        let mut names: Vec<String> = self.regions.iter().flatten().map(name).collect();
        match names.len() {
            0 | 1 => Ok(names.pop()),
            _ => Err(format!("regions: choose one of {names:?} with region_name or identityRef.region")),
        }
    }

    fn auth_url(&self, auth: &Auth, region: Option<&str>) -> Result<Url, String> {
        let mut text = match (non_empty(&auth.auth_url), &self.profile) {
            (Some(text), _) => text.trim().to_owned(),
            (None, Some(_)) => return Err("auth.auth_url: is missing; vendor profiles are not read, so add it".into()),
            (None, None) => return Err("auth.auth_url: is missing".into()),
        };
        if text.contains("{region_name}") {
            let region = region.ok_or("region_name: is missing, and auth_url has a placeholder for it")?;
            text = text.replace("{region_name}", region);
        }
        if !text.contains("://") {
            text.insert_str(0, "https://");
        }
        let url = Service::Identity.root(&text).map_err(|cause| format!("auth.auth_url: {cause}"))?;
        if url.path().ends_with("/v2.0") || is_any(&self.identity_api_version, &["2", "2.0"]) {
            return Err("auth.auth_url: Identity v2 is not supported; use the cloud's v3 endpoint".into());
        }
        Ok(url)
    }

    fn interface(&self) -> Result<Interface, String> {
        let (field, text, or_public) = match non_empty(&self.endpoint_type) {
            Some(text) => ("endpoint_type", text, false),
            None => ("interface", non_empty(&self.interface).unwrap_or("public"), true),
        };
        let text = text.trim().to_lowercase();
        let name = ["public", "internal", "admin"].into_iter().find(|name| *name == text.trim_end_matches("url"));
        let name = name.ok_or_else(|| format!("{field}: must be public, internal or admin"))?;
        Ok(Interface { name, or_public: or_public && name != "public" })
    }

    pub(crate) fn trust(&self, cacert: &[u8]) -> Result<Trust, String> {
        if is_any(&self.verify, &["false", "no", "off"]) || is_any(&self.insecure, &["true", "yes", "on"]) {
            Ok(Trust::Anyone)
        } else if cacert.trim_ascii().is_empty() {
            Ok(Trust::System)
        } else if Certificate::from_pem_bundle(cacert).is_ok_and(|found| !found.is_empty()) {
            Ok(Trust::Only(cacert.to_vec()))
        } else {
            Err("cacert holds no PEM certificate; leave it blank to use the system's CAs".into())
        }
    }
}

#[cfg(test)]
mod tests;
