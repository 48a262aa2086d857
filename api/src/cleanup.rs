//! What becomes of the things that a cluster's workload made in the cloud.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::cluster::ClusterSpec;
use crate::given;
use crate::validate::Findings;

/// The name in the stock manifests, which tells no cluster from another.
const STOCK_NAME: &str = "kubernetes";

/// It is read when the cluster is deleted, and can be changed until then.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cleanup {
    /// The balancers of Services, with their floating IPs and security groups, and the Pods' routes. The default is `Delete`.
    pub load_balancers: Option<Fate>,
    /// The Cinder CSI driver's volumes and snapshots, whatever their reclaim policy. The default is `Keep`.
    pub volumes: Option<Fate>,
    /// The name that your own cloud controller manager and CSI driver use. No other cluster in the project may have it.
    #[schemars(length(min = 1, max = 200))]
    pub cluster_name: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Fate {
    Keep,
    Delete,
}

impl Cleanup {
    pub fn deletes_balancers(&self) -> bool {
        self.load_balancers != Some(Fate::Keep)
    }

    pub fn deletes_volumes(&self) -> bool {
        self.volumes == Some(Fate::Delete)
    }

    pub(crate) fn check(&self, found: &mut Findings, spec: &ClusterSpec) {
        let name = given(&self.cluster_name);
        found.require(name != Some(STOCK_NAME), "spec.cleanup.clusterName", "is the default of every cluster");
        let is_generated = spec.cloud_provider().is_some_and(|provider| provider.cluster_name.is_none());
        found.require(
            !self.deletes_volumes() || name.is_some() || is_generated || spec.region().is_some(),
            "spec.cleanup.volumes",
            "needs cleanup.clusterName, a name that cloudProvider generates, or a region, to tell this cluster's volumes",
        );
    }
}
