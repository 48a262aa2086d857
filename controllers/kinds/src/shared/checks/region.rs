//! What can be checked of a region's cluster before it has a project.

use std::collections::BTreeMap;

use capo_api::finding::Findings;
use capo_api::machine::MachineSpec;
use capo_api::{OpenStackRegion, non_empty};
use capo_runtime::Stores;
use kube::ResourceExt;

use crate::shared::identity::NamespaceMeta;

/// `path` is that of the cluster's spec.
pub fn admits(stores: &Stores, namespace: &str, name: &str, path: &str, found: &mut Findings) {
    let field = format!("{path}.identityRef.name");
    let Some(region) = stores.get::<OpenStackRegion>("", name) else {
        return match stores.all::<OpenStackRegion>().next().is_none() {
            true => found.warn(field, "you can see no OpenStackRegion, so nothing was checked against it"),
            false => found.add(field, format_args!("OpenStackRegion {name} does not exist")),
        };
    };
    let unlabelled = || BTreeMap::from([("kubernetes.io/metadata.name".into(), namespace.into())]);
    let labels = stores.get::<NamespaceMeta>("", namespace).map_or_else(unlabelled, |it| it.labels().clone());
    let problem = format_args!("the namespaceSelector of OpenStackRegion {name} does not admit {namespace}");
    found.require(region.spec.admits(&labels), &field, problem);
}

/// A machine at `path`, against those of the catalogue's lists that are whole.
pub fn offers(
    stores: &Stores,
    name: &str,
    path: &str,
    spec: &MachineSpec,
    version: Option<&str>,
    found: &mut Findings,
) {
    let Some(status) = stores.get::<OpenStackRegion>("", name).and_then(|region| region.status.clone()) else { return };
    let catalogue = status.catalogue;
    let is_whole =
        |list: &str| !catalogue.flavors.is_empty() && catalogue.omitted.iter().all(|all| !all.contains_key(list));
    let missing = |wanted: &str| format!("{wanted:?} is not in the catalogue of OpenStackRegion {name}");

    let flavor = non_empty(&spec.flavor.id).or(spec.flavor.filter.as_ref().and_then(|it| non_empty(&it.name)));
    let is_unknown = |wanted: &&str| catalogue.flavors.iter().all(|it| it.id != *wanted && it.name != *wanted);
    found.refuse(&format!("{path}.flavor"), flavor.filter(|_| is_whole("flavors")).filter(is_unknown).map(missing));

    let Some(wanted) = non_empty(&spec.image.id).or(spec.image.filter.as_ref().and_then(|it| non_empty(&it.name)))
    else {
        return;
    };
    let field = format!("{path}.image");
    match catalogue.images.iter().find(|it| it.id == wanted || it.name == wanted) {
        Some(image) => {
            let versions = image.kubernetes_version.as_deref().zip(version);
            found.refuse(&field, versions.and_then(|(held, wanted)| capo_api::version::bad_image(held, wanted)));
        }
        // The catalogue leaves out images that lack a property, and those may work.
        None if is_whole("images") => found.warn(field, missing(wanted)),
        None => {}
    }
}
