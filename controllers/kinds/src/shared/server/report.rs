//! What status says of a server: its id, its state, and its addresses in the order that CAPO reports them.

use capo_api::condition::Reason;
use capo_api::machine::Address;
use capo_cloud::nova::Server;
use capo_runtime::Step;

use super::instance::Running;

/// The fields of a status that are about its server.
pub struct Report<'a> {
    pub id: &'a mut Option<String>,
    pub state: &'a mut Option<String>,
    pub addresses: &'a mut Vec<Address>,
}

impl Report<'_> {
    pub fn of(self, step: Step<Running>) -> Step<Running> {
        match &step {
            Ok(Running { server, .. }) => {
                (*self.id, *self.state, *self.addresses) =
                    (Some(server.id.clone()), Some(server.status.clone()), addresses(server));
            }
            Err(why) if why.reason == Reason::InstanceDeleted => {
                (*self.state, *self.addresses) = (Some("DELETED".into()), Vec::new())
            }
            Err(_) => {}
        }
        step
    }
}

/// Nova hears of a floating IP late, so one that we know of is put in its place, before the name.
pub fn show_floating_ip(addresses: &mut Vec<Address>, floating: Option<String>) {
    if let Some(address) = floating {
        addresses.retain(|other| other.address != address);
        addresses.insert(addresses.len().saturating_sub(1), Address { kind: "ExternalIP".into(), address });
    }
}

/// Networks by name, IPv4 before IPv6, and last the server's name.
fn addresses(server: &Server) -> Vec<Address> {
    let mut all = Vec::new();
    for network in &server.addresses {
        let (v6, v4): (Vec<_>, Vec<_>) = network.iter().partition(|address| address.addr.contains(':'));
        for address in v4.into_iter().chain(v6) {
            let kind = if address.kind.as_deref() == Some("floating") { "ExternalIP" } else { "InternalIP" };
            all.push(Address { kind: kind.into(), address: address.addr.clone() });
        }
    }
    all.push(Address { kind: "InternalDNS".into(), address: server.name.clone() });
    all
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn networks_come_by_name_and_ipv4_first() {
        let at = |addr, kind| json!({"addr": addr, "OS-EXT-IPS:type": kind});
        let networks = json!({"b": [at("10.1.0.1", "fixed")], "a": [at("fd00::1", "fixed"), at("10.0.0.1", "fixed"), at("127.77.0.1", "floating")]});
        let server = serde_json::from_value(json!({"id": "1", "name": "m", "addresses": networks})).unwrap();
        let found: Vec<String> = addresses(&server).iter().map(|a| format!("{} {}", a.kind, a.address)).collect();
        let expected = [
            "InternalIP 10.0.0.1",
            "ExternalIP 127.77.0.1",
            "InternalIP fd00::1",
            "InternalIP 10.1.0.1",
            "InternalDNS m",
        ];
        assert_eq!(found, expected);
    }
}
