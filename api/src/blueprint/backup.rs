//! A blueprint's backups.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::identity::IdentityRef;

/// Snapshots of etcd, with all that a restore needs. They go to Swift, unless `s3` is set.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    /// Five fields of cron, in UTC. The default is `0 */6 * * *`.
    pub schedule: Option<String>,
    /// How many are kept. The default is 28.
    #[schemars(range(min = 1, max = 1000))]
    pub keep: Option<i32>,
    /// Older ones go too, but never the newest.
    #[schemars(range(min = 1, max = 36500))]
    pub max_age_days: Option<i32>,
    /// The credentials of the project that has the container. The default is the cluster's.
    pub identity_ref: Option<IdentityRef>,
    /// An S3 bucket, in place of Swift.
    pub s3: Option<S3>,
    /// True deletes the backups with the cluster.
    pub delete_with_cluster: Option<bool>,
}

/// A bucket that exists. The backups go into a folder of their own.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct S3 {
    /// Such as `https://s3.example.com`.
    pub endpoint: String,
    /// Its name.
    pub bucket: String,
    /// The default is `us-east-1`.
    pub region: Option<String>,
    /// A Secret with `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and optionally `ca.crt`. The control plane gets them.
    pub secret_name: String,
}

/// A cluster's backups.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BackupStatus {
    /// What `capo-rs restore --from` takes.
    pub location: String,
    /// The name of the newest good one.
    pub last: Option<String>,
    /// When that was taken.
    #[schemars(extend("format" = "date-time"))]
    pub last_time: Option<String>,
    /// How many there are.
    pub count: i32,
}

impl Backup {
    pub fn schedule(&self) -> &str {
        crate::non_empty(&self.schedule).unwrap_or("0 */6 * * *")
    }
}

/// That of the Secret with a cluster's age key.
pub fn key_secret(blueprint: &str) -> String {
    format!("{blueprint}-backup-key")
}
