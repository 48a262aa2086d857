//! Checks that need no cloud. They run before anything is created, and report every finding at once.

mod addons;
mod backup;
mod blueprint;
mod cloud_conf;
mod cluster;
mod control_plane;
mod etcd;
mod kubelet;
mod network;
mod node;
mod server;
mod shape;

pub use self::blueprint::blueprint;
pub(crate) use self::cluster::{cleanup, networking, rules, single_remote};
pub use self::cluster::{cluster, unused};
pub use self::network::{FLOATING_NEEDS_IPV4, families, has_egress_rules, overlaps, unreachable};
pub(crate) use self::server::{contradictions, server_tags};
pub use self::server::{creatable, machine};
pub use self::shape::shape;
use crate::finding::Findings;

/// The server metadata key that holds the owner mark.
pub const OWNER_METADATA_KEY: &str = "capo-rs-owner";

fn tags(found: &mut Findings, path: &str, tags: &[String]) {
    for (index, tag) in tags.iter().enumerate() {
        let usable = (1..=255).contains(&tag.chars().count()) && !tag.contains(',');
        found.require(usable, &format!("{path}[{index}]"), "a tag has 1 to 255 characters and no comma");
    }
}
