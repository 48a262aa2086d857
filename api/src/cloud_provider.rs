//! The cloud controller manager and the Cinder CSI driver of a cluster.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use crate::finding::Findings;
use crate::proxy::Proxy;
use crate::schema::{any, yes};
use crate::syntax::{is_image_name, is_object_name};
use crate::{non_empty, version};

const SECTIONS: [&str; 7] =
    ["global", "loadbalancer", "loadbalancerclass", "networking", "route", "metadata", "blockstorage"];
/// Keys of `[Global]` that would put a secret into the ConfigMap.
const SECRET_KEYS: [&str; 3] = ["password", "application-credential-secret", "trustee-password"];

/// `cloud.conf`, and what runs with it. The cluster's administrators can read the application credential that it gets.
#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CloudProvider {
    /// False removes everything that was installed.
    #[serde(default = "yes")]
    pub enabled: bool,
    /// Where the cloud controller manager runs: in the cluster, beside this object, or wherever you install it.
    #[serde(default)]
    pub mode: Mode,
    /// Keys of `cloud.conf` by section, in place of the generated ones. A list repeats its key, and `[]` drops it.
    pub config: Option<BTreeMap<String, BTreeMap<String, Setting>>>,
    /// The name in the cloud resources that the cluster makes. The default is unique. It cannot change once it is in use.
    #[schemars(length(min = 1, max = 128))]
    pub cluster_name: Option<String>,
    /// The version whose images are used. The default is that of the oldest control-plane machine.
    pub kubernetes_version: Option<String>,
    /// Takes the place of the Kubernetes project's registry in every default image.
    pub image_repository: Option<String>,
    /// Whole image references, by container name, in place of the defaults.
    pub images: Option<BTreeMap<String, String>>,
    /// The tag of the cloud controller manager and the Cinder CSI plugin for a Kubernetes minor version, as in `"1.34": v1.34.1`.
    pub image_tags: Option<BTreeMap<String, String>>,
    /// The proxy through which the programs in the cluster reach OpenStack. A blueprint's is the default, and `{}` is none.
    pub proxy: Option<Proxy>,
    /// The roles of the cluster's application credential. The default is `member` and `load-balancer_member`, as far as the user has them.
    #[schemars(length(min = 1, max = 16))]
    pub roles: Option<Vec<String>>,
    /// Where the cloud refuses to make an application credential, send the password of `identityRef` in its place.
    pub allow_password: Option<bool>,
    /// Install the Cinder CSI driver in the cluster. `{}` is enough.
    pub csi: Option<Csi>,
}

impl Default for CloudProvider {
    fn default() -> Self {
        Self {
            enabled: true,
            mode: Mode::InCluster,
            config: None,
            cluster_name: None,
            kubernetes_version: None,
            image_repository: None,
            images: None,
            image_tags: None,
            proxy: None,
            roles: None,
            allow_password: None,
            csi: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum Mode {
    #[default]
    InCluster,
    Hosted,
    ConfigOnly,
}

/// A text, a number, true or false, or a list of those.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[schemars(transform = any)]
pub struct Setting(pub Value);

/// The Cinder CSI driver.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Csi {
    /// The name of its StorageClass. The default is `cinder`.
    pub storage_class: Option<String>,
    /// Whether claims that name no class get this one. The default is true.
    pub default_class: Option<bool>,
    /// The class's Cinder volume type. The default is the project's.
    pub volume_type: Option<String>,
    /// The Cinder zone of every volume. The default is the node's zone, or Cinder's first where its zones are not Nova's.
    pub availability_zone: Option<String>,
}

/// The containers whose image can be overridden.
pub const CONTAINERS: [&str; 8] = [
    "openstack-cloud-controller-manager",
    "cinder-csi-plugin",
    "csi-attacher",
    "csi-provisioner",
    "csi-snapshotter",
    "csi-resizer",
    "livenessprobe",
    "csi-node-driver-registrar",
];

impl Setting {
    /// `None` if it holds anything but plain values that `cloud.conf` can carry.
    pub fn texts(&self) -> Option<Vec<String>> {
        let text = |value: &Value| match value {
            Value::String(text) => (!text.contains(['\r', '\0'])).then(|| text.clone()),
            Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
            _ => None,
        };
        self.0.as_array().map_or(std::slice::from_ref(&self.0), Vec::as_slice).iter().map(text).collect()
    }
}

/// A section's name, and its subsection if it has one, as in `LoadBalancerClass internal`.
pub fn split_section(section: &str) -> (&str, Option<&str>) {
    section.split_once(' ').map_or((section, None), |(name, rest)| (name, Some(rest)))
}

pub fn check_image_tags(found: &mut Findings, path: &str, tags: &BTreeMap<String, String>) {
    for (minor, tag) in tags {
        let field = format!("{path}.{minor}");
        found.require(
            version::parse(&format!("v{minor}.0")).is_some(),
            &field,
            "is not a minor version such as \"1.34\"",
        );
        found.require(is_image_name(tag) && !tag.contains(['/', ':', '@']), &field, "is not a tag");
    }
}

impl CloudProvider {
    pub(crate) fn check(&self, found: &mut Findings) {
        let path = "spec.cloudProvider";
        let is_key = |key: &str| {
            key.starts_with(|c: char| c.is_ascii_alphabetic())
                && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        };
        for (section, keys) in self.config.iter().flatten() {
            let (field, (name, subsection)) = (format!("{path}.config.{section}"), split_section(section));
            // The programs skip a section that they do not know without a word.
            let cause =
                "is not Global, LoadBalancer, LoadBalancerClass NAME, Networking, Route, Metadata or BlockStorage";
            found.require(SECTIONS.contains(&name.to_lowercase().as_str()), &field, cause);
            found.require(
                subsection.is_none_or(|text| !text.is_empty() && !text.contains(char::is_control)),
                &field,
                "needs a name on one line",
            );
            for (key, setting) in keys {
                let field = format!("{field}.{key}");
                found.require(is_key(key), &field, "a key has letters, digits and hyphens");
                found.require(
                    !SECRET_KEYS.contains(&key.to_lowercase().as_str()),
                    &field,
                    "credentials come from identityRef",
                );
                found.require(
                    setting.texts().is_some(),
                    &field,
                    "is not a plain value or a list of them, with no CR or NUL",
                );
            }
        }
        let name = non_empty(&self.cluster_name)
            .is_none_or(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c)));
        found.require(name, &format!("{path}.clusterName"), "has letters, digits and - . _ only");
        let known = non_empty(&self.kubernetes_version).is_none_or(|text| version::parse(text).is_some());
        found.require(known, &format!("{path}.kubernetesVersion"), "is not a version such as v1.34.3");
        found.require(
            non_empty(&self.image_repository).is_none_or(is_image_name),
            &format!("{path}.imageRepository"),
            "is not a registry and a path",
        );
        for (container, image) in self.images.iter().flatten() {
            let field = format!("{path}.images.{container}");
            found.require(CONTAINERS.contains(&container.as_str()), &field, format_args!("is none of {CONTAINERS:?}"));
            found.require(is_image_name(image), &field, "is not an image reference");
        }
        self.image_tags.iter().for_each(|tags| check_image_tags(found, &format!("{path}.imageTags"), tags));
        self.proxy.iter().for_each(|proxy| proxy.check(found, &format!("{path}.proxy")));
        let class = self.csi.as_ref().and_then(|csi| non_empty(&csi.storage_class));
        found.require(
            class.is_none_or(is_object_name),
            &format!("{path}.csi.storageClass"),
            "is not a Kubernetes name",
        );
    }
}
