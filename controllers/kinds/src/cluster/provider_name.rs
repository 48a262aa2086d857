//! The name that a cluster's cloud controller manager and CSI driver put on what they make.

use capo_api::cloud_provider::CloudProvider;
use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::kind::{Kind, namespace_of};
use capo_api::{OpenStackCluster, non_empty};
use capo_resources::Scope;
use capo_runtime::{NotReady, Record, Step};
use kube::ResourceExt;

use super::scope::ClusterScope;
use super::state::State;

fn prefix(object: &OpenStackCluster) -> String {
    format!("{}-{}-", namespace_of(object), object.cluster_name().unwrap_or_default())
}

/// Status is never copied with an object. A record may have been, so its name has to be one that this object would have.
fn known(record: &Record, object: &OpenStackCluster) -> Option<String> {
    let recorded = State::of(record).provider_name.get();
    let is_another_s = |name: &String| {
        let ending = name.rsplit('-').next().unwrap_or_default();
        let owner_id = object.annotations().get(capo_api::annotation::OWNER_ID);
        ending.len() == 8
            && owner_id.is_some_and(|id| id.starts_with(ending))
            && *name != format!("{}{ending}", prefix(object))
    };
    recorded.filter(|name| !is_another_s(name)).or(object.status.as_ref().and_then(|it| it.cloud_provider_name.clone()))
}

/// It is recorded, because the cluster's load balancers and volumes carry it.
pub fn ensure(cluster: &ClusterScope<'_>, spec: &CloudProvider) -> String {
    let reconcile = cluster.scope.reconcile;
    let owner_id = cluster.state.earlier_owners.all().pop_first().unwrap_or(reconcile.mark.owner_id().into());
    let new = || format!("{}{owner_id:.8}", prefix(cluster.object));
    let name = spec.cluster_name.clone().or(known(&reconcile.record, cluster.object)).unwrap_or_else(new);
    cluster.state.provider_name.set(&name);
    name
}

/// The name, if it is one that we made up. One that the user chose may be another cluster's too.
pub fn generated(record: &Record, object: &OpenStackCluster) -> Option<String> {
    let name = known(record, object)?;
    let random = name.strip_prefix(&prefix(object))?;
    (random.len() == 8 && random.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(name)
}

pub fn vouched(object: &OpenStackCluster) -> Option<&str> {
    non_empty(&object.spec.cleanup.as_ref()?.cluster_name)
}

/// Done unless another cluster in the project goes by `cleanup.clusterName` too.
pub fn require_unshared(scope: &Scope<'_>, object: &OpenStackCluster) -> Step {
    let Some(name) = vouched(object) else { return Ok(()) };
    let has_name = |other: &OpenStackCluster| {
        let chosen = other.spec.cloud_provider().and_then(|it| non_empty(&it.cluster_name));
        let reported = other.status.as_ref().and_then(|it| non_empty(&it.cloud_provider_name));
        // With a cloud controller manager of its user's, a cluster is likely to go by its own name.
        let names = [vouched(other), chosen, reported];
        names.contains(&Some(name)) || (names == [None; 3] && other.cluster_name() == Some(name))
    };
    let is_here = |other: &OpenStackCluster| {
        Record::of(other)
            .is_ok_and(|it| !it.is_empty() && it.location().project.is_some() && scope.require_location(&it).is_ok())
    };
    let others = scope
        .reconcile
        .context
        .stores
        .filter(|other: &OpenStackCluster| other.uid() != object.uid() && has_name(other) && is_here(other));
    others.first().map_or(Ok(()), |other| {
        let problem = format!(
            "{name} is also the name of {}/{} in this project, whose load balancers and volumes would be deleted",
            namespace_of(&**other),
            other.name_any()
        );
        Err(NotReady::needs_user(Reason::InvalidSpec, Finding::error("spec.cleanup.clusterName", problem)))
    })
}
