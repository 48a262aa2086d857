//! Cluster API's IPAddressClaim and IPAddress, as far as we read and write them.

use kube::CustomResource;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::capi;
use crate::condition::Condition;
use crate::reference::LocalReference;

#[skip_serializing_none]
#[derive(Clone, CustomResource, Debug, Default, Deserialize, PartialEq, Serialize)]
#[kube(group = "ipam.cluster.x-k8s.io", version = "v1beta2", kind = "IPAddressClaim", namespaced, schema = "disabled")]
#[kube(status = "ClaimStatus")]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimSpec {
    pub cluster_name: Option<String>,
    pub pool_ref: Pool,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimStatus {
    pub address_ref: Option<LocalReference>,
    pub conditions: Vec<Condition>,
}

#[skip_serializing_none]
#[derive(Clone, CustomResource, Debug, Default, Deserialize, PartialEq, Serialize)]
#[kube(group = "ipam.cluster.x-k8s.io", version = "v1beta2", kind = "IPAddress", namespaced, schema = "disabled")]
#[kube(plural = "ipaddresses")]
#[serde(default, rename_all = "camelCase")]
pub struct AddressSpec {
    pub address: String,
    pub prefix: u8,
    pub gateway: Option<String>,
    pub claim_ref: LocalReference,
    pub pool_ref: Pool,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Pool {
    pub api_group: String,
    pub kind: String,
    pub name: String,
}

impl Pool {
    /// The name, if this points at one of our kinds.
    pub fn to(&self, kind: &str) -> Option<&str> {
        (self.api_group == crate::GROUP && self.kind == kind).then_some(&self.name)
    }
}

impl IPAddressClaim {
    pub fn cluster_name(&self) -> Option<&str> {
        crate::non_empty(&self.spec.cluster_name).or(capi::label(&self.metadata, capi::CLUSTER_NAME_LABEL))
    }

    /// The IPAddress that answers it. The contract gives it the claim's name, which outlasts a lost status.
    pub fn address_name(&self) -> &str {
        let reported = self.status.as_ref().and_then(|status| status.address_ref.as_ref()).map(|it| &it.name);
        reported.filter(|name| !name.is_empty()).or(self.metadata.name.as_ref()).map_or("", String::as_str)
    }
}
