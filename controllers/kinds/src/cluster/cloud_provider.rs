//! A cluster's `cloud.conf`, cloud controller manager and CSI driver.

use std::time::Duration;

use capo_api::annotation::SHELVE;
use capo_api::capi::{self, Machine};
use capo_api::cloud_provider::{CloudProvider, Mode};
use capo_api::cluster_status::ClusterStatus;
use capo_api::condition::{CLOUD_PROVIDER_READY, Reason};
use capo_api::finding::Finding;
use capo_api::identity::IdentityKind;
use capo_api::kind::namespace_of;
use capo_api::{OpenStackClusterIdentity, non_empty, version};
use capo_render::cloud_provider::{CLOUD_NAME, Cloud, Provider, SALT, Size, default_image};
use capo_render::workload::api_version;
use capo_runtime::generated::Generated;
use capo_runtime::{NotReady, Step, random_id};
use kube::ResourceExt;
use serde_json::{Value, json};

use super::scope::ClusterScope;
use super::services::Services;
use super::{provider_credential, provider_name};
use crate::shared::{hosted, workload};

const TRY_AGAIN: Duration = Duration::from_secs(20);

/// It has a condition of its own and holds nothing up: trouble inside the cluster does not make its infrastructure unready.
pub async fn ensure(cluster: &ClusterScope<'_>) {
    let reconcile = cluster.scope.reconcile;
    let step = match cluster.spec.cloud_provider() {
        Some(spec) => reconcile.with_condition(CLOUD_PROVIDER_READY, install(cluster, spec)).await,
        None => reconcile.condition_unless_done(CLOUD_PROVIDER_READY, remove(cluster).await),
    };
    if let Err(why) = step {
        reconcile.requeue_after(why.delay().min(TRY_AGAIN));
    }
}

fn beside<'a>(cluster: &ClusterScope<'a>) -> Generated<'a> {
    let (reconcile, applied) = (cluster.scope.reconcile, cluster.state.provider_objects.clone());
    Generated {
        reconcile,
        client: reconcile.context.client.clone(),
        applied,
        namespace: Some(&reconcile.namespace),
        api_version,
    }
}

async fn remove(cluster: &ClusterScope<'_>) -> Step {
    beside(cluster).sync(&[]).await?;
    deliver(cluster, &[]).await?;
    provider_credential::delete(cluster.scope, cluster.object).await?;
    cluster.status.lock().conditions.retain(|condition| condition.kind != CLOUD_PROVIDER_READY);
    Ok(())
}

async fn deliver(cluster: &ClusterScope<'_>, objects: &[Value]) -> Step {
    let reconcile = cluster.scope.reconcile;
    let is_shelved = capi::annotation(&cluster.object.metadata, SHELVE).is_some();
    if is_shelved || (objects.is_empty() && cluster.state.workload_objects.is_empty()) {
        return Ok(());
    }
    workload::deliver(reconcile, Some(cluster.owner), &cluster.state.workload_objects, objects).await.map(drop)
}

/// An identity's Secret is lent for the provider's use, which does not mean that its users may read it.
fn require_permission(cluster: &ClusterScope<'_>) -> Step {
    let (stores, identity) = (&cluster.scope.reconcile.context.stores, &cluster.spec.identity_ref);
    let allows = || {
        stores
            .get::<OpenStackClusterIdentity>("", &identity.name)
            .is_some_and(|it| it.spec.allow_cloud_provider == Some(true))
    };
    if identity.kind != IdentityKind::ClusterIdentity || allows() {
        return Ok(());
    }
    let message = Finding::error(
        "spec.cloudProvider",
        format!(
            "would hand out the credentials of OpenStackClusterIdentity {}, which has no allowCloudProvider",
            identity.name
        ),
    );
    Err(NotReady::needs_user(Reason::InvalidSpec, message))
}

/// The cloud controller manager must not be newer than the API server, so the oldest control-plane machine decides.
fn size(cluster: &ClusterScope<'_>, spec: &CloudProvider) -> Step<Size> {
    let machines = cluster
        .scope
        .reconcile
        .context
        .stores
        .in_cluster::<Machine>(namespace_of(cluster.owner), &cluster.owner.name_any());
    let minor = |text: &Option<String>| Some(version::parse(non_empty(text)?)?.minor);
    let minors = |control_plane| {
        machines
            .iter()
            .filter(move |it| it.is_control_plane() == control_plane)
            .filter_map(|it| minor(&it.spec.version))
    };
    let minor_version = minor(&spec.kubernetes_version)
        .or(minors(true).min())
        .or(minor(&cluster.owner.spec.topology.version))
        .or(minors(false).max());
    let unknown = || {
        NotReady::waiting(
            Reason::WaitingForControlPlane,
            "waiting for a Machine with a version, or for spec.cloudProvider.kubernetesVersion",
        )
    };
    Ok(Size {
        minor_version: minor_version.ok_or_else(unknown)?,
        control_plane_machines: cluster.owner.control_plane_size().unwrap_or(1),
    })
}

async fn install(cluster: &ClusterScope<'_>, spec: &CloudProvider) -> Step {
    require_permission(cluster)?;
    let (reconcile, project, name) =
        (cluster.scope.reconcile, &cluster.scope.project, format!("{}-cloud-provider", cluster.object.name_any()));
    let unique_name = provider_name::ensure(cluster, spec);
    cluster.status.lock().cloud_provider_name = Some(unique_name.clone());
    let stored = reconcile.context.secrets.follow(&reconcile.namespace, &name, &reconcile.wake()).await?;
    let own = project.credentials().clouds_yaml(CLOUD_NAME, project.id());
    let has_own = stored.as_ref().and_then(|data| data.get("clouds.yaml")).is_some_and(|file| file.0 == own.as_bytes());
    let credentials = provider_credential::ensure(cluster, spec, has_own).await?;
    let status = ClusterStatus::clone(&cluster.status.lock());
    let (clouds_yaml, found) =
        (credentials.clouds_yaml(CLOUD_NAME, project.id()), Services::find(cluster.scope, spec, &status).await?);
    let subnets = status.network.iter().flat_map(|network| &network.subnets);
    let cloud = Cloud {
        clouds_yaml: &clouds_yaml,
        ca: credentials.ca(),
        insecure: credentials.is_insecure(),
        external_network_id: status.external_network.as_ref().map(|network| network.id.as_str()),
        subnets: subnets.clone().map(|it| (it.named.id.as_str(), it.cidr.as_str())).collect(),
        subnet_zones: subnets.filter_map(|it| Some((it.named.id.as_str(), it.failure_domain.as_deref()?))).collect(),
        has_load_balancers: found.has_load_balancers,
        load_balancer_provider: found.load_balancer_provider.as_deref(),
        has_security_groups: cluster.spec.managed_security_groups.is_some(),
        volume_zone: found.volume_zone.as_deref(),
        lacks_volumev3: found.lacks_volumev3,
    };

    let salt = stored
        .as_ref()
        .and_then(|data| String::from_utf8(data.get(SALT)?.0.clone()).ok())
        .unwrap_or_else(|| random_id() + &random_id());
    let provider = Provider {
        spec,
        name: &name,
        cluster: &cluster.owner.name_any(),
        unique_name: &unique_name,
        cloud,
        salt: &salt,
    };

    let owned = |mut object: Value| {
        object["metadata"] = json!(kube::api::ObjectMeta { annotations: None, ..reconcile.child(&name) });
        object
    };
    let mut objects: Vec<Value> = provider.configuration().into_iter().map(owned).collect();
    for object in &objects {
        beside(cluster).apply(object).await?;
    }
    if stored.is_none() {
        reconcile.context.secrets.invalidate(&reconcile.namespace, &name);
    }
    if spec.mode == Mode::ConfigOnly && spec.csi.is_none() {
        beside(cluster).sync(&objects).await?;
        return deliver(cluster, &[]).await;
    }
    let size = size(cluster, spec)?;
    objects.extend(provider.hosted(&size).into_iter().map(owned));
    let field = |image: &str| {
        let is_named = spec.images.as_ref().is_some_and(|all| all.values().any(|it| it == image));
        format!("spec.cloudProvider.{}", if is_named { "images" } else { "imageRepository" })
    };
    hosted::require_allowed_image(&beside(cluster), &objects, &default_image(&size), field).await?;
    beside(cluster).sync(&objects).await?;
    deliver(cluster, &provider.workload(&size)).await
}
