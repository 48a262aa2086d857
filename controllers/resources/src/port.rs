//! A port, for a server or for a load balancer's address.

use std::collections::BTreeSet;

use capo_api::non_empty;
use capo_api::port::PortOptions;
use capo_api::syntax::prefix;
use capo_cloud::neutron::{AddressPair, FixedIp, PORTS, Port};
use capo_cloud::{Action, Request, ResourceKind, Verb};
use serde::Serialize;
use serde_json::{Map, json};

use crate::owned::{Owned, Slot, Wanted, described};

#[derive(Debug)]
pub struct WantedPort {
    pub slot: Slot,
    pub network_id: String,
    /// With none, Neutron chooses.
    pub fixed_ips: Vec<WantedAddress>,
    /// With none, Neutron applies the project's default group.
    pub security_group_ids: Vec<String>,
    pub qos_policy_id: Option<String>,
    /// For the settings that need no lookup.
    pub options: PortOptions,
    /// Whether Neutron has a field for a trusted function. An older one takes it in the binding profile.
    pub has_trusted_field: bool,
}

#[derive(Debug, Serialize)]
pub struct WantedAddress {
    pub subnet_id: Option<String>,
    pub ip_address: Option<String>,
}

impl WantedAddress {
    pub fn is_met_by(&self, fixed: &FixedIp) -> bool {
        self.subnet_id.as_ref().is_none_or(|id| *id == fixed.subnet_id)
            && self.ip_address.as_ref().is_none_or(|address| prefix(address) == prefix(&fixed.ip_address))
    }
}

impl Owned for Port {
    const KIND: ResourceKind = ResourceKind::Port;
    described!();
}

/// The spec's address pairs. A port without port security can have none.
pub fn pairs(spec: &PortOptions) -> Vec<AddressPair> {
    let pairs = spec.allowed_address_pairs.iter().filter(|_| spec.enable_port_security != Some(false));
    pairs
        .map(|pair| AddressPair {
            ip_address: pair.ip_address.clone(),
            mac_address: non_empty(&pair.mac_address).map(str::to_lowercase),
        })
        .collect()
}

/// Pairs that others have set, such as a cloud controller's routes, stay. `once_ours` go, unless still wanted.
pub fn pairing(seen: &Port, wanted: &[AddressPair], once_ours: &BTreeSet<String>) -> Option<Action> {
    let meets = |have: &AddressPair, wanted: &AddressPair| {
        prefix(&have.ip_address) == prefix(&wanted.ip_address)
            && (wanted.mac_address.is_none() || have.mac_address == wanted.mac_address)
    };
    let was_ours = |have: &AddressPair| once_ours.iter().any(|address| prefix(address) == prefix(&have.ip_address));
    let stays = |have: &&AddressPair| !was_ours(have) || wanted.iter().any(|wanted| meets(have, wanted));
    let missing = wanted.iter().filter(|wanted| !seen.allowed_address_pairs.iter().any(|have| meets(have, wanted)));
    let all: Vec<&AddressPair> = seen.allowed_address_pairs.iter().filter(stays).chain(missing).collect();
    let request = PORTS.update(&seen.id, json!({"allowed_address_pairs": all}));
    (!all.iter().copied().eq(&seen.allowed_address_pairs)).then(|| seen.action(Verb::Update, request))
}

impl Wanted for WantedPort {
    type Seen = Port;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        let (options, binding) = (&self.options, self.options.profile.clone().unwrap_or_default());
        let trusted = binding.trusted_vf.filter(|trusted| *trusted);
        let mut profile = Map::new();
        profile.extend((binding.ovs_hw_offload == Some(true)).then(|| ("capabilities".into(), json!(["switchdev"]))));
        profile.extend(trusted.filter(|_| !self.has_trusted_field).map(|_| ("trusted".into(), json!(true))));
        let unfiltered = options.enable_port_security == Some(false);
        let mut fields = json!({
            "name": self.slot.name,
            "description": non_empty(&options.description),
            "network_id": self.network_id,
            "fixed_ips": Some(&self.fixed_ips).filter(|addresses| !addresses.is_empty()),
            "security_groups": Some(&self.security_group_ids).filter(|ids| !ids.is_empty() && !unfiltered),
            "allowed_address_pairs": Some(pairs(options)).filter(|pairs| !pairs.is_empty()),
            "qos_policy_id": self.qos_policy_id,
            "admin_state_up": options.admin_state_up,
            "mac_address": non_empty(&options.mac_address),
            "port_security_enabled": options.enable_port_security,
            "propagate_uplink_status": options.propagate_uplink_status,
            "binding:host_id": non_empty(&options.host_id),
            "binding:vnic_type": non_empty(&options.vnic_type),
            "binding:profile": Some(profile).filter(|profile| !profile.is_empty()),
            "trusted": trusted.filter(|_| self.has_trusted_field),
        });
        for entry in &options.value_specs {
            fields[&entry.key] = entry.value.as_str().into();
        }
        PORTS.create(fields)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trusted_function_goes_where_neutron_takes_it() {
        let fields = |has_trusted_field| {
            let options = serde_json::from_value(json!({"profile": {"trustedVF": true}})).unwrap();
            let (slot, network_id) = (Slot::new("p", &[], None), "n".into());
            let port = WantedPort {
                slot,
                network_id,
                fixed_ips: vec![],
                security_group_ids: vec![],
                qos_policy_id: None,
                options,
                has_trusted_field,
            };
            port.creation().body.unwrap()["port"].take()
        };
        assert_eq!(fields(true), json!({"name": "p", "network_id": "n", "trusted": true}));
        assert_eq!(fields(false), json!({"name": "p", "network_id": "n", "binding:profile": {"trusted": true}}));
    }
}
