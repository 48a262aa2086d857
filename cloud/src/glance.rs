//! Images.

use serde::Deserialize;

use crate::catalog::Service;
use crate::request::Collection;

pub const IMAGES: Collection = Collection::new(Service::Image, "images", "image", "images");

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Image {
    pub id: String,
    pub name: Option<String>,
    pub status: String,
    pub os_type: Option<String>,
    pub architecture: Option<String>,
    /// Set where the image is emulated, and then it is what the guest sees.
    pub hw_architecture: Option<String>,
    /// The rest, which includes the custom properties.
    #[serde(flatten)]
    pub properties: std::collections::BTreeMap<String, serde_json::Value>,
}

impl Image {
    pub fn property(&self, key: &str) -> Option<&str> {
        match key {
            "os_type" => self.os_type.as_deref(),
            "architecture" => self.architecture.as_deref(),
            "hw_architecture" => self.hw_architecture.as_deref(),
            _ => self.properties.get(key)?.as_str(),
        }
    }

    /// As Kubernetes spells it.
    pub fn kubernetes_architecture(&self) -> Option<&str> {
        kubernetes_architecture(self.hw_architecture.as_deref().or(self.architecture.as_deref())?)
    }

    /// With a leading `v`.
    pub fn kubernetes_version(&self) -> Option<String> {
        let version = self.property("k8s").or(self.property("kube_version"))?.trim();
        (!version.is_empty()).then(|| format!("v{}", version.trim_start_matches('v')))
    }
}

pub fn kubernetes_architecture(name: &str) -> Option<&str> {
    match name {
        "x86_64" | "amd64" => Some("amd64"),
        "aarch64" | "arm64" => Some("arm64"),
        other => ["s390x", "ppc64le"].contains(&other).then_some(other),
    }
}

/// A value for the `name` filter. Glance reads whatever comes before the first colon as an operator.
pub fn literal(text: &str) -> String {
    if text.contains(':') { format!("eq:{text}") } else { text.into() }
}
