//! Finds a user's own credentials where the OpenStack tools do. Unlike a Secret's, their paths are followed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::clouds_yaml::{self, ConfigError, Entry, Wanted};
use crate::credentials::Credentials;

/// The environment's variables.
pub type Environment = BTreeMap<String, String>;

/// `cloud` is an entry of the first `clouds.yaml`, to which the first `secure.yaml` adds. With none, the `OS_*` variables
/// count, or else the file's only entry.
pub fn credentials(cloud: Option<&str>, environment: &Environment) -> Result<Credentials, ConfigError> {
    let variable = |name: &str| environment.get(name).map(String::as_str).filter(|value| !value.is_empty());
    let cloud = cloud.or(variable("OS_CLOUD"));
    let (source, entry) = if cloud.is_none() && variable("OS_AUTH_URL").is_some() {
        ("the OS_* variables: ".into(), from_variables(environment)?)
    } else {
        let missing = || {
            ConfigError(
                "no clouds.yaml in this folder, ~/.config/openstack or /etc/openstack, and no OS_AUTH_URL".into(),
            )
        };
        let (path, clouds) = read("clouds", variable("OS_CLIENT_CONFIG_FILE"), environment)?.ok_or_else(missing)?;
        let (name, entry) = clouds_yaml::choose(clouds, cloud, "--os-cloud or OS_CLOUD")
            .map_err(|cause| ConfigError(format!("{path}{cause}")))?;
        let secure = read("secure", variable("OS_CLIENT_SECURE_FILE"), environment)?
            .and_then(|(_, mut all)| all.remove(&name)?);
        (format!("{path}: clouds.{name}."), secure.unwrap_or_default().or(entry))
    };
    let unreadable = |path: &str, error| ConfigError(format!("{source}cacert: cannot read {path}: {error}"));
    let cacert = entry
        .cacert()
        .map(|path| std::fs::read(expand(path, environment)).map_err(|error| unreadable(path, error)))
        .transpose()?;
    let wanted = Wanted { cloud, region: variable("OS_REGION_NAME"), domain_at: None };
    let trust = entry.trust(&cacert.unwrap_or_default()).map_err(|cause| ConfigError(format!("{source}{cause}")))?;
    entry.credentials(&wanted, trust).map_err(|cause| ConfigError(format!("{source}{cause}")))
}

fn expand(path: &str, environment: &Environment) -> PathBuf {
    path.strip_prefix("~/")
        .zip(environment.get("HOME"))
        .map_or(path.into(), |(rest, home)| PathBuf::from(home).join(rest))
}

fn read(
    stem: &str,
    chosen: Option<&str>,
    environment: &Environment,
) -> Result<Option<(String, clouds_yaml::Entries)>, ConfigError> {
    let config = environment.get("XDG_CONFIG_HOME").map(|folder| format!("{folder}/openstack"));
    let folders = [Some(".".into()), config, Some("~/.config/openstack".into()), Some("/etc/openstack".into())];
    let usual = folders
        .into_iter()
        .flatten()
        .flat_map(|folder| ["yaml", "yml", "json"].map(|ending| format!("{folder}/{stem}.{ending}")));
    let mut usual = usual.map(|path| expand(&path, environment));
    let Some(path) = chosen.map(PathBuf::from).or_else(|| usual.find(|path| path.is_file())) else { return Ok(None) };
    let shown = path.display().to_string();
    let bytes = std::fs::File::open(&path).and_then(|file| crate::text::read_at_most(file, clouds_yaml::SIZE_LIMIT));
    let bytes = bytes.map_err(|error| ConfigError(format!("cannot read {shown}: {error}")))?;
    clouds_yaml::read(&bytes)
        .map(|all| Some((shown.clone(), all)))
        .map_err(|cause| ConfigError(format!("{shown} {cause}")))
}

fn from_variables(environment: &Environment) -> Result<Entry, ConfigError> {
    let keys: BTreeMap<String, &String> = environment
        .iter()
        .filter_map(|(name, value)| Some((name.strip_prefix("OS_")?.to_lowercase(), value)))
        .collect();
    let mut entry = serde_json::json!(keys);
    entry["auth"] = entry.clone();
    serde_json::from_value(entry).map_err(|_| ConfigError("an OS_* variable has a value of the wrong form".into()))
}

#[cfg(test)]
mod tests {
    use secrecy::ExposeSecret;

    use super::*;

    fn environment(pairs: &[(&str, &str)]) -> Environment {
        pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
    }

    #[test]
    fn secure_yaml_adds_to_clouds_yaml_and_variables_stand_in_for_both() {
        let home = std::env::temp_dir().join(format!("capo-rs-home-{}", fastrand::u64(..)));
        let folder = home.join(".config/openstack");
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(
            folder.join("clouds.yml"),
            "clouds: {a: {auth: {auth_url: 'https://a', user_id: u, project_id: p, password: old}}, b: {}}",
        )
        .unwrap();
        std::fs::write(folder.join("secure.yaml"), "clouds: {a: {auth: {password: 007}}}").unwrap();
        let base = [("HOME", home.to_str().unwrap())];

        let from_files =
            credentials(None, &environment(&[base[0], ("OS_CLOUD", "a"), ("OS_REGION_NAME", "R")])).unwrap();
        assert_eq!((from_files.secret.expose_secret(), from_files.region.as_deref()), ("007", Some("R")));
        assert!(
            credentials(None, &environment(&base))
                .unwrap_err()
                .to_string()
                .contains("choose one of [\"a\", \"b\"] with --os-cloud")
        );
        let variables = [
            base[0],
            ("OS_AUTH_URL", "https://a"),
            ("OS_USER_ID", "u"),
            ("OS_PROJECT_ID", "p"),
            ("OS_PASSWORD", "007"),
            ("OS_REGION_NAME", "R"),
        ];
        assert_eq!(credentials(None, &environment(&variables)).unwrap().fingerprint(), from_files.fingerprint());
        std::fs::remove_dir_all(home).unwrap();
    }
}
