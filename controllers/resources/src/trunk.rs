//! A trunk on one of a server's ports.

use capo_cloud::neutron::{Subport, TRUNKS, Trunk};
use capo_cloud::{Action, Method, Request, ResourceKind, Verb};
use serde_json::json;

use crate::owned::{Owned, Slot, Wanted, described};

pub struct WantedTrunk<'a> {
    pub slot: Slot,
    pub port_id: &'a str,
    pub subports: Vec<Subport>,
}

impl Owned for Trunk {
    const KIND: ResourceKind = ResourceKind::Trunk;
    described!();
}

impl Wanted for WantedTrunk<'_> {
    type Seen = Trunk;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        let subports = Some(&self.subports).filter(|all| !all.is_empty());
        TRUNKS.create(json!({"name": self.slot.name, "port_id": self.port_id, "sub_ports": subports}))
    }

    /// Subports that others have added stay.
    fn changes(&self, seen: &Trunk) -> Vec<Action> {
        let missing = Vec::from_iter(self.subports.iter().filter(|it| !seen.sub_ports.contains(it)));
        let request = TRUNKS.call(Method::PUT, &[&seen.id, "add_subports"], "update");
        let request = request.with_body(json!({"sub_ports": missing}));
        Vec::from_iter((!missing.is_empty()).then(|| seen.action(Verb::Update, request)))
    }
}
