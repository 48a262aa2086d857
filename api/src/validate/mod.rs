//! Checks that need no cloud. They run before anything is created, and report every finding at once.

mod blueprint;
mod cluster;
mod node;
mod server;
mod shape;
mod text;

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;

pub use self::blueprint::{blueprint, overlaps};
pub use self::cluster::{cluster, unused};
pub(crate) use self::cluster::{rules, single_remote};
pub(crate) use self::server::{contradictions, server_tags};
pub use self::server::{creatable, machine};
pub use self::shape::shape;
pub use self::text::{is_image_name, is_object_name};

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
    pub fn require(&mut self, holds: bool, field: &str, cause: impl fmt::Display) {
        if !holds {
            self.0.push(format!("{field}: {cause}"));
        }
    }

    pub(crate) fn address(&mut self, field: &str, text: &str) -> Option<IpAddr> {
        let address = text.parse().ok();
        self.require(address.is_some(), field, format_args!("{text:?} is not an IP address"));
        address
    }

    pub fn refuse(&mut self, field: &str, cause: Option<String>) {
        self.0.extend(cause.map(|cause| format!("{field}: {cause}")));
    }

    /// Adds the findings about a spec that is at `path`.
    pub fn add_under(&mut self, path: &str, checked: Result<(), Self>) {
        self.0.extend(checked.err().unwrap_or_default().0.iter().map(|finding| under(path, finding)));
    }

    pub fn into_result(self) -> Result<(), Self> {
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

/// A message about one object's spec, with its paths moved to where that spec is within another's.
pub fn under(path: &str, message: &str) -> String {
    let moved = |part: &str| part.strip_prefix("spec.").map_or(part.into(), |rest| format!("{path}.{rest}"));
    message.split("; ").map(moved).collect::<Vec<String>>().join("; ")
}
