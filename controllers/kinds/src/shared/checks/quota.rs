//! What is about to be created, against what the quotas leave.

use std::collections::{HashMap, HashSet};

use capo_api::cluster::ClusterSpec;
use capo_api::finding::Findings;
use capo_api::lifecycle::Type;
use capo_api::machine::MachineSpec;
use capo_api::port;
use capo_api::security::ManagedGroup;
use capo_api::storage::StorageKind;
use capo_cloud::Service::{self, BlockStorage, Compute, LoadBalancer, Network};
use capo_cloud::nova::Flavor;
use capo_cloud::quota;
use capo_cloud::quota::Quota;
use capo_resources::Scope;
use capo_runtime::{NotReady, Step};

use crate::shared::references::References;
use crate::shared::rules::Policy;

const MEMBERS: &str = "server_group_members";

#[derive(Default)]
pub struct Demand {
    amounts: HashMap<Service, std::collections::BTreeMap<&'static str, u64>>,
    ceilings: Vec<(String, u64)>,
}

impl Demand {
    fn add(&mut self, service: Service, name: &'static str, amount: u64) {
        if amount > 0 {
            let total = self.amounts.entry(service).or_default().entry(name).or_default();
            *total = if name == MEMBERS { amount.max(*total) } else { total.saturating_add(amount) };
        }
    }

    pub fn add_servers(&mut self, spec: &MachineSpec, flavor: Option<&Flavor>, count: u64) {
        let volumes = spec.additional_block_devices.iter().filter(|device| device.storage.kind == StorageKind::Volume);
        let sizes = spec.root_volume.iter().map(|volume| volume.size_gib).chain(volumes.map(|device| device.size_gib));
        let sizes: Vec<u64> = sizes.map(|size| size.unsigned_abs().into()).collect();
        for (service, name, each) in [
            (Compute, "instances", 1),
            (Compute, "cores", flavor.map_or(0, |flavor| flavor.vcpus)),
            (Compute, "ram", flavor.map_or(0, |flavor| flavor.ram)),
            (Network, "port", port::all(&spec.ports, "").len().max(1) as u64),
            (BlockStorage, "volumes", sizes.len() as u64),
            (BlockStorage, "gigabytes", sizes.iter().sum()),
        ] {
            self.add(service, name, each.saturating_mul(count));
        }
    }

    pub fn add_server_groups(&mut self, count: u64, largest: u64) {
        self.add(Compute, "server_groups", count);
        self.add(Compute, MEMBERS, largest);
    }

    /// At least: an allow-list may add more.
    pub fn add_rules(&mut self, spec: &ClusterSpec, references: &References) {
        let Some(groups) = spec.managed_security_groups.as_ref().filter(|_| spec.policy(Type::SecurityGroup).writes())
        else {
            return;
        };
        let bastion_id = spec.bastion().map(|_| "bastion");
        let policy = Policy::new(spec, groups, references, ("control plane", "worker", bastion_id));
        let roles = [ManagedGroup::ControlPlane, ManagedGroup::Worker]
            .into_iter()
            .chain(bastion_id.map(|_| ManagedGroup::Bastion));
        for role in roles {
            let distinct: HashSet<String> =
                policy.rules(role).iter().map(|wanted| format!("{:?}", wanted.rule)).collect();
            self.add(Network, "security_group_rule", distinct.len() as u64);
        }
    }

    /// `field` lets a server group grow to `size` later.
    pub fn add_ceiling(&mut self, field: String, size: u64) {
        self.amounts.entry(Compute).or_default();
        self.ceilings.push((field, size));
    }

    pub fn add_cluster(&mut self, spec: &ClusterSpec, has_external_network: bool) {
        let (subnets, bastion) = (spec.managed_subnets.len() as u64, spec.bastion());
        let routed = subnets > 0 && spec.router.is_none() && (has_external_network || subnets > 1);
        let endpoints = spec.load_balancer().map_or(1, |it| it.zones().len().max(1) as u64);
        let own_addresses = endpoints * u64::from(spec.wants_floating_ip() && spec.floating_ip().is_none());
        let bastion_address = has_external_network && bastion.is_some_and(|(bastion, _)| bastion.floating_ip.is_none());
        let groups = spec.managed_security_groups.as_ref().map_or(0, |_| 2 + u64::from(bastion.is_some()));
        for (kind, service, name, amount) in [
            (Type::Network, Network, "network", subnets.min(1)),
            (Type::Subnet, Network, "subnet", subnets),
            (Type::Router, Network, "router", routed.into()),
            (Type::Router, Network, "port", u64::from(routed) * subnets),
            (Type::LoadBalancer, Network, "port", endpoints * u64::from(spec.has_endpoint_port())),
            (Type::FloatingIp, Network, "floatingip", own_addresses + u64::from(bastion_address)),
            (Type::SecurityGroup, Network, "security_group", groups),
            (Type::LoadBalancer, LoadBalancer, "load_balancer", endpoints * u64::from(spec.load_balancer().is_some())),
        ] {
            self.add(service, name, if spec.policy(kind).writes() { amount } else { 0 });
        }
    }

    pub async fn check(&self, scope: &Scope<'_>, found: &mut Findings) -> Step {
        for service in [Compute, Network, BlockStorage, LoadBalancer] {
            let Some(wanted) = self.amounts.get(&service) else { continue };
            let quotas = quota::read(&scope.project, service)
                .await
                .map_err(|error| NotReady::cloud("read the quotas", &error))?;
            for (field, size) in self.ceilings.iter().filter(|_| service == Compute) {
                if let Some(Quota { limit, .. }) = quotas.get(MEMBERS).filter(|quota| quota.limit < *size) {
                    found.warn(
                        field,
                        format_args!("lets a server group grow to {size}, and the quota {MEMBERS} is {limit}"),
                    );
                }
            }
            for (name, amount, quota) in
                wanted.iter().filter_map(|(name, amount)| Some((name, amount, quotas.get(*name)?)))
            {
                let left = quota.limit.saturating_sub(quota.used);
                found.require(
                    *amount <= left,
                    &format!("quota {name}"),
                    format_args!("{amount} are needed, and {left} of {} are left", quota.limit),
                );
            }
        }
        Ok(())
    }
}
