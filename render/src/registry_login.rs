//! containerd's logins to registries, from a Docker configuration.

use std::collections::BTreeMap;

use base64::prelude::*;
use serde::Deserialize;

use crate::text::toml;

pub fn secret_name(blueprint: &str) -> String {
    format!("{blueprint}-registry-logins")
}

#[derive(Deserialize)]
struct Configuration {
    auths: BTreeMap<String, Login>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Login {
    username: String,
    password: String,
    auth: String,
    identitytoken: String,
}

/// Docker names a registry by any URL, and its own by another host than the one that is dialled.
fn host(name: &str) -> &str {
    match name.split_once("://").map_or(name, |(_, rest)| rest).split('/').next().unwrap_or_default() {
        "docker.io" | "index.docker.io" => "registry-1.docker.io",
        host => host,
    }
}

/// Tables for the end of containerd's `config.toml`, in base64. A failure quotes no credential.
pub fn tables(configuration: &[u8]) -> Result<String, String> {
    let text = configuration.strip_prefix("\u{feff}".as_bytes()).unwrap_or(configuration);
    let Configuration { auths } = serde_json::from_slice(text)
        .map_err(|error| format!("is not a Docker configuration with `auths`, at line {}", error.line()))?;
    let mut tables = BTreeMap::new();
    for (name, login) in &auths {
        let pair = match login.username.is_empty() {
            true => BASE64_STANDARD.decode(login.auth.trim()).unwrap_or_default(),
            false => format!("{}:{}", login.username, login.password).into(),
        };
        let entry = match (login.identitytoken.as_str(), pair.contains(&b':')) {
            ("", true) => format!("auth = {}", toml(&BASE64_STANDARD.encode(pair))),
            ("", false) => return Err(format!("has no user and password for {}", host(name))),
            (token, _) => format!("identitytoken = {}", toml(token)),
        };
        let table = format!("[plugins.\"io.containerd.grpc.v1.cri\".registry.configs.{}.auth]", toml(host(name)));
        if tables.insert(table, entry.clone()).is_some_and(|other| other != entry) {
            return Err(format!("has two logins for {}", host(name)));
        }
    }
    if tables.is_empty() {
        return Err("has no login".into());
    }
    Ok(BASE64_STANDARD.encode(tables.iter().map(|(table, entry)| format!("\n{table}\n{entry}\n")).collect::<String>()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_a_login_gives_one_table_and_a_mistake_quotes_none() {
        let given = r#"{"auths": {"https://index.docker.io/v1/": {"auth": "YTp7eyJ9"}, "docker.io": {"username": "a", "password": "{{\"}"}}}"#;
        let text = String::from_utf8(BASE64_STANDARD.decode(tables(given.as_bytes()).unwrap()).unwrap()).unwrap();
        assert_eq!(
            text,
            "\n[plugins.\"io.containerd.grpc.v1.cri\".registry.configs.\"registry-1.docker.io\".auth]\nauth = \"YTp7eyJ9\"\n"
        );
        for (given, words) in [
            (r#"{"auths": "hidden"}"#, "is not a Docker configuration"),
            (r#"{"auths": {"r.test": {}}, "credsStore": "hidden"}"#, "no user and password for r.test"),
            (r#"{"auths": {"r.test": {"auth": "YTpi"}, "r.test/team": {"identitytoken": "hidden"}}}"#, "two logins"),
        ] {
            assert!(tables(given.as_bytes()).is_err_and(|it| it.contains(words) && !it.contains("hidden")), "{given}");
        }
    }
}
