//! A server as its owner wants it, and as it is.

use std::collections::BTreeSet;
use std::sync::Arc;

use capo_api::machine::MachineSpec;
use capo_cloud::neutron::Port;
use capo_cloud::nova::Server;

use super::inherited::Inherited;

#[derive(Clone)]
pub struct Instance<'a> {
    pub name: &'a str,
    pub spec: &'a MachineSpec,
    /// The server that the owner has published as its own. That one is never replaced.
    pub published_id: Option<&'a str>,
    pub zone: Option<&'a str>,
    pub inherited: Inherited<'a>,
}

pub struct Running {
    pub server: Arc<Server>,
    pub ports: Vec<Arc<Port>>,
}

impl Instance<'_> {
    pub(super) fn tags(&self) -> Vec<String> {
        self.spec.tags.iter().chain(self.inherited.tags).cloned().collect::<BTreeSet<_>>().into_iter().collect()
    }
}
