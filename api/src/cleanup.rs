//! What becomes of the things that a cluster's workload made in the cloud.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// It is read when the cluster is deleted, and can be changed until then.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cleanup {
    /// The load balancers of Services, with their floating IPs and security groups, and the Pods' routes. The default is `Delete`.
    pub load_balancers: Option<Fate>,
    /// The Cinder CSI driver's volumes and snapshots, but for those that the workload wants retained. The default is `Keep`.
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
    pub fn deletes_load_balancers(&self) -> bool {
        self.load_balancers != Some(Fate::Keep)
    }

    pub fn deletes_volumes(&self) -> bool {
        self.volumes == Some(Fate::Delete)
    }
}
