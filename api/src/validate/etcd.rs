//! The checks of a blueprint's managed etcd.

use crate::blueprint::BlueprintSpec;
use crate::finding::Findings;
use crate::lifecycle::Type;

pub fn check(found: &mut Findings, spec: &BlueprintSpec) {
    found.require(spec.infrastructure.etcd.is_none(), "spec.infrastructure.etcd", "follows from spec.etcd");
    let Some(etcd) = &spec.etcd else { return };
    found.require(spec.external_etcd.is_none(), "spec.etcd", "excludes externalEtcd");
    found.require(matches!(etcd.replicas, None | Some(3 | 5)), "spec.etcd.replicas", "must be 3 or 5");
    let has_groups = spec.infrastructure.policy(Type::SecurityGroup).writes();
    found.require(has_groups, "spec.infrastructure.lifecycle", "must sync security groups, for spec.etcd");
    let machine = &etcd.machine;
    found.add_under("spec.etcd.machine", super::machine(machine, &spec.infrastructure.tags));
    found.add_under("spec.etcd.machine", super::creatable(machine));
    for (field, is_set) in [
        ("providerID", machine.provider_id.is_some()),
        ("identityRef", machine.identity_ref.is_some()),
        ("fallback", machine.fallback.is_some()),
        ("ports", !machine.ports.is_empty()),
        ("securityGroups", !machine.security_groups.is_empty()),
        ("trunk", machine.trunk.is_some()),
        ("floatingIPPoolRef", machine.floating_ip_pool_ref.is_some()),
    ] {
        found.require(!is_set, &format!("spec.etcd.machine.{field}"), "cannot be set for etcd's machines");
    }
}
