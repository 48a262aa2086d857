//! What an adopted cluster has that carries no mark, and is known only by the owner id in its name.

use capo_cloud::neutron::{FloatingIp, Network, Port, SecurityGroup};
use capo_resources::Owned;
use capo_runtime::{Claim, Mark, Step, all};

use super::scope::ClusterScope;

/// Call before anything is adopted, since that replaces the marks.
pub async fn note_earlier_owners(cluster: &ClusterScope<'_>) -> Step {
    if cluster.scope.reconcile.may_adopt {
        all!(
            note::<Network>(cluster),
            note::<SecurityGroup>(cluster),
            note::<Port>(cluster),
            note::<FloatingIp>(cluster)
        )?;
    }
    Ok(())
}

async fn note<T: Owned>(cluster: &ClusterScope<'_>) -> Step {
    let found = cluster.scope.select(|it: &T| cluster.scope.mark.claim(it.mark_field()) == Claim::Namesake).await?;
    for mark in found.iter().filter_map(|it| Mark::parse(it.mark_field())) {
        cluster.state.earlier_owners.insert(mark.owner_id());
    }
    Ok(())
}
