//! OpenStackFloatingIPPool: floating IPs for IPAddressClaims.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::cluster_status::Named;
use crate::condition::Condition;
use crate::finding::Findings;
use crate::identity::IdentityRef;
use crate::kind::{Kind, Status, has_conditions};
use crate::reference::{NeutronFilter, Reference};
use crate::schema::keyed_by;

/// Where the addresses come from, and what becomes of them.
#[skip_serializing_none]
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1alpha1",
    kind = "OpenStackFloatingIPPool",
    doc = "Hands out Neutron floating IPs to IPAddressClaims.",
    namespaced,
    status = "FloatingPoolStatus"
)]
pub struct FloatingPoolSpec {
    /// The credentials. They must be for the project of the servers that use the pool.
    pub identity_ref: IdentityRef,
    /// `Retain` keeps a returned address for the next claim, until the pool is deleted. `Delete` frees it at once.
    pub reclaim_policy: ReclaimPolicy,
    /// The network that new addresses come from. The default is the only external network.
    #[serde(rename = "floatingIPNetwork")]
    pub floating_ip_network: Option<Reference<NeutronFilter>>,
    /// Floating IPs of the project to hand out first. They are never freed.
    #[serde(rename = "preAllocatedFloatingIPs")]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pre_allocated_floating_ips: Vec<String>,
    /// Once this many are claimed, no new one is allocated. The default, or a negative number, is no limit.
    #[serde(rename = "maxIPs")]
    pub max_ips: Option<i64>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum ReclaimPolicy {
    #[default]
    Retain,
    Delete,
}

/// The pool's addresses.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FloatingPoolStatus {
    /// `Ready` says whether every claim can be served.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(transform = keyed_by("type"))]
    pub conditions: Vec<Condition>,
    /// Those that claims hold.
    #[serde(default, rename = "claimedIPs")]
    pub claimed_ips: Vec<String>,
    /// Those that are ready for the next claims.
    #[serde(default, rename = "availableIPs")]
    pub available_ips: Vec<String>,
    /// Those of `preAllocatedFloatingIPs` that the project does not have.
    #[serde(rename = "failedIPs")]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed_ips: Vec<String>,
    /// The network that new addresses come from.
    #[serde(rename = "floatingIPNetwork")]
    pub floating_ip_network: Option<Named>,
}

impl FloatingPoolSpec {
    pub fn validate(&self) -> Result<(), Findings> {
        let mut found = Findings::default();
        for (index, address) in self.pre_allocated_floating_ips.iter().enumerate() {
            found.address(&format!("spec.preAllocatedFloatingIPs[{index}]"), address);
        }
        found.into_result()
    }
}

impl Kind for OpenStackFloatingIPPool {
    const FINALIZER: Option<&str> = Some("openstackfloatingippool.infrastructure.cluster.x-k8s.io");
    type Status = FloatingPoolStatus;

    fn current_status(&self) -> Option<&FloatingPoolStatus> {
        self.status.as_ref()
    }
}

impl Status for FloatingPoolStatus {
    has_conditions!();

    fn is_provisioned(&self) -> bool {
        !self.claimed_ips.is_empty()
    }
}
