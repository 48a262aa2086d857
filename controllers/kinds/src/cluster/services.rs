//! What the cloud controller manager and the CSI driver have to be told of Octavia and Cinder.

use capo_api::cloud_provider::CloudProvider;
use capo_api::cluster_status::ClusterStatus;
use capo_api::non_empty;
use capo_cloud::nova::Zone;
use capo_cloud::octavia::{PROVIDERS, Provider};
use capo_cloud::{Collection, Service, cinder};
use capo_resources::Scope;
use capo_resources::load_balancer::AMPHORA;
use capo_runtime::{NotReady, Step};
use serde::de::DeserializeOwned;

#[derive(Default)]
pub struct Services {
    pub has_load_balancers: bool,
    /// `None` leaves it at `amphora`.
    pub load_balancer_provider: Option<String>,
    pub volume_zone: Option<String>,
    pub lacks_volumev3: bool,
}

/// Empty if the cloud will not show it.
async fn list<T: DeserializeOwned>(scope: &Scope<'_>, collection: Collection) -> Step<Vec<T>> {
    scope
        .lookup(&collection.list(), |_| true)
        .await
        .or_else(|why| if why.leaves_state_unknown() { Err(why) } else { Ok(Vec::new()) })
}

impl Services {
    pub async fn find(scope: &Scope<'_>, spec: &CloudProvider, status: &ClusterStatus) -> Step<Self> {
        let (project, unread) = (&scope.project, |error| NotReady::cloud("read the catalog", &error));
        let mut found =
            Self { has_load_balancers: project.has(Service::LoadBalancer).await.map_err(unread)?, ..Self::default() };
        found.load_balancer_provider =
            status.load_balancers().find_map(|(_, it)| non_empty(&it.provider)).map(String::from);
        if found.has_load_balancers && found.load_balancer_provider.is_none() {
            let names = list::<Provider>(scope, PROVIDERS).await?.into_iter().map(|provider| provider.name);
            let best = names.min_by_key(|name| (name != AMPHORA[0], !AMPHORA.contains(&name.as_str()), name.clone()));
            found.load_balancer_provider = best.filter(|name| name != AMPHORA[0]);
        }
        if let Some(csi) = &spec.csi {
            found.lacks_volumev3 = !project.has_volumev3().await.map_err(unread)?;
            found.volume_zone = match non_empty(&csi.availability_zone) {
                Some(chosen) => Some(chosen.into()),
                None => shared_zone(&list(scope, cinder::ZONES).await?, status),
            };
        }
        Ok(found)
    }
}

/// The Cinder zone for all volumes, unless each of Nova's zones has its own.
fn shared_zone(zones: &[Zone], status: &ClusterStatus) -> Option<String> {
    let lacks = |name: &String| zones.iter().all(|zone| zone.zone_name != *name);
    let first = zones.iter().map(|zone| zone.zone_name.clone()).min();
    first.filter(|_| status.failure_domains.iter().any(|domain| lacks(&domain.name)))
}
