//! A region as its clusters see it.

use std::sync::Arc;

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::region::Settings;
use capo_api::{OpenStackRegion, signature};
use capo_cloud::glance::Image;
use capo_runtime::{NotReady, Step, Stores};
use kube::ResourceExt;

pub fn get(stores: &Stores, name: &str) -> Step<Arc<OpenStackRegion>> {
    let missing = || refuse(Finding::error("identityRef", format!("OpenStackRegion {name} does not exist")));
    stores.get::<OpenStackRegion>("", name).ok_or_else(missing)
}

pub fn refuse(problem: impl Into<Finding>) -> NotReady {
    NotReady::needs_user(Reason::OpenStackAuthenticationFailed, problem)
}

/// For an object that uses the region.
pub fn settings(region: &OpenStackRegion) -> Step<Settings> {
    let fail = |findings| {
        NotReady::needs_user(Reason::InvalidSpec, format!("OpenStackRegion {}: {findings}", region.name_any()))
    };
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
    let message =
        Finding::error("spec.image", format!("image {} {cause} the key of OpenStackRegion {region}", image.id));
    Err(NotReady::needs_user(Reason::ImageNotSigned, message))
}
