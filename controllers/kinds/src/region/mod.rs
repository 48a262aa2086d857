//! The OpenStackRegion controller.

use capo_api::capi::Cluster;
use capo_api::condition::{AUTHENTICATED, Reason};
use capo_api::region::RegionStatus;
use capo_api::{OpenStackCluster, OpenStackRegion};
use capo_runtime::{Change, Controllers, NotReady, Reconcile, Reconciler, Step, Waker};
use kube::ResourceExt;

use crate::shared::region::ManagedProject;
use crate::shared::{catalogue, identity, region};

pub fn setup(controllers: &mut Controllers) {
    controllers.validate::<OpenStackRegion>(|review| review.decide());
    controllers
        .add::<RegionReconciler>()
        .watches(on_cluster)
        .holds_secret(|_, it| Some(identity::secret_name(&it.spec.secret_ref)));
}

pub struct RegionReconciler;

impl Reconciler for RegionReconciler {
    type Object = OpenStackRegion;

    /// A domain's token shows neither images nor zones, so the region has a project of its own to look from.
    async fn apply(
        object: &OpenStackRegion,
        reconcile: &Reconcile,
        _: Option<&Cluster>,
        status: &mut RegionStatus,
    ) -> Step {
        let settings = object.spec.settings()?;
        let managed = reconcile.with_condition(AUTHENTICATED, ManagedProject::of_region(reconcile, object)).await?;
        let scope = managed.enter(&managed.ensure(&settings.roles).await?).await?;
        let read = catalogue::read(&scope.project, &settings).await;
        status.catalogue = catalogue::bounded(read.map_err(|error| NotReady::cloud("read the catalogue", &error))?);
        Ok(())
    }

    async fn delete(object: &OpenStackRegion, reconcile: &Reconcile, _: Option<&Cluster>) -> Step {
        // A cluster that has no project cannot hold the region, or any namespace could.
        let users = reconcile.context.stores.filter::<OpenStackCluster>(|cluster| {
            cluster.spec.region() == object.metadata.name.as_deref() && region::is_on_record(cluster)
        });
        let names =
            users.iter().map(|cluster| format!("{}/{}", cluster.namespace().unwrap_or_default(), cluster.name_any()));
        if let Some(first) = names.min() {
            return Err(NotReady::waiting(
                Reason::InUse,
                format!("{} clusters use this region, such as {first}", users.len()),
            ));
        }
        if !reconcile.has_resources() {
            return Ok(());
        }
        let managed = ManagedProject::of_region(reconcile, object).await?;
        managed.remove(managed.enter_if_used().await?.as_ref(), &Default::default()).await
    }
}

/// A region that is being deleted waits for its clusters.
fn on_cluster(waker: &Waker<OpenStackRegion>, change: &Change<'_, OpenStackCluster>) {
    if let Some(name) = change.object.spec.region().filter(|_| change.differs(|it| &it.metadata.deletion_timestamp)) {
        waker.wake(waker.stores.get::<OpenStackRegion>("", name).filter(|it| it.metadata.deletion_timestamp.is_some()));
    }
}
