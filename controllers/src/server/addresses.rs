//! A server's addresses, in the order that CAPO reports them.

use capo_api::machine::Address;
use capo_cloud::nova::Server;

/// Networks by name, IPv4 before IPv6, and last the server's name.
pub fn addresses(server: &Server) -> Vec<Address> {
    let mut all = Vec::new();
    for network in server.addresses.values() {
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
