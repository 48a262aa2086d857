//! The Kubernetes objects of capo-rs: types, schemas, validation and conditions. No I/O.

pub mod admission;
pub mod blueprint;
pub mod capi;
pub mod cleanup;
pub mod cloud_provider;
pub mod cluster;
pub mod cluster_status;
pub mod condition;
pub mod convert;
pub mod crd;
pub mod digest;
pub mod egress;
pub mod endpoint;
pub mod finding;
pub mod floating_pool;
pub mod identity;
pub mod ip_pool;
pub mod ipam;
pub mod kind;
pub mod lifecycle;
pub mod load_balancer;
pub mod machine;
pub mod pem;
pub mod port;
pub mod proxy;
pub mod reference;
pub mod region;
pub mod remediation;
pub mod restore;
mod schema;
pub mod security;
pub mod server;
pub mod server_options;
pub mod signature;
pub mod storage;
pub mod subnet;
pub mod syntax;
pub mod template;
pub mod validate;
pub mod version;

pub use blueprint::OpenStackBlueprint;
pub use cluster::OpenStackCluster;
pub use floating_pool::OpenStackFloatingIPPool;
pub use identity::OpenStackClusterIdentity;
pub use ip_pool::OpenStackIPPool;
pub use machine::OpenStackMachine;
pub use region::OpenStackRegion;
pub use remediation::{OpenStackRemediation, OpenStackRemediationTemplate};
pub use restore::OpenStackRestore;
pub use server::OpenStackServer;
pub use template::{OpenStackClusterTemplate, OpenStackMachineTemplate};

/// Of a name in OpenStack.
pub const NAME_LIMIT: usize = 255;

pub const GROUP: &str = "infrastructure.cluster.x-k8s.io";

/// Annotations that capo-rs reads on its own kinds.
pub mod annotation {
    /// The random id from which the owner mark is made.
    pub const OWNER_ID: &str = "capo-rs.cluster.x-k8s.io/owner-id";
    /// What was created, or is about to be.
    pub const RECORD: &str = "capo-rs.cluster.x-k8s.io/record";
    /// Set by a user: take over resources that have the names this object would use.
    pub const ADOPT: &str = "capo-rs.cluster.x-k8s.io/adopt";
    /// Set by a user: each new value replaces the credential that a region made for the cluster.
    pub const ROTATE: &str = "capo-rs.cluster.x-k8s.io/rotate-credentials";
    /// On an object that we generate and keep up: `<kind>/<name>` of the object that it is generated from.
    pub const GENERATED_BY: &str = "capo-rs.cluster.x-k8s.io/generated-by";
    /// On a blueprint that has made its Cluster. It never makes a second.
    pub const GENERATED: &str = "capo-rs.cluster.x-k8s.io/generated";
    /// On a blueprint: the version of the provider that last applied it.
    pub const APPLIED_BY: &str = "capo-rs.cluster.x-k8s.io/applied-by";
    /// Set by a user: let an older provider than that one apply the blueprint.
    pub const ALLOW_OLDER: &str = "capo-rs.cluster.x-k8s.io/allow-older-provider";
    /// Set by a user on a Cluster or a Machine: `false` stops all repair of it.
    pub const REPAIR: &str = "capo-rs.cluster.x-k8s.io/repair";
    /// On a Cluster: the repairs of its machines, as JSON.
    pub const REPAIRS: &str = "capo-rs.cluster.x-k8s.io/repairs";
    /// On a request for repair that has been acted on: when it was made. A move gives it a new creation time.
    pub const REQUESTED: &str = "capo-rs.cluster.x-k8s.io/requested";
    /// Set by a user on a blueprint: each new value starts the rolls that wait for the maintenance window.
    pub const ROLL_NOW: &str = "capo-rs.cluster.x-k8s.io/roll-now";
    /// Set by a user on a blueprint: each new value replaces the key that encrypts Secrets.
    pub const ROTATE_KEY: &str = "capo-rs.cluster.x-k8s.io/rotate-encryption-key";
    /// On a blueprint: its upgrade over several minor versions, as JSON.
    pub const UPGRADE: &str = "capo-rs.cluster.x-k8s.io/upgrade";
    /// On a blueprint: how far its hibernation has come, as JSON.
    pub const HIBERNATION: &str = "capo-rs.cluster.x-k8s.io/hibernation";
    /// On an OpenStackCluster: the servers of its control plane are to be shelved.
    pub const SHELVE: &str = "capo-rs.cluster.x-k8s.io/shelve";
    /// Set by a user on a blueprint: each new value takes a backup.
    pub const BACK_UP: &str = "capo-rs.cluster.x-k8s.io/back-up";
    /// On a blueprint: the members of its managed etcd, as JSON. On their servers: a digest of their settings.
    pub const ETCD: &str = "capo-rs.cluster.x-k8s.io/etcd-members";
    /// On a blueprint: the pools that still have the machines of before `capo-rs adopt`, as JSON.
    pub const ADOPTED: &str = "capo-rs.cluster.x-k8s.io/adopted";
    /// On an OpenStackRestore: how far it has come, as JSON.
    pub const RESTORE: &str = "capo-rs.cluster.x-k8s.io/restore";
    /// What the other API version says and this one has no field for.
    pub const CONVERSION: &str = "capo-rs.cluster.x-k8s.io/conversion";
}

/// An optional text field's value. Templates leave empty strings behind, which count as unset.
pub fn non_empty(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.is_empty())
}
