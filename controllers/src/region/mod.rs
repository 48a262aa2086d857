//! The OpenStackRegion controller, and what a region does for its clusters.

pub mod catalogue;
pub mod credential;
mod leftovers;
mod manager;
mod tenancy;

use std::sync::Arc;

use capo_api::capi::Cluster;
use capo_api::condition::{AUTHENTICATED, Condition, Reason};
use capo_api::region::{RegionStatus, Settings};
use capo_api::{OpenStackRegion, signature};
use capo_cloud::glance::Image;
use kube::ResourceExt;
use kube::runtime::reflector::ObjectRef;

use self::manager::Manager;
pub use self::tenancy::Tenancy;
use crate::reconcile::{Halt, Kind, Pass, Status, Step};
use crate::store::Stores;

impl Status for RegionStatus {
    fn conditions(&mut self) -> &mut Vec<Condition> {
        &mut self.conditions
    }
}

impl Kind for OpenStackRegion {
    const FINALIZER: Option<&str> = Some("openstackregion.infrastructure.cluster.x-k8s.io");
    type Status = RegionStatus;

    fn current_status(&self) -> Option<&RegionStatus> {
        self.status.as_ref()
    }

    /// A domain's token shows neither images nor zones, so the region has a project of its own to look from.
    async fn apply(&self, pass: &Pass, _: Option<&Cluster>, status: &mut RegionStatus) -> Step {
        let settings = self.spec.settings()?;
        let tenancy = pass.part(AUTHENTICATED, Tenancy::of_region(pass, self)).await?;
        let scope = tenancy.enter(&tenancy.ensure(&settings.roles).await?).await?;
        let read = catalogue::read(&scope.project, &settings).await;
        status.catalogue = catalogue::bounded(read.map_err(|error| Halt::cloud("read the catalogue", &error))?);
        Ok(())
    }

    async fn delete(&self, pass: &Pass, _: Option<&Cluster>) -> Step {
        // A cluster that has no project cannot hold the region, or any namespace could.
        let users = pass.context.stores.openstack_clusters.state_filter(|cluster| {
            cluster.spec.region() == self.metadata.name.as_deref() && tenancy::is_on_record(&cluster.metadata)
        });
        let names =
            users.iter().map(|cluster| format!("{}/{}", cluster.namespace().unwrap_or_default(), cluster.name_any()));
        if let Some(first) = names.min() {
            return Err(Halt::waiting(
                Reason::InUse,
                format!("{} clusters use this region, such as {first}", users.len()),
            ));
        }
        if !pass.has_resources() {
            return Ok(());
        }
        let tenancy = Tenancy::of_region(pass, self).await?;
        tenancy.remove(tenancy.enter_if_used().await?.as_ref()).await
    }
}

fn get(stores: &Stores, name: &str) -> Step<Arc<OpenStackRegion>> {
    let missing = || refuse(format!("identityRef: OpenStackRegion {name} does not exist"));
    stores.regions.get(&ObjectRef::new(name)).ok_or_else(missing)
}

fn refuse(message: String) -> Halt {
    Halt::needs_user(Reason::OpenStackAuthenticationFailed, message)
}

/// For an object that uses the region.
fn settings(region: &OpenStackRegion) -> Step<Settings> {
    let fail =
        |findings| Halt::needs_user(Reason::InvalidSpec, format!("OpenStackRegion {}: {findings}", region.name_any()));
    region.spec.settings().map_err(fail)
}

/// Done if the region lets its clusters boot the image.
pub fn require_signed(stores: &Stores, region: &str, image: &Image) -> Step {
    let settings = settings(&*get(stores, region)?)?;
    let signature = image.property(signature::PROPERTY);
    if settings.signing_key.is_none_or(|key| key.has_signed(&image.id, signature)) {
        return Ok(());
    }
    let cause = if signature.is_some() { "has a signature that is not by" } else { "is not signed by" };
    let message = format!("spec.image: image {} {cause} the key of OpenStackRegion {region}", image.id);
    Err(Halt::needs_user(Reason::ImageNotSigned, message))
}
