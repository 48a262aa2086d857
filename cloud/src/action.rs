//! A write to the cloud, as data.

use std::fmt;

use serde::Serialize;

use crate::request::Request;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Create,
    Adopt,
    Update,
    Restart,
    Failover,
    Shelve,
    Unshelve,
    Delete,
}

/// What an action is about. The names appear in events and in plans.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum ResourceKind {
    Network,
    Subnet,
    Router,
    RouterInterface,
    Routes,
    Port,
    Trunk,
    FloatingIP,
    SecurityGroup,
    SecurityGroupRule,
    SecurityGroupRules,
    LoadBalancer,
    Listener,
    Pool,
    Monitor,
    Member,
    Server,
    ServerGroup,
    KeyPair,
    Volume,
    VolumeAttachment,
    Snapshot,
    RecordSet,
    Project,
    User,
    RoleGrant,
    ApplicationCredential,
}

impl fmt::Display for ResourceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub verb: Verb,
    pub kind: ResourceKind,
    pub name: String,
    pub request: Request,
}

impl Action {
    pub fn new(verb: Verb, kind: ResourceKind, name: &str, request: Request) -> Self {
        Self { verb, kind, name: name.into(), request }
    }
}

/// As in "create Network demo".
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?} {}", format!("{:?}", self.verb).to_lowercase(), self.kind, self.name)
    }
}
