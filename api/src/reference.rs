//! Ways to point at something that already exists in the cloud.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::schema::{not_empty, one_of, set};

/// An existing resource, by id or by a filter.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = one_of)]
pub struct Reference<F> {
    /// The resource's id.
    #[schemars(extend("format" = "uuid"))]
    pub id: Option<String>,
    /// Properties that the resource must have.
    pub filter: Option<F>,
}

/// Selects networks, routers or security groups.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = not_empty)]
pub struct NeutronFilter {
    /// The exact name.
    pub name: Option<String>,
    /// The exact description.
    pub description: Option<String>,
    /// The project that owns the resource.
    #[serde(rename = "projectID")]
    pub project_id: Option<String>,
    /// Has all of these tags.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub tags: Vec<Tag>,
    /// Has at least one of these tags.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub tags_any: Vec<Tag>,
    /// Lacks at least one of these tags.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub not_tags: Vec<Tag>,
    /// Has none of these tags.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub not_tags_any: Vec<Tag>,
}

// Neutron's filters separate tags by commas.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Tag(#[schemars(length(min = 1), pattern("^[^,]+$"))] pub String);

/// Selects subnets.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = not_empty)]
pub struct SubnetFilter {
    #[serde(flatten)]
    pub common: NeutronFilter,
    /// The address range.
    pub cidr: Option<String>,
    /// The gateway's address.
    #[serde(rename = "gatewayIP")]
    pub gateway_ip: Option<String>,
    /// 4 or 6.
    pub ip_version: Option<i32>,
    /// How IPv6 addresses are assigned.
    pub ipv6_address_mode: Option<String>,
    /// How IPv6 routers advertise.
    #[serde(rename = "ipv6RAMode")]
    pub ipv6_ra_mode: Option<String>,
}

/// Selects QoS policies.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = not_empty)]
pub struct QosPolicyFilter {
    #[serde(flatten)]
    pub common: NeutronFilter,
    /// Whether it is shared with all projects.
    pub shared: Option<bool>,
    /// Whether it is its project's default.
    pub is_default: Option<bool>,
}

/// Selects by name alone.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = not_empty)]
pub struct NameFilter {
    /// The exact name.
    pub name: Option<String>,
}

/// A Nova flavor, by id or by name.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = one_of)]
pub struct FlavorReference {
    /// The flavor's id, which need not be a UUID.
    pub id: Option<String>,
    /// Must match one flavor.
    pub filter: Option<NameFilter>,
}

/// A Glance image: by id, by a filter, or through an object.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = one_of)]
pub struct ImageReference {
    /// The image's id.
    #[schemars(extend("format" = "uuid"))]
    pub id: Option<String>,
    /// Must match one active image.
    pub filter: Option<ImageFilter>,
    /// An `Image` of the OpenStack Resource Controller, in this namespace.
    pub image_ref: Option<LocalReference>,
}

/// An object in this namespace.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LocalReference {
    /// Its name.
    #[serde(default)]
    pub name: String,
}

/// Selects images.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = not_empty)]
pub struct ImageFilter {
    /// The exact name.
    pub name: Option<String>,
    /// Has all of these tags.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = set)]
    pub tags: Vec<String>,
}

/// An address pool in this namespace.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-map-type" = "atomic"))]
pub struct PoolReference {
    /// The pool's API group. The default is that of this object.
    pub api_group: Option<String>,
    /// The pool's kind.
    pub kind: String,
    /// The pool's name.
    pub name: String,
}
