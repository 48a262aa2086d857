//! What a cloud offers to clusters: flavors, images, zones and external networks.

use std::collections::BTreeMap;

use capo_api::cluster_status::Named;
use capo_api::region::{Catalogue, Flavor, Image, Settings};
use capo_api::signature;
use capo_cloud::neutron::{NETWORKS, Network};
use capo_cloud::{Cause, Collection, Project, Result, Service, cinder, glance, nova};

use crate::shared::gpus::gpus;

/// kubeadm refuses a control plane on less.
const LEAST_CPUS: u64 = 2;
const LEAST_MEMORY_MIB: u64 = 2048;

pub async fn read(project: &Project, settings: &Settings) -> Result<Catalogue> {
    let (images, networks) =
        (glance::IMAGES.list().filter("status", "active"), NETWORKS.list().filter("router:external", true));
    let (flavors, images, compute_zones, volume_zones, networks) = tokio::join!(
        flavors(project),
        project.client.list::<glance::Image>(&images),
        zones(project, nova::ZONES),
        zones(project, cinder::ZONES),
        project.client.list::<Network>(&networks),
    );
    let mut catalogue = Catalogue {
        flavors: flavors?.iter().filter_map(|it| flavor(it, settings)).collect(),
        images: images?.iter().filter_map(|it| image(it, settings)).collect(),
        compute_zones: compute_zones?,
        volume_zones: volume_zones
            .or_else(|error| if error.cause == Cause::Unsupported { Ok(Vec::new()) } else { Err(error) })?,
        external_networks: networks?
            .into_iter()
            .map(|it| Named { id: it.common.id, name: it.common.name, tags: Vec::new() })
            .collect(),
        lacks_load_balancers: (!project.has(Service::LoadBalancer).await?).then_some(true),
        omitted: None,
    };
    catalogue.flavors.sort_by_cached_key(|it| (it.gpus, it.cpus, it.memory_mib, it.disk_gib, it.name.clone()));
    catalogue.images.sort_by(|a, b| (&b.created, &a.id).cmp(&(&a.created, &b.id)));
    catalogue.external_networks.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
    Ok(catalogue)
}

/// Small enough for an object's status.
pub fn bounded(mut catalogue: Catalogue) -> Catalogue {
    fn cut<T>(list: &mut Vec<T>, limit: usize) -> usize {
        list.drain(limit.min(list.len())..).len()
    }
    let omitted = [
        ("flavors", cut(&mut catalogue.flavors, 200)),
        ("images", cut(&mut catalogue.images, 100)),
        ("computeZones", cut(&mut catalogue.compute_zones, 50)),
        ("volumeZones", cut(&mut catalogue.volume_zones, 50)),
        ("externalNetworks", cut(&mut catalogue.external_networks, 50)),
    ];
    let omitted: BTreeMap<_, _> =
        omitted.into_iter().filter(|it| it.1 > 0).map(|(list, count)| (list.into(), number(count as u64))).collect();
    Catalogue { omitted: Some(omitted).filter(|omitted| !omitted.is_empty()), ..catalogue }
}

fn number(value: u64) -> i64 {
    value.try_into().unwrap_or(i64::MAX)
}

/// With their extra specs.
async fn flavors(project: &Project) -> Result<Vec<nova::Flavor>> {
    let inline = project.compute_microversion().await? >= nova::EXTRA_SPECS_MICROVERSION;
    let query = nova::FLAVORS.list().microversion(inline.then_some(nova::EXTRA_SPECS_MICROVERSION));
    let mut flavors: Vec<nova::Flavor> = project.client.list(&query).await?;
    for flavor in flavors.iter_mut().filter(|_| !inline) {
        flavor.extra_specs = Some(nova::extra_specs(&project.client, &flavor.id).await?);
    }
    Ok(flavors)
}

async fn zones(project: &Project, collection: Collection) -> Result<Vec<String>> {
    let zones: Vec<nova::Zone> = project.client.list(&collection.list()).await?;
    let mut names: Vec<String> =
        zones.into_iter().filter(|zone| zone.zone_state.available).map(|zone| zone.zone_name).collect();
    names.sort();
    names.dedup();
    Ok(names)
}

fn flavor(flavor: &nova::Flavor, settings: &Settings) -> Option<Flavor> {
    let extra = flavor.extra_specs.clone().unwrap_or_default();
    let usable = !flavor.disabled
        && flavor.vcpus >= LEAST_CPUS
        && flavor.ram >= LEAST_MEMORY_MIB
        // The kubelet does not start with swap.
        && flavor.swap.as_u64().unwrap_or(0) == 0
        && !settings.excluded_extra_specs.iter().any(|key| extra.contains_key(key));
    let mut described = settings
        .gpu_descriptors
        .iter()
        .filter_map(|(key, expression)| expression.captures(extra.get(key)?)?.get(1)?.as_str().parse::<u64>().ok());
    let guessed = || gpus(&extra).into_values().fold(0, u64::saturating_add);
    usable.then(|| Flavor {
        id: flavor.id.clone(),
        name: flavor.name.clone(),
        cpus: number(flavor.vcpus),
        memory_mib: number(flavor.ram),
        disk_gib: number(flavor.disk),
        gpus: number(if settings.gpu_descriptors.is_empty() { guessed() } else { described.next().unwrap_or(0) }),
    })
}

fn image(image: &glance::Image, settings: &Settings) -> Option<Image> {
    let usable = settings.required_properties.iter().all(|key| image.property(key).is_some())
        && settings
            .signing_key
            .as_ref()
            .is_none_or(|key| key.has_signed(&image.id, image.property(signature::PROPERTY)));
    usable.then(|| Image {
        id: image.id.clone(),
        name: image.name.clone().unwrap_or_default(),
        // A property's value has no limit of its own.
        kubernetes_version: image.kubernetes_version().filter(|version| version.len() <= 64),
        architecture: image.kubernetes_architecture().map(String::from),
        created: image.property("created_at").map(String::from),
    })
}

#[cfg(test)]
mod tests {
    use capo_api::region::RegionSpec;
    use serde_json::{Value, json};

    use super::*;

    fn gpus_of(fields: Value, policy: Value) -> Option<i64> {
        let mut all = json!({"id": "1", "name": "f", "vcpus": 2, "ram": 2048, "disk": 1, "swap": ""});
        all.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let spec = RegionSpec { flavors: serde_json::from_value(policy).unwrap(), ..Default::default() };
        flavor(&serde_json::from_value(all).unwrap(), &spec.settings().unwrap()).map(|flavor| flavor.gpus)
    }

    #[test]
    fn flavors_that_cannot_run_a_node_are_left_out() {
        assert_eq!(gpus_of(json!({"os-flavor-access:is_public": false}), json!({})), Some(0));
        for fields in [json!({"vcpus": 1}), json!({"ram": 2047}), json!({"swap": 512})] {
            assert_eq!(gpus_of(fields, json!({})), None);
        }
        assert_eq!(gpus_of(json!({"extra_specs": {"a": "1"}}), json!({"excludeExtraSpecs": ["a"]})), None);
    }

    #[test]
    fn the_first_descriptor_that_gives_a_number_counts() {
        let descriptors = ["c", "b", "a"].map(|key| json!({"property": key, "expression": "^x:(.*)$"}));
        let extra = json!({"extra_specs": {"a": "x:1", "b": "x:2", "c": "x:many"}});
        assert_eq!(gpus_of(extra, json!({"gpuDescriptors": descriptors})), Some(2));
    }

    #[test]
    fn long_lists_are_cut_and_counted() {
        let catalogue = bounded(Catalogue { images: vec![Image::default(); 103], ..Default::default() });
        assert_eq!((catalogue.images.len(), json!(catalogue.omitted)), (100, json!({"images": 3})));
    }
}
