//! How far the provider may go with each type of a cluster's resources.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// For resources that have another owner. It holds for deletion too: only what is synced is deleted.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lifecycle {
    /// Syncs one stage, checks the earlier ones and ignores the later ones. A field for a type wins over it.
    pub phase: Option<Phase>,
    /// The managed network.
    pub network: Option<Policy>,
    /// Its subnets.
    pub subnet: Option<Policy>,
    /// The router and its interfaces.
    pub router: Option<Policy>,
    /// The managed security groups and their rules.
    pub security_group: Option<Policy>,
    /// The managed key pair.
    pub key_pair: Option<Policy>,
    /// The managed server groups.
    pub server_group: Option<Policy>,
    /// The load balancer with its parts, and the port of the load balancer or of the virtual IP.
    pub load_balancer: Option<Policy>,
    /// The floating IPs of the endpoint and of the bastion.
    #[serde(rename = "floatingIP")]
    pub floating_ip: Option<Policy>,
    /// The endpoint's DNS record.
    pub dns_record: Option<Policy>,
    /// The bastion's server, ports and volumes.
    pub bastion: Option<Policy>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Network,
    Security,
    Cluster,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Policy {
    Sync,
    Ignore,
    WarnIfInsufficientAccess,
    ExistsAndValidates,
    ExistsAndWarnIfChanges,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Network,
    Subnet,
    Router,
    SecurityGroup,
    KeyPair,
    ServerGroup,
    LoadBalancer,
    FloatingIp,
    DnsRecord,
    Bastion,
}

impl Type {
    pub fn phase(self) -> Phase {
        match self {
            Self::Network | Self::Subnet | Self::Router => Phase::Network,
            Self::SecurityGroup | Self::KeyPair => Phase::Security,
            _ => Phase::Cluster,
        }
    }
}

impl Policy {
    pub fn writes(self) -> bool {
        matches!(self, Self::Sync | Self::WarnIfInsufficientAccess)
    }

    /// Whether a provisioned cluster is sure to have the resource.
    pub fn guarantees(self) -> bool {
        matches!(self, Self::Sync | Self::ExistsAndValidates)
    }
}

impl Lifecycle {
    pub fn policy(&self, kind: Type) -> Policy {
        let own = match kind {
            Type::Network => self.network,
            Type::Subnet => self.subnet,
            Type::Router => self.router,
            Type::SecurityGroup => self.security_group,
            Type::KeyPair => self.key_pair,
            Type::ServerGroup => self.server_group,
            Type::LoadBalancer => self.load_balancer,
            Type::FloatingIp => self.floating_ip,
            Type::DnsRecord => self.dns_record,
            Type::Bastion => self.bastion,
        };
        own.unwrap_or(match self.phase {
            Some(phase) if phase < kind.phase() => Policy::Ignore,
            Some(Phase::Security) if kind.phase() == Phase::Network => Policy::ExistsAndWarnIfChanges,
            Some(phase) if phase > kind.phase() => Policy::ExistsAndValidates,
            _ => Policy::Sync,
        })
    }
}
