//! The controller of each kind. A kind has one folder, and uses only [`shared`] beside it.

pub mod blueprint;
pub mod cluster;
pub mod cluster_identity;
pub mod floating_ip_pool;
pub mod ip_pool;
pub mod machine;
pub mod machine_template;
pub mod openstack_server;
pub mod region;
pub mod remediation;
pub mod restore;
pub mod shared;

/// Every kind.
pub const ALL: &[fn(&mut capo_runtime::Controllers)] = &[
    blueprint::setup,
    cluster::setup,
    cluster_identity::setup,
    floating_ip_pool::setup,
    ip_pool::setup,
    machine::setup,
    machine_template::setup,
    openstack_server::setup,
    region::setup,
    remediation::setup,
    restore::setup,
];
