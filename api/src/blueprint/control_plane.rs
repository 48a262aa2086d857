//! A blueprint's control plane.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::audit::Audit;
use super::pool::Pool;
use crate::schema::keyed_by;
use crate::storage::RootVolume;

/// The control plane. It is spread over `infrastructure.controlPlaneAvailabilityZones`, or else over all zones.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ControlPlane {
    #[serde(flatten)]
    pub pool: Pool,
    /// More names and addresses for the API's certificate.
    #[serde(rename = "certificateSANs")]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub certificate_sans: Vec<String>,
    /// 1 adds a new machine before an old one goes. 0 needs no spare host, and 3 replicas. The default is 1.
    #[schemars(range(min = 0, max = 1))]
    pub max_surge: Option<i32>,
    /// Lets people log in with tokens from OpenID Connect issuers.
    pub oidc: Option<Oidc>,
    /// Logs the API's requests on each control-plane machine. `{}` is enough.
    pub audit: Option<Audit>,
    /// Encrypts Secrets in etcd, with a generated key. `{}` is enough.
    pub encryption: Option<Encryption>,
    /// More flags for each component, by name and without the dashes.
    pub extra_args: Option<ExtraArgs>,
    /// Feature gates for the API server, the controller manager and the scheduler.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub feature_gates: BTreeMap<String, bool>,
    /// A Cinder volume for etcd's data.
    pub etcd_volume: Option<RootVolume>,
}

/// Flags of the control plane's components.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExtraArgs {
    /// For kube-apiserver.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub api_server: BTreeMap<String, String>,
    /// For kube-controller-manager.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub controller_manager: BTreeMap<String, String>,
    /// For kube-scheduler.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub scheduler: BTreeMap<String, String>,
    /// For etcd.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub etcd: BTreeMap<String, String>,
}

/// Login by OpenID Connect. It needs Kubernetes 1.30 or later.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Oidc {
    /// Those whose tokens are accepted.
    #[schemars(transform = keyed_by("url"), length(min = 1, max = 64))]
    pub issuers: Vec<Issuer>,
}

/// One issuer of tokens.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Issuer {
    /// Its HTTPS URL, as in a token's `iss`.
    pub url: String,
    /// A token's `aud` must have one of these, which is usually the client id.
    #[schemars(length(min = 1))]
    pub audiences: Vec<String>,
    /// The CA of the issuer's certificate, in PEM. The default is the machine's CAs.
    pub ca: Option<String>,
    /// The claim that names the user. The default is `sub`.
    pub username_claim: Option<String>,
    /// Put before that name. The default is `oidc:`, so that no token can name one of Kubernetes' own users.
    pub username_prefix: Option<String>,
    /// The claim that lists the user's groups. The default is `groups`.
    pub groups_claim: Option<String>,
    /// Put before each group. The default is `oidc:`.
    pub groups_prefix: Option<String>,
    /// Claims that a token must have, with their values.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub required_claims: BTreeMap<String, String>,
}

/// Encryption at rest. The keys are in the Secret `<name>-encryption`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Encryption {
    /// Replaces the key when it is this old. By default that happens only on request.
    #[schemars(range(min = 1, max = 3650))]
    pub rotate_after_days: Option<i32>,
}
