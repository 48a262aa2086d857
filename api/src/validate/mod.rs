//! Checks that need no cloud. They run before anything is created, and report every finding at once.

mod cluster;
mod server;

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;

pub use self::cluster::{cluster, in_bastion, unused};
pub(crate) use self::cluster::{rules, single_remote};
pub(crate) use self::server::{contradictions, server_tags};
pub use self::server::{creatable, machine};

/// The server metadata key that holds the owner mark.
pub const OWNER_METADATA_KEY: &str = "capo-rs-owner";

/// Each finding starts with its field's path.
#[derive(Debug, Default, PartialEq)]
pub struct Findings(pub Vec<String>);

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("; "))
    }
}

impl Findings {
    pub(crate) fn require(&mut self, holds: bool, field: &str, cause: impl fmt::Display) {
        if !holds {
            self.0.push(format!("{field}: {cause}"));
        }
    }

    pub(crate) fn address(&mut self, field: &str, text: &str) -> Option<IpAddr> {
        let address = text.parse().ok();
        self.require(address.is_some(), field, format_args!("{text:?} is not an IP address"));
        address
    }

    pub(crate) fn into_result(self) -> Result<(), Self> {
        if self.0.is_empty() { Ok(()) } else { Err(self) }
    }
}

/// A CIDR, or one address as the range that holds only it.
pub fn prefix(text: &str) -> Option<IpNet> {
    text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)).ok()
}

fn tags(found: &mut Findings, path: &str, tags: &[String]) {
    for (index, tag) in tags.iter().enumerate() {
        let usable = (1..=255).contains(&tag.chars().count()) && !tag.contains(',');
        found.require(usable, &format!("{path}[{index}]"), "a tag has 1 to 255 characters and no comma");
    }
}

/// Whether `text` is a host name of lower-case labels, with no final dot.
pub fn is_host_name(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
            && !label.starts_with('-')
            && !label.ends_with('-')
    };
    text.len() <= 253 && text.split('.').all(is_label)
}
