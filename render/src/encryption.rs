//! The API server's configuration for encryption at rest.

use base64::prelude::*;
use serde_json::{Value, json};

/// Stands for no encryption among the keys, which are numbered from 1.
pub const PLAIN: u32 = 0;
pub const ENCRYPTION_FILE: &str = "/etc/kubernetes/capo-rs/encryption.json";

pub fn secret_name(blueprint: &str) -> String {
    format!("{blueprint}-encryption")
}

pub fn key_name(number: u32) -> String {
    format!("key-{number}")
}

/// What an API server can read. It writes with the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Keys(Vec<u32>);

impl Keys {
    /// Plain Secrets can always be read, so that a backup from before the encryption can be restored.
    pub fn new(numbers: &[u32]) -> Self {
        Self(numbers.iter().copied().chain((!numbers.contains(&PLAIN)).then_some(PLAIN)).collect())
    }

    /// Those of the file with this name, and after them all the others that `exist`.
    pub fn with_retired(file_name: &str, exists: impl Fn(&str) -> bool) -> Self {
        let mut numbers: Vec<u32> = file_name.split('-').filter_map(|part| part.parse().ok()).collect();
        let retired: Vec<u32> =
            (1..).take_while(|it| exists(&key_name(*it))).filter(|it| !numbers.contains(it)).collect();
        numbers.extend(retired);
        Self::new(&numbers)
    }

    /// The Secret's key for the file. Another order has another name, which rolls the control plane.
    pub fn file_name(&self) -> Option<String> {
        let numbers: Vec<String> = self.0.iter().map(u32::to_string).collect();
        (self.0 != [PLAIN]).then(|| format!("config-{}", numbers.join("-")))
    }

    /// In base64, as machines are sent it. `key` gives a key's text by its name.
    pub fn file<'a>(&self, key: impl Fn(&str) -> Option<&'a str>) -> Option<String> {
        let provider = |number: &u32| match (*number, key_name(*number)) {
            (PLAIN, _) => Some(json!({"identity": {}})),
            (_, name) => Some(json!({"secretbox": {"keys": [{"name": name, "secret": key(&name)?}]}})),
        };
        let providers: Value = self.0.iter().map(provider).collect::<Option<_>>()?;
        let resources = json!([{"resources": ["secrets"], "providers": providers}]);
        let file = json!({"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration", "resources": resources});
        Some(BASE64_STANDARD.encode(file.to_string()))
    }
}

/// The Secret's key from which a kubeadm configuration takes its file.
pub fn file_of(config: &Value) -> Option<&str> {
    let file = config["files"].as_array()?.iter().find(|file| file["path"] == ENCRYPTION_FILE)?;
    file["contentFrom"]["secret"]["key"].as_str()
}
