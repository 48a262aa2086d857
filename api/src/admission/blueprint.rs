//! Which edits of a blueprint its cluster can follow.

use super::edits;
use crate::blueprint::status::BlueprintStatus;
use crate::blueprint::{BlueprintSpec, CONTROL_PLANE};
use crate::cluster::ClusterSpec;
use crate::finding::Findings;
use crate::version;

/// For a blueprint whose cluster exists. Versions are measured from those that were applied, so an edit that never
/// took effect can be taken back.
pub fn edit(before: &BlueprintSpec, after: &BlueprintSpec, status: &BlueprintStatus) -> Result<(), Findings> {
    let mut refused = Findings::default();
    let applied = |pool: &str| match status.pools.is_empty() {
        true => before.pools().find(|(name, ..)| *name == pool).and_then(|(.., text)| version::parse(text)),
        false => version::parse(status.pool(pool)?.version.as_deref()?),
    };
    for (name, path, _, text) in after.pools() {
        let (Some(from), Some(to)) = (applied(name), version::parse(text)) else { continue };
        // An update from the channel has taken the cluster past its spec.
        let is_updated = after.updates_itself() && text == after.version && from.minor == to.minor;
        let field = if name == CONTROL_PLANE { "spec.version".into() } else { format!("{path}.version") };
        refused.refuse(&field, version::bad_step(&from, &to).filter(|_| version::is_older(&to, &from) && !is_updated));
    }
    let mask = |spec: &BlueprintSpec| spec.network.as_ref().and_then(|network| network.node_mask_size).unwrap_or(24);
    for (field, same) in [
        ("spec.network.pods", before.pods() == after.pods()),
        ("spec.network.services", before.services() == after.services()),
        ("spec.network.serviceDomain", before.service_domain() == after.service_domain()),
        ("spec.network.nodeMaskSize", mask(before) == mask(after)),
    ] {
        refused.require(same, field, "cannot be changed");
    }
    refused.require(
        before.external_etcd.is_some() == after.external_etcd.is_some(),
        "spec.externalEtcd",
        "cannot be added or removed",
    );
    refused.require(before.etcd.is_some() == after.etcd.is_some(), "spec.etcd", "cannot be added or removed");
    refused.require(
        before.cni_addon().is_none() || after.cni_addon().is_some() || after.named_cni().is_some(),
        "spec.addons.cni",
        "removing it takes the Pods' network away; to do that, set network.cni to the plugin that takes over",
    );

    refused.require(
        before.cni_addon().zip(after.cni_addon()).is_none_or(|(old, new)| old.plugin() == new.plugin()),
        "spec.addons.cni.type",
        "a change takes the Pods' network away; to do that, first remove addons.cni and set network.cni",
    );

    let shared = |spec: &BlueprintSpec| ClusterSpec { etcd: None, ..spec.cluster_spec() };
    let mut infrastructure = Findings::default();
    edits::cluster(&mut infrastructure, &shared(before), &shared(after), &Default::default(), false);
    refused.add_under("spec.infrastructure", infrastructure.into_result());
    refused.into_result()
}
