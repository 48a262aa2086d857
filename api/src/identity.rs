//! Where an object's OpenStack credentials come from.

use std::collections::BTreeMap;

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::schema::rule;

/// Names the credentials for a cloud.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(
    "has(self.region) ? has(oldSelf.region) && self.region == oldSelf.region : !has(oldSelf.region)",
    "region cannot be changed",
))]
#[schemars(transform = rule("has(self.cloudName) || (has(self.type) && self.type == 'Region')", "cloudName is required"))]
pub struct IdentityRef {
    /// What `name` refers to.
    #[serde(default, rename = "type")]
    pub kind: IdentityKind,
    /// A Secret in this namespace with the key `clouds.yaml` and optionally `cacert`, an OpenStackClusterIdentity, or, on a
    /// cluster, an OpenStackRegion.
    #[schemars(length(min = 1))]
    pub name: String,
    /// The entry of `clouds.yaml` to use. With a region it is the entry to write, by default `openstack`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(length(min = 1))]
    pub cloud_name: String,
    /// Takes the place of the entry's `region_name`.
    #[schemars(length(max = 255))]
    pub region: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum IdentityKind {
    #[default]
    Secret,
    ClusterIdentity,
    Region,
}

/// Which Secret is shared, and with whom.
#[skip_serializing_none]
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1alpha1",
    kind = "OpenStackClusterIdentity",
    doc = "OpenStack credentials that several namespaces may use.",
    shortname = "osci",
    category = "cluster-api"
)]
pub struct ClusterIdentitySpec {
    /// The Secret, with the key `clouds.yaml` and optionally `cacert`.
    pub secret_ref: SecretReference,
    /// The namespaces that may use it, by their labels. The default is every namespace.
    pub namespace_selector: Option<Selector>,
    /// True lets those namespaces use `cloudProvider`, which copies a cluster's entry to where they can read it.
    pub allow_cloud_provider: Option<bool>,
}

/// A Secret in any namespace.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SecretReference {
    /// Its name.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
}

/// Conditions on labels, all of which must hold.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-map-type" = "atomic"))]
pub struct Selector {
    /// Labels that must have these values.
    pub match_labels: Option<BTreeMap<String, String>>,
    /// Other tests.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub match_expressions: Vec<Requirement>,
}

/// A test of one label.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Requirement {
    /// The label.
    pub key: String,
    /// `In`, `NotIn`, `Exists` or `DoesNotExist`.
    pub operator: String,
    /// For `In` and `NotIn`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
}

impl ClusterIdentitySpec {
    /// Whether a namespace with these labels may use the identity.
    pub fn admits(&self, labels: &BTreeMap<String, String>) -> bool {
        self.namespace_selector.as_ref().is_none_or(|selector| selector.matches(labels))
    }
}

impl Selector {
    /// A test that makes no sense matches nothing.
    pub fn matches(&self, labels: &BTreeMap<String, String>) -> bool {
        let holds = |test: &Requirement| match (test.operator.as_str(), labels.get(&test.key)) {
            ("In", value) => value.is_some_and(|value| test.values.contains(value)),
            ("NotIn", value) => !test.values.is_empty() && value.is_none_or(|value| !test.values.contains(value)),
            ("Exists", value) => value.is_some(),
            ("DoesNotExist", value) => value.is_none(),
            _ => false,
        };
        self.match_labels.iter().flatten().all(|(key, value)| labels.get(key) == Some(value))
            && self.match_expressions.iter().all(holds)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn selectors_admit_as_kubernetes_does() {
        let test = |key, operator, values: &[&str]| json!({"matchExpressions": [{"key": key, "operator": operator, "values": values}]});
        for (selector, admitted) in [
            (json!(null), true),
            (json!({}), true),
            (json!({"matchLabels": {"team": "a"}}), true),
            (json!({"matchLabels": {"team": "b"}}), false),
            (test("team", "In", &["a", "b"]), true),
            (test("team", "NotIn", &["a"]), false),
            (test("tier", "NotIn", &["a"]), true),
            (test("tier", "Exists", &[]), false),
            (test("tier", "DoesNotExist", &[]), true),
            (test("team", "Equals", &["a"]), false),
        ] {
            let spec = ClusterIdentitySpec {
                namespace_selector: serde_json::from_value(selector).unwrap(),
                ..Default::default()
            };
            assert_eq!(spec.admits(&[("team".into(), "a".into())].into()), admitted, "{spec:?}");
        }
    }
}
