//! What a blueprint puts on its machines.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// Files and commands. They are sent in base64, so cloud-init's templating does not see them.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    /// Files to write.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<File>,
    /// Shell commands to run before kubeadm, each as a script of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pre_kubeadm_commands: Vec<String>,
    /// Likewise, after kubeadm.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub post_kubeadm_commands: Vec<String>,
}

/// A file. It has `content` or `base64FromSecret`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct File {
    /// An absolute path.
    pub path: String,
    /// Its text.
    pub content: Option<String>,
    /// A Secret's value that holds the file's content in base64.
    pub base64_from_secret: Option<SecretKey>,
    /// `USER:GROUP`. The default is root.
    pub owner: Option<String>,
    /// In octal. The default is `0644`, or `0600` for one from a Secret.
    pub permissions: Option<String>,
}

/// One value of a Secret in this namespace.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SecretKey {
    /// The Secret's name.
    pub name: String,
    /// The value's key.
    pub key: String,
}

/// A mirror of one registry.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Mirror {
    /// The registry's host, or `_default` for all others.
    pub registry: String,
    /// The mirror's URL. One with a path is taken to include the API's `/v2`.
    pub endpoint: String,
    /// The mirror's CA, in PEM.
    pub ca: Option<String>,
    /// Accept any certificate.
    pub insecure_skip_verify: Option<bool>,
}
