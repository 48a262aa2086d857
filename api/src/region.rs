//! OpenStackRegion: a cloud in which each cluster gets a project and credentials of its own.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::SignedDuration;
use kube::CustomResource;
use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::cluster_status::Named;
use crate::condition::Condition;
use crate::finding::Findings;
use crate::identity::{SecretReference, Selector};
use crate::kind::{Kind, Status, has_conditions};
use crate::non_empty;
use crate::schema::{keyed_by, rule, set};
use crate::signature::SigningKey;

const SHORTEST_PERIOD: Duration = Duration::from_secs(10);
const DEFAULT_OVERLAP: Duration = Duration::from_secs(600);

/// The cloud, who manages it, and who may use it.
#[skip_serializing_none]
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1alpha1",
    kind = "OpenStackRegion",
    doc = "A cloud in which each cluster gets its own project, user and application credential.",
    status = "RegionStatus",
    shortname = "osr",
    category = "cluster-api"
)]
#[schemars(transform = rule(
    "has(self.regionName) ? has(oldSelf.regionName) && self.regionName == oldSelf.regionName : !has(oldSelf.regionName)",
    "regionName cannot be changed",
))]
pub struct RegionSpec {
    /// Keystone's URL. It takes the place of the `auth_url` of a `clouds.yaml`.
    #[schemars(length(min = 1))]
    pub endpoint: String,
    /// The region in Keystone's catalog. The default is that of the `clouds.yaml`, or else the only one.
    #[schemars(length(min = 1, max = 255))]
    pub region_name: Option<String>,
    /// A domain manager's Secret: `domain-id`, `user-id` and `password`, or `clouds.yaml`, and optionally `cacert`.
    pub secret_ref: SecretReference,
    /// The entry of `clouds.yaml` to use. The default is the only one.
    pub cloud_name: Option<String>,
    /// The roles that a cluster gets in its project. The default is `member`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub roles: Vec<String>,
    /// The namespaces that may use the region, by their labels. The default is none; `{}` is all.
    pub namespace_selector: Option<Selector>,
    /// When clusters get new credentials.
    pub rotation: Option<Rotation>,
    /// Which flavors the catalogue shows, and how.
    pub flavors: Option<FlavorPolicy>,
    /// Which images the catalogue shows, and which may be booted.
    pub images: Option<ImagePolicy>,
}

/// The rotation of application credentials. Durations are written like `720h` or `1h30m`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rotation {
    /// A credential's life. By default it is replaced only on request.
    pub period: Option<String>,
    /// How long the old credential goes on working. The default is `10m`.
    pub overlap: Option<String>,
}

/// The catalogue's flavors.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FlavorPolicy {
    /// A flavor that has one of these extra specs is left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub exclude_extra_specs: Vec<String>,
    /// How to count GPUs; the first that matches wins. By default PCI aliases and resources with GPU names count.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 32))]
    pub gpu_descriptors: Vec<GpuDescriptor>,
}

/// Where a flavor says how many GPUs it has.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GpuDescriptor {
    /// An extra spec's key.
    pub property: String,
    /// A regular expression for its value, whose one group is the count.
    pub expression: String,
}

/// The catalogue's images.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ImagePolicy {
    /// An image that lacks one of these properties is left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub required_properties: Vec<String>,
    /// A PEM public key, ECDSA on P-256 or P-384. Only images that it has signed are shown, and only those boot.
    #[schemars(length(min = 1))]
    pub signing_key: Option<String>,
}

/// What the region offers.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RegionStatus {
    /// `Ready` says whether the catalogue is current.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("type"))]
    pub conditions: Vec<Condition>,
    #[serde(flatten)]
    pub catalogue: Catalogue,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Catalogue {
    /// Flavors that can run a node, the smallest first. At most 200.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flavors: Vec<Flavor>,
    /// Active images, the newest first. At most 100.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
    /// Nova's available zones. At most 50.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub compute_zones: Vec<String>,
    /// Cinder's available zones. At most 50.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub volume_zones: Vec<String>,
    /// The external networks, by name. At most 50.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub external_networks: Vec<Named>,
    /// True if the cloud has no Octavia.
    pub lacks_load_balancers: Option<bool>,
    /// How many entries each list that is over its limit leaves out.
    pub omitted: Option<BTreeMap<String, i64>>,
}

/// A flavor.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Flavor {
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Its processors.
    pub cpus: i64,
    /// Its memory.
    #[serde(rename = "memoryMiB")]
    pub memory_mib: i64,
    /// Its root disk. With 0 a server needs a `rootVolume`.
    #[serde(rename = "diskGiB")]
    pub disk_gib: i64,
    /// Its GPUs.
    pub gpus: i64,
}

/// An image.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// From its property `k8s`, or else `kube_version`.
    pub kubernetes_version: Option<String>,
    /// `amd64`, `arm64`, `s390x` or `ppc64le`, if it says.
    pub architecture: Option<String>,
    /// When it was created.
    pub created: Option<String>,
}

/// A region's settings, checked and with their defaults.
#[derive(Debug, Default)]
pub struct Settings {
    pub roles: Vec<String>,
    pub period: Option<Duration>,
    pub overlap: Duration,
    pub excluded_extra_specs: Vec<String>,
    pub gpu_descriptors: Vec<(String, Regex)>,
    pub required_properties: Vec<String>,
    pub signing_key: Option<SigningKey>,
}

fn duration(found: &mut Findings, field: &str, text: &Option<String>) -> Option<Duration> {
    let text = non_empty(text)?;
    let parsed = text.parse::<SignedDuration>().ok().and_then(|duration| Duration::try_from(duration).ok());
    found.require(parsed.is_some(), field, format_args!("{text:?} is not a duration such as 720h or 10m"));
    parsed
}

impl RegionSpec {
    pub fn admits(&self, labels: &BTreeMap<String, String>) -> bool {
        self.namespace_selector.as_ref().is_some_and(|selector| selector.matches(labels))
    }

    pub fn roles(&self) -> Vec<String> {
        let mut roles = if self.roles.is_empty() { vec!["member".into()] } else { self.roles.clone() };
        roles.sort();
        roles
    }

    pub fn settings(&self) -> Result<Settings, Findings> {
        let (mut found, rotation) = (Findings::default(), self.rotation.clone().unwrap_or_default());
        let (flavors, images) = (self.flavors.clone().unwrap_or_default(), self.images.clone().unwrap_or_default());
        let period = duration(&mut found, "spec.rotation.period", &rotation.period);
        let overlap = duration(&mut found, "spec.rotation.overlap", &rotation.overlap).unwrap_or(DEFAULT_OVERLAP);
        let long_enough = period.is_none_or(|period| period >= SHORTEST_PERIOD.max(overlap));
        found.require(long_enough, "spec.rotation.period", "must be at least 10s, and no shorter than the overlap");

        let mut gpu_descriptors = Vec::new();
        for (index, descriptor) in flavors.gpu_descriptors.into_iter().enumerate() {
            let field = format!("spec.flavors.gpuDescriptors[{index}].expression");
            match RegexBuilder::new(&descriptor.expression).size_limit(1 << 20).build() {
                Ok(expression) => {
                    found.require(expression.captures_len() == 2, &field, "needs exactly one group, for the count");
                    gpu_descriptors.push((descriptor.property, expression));
                }
                Err(error) => found.require(false, &field, error.to_string().lines().last().unwrap_or_default()),
            }
        }
        let signing_key = images.signing_key.as_deref().map(SigningKey::parse).transpose();
        let signing_key = signing_key.inspect_err(|cause| found.require(false, "spec.images.signingKey", cause));
        found.into_result().map(|()| Settings {
            roles: self.roles(),
            period,
            overlap,
            excluded_extra_specs: flavors.exclude_extra_specs,
            gpu_descriptors,
            required_properties: images.required_properties,
            signing_key: signing_key.unwrap_or_default(),
        })
    }
}

impl Kind for OpenStackRegion {
    const FINALIZER: Option<&str> = Some("openstackregion.infrastructure.cluster.x-k8s.io");
    type Status = RegionStatus;

    fn current_status(&self) -> Option<&RegionStatus> {
        self.status.as_ref()
    }
}

impl Status for RegionStatus {
    has_conditions!();
}
